"""Annotations in JSON of any layout, through one mechanism.

`json_walk` finds each list of events with the keys and fields above it, `json_names` decides which
of those name the clip and the annotator, and `json_tracks` sorts the events by them.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from laughviz.errors import LaughvizError
from laughviz.formats.columns import MAP_FIELDS
from laughviz.formats.document import Context, Document, NoAnnotations
from laughviz.formats.json_tracks import UNOWNED, Layout
from laughviz.formats.json_walk import Leaf, Record, Walker, children, is_holder, without_holder
from laughviz.formats.options import Question
from laughviz.formats.times import is_time
from laughviz.formats.vocabulary import meaning, plain, sounds_like_person


def read_layout(content: Any, context: Context) -> Document:
    if content in ([], {}):
        return Document(context.source, "JSON")
    walker = Walker(context.options.fields)
    leaves = list(walker.leaves(content, Leaf()))
    # Beside events that name their times, bare pairs are something else, such as a picture's size.
    if any(leaf.events and not leaf.is_pairs for leaf in leaves):
        leaves = [leaf for leaf in leaves if not leaf.is_pairs or _is_announced(leaf)]
    has_events = any(leaf.events for leaf in leaves)
    groups = _by_shape(leaves, has_events=has_events)
    if not groups or (not has_events and _has_numeric_record(content)):
        raise _unrecognised(content)
    layouts = [Layout(group, walker, context) for group in groups]
    owned = [layout for layout in layouts if "annotator" in layout.roles] or layouts
    for layout in layouts:
        if layout not in owned:
            context.note(UNOWNED, layout.rows[0].place, count=len(layout.rows))
    grouped = {id(leaf) for group in groups for leaf in group}
    others = [leaf for leaf in leaves if id(leaf) not in grouped]
    document = Document(context.source, "JSON")
    for layout in owned:
        layout.read_into(document, others)
    return document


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
        return NoAnnotations(
            'it has no events. Give each one a start and an end, as in {"start": 1, "end": 2}.'
        )
    found: dict[str, str] = {}
    for record in _records(content):
        for key, value in record.items():
            if not isinstance(value, list | dict) and value is not None and len(found) < 40:
                found.setdefault(key, str(value))
    shown = ", ".join(repr(key[:40]) for key in found)
    problem = f"it is not plain which of its keys hold the start and the end: {shown}."
    return Question("fields", problem, MAP_FIELDS, found)
