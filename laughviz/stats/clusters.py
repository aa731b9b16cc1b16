"""What intervals resample: whole recordings, or stretches of time in one or two long ones."""

from dataclasses import dataclass

import numpy as np

from laughviz.base import wording
from laughviz.base.arrays import Floats, Ints, Numbers, expand, mean_of, starts_of, sum_by
from laughviz.base.memo import memoized
from laughviz.corpus.selection import Selection
from laughviz.corpus.spans import Spans, frame_index
from laughviz.stats.bootstrap import RESAMPLES
from laughviz.stats.events import Events

MIN_RECORDINGS = 3
MAX_STRETCHES = 10
# Neighbouring stretches must be nearly independent, so each is far longer than a mark.
MIN_STRETCH_SECONDS = 10.0
MIN_STRETCH_MARKS = 5


@dataclass(frozen=True, eq=False)
class Clusters:
    """Each recording is one cluster, or several equal stretches. Totals have a row a cluster."""

    recording: Ints  # of each clip
    stretches: Ints  # of each recording
    stretch_seconds: Floats  # of each recording
    stride: int  # from one subject to the next, on the axis of frames

    def __len__(self) -> int:
        return int(self.stretches.sum())

    @property
    def cut_recordings(self) -> int:
        """How many recordings are resampled in stretches. The interval speaks for those only."""
        return int(np.count_nonzero(self.stretches > 1))

    def of(self, clip: Ints, seconds: Floats) -> Ints:
        """The cluster that holds each moment of a clip."""
        recording = self.recording[clip]
        if not self.cut_recordings:
            return recording
        stretch = (seconds // self.stretch_seconds[recording]).astype(np.int64)
        return starts_of(self.stretches)[recording] + stretch.clip(0, self.stretches[recording] - 1)

    def total(self, clip: Ints, seconds: Floats, values: Numbers | None = None) -> Floats:
        """The sum of values that each belong to a moment. With none given, their count."""
        weights = np.ones(len(clip)) if values is None else values
        return sum_by(self.of(clip, seconds), weights, len(self))

    def total_frames(self, runs: Spans, frame: float, values: Numbers) -> Floats:
        """The sum of a value for each frame, given for runs of frames by clip."""
        recording = self.recording[runs.group]
        if not self.cut_recordings:
            return sum_by(recording, runs.length * values, len(self))
        run, stretch = expand(np.zeros_like(recording), self.stretches[recording])
        recording = recording[run]
        subject = runs.start[run] - runs.start[run] % self.stride
        first, stop = (
            subject + frame_index(edge * self.stretch_seconds[recording], frame)
            for edge in (stretch, stretch + 1)
        )
        stop = np.where(stretch + 1 == self.stretches[recording], runs.end[run], stop)
        frames = (np.minimum(stop, runs.end[run]) - np.maximum(first, runs.start[run])).clip(min=0)
        cluster = starts_of(self.stretches)[recording] + stretch
        return sum_by(cluster, frames * values[run], len(self))

    def total_clips(self, values: Numbers) -> Floats:
        """The sum by recording of values that only a whole clip has."""
        return sum_by(self.recording, values, len(self.stretches))


@memoized(keep=1)
def clusters_of(selection: Selection) -> Clusters:
    recording, seconds = np.arange(len(selection.clips)), selection.durations
    compared = np.unique(recording[selection.annotators_per_clip >= 2])
    stretches = np.ones(len(seconds), dtype=np.int64)
    if len(compared) < MIN_RECORDINGS:
        mark = mean_of(selection.marks.end - selection.marks.start) or 0.0
        shortest = max(MIN_STRETCH_SECONDS, MIN_STRETCH_MARKS * mark)
        fitting = (seconds[compared] // shortest).clip(1, MAX_STRETCHES)
        if fitting.sum() >= MIN_RECORDINGS:
            stretches[compared] = fitting
    return Clusters(
        recording,
        stretches,
        np.where(seconds > 0, seconds / stretches, 1.0),
        selection.subjects.stride,
    )


@memoized(keep=1)
def event_clusters(events: Events) -> Ints:
    return mark_clusters(events.selection)[events.member_mark[events.first_member]]


def mark_clusters(selection: Selection) -> Ints:
    return clusters_of(selection).of(selection.mark_clip, selection.marks.start)


def interval_scope(selection: Selection) -> str | None:
    """What to say beside intervals that come from stretches of time."""
    clusters = clusters_of(selection)
    if not clusters.cut_recordings:
        return None
    these = "this recording" if clusters.cut_recordings == 1 else "these recordings"
    stretches = wording.count(len(clusters), "stretch", "stretches")
    return (
        f"With fewer than {MIN_RECORDINGS} recordings to compare, intervals resample {stretches} "
        f"of time, and speak for {these} only."
    )


def interval_method(selection: Selection) -> str:
    """How the intervals on this selection are made, for a paper's methods."""
    scope = interval_scope(selection)
    resampled = "stretches of time" if scope else "whole recordings"
    return (
        f"95% confidence intervals are percentiles of {RESAMPLES:,} resamples of {resampled}, "
        f"widened by Student's t for the effective number of those. {scope or ''}"
    ).strip()
