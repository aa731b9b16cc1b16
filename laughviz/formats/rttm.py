"""RTTM: a line for each turn, with the recording, the start, the length and the speaker."""

from laughviz.errors import LaughvizError
from laughviz.formats.document import Context, Document, Mark, Track
from laughviz.formats.times import is_time, to_intervals

_TIMED_KINDS = ("SPEAKER", "NON-SPEECH", "NON-LEX", "LEXEME", "SEGMENT")


def is_rttm(text: str) -> bool:
    fields = text[:500].partition("\n")[0].split()
    return len(fields) >= 8 and fields[0] in (*_TIMED_KINDS, "SPKR-INFO")


def read_rttm(text: str, context: Context) -> Document:
    rows = []
    for line, fields in enumerate(map(str.split, text.splitlines()), 1):
        if not fields or fields[0].startswith((";", "#")):
            continue
        if len(fields) < 5:
            raise LaughvizError(
                f"line {line}: it has {len(fields)} fields. An RTTM line starts with the type, "
                "the recording, the channel, the start and the length."
            )
        if fields[0].upper() in _TIMED_KINDS:
            rows.append((line, [field if field != "<NA>" else "" for field in fields] + [""] * 4))
        else:
            context.note("RTTM lines of other types left out", f"line {line}")
    intervals = to_intervals(
        [fields[3] for _, fields in rows],
        [fields[4] for _, fields in rows],
        lambda row: f"line {rows[row][0]}",
        context.options,
        units=("s", "s"),
        lengths=True,
    )
    tracks: dict[tuple[str, str], Track] = {}
    for (_, fields), (start, end) in zip(rows, intervals, strict=True):
        clip, speaker = fields[1], fields[7]
        kind = fields[6] if fields[0].upper() != "SPEAKER" else ""
        mark: Mark = {"start": start, "end": end, "label": kind or speaker or None}
        mark |= {"score": fields[8]} if is_time(fields[8]) else {}
        tracks.setdefault((clip, speaker), Track(clip or None, tier=speaker or None)).marks.append(
            mark
        )
    marks_only = len({clip for clip, _ in tracks}) > 1
    return Document(context.source, "RTTM", list(tracks.values()), marks_only=marks_only)
