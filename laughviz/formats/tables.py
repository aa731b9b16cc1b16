"""Read tables of marks: CSV, TSV, XLSX, and the exports of the tools that write them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from laughviz.errors import LaughvizError
from laughviz.formats.columns import Span, Table, cell_at, is_header, table_with_header, unmapped
from laughviz.formats.csv_out import OUTCOMES, OWN_COLUMNS
from laughviz.formats.document import (
    DURATIONS,
    Context,
    Document,
    Mark,
    NoAnnotations,
    Track,
    pass_order,
    text_to_mark,
)
from laughviz.formats.grid import Grid, Row, text_grid, workbook_grids
from laughviz.formats.headerless import table_without_header
from laughviz.formats.times import is_blank, is_time, to_intervals, to_seconds
from laughviz.formats.vocabulary import (
    CLIP_DETAILS,
    file_name,
    meaning,
    plain,
    sounds_like_clip,
    sounds_like_layer,
)

_TOTAL = re.compile(r"(?:grand |sub)?totals?|sum|mean|average")
_SPREADSHEET_ERROR = re.compile(r"#(?:NAME\?|REF!|VALUE!|N/A|DIV/0!|NUM!|NULL!)")


def read_text_table(text: str, context: Context) -> Document:
    grid = text_grid(text, lambda cells: is_header(cells, context.options.fields))
    return _read_grid(grid, context)


def read_workbook(data: bytes, context: Context) -> Document:
    """Every sheet that holds marks. Several sheets are tiers, or clips where they name none."""
    grids = [grid for grid in workbook_grids(data) if grid.rows]
    headed = [g for g in grids if any(is_header(r, context.options.fields) for _, r in g.rows[:50])]
    used = headed or grids[:1]
    if not used:
        raise NoAnnotations("the workbook is empty.")
    for grid in grids:
        context.note("Sheets with no header of times left out", grid.sheet, count=grid not in used)
    sheets = {grid.sheet: _read_grid(grid, context) for grid in used}
    marked = [sheet for sheet in sheets.values() if sheet.tracks]
    document = Document(
        context.source,
        "XLSX" if any(s.format != DURATIONS for s in sheets.values()) else DURATIONS,
        marks_only=all(s.marks_only for s in marked),
    )
    for name, sheet in sheets.items():
        for track in sheet.tracks if len(marked) > 1 else ():
            track.strand += (name,)
            if track.clip is None and (track.annotator or sounds_like_clip(name)):
                track.clip = name
            elif track.annotator is None and track.tier is None:
                track.tier = name
                track.tier_owner = None if sounds_like_layer(name) else name
        document.tracks += sheet.tracks
        document.lists_clips |= sheet.lists_clips
        document.metadata |= sheet.metadata
        document.fields = tuple(dict.fromkeys(document.fields + sheet.fields))
        for clip, details in sheet.clips.items():
            document.clips.setdefault(clip, {}).update(details)
    return document


def _read_grid(grid: Grid, context: Context) -> Document:
    table = table_with_header(grid, context) or table_without_header(grid, context)
    table.rows = list(_data_rows(table, grid, context))
    document = Document(context.source, table.format, fields=tuple(table.names))
    if table.spans:
        _read_marks(table, grid, document, context)
        return document
    # With no times of marks, it can still be a table of clips and their durations.
    column = table.roles.get("duration", table.roles.get("length"))
    clips = [cells[table.roles["clip"]] for _, cells in table.rows if "clip" in table.roles]
    if column is None or "clip" not in table.roles or len(set(clips)) < len(clips):
        raise unmapped(table.names)
    document.format = DURATIONS
    for clip, duration in zip(clips, _seconds(table, column, grid, context), strict=True):
        document.clips[clip] = {"duration": duration}
    return document


def _data_rows(table: Table, grid: Grid, context: Context) -> Iterator[Row]:
    """The rows that stand for marks or for "found nothing", all as wide as the header."""
    width, clip = len(table.names), table.roles.get("clip")
    start = table.spans[0].start if table.spans else 0
    for line, cells in table.rows:
        first = next(filter(None, cells), "")
        is_remark = first.startswith(("#", "```", "//")) and not is_time(cell_at(cells, start))
        if is_remark or cell_at(cells, start) == table.names[start]:
            context.note("Comments and repeated headers left out", grid.place(line))
        elif len(first) < 13 and _TOTAL.fullmatch(plain(first)) and _is_summary(cells, line, table):
            context.note("Rows of totals left out", grid.place(line))
        elif clip is not None and _SPREADSHEET_ERROR.fullmatch(cell_at(cells, clip)):
            context.note(
                "Rows left out, as a spreadsheet error took the clip's name", grid.place(line)
            )
        else:
            if any(cells[width:]):
                if grid.separator == ",":
                    raise LaughvizError(
                        f"{grid.place(line)}: it has {len(cells)} cells, and the header {width}. "
                        "Put cells with a comma in quotes, or separate the cells with semicolons."
                    )
                context.note("Rows whose cells beyond the header were left out", grid.place(line))
            yield line, cells if len(cells) == width else (cells + [""] * width)[:width]


def _is_summary(cells: list[str], line: int, table: Table) -> bool:
    """A row headed "Total" is one if it is last or has gaps, and names nothing else."""
    words = [cell for cell in cells if cell and not is_time(cell)]
    return len(words) == 1 and (line == table.rows[-1][0] or not all(cells))


def _seconds(table: Table, column: int, grid: Grid, context: Context) -> list[float | None]:
    """A column of durations, row by row."""
    given = {
        cells[column]: line for line, cells in reversed(table.rows) if not is_blank(cells[column])
    }
    # BORIS lists the length of each of an observation's media files.
    cells, lines = [cell.split(";")[0] for cell in given], list(given.values())
    unit = table.units.get(column) or (
        table.units.get(table.spans[0].start) if table.spans else None
    )
    seconds = to_seconds(cells, unit, lambda row: grid.place(lines[row]), context.options)
    by_cell = dict(zip(given, seconds, strict=True))
    return [by_cell.get(cells[column]) or None for _, cells in table.rows]


def _intervals(
    table: Table, span: Span, grid: Grid, context: Context
) -> dict[int, tuple[float, float]]:
    """The times on each row that has any, by line."""
    kinds = [i for i, name in enumerate(table.names) if plain(name) == "behavior type"]
    rows = [
        (
            line,
            cells[span.start],
            cells[span.start if kinds and cells[kinds[0]] == "POINT" else span.second],
        )
        for line, cells in table.rows
        if not (is_blank(cells[span.start]) and is_blank(cells[span.second]))
    ]
    lines, starts, seconds = zip(*rows, strict=True) if rows else ((), (), ())
    intervals = to_intervals(
        starts,
        seconds,
        lambda row: grid.place(lines[row]),
        context.options,
        units=(table.units.get(span.start), table.units.get(span.second)),
        lengths=span.lengths,
    )
    return dict(zip(lines, intervals, strict=True))


def _read_marks(table: Table, grid: Grid, document: Document, context: Context) -> None:
    roles = table.roles
    if table.format == "Raven":
        _drop_other_views(table, context)
    own = _own_columns(table, document)
    if own:
        table.units[table.spans[0].start] = table.units.get(table.spans[0].start) or "s"
    times = [_intervals(table, span, grid, context) for span in table.spans]
    if table.format == "Raven":
        _count_from_own_file(table, times[0], grid, context)
    durations = _clip_durations(table, times[0], grid, context)
    named = {role: roles[role] for role in ("clip", "annotator", "tier", "pass") if role in roles}
    used = table.spent | own | {*named.values(), roles.get("label"), roles.get("duration")}
    free = [column for column in range(len(table.names)) if column not in used]
    details = _detail_columns(table, free)
    attributes = {
        column: "score"
        if column == roles.get("score") and context.predicting
        else _attribute_name(table.names[column])
        for column in free
        if column not in details
    }
    # ELAN's export with a header has a column for each tier.
    tier_columns = table.format == "ELAN tab export" and "tier" not in roles
    if tier_columns:
        attributes = {c: n for c, n in attributes.items() if meaning(n).role != "clip"}
        attributes |= {roles["label"]: table.names[roles["label"]]} if "label" in roles else {}
    tracks: dict[tuple[str | None, ...], Track] = {}

    def track(clip: str | None, annotator: str | None, tier: str | None, turn: str) -> Track:
        key = clip, annotator, tier, turn
        if key not in tracks:
            tracks[key] = Track(clip, annotator, tier=tier, order=pass_order(turn))
        return tracks[key]

    has_blank_row = False
    for (line, cells), duration in zip(table.rows, durations, strict=True):
        clip, annotator, tier = (
            cells[named[role]] or None if role in named else None
            for role in ("clip", "annotator", "tier")
        )
        turn = cells[named["pass"]] if "pass" in named else ""
        is_timed = any(line in intervals for intervals in times)
        for role, name in (("clip", clip), ("annotator", annotator)):
            if role in named and name is None and is_timed:
                raise LaughvizError(
                    f"{grid.place(line)}: its {table.names[named[role]]!r} is blank. "
                    f"Name the {role} on every row."
                )
        if clip and table.format == "ELAN tab export":
            clip = file_name(clip).removesuffix(".eaf")
        if not is_timed and (clip is None if "clip" in named else annotator is None):
            context.note("Rows with no times and no name left out", grid.place(line))
            continue
        about = document.clips.setdefault(clip, {})
        about |= {name: cells[column] for column, name in details.items() if cells[column]}
        if duration:
            about["duration"] = max(duration, about.get("duration", 0))
        if "annotator" in named and annotator is None:
            continue
        for span, intervals in zip(table.spans, times, strict=True):
            if line not in intervals:
                if span.annotator or not is_timed:
                    has_blank_row = True
                    track(clip, span.annotator or annotator, tier, turn)
                continue
            start, end = intervals[line]
            has_blank_row |= start == end == 0
            mark: Mark = {"start": start, "end": end}
            if tier_columns:
                filled = {name: cells[c] for c, name in attributes.items() if cells[c]}
                for name, text in (filled or {next(iter(attributes.values()), ""): ""}).items():
                    track(clip, annotator, name, turn).marks.append({**mark, **text_to_mark(text)})
                continue
            mark |= {name: cells[column] for column, name in attributes.items() if cells[column]}
            mark |= text_to_mark(cells[roles["label"]]) if "label" in roles else {}
            track(clip, span.annotator or annotator, tier, turn).marks.append(mark)
    document.tracks, document.lists_clips = list(tracks.values()), "clip" in named
    lists_all = has_blank_row or any(plain(table.names[column]) == "outcome" for column in own)
    document.marks_only = not lists_all and ("clip" in named or "annotator" in named)


def _attribute_name(name: str) -> str:
    name = name.removeprefix("mark.")
    return f"{name} (column)" if name in ("start", "end", "label") else name


def _own_columns(table: Table, document: Document) -> set[int]:
    """The columns that `corpus_to_csv` and `predictions_to_csv` add."""
    own = set()
    for column, name in enumerate(map(plain, table.names)):
        values = {cells[column].lower() for _, cells in table.rows} if name in OWN_COLUMNS else {""}
        if name == "simulated" and values == {"true"}:
            document.metadata["simulated"] = True
            own.add(column)
        elif name == "outcome" and values <= set(OUTCOMES):
            own.add(column)
    return own


def _same_within_clips(table: Table, values: Sequence[Any]) -> bool:
    clip = table.roles.get("clip")
    pairs = {
        (None if clip is None else cells[clip], value)
        for (_, cells), value in zip(table.rows, values, strict=True)
        if value
    }
    return len(pairs) == len({name for name, _ in pairs})


def _detail_columns(table: Table, free: list[int]) -> dict[int, str]:
    """The columns that describe the clip and not the mark, with the names that they get."""
    details = {}
    for column in free:
        name = table.names[column]
        known = name.startswith("clip.") or plain(name) in CLIP_DETAILS
        if known and _same_within_clips(table, [cells[column] for _, cells in table.rows]):
            details[column] = name.removeprefix("clip.")
    return details


def _clip_durations(
    table: Table, intervals: dict[int, tuple[float, float]], grid: Grid, context: Context
) -> list[float | None]:
    """Each row's clip duration. A column called "duration" may be the clip's or the mark's."""
    column = table.roles.get("length")
    if column is not None and all(is_blank(c[column]) or is_time(c[column]) for _, c in table.rows):
        lengths = _seconds(table, column, grid, context)
        timed = [
            (n, *intervals[row[0]])
            for row, n in zip(table.rows, lengths, strict=True)
            if n and row[0] in intervals
        ]
        of_marks = sum(abs(end - start - length) < 0.051 for length, start, end in timed)
        fits = sum(end <= length + 0.5 for length, _, end in timed) * 2 >= len(timed)
        if timed and of_marks == len(timed):
            table.spent.add(column)
        elif fits and _same_within_clips(table, lengths):
            table.roles.setdefault("duration", column)
    if "duration" not in table.roles:
        return [None] * len(table.rows)
    return _seconds(table, table.roles["duration"], grid, context)


