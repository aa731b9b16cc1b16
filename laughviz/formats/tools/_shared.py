"""What the readers of several tools have in common."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree

from laughviz.base.errors import LaughvizError
from laughviz.formats.rows import Rows, as_columns, named_as_roles
from laughviz.formats.sources import InputFile
from laughviz.formats.vocabulary import meaning

Record = dict[str, Any]

PLACE = "@place"  # a record's key for where it stands: a line's number, or words

_ROLES = ("clip", "annotator", "round", "tier", "subject", "label", "start", "end", "length")
_CLIP_ROLES = ("media", "duration", "fps")


def rows_of(
    file: InputFile, format: str, records: Sequence[Record], unit: str = "s", **facts: Any
) -> Rows:
    """Records whose keys are roles, attributes and `PLACE`. A key that none fills is dropped."""
    columns = as_columns(records, PLACE, "start")
    places = columns.pop(PLACE)
    columns = {
        name: cells
        for name, cells in columns.items()
        if name == "start" or any(cell is not None and cell != "" for cell in cells)
    }
    second = "length" if "length" in columns else "end"
    columns.setdefault(second, [None] * len(records))

    def place(row: int) -> str:
        return f"line {places[row]}" if isinstance(places[row], int) else str(places[row])

    roles = named_as_roles(*(name for name in (*_ROLES, *_CLIP_ROLES) if name in columns))
    units = {"start": unit, second: unit, "duration": "s"} if unit else {}
    return Rows(file, format, columns, place, roles, units, **facts)


def attribute(name: str) -> str:
    """The column for a field that the tool's user named, which must not pass for a role.

    >>> attribute("intensity"), attribute("video")
    ('intensity', 'mark.video')
    """
    is_taken = name in _ROLES or name in _CLIP_ROLES or name == PLACE or meaning(name).role
    return f"mark.{name}" if is_taken else name or "unnamed"


def code_columns(names: Sequence[str]) -> dict[str, str]:
    """The column for each of a tier's codes. A code that stands alone is the label."""
    if len(names) == 1 and meaning(names[0]).role != "annotator":
        return {names[0]: "label"}
    return {name: "label" if name == "label" else attribute(name) for name in names}


def objects(record: Mapping[str, Any], *keys: str) -> list[Record]:
    """The JSON objects in the lists under these keys."""
    lists = (record[key] for key in keys if isinstance(record.get(key), list))
    return [item for items in lists for item in items if isinstance(item, dict)]


@contextmanager
def laid_out_by(tool: str) -> Iterator[None]:
    """Trust a project file to have its tool's layout, and refuse one that turns out not to."""
    try:
        yield
    except LaughvizError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError):
        raise LaughvizError(
            f"a part of it is missing, or not as {tool} writes it. Save it again from {tool}."
        ) from None


def parse_xml(text: str, root: str, tool: str) -> ElementTree.Element:
    if "<!ENTITY" in text:
        raise LaughvizError(
            f"it declares XML entities, which are never expanded. Save it from {tool}."
        )
    try:
        element = ElementTree.fromstring(text.lstrip())
    except (ElementTree.ParseError, ValueError) as error:
        raise LaughvizError(
            f"this is not valid XML ({error}). Save it again from {tool}."
        ) from None
    if element.tag != root:
        raise LaughvizError(f"this XML is not {tool}'s. Give the file that {tool} saved.")
    return element
