"""ANVIL's .anvil. Primary tracks hold times; the others point at another track's elements."""

import re
from collections.abc import Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element

from laughviz.formats.sources import InputFile
from laughviz.formats.tools._tool import PLACE, Found, Record, Tool, code_keys, parse_xml
from laughviz.formats.vocabulary import file_name

_START = re.compile(r"<annotation>\s*<head>")

_Times = dict[str, tuple[str, str]]  # a track's starts and ends, by its elements' indices


def _read(file: InputFile, text: str) -> Found:
    if file.extension != "anvil" and not _START.search(text, 0, 500):
        return None
    root = parse_xml(text, "annotation")
    video = next((file_name(item.get("src", "")) for item in root.iterfind("head/video")), "")
    coder = root.findtext("head/info[@key='coder']", "").strip()
    clip = {PLACE: "the head", "clip": video, "annotator": coder}
    records: list[Record] = []
    times: dict[str, _Times] = {}
    for track in root.iterfind("body/track"):
        name = track.attrib["name"]
        about, own = clip | {PLACE: f"track {name!r}", "tier": name}, times.setdefault(name, {})
        keys = code_keys(code.attrib["name"] for code in track.iter("attribute"))
        for element, start, end in _elements(track, times):
            own[index := element.get("index", "")] = start, end
            codes = {keys[c.attrib["name"]]: c.text for c in element.findall("attribute")}
            place = f"{about[PLACE]}, element {index}"
            records.append(about | codes | {PLACE: place, "start": start, "end": end})
        records += [] if own else [about]
    return records or [clip]


def _elements(track: Element, times: dict[str, _Times]) -> Iterator[tuple[Element, str, str]]:
    kind, referred = track.get("type"), times.get(track.get("ref", ""), {})
    for element in track.findall("el"):
        keys = element.attrib
        if kind == "singleton":
            yield element, *referred[keys["ref"]]
        elif kind == "span":
            yield element, referred[keys["start"]][0], referred[keys["end"]][1]
        else:
            yield element, keys.get("time") or keys["start"], keys.get("time") or keys["end"]
    for group in track.findall("el-group"):  # a subdivision, whose parts say only where they start
        (start, end), parts = referred[group.attrib["ref"]], group.findall("el")
        cuts = [start, *(part.attrib["start"] for part in parts[1:]), end]
        yield from ((part, *span) for part, span in zip(parts, pairwise(cuts), strict=False))


TOOL = Tool("ANVIL", extensions=("anvil",), from_text=_read)
