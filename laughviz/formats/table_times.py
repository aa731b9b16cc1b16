"""A table's rows and their times, with the habits of spreadsheets, Raven and BORIS undone."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from laughviz.base.errors import LaughvizError
from laughviz.formats.columns import Span, Table, cell_at, first_length
from laughviz.formats.document import Context
from laughviz.formats.grid import Row
from laughviz.formats.times import is_blank, is_time, to_intervals, to_seconds

Intervals = dict[int, tuple[float, float]]  # by line, for the rows that have times

_TOTAL = re.compile(r"(?:grand |sub)?totals?|sum|mean|average")
_REMARK = re.compile(r"#[#\s]|#$|```|//")
_SPREADSHEET_ERROR = re.compile(r"#(?:NAME\?|REF!|VALUE!|N/A|DIV/0!|NUM!|NULL!)")


def data_rows(table: Table, context: Context, *, tidy: bool) -> Iterator[Row]:
    """The rows, all as wide as the header; with `tidy`, without what people add among them."""
    width = len(table.names)
    for line, cells in table.rows:
        if tidy and (what := _not_data(table, line, cells)):
            context.note(what, table.grid.place(line))
            continue
        if any(cells[width:]):
            if table.grid.separator == ",":
                raise LaughvizError(
                    f"{table.grid.place(line)}: it has {len(cells)} cells, and the header {width}. "
                    "Put cells with a comma in quotes, or separate the cells with semicolons."
                )
            context.note("Rows with cells beyond the header, cut short", table.grid.place(line))
        yield line, cells if len(cells) == width else (cells + [""] * width)[:width]


def refuse_unsaved(table: Table) -> None:
    """A time or a name that a formula should give must not pass for a blank."""
    needed = {table.roles.get(role) for role in ("clip", "annotator", "label", "duration")}
    needed |= {column for span in table.spans for column in (span.start, span.second)}
    above = table.grid.rows[: max(len(table.grid.rows) - len(table.rows), 0)]
    header_line = above[-1][0] if above else 0
    totals = {line for line, cells in table.rows[-1:] if _is_total(cells)}
    for line, column in table.grid.unsaved:
        if column in needed and line > header_line and line not in totals:
            raise LaughvizError(
                f"{table.grid.place(line)}: its {table.names[column]!r} is a formula with no saved "
                "result. Open the workbook in a spreadsheet program, and save it."
            )


def fill_down(table: Table, context: Context) -> None:
    """Names that are written only where they change, as in merged cells, go on every row."""
    changes: set[int] = set()
    for role in (role for role in ("clip", "annotator") if role in table.roles):
        column, start = table.roles[role], table.spans[0].start
        named = [(line, cells[column]) for line, cells in table.rows if cells[column]]
        gaps = sum(not cells[column] and is_time(cells[start]) for _, cells in table.rows)
        pairs = list(pairwise(named))
        is_habit = gaps > 1 and all(a != b or line in changes for (_, a), (line, b) in pairs)
        for (_, above), (line, cells) in pairwise(table.rows) if is_habit else ():
            if not cells[column] and line not in changes:
                cells[column] = above[column]
                context.note(f"Rows with no {role}, given the one above", table.grid.place(line))
        changes = {line for (_, a), (line, b) in pairs if a != b}


def _is_total(cells: list[str]) -> bool:
    first = next(filter(None, cells), "")
    return len(first) < 13 and bool(_TOTAL.fullmatch(first.lower().strip(" :")))


def _not_data(table: Table, line: int, cells: list[str]) -> str | None:
    start = table.spans[0].start if table.spans else 0
    first, time = next(filter(None, cells), ""), cell_at(cells, start)
    if time == table.names[start] or (_REMARK.match(first) and not is_time(time)):
        return "Comments and repeated headers left out"
    if _is_total(cells):
        names_no_more = sum(bool(cell) and not is_time(cell) for cell in cells) == 1
        if names_no_more and (line == table.rows[-1][0] or not all(cells)):
            return "Rows of totals left out"
    if "clip" in table.roles and _SPREADSHEET_ERROR.fullmatch(cell_at(cells, table.roles["clip"])):
        return "Rows left out, as a spreadsheet error took the place of the clip's name"
    return None


def span_intervals(table: Table, span: Span, context: Context) -> Intervals:
    kind = table.column("behavior type")
    lines, starts, seconds = [], [], []
    for line, cells in table.rows:
        if not (is_blank(cells[span.start]) and is_blank(cells[span.second])):
            is_point = kind is not None and cells[kind] == "POINT"  # BORIS may give it no end
            lines.append(line)
            starts.append(cells[span.start])
            seconds.append(cells[span.start if is_point else span.second])
    intervals = to_intervals(
        starts,
        seconds,
        lambda row: table.grid.place(lines[row]),
        context.options,
        units=(table.units.get(span.start), table.units.get(span.second)),
        lengths=span.lengths,
    )
    return dict(zip(lines, intervals, strict=True))


def column_seconds(table: Table, column: int, context: Context) -> list[float]:
    """A column of lengths, in the unit of the marks unless it has its own. A blank is 0."""
    lines = {cells[column]: line for line, cells in reversed(table.rows)}
    given = [cell for cell in lines if not is_blank(cell)]
    unit = table.units.get(column) or table.units.get(table.roles.get("start", column))
    cells = list(map(first_length, given))
    seconds = to_seconds(
        cells, unit, lambda row: table.grid.place(lines[given[row]]), context.options
    )
    by_cell = dict(zip(given, seconds, strict=True))
    return [by_cell.get(cells[column], 0.0) for _, cells in table.rows]


def clip_durations(table: Table, intervals: Intervals, context: Context) -> list[float]:
    """Row by row, or 0. A column called "duration" may be the clip's or the mark's."""
    for role in ("length", "duration"):  # Raven counts a selection's frames or samples
        unit = table.units.get(table.roles.get(role, -1))
        if unit in ("frames", "samples") and table.format == "Raven":
            del table.roles[role]
    column = table.roles.get("length")
    given = set() if column is None else {cells[column] for _, cells in table.rows}
    if column is not None and all(is_blank(cell) or is_time(cell) for cell in given):
        lengths = column_seconds(table, column, context)
        rows = zip(table.rows, lengths, strict=True)
        timed = [(n, *intervals[line]) for (line, _), n in rows if n and line in intervals]
        fitting = sum(end <= length + 0.5 for length, _, end in timed)
        if timed and all(abs(end - start - length) < 0.051 for length, start, end in timed):
            table.spent.add(column)
        elif fitting * 2 >= len(timed) and same_within_clips(table, lengths):
            table.roles.setdefault("duration", column)
    if "duration" not in table.roles:
        return [0.0] * len(table.rows)
    return column_seconds(table, table.roles["duration"], context)


def same_within_clips(table: Table, values: Sequence[object]) -> bool:
    clips = (table.cell(cells, "clip") for _, cells in table.rows)
    pairs = {pair for pair in zip(clips, values, strict=True) if pair[1]}
    return len(pairs) == len({clip for clip, _ in pairs})


def raven_intervals(table: Table, context: Context) -> Intervals:
    """Raven repeats a selection for each view, and its times run on over a sequence of files."""
    number, span = table.column("selection") or 0, table.spans[0]
    selections: dict[tuple[str | None, ...], Row] = {}
    for line, cells in table.rows:
        key = cells[number], table.cell(cells, "clip"), cells[span.start], cells[span.second]
        _, first = selections.setdefault(key, (line, cells))
        first[:] = [kept or cell for kept, cell in zip(first, cells, strict=True)]
    repeats = len(table.rows) - len(selections)
    context.note("Selections repeated for another view, counted once", count=repeats)
    table.rows = list(selections.values())
    offset = table.column("file offset s")
    table.spent |= {c for c in (number, table.column("view"), offset) if c is not None}
    intervals = span_intervals(table, span, context)
    if "clip" in table.roles and offset is not None:
        for (line, cells), own in zip(
            table.rows, column_seconds(table, offset, context), strict=True
        ):
            if line in intervals and cells[offset]:
                start, end = intervals[line]
                intervals[line] = own, round(own + end - start, 9)
    return intervals
