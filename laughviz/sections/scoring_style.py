"""What the scoring figures share: each localizer's title, colour and marker."""

from laughviz.scoring.scorer import Scorer
from laughviz.sections import style

HUMANS = "Humans"
# Headings and rows that stand beside localizers' names, which must stay apart from them.
_TAKEN = {"", "humans", "score", "always silent", "always on", "sliver"}
_SYMBOLS = ("circle", "square", "triangle-up", "cross", "triangle-down", "x", "star", "hexagon")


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
