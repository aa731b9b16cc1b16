"""What the sound says about disagreement: laughs fade slowly, and quiet ones are contested.

Intervals resample clusters. A resample is a weight for each event: how often its own was drawn.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from laughviz.audio.measure import Acoustics
from laughviz.base.arrays import Bools, Floats, Ints, Numbers, sum_by
from laughviz.base.memo import memoized
from laughviz.stats.bootstrap import Draws, Estimate, resample_counts
from laughviz.stats.clusters import event_clusters
from laughviz.stats.contrast import Contrast
from laughviz.stats.model import StandIn, stand_in_model
from laughviz.stats.rates import Rate, event_rate
from laughviz.stats.widening import AGREEMENT, POSITIVE, SHARE, Range, effective_clusters

SILENCE = 1e-5  # an RMS of -100 dB: quieter sound counts as this, to keep its logarithm finite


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
    """How well loudness alone tells a contrast's second group (laughs) from its first."""

    n_first: int
    n_second: int
    auc: Estimate  # the chance that an event of the second group is the louder
    ratio: float | None  # of their median loudness, second over first


@dataclass(frozen=True)
class AcousticFindings:
    acoustics: Acoustics
    contrast: Contrast | None
    asymmetry: Asymmetry
    separation: Separation | None
    models: StandIn  # of which events are contested: by the contrast, and by log loudness


@memoized()
def acoustic_findings(
    acoustics: Acoustics, contrast: Contrast | None = None, *, seed: int = 0
) -> AcousticFindings:
    level = np.log(acoustics.loudness.clip(min=SILENCE))
    return AcousticFindings(
        acoustics,
        contrast,
        asymmetry(acoustics, seed=seed),
        separation(acoustics, contrast, seed=seed) if contrast else None,
        stand_in_model(acoustics.events, contrast, level, name="Loudness", seed=seed),
    )


@memoized()
def asymmetry(acoustics: Acoustics, *, seed: int = 0) -> Asymmetry:
    events, shaped = acoustics.events, acoustics.shaped
    attack, decay = acoustics.attack[shaped], acoustics.decay[shaped]
    spread, cluster = events.offset_spread[shaped], event_clusters(events)[shaped]
    return Asymmetry(
        n=len(attack),
        unshaped=int(events.has_spreads.sum()) - len(attack),
        attack=float(np.median(attack)) if len(attack) else None,
        decay=float(np.median(decay)) if len(decay) else None,
        ratio=_resampled(_median(decay / attack), cluster, POSITIVE, seed),
        slower_decay=event_rate(events, acoustics.decay > acoustics.attack, shaped, seed=seed),
        decay_and_spread=_resampled(_spearman(decay, spread), cluster, AGREEMENT, seed),
        ratio_and_spread=_resampled(_spearman(decay / attack, spread), cluster, AGREEMENT, seed),
    )


def separation(acoustics: Acoustics, contrast: Contrast, *, seed: int = 0) -> Separation:
    first, second = contrast.sides(acoustics.events)
    either, level = first | second, acoustics.loudness
    cluster = event_clusters(acoustics.events)[either]
    quiet = np.median(level[first]) if first.any() else 0
    return Separation(
        int(first.sum()),
        int(second.sum()),
        _resampled(_auc(level[either], second[either]), cluster, SHARE, seed),
        float(np.median(level[second]) / quiet) if quiet and second.any() else None,
    )


Weighted = Callable[[Numbers], float]


def _resampled(statistic: Weighted, cluster: Ints, within: Range, seed: int) -> Estimate:
    if not len(cluster):
        return Estimate(None)
    _, owner, sizes = np.unique(cluster, return_inverse=True, return_counts=True)
    counts = np.ones(len(sizes)), *resample_counts(len(sizes), seed)
    values = np.array([statistic(row[owner].astype(np.float64)) for row in counts])
    return Estimate.of(Draws(values, effective_clusters(sizes), within))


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
