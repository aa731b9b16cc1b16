"""Confidence intervals that resample clusters, which are usually whole recordings.

A statistic gives additive components, one row a cluster. A resample is a count for each cluster,
so all the resamples together are one matrix product.
"""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from laughviz.base.arrays import Floats, Numbers, defined, divide
from laughviz.stats.widening import (
    CONFIDENCE,
    SHARE,
    UNBOUNDED,
    Range,
    effective_clusters,
    widened,
)

RESAMPLES = 1000
_BLOCK_CLUSTERS = 96


@dataclass(frozen=True, eq=False)
class Draws:
    """A figure on the corpus itself, and then in each resample.

    Those of two figures on the same clusters subtract, to give a paired difference.
    """

    values: Floats
    clusters: float  # the effective number that the figure rests on
    within: Range = UNBOUNDED

    def __sub__(self, other: "Draws") -> "Draws":
        (low, high), (other_low, other_high) = self.within, other.within
        clusters = min(self.clusters, other.clusters)
        return Draws(self.values - other.values, clusters, (low - other_high, high - other_low))


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval. Either is None where it is undefined."""

    value: float | None
    interval: tuple[float, float] | None = None

    @classmethod
    def of(cls, draws: Draws) -> "Estimate":
        value, ends = defined(draws.values[0]), _percentiles(draws.values[1:])
        if value is None or ends is None:
            return cls(value)
        return cls(value, widened(value, ends, draws.clusters, draws.within))

    def side_of(self, null: float) -> Literal["above", "below"] | None:
        """Where the whole interval lies from a value, if it leaves that out."""
        if self.interval is None:
            return None
        low, high = (round(end - null, 9) for end in self.interval)
        return "above" if low > 0 else "below" if high < 0 else None

    @property
    def excludes_zero(self) -> bool:
        return self.side_of(0) is not None


@cached(LRUCache(96 * 2**20, getsizeof=lambda counts: counts.nbytes + 1), lock=threading.Lock())
def resample_counts(clusters: int, seed: int = 0) -> NDArray[np.uint8]:
    """How often each resample draws each cluster, shape (RESAMPLES, clusters)."""
    random = np.random.default_rng(seed)
    counts = np.zeros((RESAMPLES, clusters), dtype=np.uint8)
    for row in counts if clusters else ():
        row[:] = np.bincount(random.integers(clusters, size=clusters), minlength=clusters)
    counts.flags.writeable = False
    return counts


def resampled_sums(*components: Numbers, seed: int = 0) -> Floats:
    """Each component's total, then that in each resample: shape (components, 1 + RESAMPLES)."""
    table = np.array(components, dtype=np.float64)
    totals, counts = table.sum(axis=1), resample_counts(table.shape[1], seed)
    # One annotator's figure rests on few clips, and should not pay for the rest.
    if 2 * len(used := np.flatnonzero(table.any(axis=0))) < table.shape[1]:
        table, counts = table[:, used], counts.take(used, axis=1)
    # In blocks, so that the counts never exist as floats all at once.
    sums = np.zeros((len(table), RESAMPLES))
    for first in range(0, table.shape[1], _BLOCK_CLUSTERS):
        block = slice(first, first + _BLOCK_CLUSTERS)
        sums += table[:, block] @ counts[:, block].astype(np.float64).T
    return np.column_stack([totals, sums])


def _percentiles(resampled: Floats) -> Range | None:
    """The central 95% of the resamples in which the figure is defined, if most are."""
    known = resampled[np.isfinite(resampled)]
    if 2 * len(known) <= len(resampled):
        return None
    low, high = np.quantile(known, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)


def bootstrap(
    statistic: Callable[..., Floats],
    *components: Numbers,
    seed: int = 0,
    within: Range = UNBOUNDED,
    sizes: Sequence[Numbers] = (),
) -> Estimate:
    """Apply `statistic` to the components' totals, and to their totals in each resample.

    `sizes` say how much of the figure's evidence each cluster holds, such as its events, with one
    array for each group that is compared. By default that is the sum of the components.

    >>> found = bootstrap(divide, np.array([4, 5, 6]), np.array([10, 10, 10]), within=SHARE)
    >>> found.value, [round(end, 2) for end in found.interval]
    (0.5, [0.23, 0.77])
    """
    clusters = effective_clusters(*(sizes or [np.abs(components).sum(axis=0)]))
    return Estimate.of(Draws(statistic(*resampled_sums(*components, seed=seed)), clusters, within))


def resampled_ratios(
    ratios: Iterable[tuple[Numbers, Numbers]], *, seed: int = 0, within: Range = SHARE
) -> list[Draws]:
    """The draws of each numerator over its denominator. The one pass is most of the cost."""
    parts = [part for ratio in ratios for part in ratio]
    sums = resampled_sums(*parts, seed=seed)
    return [
        Draws(values, effective_clusters(denominator), within)
        for values, denominator in zip(divide(sums[::2], sums[1::2]), parts[1::2], strict=True)
    ]


def clip_mean(values: Floats, *, seed: int = 0, within: Range = UNBOUNDED) -> Estimate:
    """The unweighted mean of one value a clip, leaving out NaN."""
    known = ~np.isnan(values)
    ratio = np.where(known, values, 0.0), known
    return Estimate.of(*resampled_ratios([ratio], seed=seed, within=within))
