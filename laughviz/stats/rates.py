"""Shares of events: their counts, Wilson intervals, and the gap between two of them."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from laughviz.arrays import Bools, Ints, count_by, divide
from laughviz.corpus.column import Column
from laughviz.stats.bootstrap import CONFIDENCE, Estimate, bootstrap

FEW_EVENTS = 20


@dataclass(frozen=True)
class Rate:
    count: int
    total: int

    @classmethod
    def of(cls, outcomes: Bools) -> "Rate":
        return cls(int(np.count_nonzero(outcomes)), len(outcomes))

    @property
    def value(self) -> float | None:
        return self.count / self.total if self.total else None

    @property
    def too_few(self) -> bool:
        return self.total < FEW_EVENTS

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% Wilson interval.

        >>> [round(end, 3) for end in Rate(127, 184).interval]
        [0.62, 0.753]
        """
        if not self.total:
            return None
        z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
        centre = (self.count + z**2 / 2) / (self.total + z**2)
        spread = self.count * (self.total - self.count) / self.total + z**2 / 4
        half = z * spread**0.5 / (self.total + z**2)
        return max(centre - half, 0.0), min(centre + half, 1.0)


def rates_by(outcomes: Bools, column: Column) -> dict[str, Rate]:
    """The rate within each value that some row has."""
    counts, totals = column.take(outcomes).counts(), column.counts()
    return {
        column.values[code]: Rate(int(counts[code]), int(totals[code]))
        for code in np.flatnonzero(totals)
    }


def rate_gap(
    outcomes: Bools, first: Bools, second: Bools, *, clip: Ints, clips: int, seed: int = 0
) -> Estimate:
    """The rate among the `first` rows minus that among the `second`, resampling clips."""
    parts = (outcomes & first, first, outcomes & second, second)
    return bootstrap(
        lambda a, of_a, b, of_b: divide(a, of_a) - divide(b, of_b),
        *(count_by(clip[rows], clips) for rows in parts),
        seed=seed,
    )
