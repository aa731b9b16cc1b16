"""Average precision at a temporal IoU, as action localization reports it, against every annotator.

Intervals take marks in order of their scores. Equal scores pass a threshold together, so a track
with no scores is one point on the curve, and its average precision is precision times recall.
"""

from dataclasses import dataclass

import numpy as np

from laughviz.base.arrays import (
    Floats,
    Ints,
    count_by,
    divide,
    joined,
    run_starts,
    sum_by,
)
from laughviz.base.memo import memoized
from laughviz.corpus.spans import SLACK
from laughviz.scoring.matches import Candidates, by_iou, iou_of, tallies
from laughviz.scoring.scored_time import facing_intervals
from laughviz.scoring.systems import System
from laughviz.stats.comparison import Comparison

AP_THRESHOLDS = (0.3, 0.5, 0.7)


@dataclass(frozen=True, eq=False)
class AveragePrecision:
    """A value for each of AP_THRESHOLDS; NaN where there is no mark to find."""

    overall: Floats
    by_annotator: Floats  # shape (thresholds, annotators): with each as the only reference


@memoized()
def system_precision(system: System, clips: bytes) -> AveragePrecision:
    scores = np.nan_to_num(system.scores, nan=np.inf)  # no score passes any threshold
    rank = np.unique(-scores, return_inverse=True)[1]
    return _average_precision(system.comparison, rank, clips)


@memoized()
def human_precision(humans: Comparison, clips: bytes) -> AveragePrecision:
    return _average_precision(humans, np.zeros(len(humans.track), dtype=np.int64), clips)


def _average_precision(comparison: Comparison, rank: Ints, clips: bytes) -> AveragePrecision:
    selection, ranks = comparison.panel.selection, int(rank.max(initial=0)) + 1
    annotator, people = selection.annotations.annotator, len(selection.annotators)
    counted = np.frombuffer(clips, dtype=bool)[selection.annotations.clip]

    def by_person_and_rank(part: Comparison, rank: Ints) -> tuple[Ints, ...]:
        """Those two as a key, then its predictions and its hits at each threshold."""
        faced = joined(facing_intervals(part, rows) for rows in part.stretches())
        hits = [(each.interval, each.reference) for each in _hits(part, rank)]
        keys = [
            (annotator[own := part.panel.annotation[reference]] * ranks + rank[interval])[
                counted[own]
            ]
            for interval, reference in (faced, *hits)
        ]
        distinct = np.unique(keys[0])
        return distinct, *(count_by(np.searchsorted(distinct, own), len(distinct)) for own in keys)

    found = []
    for part in comparison.parts():
        found.append(by_person_and_rank(part, rank[: len(part.track)]))
        rank = rank[len(part.track) :]
    key, *counts = joined(found)
    marks = sum_by(annotator, tallies(comparison).marks * counted, people)
    overall = _areas(key % ranks, counts, ranks, marks.sum(keepdims=True))
    return AveragePrecision(overall[:, 0], _areas(key, counts, ranks, marks))


def _hits(part: Comparison, rank: Ints) -> list[Candidates]:
    """At each threshold: in order of rank, each interval takes the nearest mark that is free."""
    near, found = by_iou(part, min(AP_THRESHOLDS)), []
    ious = iou_of(part, near.interval, near.mark)
    for least in AP_THRESHOLDS:
        close, iou = near.take(ious >= least - SLACK), ious[ious >= least - SLACK]
        taken = ~(close.rivals | np.roll(close.rivals, -1))
        rows = np.flatnonzero(~taken)
        rows = rows[np.lexsort((-iou[rows], close.interval[rows], rank[close.interval[rows]]))]
        intervals, marks = set(), set()
        for row in rows.tolist():
            interval, mark = (
                (close.reference[row], own[row]) for own in (close.interval, close.mark)
            )
            if interval not in intervals and mark not in marks:
                taken[row] = True
                intervals.add(interval)
                marks.add(mark)
        found.append(close.take(taken))
    return found


def _areas(key: Ints, counts: list[Ints], ranks: int, marks: Floats) -> Floats:
    """The area under each group's interpolated curve. A key is a group, then a rank."""
    key, row = np.unique(key, return_inverse=True)
    group = key // ranks
    first = np.flatnonzero(run_starts(group))

    def so_far(steps: Floats) -> Floats:
        totals = np.cumsum(steps)
        return totals - np.repeat((totals - steps)[first], np.diff(first, append=len(key)))

    predictions, *hits = (sum_by(row, own, len(key)) for own in counts)
    areas = []
    for own in hits:
        # The best precision at this recall or beyond. Lowering each later group keeps it apart.
        precision = so_far(own) / so_far(predictions) - 2 * group
        best = np.maximum.accumulate(precision[::-1])[::-1] + 2 * group
        areas.append(divide(sum_by(group, best * own, len(marks)), marks))
    return np.array(areas)
