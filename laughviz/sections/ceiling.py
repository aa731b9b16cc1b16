"""The human ceiling and its swing (the paper's section 5.1 and Fig. 3a)."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from laughviz.base import wording
from laughviz.base.arrays import Floats
from laughviz.scoring.swing import human_swings
from laughviz.sections import style
from laughviz.sections.table import COUNT, SCORE, Field, Table
from laughviz.stats.ceiling import human_ceiling
from laughviz.study.study import Study

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_EDGES = np.arange(21) / 20


def ceiling_sentence(study: Study) -> str:
    ceiling = human_ceiling(study.selection, study.frame)
    if ceiling.frame_f1 is None:
        return "No clip that two people saw has a mark, so there is no human ceiling."
    sentence = (
        f"One annotator scored against another has a frame F1 of {ceiling.frame_f1:.3f}, over "
        f"{wording.count(ceiling.n, 'annotation')} of clips with a mark: the realistic ceiling."
    )
    if ceiling.swing is None:
        return (
            f"{sentence} Its swing with the choice of reference needs three annotators on a clip."
        )
    some = f" (over the {ceiling.swing_n:,} with two references or more)" * (
        ceiling.swing_n < ceiling.n
    )
    return (
        f"{sentence} From the least to the most favourable reference, an annotator's score on a "
        f"clip swings by {ceiling.swing:.3f} on average{some}."
    )


def pair_f1_figure(study: Study) -> "Figure":
    """Every annotator's frame F1 against every other one, clip by clip."""
    return _histogram(
        human_swings(study.selection, study.frame).pair_f1,
        "Frame F1 against a single colleague, on one clip",
        "Pairs",
        style.BLUE,
    )


def swing_figure(study: Study) -> "Figure":
    swings = human_swings(study.selection, study.frame)
    return _histogram(
        swings.highest - swings.lowest,
        "Swing: frame F1 with the best reference minus the worst",
        "Annotations",
        style.ORANGE,
    )


def swing_table(study: Study, most: int = 100) -> Table:
    """Those who marked something, and whose score depends most on the reference."""
    selection, swings = study.selection, human_swings(study.selection, study.frame)
    rows = []
    for row in np.flatnonzero(selection.marks_per_annotation[swings.annotation])[:most]:
        annotation, low, high = swings.annotation[row], swings.lowest[row], swings.highest[row]
        clip = selection.annotations.clip[annotation]
        person = selection.annotators[selection.annotations.annotator[annotation]]
        others = int(selection.annotators_per_clip[clip]) - 1
        rows.append((selection.clips.names[clip], person, others, low, high, high - low))
    fields = [
        Field("Clip"),
        Field("Annotator"),
        Field("References", COUNT, "The clip's other annotators"),
        Field("Lowest F1", SCORE, "Frame F1 against the least favourable of them"),
        Field("Highest F1", SCORE, "Frame F1 against the most favourable of them"),
        Field("Swing", SCORE, "Highest minus lowest"),
    ]
    return Table("The widest swings", fields, rows)


def _histogram(values: Floats, title: str, unit: str, colour: str) -> "Figure":
    bars = {
        "type": "bar",
        "x": (_EDGES[:-1] + _EDGES[1:]) / 2,
        "y": np.histogram(values.round(9), _EDGES)[0],
        "customdata": [f"{low:.2f} to {high:.2f}" for low, high in pairwise(_EDGES)],
        "marker": {"color": colour},
        "hovertemplate": f"%{{y:,}} {unit.lower()} from %{{customdata}}<extra></extra>",
    }
    return style.figure(
        [bars],
        height=280,
        bargap=0.08,
        xaxis={"title": {"text": title}, "range": [0, 1]},
        yaxis={"title": {"text": unit}},
    )
