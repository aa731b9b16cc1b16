"""How far an annotator's frame F1 moves with the colleague who is chosen as the reference."""

from dataclasses import dataclass

import numpy as np

from laughviz.base.arrays import Floats, Ints
from laughviz.base.memo import memoized
from laughviz.corpus.selection import Selection
from laughviz.stats.comparison import among_annotators, frame_scores


@dataclass(frozen=True, eq=False)
class Swings:
    """On clips with a mark. The last three have a row for each annotation with two references."""

    pair_f1: Floats  # each annotator against each other one
    annotation: Ints  # widest swing first
    lowest: Floats
    highest: Floats


@memoized(keep=1)
def human_swings(selection: Selection, frame: float) -> Swings:
    comparison = among_annotators(selection)
    scores, panel = frame_scores(comparison, frame), comparison.panel
    marked = selection.marks_per_clip[panel.clip] > 0
    rows = np.flatnonzero(marked & (panel.size >= 2))
    rows = rows[np.argsort(-scores.swing[rows], kind="stable")]
    lowest, pair_f1 = scores.lowest_f1[rows], scores.reference_f1[np.repeat(marked, panel.size)]
    return Swings(pair_f1, rows, lowest, lowest + scores.swing[rows])
