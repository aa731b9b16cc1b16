"""Raven's selection tables. A selection has a row for each view that shows it."""

from collections import Counter

from laughviz.formats.grid import Grid
from laughviz.formats.sources import InputFile
from laughviz.formats.tables import table_rows
from laughviz.formats.times import to_seconds
from laughviz.formats.tools._tool import (
    OFFSET,
    Found,
    Record,
    Tool,
    column_key,
    records_in,
    under_headings,
)
from laughviz.formats.vocabulary import as_words

_KEYS = {"begin time s": "start", "end time s": "end", "begin file": "clip", "begin path": "clip"}
_KEYS |= {"selection": "number", "view": "view", "file offset s": OFFSET, "delta time s": ""}


def _read(file: InputFile, grid: Grid) -> Found:
    header = () if grid.header is None else grid.rows[grid.header]
    if not {"selection", "begin time s", "end time s"} <= set(map(as_words, header)):
        return None
    rows = table_rows(file, grid, grid.header)
    headings = {_KEYS.get(as_words(name), column_key(name)): name for name in rows.columns}
    columns = {key: rows.columns[name] for key, name in headings.items()}
    # Over a sequence of files the times run on, and the offset counts from each file's start.
    if (own := columns.pop(OFFSET, None)) and "clip" in columns:
        columns[OFFSET] = (to_seconds(columns["start"]) - to_seconds(own)).tolist()
    selections: dict[object, Record] = {}
    seen: Counter[object] = Counter()
    for record in records_in(rows, columns):
        key = record.pop("number", None), record.get("clip"), record.get("start")
        # A selection that comes again in one view is from another table, pasted below.
        seen[shown := (key, record.pop("view", None))] += 1
        selections[key, seen[shown]] = record | selections.get((key, seen[shown]), {})
    repeats = len(rows) - len(selections)
    file.note("Selections repeated for another view, counted once", count=repeats)
    return under_headings(TOOL.rows(file, list(selections.values())), headings)


TOOL = Tool("Raven", from_grid=_read)
