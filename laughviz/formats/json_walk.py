"""Walk JSON a level at a time, down to its marks, keeping the keys and fields above each.

All the values at one place in a file's layout are handled together, as columns.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np

from laughviz.base.arrays import Bools, Ints, expand
from laughviz.corpus.build import refuse_many_fields
from laughviz.formats import json_forms as forms
from laughviz.formats.json_forms import is_nested, kind_of
from laughviz.formats.names import sounds_like_annotator
from laughviz.formats.origins import Names
from laughviz.formats.times import is_time, says_nothing
from laughviz.formats.vocabulary import meaning

Values = np.ndarray[Any, np.dtype[np.object_]]
IsMark = Callable[[Any], bool]

LIST = "list"  # the column that numbers the lists of marks
_SAMPLE = 50


@dataclass(frozen=True)
class Column:
    cells: Values
    depth: int
    under: str | None  # the kind of the key that leads to it


@dataclass(frozen=True)
class Level:
    """The values at one place in the layout, with what stands above each."""

    values: Values
    place: Callable[[int], str]
    columns: dict[str, Column] = field(default_factory=dict)
    trail: tuple[str, ...] = ()  # the fixed keys that lead here
    depth: int = 0
    under: str | None = None
    is_grouped: bool = False  # it lies within a record that has times of its own
    ending: str = "marks"  # or "nothing" for an empty list, or "roster" for the names of a clip

    def take(self, rows: Ints | Bools, values: Values | None = None) -> "Level":
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        columns = {name: replace(c, cells=c.cells[rows]) for name, c in self.columns.items()}
        own = self.values[rows] if values is None else values
        return replace(self, values=own, columns=columns, place=lambda row: self.place(rows[row]))

    def below(self, rows: Ints, values: Values, step: Callable[[int], str]) -> "Level":
        taken = self.take(rows, values)
        return replace(taken, depth=self.depth + 1, place=lambda row: taken.place(row) + step(row))

    def with_column(self, name: str, cells: Values) -> "Level":
        refuse_many_fields(len(self.columns))
        columns = dict(self.columns)
        if name in columns and name != LIST:  # of two, the inner field keeps its name
            columns[f"{name} ({columns[name].depth})"] = columns.pop(name)
        return replace(self, columns=columns | {name: Column(cells, self.depth, self.under)})

    def numbered(self, prefix: str) -> str:
        return f"{prefix}:{1 + sum(name.startswith(f'{prefix}:') for name in self.columns)}"


def objects(values: Sequence[Any]) -> Values:
    return np.fromiter(values, object, len(values))


def is_named_mark(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if forms.time_keys(tuple(value)[:100]):
        return True
    return any(
        forms.is_span_key(k) and forms.is_array_mark(v) for k, v in value.items() if type(v) is list
    )


def is_any_mark(value: Any) -> bool:
    return is_named_mark(value) or forms.is_array_mark(value)


def is_numeric_record(value: Any) -> bool:
    """Whether an object has two numbers that could be times."""
    if not isinstance(value, dict) or any(isinstance(cell, list) for cell in value.values()):
        return False
    keys = [key for key, cell in value.items() if is_time(cell) and key != "id"]
    return sum(meaning(key).role in (None, "start", "end", "length") for key in keys) >= 2


def is_empty_list(value: Any) -> bool:
    return value == []


def leads_to(value: Any, is_mark: IsMark) -> bool:
    if is_mark(value):
        return True
    if isinstance(value, dict):
        inner = (v for k, v in value.items() if is_nested(v) and kind_of(k) != "about")
        return any(leads_to(child, is_mark) for child in inner)
    return isinstance(value, list) and any(leads_to(v, is_mark) for v in value if is_nested(v))


class Walk:
    def __init__(self, is_mark: IsMark, *, predicting: bool) -> None:
        self.is_mark, self.predicting = is_mark, predicting
        self._lists = 0

    def ends(self, level: Level) -> Iterator[Level]:
        """The levels where the layout ends: in marks, in nothing, or in a clip's annotators."""
        values = level.values
        kinds = set(map(type, values))
        if not kinds:
            return
        sample = [value for value in values[:_SAMPLE] if isinstance(value, dict)]
        if any(forms.reshaped(value) is not value for value in sample):
            changed = [forms.reshaped(v) if isinstance(v, dict) else v for v in values]
            yield from self.ends(replace(level, values=objects(changed)))
        elif kinds == {dict}:
            yield from self._objects(level)
        elif kinds == {list} and not any(map(forms.is_array_mark, values[:_SAMPLE])):
            yield from self._items(level)
        else:
            shapes = Names.of(list(map(_shape, values)))
            for shape in shapes.values:
                own = level.take(shapes.where(shape.__eq__))
                if shape == "mark":
                    marks = [forms.as_mark(v, predicting=self.predicting) for v in own.values]
                    yield from self._objects(replace(own, values=objects(marks)))
                elif shape == "nothing":
                    yield replace(own, ending="nothing")
                elif shape != "never looked":
                    yield from self.ends(own)

    def _items(self, level: Level) -> Iterator[Level]:
        counts = np.fromiter(map(len, level.values), np.int64, len(level.values))
        if not counts.all():
            yield replace(level.take(counts == 0), ending="nothing")
        level = level.with_column(LIST, (self._lists + np.arange(len(counts))).astype(object))
        self._lists += len(counts)
        rows, position = expand(np.zeros_like(counts), counts)
        items = objects(list(chain.from_iterable(level.values)))
        inner = level.below(rows, items, lambda row: f"[{position[row]}]")
        sample = items[:_SAMPLE]
        if level.depth and len(sample) and not any(map(is_any_mark, sample)):
            # Lists of marks that have no field to name them are known by their position.
            is_bare = all(is_nested(v) and all(map(is_nested, _children(v))) for v in sample)
            last = level.trail[-1] if level.trail and level.under else ""
            word = "pass" if last == "passes" else "annotator" if "annot" in last else ""
            word = word if is_bare else ""
            names = objects([f"{word} {n + 1}".strip() for n in range(counts.max())])
            inner = inner.with_column(inner.numbered(LIST), names[position])
        yield from self.ends(inner)

    def _objects(self, level: Level) -> Iterator[Level]:
        values = level.values
        sample = [value for value in values[:_SAMPLE] if value]
        if sample and all(_is_numbered(value) for value in sample):
            yield from self._items(replace(level, values=objects([[*v.values()] for v in values])))
            return
        entries = _entries(values)
        for key, (rows, cells) in entries.items():
            if (kind := kind_of(key)) in ("skipped", "done"):
                unseen = rows[[cell is (kind == "skipped") for cell in cells]]
                if len(unseen):
                    yield from self.ends(level.take(np.delete(np.arange(len(values)), unseen)))
                    return
        has_times = any(map(self.is_mark, sample)) or bool(forms.time_keys(tuple(entries)[:100]))
        has_times &= self.is_mark is not is_empty_list
        fixed, names = self._keys_to_marks(entries, has_times=has_times)
        has_times = has_times or not (fixed or names) and any(map(is_named_mark, values))
        rosters = []
        for key, (rows, cells) in entries.items():
            if key not in fixed and key not in names:
                for name, own_rows, own in _fields(key, rows, cells, is_mark=not (fixed or names)):
                    if kind_of(name) == "people":
                        rosters.append((name, own_rows, own))
                    else:
                        level = level.with_column(name, _spread(own_rows, own, len(values)))
        if not fixed and not names and has_times:
            yield _for_each_named(level, *rosters[0], keep_others=True) if rosters else level
            return
        for found in rosters:
            yield replace(_for_each_named(level, *found), ending="roster")
        if has_times:  # they are the clip's, or those of the event that the marks are grouped by
            spans = {n for n in entries if meaning(n).role in ("start", "end")}
            kept = {name: column for name, column in level.columns.items() if name not in spans}
            level = replace(level, columns=kept, is_grouped=True)
        reached = np.zeros(len(values), dtype=bool)
        for key in fixed:
            rows, cells = entries[key]
            reached[rows] = True
            listings = objects([forms.as_listing(key, cell) or cell for cell in cells])
            inner = level.below(rows, listings, lambda _, key=key: f".{key}")  # type: ignore[misc]
            yield from self.ends(replace(inner, trail=(*level.trail, key), under=kind_of(key)))
        if names:
            rows, cells = (np.concatenate([entries[key][n] for key in names]) for n in (0, 1))
            counts = [len(entries[key][0]) for key in names]
            order = np.argsort(rows, kind="stable")
            keys = np.repeat(objects(list(names)), counts)[order]
            shown = np.repeat(objects(list(map(forms.key_as_name, names))), counts)[order]
            reached[rows] = True
            inner = level.below(rows[order], cells[order], lambda row: f".{keys[row]}")
            inner = inner.with_column(inner.numbered("key"), shown)
            yield from self.ends(replace(inner, under=None))
        if not reached.all():
            yield replace(level.take(~reached), ending="nothing")

    def _keys_to_marks(
        self, entries: dict[str, tuple[Ints, Values]], *, has_times: bool
    ) -> tuple[list[str], dict[str, None]]:
        """The keys that lead on: those that are part of the layout, and those that are names."""
        fixed, names, empty, has_fields = [], [], [], False
        for key, (_, cells) in entries.items():
            kind = kind_of(key)
            nested = [cell for cell in cells if is_nested(cell)] if _has_nested(cells) else []
            is_person = kind is None and sounds_like_annotator(key) and not meaning(key).role
            is_mark = is_any_mark if is_person or kind == "wrapper" else self.is_mark
            is_own = (forms.is_span_key(key) and any(map(is_any_mark, nested[:1]))) or (
                kind == "about"
            )
            if is_own or (nested and forms.roster(key, nested[0]) and not has_times):
                continue
            if any(leads_to(cell, is_mark) or leads_to(cell, self.is_mark) for cell in nested):
                (fixed if kind else names).append(key)
            elif has_times:
                continue
            elif nested and (kind in ("wrapper", "clips") or forms.as_listing(key, nested[0])):
                fixed += (
                    [key]
                    if any(not c or forms.is_marks_list(c) or isinstance(c, dict) for c in nested)
                    else []
                )
            elif is_person and (nested or any(isinstance(cell, str) for cell in cells)):
                names.append(key)
            elif (
                kind is None
                and all(_is_nothing(cell) for cell in cells)
                and any(c is not None for c in cells)
            ):
                empty.append(key)
            else:
                has_fields |= any(cell is not None for cell in cells)
        # Beside keys that are names, an empty list is one more name's; "tags": [] is not.
        if len(names) > 1 or not (has_fields or fixed):
            names += [key for key in empty if key not in ("tags", "notes", "comments")]
        if len(names) == 1 and has_fields and not sounds_like_annotator(names[0]):
            return [*fixed, *names], {}
        wanted = set(names)
        return fixed, {key: None for key in entries if key in wanted}


