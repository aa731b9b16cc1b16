"""Walk JSON a level at a time, down to its marks, keeping the keys and fields above each.

All the values at one place in a file's layout are handled together, as columns.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, count
from operator import itemgetter
from typing import Any

import numpy as np

from laughviz.base.arrays import Bools, Ints, Objects, expand, objects
from laughviz.corpus.build import refuse_many_fields, refuse_many_marks
from laughviz.formats.coded import Names
from laughviz.formats.flatten import forms
from laughviz.formats.flatten.forms import IsMark, is_nested, kind_of, leads_to
from laughviz.formats.names import sounds_like_annotator
from laughviz.formats.origins import LIST
from laughviz.formats.times import says_nothing
from laughviz.formats.vocabulary import meaning

Entries = dict[str, tuple[Ints, Objects]]  # for each key, the objects that have it and its values

_SAMPLE = 50


@dataclass(frozen=True)
class OuterColumn:
    cells: Objects
    depth: int
    under: str  # the fixed key that leads to it, if any


@dataclass(frozen=True)
class Level:
    """The values at one place in the layout, with what stands above each."""

    values: Objects
    order: Ints  # in the file, of the outermost record that each lies in
    place: Callable[[int], str]
    columns: dict[str, OuterColumn] = field(default_factory=dict)
    trail: tuple[str, ...] = ()  # the fixed keys that lead here
    depth: int = 0
    under: str = ""
    is_grouped: bool = False  # it lies within a record that has times of its own
    ending: str = "marks"  # or "nothing", for an empty list, or "roster", for a clip's annotators

    @property
    def keys(self) -> list[str]:
        """The columns of the keys that are names."""
        return [name for name in self.columns if name.startswith("key:")]

    def take(self, rows: Ints | Bools, **changes: Any) -> "Level":
        own = np.flatnonzero(rows) if rows.dtype == bool else rows
        columns = {name: replace(c, cells=c.cells[own]) for name, c in self.columns.items()}
        taken = replace(self, values=self.values[own], order=self.order[own], columns=columns)
        return replace(taken, place=lambda row: self.place(own[row]), **changes)

    def below(self, rows: Ints, values: Objects, step: Callable[[int], str]) -> "Level":
        taken = self.take(rows, values=values, depth=self.depth + 1)
        order = np.arange(len(rows)) if len(self.values) == 1 else taken.order
        return replace(taken, order=order, place=lambda row: taken.place(row) + step(row))

    def with_column(self, name: str, cells: Objects) -> "Level":
        refuse_many_fields(len(self.columns))
        columns = dict(self.columns)
        if (outer := columns.pop(name, None)) and name != LIST:  # the inner field keeps its name
            columns[f"{name} ({outer.depth})"] = outer
        return replace(self, columns=columns | {name: OuterColumn(cells, self.depth, self.under)})


class Walk:
    def __init__(self, is_mark: IsMark, *, predicting: bool) -> None:
        self.is_mark, self.predicting = is_mark, predicting
        self._lists = count()

    def ends(self, level: Level) -> Iterator[Level]:
        """The levels where the layout ends: in marks, in nothing, or in a clip's annotators."""
        values, sample = level.values, level.values[:_SAMPLE]
        kinds = set(map(type, values))
        if any(forms.reshaped(value) is not value for value in sample):
            yield from self.ends(replace(level, values=objects(list(map(forms.reshaped, values)))))
        elif kinds == {dict}:
            yield from self._objects(level)
        elif kinds == {list} and not any(map(forms.is_array_mark, sample)):
            yield from self._items(level)
        else:
            shapes = Names.of(list(map(_shape, values)))
            for shape in shapes.present():
                own = level.take(shapes.where(shape.__eq__))
                if shape == "mark":
                    marks = [forms.as_mark(v, predicting=self.predicting) for v in own.values]
                    own = replace(own, values=objects(marks))
                yield from [replace(own, ending=shape)] if shape == "nothing" else self.ends(own)

    def _items(self, level: Level) -> Iterator[Level]:
        sizes = np.fromiter(map(len, level.values), np.int64, len(level.values))
        refuse_many_marks(int(sizes.sum()))
        if not sizes.all():
            yield level.take(sizes == 0, ending="nothing")
        level = level.with_column(LIST, np.fromiter(self._lists, object, len(sizes)))
        rows, position = expand(np.zeros_like(sizes), sizes)
        items = objects(list(chain.from_iterable(level.values)))
        inner = level.below(rows, items, lambda row: f"[{position[row]}]")
        if level.depth and not any(map(forms.is_any_mark, items[:_SAMPLE])):
            # Lists of marks that have no field to name them are known by their position.
            is_bare = all(is_nested(v) and forms.has_only_nested(v) for v in items[:_SAMPLE])
            word = forms.position_word(level.under) if is_bare else ""
            names = objects([f"{word}{number + 1}" for number in range(sizes.max())])
            inner = inner.with_column(f"{LIST}:{inner.depth}", names[position])
        yield from self.ends(inner)

    def _objects(self, level: Level) -> Iterator[Level]:
        entries, size = _entries(level.values), len(level.values)
        for key, (rows, cells) in entries.items():
            flag = {"skipped": True, "done": False}.get(kind_of(key) or "")
            if flag is not None and len(unseen := rows[[cell is flag for cell in cells]]):
                yield from self.ends(level.take(np.delete(np.arange(size), unseen)))
                return
        has_times = forms.is_named_mark({key: cells[0] for key, (_, cells) in entries.items()})
        has_times |= any(map(self.is_mark, level.values[:_SAMPLE]))
        fixed, names = self._keys_that_lead_on(entries, has_times=has_times)
        are_marks = has_times and not (fixed or names)
        rosters = []
        for key in (key for key in entries if key not in fixed and key not in names):
            for name, rows, own in _fields(key, *entries[key], are_marks=are_marks):
                cells = np.full(size, None)
                cells[rows] = own
                if kind_of(name) == "people":
                    rosters.append([forms.roster(name, cell) or [] for cell in cells])
                elif are_marks or meaning(name).role not in ("start", "end"):
                    level = level.with_column(name, cells)
        if are_marks:  # one that lists its annotators is each one's mark
            yield _for_each(level, [own or [None] for own in rosters[0]]) if rosters else level
            return
        yield from (replace(_for_each(level, lists), ending="roster") for lists in rosters)
        level = replace(level, is_grouped=level.is_grouped or has_times)
        for key in fixed:
            yield from self.ends(_under_key(level, key, *entries[key]))
        if names:
            yield from self.ends(_under_names(level, {key: entries[key] for key in names}))
        is_end = np.ones(size, dtype=bool)
        for key in (*fixed, *names):
            is_end[entries[key][0]] = False
        if is_end.any():
            yield level.take(is_end, ending="nothing")

    def _keys_that_lead_on(
        self, entries: Entries, *, has_times: bool
    ) -> tuple[list[str], dict[str, None]]:
        """Those that are a fixed part of the layout, and those that are names."""
        fixed: list[str] = []
        marked: list[str] = []
        unmarked, has_fields = [], False
        for key, (_, cells) in entries.items():
            kind = kind_of(key)
            nested = list(filter(is_nested, cells)) if _has_nested(cells) else []
            if nested and forms.is_field(key, nested[0]):
                continue
            is_person = not kind and sounds_like_annotator(key) and not meaning(key).role
            tests = {self.is_mark, *[forms.is_any_mark] * (is_person or kind == "wrapper")}
            if any(leads_to(cell, test) for cell in nested for test in tests):
                (fixed if kind else marked).append(key)
            elif has_times:
                continue
            elif nested and (kind in ("wrapper", "clips") or forms.as_listing(key, nested[0])):
                fixed += [key] * all(map(forms.has_only_nested, nested[:_SAMPLE] if kind else ()))
            elif is_person and any(isinstance(cell, str | list | dict) for cell in cells):
                marked.append(key)
            elif not kind and not meaning(key).role and all(map(forms.is_unmarked, cells)):
                unmarked.append(key)
            else:
                has_fields = True
        is_record = has_fields or bool(fixed)
        if is_record and len(marked) == 1 and not sounds_like_annotator(forms.as_name(marked[0])):
            return fixed + marked, {}
        # Beside keys that are names, an empty list is one more name's; "notes": [] is not.
        names = {*marked, *(unmarked if marked[1:] or not is_record else ())}
        names |= {key for key in unmarked if marked and sounds_like_annotator(forms.as_name(key))}
        return fixed, {key: None for key in entries if key in names}


