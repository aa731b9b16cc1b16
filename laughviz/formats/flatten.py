"""JSON of any layout as rows: each mark with the keys and fields above it.

A file may hold marks in several branches. Those that name the most are the annotators' own.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from laughviz.base import limits
from laughviz.formats import json_walk as walk
from laughviz.formats.json_forms import kind_of
from laughviz.formats.json_walk import LIST, Column, Level, objects
from laughviz.formats.origins import Names
from laughviz.formats.rows import NoAnnotations, Rows
from laughviz.formats.sources import InputFile
from laughviz.formats.vocabulary import as_words, is_media, meaning, roles_by_name
from laughviz.formats.writers.csv_out import REFERENCE

JSON = "JSON"

_BOOKKEEPING = re.compile(rf"{LIST}(?::\d+)?")
_NAME = re.compile(r"(?:name|id)(?: \(\d+\))?", re.IGNORECASE)
_STAMP = re.compile(r"annotation id|(?:created|submitted|updated)(?: at)?")
_NO_MARKS = 'it has no events. Give each one a start and an end, as in {"start": 1, "end": 2}.'


def is_bookkeeping(column: str) -> bool:
    """Whether a column only says which list a mark was in."""
    return bool(_BOOKKEEPING.fullmatch(column))


def flatten(file: InputFile, content: Any) -> list[Rows]:
    if content in ([], {}):
        return [Rows(file, JSON, {}, lambda _: "the top level", is_complete=True)]
    tests = (walk.is_named_mark, walk.is_any_mark, walk.is_numeric_record, walk.is_empty_list)
    is_mark = next((test for test in tests if walk.leads_to(content, test)), None)
    top = Level(objects([content]), lambda _: "")
    ends = list(walk.Walk(is_mark, predicting=file.predicting).ends(top)) if is_mark else []
    branches: dict[tuple[str, ...], list[Level]] = defaultdict(list)
    for level in (level for level in ends if level.ending == "marks"):
        branches[(*level.trail, *_keys(level))].append(level)
    blanks = [level for level in ends if level.ending != "marks" and len(level.values)]
    mains = [_stacked(levels) for levels in branches.values()]
    if not mains:  # somebody who found nothing at all
        named = [b for b in blanks if b.ending == "nothing" and (b.under or "clip" in _roles(b))]
        named = named or [
            b for b in blanks if _keys(b) and not b.trail and len(b.columns) == len(_keys(b))
        ]
        if not named:
            raise NoAnnotations(_NO_MARKS)
        mains = [max(named, key=lambda level: level.depth)]
        blanks = [level for level in blanks if level is not mains[0]]
    own, references = _annotators_own(file, mains)
    parts = [_rows(file, level, blanks, is_alone=len(mains) == 1) for level in own]
    for level in references:
        rows = _rows(file, level, [], is_alone=False)
        for role, value in (("annotator", level.trail[-1]), ("outcome", REFERENCE)):
            rows.columns[f"branch {role}"] = [value] * len(rows)
            rows.roles[role] = f"branch {role}"
        parts.append(rows)
    return parts


def _keys(level: Level) -> list[str]:
    return [name for name in level.columns if name.startswith("key:")]


def _roles(level: Level) -> dict[str, str]:
    """What the layout says of the clip and the annotator, beyond the fields' own names."""
    named = roles_by_name(name for name, c in level.columns.items() if not name.startswith("key:"))
    roles = {role: named[role] for role in ("clip", "annotator") if role in named}
    names = [n for n in level.columns if _NAME.fullmatch(n) and level.columns[n].depth]
    is_flat = level.ending == "marks" and level.depth < 2
    names = [
        n
        for n in names
        if level.ending != "marks"
        or level.columns[n].depth < level.depth
        or (is_flat and n == "name")
    ]
    for name in sorted([*names, *_keys(level)], key=lambda n: (level.columns[n].depth, "id" in n)):
        under = level.columns[name].under
        if under == "people":
            roles.setdefault("annotator", name)
        elif (
            under == "clips"
            and "clip" in roles
            and level.columns[roles["clip"]].depth == level.columns[name].depth
            and name == "id"
        ):
            roles["media"], roles["clip"] = roles["clip"], name
        elif under == "clips" or name in names:
            roles.setdefault("clip", name)
    if "name" in level.columns and level.columns["name"].depth == 0 and len(_keys(level)) < 2:
        is_clips_own = "annotator" in roles and not _keys(level) or "duration" in level.columns
        roles |= {"clip": "name"} if "clip" not in roles and is_clips_own else {}
    return roles


