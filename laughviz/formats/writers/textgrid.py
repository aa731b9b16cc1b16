"""Write Praat's TextGrid."""

from collections.abc import Iterator, Sequence

from laughviz.base import seal
from laughviz.formats.writers.tiers import (
    Mark,
    Tier,
    exact_decimal,
    mark_to_text,
)


def tiers_to_textgrid(tiers: Sequence[Tier], duration: float) -> bytes:
    """The long form. The grid grows to hold marks that lie outside the clip."""
    first = min([0.0, *(mark["start"] for tier in tiers for mark in tier.marks)])
    last = max([duration, *(mark["end"] for tier in tiers for mark in tier.marks)]) or 1.0
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += [f"xmin = {exact_decimal(first)}", f"xmax = {exact_decimal(last)}", "tiers? <exists>"]
    # The comment is on the one line that readers of the format pass over whole.
    lines += [f"size = {len(tiers)}", f"item []: ! {seal.BLANK}"]
    for number, tier in enumerate(tiers, 1):
        kind = "TextTier" if tier.has_points else "IntervalTier"
        lines += [f"    item [{number}]:", f'        class = "{kind}"']
        lines += [f"        name = {_quoted(tier.name)}", f"        xmin = {exact_decimal(first)}"]
        lines += [f"        xmax = {exact_decimal(last)}"]
        lines += _points(tier.marks) if tier.has_points else _intervals(tier.marks, first, last)
    return "\n".join([*lines, ""]).encode()


def _points(points: Sequence[Mark]) -> Iterator[str]:
    yield f"        points: size = {len(points)}"
    for index, point in enumerate(points, 1):
        yield f"        points [{index}]:"
        yield f"            number = {exact_decimal(point['start'])}"
        yield f"            mark = {_quoted(mark_to_text(point))}"


def _intervals(marks: Sequence[Mark], first: float, last: float) -> Iterator[str]:
    intervals = list(_with_gaps(marks, first, last))
    yield f"        intervals: size = {len(intervals)}"
    for index, (start, end, text) in enumerate(intervals, 1):
        yield f"        intervals [{index}]:"
        yield f"            xmin = {exact_decimal(start)}"
        yield f"            xmax = {exact_decimal(end)}"
        yield f"            text = {_quoted(text)}"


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
