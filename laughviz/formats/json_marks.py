"""The events that `json_walk` finds, as marks in seconds."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from laughviz.base.errors import LaughvizError
from laughviz.formats.document import Context, Mark
from laughviz.formats.json_events import EventForms
from laughviz.formats.json_keys import Record, roster_in
from laughviz.formats.json_names import IN_EVENT
from laughviz.formats.json_walk import Field, Leaf
from laughviz.formats.jsontext import not_finite
from laughviz.formats.options import TIME_UNITS, ReadOptions
from laughviz.formats.times import is_blank, to_intervals
from laughviz.formats.vocabulary import meaning, plain

_UNIT_KEY = re.compile("(?:time ?)?units?")


@dataclass(slots=True)
class Row:
    """One event, or one list of none."""

    leaf: Leaf
    event: Record
    roles: dict[str, str]  # the event's key for each role
    index: int | None = None
    is_shared: bool = False  # the event lists several people, and this row is one's

    def get(self, field: Field) -> Any:
        return self.event.get(field.name) if field.depth == IN_EVENT else self.leaf.said.get(field)

    @property
    def place(self) -> str:
        index = "" if self.index is None or self.leaf.alone else f"[{self.index}]"
        return f"{self.leaf.place}{index}" or "the top level"

    @property
    def time_keys(self) -> tuple[str, str]:
        """The keys of the start, and of the end or else the length."""
        return self.roles.get("start", ""), self.roles.get("end", self.roles.get("length", ""))


def rows_of(leaf: Leaf, forms: EventForms) -> Iterator[Row]:
    """An event that lists the annotators who marked it is a row for each of them."""
    if not leaf.events:
        yield Row(leaf, {}, {})
    for index, event in enumerate(leaf.events or ()):
        roles = forms.roles(event)
        roster = next((key for key in event if roster_in(key, event[key]) is not None), None)
        if roster is None or roles.get("annotator", roster) != roster:
            yield Row(leaf, event, roles, index)
            continue
        rest = {key: value for key, value in event.items() if key != roster}
        for person in roster_in(roster, event[roster]) or ():
            own = {**rest, "annotator": person}
            yield Row(leaf, own, forms.roles(own), index, is_shared=True)


def is_about_time(field: Field) -> bool:
    """Whether a field gives the frame rate, or the unit of the times."""
    return meaning(field.name).role == "fps" or bool(_UNIT_KEY.fullmatch(plain(field.name)))


def options_at(leaf: Leaf, options: ReadOptions) -> ReadOptions:
    """The user's options, completed by a frame rate or a unit that the file gives."""
    for field, value in leaf.said.items():
        if not is_about_time(field):
            continue
        if isinstance(value, int | float) and 0 < value < 1e6:
            options = replace(options, fps=options.fps or value)
        elif (unit := meaning(str(value)).unit) in TIME_UNITS:
            options = replace(options, time_unit=unit)
    return options


def outlasts_marks(rows: Sequence[Row], field: Field) -> bool:
    """Whether events' "duration" is their clip's: they have an end, and it is no length."""
    timed = (row for row in rows if "end" in row.roles)
    spans = [[*map(row.event.get, row.time_keys), row.get(field)] for row in timed]
    numbers: list[Any] = [
        s for s in spans if all(isinstance(t, int | float) and abs(t) < 1e12 for t in s)
    ]
    is_length = all(abs(end - start - length) <= 0.05 for start, end, length in numbers)
    return not is_length and all(end <= length + 0.5 for _, end, length in numbers)


def read_marks(
    rows: Sequence[Row], spent: Collection[str], inherited: Sequence[Field], context: Context
) -> list[Mark | None]:
    """Each row's mark, if it has times.

    `spent` are the events' keys that are no attributes, and `inherited` the fields above that are.
    """
    marks: list[Mark | None] = [None] * len(rows)
    timing = [field for field in {f for row in rows for f in row.leaf.said} if is_about_time(field)]
    batches: dict[tuple[Any, ...], list[int]] = defaultdict(list)
    for position, row in enumerate(rows):
        if not all(is_blank(row.event.get(key)) for key in row.time_keys):
            batches[row.time_keys, "end" in row.roles, *map(row.get, timing)].append(position)
        elif row.event and "start" not in row.roles and not row.event.keys() & spent:
            raise LaughvizError(f"{row.place}: the start is missing. Give it, or remove the event.")
    for batch in batches.values():
        intervals = _intervals([rows[position] for position in batch], context.options)
        for position, (start, end) in zip(batch, intervals, strict=True):
            row = rows[position]
            above = {field.name: row.get(field) for field in inherited}
            marks[position] = (
                above | _attributes(row, spent, context) | {"start": start, "end": end}
            )
    return marks


def _intervals(rows: list[Row], options: ReadOptions) -> list[tuple[float, float]]:
    start, second = rows[0].time_keys
    return to_intervals(
        [row.event.get(start) for row in rows],
        [row.event.get(second) for row in rows],
        lambda position: rows[position].place,
        options_at(rows[0].leaf, options),
        units=(meaning(start).unit, meaning(second).unit),
        lengths=bool(second) and "end" not in rows[0].roles,
    )


def _attributes(row: Row, spent: Collection[str], context: Context) -> Mark:
    label, score = (
        row.roles.get("label", "name"),
        row.roles.get("score") if context.predicting else None,
    )
    attributes: Mark = {}
    for key, value in row.event.items():
        if key in spent or key in row.time_keys or value is None or not_finite(value):
            continue
        said = meaning(key)
        if key == label:
            attributes["label"] = value
        elif key == score:
            attributes["score"] = value
        elif said.rest or said.role not in ("start", "end", "length", "pass", "annotator"):
            attributes[key if key != "label" else "label (field)"] = value
    return attributes
