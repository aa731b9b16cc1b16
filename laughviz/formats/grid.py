"""Delimited text and workbooks as rows of text cells, with the line that each came from."""

import csv
import datetime
import io
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from laughviz.base import limits
from laughviz.base.errors import LaughvizError
from laughviz.formats.sources import open_zip, refuse_counts, refuse_size
from laughviz.formats.times import is_time
from laughviz.formats.writers.spreadsheet import unguard

Row = tuple[int, list[str]]

SAMPLE_ROWS = 200
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_SEPARATORS = ("\t", ";", ",", "|", " ")


@dataclass(frozen=True)
class Grid:
    rows: list[Row]  # none is empty
    separator: str = ""
    sheet: str = ""
    unsaved: Sequence[tuple[int, int]] = ()  # the lines and columns of formulas with no result

    def __post_init__(self) -> None:
        width = max((len(cells) for _, cells in self.rows), default=0)
        if width > limits.MAX_FIELDS and self.separator != " ":
            raise LaughvizError(
                f"it has {width:,} columns; the limit is {limits.MAX_FIELDS:,}. "
                "Remove those that you do not need."
            )
        refuse_counts(len(self.rows), len(self.rows) * width)

    def place(self, line: int) -> str:
        return f"sheet {self.sheet!r}, row {line}" if self.sheet else f"line {line}"


def text_grid(text: str, is_header: Callable[[list[str]], bool]) -> Grid:
    """Split text on the separator that brings out a header, or else the most pairs of times."""
    head = text[: 2**16]

    def merit(separator: str) -> tuple[int, int, int]:
        try:
            rows = [cells for _, cells in islice(_split(head, separator), SAMPLE_ROWS)]
        except csv.Error:
            rows = [line.split(separator) for line in head.splitlines()[:SAMPLE_ROWS]]
        timed = sum(sum(map(is_time, cells[:100])) >= 2 for cells in rows)
        # Spaces also part the words of a title or a label, so they count only where times do.
        usable = separator != " " or timed * 2 >= len(rows)
        return (
            (usable and any(map(is_header, rows))) * (1 if separator == " " else 2),
            timed * usable,
            0 if timed or separator == " " else sum(len(cells) > 1 for cells in rows),
        )

    separator = max(_SEPARATORS, key=merit)
    return Grid(_rows(text, separator), separator)


def workbook_grids(data: bytes) -> list[Grid]:
    """The visible sheets of an XLSX file. Formulas give their saved results."""
    archive = open_zip(io.BytesIO(data), "the workbook")
    members = archive.infolist()
    refuse_size("unpacked", sum(member.file_size for member in members), limits.MAX_FILE_BYTES)
    try:
        for part in map(archive.read, members):
            refuse_counts(part.count(b"<row") + part.count(b"<si"), part.count(b"<") // 4)
        with warnings.catch_warnings(action="ignore"):
            sheets = _visible_sheets(data, results=True)
            grids = [Grid(list(_sheet_rows(sheet)), sheet=sheet.title) for sheet in sheets]
            parts = (member for member in members if "worksheets/" in member.filename)
            if not any(_FORMULA.search(archive.read(part)) for part in parts):
                return grids
            unsaved = map(_unsaved, sheets, _visible_sheets(data, results=False))
            return [replace(g, unsaved=cells) for g, cells in zip(grids, unsaved, strict=True)]
    except LaughvizError:
        raise
    except Exception:  # openpyxl has no exception of its own for a damaged part
        raise LaughvizError("the workbook is damaged. Save it again, as XLSX or CSV.") from None


def _split(text: str, separator: str, **dialect: Any) -> Iterator[Row]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, **dialect)
    line = 1
    for cells in reader:
        cells = [unguard(cell) for cell in cells]
        if any(cells):
            yield line, cells
        line = reader.line_num + 1


def _rows(text: str, separator: str) -> list[Row]:
    # Tools that write tabs do not quote, so there a stray quotation mark is part of a label.
    literal = separator in "\t "
    rows: list[Row] = []
    try:
        for line, cells in _split(text, separator, strict=literal):
            if any("\n" in cell and _holds_rows(cell, separator) for cell in cells):
                raise csv.Error
            rows.append((line, cells))
    except csv.Error:
        if literal:
            with suppress(csv.Error):
                return list(_split(text, separator, quoting=csv.QUOTE_NONE))
        raise LaughvizError(
            f"line {rows[-1][0] + 1 if rows else 1}: a quotation mark is never closed, or a cell "
            "is very long. Correct it there."
        ) from None
    return rows


def _holds_rows(cell: str, separator: str) -> bool:
    return any(sum(map(is_time, line.split(separator))) >= 2 for line in cell.splitlines()[1:])


def _visible_sheets(data: bytes, *, results: bool) -> list[Any]:
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=results)
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    for sheet in sheets:
        sheet.reset_dimensions()  # some writers state them wrongly
    return sheets


def _unsaved(results: Any, formulas: Any) -> list[tuple[int, int]]:
    """Programs that write formulas without working them out leave all results blank, or zero."""
    cells = [
        (line, column, result)
        for line, rows in enumerate(zip(results.iter_rows(), formulas.iter_rows(), strict=True), 1)
        for column, (result, formula) in enumerate(zip(*rows, strict=True))
        if formula.data_type == "f"
    ]
    all_zero = all(result.value == 0 for *_, result in cells)
    return [
        (line, column)
        for line, column, result in cells
        if all_zero or (result.value is None and result.data_type == "n")
    ]


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    cell_count = 0
    for line, row in enumerate(sheet.iter_rows(), 1):
        cell_count += len(row) + 1
        refuse_counts(line, cell_count)
        cells = [_cell_text(cell) for cell in row]
        while cells and not cells[-1]:  # formatting often runs on beyond the table
            cells.pop()
        if cells:
            yield line, cells


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        seconds = value.total_seconds()
        # Excel takes a typed 1:30 for hours and minutes, and shows it back as it was typed.
        if "s" not in cell.number_format.lower():
            seconds /= 60
        minutes, seconds = divmod(round(seconds, 6), 60)
        return f"{minutes:.0f}:{seconds:09.6f}"
    return "" if value is None else unguard(str(value))
