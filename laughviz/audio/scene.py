"""What a simulated clip sounds like: its true laughs, checked, since users may edit them."""

from dataclasses import dataclass
from typing import Any

from laughviz.base import limits
from laughviz.base.errors import LaughvizError
from laughviz.corpus.model import Corpus


@dataclass(frozen=True)
class Laugh:
    start: float
    end: float
    chuckle: bool = False
    audience: bool = True  # else the speaker laughs
    audible: bool = True  # else it is only seen
    strength: float = 0.7  # from 0 to 1


@dataclass(frozen=True)
class Scene:
    """Its repr seeds its sound, so a new name here or in Laugh changes every simulated clip."""

    name: str
    duration: float
    laughs: tuple[Laugh, ...]


def scene_of(corpus: Corpus, clip: str) -> Scene | None:
    """The scene of a simulated clip; None for any other, which must never be given a sound."""
    row, truths = corpus.clips.index[clip], corpus.clips.extras.get("true_events")
    if not corpus.simulated or truths is None or (events := truths[row]) is None:
        return None
    try:
        if not isinstance(events, list):
            raise ValueError('"true_events" is not a list')
        laughs = sorted(map(_laugh, events), key=lambda laugh: laugh.start)
        duration = float(corpus.durations[row]) or max([1.0, *(laugh.end for laugh in laughs)])
        heard = sum(max(1.0, laugh.end - laugh.start) for laugh in laughs)
        if max(duration, heard) > limits.MAX_SYNTHETIC_SECONDS:
            raise ValueError(f"it or its laughs last over {limits.MAX_SYNTHETIC_SECONDS:g} s")
    except ValueError as error:
        raise LaughvizError(
            f"Clip {clip!r} cannot be given synthetic audio: {error}. Correct it, or add its media."
        ) from None
    return Scene(clip, duration, tuple(laugh for laugh in laughs if laugh.start < duration))


def _laugh(event: Any) -> Laugh:
    if not isinstance(event, dict):
        raise ValueError('a true event is not of the form {"start": …, "end": …}')

    def number(key: str, most: float, default: float | None = None) -> float:
        value = event.get(key, default)
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= most:
            raise ValueError(f'a true event\'s "{key}" is not a number from 0 to {most:,.0f}')
        return float(value)

    def says(key: str, value: str) -> bool:
        return str(event.get(key)).strip().casefold() == value

    start, end = number("start", limits.MAX_SECONDS), number("end", limits.MAX_SECONDS)
    if end <= start:
        raise ValueError(f"the true event at {start:g} s does not end after it starts")
    chuckle = says("intensity", "chuckle")
    return Laugh(
        start,
        end,
        chuckle=chuckle,
        audience=not says("speaker", "speaker"),
        audible=not says("source", "visual"),
        strength=number("strength", 1, 0.3 if chuckle else 0.7),
    )
