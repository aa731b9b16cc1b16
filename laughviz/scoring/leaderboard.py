"""Systems side by side: scores with intervals, paired differences, and how stable the order is.

Each system is scored on its own clips, and two are compared on the clips that they share.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from operator import sub

import numpy as np
from numpy.typing import NDArray

from laughviz.base.arrays import Bools, Floats, Numbers, count_by
from laughviz.base.errors import LaughvizError
from laughviz.base.memo import memoized
from laughviz.corpus.selection import Selection, choices
from laughviz.corpus.spans import SLACK
from laughviz.scoring.protocol import IOU_THRESHOLDS, ClipScores
from laughviz.scoring.scorer import Scorer
from laughviz.stats.bootstrap import RESAMPLES, Draws, Estimate, resampled_ratios
from laughviz.stats.comparison import frame_scores
from laughviz.stats.rates import Rate

_MEANS = ("full_score", "soft_iou", "band_score", "frame_f1")
SCORES = (*_MEANS, *(f"event_f1_{iou}" for iou in IOU_THRESHOLDS))
_NO_RATE = Rate(0, 0)
_MIN_DRAWS = 100
_DRAWN_CELLS = 10_000_000


@dataclass(frozen=True)
class Standing:
    name: str | None  # None for the human reference
    clips: int
    scores: Mapping[str, Estimate]  # by SCORES
    rank: int | None = None  # None for the humans, and for a run that lacks clips that others have


@dataclass(frozen=True)
class Difference:
    """`first` minus `second` on their common clips. `second` is None for the human reference."""

    first: str
    second: str | None
    clips: int
    scores: Mapping[str, Estimate]
    # Between two systems: of random choices of one reference a clip, those that reverse the order
    # of mean frame F1; and of clips, those whose annotators disagree on which system is better.
    flips: Rate
    split_clips: Rate


@dataclass(frozen=True)
class Leaderboard:
    by: str  # the score that orders it
    systems: tuple[Standing, ...]  # best first, and partial runs last
    human: Standing  # on every clip that some system is scored on
    differences: tuple[Difference, ...]  # each pair in that order, then each against the humans


def default_score(scorer: Scorer) -> str:
    """The full score, or soft IoU where there is no finite band."""
    return "full_score" if scorer.bands.finite else "soft_iou"


def leaderboard(scorer: Scorer, *, by: str | None = None, marked_only: bool = False) -> Leaderboard:
    by = by or default_score(scorer)
    if by not in SCORES:
        raise LaughvizError(f"There is no score {by!r}. {choices(SCORES)}")
    clips = {name: scorer.clips_of(name, marked_only=marked_only) for name in scorer.systems}
    anyones = np.any(list(clips.values()), axis=0)
    standings = {name: standing(scorer, name, own) for name, own in clips.items()}
    partial = {name: not np.array_equal(own, anyones) for name, own in clips.items()}
    value = {name: row.scores[by].value or 0.0 for name, row in standings.items()}
    order = sorted(clips, key=lambda name: (partial[name], -value[name]))

    def rank(name: str) -> int | None:
        if partial[name] or standings[name].scores[by].value is None:
            return None
        return 1 + sum(value[other] > value[name] + SLACK for other in order if not partial[other])

    pairs = [*combinations(order, 2), *((name, None) for name in order)]
    return Leaderboard(
        by,
        tuple(replace(standings[name], rank=rank(name)) for name in order),
        standing(scorer, None, scorer.clips_of(None, marked_only=marked_only)),
        tuple(difference(scorer, *pair, marked_only=marked_only) for pair in pairs),
    )


def standing(scorer: Scorer, name: str | None, clips: Bools) -> Standing:
    return Standing(name, int(clips.sum()), _estimates(_draws(scorer, name, clips)))


def difference(
    scorer: Scorer, first: str, second: str | None, *, marked_only: bool = False
) -> Difference:
    clips = scorer.clips_of(first, marked_only=marked_only) & scorer.clips_of(second)
    scores = _estimates(map(sub, _draws(scorer, first, clips), _draws(scorer, second, clips)))
    stability = (_NO_RATE, _NO_RATE) if second is None else _stability(scorer, first, second, clips)
    return Difference(first, second, int(clips.sum()), scores, *stability)


def gap_to_humans(scorer: Scorer, name: str, key: str) -> tuple[Estimate, int]:
    """One mean score of `difference`, and its clips, in one pass: this one follows a slider."""
    clips = scorer.clips_of(name) & scorer.clips_of(None)
    means = (_mean_parts(scorer.by_clip(side).means[key], clips) for side in (name, None))
    ours, theirs = resampled_ratios(means, seed=scorer.seed)
    return Estimate.of(ours - theirs), int(clips.sum())


def _mean_parts(values: Floats, clips: Bools) -> tuple[Numbers, Numbers]:
    known = clips & ~np.isnan(values)
    return np.where(known, values, 0.0), known


def _estimates(draws: Iterable[Draws]) -> dict[str, Estimate]:
    return dict(zip(SCORES, map(Estimate.of, draws), strict=True))


def _draws(scorer: Scorer, name: str | None, clips: Bools) -> list[Draws]:
    """One for each of SCORES."""
    return _resampled(scorer.by_clip(name), clips.tobytes(), scorer.seed)


@memoized(keep=6)
def _resampled(scores: ClipScores, chosen: bytes, seed: int) -> list[Draws]:
    clips, both = np.frombuffer(chosen, dtype=bool), scores.predictions + scores.marks
    means = [_mean_parts(scores.means[key], clips) for key in _MEANS]
    f1 = [(2 * hits * clips, both * clips) for hits in scores.hits.values()]
    return resampled_ratios([*means, *f1], seed=seed)


def _stability(scorer: Scorer, first: str, second: str, clips: Bools) -> tuple[Rate, Rate]:
    selection = scorer.selection
    clip, size = selection.annotations.clip, len(clips)
    ours, theirs = (
        frame_scores(scorer.systems[name].comparison, scorer.frame) for name in (first, second)
    )
    # A system's references are the selection's annotations, row by row.
    lead = np.where(clips[clip], ours.reference_f1 - theirs.reference_f1, 0.0)
    judged = clips & (selection.annotators_per_clip >= 2)
    prefers_first, prefers_second = (count_by(clip[s * lead > SLACK], size) > 0 for s in (1, -1))
    split = Rate.of((prefers_first & prefers_second)[judged])
    overall = (ours.frame_f1 - theirs.frame_f1)[clips].sum()
    if not judged.any() or abs(overall) <= SLACK:
        return _NO_RATE, split
    draws = single_references(selection, scorer.seed)
    leads = np.concatenate([lead[block].sum(axis=1) for block in np.array_split(draws, 10)])
    return Rate.of(np.sign(overall) * leads < -SLACK), split


@memoized(keep=1)
def single_references(selection: Selection, seed: int) -> NDArray[np.int32]:
    """One annotation of each clip, drawn many times: shape (draws, clips)."""
    clips = len(selection.clips)
    draws = np.clip(_DRAWN_CELLS // clips, _MIN_DRAWS, RESAMPLES)
    first = selection.first_annotation
    stop = first + selection.annotators_per_clip
    return np.random.default_rng(seed).integers(first, stop, (draws, clips), dtype=np.int32)
