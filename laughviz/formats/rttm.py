"""RTTM: a line for each turn, with the recording, the start, the length and the speaker."""

from laughviz.base.errors import LaughvizError
from laughviz.formats.document import Context, Document, Mark, Track
from laughviz.formats.times import is_time, to_intervals

_TIMED_KINDS = ("SPEAKER", "NON-SPEECH", "NON-LEX", "LEXEME", "SEGMENT")


def is_rttm(text: str) -> bool:
    fields = text[:500].partition("\n")[0].split()
    return len(fields) >= 8 and fields[0] in (*_TIMED_KINDS, "SPKR-INFO")


def read_rttm(text: str, context: Context) -> Document:
    lines = [line.split() for line in text.splitlines()]
    # NIST's files lay words and scoring regions over the turns, which would count time twice.
    has_turns = any(fields[0].upper() == "SPEAKER" for fields in lines if fields)
    kinds = ("SPEAKER", *context.options.tiers) if has_turns else _TIMED_KINDS
    rows = []
    for line, fields in enumerate(lines, 1):
        if not fields or fields[0].startswith((";", "#")):
            continue
        if len(fields) < 5:
            raise LaughvizError(
                f"line {line}: it has {len(fields)} fields. An RTTM line starts with the type, "
                "the recording, the channel, the start and the length."
            )
        if fields[0].upper() in kinds:
            rows.append((line, [field if field != "<NA>" else "" for field in fields] + [""] * 4))
        else:
            context.note("RTTM lines of other types left out", fields[0])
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
        clip, speaker, is_turn = fields[1], fields[7], fields[0].upper() == "SPEAKER"
        tier, label = (speaker, speaker) if is_turn else (fields[0].upper(), fields[6])
        mark: Mark = {"start": start, "end": end, "label": label or None}
        mark |= {"speaker": speaker} if speaker and not is_turn else {}
        mark |= {"score": fields[8]} if is_time(fields[8]) else {}
        tracks.setdefault((clip, tier), Track(clip or None, tier=tier or None)).marks.append(mark)
    marks_only = len({clip for clip, _ in tracks}) > 1
    return Document(context.source, "RTTM", list(tracks.values()), marks_only=marks_only)
