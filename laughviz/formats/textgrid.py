"""Praat's TextGrid, long, short or chronological. Each is a run of numbers and quoted texts."""

import re

from laughviz.base.errors import LaughvizError
from laughviz.formats.document import (
    Context,
    Document,
    Mark,
    Track,
    numbered_apart,
    text_to_mark,
)
from laughviz.formats.times import to_intervals, to_seconds

_TOKEN = re.compile(
    r'"(?P<text>(?:[^"]|"")*+)"'
    r"|(?<![^\s=])(?P<number>[+-]?(?:\d++[.,]?\d*+|\.\d++)(?:[eE][+-]?\d+)?)(?!\S)"
    r"|(?P<absent><absent>)|![^\n]*"
)

_CHRONOLOGICAL = "Praat chronological"

Row = tuple[int, str, str, str]  # the position in the file, the start, the end and the text
RawTier = tuple[bool, str, list[Row]]  # whether it has intervals, its name and its rows


def is_textgrid(text: str) -> bool:
    head = text[:200]
    return "ooTextFile" in head or head.startswith(("ooBinaryFile", f'"{_CHRONOLOGICAL}'))


class _Tokens:
    def __init__(self, text: str) -> None:
        self._text = text
        self._found = (match for match in _TOKEN.finditer(text) if match.lastgroup)
        self._ahead = next(self._found, None)
        self.position = 0

    def has(self, kind: str) -> bool:
        return self._ahead is not None and self._ahead.lastgroup == kind

    def take(self, kind: str) -> str:
        self.position = self._ahead.start() if self._ahead else len(self._text)
        if self._ahead is None or not self.has(kind):
            raise LaughvizError(
                f"{self.place(self.position)}: a {kind} is missing, or the file is cut short. "
                "Save it again from Praat."
            )
        token, self._ahead = self._ahead[kind], next(self._found, None)
        return token.replace('""', '"')

    def place(self, position: int) -> str:
        return f"line {self._text.count(chr(10), 0, position) + 1}"


def read_textgrid(text: str, context: Context) -> Document:
    tokens = _Tokens(text)
    form = tokens.take("text") if tokens.has("text") else ""
    in_time_order = form.startswith(_CHRONOLOGICAL)
    if not (in_time_order or (form.startswith("ooTextFile") and tokens.take("text") == "TextGrid")):
        raise LaughvizError("it is not a TextGrid in text form. In Praat, use “Save as text file”.")
    _, end = tokens.take("number"), tokens.take("number")
    duration = to_seconds([end], "s", lambda _: "xmax", context.options)[0]
    document = Document(
        context.source, "TextGrid", clips={None: {"duration": duration if duration > 0 else None}}
    )
    tiers = _tiers_in_time_order(tokens) if in_time_order else _tiers_in_turn(tokens)
    names = numbered_apart([name for _, name, _ in tiers], context)
    for name, (has_intervals, _, rows) in zip(names, tiers, strict=True):
        if has_intervals:
            document.tracks.append(Track(marks=_marks(rows, tokens, context), tier=name))
        else:
            context.note("Points left out, as they are not intervals", f"tier {name!r}", len(rows))
    return document


def _tiers_in_turn(tokens: _Tokens) -> list[RawTier]:
    tiers: list[RawTier] = []
    # Counts are checked only from below: a file that was edited by hand often has more.
    promised = 0 if tokens.has("absent") else _count(tokens)
    while tokens.has("text") or len(tiers) < promised:
        tiers.append(tier := _tier_head(tokens))
        size = _count(tokens)
        while tokens.has("number") or len(tier[2]) < size:
            _add_row(tier, tokens)
    return tiers


def _tiers_in_time_order(tokens: _Tokens) -> list[RawTier]:
    """Each row starts with the number of its tier."""
    tokens.take("number")
    tiers: dict[float, RawTier] = {}
    while tokens.has("text") or tokens.has("number"):
        if tokens.has("text"):
            tiers[len(tiers) + 1] = _tier_head(tokens)
        elif (number := _count(tokens)) in tiers:
            _add_row(tiers[number], tokens)
        else:
            place = tokens.place(tokens.position)
            raise LaughvizError(f"{place}: there is no tier {number:g}. Save it again from Praat.")
    return list(tiers.values())


def _count(tokens: _Tokens) -> float:
    return float(tokens.take("number").replace(",", "."))


def _tier_head(tokens: _Tokens) -> RawTier:
    has_intervals, name = tokens.take("text") == "IntervalTier", tokens.take("text")
    tokens.take("number"), tokens.take("number")
    return has_intervals, name, []


def _add_row(tier: RawTier, tokens: _Tokens) -> None:
    has_intervals, _, rows = tier
    start = tokens.take("number")
    end = tokens.take("number") if has_intervals else start
    rows.append((tokens.position, start, end, tokens.take("text")))


def _marks(rows: list[Row], tokens: _Tokens, context: Context) -> list[Mark]:
    rows = [row for row in rows if row[3].strip()]
    intervals = to_intervals(
        [row[1] for row in rows],
        [row[2] for row in rows],
        lambda row: tokens.place(rows[row][0]),
        context.options,
        units=("s", "s"),
    )
    return [
        {"start": start, "end": end, **text_to_mark(row[3])}
        for row, (start, end) in zip(rows, intervals, strict=True)
    ]
