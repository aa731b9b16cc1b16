"""What a corpus holds: clips, annotators, marked time, durations and attribute shares."""

from dataclasses import dataclass

import numpy as np

from laughviz.base.arrays import Floats, count_by
from laughviz.base.memo import memoized
from laughviz.corpus.column import Column
from laughviz.stats.events import Events
from laughviz.stats.frames import coders, count_votes

Quartiles = tuple[float, float, float]


@dataclass(frozen=True)
class Group:
    """The marks and events with one value of an attribute. Shares are of those with any value."""

    marks: int
    mark_share: float
    events: int
    median_event_seconds: float | None


@dataclass(frozen=True)
class Composition:
    """Hours, durations and shares of time count the clips with a mark, as the paper does.

    Only the marks of the events at hand count, so all of it follows event filters. Rates and
    shares are of the time that anyone coded.
    """

    clips_by_annotators: dict[int, int]
    marked_clips: int
    marked_clip_hours: float
    clip_seconds: Quartiles | None
    event_seconds: Quartiles | None
    events_per_clip: float | None  # over all clips
    events_per_minute: float | None
    time_marked_by_anyone: float | None
    time_marked_by_majority: float | None
    attributes: dict[str, dict[str, Group]]


@memoized(keep=1)
def composition(events: Events) -> Composition:
    selection = events.selection
    people = selection.annotators_per_clip
    marks = np.sort(events.member_mark)
    is_marked = count_by(events.clip, len(people)) > 0
    durations = selection.durations[is_marked]
    watched = coders(selection)[0].totals(len(people))[is_marked] / 1e6  # once for each subject
    minutes = (watched / selection.subjects.per_clip[is_marked]).sum() / 60
    runs, marking, coding = count_votes(selection, selection.spans.take(marks))
    length, majority = runs.length, 2 * marking > coding

    def ratio(amount: float, whole: float) -> float | None:
        return float(amount / whole) if whole else None

    return Composition(
        {size: int(clips) for size, clips in enumerate(count_by(people, 0)) if clips},
        len(durations),
        float(durations.sum()) / 3600,
        _quartiles(durations),
        _quartiles(events.duration),
        len(events) / len(people) if len(people) else None,
        ratio(len(events), minutes),
        ratio(length.sum() / 1e6, watched.sum()),
        ratio(length[majority].sum() / 1e6, watched.sum()),
        {
            name: _groups(column.take(marks), events.attributes[name], events.duration)
            for name, column in selection.attributes.items()
        },
    )


def _quartiles(values: Floats) -> Quartiles | None:
    if not len(values):
        return None
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75]).tolist()
    return low, median, high


def _groups(of_marks: Column, of_events: Column, event_seconds: Floats) -> dict[str, Group]:
    marks = of_marks.counts()
    groups = {}
    for code in np.flatnonzero(marks):
        seconds = event_seconds[of_events.codes == code]
        groups[of_marks.values[code]] = Group(
            int(marks[code]),
            float(marks[code] / marks.sum()),
            len(seconds),
            float(np.median(seconds)) if len(seconds) else None,
        )
    return groups
