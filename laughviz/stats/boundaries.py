"""How far apart annotators place an event's onset, and its offset."""

from dataclasses import dataclass

import numpy as np

from laughviz.arrays import divide, mean_of, sum_by
from laughviz.memo import memoized
from laughviz.stats.bootstrap import Estimate, bootstrap
from laughviz.stats.events import Events


@dataclass(frozen=True)
class Spread:
    """Mean standard deviations in seconds, over the `n` events with two or more marks."""

    n: int
    onset: float | None
    offset: float | None
    ratio: Estimate  # offset over onset


@memoized()
def spread(events: Events, *, seed: int = 0) -> Spread:
    shared = np.flatnonzero(events.size >= 2)
    onset, offset = events.onset_spread[shared], events.offset_spread[shared]
    totals = (
        sum_by(events.clip[shared], part, len(events.selection.clips)) for part in (offset, onset)
    )
    return Spread(
        len(shared), mean_of(onset), mean_of(offset), bootstrap(divide, *totals, seed=seed)
    )