def _under_key(level: Level, key: str, rows: Ints, cells: Objects) -> Level:
    if forms.as_listing(key, cells[0]):
        cells = objects([forms.as_listing(key, cell) for cell in cells])
    return replace(
        level.below(rows, cells, lambda _: f".{key}"), trail=(*level.trail, key), under=key
    )


def _under_names(level: Level, entries: Entries) -> Level:
    rows, cells = (np.concatenate(side) for side in zip(*entries.values(), strict=True))
    order = np.argsort(rows, kind="stable")
    which = np.repeat(np.arange(len(entries)), [len(own) for own, _ in entries.values()])[order]
    keys, names = list(entries), objects(list(map(forms.as_name, entries)))
    inner = level.below(rows[order], cells[order], lambda row: f".{keys[which[row]]}")
    return replace(inner.with_column(f"key:{len(level.keys) + 1}", names[which]), under="")


def _for_each(level: Level, people: list[list[Any]]) -> Level:
    rows = np.repeat(np.arange(len(people)), list(map(len, people)))
    names = objects(list(chain.from_iterable(people)))
    return level.take(rows, is_grouped=True).with_column("annotator", names)


def _has_nested(cells: Objects) -> bool:
    return not {list, dict}.isdisjoint(map(type, cells))


def _shape(value: Any) -> str:
    """Blank for null, which in place of a list of marks means "never looked"."""
    if value is None or says_nothing(value):
        return "" if value is None else "nothing"
    return type(value).__name__ if is_nested(value) and not forms.is_array_mark(value) else "mark"


