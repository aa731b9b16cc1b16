"""Many scores resampled at once. Each is a ratio of two sums over clips."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from laughviz.base.arrays import Floats, Numbers, defined, divide
from laughviz.stats.bootstrap import Estimate, percentile_interval, resampled_sums


@dataclass(frozen=True, eq=False)
class Resampled:
    """A score, and its value in each resample. Two on the same clips subtract draw by draw."""

    value: float
    draws: Floats  # NaN throughout where fewer than two clips count

    def __sub__(self, other: "Resampled") -> "Resampled":
        return Resampled(self.value - other.value, self.draws - other.draws)

    @property
    def estimate(self) -> Estimate:
        value = defined(self.value)
        return Estimate(value, None if value is None else percentile_interval(self.draws))


def resample_ratios(
    ratios: Mapping[Any, tuple[Numbers, Numbers]], *, seed: int = 0
) -> dict[Any, Resampled]:
    """Each ratio is given as its numerator and its denominator, with one value a clip.

    >>> resample_ratios({"half": (np.array([1, 2]), np.array([2, 4]))})["half"].estimate
    Estimate(value=0.5, interval=(0.5, 0.5))
    """
    if not ratios:
        return {}
    parts = [part for ratio in ratios.values() for part in ratio]
    totals, sums = np.array([part.sum() for part in parts]), resampled_sums(*parts, seed=seed)
    values, draws = divide(totals[::2], totals[1::2]), divide(sums[::2], sums[1::2])
    # One clip resamples only to itself, which would read as certainty.
    draws[[np.count_nonzero(denominator) < 2 for denominator in parts[1::2]]] = np.nan
    return dict(zip(ratios, map(Resampled, values.tolist(), draws), strict=True))
