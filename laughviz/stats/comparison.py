"""Compare intervals with annotators, for many trials at once.

A **trial** is one set of intervals on one clip, facing some of that clip's annotations, its
**references**. A localizer has a trial for each clip, against everyone; an annotator has one for
each clip that they saw, against the others. Scores, the human reference and the calibration of
bands are all made this way.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from laughviz.base.arrays import (
    Bools,
    Floats,
    Ints,
    Numbers,
    argmax_by,
    blocks,
    count_by,
    divide,
    expand,
    joined,
    max_by,
    mean_by,
    median_by,
    run_starts,
    starts_of,
    std_by,
    sum_by,
)
from laughviz.base.memo import memoized
from laughviz.corpus.selection import Selection, annotations_in, mark_frames
from laughviz.corpus.spans import Spans, frame_index, micros, opens_run, sort_key


@dataclass(frozen=True, eq=False)
class Track:
    """Clean intervals in seconds, sorted by (trial, start), that do not overlap within a trial."""

    trial: Ints
    start: Floats
    end: Floats
    shift: Ints | None = None  # where each one's subject starts on the axis, which then orders them

    def __len__(self) -> int:
        return len(self.trial)

    @cached_property
    def spans(self) -> Spans:
        return self._on_axis(micros(self.start), micros(self.end))

    def frames(self, frame: float) -> Spans:
        return self._on_axis(frame_index(self.start, frame), frame_index(self.end, frame))

    def take(self, rows: Ints | Bools | slice) -> "Track":
        shift = None if self.shift is None else self.shift[rows]
        return Track(self.trial[rows], self.start[rows], self.end[rows], shift)

    def _on_axis(self, start: Ints, end: Ints) -> Spans:
        if self.shift is None:
            return Spans(self.trial, start, end)
        return Spans(self.trial, start + self.shift, end + self.shift)

    def of_trial(self, trial: int) -> range:
        return range(*np.searchsorted(self.trial, [trial, trial + 1]))


def clean_track(trial: Ints, start: Floats, end: Floats, limit: Floats, *, gap: float = 0) -> Track:
    """Cut to `[0, limit[trial]]`, drop what is empty, and merge overlaps and gaps under `gap`."""
    start, end = start.clip(min=0), np.minimum(end, limit[trial])
    rows = np.flatnonzero(micros(end) > micros(start))
    rows = rows[np.argsort(sort_key(trial[rows], micros(start[rows])), kind="stable")]
    trial, start, end = trial[rows], start[rows], end[rows]
    first = np.flatnonzero(opens_run(trial, micros(start), micros(end), gap=int(micros(gap))))
    return Track(trial[first], start[first], np.maximum.reduceat(end, first))


@dataclass(frozen=True, eq=False)
class Panel:
    """Each trial's clip, whose annotations are its references.

    `trial` and `annotation` have a row for each reference, sorted by trial. Among annotators that
    is the square of their number, so those two are best read from a comparison's `parts`.
    """

    selection: Selection
    clip: Ints
    own: Ints | None = None  # for each trial, an annotation that it does not face

    @cached_property
    def size(self) -> Ints:
        """How many references each trial has."""
        return self.selection.annotators_per_clip[self.clip] - (self.own is not None)

    @cached_property
    def marks(self) -> Ints:
        """How many marks each trial's references have together."""
        own = 0 if self.own is None else self.selection.marks_per_annotation[self.own]
        return self.selection.marks_per_clip[self.clip] - own

    @property
    def faced(self) -> Ints:
        """How many trials face each of the selection's annotations."""
        clip = self.selection.annotations.clip
        own = 0 if self.own is None else count_by(self.own, len(clip))
        return count_by(self.clip, len(self.selection.clips))[clip] - own

    @cached_property
    def trial(self) -> Ints:
        return np.repeat(np.arange(len(self.clip)), self.size)

    @cached_property
    def annotation(self) -> Ints:
        trial, annotation = annotations_in(self.selection, self.clip)
        return annotation if self.own is None else annotation[annotation != self.own[trial]]


@dataclass(frozen=True, eq=False)
class CoMarkers:
    """For each interval: from each reference, the mark that overlaps it most.

    Medians and standard deviations are NaN where `count` is 0.
    """

    count: Ints
    onset: Floats
    offset: Floats
    onset_sd: Floats
    offset_sd: Floats


@dataclass(frozen=True, eq=False)
class FrameScores:
    """One per reference, then four per trial. NaN where there are too few references."""

    reference_f1: Floats
    frame_f1: Floats
    lowest_f1: Floats
    swing: Floats
    soft_iou: Floats


