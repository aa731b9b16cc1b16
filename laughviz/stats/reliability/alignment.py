"""The best alignment of several people's marks, whose cost is the disorder in Mathet's γ.

An alignment parts the marks into groups with at most one mark a person. A group costs the mean,
over all pairs of people, of their marks' dissimilarity, or 1 where either has none in it. So a mark
alone costs 1, and the best alignment is the set of disjoint groups that saves most.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from laughviz.base import limits
from laughviz.base.arrays import (
    Floats,
    Ints,
    count_by,
    expand,
    joined,
    run_starts,
    starts_of,
    sum_by,
)
from laughviz.base.errors import LaughvizError
from laughviz.corpus.spans import sort_key

_MARKS_AT_ONCE = 1500  # the solver's time grows faster than its input
_WHOLE = 1e-7


@dataclass(frozen=True, eq=False)
class Units:
    """Marks in order of their problem. Each problem is aligned on its own."""

    problem: Ints
    person: Ints
    start: Floats
    end: Floats
    label: Ints

    def take(self, rows: Ints | slice) -> "Units":
        return Units(*(column[rows] for column in vars(self).values()))

    def dissimilarity(self, one: Ints, other: Ints) -> Floats:
        start, end = self.start, self.end
        apart = np.abs(start[one] - start[other]) + np.abs(end[one] - end[other])
        lengths = end[one] - start[one] + end[other] - start[other]
        return (apart / lengths) ** 2 + (self.label[one] != self.label[other])


def least_costs(units: Units, people: Ints) -> Floats:
    """The cost of each problem's best alignment. `people` counts those with no mark too.

    >>> marks = [0, 0, 0], [0, 1, 1], [0.0, 1.0, 20.0], [2.0, 3.0, 21.0], [0, 0, 0]
    >>> least_costs(Units(*map(np.array, marks)), np.array([2])).tolist()
    [1.25]
    """
    marks = count_by(units.problem, len(people))
    costs, first = marks.astype(np.float64), starts_of(marks)
    opening = np.flatnonzero(run_starts(first // _MARKS_AT_ONCE))
    for rows in pairwise([*first[opening], len(units.problem)]):
        batch = units.take(slice(*rows))
        if groups := list(_groups(batch, people[batch.problem])):
            costs -= _most_saved(groups, batch.problem, len(people))
    return costs


def _neighbours(units: Units, people: Ints) -> tuple[Ints, Ints]:
    """The pairs of marks that a best alignment could join, in order of the lower person's."""
    furthest = people * (people - 1) / 2 + people - 1
    middle, reach = (units.start + units.end) / 2, np.sqrt(furthest) * (units.end - units.start) / 2
    problem = np.cumsum(run_starts(units.problem), dtype=np.int64)
    low, high = (
        sort_key(problem, (1000 * edge).astype(np.int64))
        for edge in ((middle - reach).clip(min=0), middle + reach)
    )
    order, after = np.argsort(low, kind="stable"), np.arange(1, len(low) + 1)
    near = np.searchsorted(low[order], high[order], side="right") - after
    one, other = (order[rows] for rows in _unrolled(after, near))
    close = units.dissimilarity(one, other) < furthest[one]
    close &= units.person[one] != units.person[other]
    pairs = np.array([one[close], other[close]])
    one, other = np.where(units.person[pairs[0]] < units.person[pairs[1]], pairs, pairs[::-1])
    order = np.argsort(one, kind="stable")
    return one[order], other[order]


def _groups(units: Units, people: Ints) -> Iterator[tuple[Ints, Floats]]:
    """For each size: the groups in which every mark is better off than alone, and their savings."""
    one, other = _neighbours(units, people)
    degree = count_by(one, len(people))
    first = starts_of(degree)
    # A mark's load is the sum, over the rest of its group, of their dissimilarity less 1.
    members, loads = np.arange(len(people))[:, None], np.zeros((len(people), 1))
    while len(members):
        group, edge = _unrolled(first[members[:, -1]], degree[members[:, -1]])
        joining = other[edge, None]
        added = units.dissimilarity(members[group], joining) - 1
        members = np.hstack([members[group], joining])
        loads = np.column_stack([loads[group] + added, added.sum(axis=1)])
        panel, size, heaviest = people[members[:, 0]], members.shape[1], loads.max(axis=1)
        pairs = panel * (panel - 1) / 2
        saving = size - 1 - loads.sum(axis=1) / 2 / pairs
        if (useful := (heaviest < pairs) & (saving > 0)).any():
            yield members[useful], saving[useful]
        # Each person still to come can lighten a load by 1 at most.
        hopeful = heaviest - (panel - size) < pairs
        members, loads = members[hopeful], loads[hopeful]


def _unrolled(first: Ints, counts: Ints) -> tuple[Ints, Ints]:
    if counts.sum() > limits.MAX_ALIGNED_GROUPS:
        raise LaughvizError(
            f"γ would weigh {counts.sum():,} groups of marks at once; the limit is "
            f"{limits.MAX_ALIGNED_GROUPS:,}. Choose one label, or fewer annotators."
        )
    return expand(first, counts)


def _most_saved(groups: list[tuple[Ints, Floats]], problem: Ints, problems: int) -> Floats:
    from scipy.optimize import milp
    from scipy.sparse import csc_array

    mark, size, saving = joined(
        (members.ravel(), np.full(len(members), members.shape[1]), saved)
        for members, saved in groups
    )
    first = starts_of(size)
    uses = csc_array((np.ones(len(mark)), mark, np.append(first, len(mark))))
    owner = problem[mark[first]]

    def best(columns: Ints, *, whole: bool) -> Floats:
        return milp(
            -saving[columns],
            constraints=(uses[:, columns], -np.inf, 1),
            integrality=int(whole),
            options={"mip_rel_gap": 0, "presolve": whole},
        ).x

    # Allowing parts of groups is far quicker, and nearly always chooses whole ones anyway.
    chosen = best(np.arange(len(owner)), whole=False)
    for split in np.unique(owner[np.abs(chosen - chosen.round()) > _WHOLE]):
        columns = np.flatnonzero(owner == split)
        chosen[columns] = best(columns, whole=True)
    return sum_by(owner, saving * chosen.round(), problems)
