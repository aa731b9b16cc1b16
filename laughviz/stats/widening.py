"""What makes a bootstrap's interval hold on few or unequal clusters.

Percentiles take the resamples' spread as known, so with three clips a 95% interval covers about
three times in four. Student's t allows for how little three clips say about that spread.
"""

import math

import numpy as np

from laughviz.base.arrays import Numbers

Range = tuple[float, float]
UNBOUNDED = (-math.inf, math.inf)
POSITIVE = (0.0, math.inf)
SHARE = (0.0, 1.0)
AGREEMENT = (-1.0, 1.0)
SHARE_GAP = (-1.0, 1.0)

CONFIDENCE = 0.95
# The least that so many clusters count as, since resamples that leave out a dominant one already
# differ widely. Without it, benchmarks/coverage.py finds intervals needlessly wide.
_CLUSTERS, _LEAST_EFFECTIVE = (0, 2, 6), (0, 2, 3)
# Student's 97.5th percentile by degrees of freedom, as importing SciPy takes longer than a command.
_FREEDOM = np.array([math.inf, 30, 10, 5, 3, 2, 1.5, 1.25, 1])
_STUDENT = np.array(
    [1.95996, 2.04227, 2.22814, 2.57058, 3.18245, 4.30265, 6.01666, 8.02795, 12.7062]
)


def effective_clusters(*sizes: Numbers) -> float:
    """How many equal clusters these are worth (Kish's number); of several groups, the fewest.

    >>> effective_clusters(np.array([5, 5, 5, 5, 0])), effective_clusters(np.array([6, 2, 2, 2]))
    (4.0, 3.0)
    """

    def effective(size: Numbers) -> float:
        used = size[size != 0].astype(np.float64)
        kish = used.sum() ** 2 / (used @ used) if len(used) else 0
        return float(max(kish, np.interp(len(used), _CLUSTERS, _LEAST_EFFECTIVE)))

    return min(map(effective, sizes))


def widening(clusters: float) -> float:
    """Student's t over the normal quantile, and the n − 1 that a bootstrap's variance lacks.

    >>> [round(widening(clusters), 2) for clusters in (3, 10, 500)]
    [2.69, 1.22, 1.0]
    """
    student = np.exp(np.interp(1 / (clusters - 1), 1 / _FREEDOM, np.log(_STUDENT)))
    return float(student / _STUDENT[0] * math.sqrt(clusters / (clusters - 1)))


def widened(value: float, ends: Range, clusters: float, within: Range) -> Range | None:
    """Percentiles moved away from the figure. One cluster resamples only to itself, so has none."""
    if clusters < 2:
        return None
    low, high = min(ends[0], value), max(ends[1], value)
    factor = widening(clusters)
    if round(high - low, 9) == 0:
        low, high = _around_unanimous(value, clusters, within)
    elif within == POSITIVE and value > 0:
        low, high = (value * (end / value) ** factor for end in (low, high))
    else:
        low, high = (value + (end - value) * factor for end in (low, high))
    low, high = max(low, min(within[0], value)), min(high, max(within[1], value))
    return (low, high) if round(high - low, 9) > 0 else None


def _around_unanimous(value: float, clusters: float, within: Range) -> Range:
    """Every cluster gave this value. A share of others could still lie at either end of the range.

    Where the range has no end, they are taken to be off by as much as the value itself.
    """
    unseen = 1 - ((1 - CONFIDENCE) / 2) ** (1 / clusters)
    down, up = (abs(end - value if math.isfinite(end) else value) for end in within)
    return value - unseen * down, value + unseen * up
