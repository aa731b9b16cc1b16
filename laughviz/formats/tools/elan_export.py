"""ELAN's delimited exports: a row for each annotation, or a header and a column for each tier.

Each time comes in up to four forms side by side. Above a file's rows, remarks may give its name
and its media.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from urllib.parse import unquote

import numpy as np

from laughviz.formats.grid import Grid
from laughviz.formats.names import sounds_like_clip
from laughviz.formats.rows import numbered_apart
from laughviz.formats.sources import InputFile
from laughviz.formats.times import is_time, is_timecode, to_seconds
from laughviz.formats.tools._tool import PLACE, UNIT, Found, Record, Tool, attribute
from laughviz.formats.vocabulary import file_name, meaning

_HEADING = re.compile(r"(.+) - (hh:mm:ss\.ms|ss\.msec|msec|PAL|PAL-50|NTSC)", re.IGNORECASE)
_REMARK = re.compile(r'"?#(?:(?P<media>.*) -- offset: (?P<offset>-?\d+)|(?P<eaf>.*\.eaf))"?')
_ANNOTATION_ID = re.compile(r" \[a\d+\]$")
_RATES = {"pal": 25, "pal-50": 50, "ntsc": 30000 / 1001}
_FORMS = re.compile("c?s?m?t?")  # clock time, seconds, milliseconds and timecode, in their order
_SAMPLE_ROWS = 30

_Line = tuple[list[str], Record]  # a row's cells, and what is known of it besides


def _read(file: InputFile, grid: Grid) -> Found:
    for row, cells in enumerate(grid.rows[:_SAMPLE_ROWS]):
        if sum(" - " in cell and bool(_HEADING.fullmatch(cell)) for cell in cells) > 1:
            return _with_header(file, grid, row)
    return _without_header(file, grid) if grid.header is None and grid.separator != " " else None


def _lines(file: InputFile, grid: Grid, first: int) -> tuple[list[_Line], set[int]]:
    """The rows from `first` on, each with its clip; and the columns that hold the files' names."""
    lines, path, media, in_remarks = [], "", "", False
    width = max(map(len, grid.rows)) + 1
    for row, cells in enumerate(grid.rows):
        if (remark := _REMARK.fullmatch(cells[0])) and not any(cells[1:]):
            path, media = (path, media) if in_remarks else ("", "")
            path, media = remark["eaf"] or path, media or file_name(unquote(remark["media"] or ""))
            what = "Exports whose media has an offset, read with their times as they stand"
            file.note(what, grid.place(row), count=remark["offset"] not in ("0", None))
        elif row >= first:
            about = {PLACE: grid.place(row), "clip": path, "media": media}
            lines.append((cells + [""] * (width - len(cells)), about))
        in_remarks = bool(remark)
    named = [
        c for c in range(width) if lines and all(cells[c][-4:] == ".eaf" for cells, _ in lines)
    ]
    for cells, about in lines:
        path = cells[named[-1]] if named else about["clip"]
        about["folder"], about["clip"] = ["", *re.split(r"[/\\]", path[:-4])][-2:]
    varies = {key for key in ("folder", "media") if len({about[key] for _, about in lines}) > 1}
    for _, about in lines:
        about["clip"] = about["clip"] or about["media"] * ("media" in varies)
        about["folder"] *= "folder" in varies
    return lines, set(named)


def _with_header(file: InputFile, grid: Grid, header: int) -> list[Record]:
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
    lines, named = _lines(file, grid, header + 1)
    lines, spent = [line for line in lines if line[0][start] != names[start]], named | times.keys()
    others = {c: name for c, name in enumerate(numbered_apart(names)) if name and c not in spent}
    # A tier may be called "Video" or "Coder" too, but then has gaps.
    roles = {
        column: role
        for column, name in others.items()
        if (role := meaning(name).role) in ("clip", "annotator", "tier")
        and len(others) > 1
        and all(cells[column] for cells, _ in lines)
    }
    unit = "ms" if form == "msec" else "s"
    for cells, about in lines:
        about |= {"start": cells[start], edge: cells[second], "fps": _RATES.get(form), UNIT: unit}
        about |= {role: cells[column] for column, role in roles.items() if not about.get(role)}
    tiers = {column: name for column, name in others.items() if column not in roles}
    if "tier" in roles.values() or not tiers:
        keys = {
            c: "label" if meaning(n).role == "label" else attribute(n) for c, n in tiers.items()
        }
        return [about | {key: cells[c] for c, key in keys.items()} for cells, about in lines]
    files = groupby(lines, lambda line: (line[1]["clip"], line[1]["folder"]))
    records = [mark for _, own in files for mark in _tier_marks(file, list(own), tiers, edge)]
    marked = {record["tier"] for record in records}
    # Of several files, an export does not say which had a tier that they left empty.
    empty = [] if lines and lines[0][1]["clip"] else [t for t in tiers.values() if t not in marked]
    return records + [{PLACE: grid.place(header), UNIT: unit, "tier": tier} for tier in empty]


