"""Read tables of marks: CSV, TSV, XLSX, and the exports of the tools that write them."""

from laughviz.base.errors import LaughvizError
from laughviz.formats.columns import (
    ELAN_EXPORT,
    Table,
    cell_at,
    header_position,
    is_header,
    table_with_header,
    unmapped,
)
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
from laughviz.formats.grid import Grid, text_grid, workbook_grids
from laughviz.formats.headerless import table_without_header
from laughviz.formats.table_times import (
    clip_durations,
    column_seconds,
    data_rows,
    fill_down,
    raven_intervals,
    refuse_unsaved,
    same_within_clips,
    span_intervals,
)
from laughviz.formats.vocabulary import (
    CLIP_DETAILS,
    file_name,
    find_roles,
    plain,
    sounds_like_clip,
    sounds_like_layer,
)
from laughviz.formats.writers.csv_out import OWN_COLUMNS
from laughviz.formats.writers.spreadsheet import KIND_COLUMN


def read_text_table(text: str, context: Context) -> Document:
    grid = text_grid(text, lambda cells: is_header(cells, context.options.fields))
    return _read_grid(grid, context)


def read_workbook(data: bytes, context: Context) -> Document:
    """Every sheet that holds marks. Of several, each is the clip or annotator that rows omit."""
    grids = [grid for grid in workbook_grids(data) if grid.rows]
    used = [grid for grid in grids if header_position(grid, context) is not None] or grids[:1]
    if not used:
        raise NoAnnotations("the workbook is empty.")
    for grid in grids:
        context.note(
            "Sheets with no header of times left out",
            grid.sheet,
            count=not any(grid is own for own in used),
        )
    sheets = {grid.sheet: _read_grid(grid, context) for grid in used}
    of_marks = [sheet for sheet in sheets.values() if sheet.format != DURATIONS]
    marked = [sheet for sheet in of_marks if sheet.tracks]
    document = Document(context.source, "XLSX" if of_marks else DURATIONS)
    document.marks_only = all(sheet.marks_only for sheet in marked)
    for name, sheet in sheets.items():
        if len(of_marks) > 1 and sheet in of_marks:
            _name_after_sheet(sheet, name, among_marked=len(marked) > 1)
        document.tracks += sheet.tracks
        document.lists_clips |= sheet.lists_clips
        document.metadata |= sheet.metadata
        document.fields = tuple(dict.fromkeys(document.fields + sheet.fields))
        for clip, details in sheet.clips.items():
            document.clips.setdefault(clip, {}).update(details)
    return document


def _name_after_sheet(sheet: Document, name: str, *, among_marked: bool) -> None:
    if sounds_like_clip(name) and not sheet.lists_clips:
        # A clip's sheet with a header alone is "found nothing", if it needs no names of people.
        if not sheet.tracks and "annotator" not in find_roles(sheet.fields, {}):
            sheet.tracks.append(Track())
        sheet.name_clip(name)
    elif among_marked and not sheet.names_clips and any(t.annotator for t in sheet.tracks):
        sheet.name_clip(name)
    elif among_marked:
        for track in (t for t in sheet.tracks if t.annotator is None and t.tier is None):
            track.tier = name
            track.tier_owner = None if sounds_like_layer(name) else name
    for track in sheet.tracks:
        track.strand += (name,)


def _read_grid(grid: Grid, context: Context) -> Document:
    table = table_with_header(grid, context) or table_without_header(grid, context)
    document = Document(context.source, table.format, fields=tuple(table.names))
    document.lists_clips = "clip" in table.roles
    _take_own_columns(table, document)
    refuse_unsaved(table)
    table.rows = list(data_rows(table, context, tidy=not document.is_ours))
    if table.spans:
        fill_down(table, context)
        _read_marks(table, document, context)
        return document
    # With no times of marks, it can still be a table of clips and their durations.
    column = table.roles.get("duration", table.roles.get("length"))
    clips = [table.cell(cells, "clip") for _, cells in table.rows]
    if column is None or not all(clips) or len(set(clips)) < len(clips):
        raise unmapped(table.names, table.rows)
    document.format = DURATIONS
    for clip, duration in zip(clips, column_seconds(table, column, context), strict=True):
        document.clips[clip] = {"duration": duration or None}
    return document


