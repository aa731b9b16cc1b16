"""A grid of cells as rows with named columns, less what people add above and among them."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from laughviz.formats.grid import UNSAVED, Grid, has_times, names_times
from laughviz.formats.rows import TABLE, Cells, NoAnnotations, Rows, named_as_roles, numbered_apart
from laughviz.formats.sources import InputFile
from laughviz.formats.times import is_blank, is_time
from laughviz.formats.vocabulary import is_media, meaning, roles_by_name
from laughviz.formats.writers.csv_out import OWN_COLUMNS, ROUND_COLUMN
from laughviz.formats.writers.spreadsheet import KIND_COLUMN

HEADING = "heading"  # the column that says which of a wide table's pairs of times a row was

_TOTAL = re.compile(r"(?:(?:grand |sub)?totals?|sum|mean|average) ?:?", re.IGNORECASE)
_REMARK = re.compile(r"#[#\s]|#$|```|//")
_NUMBERED = re.compile(r"(?:(?:laugh(?:ter)?|event|segment|mark)? ?\d+)?")
_OWN_ROLES = named_as_roles("clip", "annotator", "start", "end", "label", "outcome") | {
    "duration": "clip.duration",
    "media": "clip.media",
    "round": ROUND_COLUMN,
}


def table_rows(file: InputFile, grid: Grid, header: int | None, format: str = TABLE) -> Rows:
    """The rows under a header. With none, all rows, in the columns "1", "2" and so on."""
    first = 0 if header is None else header + 1
    if header is None:
        names = [str(number + 1) for number in range(max(map(len, grid.rows), default=0))]
    else:
        file.note("Rows above the header left out", grid.place(0), count=header)
        names = [name.lstrip("# ") or str(n) for n, name in enumerate(grid.rows[header], 1)]
    kept: Sequence[int] = range(first, len(grid.rows))
    body = grid.rows[first:]
    is_ours = set(names) >= {"clip", "annotator", "outcome"}
    if not is_ours and (added := _added_rows(file, grid, header)):
        kept = [row for row in kept if row not in added]
        body = [grid.rows[row] for row in kept]
    cells: list[Cells] = list(zip_longest(*body, fillvalue=""))
    cells += [[""] * len(body)] * (len(names) - len(cells))
    columns = dict(zip(numbered_apart(names), cells, strict=False))
    rows = Rows(file, format, columns, lambda row: grid.place(kept[row]), part=grid.sheet)
    for row, own in enumerate(body if len(cells) > len(names) else ()):
        if any(own[len(names) :]) and grid.separator == ",":
            rows.faults[row] = (
                f"it has {len(own)} cells, and the header {len(names)}. "
                "Put cells with a comma in quotes, or separate the cells with semicolons."
            )
        elif any(own[len(names) :]):
            file.note("Rows with cells beyond the header, cut short", rows.place(row))
    return rows


def take_rows(rows: Rows, kept: Sequence[int]) -> None:
    """Keep these rows, in this order. One may be taken twice."""
    place, faults = rows.place, rows.faults
    rows.columns = {name: [cells[row] for row in kept] for name, cells in rows.columns.items()}
    rows.place = lambda row: place(kept[row])
    rows.faults = {new: faults[old] for new, old in enumerate(kept) if old in faults}


def read_table(file: InputFile, grid: Grid) -> Rows:
    """A table in nobody's layout but its author's."""
    if grid.header is None:
        return _without_header(file, grid)
    rows = table_rows(file, grid, grid.header)
    rows.columns.pop(KIND_COLUMN, None)
    roles = roles_by_name(rows.columns)
    if "1" in rows.columns and all(map(str.isdecimal, rows.columns["1"])):
        del rows.columns["1"]  # row numbers, as pandas and R write them
    if "start" in roles and len(rows):
        _take_units(rows, roles["start"])
        _take_own_columns(rows)
        _fill_down(rows, roles)
        _lengthen(rows, grid.rows[grid.header - 1] if grid.header else [], grid.rows[grid.header])
    return rows


def _added_rows(file: InputFile, grid: Grid, header: int | None) -> set[int]:
    """Comments, repeated headers and totals. Only a row's first cell can make it one."""
    names = [] if header is None else grid.rows[header]
    firsts = [cells[0] or next(filter(None, cells)) for cells in grid.rows]
    odd = {cell for cell in set(firsts) if _REMARK.match(cell) or _TOTAL.fullmatch(cell)}
    odd |= {firsts[header]} if header is not None else set()
    added = set()
    for row in range(0 if header is None else header + 1, len(firsts)):
        if firsts[row] not in odd:
            continue
        cells = grid.rows[row]
        words = [cell for cell in cells if cell and cell != UNSAVED and not is_time(cell)]
        is_apart = row == len(firsts) - 1 or not all(cells)
        if cells == names or (_REMARK.match(firsts[row]) and not has_times(cells)):
            file.note("Comments and repeated headers left out", grid.place(row))
            added.add(row)
        elif _TOTAL.fullmatch(firsts[row]) and len(words) == 1 and is_apart:
            file.note("Rows of totals left out", grid.place(row))
            added.add(row)
    return added