def _tier_marks(
    file: InputFile, lines: list[_Line], tiers: dict[int, str], edge: str
) -> Iterator[Record]:
    """One file's annotations, though an export may repeat them or cut them into slices."""
    unit, fps = lines[0][1][UNIT], lines[0][1]["fps"]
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


def _without_header(file: InputFile, grid: Grid) -> Found:
    """A row is the tier, perhaps its participant, the begin, the end, perhaps the duration."""
    head = grid.rows[:_SAMPLE_ROWS]
    sample = [cells for cells in head if not is_time(cells[0]) and any(map(is_time, cells[2:3]))]
    names_eaf = any(c.endswith(".eaf") or _REMARK.fullmatch(c) for cells in head for c in cells)
    if not sample or (not names_eaf and all(sounds_like_clip(cells[0]) for cells in sample)):
        return None
    columns = [*zip_longest(*sample, fillvalue=""), *[("",) * len(sample)] * 12]
    if not (layouts := [found for start in (2, 1) if (found := _layout(columns, start))]):
        return None
    has_length, forms, start, typical = max(layouts)
    form = _form(columns[start] + columns[start + forms])
    is_sure = names_eaf or forms > 1 or (start == 2 and not any(columns[1]))
    if not (is_sure or (grid.separator == "\t" and (has_length or (start, form) == (2, "c")))):
        return None
    # ELAN gives seconds a decimal point, but a spreadsheet takes it from whole ones.
    unit = "s" if form != "m" else "ms" if is_sure or typical >= 50 else ""
    lines, named = _lines(file, grid, head.index(sample[0]))
    value = start + forms * (2 + has_length)
    keys = {c: f"column {c + 1}" for c in range(value + 1, len(lines[0][0])) if c not in named}
    keys |= {1: "participant", 0: "tier", start: "start", start + forms: "end"}
    keys |= {} if value in named else {value: "label"}
    return (about | {k: cells[c] for c, k in keys.items()} | {UNIT: unit} for cells, about in lines)


def _layout(columns: list[tuple[str, ...]], start: int) -> tuple[bool, int, int, float] | None:
    """If times start here: whether there is a duration, the number of forms, a typical length."""
    kinds = "".join(map(_form, columns[start : start + 8]))
    repeats = (
        n for n in (4, 3, 2) if kinds[:n] == kinds[n : 2 * n] and _FORMS.fullmatch(kinds[:n])
    )
    forms = next(repeats, 1)
    if "?" in kinds[: 2 * forms]:
        return None
    cells = ([c if is_time(c) else "" for c in columns[start + n * forms]] for n in range(3))
    begin, end, stated = (to_seconds(own, "s", 30) for own in cells)
    slack = 0.25 if kinds[0] == "t" else 0.0021  # a timecode's rate is not known yet
    has_length = (abs(end - begin - stated) < slack).sum() > 0.9 * np.isfinite(stated).sum()
    typical = float(np.median(np.nan_to_num(end - begin)))
    return (bool(has_length), forms, start, typical) if typical >= 0 else None


def _form(cells: Sequence[str]) -> str:
    times = list(filter(is_time, cells))
    if len(times) * 2 <= len(cells):
        return "?"
    if ":" in times[0]:
        return "t" if is_timecode(times[0]) else "c"
    return "m" if all(map(str.isdecimal, times)) else "s"


_FPS_HINT = "ELAN's PAL times have 25 frames a second, and its NTSC times 29.97."
TOOL = Tool("ELAN export", from_grid=_read, maybe_annotator="folder", fps_hint=_FPS_HINT)
