"""How far apart annotators place an event's onset, and its offset."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from laughviz.base.arrays import Bools, Floats, divide, mean_of, sum_by
from laughviz.base.memo import memoized
from laughviz.stats.bootstrap import Estimate, bootstrap
from laughviz.stats.clusters import clusters_of, event_clusters
from laughviz.stats.contrast import Contrast
from laughviz.stats.events import Events
from laughviz.stats.rates import FEW_EVENTS
from laughviz.stats.significance import mann_whitney_p, wilcoxon_p
from laughviz.stats.widening import POSITIVE


@dataclass(frozen=True)
class Spread:
    """Mean standard deviations in seconds, over the `n` events with two or more marks."""

    n: int
    onset: float | None
    offset: float | None
    ratio: Estimate  # offset over onset
    wilcoxon_p: float | None  # one-sided: that offset spreads exceed onset spreads

    @property
    def too_few(self) -> bool:
        return self.n < FEW_EVENTS


@dataclass(frozen=True)
class BoundaryGap:
    """One boundary's mean spread in seconds, in each of a contrast's groups."""

    first: float | None
    second: float | None
    ratio: Estimate  # first over second
    mann_whitney_p: float | None  # two-sided


@dataclass(frozen=True)
class SpreadGap:
    """Over each group's events with two or more marks."""

    n_first: int
    n_second: int
    onset: BoundaryGap
    offset: BoundaryGap

    @property
    def too_few(self) -> bool:
        return min(self.n_first, self.n_second) < FEW_EVENTS


@memoized()
def spread(events: Events, *, seed: int = 0) -> Spread:
    return spread_among(events, events.size >= 2, seed=seed)


def spread_among(events: Events, rows: Bools, *, seed: int = 0) -> Spread:
    shared = rows & (events.size >= 2)
    onset, offset = events.onset_spread[shared], events.offset_spread[shared]
    totals = (_totals(events, shared, part) for part in (events.offset_spread, events.onset_spread))
    return Spread(
        len(onset),
        mean_of(onset),
        mean_of(offset),
        _resampled(divide, totals, events, [shared], seed),
        wilcoxon_p(offset - onset),
    )


@memoized()
def mean_spreads(events: Events, *, seed: int = 0) -> tuple[Estimate, Estimate]:
    """The mean onset spread and the mean offset spread, with their intervals."""
    shared = events.size >= 2
    onset, offset = (
        _resampled(
            divide, (_totals(events, shared, own) for own in (part, shared)), events, [shared], seed
        )
        for part in (events.onset_spread, events.offset_spread)
    )
    return onset, offset


def spread_gap_among(
    events: Events, rows: Bools, contrast: Contrast, *, seed: int = 0
) -> SpreadGap:
    first, second = (side & rows & (events.size >= 2) for side in contrast.sides(events))

    def boundary(spreads: Floats) -> BoundaryGap:
        parts = ((first, spreads), (first, first), (second, spreads), (second, second))
        ratio = _resampled(
            lambda a, of_a, b, of_b: divide(a * of_b, b * of_a),
            (_totals(events, *part) for part in parts),
            events,
            [first, second],
            seed,
        )
        one, other = spreads[first], spreads[second]
        return BoundaryGap(mean_of(one), mean_of(other), ratio, mann_whitney_p(one, other))

    onset, offset = boundary(events.onset_spread), boundary(events.offset_spread)
    return SpreadGap(int(first.sum()), int(second.sum()), onset, offset)


def _resampled(
    statistic: Callable[..., Floats],
    totals: Iterable[Floats],
    events: Events,
    groups: list[Bools],
    seed: int,
) -> Estimate:
    sizes = [_totals(events, rows, rows) for rows in groups]
    return bootstrap(statistic, *totals, seed=seed, within=POSITIVE, sizes=sizes)


def _totals(events: Events, rows: Bools, values: Floats | Bools) -> Floats:
    return sum_by(event_clusters(events)[rows], values[rows], len(clusters_of(events.selection)))