def _drop_other_views(table: Table, context: Context) -> None:
    """Raven repeats a selection for each view of it."""
    words = [plain(name) for name in table.names]
    number, span = words.index("selection"), table.spans[0]
    selections: dict[tuple[str, ...], Row] = {}
    for line, cells in table.rows:
        clip = cells[table.roles["clip"]] if "clip" in table.roles else ""
        first = selections.setdefault(
            (cells[number], clip, cells[span.start], cells[span.second]), (line, cells)
        )[1]
        first[:] = [kept or cell for kept, cell in zip(first, cells, strict=True)]
    context.note(
        "Selections repeated for another view, counted once",
        count=len(table.rows) - len(selections),
    )
    table.rows = list(selections.values())
    table.spent |= {column for column, word in enumerate(words) if word in ("selection", "view")}


def _count_from_own_file(
    table: Table, intervals: dict[int, tuple[float, float]], grid: Grid, context: Context
) -> None:
    """Over a sequence of files, Raven's times run on; "File Offset" is the start in its own."""
    words = [plain(name) for name in table.names]
    if "clip" in table.roles and "file offset s" in words:
        column = words.index("file offset s")
        table.spent.add(column)
        for (line, cells), offset in zip(
            table.rows, _seconds(table, column, grid, context), strict=True
        ):
            if line in intervals and cells[column]:
                start, end = intervals[line]
                intervals[line] = offset or 0.0, round((offset or 0.0) + end - start, 9)
