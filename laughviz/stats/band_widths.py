"""How sure a band's width is, and how it changes with α and between groups of marks.

Intervals recalibrate the band on each resample.
"""

from dataclasses import dataclass

import numpy as np

from laughviz.base.arrays import Bools, Floats, divide
from laughviz.base.memo import memoized
from laughviz.corpus.spans import SLACK
from laughviz.stats.bands import BOUNDARIES, Residuals, conformal_quantile, conformal_rank
from laughviz.stats.bootstrap import Draws, Estimate
from laughviz.stats.clusters import clusters_of, mark_clusters
from laughviz.stats.events import Events
from laughviz.stats.rates import Rate
from laughviz.stats.resampled_order import ResampledOrder
from laughviz.stats.widening import CONFIDENCE, POSITIVE, SHARE, Range, widened

# The paper's two strata, then finer ones for corpora with many annotators: fewest and most.
_STRATA = ((1, 1), (2, 2), (3, None))
_FINER_STRATA = ((3, 5), (6, 10), (11, None))


def _order(pool: Residuals, values: Floats, seed: int, rows: Bools | None = None) -> ResampledOrder:
    kept = slice(None) if rows is None else rows
    cluster = mark_clusters(pool.selection)[pool.mark[kept]]
    return ResampledOrder.of(values[kept], cluster, len(clusters_of(pool.selection)), seed)


@memoized(keep=2)
def _distances(pool: Residuals, boundary: str, seed: int) -> ResampledOrder:
    return _order(pool, pool.at(boundary).distance, seed)


@memoized(keep=2)
def _scaled(pool: Residuals, boundary: str, seed: int) -> tuple[ResampledOrder, Floats]:
    """The distances in units of σ, and each resample's median σ."""
    own = pool.at(boundary)
    return _order(pool, own.scaled, seed), _order(pool, own.sigma, seed).median()


@memoized(keep=2)
def _recalibrated(order: ResampledOrder, miscoverage: float) -> Floats:
    """The conformal quantile of each resample; infinite where it has too few residuals."""
    return order.kth(conformal_rank(order.size, miscoverage))


def _percentiles(resampled: Floats) -> Range | None:
    """None where resamples with no finite band reach into them: leaving those out would flatter."""
    tail = round(len(resampled) * (1 - CONFIDENCE) / 2)
    low, high = np.sort(resampled)[[tail - 1, -tail - 1]]
    return (float(low), float(high)) if np.isfinite(high) else None


def _with_interval(width: float, resampled: Floats, clusters: float) -> Estimate:
    ends = _percentiles(resampled)
    return Estimate(width, ends and widened(width, ends, clusters, POSITIVE))


def _width(order: ResampledOrder, miscoverage: float) -> Estimate:
    value = conformal_quantile(order.ordered, miscoverage)
    if value is None:
        return Estimate(None)
    return _with_interval(value, _recalibrated(order, miscoverage), order.effective)


@memoized(keep=128)
def global_width(pool: Residuals, boundary: str, miscoverage: float, *, seed: int = 0) -> Estimate:
    """The global half-width in seconds."""
    return _width(_distances(pool, boundary, seed), miscoverage)


@memoized(keep=128)
def adaptive_width(
    pool: Residuals, boundary: str, miscoverage: float, *, seed: int = 0
) -> Estimate:
    """The median adaptive half-width in seconds. Undefined with single co-markers."""
    own = pool.at(boundary)
    scale = conformal_quantile(own.ordered_scaled, miscoverage)
    if scale is None or pool.min_comarkers < 2:
        return Estimate(None)
    order, sigma = _scaled(pool, boundary, seed)
    resampled = _recalibrated(order, miscoverage) * sigma
    return _with_interval(scale * own.median_sigma, resampled, order.effective)


@memoized(keep=4)
def width_gap(pool: Residuals, miscoverage: float, *, seed: int = 0) -> Estimate:
    """The global offset half-width minus the onset's, both from the same resamples."""
    onset, offset = (global_width(pool, name, miscoverage, seed=seed) for name in BOUNDARIES)
    if onset.value is None or offset.value is None:
        return Estimate(None)
    first, second = (_recalibrated(_distances(pool, b, seed), miscoverage) for b in BOUNDARIES)
    if _percentiles(first) is None:
        return Estimate(offset.value - onset.value)
    gaps = np.subtract(second, first, out=np.full(len(first), np.nan), where=np.isfinite(first))
    values = np.append(offset.value - onset.value, gaps.round(9))
    return Estimate.of(Draws(values, _distances(pool, BOUNDARIES[0], seed).effective))


@dataclass(frozen=True)
class GroupBand:
    """A group's own half-width in seconds, and the share of it that the global band covers."""

    half_width: Estimate
    covered: Rate
    covered_interval: tuple[float, float] | None


# By group, then by boundary.
GroupBands = dict[str, dict[str, GroupBand]]
_Groups = dict[str, dict[str, ResampledOrder]]


def bands_by_comarkers(pool: Residuals, miscoverage: float, *, seed: int = 0) -> GroupBands:
    """The paper's strata; with over five co-markers anywhere, "3 or more" is also split."""
    return _group_bands(pool, _comarker_groups(pool, seed), miscoverage, seed)


def bands_by_attribute(
    pool: Residuals, events: Events, attribute: str, miscoverage: float, *, seed: int = 0
) -> GroupBands:
    """By the value of each mark's event. `events` must be all of the pool's selection."""
    return _group_bands(pool, _value_groups(pool, events, attribute, seed), miscoverage, seed)


@memoized(keep=1)
def _comarker_groups(pool: Residuals, seed: int) -> _Groups:
    finer = _FINER_STRATA if pool.comarkers.max(initial=0) > _FINER_STRATA[0][1] else ()
    groups = {}
    for fewest, most in (*_STRATA, *finer):
        name = f"{fewest}" + ("" if most == fewest else f" to {most}" if most else " or more")
        groups[name] = (pool.comarkers >= fewest) & (pool.comarkers <= (most or np.inf))
    return _groups(pool, groups, seed)


@memoized(keep=2)
def _value_groups(pool: Residuals, events: Events, attribute: str, seed: int) -> _Groups:
    column = events.attributes[attribute]
    by_mark = np.empty(len(pool.selection.marks), dtype=np.int64)
    by_mark[events.member_mark] = column.codes[events.member_event]
    codes = by_mark[pool.mark]
    return _groups(pool, {value: codes == code for code, value in enumerate(column.values)}, seed)


def _groups(pool: Residuals, members: dict[str, Bools], seed: int) -> _Groups:
    return {
        name: {b: _order(pool, pool.at(b).distance, seed, rows) for b in BOUNDARIES}
        for name, rows in members.items()
        if rows.any()
    }


def _group_bands(pool: Residuals, groups: _Groups, miscoverage: float, seed: int) -> GroupBands:
    bands: GroupBands = {name: {} for name in groups}
    for boundary in BOUNDARIES if groups else ():
        whole = _distances(pool, boundary, seed)
        half_width = conformal_quantile(whole.ordered, miscoverage)
        limit = np.inf if half_width is None else half_width + SLACK
        limits = _recalibrated(whole, miscoverage) + SLACK
        for name, orders in groups.items():
            order = orders[boundary]
            inside = int(np.searchsorted(order.ordered, limit, side="right"))
            covered = Rate(inside, len(order.ordered))
            shares = np.append(
                inside / covered.total, divide(order.count_up_to(limits), order.size)
            )
            bands[name][boundary] = GroupBand(
                _width(order, miscoverage),
                covered,
                Estimate.of(Draws(shares, order.effective, SHARE)).interval,
            )
    return bands
