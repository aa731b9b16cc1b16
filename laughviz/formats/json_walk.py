"""Find the lists of events in any JSON, each with all that is said on the way down to it.

This knows nothing of clips and annotators: `json_names` decides which of the names found on the
way are which.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from laughviz.formats.json_events import EventForms
from laughviz.formats.json_keys import (
    Record,
    as_clip_records,
    is_about,
    is_holder,
    name_in,
    roster_in,
)
from laughviz.formats.jsontext import not_finite
from laughviz.formats.times import says_nothing
from laughviz.formats.vocabulary import meaning, plain, sounds_like_person

STAND_IN = "annotator "  # with a number, the name of a list that is known only by its position

_OF_LOOKS = re.compile("(?:per )?(?:annotations|annotators?|raters?|coders?)")


class Field(NamedTuple):
    """A key of the records at one depth or, with no name, the keys that lead on from there."""

    depth: int
    name: str = ""


@dataclass(frozen=True)
class Leaf:
    """A list of events, perhaps empty, or else a record that holds none."""

    steps: tuple[str | int, ...] = ()
    said: Mapping[Field, Any] = field(default_factory=dict)
    in_records: frozenset[int] = frozenset()  # the depths whose key stands beside other fields
    roster: tuple[int, list[Any]] | None = None  # the nearest list of annotators, and its depth
    events: list[Record] | None = None
    alone: bool = False  # one event that stands in no list
    is_pairs: bool = False  # the events are [start, end]

    @property
    def shape(self) -> tuple[bool, ...]:
        return tuple(isinstance(step, str) for step in self.steps)

    @property
    def keys_in_records(self) -> list[tuple[int, str]]:
        steps = enumerate(self.steps)
        return [(depth, str(step)) for depth, step in steps if depth in self.in_records]

    @property
    def own(self) -> Record:
        """The fields of the record itself."""
        return {f.name: value for f, value in self.said.items() if f.depth == len(self.steps)}

    @property
    def under(self) -> str:
        return str(self.steps[-1]) if self.steps else ""

    @property
    def place(self) -> str:
        steps = (f".{step}" if isinstance(step, str) else f"[{step}]" for step in self.steps)
        return "".join(steps).removeprefix(".")


def find_leaves(value: Any, at: Leaf, forms: EventForms) -> Iterator[Leaf]:
    if isinstance(value, list):
        yield from _in_list(value, at, forms)
    elif isinstance(value, dict):
        yield from _in_dict(value, at, forms)


def _in_list(items: list[Any], at: Leaf, forms: EventForms) -> Iterator[Leaf]:
    events = [forms.one(item) for item in items]
    if not items or any(events):
        # What stands among events without being one is kept, to be refused in its place.
        odd = (item if isinstance(item, dict) else {"start": item, "end": item} for item in items)
        kept = [event or other for event, other in zip(events, odd, strict=True)]
        yield replace(at, events=kept, is_pairs=bool(items) and isinstance(items[0], list))
        return
    names = at.roster[1] if at.roster and len(at.roster[1]) == len(items) else None
    of_looks = bool(_OF_LOOKS.fullmatch(plain(at.under)))
    for index, item in enumerate(items):
        said = at.said
        if isinstance(item, list) or (of_looks and _is_nameless(item, forms)):
            name = names[index] if names else f"{STAND_IN}{index + 1}"
            said = {**said, Field(len(at.steps)): name}
        yield from find_leaves(item, replace(at, steps=(*at.steps, index), said=said), forms)


def _is_nameless(item: Any, forms: EventForms) -> bool:
    """Whether a record holds a list of events, and nothing in it could say whose they are."""
    if not isinstance(item, dict) or any(type(v) in (str, int, dict) for v in item.values()):
        return False
    lists = [value for key, value in item.items() if isinstance(value, list) and is_holder(key)]
    events = (forms.one(cell) for cells in lists for cell in cells[:1])
    return bool(lists) and all(e and "annotator" not in forms.roles(e) for e in events)


def _in_dict(record: Record, at: Leaf, forms: EventForms) -> Iterator[Leaf]:
    if (columns := forms.in_columns(record)) is None and (event := forms.one(record)):
        yield replace(at, events=[event], alone=True)
        return
    if (numbered := forms.numbered(record, at.under)) is not None:
        yield replace(at, events=numbered)
        return
    record = {k: [] if says_nothing(v) and sounds_like_person(k) else v for k, v in record.items()}
    depth = len(at.steps)
    own = dict(_plain_fields(record))
    said = {**at.said, **{Field(depth, key): value for key, value in own.items()}}
    parts = [record, *(v for key, v in record.items() if isinstance(v, dict) and is_about(key))]
    items = (item for part in parts for item in part.items())
    listed = dict.fromkeys(name for item in items for name in roster_in(*item) or ())
    is_column = columns is not None and "annotator" not in forms.roles(record)
    roster = (depth, list(listed)) if listed and not is_column else at.roster
    is_record = bool(own) or any(map(is_holder, record))
    in_records = at.in_records | {depth} if is_record else at.in_records
    here = Leaf(at.steps, said, in_records, roster)
    if columns is not None:
        yield replace(here, events=columns)
        return
    found = False
    for key, value in record.items():
        if not isinstance(value, list | dict) or (is_record and is_about(key)):
            continue
        below = Leaf((*at.steps, key), {**said, Field(depth): key}, in_records, roster)
        leaves = list(find_leaves(value if depth else as_clip_records(key, value), below, forms))
        # Among names that are keys, "info" is a clip's or a person's only if it has events.
        if is_about(key) and not any(leaf.events and not leaf.alone for leaf in leaves):
            continue
        for leaf in leaves:
            found |= bool(leaf.events) or not is_record
            found |= is_holder(key) and not roster_in(key, value)
            yield leaf
    if own and not found:
        yield here


def _plain_fields(record: Record) -> Iterator[tuple[str, Any]]:
    """A record's own values, and those of the objects that only describe it."""
    for key, value in record.items():
        if isinstance(value, dict):
            role = meaning(key).role
            if role in ("clip", "annotator") and (name := name_in(value)) is not None:
                yield key, name
            if is_about(key) or role == "clip":
                wanted = ("annotator", "clip", "duration", "length", "fps")
                for inner, cell in value.items():
                    is_wanted = meaning(inner).role in wanted or "unit" in inner
                    if is_wanted and inner not in record and isinstance(cell, str | int | float):
                        yield inner, cell
        elif isinstance(value, list) or value is None or roster_in(key, value):
            continue
        elif not not_finite(value) or meaning(key).role in ("duration", "length"):
            yield key, value