def _annotators_own(file: InputFile, mains: list[Level]) -> tuple[list[Level], list[Level]]:
    """The branches to read as annotators', and as references. The others are reported."""

    def is_aside(level: Level) -> bool:
        return not file.predicting and any(kind_of(key) == "aside" for key in level.trail)

    def names(level: Level) -> int:
        return len({*_keys(level), *(v for role, v in _roles(level).items() if role != "media")})

    kept = [level for level in mains if not is_aside(level)] or mains
    most = max(map(names, kept))
    own = [level for level in kept if names(level) == most]
    own = [level for level in own if not level.is_grouped] or own
    references = [
        level
        for level in kept
        if names(level) == most - 1
        and level.trail
        and "annotator" not in _roles(level)
        and ("clip" in _roles(level)) == ("clip" in _roles(own[0]))
        and not file.predicting
    ]
    for level in mains:
        if not any(level is other for other in (*own, *references)):
            what = "Marks left out, as they are a model's, set aside, or the same grouped by event"
            file.note(what, level.place(0).removeprefix("."), len(level.values))
    return own, references


def _stacked(levels: Sequence[Level]) -> Level:
    """Several levels end to end, with all their columns. The first gives the depths."""
    if len(levels) == 1:
        return levels[0]
    ends = np.cumsum([len(level.values) for level in levels])

    def place(row: int) -> str:
        level = levels[number := int(np.searchsorted(ends, row, "right"))]
        return level.place(row - ends[number] + len(level.values))

    columns = {}
    for name, first in {n: c for lv in levels[::-1] for n, c in lv.columns.items()}.items():
        each = [
            lv.columns[name].cells if name in lv.columns else np.full(len(lv.values), None)
            for lv in levels
        ]
        columns[name] = replace(first, cells=np.concatenate(each))
    columns = {name: columns[name] for level in levels for name in level.columns}
    values = np.concatenate([level.values for level in levels])
    return replace(levels[0], values=values, columns=columns, place=place)


def _beside(main: Level, roles: dict[str, str], blank: Level) -> Level | None:
    """Rows with no times, in the columns of the marks, if they speak of the marks' clips."""
    own, columns = _roles(blank), dict(blank.columns)
    columns.pop(LIST, None)
    keys = _keys(main)
    if blank.ending == "roster":
        last = keys[-1] if len(keys) > len(_keys(blank)) else None
        if not (annotator := roles.get("annotator", last)):
            return None
        keys = [key for key in keys if key != annotator]
        columns[annotator] = columns.pop("annotator")
    elif "annotator" in own and "annotator" in roles:
        columns[roles["annotator"]] = columns.pop(own["annotator"])
    is_on_the_way = blank.trail == main.trail[: len(blank.trail)]
    if "clip" in own and "clip" in roles:
        clips = columns.pop(own["clip"])
        if "media" in own and not _overlap(clips, main.columns[roles["clip"]]):
            clips = columns.pop(own["media"])
        columns[roles["clip"]] = clips
        is_listing = (
            blank.ending == "roster"
            or blank.columns.keys() - main.columns.keys()
            or "annotator" in own
        )
        if is_on_the_way or is_listing:
            is_whole = set(keys) - set(roles.values()) <= columns.keys()
            is_whole &= is_on_the_way or not _keys(blank)
            return replace(blank, columns=columns) if is_whole else None
    elif "clip" in own and not is_on_the_way:  # a list of clips beside marks that are keyed by them
        if key := next((k for k in keys if _overlap(columns[own["clip"]], main.columns[k])), None):
            columns[key] = columns.pop(own["clip"])
            return replace(blank, columns=columns)
    elif "clip" not in roles and is_on_the_way and set(keys) <= columns.keys():
        return replace(blank, columns=columns)
    return None


