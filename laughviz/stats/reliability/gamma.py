"""Mathet's γ: the disorder of the best alignment, against that of marks shifted at random."""

from dataclasses import dataclass, replace

import numpy as np

from laughviz.base.arrays import Floats, Ints, count_by, divide, joined, mean_by, sum_by
from laughviz.base.memo import memoized
from laughviz.corpus.selection import Selection
from laughviz.stats.bootstrap import Estimate, bootstrap
from laughviz.stats.reliability.alignment import Units, least_costs
from laughviz.stats.reliability.coding import Coding, Timed, in_common
from laughviz.stats.reliability.couples import couples_of
from laughviz.stats.widening import AGREEMENT

MAX_EXACT = 5  # annotators of a clip; the groups to weigh grow as a power of that
# Chance is the mean over as many shifted copies as have about this many marks together.
_SHIFTED_MARKS = 30_000
_MAX_COPIES = 300


@dataclass(frozen=True)
class Gamma:
    gamma: Estimate
    observed_disorder: float | None
    expected_disorder: float | None
    clips_by_pairs: int  # those with more than MAX_EXACT annotators


@dataclass(frozen=True, eq=False)
class _Panels:
    """Those who are aligned together: a clip's annotators, or each two of them where many."""

    clip: Ints
    people: Ints
    # A row for each of their members.
    panel: Ints
    annotation: Ints


def _panels(selection: Selection) -> _Panels:
    people, clip = selection.annotators_per_clip, selection.annotations.clip
    first, second = joined((each.first, each.second) for each in couples_of(selection))
    first, second = (side[people[clip[side]] > MAX_EXACT] for side in (first, second))
    whole, pairs = np.flatnonzero(people[clip] <= MAX_EXACT), len(people) + np.arange(len(first))
    return _Panels(
        np.append(np.arange(len(people)), clip[first]),
        np.append(people, np.full(len(first), 2)),
        np.concatenate([clip[whole], pairs, pairs]),
        np.concatenate([whole, first, second]),
    )


def _disorders(panels: _Panels, copies: list[Timed], clips: int) -> Floats:
    """Each clip's mean over its panels, and over copies of the marks that differ in their times."""
    marks = [copy.of(panels.annotation) for copy in copies]
    member, label, subject, start, end = joined(tuple(vars(own).values()) for own in marks)
    panel, copy = panels.panel[member], np.repeat(np.arange(len(marks)), len(marks[0]))
    each = (int(subject.max(initial=0)) + 1) * len(marks)
    keys, problem = np.unique(panel * each + subject * len(marks) + copy, return_inverse=True)
    units = Units(problem, member, start / 1e6, end / 1e6, label)
    costs = least_costs(units.take(np.argsort(problem, kind="stable")), panels.people[keys // each])
    size = count_by(panel, len(panels.people))
    disorder = divide(sum_by(keys // each, costs, len(size)) * panels.people, size)
    return mean_by(panels.clip[size > 0], disorder[size > 0], clips)


def observed_disorders(coding: Coding) -> Floats:
    """Each clip's disorder; NaN where it has no mark."""
    selection = coding.selection
    return _disorders(_panels(selection), [in_common(coding)[0]], len(selection.clips))


@memoized(keep=1)
def gamma(coding: Coding, *, seed: int = 0) -> Gamma:
    """Clips weigh as their mean number of marks a person."""
    selection, (marks, lengths) = coding.selection, in_common(coding)
    clips, people, panels = len(lengths), selection.annotators_per_clip, _panels(selection)
    if not len(marks):
        return Gamma(Estimate(None), None, None, 0)
    clip, random = selection.annotations.clip[marks.owner], np.random.default_rng(seed)

    def shifted() -> Timed:
        """Each person's marks, moved together around the clip."""
        turn = random.random(len(selection.annotations))[marks.owner]
        start = (marks.start + (turn * lengths[clip]).astype(np.int64)) % lengths[clip]
        return replace(marks, start=start, end=start + marks.end - marks.start)

    aligned = count_by(marks.owner, len(selection.annotations))[panels.annotation].sum()
    copies = [shifted() for _ in range(np.clip(_SHIFTED_MARKS // aligned, 1, _MAX_COPIES))]
    weight = count_by(clip, clips) / people
    observed = weight * np.nan_to_num(observed_disorders(coding))
    expected = weight * np.nan_to_num(_disorders(panels, copies, clips))
    return Gamma(
        bootstrap(_from_sums, observed, expected, seed=seed, within=AGREEMENT, sizes=[weight]),
        float(observed.sum() / weight.sum()),
        float(expected.sum() / weight.sum()),
        int(np.count_nonzero(weight[people > MAX_EXACT])),
    )


def _from_sums(observed: Floats, expected: Floats) -> Floats:
    return 1 - divide(observed, expected)
