"""Datavyu's .opf, its spreadsheet saved as text, and its exports by cell and by frame.

Each of Datavyu's columns is a tier, and its cells hold one or more codes.
"""

import io
import re
from collections.abc import Iterator
from functools import partial

from laughviz.base import limits
from laughviz.base.errors import LaughvizError
from laughviz.formats.grid import Grid
from laughviz.formats.sources import ZIP_ERRORS, InputFile, open_zip, refuse_size
from laughviz.formats.tools._tool import OFFSET, PLACE, Found, Record, Tool, code_keys
from laughviz.formats.vocabulary import file_name

_COLUMN = re.compile(r"(.+?) \(([A-Z_]{4,})(?:,[^)]*)?\)(?:-(.*))?")  # its name, type and codes
_SAVED = re.compile(r"#\d,*\s+(?:\d+:\D|.+ \([A-Z]{4,}[,)])|.+ \([A-Z]{4,}\)\s+\d+:[\d:]+,")
_FEED = re.compile(r"^  feed: (.+(?:\n    .+)*)", re.MULTILINE)
_CELL = re.compile(r"(\d+:[\d:]+),(\d+:[\d:]+),?(.*)", re.DOTALL)
# A backslash keeps the next character, even a comma or a line break, inside its value.
_LINE = re.compile(r"(?:[^\\\n]++|\\.?)*+\n?", re.DOTALL)
_VALUE = re.compile(r"((?:[^\\,]++|\\.)*+),", re.DOTALL)
_plain = partial(re.compile(r"\\(.)", re.DOTALL).sub, r"\1")
_BRACKETS = re.compile(r"^ *\(|\)$")
_PADDING = re.compile(r"(?<![\\,\s])[,\s]+$|^[,\s]+$|\n$")  # as a spreadsheet adds to short rows
_UNSET = ("0", "00:00:00:000")


def _from_bytes(file: InputFile, data: bytes) -> Found:
    if file.extension != "opf":
        return None
    archive = open_zip(io.BytesIO(data), "the project")
    members = [archive.getinfo(name) for name in ("db", "project")]
    refuse_size("unpacked", sum(member.file_size for member in members), limits.MAX_FILE_BYTES)
    try:
        sheet, project = map(archive.read, members)
    except ZIP_ERRORS:
        raise LaughvizError("it is damaged. Save it again from Datavyu.") from None
    viewers = file.text(project).replace("\r", "").partition("viewerSettings:")[2]
    feeds, about = _FEED.findall(viewers), {}
    if len(feeds) == 1:  # else the spreadsheet's clock is that of no single recording
        offset = re.search(r" offset: '?(-?\d+)", viewers)
        media = file_name(re.sub(r"\n +", " ", feeds[0]).strip("'\""))
        about = {"media": media, OFFSET: offset and int(offset[1]) / 1000}
    return (cell | about for cell in _saved_cells(file, file.text(sheet)))


def _from_text(file: InputFile, text: str) -> Found:
    return _saved_cells(file, text) if _SAVED.match(text, 0, 5000) else None


def _saved_cells(file: InputFile, text: str) -> Iterator[Record]:
    tier, is_matrix, empty, number = "", False, None, 1
    codes: list[str] = []
    for line in _LINE.findall(re.sub(r"\r\n?", "\n", text)):
        place, number, line = number, number + line.count("\n"), _PADDING.sub("", line)
        if tier and (cell := _CELL.fullmatch(line)):
            values = _values(_BRACKETS.sub("", cell[3])) if is_matrix else [_plain(cell[3])]
            empty = None
            yield from _mark(file, {PLACE: place, "tier": tier}, cell[1], cell[2], codes, values)
        elif column := _COLUMN.fullmatch(line):
            yield from [empty] if empty else []
            tier, is_matrix = _plain(column[1]), column[2] == "MATRIX"
            names = [code.rpartition("|")[0] or code for code in _values(column[3] or "value|")]
            codes, empty = list(code_keys(names).values()), {PLACE: place, "tier": tier}
        elif line.strip() and (tier or _CELL.match(line)):
            raise LaughvizError(
                f"line {place}: this is neither a column nor a cell. Save it again from Datavyu."
            )
    yield from [empty] if empty else []


def _values(text: str) -> list[str]:
    return list(map(_plain, _VALUE.findall(f"{text},")))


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


def _from_grid(file: InputFile, grid: Grid) -> Found:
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
    tiers, parts = _exported_tiers(names), [name.rpartition(".") for name in names]
    spent = ("", "nFrame", "time")
    added = {c: n for c, n in enumerate(names) if parts[c][0] not in tiers and n not in spent}
    records: list[Record] = []
    for tier in tiers:
        own = {code: c for c, (of, _, code) in enumerate(parts) if of == tier}
        times = [own.pop(name) for name in ("ordinal", "onset", "offset")]
        codes, columns = list(code_keys(own).values()), [*times, *own.values(), *added]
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
    return TOOL.rows(file, records, "ms")


def _exported_tiers(names: list[str]) -> list[str]:
    tiers = (name.removesuffix(".ordinal") for name in names if name.endswith(".ordinal"))
    return [tier for tier in tiers if f"{tier}.onset" in names and f"{tier}.offset" in names]


TOOL = Tool("Datavyu", ("opf",), from_bytes=_from_bytes, from_text=_from_text, from_grid=_from_grid)