def _overlap(first: Column, second: Column) -> bool:
    return not set(Names.of(first.cells.tolist()).values).isdisjoint(
        Names.of(second.cells.tolist()).values
    )


def _with_unnamed(file: InputFile, level: Level, clip: str, annotator: str) -> Level:
    """A clip that gives its number of annotators, and names fewer, had others who found nothing."""
    counted = next((name for name in level.columns if kind_of(name) == "head count"), None)
    if counted is None:
        return level
    clips, people, counts = (level.columns[n].cells.tolist() for n in (clip, annotator, counted))
    named: dict[str, set[str]] = defaultdict(set)
    wanted = {}
    for row, (name, person, count) in enumerate(zip(clips, people, counts, strict=True)):
        named[str(name)] |= {str(person)} if person is not None else set()
        wanted[str(name)] = row, count if type(count) is int and count <= limits.MAX_FIELDS else 0
    if len(set().union(*named.values())) < 2:  # it is one person's file
        return level
    added = [
        (row, f"unnamed {n + 1}")
        for c, (row, count) in wanted.items()
        for n in range(count - len(named[c]))
    ]
    file.note(
        "Annotators that a clip counts but does not name, read as finding nothing", count=len(added)
    )
    more = level.take(np.array([row for row, _ in added], dtype=np.int64))
    names = replace(level.columns[annotator], cells=objects([name for _, name in added]))
    return _stacked([level, replace(more, columns={clip: more.columns[clip], annotator: names})])


def _rows(file: InputFile, main: Level, blanks: list[Level], *, is_alone: bool) -> Rows:
    roles = _roles(main)
    beside = [level for blank in blanks if (level := _beside(main, roles, blank))]
    level = _stacked([main, *beside])
    if "clip" in roles and (annotator := roles.get("annotator") or "".join(_keys(main)[-1:])):
        level = _with_unnamed(file, level, roles["clip"], annotator)
    depths = {name: column.depth for name, column in level.columns.items()}
    above = [
        name for name in level.columns if name not in main.columns or depths[name] < main.depth
    ]
    for name in above if main.ending == "marks" else level.columns:
        if meaning(name).role == "length":
            roles.setdefault("duration", name)
        elif (
            _STAMP.fullmatch(as_words(name))
            and depths[name]
            and "round" not in roles_by_name(depths)
        ):
            roles.setdefault("round", name)
        elif (
            name not in roles.values()
            and name not in main.columns
            and is_media(str(level.columns[name].cells[-1]))
        ):
            roles.setdefault("media", name)
    # A file's own fields, such as its version, describe no clip; nor does a wrapper's key.
    is_wrapped = "clip" not in roles or depths[roles["clip"]] > 0
    columns = {
        name: column.cells.tolist()
        for name, column in level.columns.items()
        if column.depth
        or not is_wrapped
        or meaning(name).role
        or name in roles.values()
        or not main.depth
    }
    if main.ending != "marks":
        columns |= {edge: [None] * len(level.values) for edge in ("start", "end")}
    names = [roles[role] for role in ("clip", "annotator") if role in roles]
    return Rows(
        file,
        JSON,
        columns,
        lambda row: level.place(row).removeprefix(".") or "the top level",
        {
            role: name
            for role, name in roles.items()
            if role == "annotator"
            and name in _keys(level)
            or not meaning(name).role
            or role in ("duration", "media")
        },
        part="" if is_alone else ".".join(main.trail),
        maybe_annotator=tuple(
            n for n in above if _NAME.fullmatch(n) and n in columns and n not in roles.values()
        ),
        is_complete=any(b.ending == "roster" for b in beside)
        or len(level.values) > len(main.values) + sum(len(b.values) for b in beside)
        or all(depths[name] < main.depth for name in names),
        depths=depths,
    )
