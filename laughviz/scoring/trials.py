"""The protocol's parts for each trial: boundaries within the bands, and matched events."""

from dataclasses import dataclass

import numpy as np

from laughviz.arrays import Bools, Floats, Ints, count_by, divide, sum_by
from laughviz.corpus.spans import SLACK
from laughviz.memo import memoized
from laughviz.stats.bands import Bands
from laughviz.stats.comparison import Comparison

BOUNDARIES = ("onset", "offset", "adaptive_onset", "adaptive_offset")


def within_bands(comparison: Comparison, bands: Bands) -> dict[str, Bools]:
    """For each of BOUNDARIES that has a band, the intervals whose boundary lies within it."""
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


def band_scores(comparison: Comparison, bands: Bands) -> Floats:
    """Per trial, the share of its co-marked intervals' boundaries within the global bands.

    With no such interval it is 0, or 1 where nobody marked and nothing was predicted.
    """
    panel, trial = comparison.panel, comparison.track.trial
    trials = len(panel.clip)
    if not bands.finite:
        return np.full(trials, np.nan)
    within = within_bands(comparison, bands)
    inside = count_by(trial[within["onset"]], trials) + count_by(trial[within["offset"]], trials)
    scores = divide(inside, 2 * count_by(trial[comparison.comarkers.count > 0], trials), empty=0.0)
    marks = sum_by(panel.trial, panel.selection.marks_per_annotation[panel.annotation], trials)
    scores[(marks == 0) & (count_by(trial, trials) == 0)] = 1.0
    return np.where(panel.size > 0, scores, np.nan)


@dataclass(frozen=True, eq=False)
class Hits:
    """A maximum one-to-one matching of intervals with each reference's marks, a row a pair."""

    interval: Ints
    reference: Ints
    mark: Ints


@memoized(keep=2)
def event_hits(comparison: Comparison, min_iou: float) -> Hits:
    interval, reference, mark, shared = comparison.overlaps()
    lengths = (
        comparison.track.spans.length[interval] + comparison.panel.selection.spans.length[mark]
    )
    edges = np.flatnonzero(shared / (lengths - shared) >= min_iou - SLACK)
    edges = edges[np.argsort(reference[edges], kind="stable")]
    interval, reference, mark = interval[edges], reference[edges], mark[edges]
    # Neither side overlaps itself, so edges never cross, and taking them left to right is optimal.
    rival = (np.diff(reference) == 0) & ((np.diff(interval) == 0) | (np.diff(mark) == 0))
    taken = np.ones(len(edges), dtype=bool)
    last = 0
    for edge in (np.flatnonzero(rival) + 1).tolist():
        last = edge - 1 if taken[edge - 1] else last
        taken[edge] = interval[edge] != interval[last] and mark[edge] != mark[last]
    return Hits(interval[taken], reference[taken], mark[taken])
