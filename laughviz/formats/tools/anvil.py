"""ANVIL's .anvil. Primary tracks hold times; the others point at another track's elements."""

import re
from collections.abc import Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element

from laughviz.formats.rows import Rows
from laughviz.formats.sources import InputFile
from laughviz.formats.tools import Tool
from laughviz.formats.tools._shared import (
    PLACE,
    Record,
    code_columns,
    laid_out_by,
    parse_xml,
    rows_of,
)
from laughviz.formats.vocabulary import file_name

_START = re.compile(r"<annotation>\s*<head>")

_Times = dict[str, tuple[str, str]]  # a track's starts and ends, by its elements' indices


def _read(file: InputFile, text: str) -> list[Rows] | None:
    if file.extension != "anvil" and not _START.search(text, 0, 500):
        return None
    root = parse_xml(text, "annotation", TOOL.name)
    video = next((file_name(item.get("src", "")) for item in root.iterfind("head/video")), "")
    coder = root.findtext("head/info[@key='coder']", "").strip()
    clip = {PLACE: "the head", "clip": video, "annotator": coder}
    records: list[Record] = []
    times: dict[str, _Times] = {}
    with laid_out_by(TOOL.name):
        for track in root.iterfind("body/track"):
            name = track.attrib["name"]
            about = clip | {PLACE: f"track {name!r}", "tier": name}
            codes = code_columns(
                [*dict.fromkeys(a.attrib["name"] for a in track.iter("attribute"))]
            )
            own = times[name] = {}
            for element, start, end in _elements(track, times):
                own[index := element.get("index", "")] = start, end
                mark = {PLACE: f"{about[PLACE]}, element {index}", "start": start, "end": end}
                for code in element.findall("attribute"):
                    mark[codes[code.attrib["name"]]] = (code.text or "").strip()
                records.append(about | mark)
            records += [] if own else [about]
    return [rows_of(file, TOOL.name, records or [clip])]


def _elements(track: Element, times: dict[str, _Times]) -> Iterator[tuple[Element, str, str]]:
    kind, referred = track.get("type"), times.get(track.get("ref", ""), {})
    for element in track.findall("el"):
        keys = element.attrib
        if kind == "singleton":
            yield element, *referred[keys["ref"]]
        elif kind == "span":
            yield element, referred[keys["start"]][0], referred[keys["end"]][1]
        elif "time" in keys:
            yield element, keys["time"], keys["time"]
        else:
            yield element, keys["start"], keys["end"]
    for group in track.findall("el-group"):  # a subdivision, whose parts say only where they start
        (start, end), parts = referred[group.attrib["ref"]], group.findall("el")
        cuts = [start, *(part.attrib["start"] for part in parts[1:]), end]
        yield from ((part, *span) for part, span in zip(parts, pairwise(cuts), strict=False))


TOOL = Tool("ANVIL", extensions=("anvil",), from_text=_read)
