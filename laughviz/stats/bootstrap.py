"""Confidence intervals that resample whole clips.

A statistic gives additive components, one row a clip. A resample is a count for each clip, so all
the resamples together are one matrix product. **Draws** are a figure on the corpus itself, and then
in each resample. Those of two figures on the same clips subtract, to give a paired difference.
"""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from laughviz.base.arrays import Floats, Numbers, defined, divide

RESAMPLES = 1000
CONFIDENCE = 0.95
_BLOCK_CLIPS = 96


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval. Either is None where it is undefined."""

    value: float | None
    interval: tuple[float, float] | None = None

    @classmethod
    def of(cls, draws: Floats) -> "Estimate":
        value = defined(draws[0])
        return cls(value, None if value is None else percentile_interval(draws[1:]))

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
def resample_counts(clips: int, seed: int = 0) -> NDArray[np.uint8]:
    """How often each resample draws each clip, shape (RESAMPLES, clips)."""
    random = np.random.default_rng(seed)
    counts = np.zeros((RESAMPLES, clips), dtype=np.uint8)
    for row in counts if clips else ():
        row[:] = np.bincount(random.integers(clips, size=clips), minlength=clips)
    counts.flags.writeable = False
    return counts


def resampled_sums(*components: Numbers, seed: int = 0) -> Floats:
    """The draws of each component's total, shape (components, 1 + RESAMPLES)."""
    table = np.array(components, dtype=np.float64)
    totals, counts = table.sum(axis=1), resample_counts(table.shape[1], seed)
    # One annotator's figure rests on few clips, and should not pay for the rest.
    if 2 * len(used := np.flatnonzero(table.any(axis=0))) < table.shape[1]:
        table, counts = table[:, used], counts.take(used, axis=1)
    # In blocks, so that the counts never exist as floats all at once.
    sums = np.zeros((len(table), RESAMPLES))
    for first in range(0, table.shape[1], _BLOCK_CLIPS):
        block = slice(first, first + _BLOCK_CLIPS)
        sums += table[:, block] @ counts[:, block].astype(np.float64).T
    return np.column_stack([totals, sums])


def percentile_interval(resampled: Floats) -> tuple[float, float] | None:
    """The central 95% of the resamples in which the figure is defined, if most are."""
    known = resampled[np.isfinite(resampled)]
    if 2 * len(known) <= len(resampled):
        return None
    low, high = np.quantile(known, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)


def bootstrap(statistic: Callable[..., Floats], *components: Numbers, seed: int = 0) -> Estimate:
    """Apply `statistic` to the components' totals, and to their totals in each resample.

    >>> bootstrap(divide, np.array([1, 1, 1]), np.array([2, 2, 2]))
    Estimate(value=0.5, interval=(0.5, 0.5))
    """
    draws = statistic(*resampled_sums(*components, seed=seed))
    return Estimate.of(draws if _varies(np.any(components, axis=0)) else draws[:1])


def resampled_ratios(ratios: Iterable[tuple[Numbers, Numbers]], *, seed: int = 0) -> Floats:
    """The draws of each numerator over its denominator. The one pass is most of the cost.

    >>> Estimate.of(resampled_ratios([(np.array([1, 2]), np.array([2, 4]))])[0])
    Estimate(value=0.5, interval=(0.5, 0.5))
    """
    parts = [part for ratio in ratios for part in ratio]
    sums = resampled_sums(*parts, seed=seed)
    draws = divide(sums[::2], sums[1::2])
    draws[[not _varies(denominator) for denominator in parts[1::2]], 1:] = np.nan
    return draws


def _varies(counted: Numbers) -> bool:
    """One clip resamples only to itself, which would read as certainty."""
    return bool(np.count_nonzero(counted) >= 2)


def clip_mean(values: Floats, *, seed: int = 0) -> Estimate:
    """The unweighted mean of one value a clip, leaving out NaN."""
    known = ~np.isnan(values)
    return bootstrap(divide, np.where(known, values, 0.0), known, seed=seed)
