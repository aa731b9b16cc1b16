"""ELAN's .eaf. Top-level tiers hold the marks; one-to-one child tiers hold their attributes."""

import re
from collections import Counter
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from laughviz.base.errors import LaughvizError
from laughviz.formats.document import (
    Context,
    Document,
    Mark,
    Track,
    numbered_apart,
    text_to_mark,
)
from laughviz.formats.times import to_duration, to_intervals, to_seconds
from laughviz.formats.vocabulary import file_name
from laughviz.formats.writers.eaf import DURATION, SEAL, SIMULATED


def read_eaf(text: str, context: Context) -> Document:
    try:
        root = fromstring(text.lstrip())
    except DefusedXmlException:
        raise LaughvizError(
            "it declares XML entities, which are never expanded. Save it from ELAN."
        ) from None
    except (ParseError, ValueError) as error:
        raise LaughvizError(f"this is not valid XML ({error}). Save it again from ELAN.") from None
    if root.tag != "ANNOTATION_DOCUMENT":
        raise LaughvizError("this XML is not an ELAN document. Give the .eaf file.")
    document = Document(context.source, "ELAN")
    origin = _read_header(root, document, context)
    slots = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")}
    tiers = root.findall("TIER")
    tops = [tier for tier in tiers if not tier.get("PARENT_REF") and not _is_elans_own(tier)]
    by_id: dict[str | None, Mark] = {}
    for name, tier in zip(
        numbered_apart([t.get("TIER_ID", "") for t in tops], context), tops, strict=True
    ):
        marks = _marks(tier, slots, origin, context)
        by_id |= marks
        owner = tier.get("ANNOTATOR", "").strip() or None
        document.tracks.append(Track(marks=list(marks.values()), tier=name, tier_owner=owner))
    _read_children(root, [tier for tier in tiers if tier.get("PARENT_REF")], by_id, context)
    return document


def _is_elans_own(tier: Element) -> bool:
    return (
        tier.get("TIER_ID") == "default" and len(tier) == 0 and tier.get("ANNOTATOR") != "default"
    )


def _read_header(root: Element, document: Document, context: Context) -> float:
    """Take the clip's details from the header, and return the time of the media at zero."""
    about = document.clips.setdefault(None, {})
    properties = {item.get("NAME"): item.text for item in root.iterfind("HEADER/PROPERTY")}
    if properties.get(DURATION):
        about["duration"] = to_duration(properties[DURATION], "s", DURATION, context.options)
    if properties.get(SIMULATED) == "true":
        document.metadata["simulated"] = True
    media = root.find("HEADER/MEDIA_DESCRIPTOR")
    if media is None:
        return 0.0
    url = media.get("MEDIA_URL") or media.get("RELATIVE_MEDIA_URL") or ""
    name = file_name(url if SEAL in properties else unquote(url))
    about["media"] = name or None
    origin = to_seconds(
        [media.get("TIME_ORIGIN") or 0], "ms", lambda _: "TIME_ORIGIN", context.options
    )[0]
    context.note(
        "Files whose times were moved by their media's offset", f"{origin:g} s", count=origin != 0
    )
    return origin


def _marks(
    tier: Element, slots: dict[str | None, str | None], origin: float, context: Context
) -> dict[str | None, Mark]:
    name = tier.get("TIER_ID")
    timed: list[tuple[Element, str | None, str | None]] = []
    for annotation in tier.iter("ALIGNABLE_ANNOTATION"):
        times = [slots.get(annotation.get(f"TIME_SLOT_REF{edge}")) for edge in (1, 2)]
        if all(times):
            timed.append((annotation, times[0], times[1]))
        else:
            context.note("ELAN annotations with no time, left out", f"tier {name!r}")
    intervals = to_intervals(
        [start for _, start, _ in timed],
        [end for _, _, end in timed],
        lambda row: f"tier {name!r}, annotation {timed[row][0].get('ANNOTATION_ID')}",
        context.options,
        units=("ms", "ms"),
    )
    marks: dict[str | None, Mark] = {}
    for (annotation, *_), (start, end) in zip(timed, intervals, strict=True):
        key = annotation.get("ANNOTATION_ID")
        marks[key if key not in marks else f"{key} {len(marks)}"] = {
            "start": round(start + origin, 6),
            "end": round(end + origin, 6),
            **text_to_mark(annotation.findtext("ANNOTATION_VALUE") or ""),
        }
    return marks


def _read_children(
    root: Element, tiers: list[Element], marks: dict[str | None, Mark], context: Context
) -> None:
    """Give each mark the values of its one-to-one child tiers, and of theirs in turn."""
    constraints = {
        kind.get("LINGUISTIC_TYPE_ID"): kind.get("CONSTRAINTS")
        for kind in root.iter("LINGUISTIC_TYPE")
    }
    children: dict[str | None, list[Element]] = {}
    for tier in tiers:
        children.setdefault(tier.get("PARENT_REF"), []).append(tier)
    parents = [tier.get("TIER_ID") for tier in root.findall("TIER") if not tier.get("PARENT_REF")]
    for parent in parents:  # grows as children turn out to be attributes
        for tier in children.pop(parent, []):
            references = list(tier.iter("REF_ANNOTATION"))
            targets = Counter(reference.get("ANNOTATION_REF") for reference in references)
            constraint = constraints.get(tier.get("LINGUISTIC_TYPE_REF"))
            if constraint not in ("Symbolic_Association", None) or len(targets) < len(tier):
                children.setdefault(None, []).append(tier)
                continue
            parents.append(tier.get("TIER_ID"))
            name = _attribute_name(tier.get("TIER_ID", ""), parent or "")
            for reference in references:
                if (mark := marks.get(reference.get("ANNOTATION_REF"))) is not None:
                    marks[reference.get("ANNOTATION_ID")] = mark
                    mark[name] = reference.findtext("ANNOTATION_VALUE") or None
    for tier in (tier for left in children.values() for tier in left):
        what = "Annotations on child tiers that subdivide a mark, left out"
        context.note(what, f"tier {tier.get('TIER_ID')!r}", count=len(tier))


def _attribute_name(tier: str, parent: str) -> str:
    """The same attribute has a tier for each parent: "intensity@A1" and "A2-intensity"."""
    name = tier.removesuffix(f"@{parent}")
    if name == tier:
        escaped = re.escape(parent)
        name = re.sub(rf"^{escaped}[\W_]+|[\W_]+{escaped}$|@[^@]*$", "", tier) or tier
    return f"{name} (tier)" if name in ("start", "end", "label") else name
