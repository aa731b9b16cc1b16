"""Exactly three annotators a clip, drawn at random: does an uneven panel make a finding?"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from laughviz.base.memo import memoized
from laughviz.corpus.column import Column
from laughviz.corpus.model import Annotations, Marks
from laughviz.corpus.selection import Selection

PANEL = 3


@dataclass(frozen=True, eq=False, repr=False)
class _Subsample(Selection):
    """It keeps its source's attributes, so that a filter still applies if a value was not drawn."""

    inherited: Mapping[str, Column] = field(default_factory=dict)

    @cached_property
    def attributes(self) -> Mapping[str, Column]:
        return self.inherited


@memoized(keep=1)
def three_annotators(selection: Selection, *, seed: int = 0) -> Selection:
    """Clips keep their rows. One that fewer than three people saw is left with nobody."""
    clip, annotator = selection.annotations.clip, selection.annotations.annotator
    drawn = np.argsort(clip + np.random.default_rng(seed).random(len(clip)))
    kept = np.zeros(len(clip), dtype=bool)
    kept[drawn] = np.arange(len(clip)) - selection.first_annotation[clip] < PANEL
    kept &= selection.annotators_per_clip[clip] >= PANEL
    rows = kept[selection.marks.annotation]

    def theirs(marks: Marks) -> Marks:
        marks = marks.take(kept[marks.annotation])
        return replace(marks, annotation=(np.cumsum(kept) - 1)[marks.annotation])

    return _Subsample(
        selection.name,
        selection.clips,
        selection.annotators,
        Annotations(clip[kept], annotator[kept]),
        theirs(selection.marks),
        selection.metadata,
        points=theirs(selection.points),
        pieces=theirs(selection.pieces),
        subjects=selection.subjects,
        coded=selection.coded,
        label=selection.label,
        guessed=selection.guessed,
        inherited={name: column.take(rows) for name, column in selection.attributes.items()},
    )
