"""The scores that rest on boundaries, for each trial: the paper's band score, and band F1."""

from dataclasses import dataclass

import numpy as np

from laughviz.base.arrays import (
    Bools,
    Floats,
    Ints,
    argmax_by,
    count_by,
    divide,
    joined,
    run_starts,
    sum_by,
)
from laughviz.base.memo import memoized
from laughviz.corpus.spans import SLACK
from laughviz.scoring.scored_time import faced_counts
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
    """All that these scores need of a comparison, whatever the bands."""

    comarked: Bools  # by interval: whether it overlaps any mark. The next four have those rows.
    trial: Ints
    onset: Floats  # seconds from the co-markers' median; NaN if coded time cut them all
    offset: Floats
    mutual: Ints  # the co-markers that it overlaps more than any other interval does
    counted: Floats  # by trial: intervals and marks, summed over references; NaN with none

    def scores(self, bands: Bands) -> tuple[Floats, Floats]:
        """Each trial's band score and band F1. Both are 1 for correct silence."""
        trials = len(self.counted)
        if bands.onset.half_width is None or bands.offset.half_width is None:
            return np.full(trials, np.nan), np.full(trials, np.nan)
        inside = 1 - 0.5 * (self.onset > bands.onset.half_width + SLACK)
        inside -= 0.5 * (self.offset > bands.offset.half_width + SLACK)
        share = divide(sum_by(self.trial, inside, trials), count_by(self.trial, trials), empty=0.0)
        return (
            np.where(np.isnan(self.counted), np.nan, share + (self.counted == 0)),
            divide(2 * sum_by(self.trial, inside * self.mutual, trials), self.counted, empty=1.0),
        )


@memoized(keep=1)
def boundary_errors(comparison: Comparison) -> BoundaryErrors:
    panel, track, others = comparison.panel, comparison.track, comparison.comarkers
    comarked, mutual, counted = joined(
        (*_found(part), sum_by(part.panel.trial, np.add(*faced_counts(part)), len(part.panel.clip)))
        for part in comparison.parts()
    )
    return BoundaryErrors(
        comarked,
        track.trial[comarked],
        np.abs(track.start - others.onset)[comarked],
        np.abs(track.end - others.offset)[comarked],
        mutual[comarked],
        np.where(panel.size > 0, counted, np.nan),
    )


def _found(part: Comparison) -> tuple[Bools, Ints]:
    """For each interval: whether it has a co-marker, and how many of those favour it in turn."""
    comarked = np.zeros(len(part.track), dtype=bool)

    def favourites(*columns: Ints) -> tuple[Ints, ...]:
        """Of the rows of each reference's mark, the one that overlaps it most."""
        reference, mark, shared, *_ = columns
        order = np.argsort(reference, kind="stable")
        best = order[_largest(reference[order], mark[order], shared[order])]
        return tuple(column[best] for column in columns)

    def of_stretch(rows: slice) -> tuple[Ints, ...]:
        interval, reference, mark, shared = part.overlaps(rows)
        comarked[interval] = True
        is_comarker = np.zeros(len(mark), dtype=np.int64)
        is_comarker[_largest(interval, reference, shared)] = 1
        return favourites(reference, mark, shared, interval, is_comarker)

    stretches = part.stretches()
    found = joined(map(of_stretch, stretches))
    # A long mark can meet the intervals of several stretches.
    *_, interval, is_comarker = favourites(*found) if len(stretches) > 1 else found
    return comarked, count_by(interval[is_comarker > 0], len(part.track))


def _largest(first: Ints, second: Ints, values: Ints) -> Ints:
    """In each run of rows with the same two keys, the earliest row with the largest value."""
    opens = run_starts(first) | run_starts(second)
    return argmax_by(np.cumsum(opens) - 1, values, int(opens.sum()))
