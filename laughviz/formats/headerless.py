"""Which column holds what in a table with no header: Audacity's, DCASE's and ELAN's layouts."""

import statistics
from dataclasses import replace

from laughviz.base.errors import LaughvizError
from laughviz.base.limits import MAX_FIELDS
from laughviz.formats.columns import (
    ELAN_EXPORT,
    Span,
    Table,
    cell_at,
    find_spans,
    take_annotator_column,
    take_eaf_columns,
    unmapped,
)
from laughviz.formats.document import Context, NoAnnotations
from laughviz.formats.grid import SAMPLE_ROWS, Grid
from laughviz.formats.options import ReadOptions
from laughviz.formats.times import is_blank, is_time, is_timecode, is_whole, to_seconds
from laughviz.formats.vocabulary import find_roles, is_media

_NO_TIMES = "it has no row with a start and an end. Give a table such as clip,annotator,start,end."
_FRAME_SLACK = 0.25  # how far a timecode may be off, read at another television system's rate


def table_without_header(grid: Grid, context: Context) -> Table:
    # Audacity puts a label's frequencies on a line of their own, after a backslash.
    rows = [row for row in grid.rows if row[1][0] != "\\"]
    context.note("Frequency ranges left out", count=len(grid.rows) - len(rows))
    timed = [cells for _, cells in rows if sum(map(is_time, cells[:MAX_FIELDS])) >= 2]
    if not timed:
        if rows and "start" in find_roles(rows[0][1][:MAX_FIELDS], {}) and len(rows[0][1]) > 1:
            raise unmapped(rows[0][1], rows[1:])
        # A row that starts with a time is a damaged label, which must not pass for a read-me.
        is_damaged = grid.separator == "\t" and any(is_time(cells[0]) for _, cells in rows[:1])
        raise (LaughvizError if is_damaged else NoAnnotations)(_NO_TIMES)
    sample = timed[:SAMPLE_ROWS]
    width = min(max(map(len, timed)), MAX_FIELDS)
    times = [
        c for c in range(width) if sum(is_time(cell_at(r, c)) for r in sample) * 2 > len(sample)
    ]
    first = next(position for position, (_, cells) in enumerate(rows) if cells is timed[0])
    for _, cells in rows[:first]:
        given = [cell_at(cells, column) for column in times]
        if len(given) > 1 and not any(is_blank(cell) or is_time(cell) for cell in given):
            raise unmapped(cells, rows[first:])
    names = [f"column {number}" for number in range(1, width + 1)]
    table = Table(grid, "Table", names, rows, {}, [])
    mapping = {
        role: f"column {name}" if name.isdecimal() else name
        for role, name in context.options.fields.items()
    }
    table.roles = {role: names.index(name) for role, name in mapping.items() if name in names}
    if "start" in table.roles:
        table.spans = find_spans(table, mapping)
    else:
        _guess_columns(table, sample, times, context)
    table.spent |= {table.spans[0].start, table.spans[0].second}
    start, clip = table.spans[0].start, table.roles.get("clip")
    is_media_list = clip is not None and is_media(cell_at(timed[0], clip))

    def is_title(cells: list[str]) -> bool:
        """Above the first times, a row with none is a title, unless it reads like a clip's name."""
        if any(is_time(cell_at(cells, column)) for column in (start, table.spans[0].second)):
            return False
        return clip is None or (not is_media(cells[0]) if is_media_list else " " in cells[0])

    titles = [(line, cells) for line, cells in rows[:first] if is_title(cells)]
    for line, _ in titles:
        context.note("Rows above the first times left out", grid.place(line))
    table.rows = [row for row in rows[:first] if row not in titles] + rows[first:]
    if grid.separator == " " and table.roles.get("label") == start + 2:
        table.rows = [(n, [*row[: start + 2], " ".join(row[start + 2 :])]) for n, row in table.rows]
    return table


