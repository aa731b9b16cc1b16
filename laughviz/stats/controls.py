"""The paper's controls: each finding measured again where a possible artefact is held still.

`filters` and `matcher` are those that made `events`. The controls that match marks afresh apply
the same filters to their own events.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

import numpy as np

from laughviz.base.arrays import Bools, mean_of
from laughviz.base.memo import memoized
from laughviz.corpus.selection import Filters
from laughviz.corpus.spans import micros
from laughviz.stats.boundaries import Spread, SpreadGap, spread_among, spread_gap_among
from laughviz.stats.contrast import Contrast
from laughviz.stats.events import Events, events_where, match_events
from laughviz.stats.existence import ContestedGap, contested_gap_among
from laughviz.stats.matching import MATCHERS
from laughviz.stats.rates import Rate
from laughviz.stats.subsample import three_annotators

Result = TypeVar("Result")
Kind = Literal["all", "attribute", "duration", "annotators", "matcher", "unanimous"]

# A control's kind and name, and the events that it keeps.
_Subsets = Iterator[tuple[Kind, str, Events, Bools]]


@dataclass(frozen=True)
class Control(Generic[Result]):
    kind: Kind
    name: str
    result: Result


@dataclass(frozen=True)
class Existence:
    contested: Rate
    mean_share_marking: float | None


@memoized()
def existence_by_group(events: Events) -> tuple[Control[Existence], ...]:
    """How contested the events are within each value of each attribute, and by duration."""
    compared, share = events.compared, events.size / events.annotators
    return tuple(
        Control(kind, name, Existence(Rate.of(events.contested[kept]), mean_of(share[kept])))
        for kind, name, _, rows in (*_within_values(events), *_duration_quartiles(events, compared))
        if (kept := rows & compared).any()
    )


@memoized()
def spread_controls(
    events: Events, matcher: str, filters: Filters = (), *, seed: int = 0
) -> tuple[Control[Spread], ...]:
    """Offset against onset spread: within each value, at three annotators, under each matcher."""
    subsets = (*_within_values(events), *_rematched(events, matcher, filters, seed))
    return tuple(
        Control(kind, name, spread_among(own, rows, seed=seed))
        for kind, name, own, rows in subsets
        if (own.size[rows] >= 2).any()
    )


@memoized()
def gap_controls(
    events: Events, contrast: Contrast, matcher: str, filters: Filters = (), *, seed: int = 0
) -> tuple[Control[ContestedGap], ...]:
    """The contested gap within other attributes' values, and under the paper's other controls."""
    compared = np.logical_or(*contrast.sides(events)) & events.compared
    agreed = ~events.differs_on(contrast.attribute)
    subsets: tuple[tuple[Kind, str, Events, Bools], ...] = (
        *_within_values(events, but=contrast.attribute),
        *_duration_quartiles(events, compared),
        *_rematched(events, matcher, filters, seed),
        ("unanimous", f"Markers agree on {contrast.attribute}", events, agreed),
    )
    return tuple(
        Control(kind, name, contested_gap_among(own, rows, contrast, seed=seed))
        for kind, name, own, rows in subsets
    )


@memoized()
def spread_gaps(
    events: Events, contrast: Contrast, *, seed: int = 0
) -> tuple[Control[SpreadGap], ...]:
    """The two groups' spreads: over all co-marked events, then within each duration quartile."""
    shared = np.logical_or(*contrast.sides(events)) & events.has_spreads
    subsets: tuple[tuple[Kind, str, Events, Bools], ...] = (
        ("all", "All events", events, shared),
        *_duration_quartiles(events, shared),
    )
    return tuple(
        Control(kind, name, spread_gap_among(own, rows, contrast, seed=seed))
        for kind, name, own, rows in subsets
    )


def _within_values(events: Events, *, but: str | None = None) -> _Subsets:
    for attribute, column in events.attributes.items():
        if attribute != but and column.varies:
            for code in np.flatnonzero(column.counts()):
                name = f"{attribute}: {column.values[code]}"
                yield "attribute", name, events, column.codes == code


def _duration_quartiles(events: Events, rows: Bools) -> _Subsets:
    """Events of one length stay together, so there may be fewer than four."""
    if not rows.any():
        return
    length = micros(events.duration)
    quartile = np.searchsorted(np.quantile(length[rows], [0.25, 0.5, 0.75]), length)
    for index in np.unique(quartile[rows]):
        own = rows & (quartile == index)
        seconds = events.duration[own]
        name = f"Duration Q{index + 1}: {seconds.min():.2f} to {seconds.max():.2f} s"
        yield "duration", name, events, own


def _rematched(events: Events, matcher: str, filters: Filters, seed: int) -> _Subsets:
    def chosen(matched: Events) -> tuple[Events, Bools]:
        kept = events_where(matched, filters)
        return kept, np.ones(len(kept), dtype=bool)

    if len((panel := three_annotators(events.selection, seed=seed)).annotations):
        yield "annotators", "Three annotators a clip", *chosen(match_events(panel, matcher))
    for other in MATCHERS:
        if other != matcher:
            yield "matcher", f"Matcher: {other}", *chosen(match_events(events.selection, other))
