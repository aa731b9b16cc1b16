"""Which events a system misses: those whose median interval no prediction overlaps."""

from dataclasses import dataclass

import numpy as np

from laughviz.base.arrays import Bools, Ints, count_by, expand, median_by
from laughviz.base.memo import memoized
from laughviz.corpus.selection import annotations_in
from laughviz.corpus.spans import micros
from laughviz.stats.comparison import Track
from laughviz.stats.events import Events


@dataclass(frozen=True, eq=False)
class Misses:
    """One row for each chance to find an event.

    Where only one person saw the clip, its events are neither contested nor unanimous.
    """

    events: Events
    event: Ints
    missed: Bools
    contested: Bools
    unanimous: Bools

    @property
    def clip(self) -> Ints:
        return self.events.clip[self.event]

    def on_clips(self, clips: Bools) -> "Misses":
        rows = clips[self.clip]
        flags = (part[rows] for part in (self.missed, self.contested, self.unanimous))
        return Misses(self.events, self.event[rows], *flags)


@memoized(keep=2)
def system_misses(track: Track, events: Events) -> Misses:
    found = track.spans.covered(events.clip, micros(events.onset), micros(events.offset)) > 0
    unanimous = ~events.contested & (events.annotators >= 2)
    return Misses(events, np.arange(len(events)), ~found, events.contested, unanimous)


@memoized(keep=1)
def human_misses(events: Events) -> Misses:
    """Each annotator faces each event as the others marked it, without their own mark."""
    selection = events.selection
    event, annotation = annotations_in(selection, events.clip)
    chance, member = expand(events.first_member[event], events.size[event])
    mark = events.member_mark[member]
    theirs = selection.marks.annotation[mark] != annotation[chance]
    chance, mark = chance[theirs], mark[theirs]
    markers = count_by(chance, len(event))
    real = np.flatnonzero(markers)
    onset, offset = (
        micros(median_by(chance, times[mark], len(event))[real])
        for times in (selection.marks.start, selection.marks.end)
    )
    missed = selection.spans.covered(annotation[real], onset, offset) == 0
    others = events.annotators[event[real]] - 1
    contested = markers[real] < others
    return Misses(events, event[real], missed, contested, ~contested & (others >= 2))
