"""Which column of a table holds what, by its header."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from laughviz.base.errors import LaughvizError
from laughviz.base.limits import MAX_FIELDS
from laughviz.formats.document import Context
from laughviz.formats.grid import SAMPLE_ROWS, Grid, Row
from laughviz.formats.options import Question
from laughviz.formats.times import is_blank, is_time, is_whole
from laughviz.formats.vocabulary import (
    find_roles,
    is_media,
    meaning,
    plain,
    sounds_like_layer,
    sounds_like_person,
)

MAP_FIELDS = "Name them with --field, as in --field start=NAME --field end=NAME --field clip=NAME."
ELAN_EXPORT = "ELAN tab export"

_ELAN_TIME = re.compile(r"(.+)( - (?:hh:mm:ss\.ms|ss\.msec|msec|PAL|NTSC))")
_NUMBERED = re.compile(r"(?:laugh(?:ter)?|event|segment|mark)? ?\d+")
_ID_COLUMN = re.compile("id|(?:segment|task|utterance) id|session(?: id)?|observation")


@dataclass(frozen=True)
class Span:
    """The two columns that give a mark's times. A wide table has several such pairs."""

    start: int
    second: int
    lengths: bool = False
    annotator: str | None = None  # named in the header, as in "A1_start"


@dataclass
class Table:
    grid: Grid
    format: str
    names: list[str]
    rows: list[Row]
    roles: dict[str, int]
    spans: list[Span]
    units: dict[int, str | None] = field(default_factory=dict)
    spent: set[int] = field(default_factory=set)  # columns that only repeat the times

    def column(self, words: str) -> int | None:
        return next((i for i, name in enumerate(self.names) if plain(name) == words), None)

    def cell(self, cells: list[str], role: str) -> str | None:
        return cells[self.roles[role]] or None if role in self.roles else None


def is_header(cells: Sequence[str], mapping: Mapping[str, str]) -> bool:
    # A tab inside a cell shows a row of another table, cut at a comma in its label.
    if not 2 <= len(cells) <= MAX_FIELDS or any("\t" in cell for cell in cells):
        return False
    cells = _elan_in_english(cells)
    roles = {role: name for role, name in find_roles(cells, mapping).items() if not is_time(name)}
    has_length = "length" in roles or "duration" in roles
    if "start" in roles:
        return "end" in roles or has_length
    return (
        has_length
        and "end" not in roles
        and sum(map(is_time, cells)) == 0
        and ("clip" in roles or "name" in map(plain, cells))
    )


def header_position(grid: Grid, context: Context) -> int | None:
    for position, (_, cells) in enumerate(grid.rows[:SAMPLE_ROWS]):
        if sum(map(is_time, cells)) < 2 and is_header(cells, context.options.fields):
            return position
    return None


def table_with_header(grid: Grid, context: Context) -> Table | None:
    if (position := header_position(grid, context)) is None:
        return None
    header, rows = _elan_in_english(grid.rows[position][1]), grid.rows[position + 1 :]
    if position and (joined := _under_names(header, grid.rows[position - 1][1])):
        header, position = joined, position - 1
    context.note("Rows above the header left out", grid.place(grid.rows[0][0]), count=position)
    mapping = context.options.fields
    seen: Counter[str] = Counter()
    names = []
    for number, name in enumerate(header, 1):
        name = name.lstrip("# ") or f"column {number}"
        names.append(f"{name} {seen[name] + 1}" if seen[name] else name)
        seen[name] += 1
    roles = {role: names.index(name) for role, name in find_roles(names, mapping).items()}
    for role in mapping.keys() - roles.keys():
        if mapping[role] and (own := find_roles(names, {}).get(role)):
            roles[role] = names.index(own)  # the mapping is meant for another of the files
    units = dict(enumerate(meaning(name).unit for name in names))
    table = Table(grid, _tool(names, roles), names, rows, roles, [], units)
    _take_units_row(table)
    _take_name_column(table, context)
    if table.format != "Table":
        _free_own_columns(table, context)
    if "start" not in roles:
        return table
    take_annotator_column(table, [c for c in range(len(names)) if not sounds_like_layer(names[c])])
    table.spans = find_spans(table, mapping)
    edges = {column for span in table.spans for column in (span.start, span.second)}
    table.spent |= edges | {
        column
        for column, name in enumerate(names)
        if meaning(name).role in ("start", "end", "length") and not meaning(name).rest
    } - {roles.get("length")}
    if not header[0] and all(is_whole(cells[0]) for _, cells in rows[:SAMPLE_ROWS]):
        table.spent.add(0)  # row numbers, as pandas and R write them
    return table


