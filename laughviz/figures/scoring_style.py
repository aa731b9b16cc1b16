"""What the scoring figures share: systems' titles and markers, whiskers, and signed figures."""

from collections.abc import Sequence
from typing import Any

from laughviz import wording
from laughviz.figures import style
from laughviz.scoring.scorer import Scorer
from laughviz.stats.bootstrap import Estimate

HUMANS = "Humans"
# Headings and rows that stand beside localizers' names, which must stay apart from them.
_TAKEN = {"", "humans", "score", "always silent", "always on", "sliver"}
_SYMBOLS = ("circle", "square", "triangle-up", "cross", "triangle-down", "x", "star", "hexagon")

Ends = tuple[float, float] | None


def system_title(scorer: Scorer, name: str | None) -> str:
    """A localizer's name, which says so if it is simulated. None is the human reference."""
    if name is None:
        return HUMANS
    return localizer_title(name, scorer.systems[name].simulated)


def localizer_title(name: str, simulated: bool) -> str:
    if simulated and "simulated" not in name.casefold():
        return f"{name} (simulated)"
    return f"{name} (localizer)" if name.strip().casefold() in _TAKEN else name


def system_marker(scorer: Scorer, name: str | None) -> tuple[str, str]:
    """A colour and a shape, the same in every figure."""
    if name is None:
        return style.GREY, "diamond"
    place = list(scorer.systems).index(name)
    return style.PALETTE[place % len(style.PALETTE)], _SYMBOLS[place % len(_SYMBOLS)]


def whiskers(values: Sequence[float | None], ends: Sequence[Ends]) -> dict[str, Any]:
    """A trace's `error_x` or `error_y`."""
    reach = [
        (value - pair[0], pair[1] - value) if pair and value is not None else (0, 0)
        for value, pair in zip(values, ends, strict=True)
    ]
    return {
        "type": "data",
        "symmetric": False,
        "arrayminus": [below for below, _ in reach],
        "array": [above for _, above in reach],
        "thickness": 1.5,
        "width": 4,
    }


def rows_axis(labels: Sequence[str]) -> dict[str, Any]:
    """A vertical axis whose rows 0, 1, … run downwards, so that equal or numeric names are safe."""
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": [style.text(shortened(label)) for label in labels],
        "range": [len(labels) - 0.5, -0.5],
        "showgrid": False,
        "zeroline": False,
    }


def shortened(label: str, most: int = 32) -> str:
    return label if len(label) <= most else f"{label[: most - 1]}…"


def bracketed(figure: Estimate, places: int = 3, *, signed: bool = False) -> str:
    """
    >>> bracketed(Estimate(0.5, (0.4, 0.6))), bracketed(Estimate(0.02, (-0.1, 0.1)), 2, signed=True)
    ('0.500 [0.400, 0.600]', '+0.02 [−0.10, +0.10]')
    """
    if figure.value is None:
        return wording.UNDEFINED
    value, *ends = (_signed(x, places, signed) for x in (figure.value, *(figure.interval or ())))
    return f"{value} [{', '.join(ends)}]" if ends else value


def spelled(gap: Estimate, places: int = 3, *, scale: float = 1, unit: str = "") -> str:
    """A difference, for a sentence.

    >>> spelled(Estimate(-0.086, (-0.101, 0.071)))
    '−0.086 (95% CI −0.101 to +0.071)'
    """
    if gap.value is None:
        return wording.UNDEFINED
    value, *ends = (_signed(scale * x, places, True) for x in (gap.value, *(gap.interval or ())))
    return value + unit + (f" (95% CI {' to '.join(ends)})" if ends else "")


def points(gap: Estimate, places: int = 0) -> str:
    """A gap between two shares.

    >>> points(Estimate(0.28, (0.22, 0.33))), points(Estimate(-0.012), 1)
    ('+28 points (95% CI +22 to +33)', '−1.2 points')
    """
    return spelled(gap, places, scale=100, unit=" points")


def _signed(value: float, places: int, plus: bool) -> str:
    return f"{value:{'+' if plus else ''}z.{places}f}".replace("-", "−")