def _without_header(file: InputFile, grid: Grid) -> Rows:
    first = next((row for row, cells in enumerate(grid.rows) if has_times(cells)), None)
    if first is None or (grid.separator == " " and not _has_adjacent_times(grid.rows[first])):
        raise NoAnnotations(
            "it has no row with a start and an end. Give a table such as clip,annotator,start,end."
        )
    # Above the first times, a row with none is a title, unless it reads like a clip's name.
    lists_media = is_media(grid.rows[first][0])
    titles = {
        row
        for row, cells in enumerate(grid.rows[:first])
        if not any(map(is_time, cells))
        and (not is_media(cells[0]) if lists_media else " " in cells[0] or not file.predicting)
    }
    file.note("Rows above the first times left out", grid.place(0), count=len(titles))
    kept = [row for row in range(len(grid.rows)) if row not in titles]
    body = [grid.rows[row] for row in kept]
    if grid.separator == " " and has_times(grid.rows[first][:2]):
        body = [[*cells[:2], " ".join(cells[2:])] for cells in body]  # a label of several words
    lines = [grid.lines[row] for row in kept]
    return table_rows(file, Grid(body, lines, grid.separator, grid.sheet), None)


def _has_adjacent_times(cells: list[str]) -> bool:
    return any(map(has_times, pairwise(cells)))


def _take_units(rows: Rows, start: str) -> None:
    """A second row of headings may give the units."""
    first = {name: cells[0] for name, cells in rows.columns.items()}
    if meaning(first[start]).unit and not any(map(is_time, first.values())):
        rows.units = {name: unit for name, cell in first.items() if (unit := meaning(cell).unit)}
        take_rows(rows, range(1, len(rows)))


def _take_own_columns(rows: Rows) -> None:
    """The columns that `csv_out` adds. With them, times are known to be in seconds."""
    names = set(rows.columns)
    for name, allowed in OWN_COLUMNS.items():
        if name not in names or not {""} < {"", *map(str.lower, set(rows.columns[name]))} <= {
            "",
            *allowed,
        }:
            continue
        rows.units = dict.fromkeys(("start", "end", "clip.duration"), "s") | rows.units
        if name == "outcome":
            rows.is_ours = rows.is_complete = True
            rows.roles = {role: column for role, column in _OWN_ROLES.items() if column in names}
        else:
            rows.metadata[name] = True
            del rows.columns[name]


def _fill_down(rows: Rows, roles: dict[str, str]) -> None:
    """Names that are written only where they change, as in merged cells, go on every row."""
    changes: set[int] = set()
    for role in ("clip", "annotator") if not rows.is_ours else ():
        cells = list(rows.columns.get(roles.get(role, ""), ()))
        if not cells or (
            all(cells)
            and (role == "annotator" or all(rows.columns.get(roles.get("annotator", ""), ())))
        ):
            continue
        named = list(pairwise((row, cell) for row, cell in enumerate(cells) if cell))
        starts = rows.columns[roles["start"]]
        gaps = sum(not cell and is_time(start) for cell, start in zip(cells, starts, strict=True))
        if gaps > 1 and all(a != b or row in changes for (_, a), (row, b) in named):
            for row in range(1, len(cells)):
                if not cells[row] and cells[row - 1] and row not in changes:
                    cells[row] = cells[row - 1]
                    rows.file.note(f"Rows with no {role}, given the one above", rows.place(row))
            rows.columns[roles[role]] = cells
        changes = {row for (_, a), (row, b) in named if a != b}


def _lengthen(rows: Rows, above: list[str], header: list[str]) -> None:
    """Give each pair of times in a wide table a row of its own, with the pair's heading."""
    names = list(rows.columns)
    over = dict(
        zip(names, above[header.index(names[0]) if names[0] in header else 0 :], strict=False)
    )
    unit = meaning(roles_by_name(names)["start"]).unit
    starts, ends = (
        {meaning(n).rest: n for n in names if (meaning(n).role, meaning(n).unit) == (edge, unit)}
        for edge in ("start", "end")
    )
    pairs = {r: (starts[r], ends[r]) for r in starts if r in ends}
    numbered = [rest for rest in pairs if _NUMBERED.fullmatch(rest)]
    named = [rest for rest in pairs if rest not in ("clip", "window", "video")]
    pairs = {rest: pairs[rest] for rest in numbered or named}
    if len(pairs) < 2 or rows.is_ours:
        return
    headings = [
        over.get(start, "") if numbered else _spelt_as_in(start, rest)
        for rest, (start, _) in pairs.items()
    ]
    has_headings = all(headings) and len(set(headings)) == len(headings) and not names_times(above)
    times = [[rows.columns.pop(name) for name in pair] for pair in pairs.values()]
    taken = [
        (row, pair)
        for row in range(len(times[0][0]))
        for pair, (start, end) in enumerate(times)
        if has_headings or not pair or not (is_blank(start[row]) and is_blank(end[row]))
    ]
    take_rows(rows, [row for row, _ in taken])
    for side, edge in enumerate(("start", "end")):
        rows.columns[edge] = [times[pair][side][row] for row, pair in taken]
        rows.roles[edge] = edge
        rows.units |= {edge: unit} if unit else {}
    if has_headings:
        rows.columns[HEADING] = [headings[pair] for _, pair in taken]


def _spelt_as_in(name: str, words: str) -> str:
    found = re.search(r"[\W_]*".join(map(re.escape, words.split())), name, re.IGNORECASE)
    return found[0] if found else words