@dataclass(frozen=True, eq=False)
class Comparison:
    panel: Panel
    track: Track

    def parts(self) -> Iterator["Comparison"]:
        """This comparison as runs of trials, each small enough to pair up at once."""
        panel, track = self.panel, self.track
        intervals = count_by(track.trial, len(panel.clip))
        runs = blocks((intervals + 1) * panel.size + panel.marks // 2)
        if len(runs) == 1:
            yield self
            return
        for trials in runs:
            rows = slice(*np.searchsorted(track.trial, [trials.start, trials.stop]))
            own = None if panel.own is None else panel.own[trials]
            yield Comparison(
                Panel(panel.selection, panel.clip[trials], own),
                replace(track.take(rows), trial=track.trial[rows] - trials.start),
            )

    def stretches(self) -> list[slice]:
        """The intervals of a part in blocks, since one long trial can fill several."""
        return blocks(self.panel.size[self.track.trial] // 2)

    def pairings(self, rows: slice) -> tuple[Ints, Ints]:
        """Each of these intervals with each of its trial's references."""
        size, trial = self.panel.size, self.track.trial[rows]
        interval, reference = expand(starts_of(size)[trial], size[trial])
        return interval + rows.start, reference

    def overlaps(self, rows: slice) -> tuple[Ints, Ints, Ints, Ints]:
        """Each (interval, reference, mark) that overlap, in that order, and the microseconds."""
        interval, reference = self.pairings(rows)
        spans = self.track.spans
        pairing, mark, shared = self.panel.selection.spans.overlapping(
            self.panel.annotation[reference], spans.start[interval], spans.end[interval]
        )
        return interval[pairing], reference[pairing], mark, shared

    @cached_property
    def comarkers(self) -> CoMarkers:
        found = (part._comarkers(rows) for part in self.parts() for rows in part.stretches())
        return CoMarkers(*joined(found))

    def _comarkers(self, rows: slice) -> tuple[Numbers, ...]:
        interval, reference, mark, shared = self.overlaps(rows)
        opens = run_starts(interval) | run_starts(reference)
        best = argmax_by(np.cumsum(opens) - 1, shared, int(opens.sum()))
        interval, size = interval[best] - rows.start, rows.stop - rows.start
        marks = self.panel.selection.marks
        start, end = marks.start[mark[best]], marks.end[mark[best]]
        return (
            count_by(interval, size),
            median_by(interval, start, size),
            median_by(interval, end, size),
            std_by(interval, start, size),
            std_by(interval, end, size),
        )


@memoized()
def frame_scores(comparison: Comparison, frame: float) -> FrameScores:
    """Frame F1 against each reference, and soft IoU against them all. Shared silence scores 1."""
    return FrameScores(*joined(_frame_scores(part, frame) for part in comparison.parts()))


@memoized(keep=1)
def reference_frames(comparison: Comparison, frame: float) -> tuple[Floats, Floats]:
    """For each reference, the frames that both it and its trial mark, and that either does."""
    panel, track = comparison.panel, comparison.track
    marks = mark_frames(panel.selection, frame)
    frames = track.frames(frame)
    shared = np.zeros(len(panel.trial))
    for interval, reference in map(comparison.pairings, comparison.stretches()):
        times = frames.start[interval], frames.end[interval]
        shared += sum_by(reference, marks.covered(panel.annotation[reference], *times), len(shared))
    predicted = frames.totals(len(panel.clip))[panel.trial]
    return shared, predicted + _marked_frames(panel.selection, frame)[panel.annotation] - shared


@memoized(keep=1)
def _marked_frames(selection: Selection, frame: float) -> Floats:
    return mark_frames(selection, frame).totals(len(selection.annotations))


def _frame_scores(part: Comparison, frame: float) -> tuple[Floats, ...]:
    panel, trials = part.panel, len(part.panel.clip)
    shared, union = reference_frames(part, frame)
    f1 = divide(2 * shared, union + shared, empty=1.0)
    # With a binary prediction, equation 1 is the references' intersections over their unions.
    unions = sum_by(panel.trial, union, trials)
    soft_iou = divide(sum_by(panel.trial, shared, trials), unions, empty=1.0)
    lowest = -max_by(panel.trial, -f1, trials)
    return (
        f1,
        mean_by(panel.trial, f1, trials),
        lowest,
        np.where(panel.size >= 2, max_by(panel.trial, f1, trials) - lowest, np.nan),
        np.where(panel.size >= 1, soft_iou, np.nan),
    )


@memoized(keep=1)
def among_annotators(selection: Selection) -> Comparison:
    """Each annotation as a trial against its clip's others. Intervals are the marks, row by row."""
    clip, marks = selection.annotations.clip, selection.marks
    shift = selection.shift(marks) if selection.subjects.apart else None
    return Comparison(
        Panel(selection, clip, own=np.arange(len(clip))),
        Track(marks.annotation, marks.start, marks.end, shift),
    )
