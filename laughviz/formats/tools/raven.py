"""Raven's selection tables. A selection has a row for each view that shows it."""

import numpy as np

from laughviz.formats.grid import Grid
from laughviz.formats.rows import Rows
from laughviz.formats.sources import InputFile
from laughviz.formats.tables import table_rows, take_rows
from laughviz.formats.times import to_seconds
from laughviz.formats.tools import Tool
from laughviz.formats.vocabulary import as_words


def _read(file: InputFile, grid: Grid) -> list[Rows] | None:
    header = () if grid.header is None else grid.rows[grid.header]
    if not {"selection", "begin time s", "end time s"} <= set(map(as_words, header)):
        return None
    rows = table_rows(file, grid, grid.header, TOOL.name)
    names = {as_words(name): name for name in rows.columns}
    start, end = names["begin time s"], names["end time s"]
    # Raven measures a selection's length in frames or samples, and a "pass" is a bat's or a ship's.
    rows.roles = {"start": start, "end": end, "length": "", "duration": "", "round": ""}
    rows.units = {start: "s", end: "s"}
    recording = names.get("begin file") or names.get("begin path")
    if "view" in names:
        _count_once(rows, [names["selection"], start, end, recording or start], names["view"])
    if recording and "file offset s" in names:
        # Over a sequence of files the times run on, and the offset counts from each file's start.
        starts, ends, own = (
            to_seconds(rows.columns[name]) for name in (start, end, names["file offset s"])
        )
        with np.errstate(invalid="ignore"):
            shift = np.nan_to_num(own - starts, posinf=0, neginf=0)
        for name, times in ((start, starts), (end, ends)):
            moved = zip(rows.columns[name], np.round(times + shift, 9).tolist(), shift, strict=True)
            rows.columns[name] = [time if by else cell for cell, time, by in moved]
        rows.roles["clip"] = recording
    for words in ("selection", "view", "delta time s", "file offset s"):
        rows.columns.pop(names.get(words, ""), None)
    return [rows]


def _count_once(rows: Rows, same: list[str], view: str) -> None:
    """Keep a selection's first row, with the cells that only its other views fill."""
    firsts: dict[tuple[str, ...], int] = {}
    keys = zip(*(rows.columns[name] for name in same), strict=True)
    views = rows.columns[view]
    homes = [firsts.setdefault(key, row) for row, key in enumerate(keys)]
    repeats = {row: home for row, home in enumerate(homes) if views[row] != views[home]}
    if not repeats:
        return
    rows.file.note("Selections repeated for another view, counted once", count=len(repeats))
    for name, cells in rows.columns.items():
        rows.columns[name] = filled = list(cells)
        for row, home in repeats.items():
            filled[home] = filled[home] or filled[row]
    take_rows(rows, [row for row in range(len(rows)) if row not in repeats])


TOOL = Tool("Raven", from_grid=_read)