def _elan_in_english(header: Sequence[str]) -> list[str]:
    """ELAN names its columns in the user's language, but keeps their order and their units."""
    found = [_ELAN_TIME.fullmatch(name) for name in header]
    words = list(dict.fromkeys(match[1] for match in found if match))
    if len(words) not in (2, 3) or any(meaning(word).role == "start" for word in words):
        return list(header)
    english = dict(zip(words, ("Begin Time", "End Time", "Duration"), strict=False))
    return [english[m[1]] + m[2] if m else name for m, name in zip(found, header, strict=True)]


def _tool(names: list[str], roles: Mapping[str, int]) -> str:
    words = set(map(plain, names))
    if "start" not in roles:
        return "Table"
    if {"selection", "begin time s"} <= words:
        return "Raven"
    if {"observation id", "behavior"} <= words:
        return "BORIS"
    return ELAN_EXPORT if names[roles["start"]].lower().startswith("begin time - ") else "Table"


def _free_own_columns(table: Table, context: Context) -> None:
    """A tool's export has its user's own columns too, such as an ELAN tier called "Video"."""
    rows = [cells for _, cells in table.rows if is_time(cell_at(cells, table.roles["start"]))]
    is_elan = table.format == ELAN_EXPORT
    fits: dict[str, Callable[[set[str]], bool]] = {
        "clip": lambda cells: all(cells) or not is_elan,
        "annotator": lambda cells: all(cells) or (len(cells) > 2 and not is_elan),
        "duration": lambda cells: all(is_blank(c) or is_time(first_length(c)) for c in cells),
        "pass": lambda cells: all(cells) and table.format != "Raven",  # there, a bat's or a ship's
    }
    for role in (r for r in fits if r in table.roles and r not in context.options.fields):
        column = table.roles[role]
        if not fits[role]({cell_at(cells, column) for cells in rows}):
            del table.roles[role]
            place = f"column {table.names[column]!r}"
            context.note(f"Columns not read as the {role}, despite their name", place)
    if is_elan:
        take_eaf_columns(table, rows, context)


def take_eaf_columns(table: Table, rows: Sequence[list[str]], context: Context) -> None:
    """ELAN's export of several files ends with each row's file, and perhaps its path."""
    for column in reversed(range(len(table.names))):
        names = {cell_at(cells, column).lower() for cells in rows}
        if all(names) and meaning(table.names[column]).role == "clip":
            table.spent.add(column)
        if names and all(name.endswith(".eaf") for name in names):
            table.spent.add(column)
            if "clip" not in context.options.fields:
                table.roles["clip"] = column


def first_length(cell: str) -> str:
    """BORIS lists the length of each of an observation's media files, which play side by side."""
    return re.split("[;|]", cell)[0]


def _under_names(header: list[str], above: list[str]) -> list[str] | None:
    """The header joined to a row above it that has a name over each pair of Start and End."""
    starts = [column for column, name in enumerate(header) if meaning(name).role == "start"]
    people = [cell_at(above, column) for column in starts]
    if len(starts) < 2 or not all(people) or len(set(people)) < len(people):
        return None
    joined = list(header)
    for start, stop, person in zip(starts, [*starts[1:], len(header)], people, strict=True):
        for column in range(start, stop):
            if meaning(header[column]).role in ("start", "end"):
                joined[column] = f"{person} {header[column]}"
    return joined