def _has_nested(cells: Values) -> bool:
    return bool({list, dict} & set(map(type, cells)))


def _children(value: Any) -> Any:
    return value.values() if isinstance(value, dict) else value


def _is_nothing(value: Any) -> bool:
    if isinstance(value, dict):
        return all(_is_nothing(v) for v in value.values()) and not all(
            v is None for v in value.values()
        )
    return value is None or value == [] or says_nothing(value)


def _shape(value: Any) -> str:
    if value is None or says_nothing(value):
        return "never looked" if value is None else "nothing"
    return type(value).__name__ if is_nested(value) and not forms.is_array_mark(value) else "mark"


def _is_numbered(value: dict[str, Any]) -> bool:
    """Such as {"0": {"start": 1, "end": 2}}."""
    first = next(iter(value))
    return first in ("0", "1") and all(map(str.isdecimal, value)) and is_named_mark(value[first])


def _entries(values: Values) -> dict[str, tuple[Ints, Values]]:
    """For each key, the objects that have it and their values."""
    first = values[0]
    if len(first) < len(values) and set(map(len, values)) == {len(first)}:
        with suppress(KeyError):  # records that all have the same keys
            rows = np.arange(len(values))
            return {
                k: (rows, np.fromiter(map(itemgetter(k), values), object, len(rows))) for k in first
            }
    keys = Names.of(list(chain.from_iterable(values)))
    cells = objects(list(chain.from_iterable(map(dict.values, values))))
    rows = np.repeat(np.arange(len(values)), list(map(len, values)))
    order = np.argsort(keys.codes, kind="stable")
    each = np.split(order, np.flatnonzero(np.diff(keys.codes[order])) + 1)
    return {key: (rows[own], cells[own]) for key, own in zip(keys.values, each, strict=False)}


