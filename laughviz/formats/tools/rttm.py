"""RTTM: a line for each turn, with the recording, the start, the length and the speaker."""

from laughviz.base.errors import LaughvizError
from laughviz.formats.rows import Rows, as_columns, named_as_roles
from laughviz.formats.sources import InputFile
from laughviz.formats.tools import Tool

_TIMED_KINDS = ("SPEAKER", "NON-SPEECH", "NON-LEX", "LEXEME", "SEGMENT")
_ROLES = named_as_roles("clip", "start", "length", "tier", "label")


def _read(file: InputFile, text: str) -> list[Rows] | None:
    first = text[:500].partition("\n")[0].split()
    if file.extension != "rttm" and (
        len(first) < 8 or first[0] not in (*_TIMED_KINDS, "SPKR-INFO")
    ):
        return None
    lines, records, kinds = [], [], set()
    for line, fields in enumerate(map(str.split, text.splitlines()), 1):
        if not fields or fields[0].startswith((";", "#")):
            continue
        if len(fields) < 5:
            raise LaughvizError(
                f"line {line}: it has {len(fields)} fields. An RTTM line starts with the type, "
                "the recording, the channel, the start and the length."
            )
        if fields[0].upper() in _TIMED_KINDS:
            kinds.add(fields[0].upper())
            lines.append(line)
            records.append(_record(fields))
        else:
            file.note("RTTM lines of other types left out", fields[0])
    return [
        Rows(
            file,
            TOOL.name,
            as_columns(records, *_ROLES),
            lambda row: f"line {lines[row]}",
            dict(_ROLES),
            units={"start": "s", "length": "s"},
            # NIST's files lay words and scoring regions over the turns: time would count twice.
            spare_tiers=_TIMED_KINDS[1:] if "SPEAKER" in kinds else (),
        )
    ]


def _record(fields: list[str]) -> dict[str, str]:
    given = [field if field != "<NA>" else "" for field in fields] + [""] * 4
    kind, clip, _, start, length, _, subtype, speaker, score = given[:9]
    record = {"clip": clip, "start": start, "length": length, "score": score}
    if kind.upper() == "SPEAKER":
        return record | {"tier": speaker, "label": speaker}
    return record | {"tier": kind.upper(), "label": subtype, "speaker": speaker}


TOOL = Tool("RTTM", extensions=("rttm",), may_be_empty=("rttm",), from_text=_read)
