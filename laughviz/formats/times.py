"""Times as people write them, to seconds: numbers in any unit and locale, or clock time.

A file's times are read together, since one cell often settles what the others mean.
"""

import math
import re
import statistics
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

from laughviz.base import limits
from laughviz.base.errors import LaughvizError
from laughviz.formats.options import Question, ReadOptions

Place = Callable[[int], str]

_BLANKS = {"", "na", "n/a", "nan", "none", "null", "<na>", "-", "–", "—"}
_NOTHING = re.compile(r"no[ _]?(?:laugh(?:ter|s)?|events?)|none|nothing", re.IGNORECASE)
_TIME = re.compile(
    r"(?P<sign>[+-]?)(?:(?P<clock>\d{1,6}(?::\d\d:\d\d;\d\d|(?::\d{1,2}){1,3}))"
    r"(?:[.,](?P<fraction>\d+))?"
    r"|(?P<number>(?:\d[\d.,' ]{0,40}|[.,]\d{1,40})(?:e[+-]?\d{1,3})?)(?P<unit>ms|s|secs?)?)"
)
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+") for mark in ".,"}
_SECONDS_IN = {"s": 1.0, "ms": 0.001, "min": 60.0}
# Whole numbers that make the typical mark this long are more likely not seconds.
_SUSPECT_LENGTH = 100


def is_blank(cell: Any) -> bool:
    if isinstance(cell, str):
        return len(cell) < 13 and (cell.strip().lower() in _BLANKS or says_nothing(cell))
    return cell is None or cell != cell


def says_nothing(cell: Any) -> bool:
    """Whether someone has written out that they found nothing."""
    return isinstance(cell, str) and bool(_NOTHING.fullmatch(cell.strip()))


def is_timecode(cell: str) -> bool:
    """Whether a time ends in a count of video frames, as ELAN's PAL and NTSC forms do."""
    return cell.count(":") + cell.count(";") == 3 and is_time(cell)


def is_time(cell: Any) -> bool:
    if isinstance(cell, str):
        return bool(_TIME.fullmatch(_tidy(cell)))
    return isinstance(cell, int | float) and not isinstance(cell, bool)


def is_whole(cell: Any) -> bool:
    return cell.strip().isdecimal() if isinstance(cell, str) else isinstance(cell, int)


def frame_rate(options: ReadOptions) -> float:
    if options.fps is None:
        raise Question(
            "fps",
            "its times are in video frames, and it does not give the frame rate.",
            "Give it with --fps, as in --fps 25.",
        )
    return options.fps


def to_seconds(
    cells: Sequence[Any], unit: str | None, place: Place, options: ReadOptions
) -> list[float]:
    """Cells that are not blank, in seconds. `unit` is what their field's name says, if anything.

    >>> to_seconds(["1,5", "0:01:02.25", "300 ms", 4], None, str, ReadOptions())
    [1.5, 62.25, 0.3, 4.0]
    """
    unit = unit or options.time_unit or "s"
    if unit == "samples":
        raise LaughvizError(f"{place(0)}: times are in audio samples. Export them in seconds.")
    per_second = frame_rate(options) if unit == "frames" else 1 / _SECONDS_IN[unit]
    decimal = _decimal_mark(cells, unit, place)
    seconds = []
    for row, cell in enumerate(cells):
        try:
            value = _seconds(cell, decimal, per_second, options)
        except (ValueError, TypeError, OverflowError):
            value = math.nan
        if not abs(value) <= limits.MAX_SECONDS:
            raise LaughvizError(
                f"{place(row)}: {repr(cell)[:40]} is not a time. Give seconds (at most "
                f"{limits.MAX_SECONDS:,.0f}), or clock time such as 0:01:02.5."
            )
        seconds.append(value)
    return seconds


def to_duration(cell: Any, unit: str | None, place: str, options: ReadOptions) -> float | None:
    """One clip's duration. Zero is how tools write that they do not know it."""
    return to_seconds([cell], unit, lambda _: place, options)[0] or None


