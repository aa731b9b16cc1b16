"""What a tool's module declares, and how the records that it reads become rows."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

import numpy as np

from laughviz.base.errors import LaughvizError
from laughviz.formats.grid import Grid
from laughviz.formats.rows import Cells, Rows, as_columns, named_as_roles
from laughviz.formats.sources import InputFile
from laughviz.formats.times import to_seconds
from laughviz.formats.vocabulary import meaning

# A row by role and attribute. With no times it says "found nothing". It may also have these keys:
Record = dict[str, Any]
PLACE = "@place"  # where it stands in its file: a line's number, or words
UNIT = "@unit"  # of its times, if not seconds; "" if the file does not say
OFFSET = "@offset"  # the time on its clock, in seconds, at which the recording starts
FAULT = "@fault"  # why it cannot be used

Found = Iterable[Record] | Rows | None  # None: the file is not this tool's

_NAMES = ("clip", "annotator", "round", "tier", "subject", "label", "media")
_ROLES = (*_NAMES, "start", "end", "length", "duration", "fps")


@dataclass(frozen=True)
class Tool:
    """A file is offered to every tool as bytes, then as text, then as JSON or a grid of cells."""

    name: str
    extensions: tuple[str, ...] = ()  # in lower case: what is read in a folder, besides tables
    may_be_empty: tuple[str, ...] = ()  # extensions whose empty file means "found nothing"
    from_bytes: Callable[[InputFile, bytes], Found] | None = None
    from_text: Callable[[InputFile, str], Found] | None = None
    from_json: Callable[[InputFile, Any], Found] | None = None
    from_grid: Callable[[InputFile, Grid], Found] | None = None
    is_last_resort: bool = False  # it knows its files by their shape alone, so others go first
    maybe_annotator: str = ""  # this and the next two are as in `Rows`
    is_complete: bool = False
    fps_hint: str = ""

    def offer(self, hook: str, file: InputFile, content: Any) -> list[Rows] | None:
        """Readers trust a file to have their tool's layout. One that has not is refused here."""
        try:
            found = read(file, content) if (read := getattr(self, hook)) else None
            if found is None or isinstance(found, Rows):
                return None if found is None else [found]
            by_unit = defaultdict(list)
            for record in found:
                by_unit[record.pop(UNIT, "s")].append(record)
            return [self.rows(file, own, unit) for unit, own in (by_unit or {"s": []}).items()]
        except LaughvizError:
            raise
        except (LookupError, TypeError, AttributeError, ValueError, OverflowError):
            raise LaughvizError(
                f"a part of it is missing, or not as {self.name} has it. Save or export it again."
            ) from None

    def rows(self, file: InputFile, records: Sequence[Record], unit: str = "s") -> Rows:
        """A key that no record fills is dropped."""
        given = as_columns(records, PLACE, "start", "end")
        columns = {name: cells for name, cells in given.items() if any(map(_is_filled, cells))}
        edges = ("start", "length" if "length" in columns else "end")
        columns |= {edge: given[edge] for edge in edges}
        places, faults, offsets = (columns.pop(key, ()) for key in (PLACE, FAULT, OFFSET))
        if (shift := np.nan_to_num(to_seconds(offsets), posinf=0, neginf=0)).any():
            file.note("Files whose times were moved by their media's offset")
            for edge in {"start", "end"}.intersection(edges):
                columns[edge] = (to_seconds(columns[edge], unit) - shift).round(6).tolist()
            unit = "s"
        return Rows(
            file,
            self.name,
            columns,
            lambda row: f"line {places[row]}" if isinstance(places[row], int) else places[row],
            named_as_roles(*filter(columns.__contains__, _ROLES)),
            dict.fromkeys(edges, unit) | {"duration": "s"} if unit else {},
            maybe_annotator=tuple(columns.keys() & {self.maybe_annotator}),
            is_complete=self.is_complete,
            fps_hint=self.fps_hint,
            faults={row: fault for row, fault in enumerate(faults) if fault},
        )


def _is_filled(cell: object) -> bool:
    return cell is not None and cell != ""


def attribute(name: str) -> str:
    """The key for a field that the tool's user named, which must not pass for a role.

    >>> attribute("intensity"), attribute("video")
    ('intensity', 'mark.video')
    """
    return f"mark.{name}" if name in _ROLES or name[:1] in "@" or meaning(name).role else name


def column_key(name: str) -> str:
    """The same for a column that they added, whose name may still suggest a role."""
    return name if meaning(name).role in ("annotator", "label", "score") else attribute(name)


def records_in(rows: Rows, columns: Mapping[str, Cells]) -> Iterator[Record]:
    """The filled cells of a table's renamed columns, row by row. The column "" is left out."""
    for row, cells in enumerate(zip(*columns.values(), strict=True)):
        filled = {key: cell for key, cell in zip(columns, cells, strict=True) if key and cell != ""}
        yield filled | {PLACE: rows.place(row), FAULT: rows.faults.get(row)}


def under_headings(rows: Rows, headings: Mapping[str, str]) -> Rows:
    """Give the roles' columns the headings by which the tool's user knows them."""
    own = {role: headings.get(role, role) for role in rows.roles}
    rows.columns = {own.get(key, key): cells for key, cells in rows.columns.items()}
    rows.roles, rows.units = own, {own.get(key, key): unit for key, unit in rows.units.items()}
    return rows


def code_keys(names: Iterable[str]) -> dict[str, str]:
    """The key for each of a tier's codes. A code that stands alone is the label."""
    keys = {name: "label" if name == "label" else attribute(name) for name in names}
    is_lone = len(keys) == 1 and meaning(min(keys)).role != "annotator"
    return dict.fromkeys(keys, "label") if is_lone else keys


def objects(record: Mapping[str, Any], *keys: str) -> list[Record]:
    """The JSON objects in the lists under these keys."""
    lists = (record[key] for key in keys if isinstance(record.get(key), list))
    return [item for items in lists for item in items if isinstance(item, dict)]


def has_keys(content: Any, *keys: str) -> bool:
    return isinstance(content, dict) and content.keys() >= set(keys)


def parse_xml(text: str, root: str) -> ElementTree.Element:
    if "<!ENTITY" in text:
        raise LaughvizError("it declares XML entities, which are never expanded. Save it again.")
    try:
        element = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise LaughvizError(f"this is not valid XML ({error}). Save it again.") from None
    if element.tag != root:
        raise LaughvizError(f"this XML does not start with <{root}>. Give the tool's own file.")
    return element
