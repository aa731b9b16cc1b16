"""Frames and soft targets. A mark covers the frames whose centres it holds."""

import numpy as np

from laughviz.base import limits
from laughviz.base.arrays import Floats, Ints
from laughviz.base.errors import LaughvizError
from laughviz.base.memo import memoized
from laughviz.corpus.selection import Selection, mark_frames
from laughviz.corpus.spans import Spans, frame_count, sweep


@memoized()
def frame_votes(selection: Selection, frame: float) -> tuple[Spans, Ints]:
    """Runs of marked frames, by clip, and how many annotators mark each run."""
    frames = mark_frames(selection, frame)
    return sweep(selection.mark_clip, frames.start, frames.end)


@memoized(keep=1)
def time_votes(selection: Selection) -> tuple[Spans, Ints]:
    """Marked stretches in microseconds, by clip, and how many annotators mark each."""
    return sweep(selection.mark_clip, selection.spans.start, selection.spans.end)


def soft_target_runs(selection: Selection, clip: int, frame: float) -> tuple[Ints, Ints, Floats]:
    """One clip's marked runs: first frame, frame after the last, and the share who mark it."""
    runs, votes = frame_votes(selection, frame)
    rows = slice(*np.searchsorted(runs.group, [clip, clip + 1]))
    return runs.start[rows], runs.end[rows], votes[rows] / selection.annotators_per_clip[clip]


def soft_target(selection: Selection, clip: int, frame: float) -> Floats:
    """For each of a clip's frames, the share of its annotators who mark it."""
    frames = int(frame_count(selection.durations[clip], frame))
    if frames > limits.MAX_FRAMES:
        raise LaughvizError(
            f"Clip {selection.clips.names[clip]!r} has {frames:,} frames; the limit is "
            f"{limits.MAX_FRAMES:,}. Use longer frames."
        )
    target = np.zeros(frames)
    for first, stop, share in zip(*soft_target_runs(selection, clip, frame), strict=True):
        target[first:stop] = share
    return target
