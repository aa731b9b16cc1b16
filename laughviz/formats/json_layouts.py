"""Annotations in JSON of any layout, through one mechanism.

`json_walk` finds each list of events with the keys and fields above it, `json_names` decides which
of those name the clip and the annotator, and `json_tracks` sorts the events by them. What keys say
is in `json_keys`, and the forms of an event in `json_events`.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from operator import getitem
from typing import Any

from laughviz.base.errors import LaughvizError
from laughviz.formats.columns import MAP_FIELDS
from laughviz.formats.document import Context, Document, NoAnnotations
from laughviz.formats.json_events import EventForms
from laughviz.formats.json_keys import Record, children, is_aside, is_holder, without_holder
from laughviz.formats.json_tracks import UNOWNED, Layout
from laughviz.formats.json_walk import Leaf, find_leaves
from laughviz.formats.options import Question
from laughviz.formats.times import is_time, says_nothing
from laughviz.formats.vocabulary import meaning, plain, sounds_like_person

_NO_EVENTS = 'it has no events. Give each one a start and an end, as in {"start": 1, "end": 2}.'


def read_layout(content: Any, context: Context) -> Document:
    if content in ([], {}):
        return Document(context.source, "JSON")
    forms = EventForms(context.options.fields)
    leaves = list(find_leaves(content, Leaf(), forms))
    # Beside events that name their times, bare pairs are something else, such as a picture's size.
    if any(leaf.events and not leaf.is_pairs for leaf in leaves):
        leaves = [leaf for leaf in leaves if not leaf.is_pairs or _is_announced(leaf)]
    has_events = any(leaf.events for leaf in leaves)
    groups = _by_shape(leaves, has_events=has_events)
    if not groups or (not has_events and _has_numeric_record(content)):
        raise _unrecognised(content)
    _refuse_unread(content, [leaf for group in groups for leaf in group])
    grouped = {id(leaf) for group in groups for leaf in group}
    others = [leaf for leaf in leaves if id(leaf) not in grouped]
    owned = _annotators_own(_layouts(groups, forms, context), context)
    document = Document(context.source, "JSON")
    for layout in owned:
        layout.read_into(document, others)
    return document


def _layouts(groups: list[list[Leaf]], forms: EventForms, context: Context) -> list[Layout]:
    """Without what keys set aside, unless that is the only place where annotators are named."""
    aside = {
        id(leaf): leaf
        for group in groups
        for leaf in group
        if not context.predicting and any(is_aside(key) for _, key in leaf.keys_in_records)
    }
    kept = ([leaf for leaf in group if id(leaf) not in aside] for group in groups)
    layouts = [Layout(group, forms, context) for group in kept if group]
    if aside and not any("annotator" in layout.roles for layout in layouts):
        whole = [Layout(group, forms, context) for group in groups]
        if not layouts or any("annotator" in layout.roles for layout in whole):
            return whole
    for leaf in aside.values():
        context.note(UNOWNED, leaf.place, count=len(leaf.events or ()))
    return layouts


def _annotators_own(layouts: list[Layout], context: Context) -> list[Layout]:
    """Without those that summarise the marks, or give them again sorted by event."""
    best = layouts
    for role in ("annotator", "clip"):
        best = [layout for layout in best if role in layout.roles] or best
    owned: list[Layout] = []
    covered: set[tuple[str | None, str | None]] = set()
    for layout in sorted(best, key=lambda layout: layout.remoteness):
        marked = {look for look, row in zip(layout.looks, layout.rows, strict=True) if row.event}
        if not owned or not marked <= covered or "annotator" not in layout.roles:
            owned.append(layout)
            covered.update(layout.looks)
    for layout in layouts:
        if layout not in owned:
            context.note(UNOWNED, layout.rows[0].place, sum(bool(r.event) for r in layout.rows))
    return [layout for layout in layouts if layout in owned]


def _is_announced(leaf: Leaf) -> bool:
    return all(is_holder(key) or sounds_like_person(key) for _, key in leaf.keys_in_records[-1:])


def _by_shape(leaves: list[Leaf], *, has_events: bool) -> list[list[Leaf]]:
    """The lists of events, grouped by the kind of place that they stand in."""
    groups: dict[tuple[bool, ...], list[Leaf]] = defaultdict(list)
    for leaf in leaves:
        if leaf.events is not None:
            groups[leaf.shape].append(leaf)
    if has_events:
        return [_plausible(g) for g in groups.values() if any(leaf.events for leaf in g)]
    kept = filter(None, map(_plausible, groups.values()))
    return sorted(kept, key=lambda group: len(group[0].steps))[-1:]


def _plausible(group: list[Leaf]) -> list[Leaf]:
    """An empty list is "found nothing" only where events could stand: "tags": [] is not."""
    to_events: dict[int, set[str]] = defaultdict(set)
    for leaf in group:
        for depth, key in leaf.keys_in_records if leaf.events else ():
            to_events[depth].add(key)

    def could_hold(depth: int, key: str) -> bool:
        known = to_events[depth]
        if key in known or sounds_like_person(without_holder(key)):
            return True
        # Beside keys that are names, such as "ana": [...], an empty list is one more name's.
        return len(known) > 1 and not any(map(is_holder, known)) if known else is_holder(key)

    return [leaf for leaf in group if all(could_hold(*step) for step in leaf.keys_in_records)]


def _refuse_unread(content: Any, leaves: list[Leaf]) -> None:
    """Where all the lists found are empty, the marks may be beside them in a form unknown to us."""
    if any(leaf.events for leaf in leaves):
        return
    for steps in dict.fromkeys(
        leaf.steps[:-1] for leaf in leaves if sounds_like_person(leaf.under)
    ):
        for key, value in reduce(getitem, steps, content).items():
            is_unread = value and not says_nothing(value) and not is_holder(key)
            if is_unread and sounds_like_person(key) and not meaning(key).role:
                raise LaughvizError(f"{Leaf((*steps, key)).place}: {_NO_EVENTS}")


def _records(value: Any) -> Iterator[Record]:
    if isinstance(value, dict):
        yield value
    for child in children(value):
        yield from _records(child)


def _has_numeric_record(content: Any) -> bool:
    """Whether a record below the top has two numbers that could be times."""

    def could_be_time(key: str, value: Any) -> bool:
        return is_time(value) and meaning(key).role in (None, "length") and plain(key) != "id"

    return any(
        record is not content and sum(could_be_time(*item) for item in record.items()) >= 2
        for record in _records(content)
    )


def _unrecognised(content: Any) -> LaughvizError:
    if not _has_numeric_record(content):
        return NoAnnotations(_NO_EVENTS)
    found: dict[str, str] = {}
    for record in _records(content):
        for key, value in record.items():
            if not isinstance(value, list | dict) and value is not None and len(found) < 40:
                found.setdefault(key, str(value))
    shown = ", ".join(repr(key[:40]) for key in found)
    problem = f"it is not plain which of its keys hold the start and the end: {shown}."
    return Question("fields", problem, MAP_FIELDS, found)
