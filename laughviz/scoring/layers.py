"""Hold each system to the annotators on the footing that its predictions allow.

One that names labels is scored label by label, and one that names subjects within each subject.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from laughviz.base import limits
from laughviz.base.errors import LaughvizError
from laughviz.base.memo import memoized
from laughviz.corpus.column import Column, comparable
from laughviz.corpus.model import Corpus
from laughviz.corpus.predictions import Predictions
from laughviz.corpus.selection import ALL_LABELS, Filters, Selection, label_option, select
from laughviz.corpus.subjects import APART, POOL
from laughviz.scoring.scorer import Scorer
from laughviz.scoring.systems import Tuning, laid_track, place_system, subject_shifts
from laughviz.stats.bands import tolerance_bands
from laughviz.stats.comparison import Comparison, Panel
from laughviz.stats.events import Events, match_events

Tuned = Mapping[str, tuple[Predictions, Tuning]]


@dataclass(frozen=True, eq=False)
class Judges:
    """All that systems are held to."""

    corpus: Corpus
    annotators: Selection
    reference: Selection | None  # faced in their place; the bands are still theirs
    matcher: str
    filters: Filters
    miscoverage: float
    frame: float
    seed: int

    @property
    def faced(self) -> Selection:
        return self.reference or self.annotators

    def scorer(self, systems: Tuned) -> Scorer:
        whole = self._layer(systems, None, apart=False)
        footings = {name: self._footing(own) for name, (own, _) in systems.items()}

        @cache
        def layers(labels: tuple[str | None, ...], apart: bool) -> tuple[Scorer, ...]:
            alike = {
                name: own for name, own in systems.items() if footings[name] == (labels, apart)
            }
            return tuple(self._layer(alike, label, apart) for label in labels)

        finer = {name: own for name, own in footings.items() if own != ((None,), False)}
        return replace(whole, layered={name: layers(*own) for name, own in finer.items()})

    def _footing(self, predictions: Predictions) -> tuple[tuple[str | None, ...], bool]:
        """The labels to score one by one, or None alone for all at once; and subjects apart."""
        whose = predictions.kinds.get("subject")
        known = set(map(comparable, self.faced.subjects.names))
        apart = whose is not None and not known.isdisjoint(map(comparable, whose.values))
        if self.faced.label is not None or "label" not in predictions.kinds:
            return (None,), apart
        labels = (self.reference or self.corpus).marks.labels
        names = tuple(labels.names[code] for code in np.flatnonzero(labels.counts()))
        if len(names) > limits.MAX_SCORED_GROUPS:
            raise LaughvizError(
                f"Labelled predictions are scored label by label, and the corpus has "
                f"{len(names):,} labels; the limit is {limits.MAX_SCORED_GROUPS:,}. Choose one."
            )
        return names if len(names) > 1 else (None,), apart

    def _layer(self, systems: Tuned, label: str | None, apart: bool) -> Scorer:
        people, faced = (_narrowed(own, label, apart) for own in (self.annotators, self.faced))
        bands = tolerance_bands(people, self.miscoverage)
        if label is not None and not bands.finite:
            # A rare label must not drop out of the mean for want of a band of its own.
            bands = tolerance_bands(_narrowed(self.annotators, None, apart), self.miscoverage)
        placed = {}
        for name, (predictions, tuning) in systems.items():
            try:
                placed[name] = place_system(faced, self.corpus, predictions, tuning)
            except LaughvizError as error:
                raise LaughvizError(f"{name}: {error}") from None
        events = match_events(faced, self.matcher)
        annotators = None if self.reference is None else _against(people, faced)
        chosen = _events_where(events, self.filters)
        return Scorer(placed, events, chosen, bands, self.frame, self.seed, annotators)


def _narrowed(selection: Selection, label: str | None, apart: bool) -> Selection:
    """The same annotations with one label's marks, and with subjects pooled unless `apart`."""
    known = {comparable(name) for name in selection.labels}
    if selection.label is not None or comparable(label or "") not in known:
        label = None
    if label is None and (apart or not selection.subjects.apart):
        return selection
    return _reselected(selection, label, apart and selection.subjects.apart)


@memoized(keep=2 * limits.MAX_SCORED_GROUPS + 1)
def _reselected(selection: Selection, label: str | None, apart: bool) -> Selection:
    found = select(
        replace(selection, marks=selection.pieces),
        label=ALL_LABELS if label is None else label_option(label),
        min_annotators=1,
        subjects=APART if apart else POOL,
    )
    return replace(found, label=found.label or selection.label, guessed=selection.guessed)


def attribute_of(events: Events, name: str) -> Column | None:
    """In one label's layer, every event has that label."""
    label = events.selection.label
    if name == "label" and label is not None:
        return Column(np.zeros(len(events), dtype=np.int64), (label,), (label,))
    return events.attributes.get(name)


@memoized()
def _events_where(events: Events, filters: Filters) -> Events:
    """A layer may lack the attribute or the value, and then has no such event."""
    kept = np.ones(len(events), dtype=bool)
    for name, values in filters:
        column = attribute_of(events, name)
        codes = [code for code in map(column.code_of, values) if code is not None] if column else []
        kept &= np.isin(column.codes, codes) if column else False
    return events.take(kept) if filters else events


@memoized(keep=2)
def _against(people: Selection, reference: Selection) -> Comparison:
    """A trial for each annotation of a whole clip that the reference has."""
    rows = np.array([reference.clips.index.get(name, -1) for name in people.clips.names], dtype=int)
    clip = rows[people.annotations.clip]
    kept = (clip >= 0) & people.stretches.is_whole
    marks = people.marks.take(kept[people.marks.annotation])
    shift = subject_shifts(reference, clip[marks.annotation], marks.attributes.get("subject"))
    panel, trial = Panel(reference, clip[kept]), (np.cumsum(kept) - 1)[marks.annotation]
    return Comparison(panel, laid_track(panel, trial, marks.start, marks.end, shift))