def _take_own_columns(table: Table, document: Document) -> None:
    """The columns that `csv_out` adds. With them, times are known to be in seconds."""
    if (column := table.column(KIND_COLUMN)) is not None:
        table.spent.add(column)
    for name, allowed in OWN_COLUMNS.items():
        column = table.column(name)
        if column is None or not table.spans or not table.rows:
            continue
        values = {cell_at(cells, column).lower() for _, cells in table.rows}
        if name == "simulated" and values - {""} == allowed:
            document.metadata["simulated"] = True
        elif name == "outcome" and values <= allowed:
            document.is_ours = True
        else:
            continue
        table.spent.add(column)
        table.units[table.spans[0].start] = table.units.get(table.spans[0].start) or "s"


def _read_marks(table: Table, document: Document, context: Context) -> None:
    if table.format == "Raven":
        times = [raven_intervals(table, context)]
    else:
        times = [span_intervals(table, span, context) for span in table.spans]
    durations = clip_durations(table, times[0], context)
    details, attributes = _other_columns(table, context)
    tracks: dict[tuple[str | None, ...], Track] = {}
    has_blank_row = False
    for (line, cells), duration in zip(table.rows, durations, strict=True):
        is_timed = any(line in intervals for intervals in times)
        clip, annotator = _names(table, line, cells, is_timed=is_timed)
        if not is_timed and not (clip if document.lists_clips else annotator):
            context.note("Rows with no times and no name left out", table.grid.place(line))
            continue
        about = document.clips.setdefault(clip, {})
        about |= {name: cells[column] for column, name in details.items() if cells[column]}
        about |= {"duration": max(duration, about.get("duration", 0))} if duration else {}
        if "annotator" in table.roles and annotator is None:
            continue
        for span, intervals in zip(table.spans, times, strict=True):
            interval = intervals.get(line)
            if interval is None and is_timed and not span.annotator:
                continue
            has_blank_row |= interval in (None, (0, 0))
            for tier, mark in _marks(table, cells, attributes):
                key = clip, span.annotator or annotator, tier, table.cell(cells, "pass")
                if key not in tracks:
                    tracks[key] = Track(*key[:2], tier=tier, order=pass_order(key[3]))
                if interval:
                    tracks[key].marks.append(mark | {"start": interval[0], "end": interval[1]})
    document.tracks = list(tracks.values())
    has_names = document.lists_clips or "annotator" in table.roles
    document.marks_only = has_names and not has_blank_row and not document.is_ours


def _names(table: Table, line: int, cells: list[str], *, is_timed: bool) -> list[str | None]:
    """A row's clip and annotator."""
    names = [table.cell(cells, role) for role in ("clip", "annotator")]
    for role, name in zip(("clip", "annotator"), names, strict=True):
        if name is None and is_timed and role in table.roles:
            raise LaughvizError(
                f"{table.grid.place(line)}: its {table.names[table.roles[role]]!r} is blank. "
                f"Name the {role} on every row."
            )
    if names[0] and table.format == ELAN_EXPORT:
        names[0] = file_name(names[0]).removesuffix(".eaf")
    return names


def _marks(
    table: Table, cells: list[str], attributes: dict[int, str]
) -> list[tuple[str | None, Mark]]:
    """What a row says of its mark besides the times, and on which tier."""
    filled = {name: cells[column] for column, name in attributes.items() if cells[column]}
    if _has_tier_columns(table):
        filled = filled or {next(iter(attributes.values()), "tier"): ""}
        return [(tier, dict(text_to_mark(text))) for tier, text in filled.items()]
    return [
        (table.cell(cells, "tier"), {**filled, **text_to_mark(table.cell(cells, "label") or "")})
    ]


def _has_tier_columns(table: Table) -> bool:
    """ELAN's export with a header has a column for each tier."""
    return table.format == ELAN_EXPORT and "tier" not in table.roles


def _other_columns(table: Table, context: Context) -> tuple[dict[int, str], dict[int, str]]:
    """The columns that describe the clip, and those that describe the mark, with their names."""
    roles = ["clip", "annotator", "tier", "pass", "duration"]
    roles += [] if _has_tier_columns(table) else ["label"]
    used = table.spent | {table.roles.get(role) for role in roles}
    details, attributes = {}, {}
    for column, name in enumerate(table.names):
        if column in used:
            continue
        is_known = name.startswith("clip.") or plain(name) in CLIP_DETAILS
        is_known &= not _has_tier_columns(table)
        if is_known and same_within_clips(table, [cells[column] for _, cells in table.rows]):
            details[column] = name.removeprefix("clip.")
        elif column == table.roles.get("score") and context.predicting:
            attributes[column] = "score"
        else:
            name = name.removeprefix("mark.")
            attributes[column] = f"{name} (column)" if name in ("start", "end", "label") else name
    return details, attributes
