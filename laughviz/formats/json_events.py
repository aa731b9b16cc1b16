"""The forms that events take in JSON, each brought to one: a flat record with its times."""

import re
from collections.abc import Mapping
from typing import Any

from laughviz.formats.json_keys import Record, children, is_holder, is_of_people
from laughviz.formats.times import is_time
from laughviz.formats.vocabulary import find_roles, is_media, meaning, plain, sounds_like_person

_TIMES = "segment|span|interval|range|times?|timestamps?|time range|boundaries"
_PAIR_KEY = re.compile(_TIMES)
_PART_KEY = re.compile(f"{_TIMES}|attributes|attrs|properties|labels|tags|value")
_INDEX = re.compile(r"(?:(?:e|ev|event|seg|segment|laugh|laughter)[ _-]?)?\d+", re.IGNORECASE)


class EventForms:
    def __init__(self, mapping: Mapping[str, str]) -> None:
        self._mapping = mapping
        self._roles: dict[tuple[str, ...], dict[str, str]] = {}

    def roles(self, record: Record) -> dict[str, str]:
        keys = tuple(record)
        if keys not in self._roles:
            self._roles[keys] = find_roles(keys, self._mapping)
        return self._roles[keys]

    def one(self, item: Any) -> Record | None:
        """The event that an object or an array stands for, if it is one."""
        if isinstance(item, list):
            return _from_array(item)
        if not isinstance(item, dict):
            return None
        nested = {key: value for key, value in item.items() if isinstance(value, list | dict)}
        for key, value in nested.items():
            if isinstance(value, dict) and self._is_part(key, value):
                return self.one(value | _without(item, key))
        roles = self.roles(item)
        edges = [roles[role] for role in ("start", "end") if role in roles]
        for key, value in nested.items():
            pair = isinstance(value, list) and len(value) == 2 and all(map(is_time, value))
            if pair and not edges and _PAIR_KEY.fullmatch(plain(key)):
                return {"start": value[0], "end": value[1], **_without(item, key)}
            holds = not pair and not _is_flat(value)
            names_clip = "clip" in roles or "name" in item
            if key in edges or (
                is_holder(key)
                and (holds or (not value and names_clip and meaning(key).role != "label"))
            ):
                return None
        is_plain = any(not meaning(key).rest or key in self._mapping.values() for key in edges)
        return item if is_plain or len(edges) == 2 else None

    def numbered(self, record: Record, under: str) -> list[Record] | None:
        """The events of a mapping that only numbers them, as in {"0": {…}, "1": {…}}."""
        if not all(_INDEX.fullmatch(key) and isinstance(v, dict) for key, v in record.items()):
            return None
        events = [event for event in map(self.one, record.values()) if event]
        is_all = len(events) == len(record)
        return events if is_all and not (events and is_of_people(under)) else None

    def in_columns(self, record: Record) -> list[Record] | None:
        """Events as a list or a mapping for each field, or as pandas's columns beside its data."""
        names, rows = record.get("columns"), record.get("data")
        if isinstance(names, list) and isinstance(rows, list) and _is_flat(names):
            header = list(map(str, names))
            is_table = all(isinstance(row, list) and len(row) == len(header) for row in rows)
            if is_table and "start" in self.roles(dict.fromkeys(header)):
                return [dict(zip(header, row, strict=True)) for row in rows]
        roles = self.roles(record)
        starts, ends = (record.get(roles.get(role, "")) for role in ("start", "end"))
        if type(starts) is not type(ends) or not _is_flat(starts):
            return None
        if isinstance(starts, dict) and isinstance(ends, dict):
            return _from_mappings(record, starts, ends)
        if not isinstance(starts, list) or not isinstance(ends, list):
            return None
        count = max(len(starts), len(ends))
        people = "" if "annotator" in roles else "annotator"
        lists = {
            people if is_of_people(key) else key: value + [None] * (count - len(value))
            for key, value in record.items()
            if isinstance(value, list) and (len(value) == count or value is starts or value is ends)
        }
        lists.pop("", None)  # beside a column of annotators, their list is no column
        return [dict(zip(lists, cells, strict=True)) for cells in zip(*lists.values(), strict=True)]

    def _is_part(self, key: str, value: Record) -> bool:
        """Whether an object within an event only groups its times or its attributes."""
        is_grouping = bool(value and _PART_KEY.fullmatch(plain(key)))
        return is_grouping and (_is_flat(value) or "start" in self.roles(value))


def _from_array(cells: list[Any]) -> Record | None:
    """[start, end], perhaps with names before them, and a label, a score or more after them."""
    at = next((n for n in range(len(cells[:4]) - 1) if all(map(is_time, cells[n : n + 2]))), None)
    if at is None or not _is_flat(cells):
        return None
    if len(cells) > 3 and not any(isinstance(cell, str) and not is_time(cell) for cell in cells):
        return None  # a row of numbers, such as one for each frame
    event = {"start": cells[at], "end": cells[at + 1]}
    for number, cell in enumerate(cells, 1):
        if number - at not in (1, 2):
            key = _role_of(cell) if number > 1 or not is_time(cell) else "clip"
            event[f"field {number}" if key in event else key] = cell
    return event


def _role_of(cell: Any) -> str:
    if not isinstance(cell, str):
        return "score"
    return "clip" if is_media(cell) else "annotator" if sounds_like_person(cell) else "label"


def _from_mappings(record: Record, starts: Record, ends: Record) -> list[Record] | None:
    """The keys number the rows, as pandas writes them, or else name the annotators."""
    keys = list(starts | ends)
    are_people = all(map(sounds_like_person, keys))
    if not are_people and not all(map(str.isdecimal, keys)):
        return None
    columns = {name: value for name, value in record.items() if isinstance(value, dict)}
    return [
        {name: column.get(key) for name, column in columns.items()}
        | ({"annotator": key} if are_people else {})
        for key in keys
    ]


def _is_flat(value: Any) -> bool:
    return not any(isinstance(cell, list | dict) for cell in children(value))


def _without(record: Record, key: str) -> Record:
    return {other: cell for other, cell in record.items() if other != key}
