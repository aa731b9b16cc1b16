"""Compare intervals with annotators, for many trials at once.

A **trial** is one set of intervals on one clip, facing some of that clip's annotations, its
**references**. A localizer has a trial for each clip, against everyone; an annotator has one for
each clip that they saw, against the others. Scores, the human reference and the calibration of
bands are all made this way.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from laughviz.base.arrays import (
    Bools,
    Floats,
    Ints,
    argmax_by,
    count_by,
    divide,
    expand,
    mean_by,
    median_by,
    range_by,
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

    def __len__(self) -> int:
        return len(self.trial)

    @cached_property
    def spans(self) -> Spans:
        return Spans(self.trial, micros(self.start), micros(self.end))

    def take(self, rows: Ints | Bools) -> "Track":
        return Track(self.trial[rows], self.start[rows], self.end[rows])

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
    """Each trial's clip, and its references: rows of (trial, annotation), sorted by trial."""

    selection: Selection
    clip: Ints
    trial: Ints
    annotation: Ints

    @classmethod
    def of_everyone(cls, selection: Selection, clip: Ints) -> "Panel":
        """One trial for each entry of `clip`, facing all of that clip's annotators."""
        return cls(selection, clip, *annotations_in(selection, clip))

    @cached_property
    def size(self) -> Ints:
        """How many references each trial has."""
        return count_by(self.trial, len(self.clip))

    def keep(self, references: Bools) -> "Panel":
        return Panel(self.selection, self.clip, self.trial[references], self.annotation[references])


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
    """Three per reference, then three per trial. NaN where there are too few references."""

    reference_shared: Floats  # frames that both mark
    reference_union: Floats  # frames that either marks
    reference_f1: Floats
    frame_f1: Floats
    swing: Floats
    soft_iou: Floats


@dataclass(frozen=True, eq=False)
class Comparison:
    panel: Panel
    track: Track

    def pairings(self) -> tuple[Ints, Ints]:
        """Each interval with each of its trial's references."""
        size = self.panel.size
        return expand(starts_of(size)[self.track.trial], size[self.track.trial])

    def overlaps(self) -> tuple[Ints, Ints, Ints, Ints]:
        """Each (interval, reference, mark) that overlap, in that order, and the microseconds."""
        interval, reference = self.pairings()
        spans = self.track.spans
        pairing, mark, shared = self.panel.selection.spans.overlapping(
            self.panel.annotation[reference], spans.start[interval], spans.end[interval]
        )
        return interval[pairing], reference[pairing], mark, shared

    @cached_property
    def comarkers(self) -> CoMarkers:
        interval, reference, mark, shared = self.overlaps()
        opens = run_starts(interval) | run_starts(reference)
        best = argmax_by(np.cumsum(opens) - 1, shared, int(opens.sum()))
        interval, size, marks = interval[best], len(self.track), self.panel.selection.marks
        start, end = marks.start[mark[best]], marks.end[mark[best]]
        return CoMarkers(
            count_by(interval, size),
            median_by(interval, start, size),
            median_by(interval, end, size),
            std_by(interval, start, size),
            std_by(interval, end, size),
        )


@memoized()
def frame_scores(comparison: Comparison, frame: float) -> FrameScores:
    """Frame F1 against each reference, and soft IoU against them all. Shared silence scores 1."""
    panel, track = comparison.panel, comparison.track
    trials, marks = len(panel.clip), mark_frames(panel.selection, frame)
    frames = Spans(track.trial, frame_index(track.start, frame), frame_index(track.end, frame))
    interval, reference = comparison.pairings()
    covered = marks.covered(
        panel.annotation[reference], frames.start[interval], frames.end[interval]
    )
    shared = sum_by(reference, covered, len(panel.trial))
    predicted = frames.totals(trials)[panel.trial]
    marked = marks.totals(len(panel.selection.annotations))[panel.annotation]
    f1 = divide(2 * shared, predicted + marked, empty=1.0)
    # With a binary prediction, equation 1 is the references' intersections over their unions.
    union = predicted + marked - shared
    unions = sum_by(panel.trial, union, trials)
    soft_iou = divide(sum_by(panel.trial, shared, trials), unions, empty=1.0)
    return FrameScores(
        shared,
        union,
        f1,
        mean_by(panel.trial, f1, trials),
        np.where(panel.size >= 2, range_by(panel.trial, f1, trials), np.nan),
        np.where(panel.size >= 1, soft_iou, np.nan),
    )


@memoized(keep=1)
def among_annotators(selection: Selection) -> Comparison:
    """Each annotation as a trial against its clip's others. Intervals are the marks, row by row."""
    everyone = Panel.of_everyone(selection, selection.annotations.clip)
    marks = selection.marks
    return Comparison(
        everyone.keep(everyone.trial != everyone.annotation),
        Track(marks.annotation, marks.start, marks.end),
    )