def _fields(
    key: str, rows: Ints, cells: Values, *, is_mark: bool
) -> Iterator[tuple[str, Ints, Values]]:
    """A key's values as columns. Those of an object are named "key.inner"."""
    if not _has_nested(cells) or kind_of(key) == "people":
        yield key, rows, cells
    elif meaning(key).role in ("clip", "annotator") and any(map(forms.name_in, cells[:_SAMPLE])):
        yield key, rows, objects([forms.name_in(cell) for cell in cells])
    elif (is_object := np.array([isinstance(cell, dict) for cell in cells])).any():
        is_own = kind_of(key) == "about" or forms.is_span_key(key)
        entries = _entries(cells[is_object]) if key not in ("example", "schema") else {}
        for inner, (own, values) in entries.items() if len(entries) <= _SAMPLE else ():
            name = inner if is_own and inner not in ("name", "id") else f"{key}.{inner}"
            yield from _fields(name, rows[is_object][own], values, is_mark=is_mark)
    elif forms.is_span_key(key):
        for side, edge in enumerate(("start", "end")):
            yield (
                edge,
                rows,
                objects([c[side] if forms.is_array_mark(c) else c or None for c in cells]),
            )
    elif is_mark or meaning(key).role == "label":
        yield key, rows, cells


def _spread(rows: Ints, cells: Values, size: int) -> Values:
    if len(rows) == size:
        return cells
    column = np.full(size, None)
    column[rows] = cells
    return column


def _for_each_named(
    level: Level, key: str, rows: Ints, cells: Values, *, keep_others: bool = False
) -> Level:
    """A row for each annotator that a field lists."""
    lists = [
        forms.roster(key, cell) or [None] * keep_others
        for cell in _spread(rows, cells, len(level.values))
    ]
    taken = level.take(np.repeat(np.arange(len(lists)), list(map(len, lists))))
    named = taken.with_column("annotator", objects(list(chain.from_iterable(lists))))
    return replace(named, is_grouped=keep_others or level.is_grouped)
