"""Audacity's label tracks: a start, an end and perhaps a label, with no header."""

import re

from laughviz.formats.grid import Grid, has_times
from laughviz.formats.rows import Rows
from laughviz.formats.sources import InputFile
from laughviz.formats.tables import read_table
from laughviz.formats.tools import Tool

_FREQUENCIES = "\\"  # starts the line on which a label's frequency range stands


def _read(file: InputFile, grid: Grid) -> list[Rows] | None:
    if grid.separator not in ("\t", " ") or grid.header is not None:
        return None
    first = next(filter(has_times, grid.rows), [])
    if not has_times(first[:2]) or (any(first[3:]) and grid.separator == "\t"):
        return None
    if grid.separator == " " and has_times(first[1:3]) and not file.predicting:
        return None
    kept = [row for row, cells in enumerate(grid.rows) if cells[0] != _FREQUENCIES]
    file.note("Frequency ranges left out", count=len(grid.rows) - len(kept))
    labels = Grid(
        [grid.rows[row] for row in kept], [grid.lines[row] for row in kept], grid.separator
    )
    rows = read_table(file, labels)
    rows.format, rows.roles = TOOL.name, {"start": "1", "end": "2"}
    if "3" in rows.columns:
        rows.roles["score" if file.predicting and has_times(first[1:3]) else "label"] = "3"
    if re.fullmatch(r"-?\d+[.,]\d{6}", first[0]):  # other programs' files may count otherwise
        rows.units = {"1": "s", "2": "s"}
    return [rows]


TOOL = Tool("Audacity", ("lab",), may_be_empty=("txt", "lab"), from_grid=_read, is_last_resort=True)
