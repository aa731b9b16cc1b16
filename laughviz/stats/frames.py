"""Who coded and who marked each stretch of time, and soft targets.

All of it is in frames of a given length, or in microseconds where none is given. A mark covers the
frames whose centres it holds, and so does a coded stretch.
"""

from typing import NamedTuple

import numpy as np

from laughviz.base import limits
from laughviz.base.arrays import Floats, Ints, Numbers, divide, sum_by
from laughviz.base.errors import LaughvizError
from laughviz.base.memo import memoized
from laughviz.corpus.selection import Selection, coded_spans, mark_frames
from laughviz.corpus.spans import Spans, frame_count, micros, sweep


class Votes(NamedTuple):
    """Marked runs by clip. None crosses the start or end of anyone's mark or coded stretch."""

    runs: Spans
    marking: Ints  # how many annotators mark each run
    coding: Ints  # how many coded it


@memoized()
def coders(selection: Selection, frame: float | None = None) -> tuple[Spans, Ints]:
    """Runs of coded time, by clip, and how many annotators coded each."""
    if selection.coded or selection.subjects.apart:
        coded = coded_spans(selection, frame)
        return sweep(selection.annotations.clip[coded.group], coded.start, coded.end)
    seconds = selection.durations
    end = micros(seconds) if frame is None else frame_count(seconds, frame)
    return Spans(np.arange(len(end)), np.zeros_like(end), end), selection.annotators_per_clip


@memoized()
def votes(selection: Selection, frame: float | None = None) -> Votes:
    return count_votes(selection, mark_frames(selection, frame), frame)


def count_votes(selection: Selection, marks: Spans, frame: float | None = None) -> Votes:
    """The votes of only these marks, which are by annotation."""
    runs, marking = sweep(selection.annotations.clip[marks.group], marks.start, marks.end)
    if not selection.coded:
        return Votes(runs, marking, selection.annotators_per_clip[runs.group])
    coded, coding = coders(selection, frame)
    pieces, run, stretch = coded.shared_with(runs.group, runs.start, runs.end)
    return Votes(pieces, marking[run], coding[stretch])


def over_coded(selection: Selection, frame: float | None, runs: Spans, values: Numbers) -> Floats:
    """For each annotation, value × length summed over the runs of `votes` or `coders` it coded."""
    clip = selection.annotations.clip
    if not selection.coded:
        return sum_by(runs.group, values * runs.length, len(selection.clips))[clip]
    coded = coded_spans(selection, frame)
    within = runs.starting_within(clip[coded.group], coded.start, coded.end)
    return sum_by(coded.group, runs.total_between(values, *within), len(clip))


def soft_target(selection: Selection, clip: int, frame: float) -> Floats:
    """For each frame, the share who mark it of those who coded it; NaN where nobody did.

    The selection's subjects must be pooled.
    """
    frames = int(frame_count(selection.durations[clip], frame))
    if frames > limits.MAX_FRAMES:
        raise LaughvizError(
            f"Clip {selection.clips.names[clip]!r} has {frames:,} frames; the limit is "
            f"{limits.MAX_FRAMES:,}. Use longer frames."
        )
    own = selection.annotations_of(clip)

    def people(spans: Spans) -> Ints:
        rows = slice(*np.searchsorted(spans.group, [own.start, own.stop]))
        return depths(spans.start[rows], spans.end[rows], frames)

    return divide(people(mark_frames(selection, frame)), people(coded_spans(selection, frame)))


def depths(start: Ints, end: Ints, frames: int) -> Ints:
    """How many of the intervals cover each frame.

    >>> depths(np.array([0, 1]), np.array([2, 3]), 4).tolist()
    [1, 2, 1, 0]
    """
    steps = np.zeros(frames + 1, dtype=np.int32)
    np.add.at(steps, start, np.int32(1))
    np.add.at(steps, end, np.int32(-1))
    return np.cumsum(steps[:-1], dtype=np.int32)
