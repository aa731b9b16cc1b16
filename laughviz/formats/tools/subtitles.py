"""SRT and WebVTT. Each cue is a mark, and its text the label."""

import html
import re

from laughviz.base.errors import LaughvizError
from laughviz.formats.sources import InputFile
from laughviz.formats.tools._tool import PLACE, Found, Tool

_FIRST_CUE = re.compile(r"\s*(?:WEBVTT|(?:\d+\s+)?\d+:[\d:.,]+ *-->)")
_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^<>]*)>")
_MARKUP = re.compile(r"</?(?:[biucv]|font|lang|ruby|rt|\d[\d:.]+)(?:[.\s][^<>]*)?>|\{\\[^{}]*\}")


def _read(file: InputFile, text: str) -> Found:
    if file.extension not in TOOL.extensions and not _FIRST_CUE.match(text, 0, 200):
        return None
    lines = [line.strip() for line in text.splitlines()]
    cues = [number for number, line in enumerate(lines) if "-->" in line]
    if not cues and not _FIRST_CUE.match(text, 0, 200):
        raise LaughvizError(
            "it has no line such as 00:00:01,000 --> 00:00:02,500. Export it again."
        )
    records = []
    for number, following in zip(cues, [*cues[1:], len(lines)], strict=False):
        start, _, rest = lines[number].partition("-->")
        own = lines[number + 1 : following]
        if "" in own:
            own = own[: own.index("")]
        elif own and own[-1].isdecimal() and following < len(lines):
            own.pop()  # the next cue's number, with no blank line before it
        words = " ".join(own)
        voice = _VOICE.search(words)
        end = "".join(rest.split()[:1])  # then come the cue's settings
        label = html.unescape(_MARKUP.sub("", words)).strip()
        cue = {"start": start.strip(), "end": end, "label": label, "speaker": voice and voice[1]}
        records.append(cue | {PLACE: number + 1})
    return records


TOOL = Tool("Subtitles", extensions=("srt", "vtt"), may_be_empty=("srt",), from_text=_read)