def _entries(values: Objects) -> Entries:
    first, everyone = values[0], np.arange(len(values))
    if set(map(len, values)) == {len(first)} and len(first) < len(values):
        with suppress(KeyError):  # the quick way, for records that all have the same keys
            return {key: (everyone, objects(list(map(itemgetter(key), values)))) for key in first}
    keys = Names.of(list(chain.from_iterable(values)))
    cells = objects(list(chain.from_iterable(map(dict.values, values))))
    rows = np.repeat(everyone, list(map(len, values)))
    order = np.argsort(keys.codes, kind="stable")
    each = np.split(order, np.flatnonzero(np.diff(keys.codes[order])) + 1)
    return {key: (rows[own], cells[own]) for key, own in zip(keys.values, each, strict=False)}


def _fields(
    key: str, rows: Ints, cells: Objects, *, are_marks: bool
) -> Iterator[tuple[str, Ints, Objects]]:
    """A key's values as columns. Those of an object are named "key.inner"."""
    if not _has_nested(cells) or kind_of(key) == "people":
        yield key, rows, cells
    elif meaning(key).role in ("clip", "annotator") and any(map(forms.name_in, cells[:_SAMPLE])):
        yield key, rows, objects(list(map(forms.name_in, cells)))
    elif (is_object := np.array([isinstance(cell, dict) for cell in cells])).any():
        is_own = kind_of(key) in ("about", "span")
        entries = _entries(cells[is_object]) if kind_of(key) != "example" else {}
        for inner, (own, values) in entries.items() if len(entries) <= _SAMPLE else ():
            name = inner if is_own and inner not in ("name", "id") else f"{key}.{inner}"
            yield from _fields(name, rows[is_object][own], values, are_marks=are_marks)
    elif kind_of(key) == "span":
        marks = [forms.as_mark(cell, predicting=False) if cell else {} for cell in cells]
        yield from (
            (edge, rows, objects([m.get(edge) for m in marks])) for edge in ("start", "end")
        )
    elif are_marks or meaning(key).role == "label":
        yield key, rows, objects([None if cell == [] else cell for cell in cells])
