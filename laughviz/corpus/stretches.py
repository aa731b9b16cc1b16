"""The time that each annotator coded. Outside it they neither marked nor left unmarked."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from laughviz.base.arrays import Bools, Floats, Ints
from laughviz.corpus.model import Corpus
from laughviz.corpus.spans import Spans, micros, opens_run


@dataclass(frozen=True, eq=False)
class Stretches:
    """In seconds, by (annotation, start), within their clips and never touching."""

    annotation: Ints
    start: Floats
    end: Floats
    is_whole: Bools  # for each annotation, whether it has the whole clip, as one stretch

    @cached_property
    def spans(self) -> Spans:
        return Spans(self.annotation, micros(self.start), micros(self.end))

    def gaps(self, annotation: int, duration: float) -> tuple[Floats, Floats]:
        """The starts and ends of the time that an annotation leaves uncoded."""
        rows = self.spans.of(annotation)
        start, end = np.append(0, self.end[rows]), np.append(self.start[rows], duration)
        return start[end > start], end[end > start]


def stretches_of(corpus: Corpus) -> Stretches:
    """Every annotation's stretches. Whoever has none named coded the whole clip."""
    limit = corpus.durations[corpus.annotations.clip]
    whole = np.ones(len(limit), dtype=bool)
    named: list[tuple[float, float, float]] = []
    for clip, by_person in corpus.coded.items():
        for row in corpus.annotations_of(corpus.clips.index[clip]):
            own = by_person.get(corpus.annotators[corpus.annotations.annotator[row]])
            whole[row] = own is None
            named += [(row, start, end) for start, end in own or ()]
    rows = np.flatnonzero(whole)
    if not named:
        return Stretches(rows, np.zeros(len(rows)), limit[rows], whole)
    table = np.vstack([named, np.column_stack([rows, np.zeros(len(rows)), limit[rows]])])
    annotation = table[:, 0].astype(np.int64)
    start, end = (table[:, side].clip(0, limit[annotation]) for side in (1, 2))
    order = np.lexsort((start, annotation))
    order = order[micros(end[order]) > micros(start[order])]
    annotation, start, end = annotation[order], start[order], end[order]
    first = np.flatnonzero(opens_run(annotation, micros(start), micros(end), gap=1))
    annotation = annotation[first]
    return Stretches(annotation, start[first], np.maximum.reduceat(end, first), whole)
