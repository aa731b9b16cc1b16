"""DCASE's lists with no header: a file, perhaps its scene, an onset, an offset and a label."""

from laughviz.formats.grid import Grid, has_times
from laughviz.formats.sources import InputFile
from laughviz.formats.tables import read_table
from laughviz.formats.times import is_time
from laughviz.formats.tools._tool import Found, Tool
from laughviz.formats.vocabulary import is_media


def _read(file: InputFile, grid: Grid) -> Found:
    first = next(filter(has_times, grid.rows), [""])
    if grid.header is not None or not (is_media(first[0]) or "/" in first[0]):
        return None
    start = 1 if is_time(first[1]) else 2
    if not has_times(first[start : start + 2]):
        return None
    rows = read_table(file, grid)
    rows.format = TOOL.name
    rows.roles = {"clip": "1", "start": str(start + 1), "end": str(start + 2)}
    if len(first) > start + 2:
        is_score = file.predicting and is_time(first[start + 2])
        rows.roles["score" if is_score else "label"] = str(start + 3)
    if start == 2:
        # A scene is the same throughout its file. Anything else there may name the annotator.
        pairs = {pair for pair in zip(rows.columns["1"], rows.columns["2"], strict=True) if pair[1]}
        if len(pairs) == len(dict(pairs)):
            rows.columns["clip.scene"] = rows.columns.pop("2")
        else:
            rows.maybe_annotator = ("2",)
    return rows


TOOL = Tool("DCASE", ("ann",), may_be_empty=("ann",), from_grid=_read, is_last_resort=True)
