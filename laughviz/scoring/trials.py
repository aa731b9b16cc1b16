"""The scores that rest on boundaries, for each trial: the paper's band score, and band F1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from laughviz.base.arrays import (
    Bools,
    Floats,
    Ints,
    Numbers,
    count_by,
    expand,
    joined,
    median_by,
    median_of_others,
    run_starts,
    starts_of,
    sum_by,
)
from laughviz.base.memo import memoized
from laughviz.corpus.spans import SLACK
from laughviz.scoring.scored_time import faced_counts
from laughviz.stats.bands import Bands
from laughviz.stats.comparison import Comparison

BAND_NAMES = ("onset", "offset", "adaptive_onset", "adaptive_offset")


@memoized(keep=1)
def _distances(comparison: Comparison) -> tuple[Floats, Floats]:
    """How far each interval's onset and offset lie from its co-markers' median."""
    others, track = comparison.comarkers, comparison.track
    return np.abs(track.start - others.onset), np.abs(track.end - others.offset)


def within_bands(comparison: Comparison, bands: Bands) -> dict[str, Bools]:
    """For each of BAND_NAMES that has a band, the intervals whose boundary lies within it."""
    others, (onset, offset) = comparison.comarkers, _distances(comparison)
    within = {}
    for name, band, distance, sd in (
        ("onset", bands.onset, onset, others.onset_sd),
        ("offset", bands.offset, offset, others.offset_sd),
    ):
        if band.half_width is not None:
            within[name] = distance <= band.half_width + SLACK
        if (adaptive := band.adaptive_half_widths(others.count, sd)) is not None:
            within[f"adaptive_{name}"] = distance <= adaptive + SLACK
    return within


@dataclass(frozen=True, eq=False)
class BoundaryErrors:
    """All that these scores need of a comparison, whatever the bands."""

    trial: Ints  # this and the next three have a row for each interval that overlaps a mark
    onset: Floats  # seconds from the co-markers' median; NaN if coded time cut them all
    offset: Floats
    mutual: Ints  # the co-markers that it overlaps more than any other interval does
    counted: Floats  # by trial: intervals and marks, summed over references; NaN with none

    def scores(self, bands: Bands) -> tuple[Floats, Floats]:
        """Each trial's band score and band F1. Both are 1 for correct silence."""
        trials = len(self.counted)
        if bands.onset.half_width is None or bands.offset.half_width is None:
            return np.full(trials, np.nan), np.full(trials, np.nan)
        outside = (self.onset > bands.onset.half_width + SLACK).view(np.int8)
        inside = 2 - outside - (self.offset > bands.offset.half_width + SLACK)
        boundaries, counted, silence = self._by_trial
        return (
            sum_by(self.trial, inside, trials) / boundaries + silence,
            sum_by(self.trial, inside * self.mutual, trials) / counted + silence,
        )

    @cached_property
    def _by_trial(self) -> tuple[Ints, Floats, Floats]:
        """The two scores' divisors, and the score of a trial with nothing to divide."""
        boundaries = 2 * count_by(self.trial, len(self.counted))
        silence = np.where(np.isnan(self.counted), np.nan, self.counted == 0)
        return boundaries.clip(min=1), self.counted.clip(min=1), silence


@memoized(keep=1)
def boundary_errors(comparison: Comparison) -> BoundaryErrors:
    panel, track, (onset, offset) = comparison.panel, comparison.track, _distances(comparison)
    comarked, mutual = comparison.comarkers.found, comparison.comarkers.mutual
    counted = np.concatenate(
        [
            sum_by(part.panel.trial, np.add(*faced_counts(part)), len(part.panel.clip))
            for part in comparison.parts()
        ]
    )
    return BoundaryErrors(
        track.trial[comarked],
        onset[comarked],
        offset[comarked],
        mutual[comarked],
        np.where(panel.size > 0, counted, np.nan),
    )


def errors_without_each(comparison: Comparison) -> BoundaryErrors:
    """A system's errors with each annotation held out in turn, where all coded whole clips.

    Those are its trials. This equals comparing it anew with the others, in one pass for all.
    """
    panel = comparison.panel
    counted = np.add(*faced_counts(comparison))
    counted = sum_by(panel.trial, counted, len(panel.clip))[panel.trial] - counted
    trial, onset, offset, mutual = joined(map(_without_each, comparison.parts()))
    faces = panel.size[panel.trial] > 1
    return BoundaryErrors(trial, onset, offset, mutual, np.where(faces, counted, np.nan))


def _without_each(part: Comparison) -> tuple[Numbers, ...]:
    panel, track, marks = part.panel, part.track, part.panel.selection.marks
    found = part.comarks()
    order = np.argsort(found[0], kind="stable")
    interval, reference, mark, mutual = (column[order] for column in found)
    # A row for each co-marked interval and each of its references. A co-marker's own is `held`.
    opens = run_starts(interval)
    rows, group = interval[opens], np.cumsum(opens) - 1
    first, size = starts_of(panel.size)[track.trial[rows]], panel.size[track.trial[rows]]
    row, without = expand(first, size)
    held = (starts_of(size) - first)[group] + reference

    def errors(own: Floats, theirs: Floats) -> Floats:
        medians = median_by(group, theirs, len(rows))[row]
        medians[held] = median_of_others(group, theirs)
        return np.abs(own[rows][row] - medians)

    onset, offset = errors(track.start, marks.start[mark]), errors(track.end, marks.end[mark])
    favoured = count_by(group[mutual], len(rows)).astype(np.int32)[row]
    favoured[held] -= mutual
    kept = ~np.isnan(onset)
    return panel.annotation[without[kept]], onset[kept], offset[kept], favoured[kept]
