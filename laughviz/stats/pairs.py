"""Who worked with whom: each pair's agreement, and the teams that saw the same clips."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from laughviz.base.arrays import Floats, Ints, count_by, mean_by, sum_by
from laughviz.base.memo import memoized
from laughviz.corpus.selection import Selection, mark_frames
from laughviz.corpus.spans import frame_count
from laughviz.stats.agreement import alpha_from_totals
from laughviz.stats.comparison import among_annotators, frame_scores
from laughviz.stats.matching import linked


@dataclass(frozen=True, eq=False)
class Pairs:
    """One row for each two annotators who share a clip, by their codes. NaN is undefined."""

    annotators: tuple[str, ...]
    first: Ints
    second: Ints
    clips: Ints
    krippendorff_alpha: Floats
    frame_f1: Floats  # averaged over their clips on which anyone marked something

    def __len__(self) -> int:
        return len(self.first)


@dataclass(frozen=True, eq=False)
class Team:
    """Annotators, by their codes, and the clips that exactly they saw."""

    annotators: tuple[int, ...]
    clips: list[int]


@memoized()
def pairwise_agreement(selection: Selection, frame: float = 0.1) -> Pairs:
    comparison, people = among_annotators(selection), len(selection.annotators)
    once = comparison.panel.trial < comparison.panel.annotation
    one, other = comparison.panel.trial[once], comparison.panel.annotation[once]
    clip, annotator = selection.annotations.clip[one], selection.annotations.annotator
    keys, pair = np.unique(annotator[one] * people + annotator[other], return_inverse=True)
    f1 = frame_scores(comparison, frame).reference_f1[once]
    frames = mark_frames(selection, frame).totals(len(annotator))
    marked = frames[one] + frames[other]
    components = (2 * frame_count(selection.durations, frame)[clip], marked, marked * (1 - f1))
    judged = selection.marks_per_clip[clip] > 0
    return Pairs(
        selection.annotators,
        keys // max(people, 1),
        keys % max(people, 1),
        count_by(pair, len(keys)),
        alpha_from_totals(*(sum_by(pair, part, len(keys)) for part in components)),
        mean_by(pair[judged], f1[judged], len(keys)),
    )


@memoized(keep=1)
def teams(selection: Selection) -> tuple[Team, ...]:
    """The teams with the most clips first."""
    annotator = selection.annotations.annotator.tolist()
    edges = [*selection.first_annotation.tolist(), len(annotator)]
    clips: dict[tuple[int, ...], list[int]] = {}
    for clip, (first, stop) in enumerate(pairwise(edges)):
        clips.setdefault(tuple(annotator[first:stop]), []).append(clip)
    return tuple(Team(*team) for team in sorted(clips.items(), key=lambda team: -len(team[1])))


@memoized(keep=1)
def separate_groups(selection: Selection) -> int:
    """Into how many groups the annotators fall, such that no two groups share a clip."""
    annotations = selection.annotations
    lowest = annotations.annotator[selection.first_annotation[annotations.clip]]
    return len(np.unique(linked(lowest, annotations.annotator, len(selection.annotators))))
