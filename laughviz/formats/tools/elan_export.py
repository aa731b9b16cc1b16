"""ELAN's delimited exports: a row for each annotation, or a header and a column for each tier.

Each time comes in up to four forms side by side. Above a file's rows, remarks may give its name
and its media.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice, pairwise, product
from urllib.parse import unquote

import numpy as np

from laughviz.base.arrays import Floats
from laughviz.formats.grid import Grid
from laughviz.formats.names import sounds_like_clip
from laughviz.formats.rows import Rows, numbered_apart
from laughviz.formats.sources import InputFile
from laughviz.formats.times import is_time, is_timecode, to_seconds
from laughviz.formats.tools import Tool
from laughviz.formats.tools._shared import PLACE, Record, attribute, rows_of
from laughviz.formats.vocabulary import file_name, meaning

_HEADING = re.compile(r"(.+) - (hh:mm:ss\.ms|ss\.msec|msec|PAL|PAL-50|NTSC)", re.IGNORECASE)
_REMARK = re.compile(r'"?#(?:(?P<media>.*) -- offset: (?P<offset>-?\d+)|(?P<eaf>.*\.eaf))"?')
_ANNOTATION_ID = re.compile(r" \[a\d+\]$")
_RATES = {"pal": 25, "pal-50": 50, "ntsc": 30000 / 1001}
_CLOCK, _SECONDS, _MILLISECONDS, _TIMECODE = range(4)  # the forms, in the order of their columns
_SAMPLE_ROWS = 30

_Line = tuple[list[str], Record]  # a row's cells, and what is known of it besides


def _read(file: InputFile, grid: Grid) -> list[Rows] | None:
    for row, cells in enumerate(grid.rows[:_SAMPLE_ROWS]):
        if sum(" - " in cell and bool(_HEADING.fullmatch(cell)) for cell in cells) > 1:
            return [_with_header(file, grid, row)]
    layout = _layout(grid) if grid.header is None else None
    return [_without_header(file, grid, layout)] if layout else None


def _lines(file: InputFile, grid: Grid, first: int, width: int) -> Iterator[_Line]:
    """The rows from `first` on, each with what the remarks above it say."""
    about: Record = {}
    in_remarks = False
    for row, cells in enumerate(grid.rows):
        remark = _REMARK.fullmatch(cells[0]) if cells[0][:1] in '"#' else None
        if remark and not any(cells[1:]):
            about = about if in_remarks else {}
            if remark["eaf"]:
                about = {"eaf": remark["eaf"]}
            elif "media" not in about:  # the first is the one that times count from
                about["media"] = file_name(unquote(remark["media"]))
                what = "Exports whose media has an offset, read with their times as they stand"
                file.note(what, grid.place(row), count=remark["offset"] != "0")
            in_remarks = True
        elif row >= first:
            in_remarks = False
            yield cells + [""] * (width - len(cells)), about | {PLACE: grid.place(row)}


def _name_clips(lines: list[_Line], first: int) -> set[int]:
    """Name each row's clip after its file. Returns the columns that held the files' names."""
    columns = [
        column
        for column in range(first, len(lines[0][0]) if lines else 0)
        if all(cells[column].lower().endswith(".eaf") for cells, _ in lines)
    ]
    paths = [cells[columns[-1]] if columns else about.pop("eaf", "") for cells, about in lines]
    parts = {path: ["", *re.split(r"[/\\]", path)][-2:] for path in set(paths)}
    has_folders = len({folder for folder, _ in parts.values()}) > 1
    has_media = len({about.get("media") for _, about in lines}) > 1
    for (_, about), path in zip(lines, paths, strict=True):
        about.pop("eaf", None)
        about["clip"] = parts[path][1][:-4] or (about.get("media") if has_media else None)
        if has_folders:
            about["folder"] = parts[path][0]
    return set(columns)


def _as_rows(file: InputFile, records: list[Record], unit: str) -> Rows:
    rows = rows_of(file, TOOL.name, records, unit)
    rows.maybe_annotator = ("folder",) if "folder" in rows.columns else ()
    rows.fps_hint = "ELAN's PAL times have 25 frames a second, and its NTSC times 29.97."
    return rows


def _with_header(file: InputFile, grid: Grid, header: int) -> Rows:
    # The headings are in the user's language, but their order and their forms are fixed.
    names = grid.rows[header]
    times = {c: found for c, name in enumerate(names) if (found := _HEADING.fullmatch(name))}
    forms = [found[2].lower() for found in times.values()]
    form = next((form for form in ("msec", "ss.msec") if form in forms), forms[0])
    said = {column: meaning(found[1]).role for column, found in times.items()}
    in_form = [column for column, own in zip(times, forms, strict=True) if own == form]
    in_form.sort(key=lambda column: (said[column] != "start", said[column] == "length"))
    start, second, *_ = in_form + list(times)[1:]
    edge = "length" if said[second] == "length" else "end"
    lines = [line for line in _lines(file, grid, header + 1, len(names)) if line[0] != names]
    spent = times.keys() | _name_clips(lines, 0)
    others = {c: name for c, name in enumerate(numbered_apart(names)) if name and c not in spent}
    # A tier may be called "Video" or "Coder" too, but then has gaps.
    roles = {
        column: role
        for column, name in others.items()
        if (role := meaning(name).role) in ("clip", "annotator", "tier")
        and len(others) > 1
        and all(cells[column] for cells, _ in lines)
    }
    for cells, about in lines:
        about |= {"start": cells[start], edge: cells[second], "fps": _RATES.get(form)}
        about |= {role: cells[column] for column, role in roles.items() if not about.get(role)}
    others = {column: name for column, name in others.items() if column not in roles}
    unit = "ms" if form == "msec" else "s"
    if "tier" in roles.values() or not others:
        keys = {
            c: "label" if meaning(n).role == "label" else attribute(n) for c, n in others.items()
        }
        records = [about | {key: cells[c] for c, key in keys.items()} for cells, about in lines]
    else:
        records = []
        for _, own in groupby(lines, lambda line: (line[1]["clip"], line[1].get("folder"))):
            records += _tier_marks(file, list(own), others, unit, edge)
        if not any(about["clip"] for _, about in lines):
            marked = {record["tier"] for record in records}
            empty = (tier for tier in others.values() if tier not in marked)
            records += [{PLACE: grid.place(header), "tier": tier} for tier in empty]
    return _as_rows(file, records, unit)


def _tier_marks(
    file: InputFile, lines: list[_Line], tiers: dict[int, str], unit: str, edge: str
) -> Iterator[Record]:
    """One file's annotations, though an export may repeat them or cut them into slices."""
    fps = lines[0][1]["fps"] or 30
    starts, ends = (to_seconds([a[key] for _, a in lines], unit, fps) for key in ("start", edge))
    ends = np.round(starts + ends, 6) if edge == "length" else ends
    order = np.lexsort((-ends, starts))
    is_sliced = edge == "end" and bool((starts[order][1:] >= ends[order][:-1]).all())
    values = [[cells[column] for column in tiers] for cells, _ in lines]
    for row in (row for row, own in enumerate(values) if len(tiers) > 1 and not any(own)):
        file.note("Blank annotations of an unknown tier, left out", lines[row][1][PLACE])
    for position, tier in enumerate(tiers.values()):
        last, mark = None, {}
        for row in order.tolist():
            value, about = values[row][position], lines[row][1]
            if not value and len(tiers) > 1:
                continue
            if last is not None and value == values[last][position]:
                # A tier's annotations never overlap, so this one only spans another tier's.
                if starts[row] < ends[row] <= ends[last] and values[row] != values[last]:
                    file.note("Values repeated beside another tier's, counted once", about[PLACE])
                    continue
                if is_sliced and starts[row] == ends[last] and values[row] != values[last]:
                    file.note("Slices cut by another tier's boundary, joined", about[PLACE])
                    mark["end"], last = about["end"], row
                    continue
            last, mark = row, about | {"tier": tier, "label": _ANNOTATION_ID.sub("", value)}
            yield mark


