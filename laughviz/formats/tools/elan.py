"""ELAN's .eaf. Top-level tiers hold the marks; one-to-one child tiers hold their attributes."""

import re
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from laughviz.formats.rows import Rows, numbered_apart
from laughviz.formats.sources import InputFile
from laughviz.formats.tools import Tool
from laughviz.formats.tools._shared import (
    PLACE,
    Record,
    attribute,
    laid_out_by,
    parse_xml,
    rows_of,
)
from laughviz.formats.vocabulary import file_name
from laughviz.formats.writers.eaf import DURATION, SEAL, SIMULATED

_OWNER = "tier annotator"


def _read(file: InputFile, text: str) -> list[Rows] | None:
    if file.extension != "eaf" and "<ANNOTATION_DOCUMENT" not in text[:1000]:
        return None
    root = parse_xml(text, "ANNOTATION_DOCUMENT", TOOL.name)
    properties = {item.get("NAME"): item.text for item in root.iterfind("HEADER/PROPERTY")}
    media = next((item.attrib for item in root.iterfind("HEADER/MEDIA_DESCRIPTOR")), {})
    url = media.get("MEDIA_URL") or media.get("RELATIVE_MEDIA_URL", "")
    clip = {
        "media": file_name(url if SEAL in properties else unquote(url)),  # ours are never encoded
        "duration": properties.get(DURATION),
    }
    with laid_out_by(TOOL.name):
        origin = float(media.get("TIME_ORIGIN") or 0)
        slots = {
            slot.get("TIME_SLOT_ID"): float(time) + origin
            for slot in root.iterfind("TIME_ORDER/TIME_SLOT")
            if (time := slot.get("TIME_VALUE"))
        }
    if origin:
        file.note("Files whose times were moved by their media's offset", f"{origin / 1000:g} s")
    tops = [t for t in root.iterfind("TIER") if not t.get("PARENT_REF") and not _is_elans_own(t)]
    names = numbered_apart([tier.get("TIER_ID") or "tier" for tier in tops])
    records: list[Record] = []
    by_id: dict[str | None, Record] = {}
    for name, tier in zip(names, tops, strict=True):
        about = clip | {
            PLACE: f"tier {name!r}",
            "tier": name,
            _OWNER: tier.get("ANNOTATOR", "").strip(),
            "participant": tier.get("PARTICIPANT", "").strip(),
        }
        records += _marks(file, tier, about, slots, by_id) or [about]
    _read_children(file, root, by_id)
    rows = rows_of(file, TOOL.name, records or [clip | {PLACE: "the header"}], "ms")
    rows.maybe_annotator = (_OWNER,) if _OWNER in rows.columns else ()
    rows.metadata = {"simulated": True} if properties.get(SIMULATED) == "true" else {}
    return [rows]


def _is_elans_own(tier: Element) -> bool:
    return tier.get("TIER_ID") == "default" and not len(tier) and tier.get("ANNOTATOR") != "default"


def _marks(
    file: InputFile,
    tier: Element,
    about: Record,
    slots: dict[str | None, float],
    by_id: dict[str | None, Record],
) -> list[Record]:
    marks = []
    for annotation in tier.iter("ALIGNABLE_ANNOTATION"):
        start = slots.get(annotation.get("TIME_SLOT_REF1"))
        end = slots.get(annotation.get("TIME_SLOT_REF2"))
        if start is None or end is None:
            file.note("ELAN annotations with no time, left out", about[PLACE])
            continue
        key = annotation.get("ANNOTATION_ID")
        by_id[key] = mark = about | {
            PLACE: f"{about[PLACE]}, annotation {key}",
            "start": start,
            "end": end,
            "label": annotation.findtext("ANNOTATION_VALUE"),
        }
        marks.append(mark)
    return marks


def _read_children(file: InputFile, root: Element, marks: dict[str | None, Record]) -> None:
    """Give each mark the values of its one-to-one child tiers, and of theirs in turn."""
    constraints = {
        kind.get("LINGUISTIC_TYPE_ID"): kind.get("CONSTRAINTS")
        for kind in root.iterfind("LINGUISTIC_TYPE")
    }
    children: dict[str, list[Element]] = {}
    for tier in root.iterfind("TIER"):
        children.setdefault(tier.get("PARENT_REF", ""), []).append(tier)
    parents = [tier.get("TIER_ID", "") for tier in children.pop("", [])]
    left_out = []
    for parent in parents:  # grows as children turn out to be attributes
        for tier in children.pop(parent, []):
            values = {item.get("ANNOTATION_REF"): item for item in tier.iter("REF_ANNOTATION")}
            constraint = constraints.get(tier.get("LINGUISTIC_TYPE_REF"))
            if constraint not in ("Symbolic_Association", None) or len(values) < len(tier):
                left_out.append(tier)
                continue
            parents.append(tier.get("TIER_ID", ""))
            name = attribute(_without_parent(parents[-1], parent))
            for key, value in values.items():
                if (mark := marks.get(key)) is not None:
                    marks[value.get("ANNOTATION_ID")] = mark
                    mark[name] = value.findtext("ANNOTATION_VALUE")
    for tier in left_out + [tier for rest in children.values() for tier in rest]:
        what = "Annotations on child tiers that subdivide a mark, left out"
        file.note(what, f"tier {tier.get('TIER_ID')!r}", len(tier))


def _without_parent(tier: str, parent: str) -> str:
    """The same attribute has a tier for each parent.

    >>> _without_parent("intensity@A1", "A1"), _without_parent("A2-intensity", "A2")
    ('intensity', 'intensity')
    """
    if tier.endswith(f"@{parent}"):
        return tier.removesuffix(f"@{parent}")
    escaped = re.escape(parent)
    return re.sub(rf"^{escaped}[\W_]+|[\W_]+{escaped}$|@[^@]*$", "", tier) or tier


TOOL = Tool("ELAN", extensions=("eaf",), from_text=_read)
