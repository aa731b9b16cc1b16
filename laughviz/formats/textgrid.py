"""Praat's TextGrid, long or short. Both are the same run of numbers and quoted texts."""

import re
from collections.abc import Iterator, Sequence

from laughviz.errors import LaughvizError
from laughviz.formats.document import (
    Context,
    Document,
    Mark,
    Tier,
    Track,
    exact_decimal,
    mark_to_text,
    numbered_apart,
    text_to_mark,
)
from laughviz.formats.times import to_intervals, to_seconds

_TOKEN = re.compile(
    r'"(?P<text>(?:[^"]|"")*+)"'
    r"|(?<![^\s=])(?P<number>[+-]?(?:\d++[.,]?\d*+|\.\d++)(?:[eE][+-]?\d+)?)(?!\S)"
    r"|(?P<absent><absent>)|![^\n]*"
)


def is_textgrid(text: str) -> bool:
    head = text[:200]
    return "ooTextFile" in head or head.startswith(("ooBinaryFile", '"Praat chronological'))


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
    if (
        not tokens.has("text")
        or not tokens.take("text").startswith("ooTextFile")
        or tokens.take("text") != "TextGrid"
    ):
        raise LaughvizError("it is not a TextGrid in text form. In Praat, use “Save as text file”.")
    _, end = tokens.take("number"), tokens.take("number")
    duration = to_seconds([end], "s", lambda _: "xmax", context.options)[0]
    document = Document(
        context.source, "TextGrid", clips={None: {"duration": duration if duration > 0 else None}}
    )
    tiers: list[tuple[str, list[Mark] | None]] = []
    # Counts are checked only from below: a file that was edited by hand often has more.
    promised = 0 if tokens.has("absent") else _count(tokens)
    while tokens.has("text") or len(tiers) < promised:
        tiers.append(_read_tier(tokens, context))
    names = numbered_apart([name for name, _ in tiers], context)
    for name, (_, marks) in zip(names, tiers, strict=True):
        if marks is not None:
            document.tracks.append(Track(marks=marks, tier=name))
    return document


def _count(tokens: _Tokens) -> float:
    return float(tokens.take("number").replace(",", "."))


def _read_tier(tokens: _Tokens, context: Context) -> tuple[str, list[Mark] | None]:
    """A tier's name and its marks, or None for a tier of points."""
    is_intervals, name = tokens.take("text") == "IntervalTier", tokens.take("text")
    tokens.take("number"), tokens.take("number")
    promised = _count(tokens)
    rows: list[tuple[int, str, str, str]] = []
    while tokens.has("number") or len(rows) < promised:
        start = tokens.take("number")
        end = tokens.take("number") if is_intervals else start
        rows.append((tokens.position, start, end, tokens.take("text")))
    if not is_intervals:
        context.note("Points left out, as they are not intervals", f"tier {name!r}", len(rows))
        return name, None
    rows = [row for row in rows if row[3].strip()]
    intervals = to_intervals(
        [row[1] for row in rows],
        [row[2] for row in rows],
        lambda row: tokens.place(rows[row][0]),
        context.options,
        units=("s", "s"),
    )
    return name, [
        {"start": start, "end": end, **text_to_mark(row[3])}
        for row, (start, end) in zip(rows, intervals, strict=True)
    ]


def tiers_to_textgrid(tiers: Sequence[Tier], duration: float) -> bytes:
    """The long form. The grid grows to hold marks that lie outside the clip."""
    first = min([0.0, *(mark["start"] for tier in tiers for mark in tier.marks)])
    last = max([duration, *(mark["end"] for tier in tiers for mark in tier.marks)]) or 1.0
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += [f"xmin = {exact_decimal(first)}", f"xmax = {exact_decimal(last)}", "tiers? <exists>"]
    lines += [f"size = {len(tiers)}", "item []:"]
    for number, tier in enumerate(tiers, 1):
        intervals = list(_with_gaps(tier.marks, first, last))
        lines += [f"    item [{number}]:", '        class = "IntervalTier"']
        lines += [f"        name = {_quoted(tier.name)}", f"        xmin = {exact_decimal(first)}"]
        lines += [
            f"        xmax = {exact_decimal(last)}",
            f"        intervals: size = {len(intervals)}",
        ]
        for index, (start, end, text) in enumerate(intervals, 1):
            lines += [f"        intervals [{index}]:", f"            xmin = {exact_decimal(start)}"]
            lines += [
                f"            xmax = {exact_decimal(end)}",
                f"            text = {_quoted(text)}",
            ]
    return "\n".join([*lines, ""]).encode()


def _with_gaps(
    marks: Sequence[Mark], first: float, last: float
) -> Iterator[tuple[float, float, str]]:
    for mark in marks:
        if mark["start"] > first:
            yield first, mark["start"], ""
        # A blank interval is a gap, so a mark with nothing to say says {}.
        yield mark["start"], mark["end"], mark_to_text(mark) or "{}"
        first = mark["end"]
    if last > first:
        yield first, last, ""


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
