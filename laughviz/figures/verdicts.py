"""What an estimate lets us say. Sentences and tables all take their verdict from here."""

from collections.abc import Iterable
from typing import Literal

from laughviz import wording
from laughviz.stats.bootstrap import Estimate
from laughviz.stats.rates import Rate

Direction = Literal["above", "below", "unclear", "too few"]

TOO_FEW = "Too few to tell"
HOLLOW = "Lines are 95% intervals. A hollow dot rests on fewer than 20 events: too few to tell."


def direction(estimate: Estimate, null: float, too_few: bool = False) -> Direction:
    """Where the whole interval lies from the value that means no effect.

    >>> direction(Estimate(1.3, (0.7, 2.4)), 1), direction(Estimate(1.3, (1.1, 1.5)), 1)
    ('unclear', 'above')
    """
    if too_few or estimate.interval is None:
        return "too few"
    low, high = (round(end, 9) for end in estimate.interval)
    return "above" if low > null else "below" if high < null else "unclear"


def verdict(found: Direction, above: str, below: str) -> str:
    return {"above": above, "below": below, "unclear": "Unclear", "too few": TOO_FEW}[found]


def tally(overall: Direction, checks: Iterable[Direction], thing: str) -> str:
    """How a finding fares under its controls.

    >>> tally("above", ["above", "above", "unclear", "too few"], "The gap")
    'The gap holds in 2 of 3 checks with enough events.'
    """
    judged = [found for found in checks if found != "too few"]
    if not judged:
        return "No check has enough events to tell."
    among = f"of {wording.count(len(judged), 'check')} with enough events"
    clear = len(judged) - judged.count("unclear")
    if overall not in ("above", "below"):
        chance = " Among many, that can be chance." * bool(clear)
        return f"A difference is clear in {clear} {among}.{chance}"
    held = judged.count(overall)
    reversals = f", and is reversed in {clear - held}" if clear > held else ""
    return f"{thing} holds in {held} {among}{reversals}."


def wilson(rate: Rate) -> Estimate:
    return Estimate(rate.value, rate.interval)


def p_value(p: float | None) -> str | None:
    """
    >>> p_value(0.213), p_value(4.3e-19), p_value(0.0)
    ('0.21', '4.3e-19', '<1e-300')
    """
    if p is None:
        return None
    return "<1e-300" if p < 1e-300 else f"{p:.2g}" if p >= 0.001 else f"{p:.1e}"


def with_p(test: str, p: float | None) -> str:
    """A clause to end a parenthesis with, or nothing where the test has too few events."""
    text = p_value(p)
    return (
        "" if text is None else f"; {test} p {'< ' + text[1:] if text[0] == '<' else '= ' + text}"
    )


def ends(estimate: Estimate, number: str = ".2f", scale: float = 1) -> str | None:
    """
    >>> ends(Estimate(0.57, (0.52, 0.61)), ".0f", 100)
    '52 to 61'
    """
    if estimate.interval is None:
        return None
    return " to ".join(f"{scale * end:{number}}" for end in estimate.interval)


def span(values: Iterable[float | None], number: str = ".2f") -> str | None:
    """
    >>> span([1.7, None, 1.3]), span([2.0, 2.001]), span([None])
    ('1.30 to 1.70', '2.00', None)
    """
    known = [value for value in values if value is not None]
    if not known:
        return None
    return " to ".join(dict.fromkeys(f"{end:{number}}" for end in (min(known), max(known))))
