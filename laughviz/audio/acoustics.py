"""What the sound says about disagreement: laughs fade slowly, and quiet ones are contested.

Intervals resample whole clips. A resample is a weight for each event: how often its clip was drawn.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from laughviz.arrays import Bools, Floats, Ints, Numbers, defined, sum_by
from laughviz.audio.measure import Acoustics
from laughviz.memo import memoized
from laughviz.stats.bootstrap import Estimate, percentile_interval, resample_counts
from laughviz.stats.rates import Rate


@dataclass(frozen=True)
class Asymmetry:
    """Medians over the `n` co-marked events whose sound has a shape."""

    n: int
    unshaped: int  # co-marked events whose sound never fell to half its peak
    attack: float | None
    decay: float | None
    ratio: Estimate  # each event's decay over its attack
    slower_decay: Rate
    # Spearman's ρ with the event's offset spread.
    decay_and_spread: Estimate
    ratio_and_spread: Estimate


@dataclass(frozen=True)
class Separation:
    """How well loudness alone tells `strong` events from `weak` ones."""

    weak: str
    strong: str
    n_weak: int
    n_strong: int
    auc: Estimate  # the chance that a strong event is louder than a weak one
    ratio: float | None  # of their median loudness, strong over weak


@memoized()
def asymmetry(acoustics: Acoustics, *, seed: int = 0) -> Asymmetry:
    events, shaped = acoustics.events, acoustics.shaped
    attack, decay, clip = acoustics.attack[shaped], acoustics.decay[shaped], events.clip[shaped]
    spread = events.offset_spread[shaped]
    return Asymmetry(
        n=len(attack),
        unshaped=int((events.size >= 2).sum()) - len(attack),
        attack=float(np.median(attack)) if len(attack) else None,
        decay=float(np.median(decay)) if len(decay) else None,
        ratio=_resampled(_median(decay / attack), clip, seed),
        slower_decay=Rate.of(decay > attack),
        decay_and_spread=_resampled(_spearman(decay, spread), clip, seed),
        ratio_and_spread=_resampled(_spearman(decay / attack, spread), clip, seed),
    )


@memoized()
def separation(
    acoustics: Acoustics, attribute: str, weak: str, strong: str, *, seed: int = 0
) -> Separation:
    column = acoustics.events.attributes[attribute]
    is_weak, is_strong = (column.codes == column.code_of(value) for value in (weak, strong))
    either, level = is_weak | is_strong, acoustics.loudness
    quiet = np.median(level[is_weak]) if is_weak.any() else 0
    return Separation(
        weak,
        strong,
        int(is_weak.sum()),
        int(is_strong.sum()),
        _resampled(_auc(level[either], is_strong[either]), acoustics.events.clip[either], seed),
        float(np.median(level[is_strong]) / quiet) if quiet and is_strong.any() else None,
    )


Weighted = Callable[[Numbers], float]


def _resampled(statistic: Weighted, clip: Ints, seed: int) -> Estimate:
    clips, owner = np.unique(clip, return_inverse=True)
    value = defined(statistic(np.ones(len(clip)))) if len(clip) else None
    if value is None or len(clips) < 2:
        return Estimate(value)
    draws = resample_counts(len(clips), seed)
    resamples = [statistic(counts[owner].astype(np.float64)) for counts in draws]
    return Estimate(value, percentile_interval(np.array(resamples)))


def _median(values: Floats) -> Weighted:
    order = np.argsort(values)

    def median(weights: Numbers) -> float:
        below = np.cumsum(weights[order])
        middle = [np.searchsorted(below, below[-1] / 2, side) for side in ("left", "right")]
        return float(values[order[middle]].mean())

    return median


def _ranks(values: Floats) -> Callable[[Numbers], Floats]:
    """Each value's rank among the weighted values, as a distance from the middle rank."""
    distinct, position = np.unique(values, return_inverse=True)

    def ranks(weights: Numbers) -> Floats:
        tied = sum_by(position, weights, len(distinct))
        return (np.cumsum(tied) - tied / 2 - tied.sum() / 2)[position]

    return ranks


def _spearman(first: Floats, second: Floats) -> Weighted:
    rankers = _ranks(first), _ranks(second)

    def spearman(weights: Numbers) -> float:
        x, y = (rank(weights) for rank in rankers)
        scale = np.sqrt((weights @ x**2) * (weights @ y**2))
        return float(weights @ (x * y) / scale) if scale and len(x) > 2 else np.nan

    return spearman


def _auc(scores: Floats, positive: Bools) -> Weighted:
    ranks = _ranks(scores)

    def auc(weights: Numbers) -> float:
        pairs = weights[positive].sum() * weights[~positive].sum()
        return float(0.5 + (weights * ranks(weights))[positive].sum() / pairs) if pairs else np.nan

    return auc
