"""The human ceiling: how annotators score against one another, one reference at a time."""

from dataclasses import dataclass

import numpy as np

from laughviz.base.arrays import mean_of
from laughviz.base.memo import memoized
from laughviz.corpus.selection import Selection
from laughviz.stats.comparison import among_annotators, frame_scores


@dataclass(frozen=True)
class Ceiling:
    """Means over (clip, annotator), on clips with any mark. Swing needs three annotators."""

    frame_f1: float | None
    swing: float | None
    n: int
    swing_n: int


@memoized()
def human_ceiling(selection: Selection, frame: float = 0.1) -> Ceiling:
    scores = frame_scores(among_annotators(selection), frame)
    marked = selection.marks_per_clip[selection.annotations.clip] > 0
    f1, swing = scores.frame_f1[marked], scores.swing[marked]
    return Ceiling(
        mean_of(f1), mean_of(swing), int(np.isfinite(f1).sum()), int(np.isfinite(swing).sum())
    )