@dataclass(frozen=True)
class _Layout:
    """Of a row: the tier, perhaps its participant, the begin, the end, perhaps the duration."""

    start: int
    end: int
    value: int
    unit: str


def _without_header(file: InputFile, grid: Grid, layout: _Layout) -> Rows:
    width = max(layout.value + 1, *map(len, grid.rows))
    first = next(row for row, cells in enumerate(grid.rows) if _is_annotation(cells))
    lines = list(_lines(file, grid, first, width))
    spent = _name_clips(lines, layout.value)
    keys = {0: "tier", layout.start: "start", layout.end: "end", layout.value: "label"}
    keys |= {1: "participant"} if layout.start > 1 else {}
    keys |= {column: f"column {column + 1}" for column in range(layout.value + 1, width)}
    keys = {column: key for column, key in keys.items() if column not in spent}
    records = [about | {key: cells[c] for c, key in keys.items()} for cells, about in lines]
    return _as_rows(file, records, layout.unit)


def _is_annotation(cells: list[str]) -> bool:
    return len(cells) > 2 and not is_time(cells[0]) and is_time(cells[2])


def _layout(grid: Grid) -> _Layout | None:
    """The columns of an export with no header, if something shows that ELAN wrote it."""
    head = grid.rows[: 2 * _SAMPLE_ROWS]
    sample = list(islice(filter(_is_annotation, head), _SAMPLE_ROWS))
    if not sample or grid.separator == " ":
        return None
    names_eaf = any(c.lower().endswith(".eaf") or _REMARK.fullmatch(c) for r in head for c in r)
    if not names_eaf and all(sounds_like_clip(cells[0]) for cells in sample):
        return None
    columns = [[cells[c] if c < len(cells) else "" for cells in sample] for c in range(14)]
    forms = list(map(_form, columns))

    def seconds(column: int, form: int) -> Floats:
        cells = [cell if is_time(cell) else "" for cell in columns[column]]
        return to_seconds(cells, "ms" if form == _MILLISECONDS else "s", 30)

    found = []
    for first, count in product((2, 1), (4, 3, 2, 1)):
        begin, end = forms[first : first + count], forms[first + count : first + 2 * count]
        known = [form for form in begin if form is not None]
        if None in begin + end or (count > 1 and (begin != end or known != sorted(set(known)))):
            continue
        form = known[0] if begin == end else _SECONDS
        slack = 0.25 if _TIMECODE in known else 0.0021  # a timecode's rate is not known yet
        copies = [seconds(first + n, form if count == 1 else known[n]) for n in range(count)]
        lengths = seconds(first + count, form) - copies[0]
        typical = float(np.median(np.nan_to_num(lengths)))
        if typical < 0 or any((abs(a - b) > slack).any() for a, b in pairwise(copies)):
            continue
        stated = seconds(first + 2 * count, form)
        has_length = (abs(stated - lengths) < slack).sum() > 0.9 * (~np.isnan(stated)).sum()
        found.append((bool(has_length), count, first, form, typical))
    if not found:
        return None
    has_length, count, first, form, typical = max(found)
    is_sure = names_eaf or count > 1 or (first == 2 and not any(columns[1]))
    if not (is_sure or (grid.separator == "\t" and (has_length or (first, form) == (2, _CLOCK)))):
        return None
    # ELAN gives seconds a decimal point, but a spreadsheet takes it from whole ones.
    unit = "s" if form != _MILLISECONDS else "ms" if is_sure or typical >= 0.05 else ""
    return _Layout(first, first + count, first + count * (2 + has_length), unit)


def _form(cells: list[str]) -> int | None:
    times = list(filter(is_time, cells))
    if len(times) * 2 <= len(cells):
        return None
    if ":" in times[0]:
        return _TIMECODE if is_timecode(times[0]) else _CLOCK
    return _MILLISECONDS if all(map(str.isdecimal, times)) else _SECONDS


TOOL = Tool("ELAN export", from_grid=_read)
