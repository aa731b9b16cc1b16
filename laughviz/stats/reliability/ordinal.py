"""Krippendorff's ordinal α, for attributes whose values have an order."""

import re

import numpy as np

from laughviz.base.arrays import Floats, Ints, Numbers, count_by, divide, expand, sum_by
from laughviz.base.memo import memoized
from laughviz.corpus.column import MISSING, Column, comparable
from laughviz.stats.bootstrap import Estimate, bootstrap
from laughviz.stats.clusters import clusters_of, event_clusters
from laughviz.stats.events import Events
from laughviz.stats.widening import AGREEMENT

# With two values, ordinal α is nominal α.
MIN_RANKS = 3
_LEADING_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?")


def in_order(column: Column, order: tuple[str, ...] = ()) -> tuple[str, ...]:
    """Its values, lowest first: as `order` has them all, or by the numbers that they begin with.

    >>> in_order(Column(np.arange(3), ("10 loud", "-1", "2"), ()))
    ('-1', '2', '10 loud')
    """
    values, given = column.present(), list(map(comparable, order))
    if len(values) < MIN_RANKS:
        return ()
    if all(comparable(value) in given for value in values):
        return tuple(sorted(values, key=lambda value: given.index(comparable(value))))
    found = filter(None, map(_LEADING_NUMBER.match, values))
    numbered = {float(match[0].replace(",", ".")): match.string for match in found}
    return tuple(map(numbered.__getitem__, sorted(numbered))) * (len(numbered) == len(values))


@memoized()
def ordinal_alphas(
    events: Events, order: tuple[str, ...] = (), *, seed: int = 0
) -> dict[str, Estimate]:
    """For each attribute that has an order."""
    return {
        name: _ordinal_alpha(events, name, values, seed)
        for name, column in events.selection.attributes.items()
        if (values := in_order(column, order))
    }


def _ordinal_alpha(events: Events, attribute: str, values: tuple[str, ...], seed: int) -> Estimate:
    """Each event is a unit, and `values` are the attribute's, lowest first."""
    column, ranks = events.selection.attributes[attribute], len(values)
    rank_of = [values.index(value) if value in values else MISSING for value in column.values]
    rank = np.array([*rank_of, MISSING])[column.codes[events.member_mark]]
    event, rank = events.member_event[rank != MISSING], rank[rank != MISSING]
    voters = count_by(event, len(events))
    cells, votes = np.unique((event * ranks + rank)[voters[event] >= 2], return_counts=True)
    if not len(cells):
        return Estimate(None)
    event, rank = np.divmod(cells, ranks)
    cluster, clusters = event_clusters(events)[event], len(clusters_of(events.selection))
    after, stop = np.arange(1, len(event) + 1), np.searchsorted(event, event, side="right")
    lower, higher = expand(after, stop - after)
    clashes, clash = np.unique(rank[lower] * ranks + rank[higher], return_inverse=True)

    def by_cluster(row: Ints, rows: int, where: Ints, amount: Numbers) -> Floats:
        return sum_by(row * clusters + where, amount, rows * clusters).reshape(rows, clusters)

    def alpha(*sums: Floats) -> Floats:
        uses, clashing = np.split(np.array(sums), [ranks])
        # The ordinal distance of two values is the gap between their mean ranks.
        middle, total = np.cumsum(uses, axis=0) - uses / 2, uses.sum(axis=0)
        observed = (clashing * (middle[clashes // ranks] - middle[clashes % ranks]) ** 2).sum(
            axis=0
        )
        expected = total * (uses * (middle - total / 2) ** 2).sum(axis=0)
        return 1 - divide((total - 1) * observed, expected)

    uses = by_cluster(rank, ranks, cluster, votes)
    coinciding = votes[lower] * votes[higher] / (voters[event[lower]] - 1)
    clashing = by_cluster(clash, len(clashes), cluster[lower], coinciding)
    return bootstrap(alpha, *uses, *clashing, seed=seed, within=AGREEMENT, sizes=[uses.sum(axis=0)])