def find_spans(table: Table, mapping: Mapping[str, str]) -> list[Span]:
    roles, meanings = table.roles, [meaning(name) for name in table.names]
    if "end" not in roles or ("length" in mapping and "end" not in mapping):
        length = roles.pop("length", None)
        if length is None:
            raise unmapped(table.names, table.rows)
        return [Span(roles["start"], length, lengths=True)]
    if "start" in mapping or "end" in mapping:
        return [Span(roles["start"], roles["end"])]
    unit = meanings[roles["start"]].unit
    ends = {m.rest: i for i, m in enumerate(meanings) if m.role == "end" and m.unit == unit}
    pairs = {
        m.rest: Span(i, ends[m.rest])
        for i, m in enumerate(meanings)
        if m.role == "start" and m.unit == unit and m.rest in ends
    }
    if "" in pairs or all(map(_NUMBERED.fullmatch, pairs)):
        numbered = [span for rest, span in pairs.items() if _NUMBERED.fullmatch(rest)]
        first = Span(roles["start"], roles["end"])
        return [first, *numbered] if "" in pairs else numbered or [first]
    pairs = {
        rest: s for rest, s in pairs.items() if rest not in ("clip", "window", "video")
    } or pairs
    if len(pairs) == 1:
        return list(pairs.values())
    if "annotator" in roles:
        raise unmapped(table.names, table.rows)
    return [
        Span(span.start, span.second, annotator=_spelt_as_in(table.names[span.start], rest))
        for rest, span in pairs.items()
    ]


def _spelt_as_in(name: str, words: str) -> str:
    found = re.search(r"[\W_]*".join(map(re.escape, words.split())), name, re.IGNORECASE)
    return found[0] if found else words


def _take_units_row(table: Table) -> None:
    if table.rows and "start" in table.roles:
        cells = table.rows[0][1]
        start = cell_at(cells, table.roles["start"])
        if not is_blank(start) and meaning(start).unit and not any(map(is_time, cells)):
            table.units |= {i: unit for i, cell in enumerate(cells) if (unit := meaning(cell).unit)}
            table.rows = table.rows[1:]


def _take_name_column(table: Table, context: Context) -> None:
    """With no column that says "clip", one of media files is the clip's, or else one of names."""
    if "clip" in table.roles or not table.rows:
        return
    rows = table.rows[:SAMPLE_ROWS]
    for column, name in enumerate(table.names):
        if column in table.roles.values():
            continue
        values = [cell_at(cells, column) for _, cells in rows]
        if plain(name) == "name":
            has_digits = all(re.search(r"\d", value) for value in values)
            is_clip = (
                has_digits or context.predicting or bool({"annotator", "label"} & set(table.roles))
            )
            table.roles.setdefault(
                "clip" if is_clip or "start" not in table.roles else "label", column
            )
        elif _ID_COLUMN.fullmatch(plain(name)):
            # An id that never repeats numbers the rows.
            names_rows = len(set(values)) == len(values) and (
                not context.predicting or all(map(is_whole, values))
            )
            if not names_rows or "start" not in table.roles:
                table.roles.setdefault("clip", column)
        if all(map(is_media, values)):
            table.roles["clip"] = column
            return


def take_annotator_column(table: Table, columns: Sequence[int]) -> None:
    """With no column that says "annotator", one of names such as rater_1 and rater_2 is it."""
    for column in columns:
        values = {cell_at(cells, column) for _, cells in table.rows[: 10 * SAMPLE_ROWS]}
        is_free = "annotator" not in table.roles and column not in table.roles.values()
        if is_free and len(values) > 1 and all(map(sounds_like_person, values)):
            table.roles["annotator"] = column


def cell_at(cells: Sequence[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def unmapped(names: Sequence[str], rows: Sequence[Row]) -> LaughvizError:
    if {"time", "behavior"} <= set(map(plain, names)):
        return LaughvizError(
            "it has a row for each start and another for each stop. "
            "In BORIS, export the aggregated events."
        )
    example = rows[len(rows) // 2][1] if rows else []
    found = {name: cell_at(example, column) for column, name in enumerate(names) if name}
    shown = ", ".join(repr(name[:40]) for name in list(found)[:20])
    problem = f"it is not plain which of its columns hold the start and the end: {shown}."
    return Question("fields", problem, MAP_FIELDS, found)
