"""Every two annotations of one clip, in blocks that bound the memory of comparing them."""

from dataclasses import dataclass

import numpy as np

from laughviz.base.arrays import Ints, blocks, count_by, expand, run_starts
from laughviz.base.memo import memoized
from laughviz.corpus.selection import Selection


@dataclass(frozen=True, eq=False)
class Couples:
    """`first` is the annotation of whoever comes first by name."""

    first: Ints
    second: Ints
    clip: Ints
    pair: Ints  # the two people, counted from 0 within the block


@memoized(keep=1)
def couples_of(selection: Selection) -> list[Couples]:
    """One block at least. A block has all the couples of its pairs of people."""
    clip, person = selection.annotations.clip, selection.annotations.annotator
    after = np.arange(1, len(clip) + 1)
    stop = (selection.first_annotation + selection.annotators_per_clip)[clip]
    first, second = expand(after, stop - after)
    people = person[first] * len(selection.annotators) + person[second]
    order = np.argsort(people, kind="stable")
    first, second, opens = first[order], second[order], run_starts(people[order])
    pair, edges = np.cumsum(opens) - 1, np.append(np.flatnonzero(opens), len(order))
    owners = np.append(selection.pieces.annotation, selection.points.annotation)
    rows = 1 + count_by(owners, len(clip))
    work = np.bincount(pair, weights=rows[first] + rows[second]).astype(np.int64)
    found = []
    for pairs in blocks(work):
        own = slice(edges[pairs.start], edges[pairs.stop])
        found.append(Couples(first[own], second[own], clip[first[own]], pair[own] - pairs.start))
    return found
