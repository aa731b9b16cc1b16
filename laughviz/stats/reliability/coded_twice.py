"""How much of a corpus more than one person coded."""

from dataclasses import dataclass

from laughviz.base.memo import memoized
from laughviz.corpus.selection import Selection
from laughviz.corpus.spans import sweep


@dataclass(frozen=True)
class CodedTwice:
    recordings: int
    of_recordings: int
    share_of_time: float | None  # of all that anyone coded


@memoized(keep=1)
def coded_twice(selection: Selection) -> CodedTwice:
    """Two people who coded different stretches of a recording have not coded it twice."""
    coded = selection.stretches.spans
    pieces, coders = sweep(selection.annotations.clip[coded.group], coded.start, coded.end)
    twice, once = pieces.length[coders >= 2].sum(), pieces.length.sum()
    # A recording with no mark and no known duration has no length to sweep.
    recordings = (selection.durations == 0) & (selection.annotators_per_clip >= 2)
    recordings[pieces.group[coders >= 2]] = True
    return CodedTwice(int(recordings.sum()), len(recordings), float(twice / once) if once else None)
