"""How reliable the labels are: Krippendorff's alpha over frames, and agreement on presence."""

import numpy as np

from laughviz.arrays import Floats, count_by, divide, sum_by
from laughviz.corpus.selection import Selection
from laughviz.corpus.spans import frame_count
from laughviz.memo import memoized
from laughviz.stats.bootstrap import Estimate, bootstrap
from laughviz.stats.frames import frame_votes
from laughviz.stats.rates import Rate


def alpha_components(selection: Selection, frame: float) -> tuple[Floats, Floats, Floats]:
    """Per clip: pairable frame labels, how many say "marked", and mismatched coincidences."""
    runs, votes = frame_votes(selection, frame)
    clips, people = len(selection.clips), selection.annotators_per_clip
    pairable = people >= 2
    labels = people * frame_count(selection.durations, frame).astype(np.float64)
    marked = sum_by(runs.group, runs.length * votes, clips)
    split = sum_by(runs.group, runs.length * votes * (people[runs.group] - votes), clips)
    return labels * pairable, marked * pairable, divide(split, people - 1, empty=0.0)


def alpha_from_totals(labels: Floats, marked: Floats, mismatched: Floats) -> Floats:
    """Nominal alpha for two categories; NaN where only one of them occurs."""
    return 1 - divide((labels - 1) * mismatched, marked * (labels - marked))


@memoized(keep=16)
def krippendorff_alpha(selection: Selection, frame: float = 0.1, *, seed: int = 0) -> Estimate:
    """Nominal alpha with each frame of each clip as a unit, and its clip bootstrap."""
    return bootstrap(alpha_from_totals, *alpha_components(selection, frame), seed=seed)


def presence_unanimous(selection: Selection) -> Rate:
    """The clips where all annotators, or none, marked something."""
    people = selection.annotators_per_clip
    marking = count_by(selection.annotations.clip[selection.marks_per_annotation > 0], len(people))
    return Rate.of(((marking == 0) | (marking == people))[people >= 2])
