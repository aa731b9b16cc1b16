"""The protocol's parts for each trial: boundaries within the bands, and matched events."""

from dataclasses import dataclass

import numpy as np

from laughviz.base.arrays import Bools, Floats, Ints, count_by, divide, joined, sum_by
from laughviz.corpus.spans import SLACK
from laughviz.stats.bands import Bands
from laughviz.stats.comparison import Comparison

BAND_NAMES = ("onset", "offset", "adaptive_onset", "adaptive_offset")


def within_bands(comparison: Comparison, bands: Bands) -> dict[str, Bools]:
    """For each of BAND_NAMES that has a band, the intervals whose boundary lies within it."""
    others, track = comparison.comarkers, comparison.track
    within = {}
    for name, band, distance, sd in (
        ("onset", bands.onset, np.abs(track.start - others.onset), others.onset_sd),
        ("offset", bands.offset, np.abs(track.end - others.offset), others.offset_sd),
    ):
        if band.half_width is not None:
            within[name] = distance <= band.half_width + SLACK
        if (adaptive := band.adaptive_half_widths(others.count, sd)) is not None:
            within[f"adaptive_{name}"] = distance <= adaptive + SLACK
    return within


@dataclass(frozen=True, eq=False)
class BoundaryErrors:
    """All that band scores need of a comparison, whatever the bands. A row a co-marked interval."""

    trial: Ints
    onset: Floats  # seconds from the co-markers' median
    offset: Floats
    otherwise: Floats  # by trial: its score if it has no such interval

    def band_scores(self, bands: Bands) -> Floats:
        trials = len(self.otherwise)
        if bands.onset.half_width is None or bands.offset.half_width is None:
            return np.full(trials, np.nan)
        inside = sum_by(self.trial, self.onset <= bands.onset.half_width + SLACK, trials)
        inside += sum_by(self.trial, self.offset <= bands.offset.half_width + SLACK, trials)
        boundaries = 2 * count_by(self.trial, trials)
        return np.where(boundaries > 0, divide(inside, boundaries), self.otherwise)


def boundary_errors(comparison: Comparison) -> BoundaryErrors:
    panel, track, others = comparison.panel, comparison.track, comparison.comarkers
    trials, comarked = len(panel.clip), others.count > 0
    silent = (panel.marks == 0) & (count_by(track.trial, trials) == 0)
    return BoundaryErrors(
        track.trial[comarked],
        np.abs(track.start - others.onset)[comarked],
        np.abs(track.end - others.offset)[comarked],
        np.where(panel.size > 0, silent, np.nan),
    )


def band_scores(comparison: Comparison, bands: Bands) -> Floats:
    """Per trial, the share of its co-marked intervals' boundaries within the global bands.

    With no such interval it is 0, or 1 where nobody marked and nothing was predicted.
    """
    return boundary_errors(comparison).band_scores(bands)


@dataclass(frozen=True, eq=False)
class Hits:
    """A maximum one-to-one matching of intervals with each reference's marks, as counts."""

    by_interval: Ints
    by_mark: Ints
    share_by_mark: Floats  # the same, where a hit counts as one over its trial's references


def event_hits(comparison: Comparison, min_iou: float) -> Hits:
    marks = len(comparison.panel.selection.marks)
    by_interval, by_mark, share_by_mark = [], np.zeros(marks, dtype=np.int64), np.zeros(marks)
    for part in comparison.parts():
        interval, mark = _matched(part, min_iou)
        by_interval.append(count_by(interval, len(part.track)))
        np.add.at(by_mark, mark, 1)
        np.add.at(share_by_mark, mark, 1 / part.panel.size[part.track.trial[interval]])
    return Hits(np.concatenate(by_interval), by_mark, share_by_mark)


def _matched(comparison: Comparison, min_iou: float) -> tuple[Ints, Ints]:
    ours, theirs = comparison.track.spans, comparison.panel.selection.spans

    def close_enough(rows: slice) -> tuple[Ints, Ints, Ints]:
        interval, reference, mark, shared = comparison.overlaps(rows)
        both = ours.end[interval] - ours.start[interval] + theirs.end[mark] - theirs.start[mark]
        close = shared / (both - shared) >= min_iou - SLACK
        return interval[close], reference[close], mark[close]

    interval, reference, mark = joined(map(close_enough, comparison.stretches()))
    edges = np.argsort(reference, kind="stable")
    interval, reference, mark = interval[edges], reference[edges], mark[edges]
    # Neither side overlaps itself, so edges never cross, and taking them left to right is optimal.
    rival = (np.diff(reference) == 0) & ((np.diff(interval) == 0) | (np.diff(mark) == 0))
    taken = np.ones(len(edges), dtype=bool)
    last = 0
    for edge in (np.flatnonzero(rival) + 1).tolist():
        last = edge - 1 if taken[edge - 1] else last
        taken[edge] = interval[edge] != interval[last] and mark[edge] != mark[last]
    return interval[taken], mark[taken]
