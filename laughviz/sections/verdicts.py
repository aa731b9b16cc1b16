"""What an estimate lets us say. Sentences and tables all take their verdict from here."""

from collections.abc import Iterable
from typing import Literal

from laughviz.base import wording
from laughviz.stats.bootstrap import Estimate

Direction = Literal["above", "below", "unclear", "too few"]

TOO_FEW = "Too few to tell"


def direction(estimate: Estimate, null: float, too_few: bool = False) -> Direction:
    """Where the whole interval lies from the value that means no effect.

    >>> direction(Estimate(1.3, (0.7, 2.4)), 1), direction(Estimate(1.3, (1.1, 1.5)), 1)
    ('unclear', 'above')
    """
    if too_few or estimate.interval is None:
        return "too few"
    return estimate.side_of(null) or "unclear"


def verdict(found: Direction, above: str, below: str) -> str:
    return {"above": above, "below": below, "unclear": "Unclear", "too few": TOO_FEW}[found]


def tally(overall: Direction, checks: Iterable[Direction], thing: str) -> str:
    """How a finding fares under its controls.

    >>> tally("above", ["above", "above", "unclear", "too few"], "The gap")
    'The gap holds in 2 of the 3 checks with enough events.'
    """
    judged = [found for found in checks if found != "too few"]
    if not judged:
        return "No check has enough events to tell."
    clear = len(judged) - judged.count("unclear")
    if overall not in ("above", "below"):
        chance = " Among many, that can be chance." * (0 < clear < len(judged))
        return f"A difference is clear in {share_of(clear, len(judged), 'check')}.{chance}"
    held = judged.count(overall)
    reversals = f", and is reversed in {clear - held}" if clear > held else ""
    return f"{thing} holds in {share_of(held, len(judged), 'check')}{reversals}."


def share_of(some: int, judged: int, thing: str) -> str:
    """
    >>> share_of(0, 3, "check"), share_of(8, 8, "check")
    ('none of the 3 checks with enough events', 'all 8 checks with enough events')
    """
    if some == judged:
        return (
            f"{'the one ' + thing if judged == 1 else f'all {judged} {thing}s'} with enough events"
        )
    return f"{some or 'none'} of the {wording.count(judged, thing)} with enough events"


def with_p(test: str, p: float | None) -> str:
    """A clause to end a parenthesis with, or nothing where the test has too few events."""
    if p is None:
        return ""
    text = wording.p_value(p)
    return f"; {test} p {'< ' + text[1:] if text[0] == '<' else '= ' + text}"
