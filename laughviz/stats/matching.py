"""Group different annotators' marks into events.

Pairs of marks are taken best affinity first, and join their groups unless those share an
annotator. Marks are given in the order that breaks ties: by clip, start, end and annotator.
"""

from collections.abc import Callable

import numpy as np

from laughviz.base import limits
from laughviz.base.arrays import Ints, Numbers, expand
from laughviz.base.errors import LaughvizError
from laughviz.corpus.spans import SLACK, sort_key

MIN_IOU = 0.3
MAX_MIDPOINT_MICROS = 1_000_000

# The earlier mark, the later one, and their affinity.
Pairs = tuple[Ints, Ints, Numbers]


def _pairs_before(stop: Ints) -> tuple[Ints, Ints]:
    """Pair each row with the later rows before its `stop`."""
    after = np.arange(1, len(stop) + 1)
    if (pairs := int((stop - after).sum())) > limits.MAX_COMPARISONS:
        raise LaughvizError(
            f"Matching would compare {pairs:,} pairs of marks; the limit is "
            f"{limits.MAX_COMPARISONS:,}. Choose one label, or fewer annotators."
        )
    return expand(after, stop - after)


def _by_overlap(clip: Ints, start: Ints, end: Ints) -> Pairs:
    first, second = _pairs_before(np.searchsorted(sort_key(clip, start), sort_key(clip, end)))
    return first, second, np.minimum(end[first], end[second]) - start[second]


def _by_iou(clip: Ints, start: Ints, end: Ints) -> Pairs:
    first, second, shared = _by_overlap(clip, start, end)
    iou = np.round(shared / (np.maximum(end[first], end[second]) - start[first]), 9)
    counts = iou >= MIN_IOU - SLACK
    return first[counts], second[counts], iou[counts]


def _by_midpoint(clip: Ints, start: Ints, end: Ints) -> Pairs:
    doubled = start + end
    keys = sort_key(clip, doubled // 2)
    order = np.argsort(keys, kind="stable")
    near = np.searchsorted(keys[order], keys[order] + MAX_MIDPOINT_MICROS + 1, side="right")
    one, other = (order[rows] for rows in _pairs_before(near))
    distance = np.rint(np.abs(doubled[one] - doubled[other]) / 2)
    counts = distance <= MAX_MIDPOINT_MICROS
    return np.minimum(one, other)[counts], np.maximum(one, other)[counts], -distance[counts]


MATCHERS: dict[str, Callable[[Ints, Ints, Ints], Pairs]] = {
    "overlap": _by_overlap,
    "iou": _by_iou,
    "midpoint": _by_midpoint,
}


def match_marks(clip: Ints, start: Ints, end: Ints, seat: Ints, matcher: str) -> Ints:
    """For each mark, the first mark of its event. `seat` numbers a clip's annotators from 0."""
    first, second, affinity = MATCHERS[matcher](clip, start, end)
    apart = seat[first] != seat[second]
    first, second, affinity = first[apart], second[apart], affinity[apart]
    # Linked marks with no annotator twice are one event in any order; only the rest need a loop.
    leader = linked(first, second, len(clip))
    seats = int(seat.max(initial=0)) + 1
    taken = np.sort(leader * seats + seat)
    crowded = np.zeros(len(clip), dtype=bool)
    crowded[taken[1:][taken[1:] == taken[:-1]] // seats] = True
    rows = np.flatnonzero(crowded[leader])
    pairs = np.flatnonzero(crowded[leader[first]])
    pairs = pairs[np.lexsort((second[pairs], first[pairs], -affinity[pairs]))]
    one, other = np.searchsorted(rows, first[pairs]), np.searchsorted(rows, second[pairs])
    leader[rows] = rows[_join_in_order(one, other, seat[rows])]
    return leader


def linked(first: Ints, second: Ints, size: int) -> Ints:
    """The lowest row in each row's connected component."""
    leader = np.arange(size)
    while len(first):
        np.minimum.at(leader, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(further := leader[leader], leader):
            leader = further
        first, second = leader[first], leader[second]
        apart = first != second
        first, second = first[apart], second[apart]
    return leader


def _join_in_order(first: Ints, second: Ints, seat: Ints) -> Ints:
    leader = list(range(len(seat)))
    members = [[row] for row in leader]
    seated = [1 << place for place in seat.tolist()]
    for one, other in zip(first.tolist(), second.tolist(), strict=True):
        kept, gone = leader[one], leader[other]
        if not seated[kept] & seated[gone]:
            if gone < kept:
                kept, gone = gone, kept
            seated[kept] |= seated[gone]
            members[kept] += members[gone]
            for row in members[gone]:
                leader[row] = kept
    return np.array(leader, dtype=np.int64)
