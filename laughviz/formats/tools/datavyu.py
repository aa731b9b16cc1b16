"""Datavyu's .opf, its spreadsheet saved as text, and its exports by cell and by frame.

Each of Datavyu's columns is a tier, and its cells hold one or more codes.
"""

import io
import re
from collections.abc import Iterator

from laughviz.base import limits
from laughviz.base.errors import LaughvizError
from laughviz.formats.grid import Grid
from laughviz.formats.rows import Rows
from laughviz.formats.sources import ZIP_ERRORS, InputFile, open_zip, refuse_size
from laughviz.formats.times import to_seconds
from laughviz.formats.tools import Tool
from laughviz.formats.tools._shared import PLACE, Record, code_columns, rows_of
from laughviz.formats.vocabulary import file_name

_COLUMN = re.compile(
    r"(.+?) \((MATRIX|NOMINAL|TEXT|FLOAT|INTEGER|PREDICATE)(?:,[^)]*)?\)(?:-(.*))?"
)
_CELL = re.compile(r"(\d+:[\d:]+),(\d+:[\d:]+),?(.*)", re.DOTALL)
# A backslash keeps the next character, even a comma or a line break, inside its value.
_LINE = re.compile(r"(?:[^\\\n]++|\\.?)*+\n?", re.DOTALL)
_VALUE = re.compile(r"((?:[^\\,]++|\\.)*+),", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_BRACKETS = re.compile(r"^ *\(|\)$")
_PADDING = re.compile(r"(?<![\\,\s])[,\s]+$|^[,\s]+$|\n$")  # as a spreadsheet adds to short rows
_UNSET = ("0", "00:00:00:000")


def _from_bytes(file: InputFile, data: bytes) -> list[Rows] | None:
    if file.extension != "opf":
        return None
    archive = open_zip(io.BytesIO(data), "the project")
    try:
        members = [archive.getinfo(name) for name in ("db", "project")]
        refuse_size("unpacked", sum(member.file_size for member in members), limits.MAX_FILE_BYTES)
        sheet, project = (file.text(archive.read(member)) for member in members)
    except LaughvizError:
        raise
    except (KeyError, *ZIP_ERRORS):
        raise LaughvizError(
            "it is damaged, or not Datavyu's. Save it again from Datavyu."
        ) from None
    viewers = project.partition("viewerSettings:")[2]
    feeds = re.findall(r"^  feed: (.+(?:\n    .+)*)", viewers.replace("\r", ""), re.MULTILINE)
    records = list(_saved_cells(file, sheet)) or [{PLACE: 1}]
    if len(feeds) == 1:  # else the spreadsheet's clock is that of no single recording
        media = file_name(re.sub(r"\n +", " ", feeds[0]).strip("'\""))
        records = [record | {"media": media} for record in records]
    rows = rows_of(file, TOOL.name, records)
    if len(feeds) == 1 and (offset := re.search(r" offset: '?(-?[1-9]\d{0,9})", viewers)):
        seconds = int(offset[1]) / 1000
        file.note("Files whose times were moved by their media's offset", f"{-seconds:g} s")
        for edge in ("start", "end"):
            rows.columns[edge] = (to_seconds(rows.columns[edge]) - seconds).round(3).tolist()
    return [rows]


def _from_text(file: InputFile, text: str) -> list[Rows] | None:
    first, second, *_ = (line.rstrip(", ") for line in [*text[:2000].splitlines(), "", ""])
    is_versioned = re.fullmatch(r"#\d", first) and (_COLUMN.fullmatch(second) or second[:2] == "0:")
    if not is_versioned and not (_COLUMN.fullmatch(first) and _CELL.match(second)):
        return None
    return [rows_of(file, TOOL.name, list(_saved_cells(file, text)))]


def _saved_cells(file: InputFile, text: str) -> Iterator[Record]:
    tier, is_matrix, empty, number = "", False, None, 1
    codes: list[str] = []
    for line in _LINE.findall(re.sub(r"\r\n?", "\n", text)):
        place, number, line = number, number + line.count("\n"), _PADDING.sub("", line)
        if tier and (cell := _CELL.fullmatch(line)):
            values = (
                _values(_BRACKETS.sub("", cell[3])) if is_matrix else [_ESCAPE.sub(r"\1", cell[3])]
            )
            empty = None
            yield from _mark(file, {PLACE: place, "tier": tier}, cell[1], cell[2], codes, values)
        elif column := _COLUMN.fullmatch(line):
            yield from [empty] if empty else []
            tier, is_matrix = _ESCAPE.sub(r"\1", column[1]), column[2] == "MATRIX"
            names = [code.rpartition("|")[0] or code for code in _values(column[3] or "value|")]
            codes, empty = list(code_columns(names).values()), {PLACE: place, "tier": tier}
        elif tier and line.strip():
            raise LaughvizError(
                f"line {place}: this is neither a column nor a cell. Save it again from Datavyu."
            )
    yield from [empty] if empty else []


def _values(text: str) -> list[str]:
    if "\\" not in text:
        return text.split(",")
    return [_ESCAPE.sub(r"\1", value) for value in _VALUE.findall(f"{text},")]


def _mark(
    file: InputFile, about: Record, onset: str, offset: str, codes: list[str], values: list[str]
) -> Iterator[Record]:
    if offset in _UNSET:
        place = f"column {about['tier']!r}"
        if onset in _UNSET:
            file.note("Datavyu cells with no times, left out", place)
            return
        file.note("Datavyu cells with no offset, read as points", place)
        offset = onset
    # A code that was never filled in shows its own name, as in <code01>.
    given = {c: v for c, v in zip(codes, values, strict=False) if v[:1] + v[-1:] != "<>"}
    yield about | given | {"start": onset, "end": offset}


def _from_grid(file: InputFile, grid: Grid) -> list[Rows] | None:
    header = next((r for r, cells in enumerate(grid.rows[:20]) if _exported_tiers(cells)), None)
    if header is None:
        return None
    names, body = grid.rows[header], range(header + 1, len(grid.rows))
    width = max(column for column, name in enumerate(names) if name) + 1
    if names[0] == "nFrame" and any(len(grid.rows[row]) < width for row in body):
        raise LaughvizError(
            "its rows are shorter than its header, as Datavyu writes them by frame when a column "
            "is empty. Give the .opf file."
        )
    tiers = _exported_tiers(names)
    added = {
        column: name
        for column, name in enumerate(names)
        if name.rpartition(".")[0] not in tiers and name not in ("", "nFrame", "time")
    }
    records: list[Record] = []
    for tier in tiers:
        own = {
            n.removeprefix(f"{tier}."): c for c, n in enumerate(names) if n.startswith(f"{tier}.")
        }
        times = [own.pop(name) for name in ("ordinal", "onset", "offset")]
        codes, columns = list(code_columns(list(own)).values()), [*times, *own.values(), *added]
        cells: dict[tuple[str, ...], int] = {}  # by frame, a cell is on every row that it spans
        for row in body:
            line = grid.rows[row] + [""] * width
            if line[times[1]]:
                cells.setdefault(tuple(line[column] for column in columns), row)
        for (_, onset, offset, *values), row in cells.items():
            about = dict(zip(added.values(), values[len(own) :], strict=True))
            about |= {PLACE: grid.place(row), "tier": tier}
            records += _mark(file, about, onset, offset, codes, values)
        if not cells and not added:
            records.append({PLACE: grid.place(header), "tier": tier})
    return [rows_of(file, TOOL.name, records, "ms")]


def _exported_tiers(names: list[str]) -> list[str]:
    tiers = (name.removesuffix(".ordinal") for name in names if name.endswith(".ordinal"))
    return [tier for tier in tiers if f"{tier}.onset" in names and f"{tier}.offset" in names]


TOOL = Tool("Datavyu", ("opf",), from_bytes=_from_bytes, from_text=_from_text, from_grid=_from_grid)
