"""RTTM: a line for each turn, with the recording, the start, the length and the speaker."""

from dataclasses import replace

from laughviz.formats.sources import InputFile
from laughviz.formats.tools._tool import PLACE, Found, Record, Tool

_TIMED_KINDS = ("SPEAKER", "NON-SPEECH", "NON-LEX", "LEXEME", "SEGMENT")


def _read(file: InputFile, text: str) -> Found:
    first = text[:500].partition("\n")[0].split()
    is_like_it = len(first) > 7 and first[0] in (*_TIMED_KINDS, "SPKR-INFO")
    if file.extension != "rttm" and not is_like_it:
        return None
    records, has_turns = [], False
    for line, fields in enumerate(map(str.split, text.splitlines()), 1):
        if fields and fields[0].upper() in _TIMED_KINDS:
            has_turns |= fields[0].upper() == "SPEAKER"
            records.append(_record(fields) | {PLACE: line})
        elif fields and not fields[0].startswith((";", "#")):
            file.note("RTTM lines of other types left out", fields[0])
    # NIST's files lay words and scoring regions over the turns: time would count twice.
    return replace(TOOL.rows(file, records), spare_tiers=_TIMED_KINDS[1:] * has_turns)


def _record(fields: list[str]) -> Record:
    given = [field if field != "<NA>" else "" for field in fields] + [""] * 4
    kind, clip, _, start, length, _, subtype, speaker, score = given[:9]
    record = {"clip": clip, "start": start, "length": length, "score": score}
    if kind.upper() == "SPEAKER":
        return record | {"tier": speaker, "label": speaker}
    return record | {"tier": kind.upper(), "label": subtype, "speaker": speaker}


TOOL = Tool("RTTM", extensions=("rttm",), may_be_empty=("rttm",), from_text=_read)
