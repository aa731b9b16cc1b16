"""Conformal tolerance bands: how far from the others' median a human boundary may lie.

Calibrating (`residuals`) is done once for a selection and kept sorted, so that applying another
miscoverage (`tolerance_bands`) is a look-up.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from laughviz.base.arrays import Floats, Ints, count_by, defined, starts_of
from laughviz.base.memo import memoized
from laughviz.corpus.selection import Selection
from laughviz.corpus.spans import SLACK
from laughviz.stats.clusters import clusters_of, mark_clusters
from laughviz.stats.comparison import among_annotators
from laughviz.stats.rates import Rate

BOUNDARIES = ("onset", "offset")
SIGMA_FLOOR = 0.05


def conformal_rank(n: Ints | int, miscoverage: float) -> Ints:
    """Which of `n` sorted scores is the quantile, counting from 1. Above `n`, none is.

    >>> conformal_rank(np.array([19, 8]), 0.1).tolist()
    [18, 9]
    """
    return np.maximum(np.ceil((n + 1) * (1 - miscoverage) - SLACK), 1).astype(np.int64)


def conformal_quantile(ordered: Floats, miscoverage: float) -> float | None:
    rank = conformal_rank(len(ordered), miscoverage)
    return float(ordered[rank - 1]) if rank <= len(ordered) else None


def residuals_needed(miscoverage: float) -> int:
    """The fewest residuals that give a finite band.

    >>> residuals_needed(0.1), residuals_needed(0.03)
    (9, 33)
    """
    return max(math.ceil((1 - SLACK) / miscoverage - 1), 1)


@dataclass(frozen=True, eq=False)
class BoundaryResiduals:
    """One row a calibration mark: its signed distance from its co-markers' median, and their σ."""

    signed: Floats
    sigma: Floats

    @cached_property
    def distance(self) -> Floats:
        return np.abs(self.signed)

    @property
    def scaled(self) -> Floats:
        """The distance in units of σ."""
        return self.distance / self.sigma

    @cached_property
    def ordered(self) -> Floats:
        return np.sort(self.distance)

    @cached_property
    def ordered_scaled(self) -> Floats:
        return np.sort(self.scaled)

    @cached_property
    def median_sigma(self) -> float:
        return float(np.median(self.sigma))


@dataclass(frozen=True, eq=False)
class Residuals:
    """The calibration pool: the marks with at least `min_comarkers` co-markers."""

    selection: Selection
    min_comarkers: int
    mark: Ints
    comarkers: Ints
    onset: BoundaryResiduals
    offset: BoundaryResiduals

    def __len__(self) -> int:
        return len(self.mark)

    @cached_property
    def clip(self) -> Ints:
        return self.selection.mark_clip[self.mark]

    def at(self, boundary: str) -> BoundaryResiduals:
        return {"onset": self.onset, "offset": self.offset}[boundary]


@dataclass(frozen=True)
class Band:
    """Half-widths in seconds, None where there is no finite band."""

    half_width: float | None
    adaptive_scale: float | None
    adaptive_median_half_width: float | None

    def adaptive_half_widths(self, comarkers: Ints, sd: Floats) -> Floats | None:
        """Scale × σ for each interval, or the global half-width where it has one co-marker."""
        if self.adaptive_scale is None or self.half_width is None:
            return None
        scaled = self.adaptive_scale * np.fmax(sd, SIGMA_FLOOR)
        return np.where(comarkers >= 2, scaled, self.half_width)


@dataclass(frozen=True)
class Bands:
    miscoverage: float
    n: int
    min_comarkers: int
    onset: Band
    offset: Band

    @property
    def finite(self) -> bool:
        return self.onset.half_width is not None


@memoized(keep=1)
def residuals(selection: Selection) -> Residuals:
    """Hold out each mark in turn. Two-annotator studies get by with a single co-marker."""
    panels = selection.annotators_per_clip
    needed = 2 if 2 * np.count_nonzero(panels >= 3) >= len(panels) else 1
    others, marks = among_annotators(selection).comarkers, selection.marks
    rows = np.flatnonzero((others.count >= needed) & selection.uncut)

    def boundary(own: Floats, median: Floats, sd: Floats) -> BoundaryResiduals:
        return BoundaryResiduals(own[rows] - median[rows], sd[rows].clip(min=SIGMA_FLOOR))

    return Residuals(
        selection,
        needed,
        rows,
        others.count[rows],
        boundary(marks.start, others.onset, others.onset_sd),
        boundary(marks.end, others.offset, others.offset_sd),
    )


def tolerance_bands(selection: Selection, miscoverage: float = 0.1) -> Bands:
    pool = residuals(selection)

    def band(boundary: BoundaryResiduals) -> Band:
        half_width = conformal_quantile(boundary.ordered, miscoverage)
        # With one co-marker σ is always the floor, so an adaptive band would mean nothing.
        if half_width is None or pool.min_comarkers < 2:
            return Band(half_width, None, None)
        scale = conformal_quantile(boundary.ordered_scaled, miscoverage)
        return Band(half_width, scale, scale and scale * boundary.median_sigma)

    return Bands(miscoverage, len(pool), pool.min_comarkers, band(pool.onset), band(pool.offset))


@dataclass(frozen=True)
class HeldOutCoverage:
    """The share of each annotator's boundaries within a band calibrated on the others'."""

    by_annotator: dict[str, Rate]

    @property
    def mean(self) -> float | None:
        shares = [rate.count / rate.total for rate in self.by_annotator.values()]
        return defined(np.mean(shares)) if shares else None


@memoized(keep=2)
def _ranks_by_annotator(pool: Residuals, boundary: BoundaryResiduals) -> list[Ints]:
    """For each annotator, where their residuals stand in the sorted pool."""
    annotator = pool.selection.mark_annotator[pool.mark][np.argsort(boundary.distance)]
    counts = count_by(annotator, len(pool.selection.annotators))
    narrow = annotator.astype(np.min_scalar_type(len(counts)))  # sorts by radix
    return np.split(np.argsort(narrow, kind="stable"), starts_of(counts)[1:])


@memoized(keep=2)
def _clusters_by_annotator(pool: Residuals, boundary: BoundaryResiduals) -> list[Ints]:
    cluster = mark_clusters(pool.selection)[pool.mark][np.argsort(boundary.distance)]
    return [cluster[own] for own in _ranks_by_annotator(pool, boundary)]


def annotator_out_coverage(
    pool: Residuals, boundary: BoundaryResiduals, miscoverage: float = 0.1, *, seed: int = 0
) -> HeldOutCoverage:
    """Empty with single co-markers: each residual is then another's too, and the check circular."""
    if pool.min_comarkers < 2 or not len(pool):
        return HeldOutCoverage({})
    coverage, clusters = {}, len(clusters_of(pool.selection))
    ranks, owners = _ranks_by_annotator(pool, boundary), _clusters_by_annotator(pool, boundary)
    for name, own, cluster in zip(pool.selection.annotators, ranks, owners, strict=True):
        others = len(pool) - len(own)
        rank, covered = conformal_rank(others, miscoverage), len(own)
        if rank <= others:
            # The others' k-th lies further up the pool by the person's own residuals before it.
            place = rank - 1 + np.searchsorted(own - np.arange(len(own)), rank)
            stop = np.searchsorted(boundary.ordered, boundary.ordered[place] + SLACK, side="right")
            covered = int(np.searchsorted(own, stop))
        if len(own):
            coverage[name] = Rate.over(np.arange(len(own)) < covered, cluster, clusters, seed=seed)
    return HeldOutCoverage(coverage)
