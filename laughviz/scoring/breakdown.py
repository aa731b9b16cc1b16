"""Event precision, recall and F1, by event length or by a clip field such as split or language.

By length, a matched prediction counts with its mark, and an unmatched one by its own length. So
the groups add up to the whole, and no group has more hits than predictions or marks. Labels are
matched apart, and their counts are added.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from laughviz.base import limits
from laughviz.base.arrays import Floats, Ints, divide, sum_by
from laughviz.base.errors import LaughvizError
from laughviz.base.memo import memoized
from laughviz.corpus.column import MISSING
from laughviz.corpus.selection import named_column
from laughviz.corpus.spans import micros
from laughviz.scoring.matches import IOU_THRESHOLDS, event_hits
from laughviz.scoring.protocol import EventScore
from laughviz.scoring.scored_time import times_faced
from laughviz.scoring.scorer import Scorer
from laughviz.stats.bootstrap import Estimate, resampled_ratios
from laughviz.stats.comparison import Comparison
from laughviz.stats.rates import FEW_EVENTS, resampled_share

LENGTH_EDGES = (0.5, 1, 2, 4, 8, 16, 32)
LENGTHS = (
    f"under {LENGTH_EDGES[0]} s",
    *(f"{low} to {high} s" for low, high in pairwise(LENGTH_EDGES)),
    f"{LENGTH_EDGES[-1]} s or more",
)
NO_VALUE = "(none)"


@dataclass(frozen=True)
class GroupScore:
    counts: EventScore  # summed over references
    marks: int  # in the group, each counted once
    predictions: int  # likewise
    precision: Estimate
    recall: Estimate
    f1: Estimate

    def too_few(self, measure: str) -> bool:
        """F1 can tell from either side: 200 false alarms beside 15 marks are a plain failure."""
        sizes = {"precision": self.predictions, "recall": self.marks}
        return sizes.get(measure, max(sizes.values())) < FEW_EVENTS


@dataclass(frozen=True)
class Breakdown:
    """By system (None is the humans), then by group. A group with nothing in it is absent."""

    field: str | None  # None for event length
    iou: float
    groups: tuple[str, ...]
    scores: Mapping[str | None, Mapping[str, GroupScore]]


def breakdown(
    scorer: Scorer, field: str | None = None, *, iou: float = 0.3, marked_only: bool = False
) -> Breakdown:
    """Each system on its own clips, and the humans on all of those."""
    if iou not in IOU_THRESHOLDS:
        raise LaughvizError(f"Events are matched at IoU 0.3 or 0.7, not {iou:g}.")
    names = LENGTHS
    if field is not None:
        column = named_column(scorer.selection.clips.fields, field, kind="clip field")
        names = (*column.values, NO_VALUE)
        if (groups := len(column.present())) > limits.MAX_SCORED_GROUPS:
            raise LaughvizError(
                f"The clip field {field!r} has {groups:,} values; the limit is "
                f"{limits.MAX_SCORED_GROUPS:,}. Choose one that groups the clips."
            )
    scores = {
        name: _groups(
            *_comparisons(scorer, name),
            field,
            iou,
            scorer.clips_of(name, marked_only=marked_only).tobytes(),
            scorer.seed,
        )
        for name in (*scorer.systems, None)
    }
    return Breakdown(
        field,
        iou,
        tuple(names[code] for code in sorted(set().union(*scores.values()))),
        {name: {names[code]: score for code, score in own.items()} for name, own in scores.items()},
    )


def _comparisons(scorer: Scorer, name: str | None) -> tuple[Comparison, tuple[Comparison, ...]]:
    first, *others = (layer.comparison(name) for layer in scorer.layers(name))
    return first, tuple(others)


@memoized(keep=4)
def _groups(
    comparison: Comparison,
    other_labels: tuple[Comparison, ...],
    field: str | None,
    iou: float,
    chosen: bytes,
    seed: int,
) -> dict[int, GroupScore]:
    selection, clips = comparison.panel.selection, np.frombuffer(chosen, dtype=bool)
    edges = LENGTH_EDGES if field is None else ()
    counts = sum(_counts(own, iou, edges) for own in (comparison, *other_labels)) * clips
    tables: Iterable[tuple[int, Floats]] = enumerate(counts.swapaxes(0, 1))
    if field is not None:
        column = selection.clips.fields[field]
        codes = np.where(column.codes == MISSING, len(column.values), column.codes)
        tables = ((code, counts[:, 0] * (codes == code)) for code in np.unique(codes).tolist())
    return {code: _score(*table, seed=seed) for code, table in tables if table.any()}


def _counts(comparison: Comparison, iou: float, edges: tuple[float, ...]) -> Floats:
    """Shape (5, lengths, clips): hits, predictions and marks over references; those two once."""
    panel, track = comparison.panel, comparison.track
    selection = panel.selection
    clips, size = len(selection.clips), (len(edges) + 1) * len(selection.clips)

    def cells(clip: Ints, length: Ints) -> Ints:
        return np.searchsorted(micros(np.array(edges)), length, side="right") * clips + clip

    mark = cells(selection.mark_clip, selection.spans.length)
    interval = cells(panel.clip[track.trial], track.spans.length)
    matched = event_hits(comparison, iou)
    hits = sum_by(mark, matched.by_mark, size)
    references, faced = times_faced(comparison)
    unmatched = references - matched.by_interval
    share = divide(np.ones(len(track)), references, empty=0.0)
    parts = (
        hits,
        hits + sum_by(interval, unmatched, size),
        sum_by(mark, faced, size),
        sum_by(mark, matched.share_by_mark, size) + sum_by(interval, unmatched * share, size),
        sum_by(mark, faced > 0, size),
    )
    return np.reshape(parts, (5, len(edges) + 1, clips))


def _score(
    hits: Floats, predictions: Floats, marks: Floats, *once: Floats, seed: int
) -> GroupScore:
    ratios = (hits, predictions), (hits, marks), (2 * hits, predictions + marks)
    precision, recall, f1 = map(Estimate.of, resampled_ratios(ratios, seed=seed))
    predicted, marked = (round(part.sum()) for part in once)
    return GroupScore(
        EventScore(*(int(part.sum()) for part in (hits, predictions, marks))),
        marked,
        predicted,
        resampled_share(precision, predicted),
        resampled_share(recall, marked),
        resampled_share(f1, (predicted + marked + 1) // 2),
    )
