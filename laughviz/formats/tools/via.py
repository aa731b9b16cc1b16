"""The VGG Image Annotator's temporal segments, from a project or either of its CSV exports."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from laughviz.base.errors import LaughvizError
from laughviz.formats.grid import Grid, text_grid
from laughviz.formats.jsontext import parse_json
from laughviz.formats.rows import Rows
from laughviz.formats.sources import InputFile
from laughviz.formats.tools import Tool
from laughviz.formats.tools._shared import PLACE, Record, code_columns, laid_out_by, rows_of
from laughviz.formats.vocabulary import as_words, file_name

_ATTRIBUTES = re.compile(r"# ATTRIBUTES? = (\{[^\r\n]*\})")
_CHECKBOX = 2

# Its place, its files, its times, its shape in the picture and its values by attribute.
_Entry = tuple[str, list[str], list[Any], list[Any], Record]


def _from_json(file: InputFile, project: Any) -> list[Rows] | None:
    if not isinstance(project, dict) or not {"file", "view", "metadata"} <= project.keys():
        return None
    with laid_out_by(TOOL.name):
        views = {
            key: [project["file"][str(number)]["fname"] for number in view["fid_list"]]
            for key, view in project["view"].items()
        }
        entries = [
            (f"segment {key}", views[str(item["vid"])], item["z"], item.get("xy"), item["av"])
            for key, item in project["metadata"].items()
        ]
        for name in {files[0] for files in views.values()} - {entry[1][0] for entry in entries}:
            file.note("Recordings with no segment in a VIA project", name)
        return [_rows(file, entries, project.get("attribute", {}))]


def _from_text(file: InputFile, text: str) -> list[Rows] | None:
    """The full export, whose remarks hold JSON that is not quoted as a cell."""
    found = _ATTRIBUTES.search(text, 0, 2**20) if "# Exported using VGG" in text[:200] else None
    if not found or not isinstance(attributes := _parsed(found[1]), dict):
        return None
    table = "\n" * text.count("\n", 0, found.end()) + text[found.end() :]
    return _from_grid(file, text_grid(table), attributes)


def _from_grid(file: InputFile, grid: Grid, attributes: Record | None = None) -> list[Rows] | None:
    for header, cells in enumerate(grid.rows[:20]):
        names = [as_words(cell) for cell in cells] if len(cells) > 3 else []
        if "file list" in names and {"temporal segment end", "temporal coordinates"} & set(names):
            what = "VIA exports with no list of attributes, whose options stay numbers"
            file.note(what, count="temporal coordinates" in names and attributes is None)
            with laid_out_by(TOOL.name):
                return [_rows(file, _entries(grid, header, names), attributes or {})]
    return None


def _entries(grid: Grid, header: int, names: list[str]) -> Iterator[_Entry]:
    parse = cache(_parsed)
    for row in range(header + 1, len(grid.rows)):
        if grid.rows[row][0].startswith("#"):
            continue
        cells = defaultdict(str, zip(names, grid.rows[row], strict=False))
        edges = (cells[f"temporal segment {edge}"] for edge in ("start", "end"))
        times = [edge for edge in edges if edge != "undefined"]
        if "temporal coordinates" in names:
            times = json.loads(cells["temporal coordinates"][:200])
        files, values = parse(cells["file list"]), parse(cells["metadata"])
        # People often tidy these two down to a file's name and a label.
        files = files if isinstance(files, list) else [cells["file list"]]
        values = values if isinstance(values, dict) else {"label": cells["metadata"]}
        yield grid.place(row), files, times, parse(cells["spatial coordinates"]), values


def _parsed(text: str) -> Any:
    try:
        return parse_json(text)
    except LaughvizError:
        return None


def _rows(file: InputFile, entries: Iterable[_Entry], attributes: Record) -> Rows:
    segments = []
    for place, files, times, shape, values in entries:
        if len(times) == 2 or (len(times) == 1 and not shape):
            named = dict(_named(value, attributes.get(key, key)) for key, value in values.items())
            segments.append((place, file_name(files[0]), times, named))
        else:
            file.note("VIA entries that are not temporal segments, left out", place)
    names = list(dict.fromkeys(name for *_, named in segments for name in named))
    columns = code_columns(names) | {"TEMPORAL-SEGMENTS": "label"}
    records = [
        {PLACE: place, "clip": clip, "start": times[0], "end": times[-1]}
        | {columns[name]: value for name, value in named.items()}
        for place, clip, times, named in segments
    ]
    return rows_of(file, TOOL.name, records)


def _named(value: Any, attribute: Record | str) -> tuple[str, Any]:
    """An attribute's name and its value, of which a project holds only the options' numbers."""
    if isinstance(attribute, str):
        return attribute, value
    options = attribute.get("options") or {}
    keys = str(value).split(",") if attribute.get("type") == _CHECKBOX else [str(value)]
    chosen = [options.get(key, key) for key in keys]
    return attribute["aname"], chosen[0] if len(chosen) == 1 else chosen


TOOL = Tool("VIA", from_text=_from_text, from_json=_from_json, from_grid=_from_grid)
