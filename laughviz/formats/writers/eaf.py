"""Write ELAN's .eaf: a top-level tier of marks, and a child tier for each attribute."""

import json
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import count
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from laughviz.base import seal
from laughviz.formats.vocabulary import file_name, is_media
from laughviz.formats.writers.tiers import (
    Tier,
    mark_to_text,
)

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
SEAL, DURATION, SIMULATED = "laughviz", "laughviz.duration", "laughviz.simulated"
_AUDIO = {"wav": "audio/x-wav", "mp3": "audio/*", "ogg": "audio/*", "flac": "audio/*"}


def tiers_to_eaf(
    tiers: Sequence[Tier], *, duration: float | None, media: str | None, simulated: bool
) -> bytes:
    """An ELAN document, of marks that lie on whole milliseconds from zero on."""
    root = Element(
        "ANNOTATION_DOCUMENT",
        {
            "AUTHOR": "laughviz (simulated data)" if simulated else "laughviz",
            "DATE": datetime.now(UTC).isoformat(timespec="seconds"),
            "FORMAT": "3.0",
            "VERSION": "3.0",
            "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
            "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
        },
    )
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if media and is_media(media):
        url, kind = quote(file_name(media)), _AUDIO.get(media.rpartition(".")[2].lower(), "video/*")
        SubElement(
            header,
            "MEDIA_DESCRIPTOR",
            MEDIA_URL=f"file:///{url}",
            MIME_TYPE=kind,
            RELATIVE_MEDIA_URL=f"./{url}",
        )
    for name, value in (
        (SEAL, seal.BLANK),
        (DURATION, duration and repr(duration)),
        (SIMULATED, simulated and "true"),
    ):
        if value:
            SubElement(header, "PROPERTY", NAME=name).text = str(value)
    order = SubElement(root, "TIME_ORDER")
    ids = (f"a{number}" for number in count(1))
    slots: list[tuple[int, Element, str]] = []
    for tier in tiers:
        element = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="marks", TIER_ID=tier.name)
        if tier.owner:
            element.set("ANNOTATOR", tier.owner)
        children: dict[str, Element] = {}
        for mark in tier.marks:
            label = mark_to_text({"label": mark["label"]}) if "label" in mark else ""
            annotation = _annotation(element, "ALIGNABLE_ANNOTATION", next(ids), label)
            slots += [
                (round(mark[edge] * 1000), annotation, f"TIME_SLOT_REF{n}")
                for n, edge in enumerate(("start", "end"), 1)
            ]
            for name in (name for name in mark if name not in ("start", "end", "label")):
                if name not in children:
                    children[name] = SubElement(
                        root,
                        "TIER",
                        LINGUISTIC_TYPE_REF="attribute",
                        PARENT_REF=tier.name,
                        TIER_ID=f"{name}@{tier.name}",
                    )
                text = (
                    mark[name]
                    if isinstance(mark[name], str)
                    else json.dumps(mark[name], ensure_ascii=False)
                )
                reference = _annotation(children[name], "REF_ANNOTATION", next(ids), text)
                reference.set("ANNOTATION_REF", annotation.attrib["ANNOTATION_ID"])
    for number, (time, annotation, edge) in enumerate(sorted(slots, key=lambda slot: slot[0]), 1):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time))
        annotation.set(edge, f"ts{number}")
    SubElement(
        root,
        "LINGUISTIC_TYPE",
        GRAPHIC_REFERENCES="false",
        LINGUISTIC_TYPE_ID="marks",
        TIME_ALIGNABLE="true",
    )
    SubElement(
        root,
        "LINGUISTIC_TYPE",
        CONSTRAINTS="Symbolic_Association",
        GRAPHIC_REFERENCES="false",
        LINGUISTIC_TYPE_ID="attribute",
        TIME_ALIGNABLE="false",
    )
    SubElement(
        root, "CONSTRAINT", DESCRIPTION="One value for a mark", STEREOTYPE="Symbolic_Association"
    )
    indent(root)
    body = _NOT_XML.sub("\ufffd", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'.encode()


def _annotation(tier: Element, kind: str, identifier: str, text: str) -> Element:
    annotation = SubElement(SubElement(tier, "ANNOTATION"), kind, ANNOTATION_ID=identifier)
    SubElement(annotation, "ANNOTATION_VALUE").text = text
    return annotation
