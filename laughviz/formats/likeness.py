"""Whether sets of marks are alike enough to be different people's view of one recording."""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from laughviz.base.arrays import Floats
from laughviz.formats.document import Track

Pair = tuple[Sequence[Track], Sequence[Track]]

_NEAR_SECONDS = 0.4
_CHANCE_SHIFT = 2.3  # marks moved by this much coincide only by chance


def boundaries_coincide(pairs: Iterable[Pair]) -> bool:
    """Whether far more boundaries are shared than people who laugh together would share."""
    marked = _marked(pairs)
    if sum(len(a) for a, _ in marked) < 5:
        return False
    near, chance = (
        np.mean([_likeness(a + shift, b)[0] for a, b in marked]) for shift in (0, _CHANCE_SHIFT)
    )
    return bool(near > max(0.5, chance + 0.25))


def evidence_of_marks(together: Iterable[Pair], apart: Iterable[Pair]) -> float:
    """How much more alike the files of one clip are than those of different clips, or chance."""
    same, different = _marked(together), _marked(apart)
    if not same:
        return 0.0
    chance = np.mean([_likeness(a + _CHANCE_SHIFT, b) for a, b in same], axis=0)
    if different:
        chance = np.maximum(chance, np.mean([_likeness(a, b) for a, b in different], axis=0))
    margin = (np.mean([_likeness(a, b) for a, b in same], axis=0) - chance).max()
    # A few marks may coincide, or fail to, by accident; hundreds do not.
    weight = min(sum(len(a) for a, _ in same) / 150, 1)
    slope, needed = 5 + 20 * weight, 0.12 - 0.08 * weight
    return float(np.clip(slope * (margin - needed), -0.6 - weight, 2))


def _marked(pairs: Iterable[Pair]) -> list[tuple[Floats, Floats]]:
    spans = ((_spans(a), _spans(b)) for a, b in pairs)
    # A long file that is the very same as another is a copy, and says nothing either way.
    return [
        (a, b) for a, b in spans if len(a) and len(b) and (len(a) < 6 or a.tolist() != b.tolist())
    ]


def _spans(tracks: Sequence[Track]) -> Floats:
    marks = (mark for track in tracks for mark in track.marks)
    return np.array([(mark["start"], mark["end"]) for mark in islice(marks, 300)]).reshape(-1, 2)


def _likeness(a: Floats, b: Floats) -> Floats:
    """The share of a's boundaries that lie near one of b's, and of its midpoints in b's marks."""
    edges, middles = a[a > 0], a.mean(axis=1)[:, None]  # every recording starts at zero
    near = (np.abs(edges[:, None] - b.ravel()) <= _NEAR_SECONDS).any(axis=1)
    within = ((b[:, 0] <= middles) & (middles <= b[:, 1])).any(axis=1)
    return np.array([near.sum() / a.size, within.mean()])