def to_intervals(
    starts: Sequence[Any],
    seconds: Sequence[Any],
    place: Place,
    options: ReadOptions,
    *,
    units: tuple[str | None, str | None] = (None, None),
    lengths: bool = False,
) -> list[tuple[float, float]]:
    """(start, end) in seconds, from starts and ends or, with `lengths`, starts and lengths."""
    for row, pair in enumerate(zip(starts, seconds, strict=True)):
        if is_blank(pair[0]) or is_blank(pair[1]):
            which = not is_blank(pair[0])
            what = ("start", "length" if lengths else "end")[which]
            found = "NaN" if str(pair[which]).lower() == "nan" else "missing"
            raise LaughvizError(
                f"{place(row)}: the {what} is {found}. "
                "Give both times, or neither for “found nothing”."
            )
    count = len(starts)
    first, second = units[0] or units[1], units[1] or units[0]
    if not first and not options.time_unit:
        _refuse_unclear_unit(starts, seconds, place, lengths=lengths)
    if first == second:
        times = to_seconds([*starts, *seconds], first, lambda row: place(row % count), options)
    else:
        times = to_seconds(starts, first, place, options) + to_seconds(
            seconds, second, place, options
        )
    intervals = list(zip(times[:count], times[count:], strict=True))
    if lengths:
        intervals = [(start, round(start + length, 9)) for start, length in intervals]
    for row, (start, end) in enumerate(intervals):
        if end < start:
            raise LaughvizError(
                f"{place(row)}: it ends at {end:g} s, before it starts at {start:g} s. "
                "Correct its times, or remove it."
            )
    return intervals


def _tidy(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'")
    return text.strip().lower()


def _seconds(cell: Any, decimal: str, per_second: float, options: ReadOptions) -> float:
    if not isinstance(cell, str):
        return math.nan if isinstance(cell, bool) else cell / per_second
    if decimal == "." and cell.replace(".", "", 1).isdecimal():  # nearly every cell
        return float(cell) / per_second
    found = _TIME.fullmatch(_tidy(cell))
    if not found:
        return math.nan
    sign = -1 if found["sign"] == "-" else 1
    if found["clock"]:
        parts = [int(part) for part in re.split("[:;]", found["clock"])]
        frames = parts.pop() / frame_rate(options) if len(parts) == 4 else 0
        whole = sum(part * 60**power for power, part in enumerate(reversed(parts)))
        in_range = all(part < 60 for part in parts[1:]) and frames <= 1
        return (
            sign * (float(f"{whole}.{found['fraction'] or 0}") + frames) if in_range else math.nan
        )
    if found["unit"]:
        per_second = 1000 if found["unit"] == "ms" else 1
    return sign * _number(found["number"].strip(), decimal) / per_second


def _number(text: str, decimal: str) -> float:
    whole, _, fraction = text.partition(decimal)
    if re.fullmatch(r"[1-9]\d{0,2}(?:[.,' ]\d{3})+", whole):
        return float(f"{re.sub(r'[^0-9]', '', whole)}.{fraction}")
    # A mark that cannot be grouping is a decimal one, as where a file was typed in both styles.
    return float(text.replace(",", "."))


def _decimal_mark(cells: Sequence[Any], unit: str, place: Place) -> str:
    """Whether 1,234 is a little over one or over a thousand; "|" where no time has decimals."""
    texts = {
        row: cell.strip().lstrip("+-")
        for row, cell in enumerate(cells)
        if isinstance(cell, str) and ":" not in cell
    }
    if unit == "s" and not any("," in text for text in texts.values()):
        return "."
    unclear, certain = {}, set()
    for row, text in texts.items():
        mark = max(".,", key=text.rfind)
        if _GROUPED[mark].fullmatch(text):
            unclear[row] = mark
        elif mark in text:
            certain.add(mark)
    if len(certain) == 1:
        return certain.pop()
    if not certain and unit in ("ms", "frames"):
        return "|"
    commas = [row for row, mark in unclear.items() if mark == ","]
    hundreds = any(len(text) == 3 and text.isdecimal() for text in texts.values())
    if commas and (certain or hundreds or "." in unclear.values()):
        raise LaughvizError(
            f"{place(commas[0])}: the comma in {texts[commas[0]]!r} could mark decimals or "
            "thousands. Write all times in one way, without thousands separators."
        )
    return "," if commas else "."


def _refuse_unclear_unit(
    starts: Sequence[Any], seconds: Sequence[Any], place: Place, *, lengths: bool
) -> None:
    if any(isinstance(cell, str) and ".00" in cell for cell in starts):
        return  # nobody writes hundredths of a millisecond
    try:
        pairs = [(float(a), float(b)) for a, b in zip(starts, seconds, strict=True)]
    except (ValueError, TypeError, OverflowError):
        return
    if not pairs or not all(a.is_integer() and b.is_integer() for a, b in pairs):
        return
    typical = statistics.median(b if lengths else b - a for a, b in pairs)
    # Whole recordings, from zero on, are long in seconds too.
    if (
        typical >= _SUSPECT_LENGTH
        and (any(a for a, _ in pairs) or len(pairs) == 1)
        and max(map(max, pairs)) >= 1000
    ):
        raise Question(
            "time_unit",
            f"{place(0)}: times such as {starts[0]} and {seconds[0]} name no unit, and are long "
            "for seconds.",
            "Say which with --time-unit ms, --time-unit s or --time-unit frames.",
        )
