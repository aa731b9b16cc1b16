"""ELAN's .eaf. Top-level tiers hold the marks; one-to-one child tiers hold their attributes."""

import re
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from laughviz.formats.rows import numbered_apart
from laughviz.formats.sources import InputFile
from laughviz.formats.tools._tool import OFFSET, PLACE, Found, Record, Tool, attribute, parse_xml
from laughviz.formats.vocabulary import file_name
from laughviz.formats.writers.eaf import DURATION, SEAL, SIMULATED

_TIER_FIELDS = {"ANNOTATOR": "tier annotator", "PARTICIPANT": "participant"}


def _read(file: InputFile, text: str) -> Found:
    if file.extension != "eaf" and "<ANNOTATION_DOCUMENT" not in text[:1000]:
        return None
    root = parse_xml(text, "ANNOTATION_DOCUMENT")
    properties = {item.get("NAME"): item.text for item in root.iterfind("HEADER/PROPERTY")}
    media = next((item.attrib for item in root.iterfind("HEADER/MEDIA_DESCRIPTOR")), {})
    url = media.get("MEDIA_URL") or media.get("RELATIVE_MEDIA_URL", "")
    clip: Record = {
        PLACE: "the header",
        OFFSET: -float(media.get("TIME_ORIGIN") or 0) / 1000,
        "media": file_name(url if SEAL in properties else unquote(url)),  # ours are never encoded
        "duration": properties.get(DURATION),
    }
    slots = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")}
    tops = [t for t in root.iterfind("TIER") if not t.get("PARENT_REF") and not _is_elans_own(t)]
    records: list[Record] = []
    by_id: dict[str | None, Record] = {}
    for name, tier in zip(numbered_apart([t.attrib["TIER_ID"] for t in tops]), tops, strict=True):
        about = clip | {PLACE: f"tier {name!r}", "tier": name}
        about |= {key: tier.get(field, "").strip() for field, key in _TIER_FIELDS.items()}
        count = len(records)
        for item in tier.iter("ALIGNABLE_ANNOTATION"):
            start, end = (
                slots.get(item.get(edge)) for edge in ("TIME_SLOT_REF1", "TIME_SLOT_REF2")
            )
            if not (start and end):
                file.note("ELAN annotations with no time, left out", about[PLACE])
                continue
            mark = {"start": start, "end": end, "label": item.findtext("ANNOTATION_VALUE")}
            key = item.get("ANNOTATION_ID")
            by_id[key] = about | mark | {PLACE: f"{about[PLACE]}, annotation {key}"}
            records.append(by_id[key])
        records += [about] * (len(records) == count)
    _read_children(file, root, by_id)
    rows = TOOL.rows(file, records or [clip], "ms")
    rows.metadata = {"simulated": True} if properties.get(SIMULATED) == "true" else {}
    return rows


def _is_elans_own(tier: Element) -> bool:
    return tier.get("TIER_ID") == "default" and not len(tier) and tier.get("ANNOTATOR") != "default"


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
    escaped, ours = re.escape(parent), tier.removesuffix(f"@{parent}")
    return ours if ours != tier else re.sub(rf"^{escaped}[\W_]+|[\W_]+{escaped}$|@[^@]*$", "", tier)


TOOL = Tool("ELAN", extensions=("eaf",), from_text=_read, maybe_annotator="tier annotator")