def _guess_columns(
    table: Table, sample: list[list[str]], times: list[int], context: Context
) -> None:
    """Audacity: start, end, label. DCASE: file, [scene], onset, offset, label. ELAN: tier, …"""
    # Columns are only compared here, so any rate that both PAL and NTSC fit will do.
    options = replace(context.options, fps=max(context.options.fps or 0, 30))
    values = {column: _numbers(sample, column, options) for column in times}

    def share(test: list[bool]) -> float:
        return sum(test) / len(test)

    def repeats(a: int, b: int) -> bool:
        """ELAN can write each time in several forms, side by side."""
        pairs = list(zip(values[a], values[b], strict=True))
        slack = _FRAME_SLACK if is_timecode(cell_at(sample[0], b)) else 0.002
        scales = (1, 0.001, 1000) if slack == _FRAME_SLACK else (1, 0.001)
        close = [any(abs(x / k - y) < slack / min(k, 1) for k in scales) for x, y in pairs]
        return share(close) > 0.9 and any(cell_at(r, a) != cell_at(r, b) for r in sample)

    def gives_length(start: int, end: int) -> bool:
        """Whether the next column is their difference, which leaves no doubt about the pair."""
        column = 2 * end - start
        slack = _FRAME_SLACK if is_timecode(cell_at(sample[0], start)) else 0.0021
        rows = zip(values[start], values[end], _numbers(sample, column, options), strict=True)
        fits = [abs(y - x - length) < slack for x, y, length in rows if length > 0]
        return share(fits) > 0.9 if fits else False

    candidates = []
    for start in times:
        end = start + 1
        while end in values and end + 1 in values and repeats(start, end):
            end += 1
        if end in values:
            ordered = share([x <= y for x, y in zip(values[start], values[end], strict=True)])
            whole = all(is_whole(cell_at(row, c)) for row in sample for c in (start, end))
            names_rows = (
                not whole
                and start == 0
                and end + 1 in values
                and all(is_whole(row[0]) for row in sample)
                and not all(is_whole(cell_at(row, end + 1)) for row in sample)
            )
            candidates.append(
                (gives_length(start, end), ordered > 0.5, not names_rows, -start, end, whole)
            )
    if not candidates and table.grid.separator == " ":
        raise NoAnnotations(_NO_TIMES)  # a note that has numbers in its sentences
    if not candidates:
        raise unmapped(table.names, table.rows)
    has_length, *_, negated, end, whole = max(candidates)
    start, forms = -negated, end + negated
    after = end + forms * (1 + has_length)
    table.spans, table.spent = [Span(start, end)], set(range(start, after))
    leading = [row[0] for row in sample]
    no_participant = start == 2 and not all(row[1] for row in sample)
    lengths = (y - x for x, y in zip(values[start], values[end], strict=True))
    in_ms = whole and (statistics.median(lengths) >= 50 or (no_participant and has_length))
    has_elans_times = table.grid.separator == "\t" and (
        in_ms or (start == 2 and ":" in sample[0][start])
    )
    is_elan = (
        start in (1, 2)
        and not any(is_media(name) or ("/" in name and not no_participant) for name in leading)
        and (has_length or no_participant or forms > 1 or has_elans_times)
    )
    guessed = {"label": after} if after < len(table.names) else {}
    if is_elan:
        table.format, guessed["tier"] = ELAN_EXPORT, 0
        table.names[1:start] = ["participant"] * (start - 1)
        if in_ms and not context.options.time_unit:
            table.units = {start: "ms", end: "ms"}
        take_eaf_columns(table, sample, context)
    elif start:
        take_annotator_column(table, range(start) if start > 1 else ())
        table.format, guessed["clip"] = "DCASE", int(table.roles.get("annotator") == 0)
        if start > 1 and "annotator" not in table.roles:
            table.names[1] = "scene"
    else:
        table.format = "Audacity"
    if context.predicting and after in values:
        guessed["score"] = guessed.pop("label")
    taken = set(table.roles.values())
    table.roles = {role: c for role, c in guessed.items() if c not in taken} | table.roles


def _numbers(sample: list[list[str]], column: int, options: ReadOptions) -> list[float]:
    def number(cell: str) -> float:
        try:
            return float(cell.replace(",", "."))
        except ValueError:
            try:
                return to_seconds([cell], "s", str, options)[0]
            except LaughvizError:
                return float("nan")

    return [number(cell_at(cells, column)) for cells in sample]
