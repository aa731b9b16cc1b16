"""How much each clip is disputed, and in what way each event is."""

import numpy as np

from laughviz.base.arrays import Bools, Floats, Ints, blocks, count_by, divide, sum_by
from laughviz.base.memo import memoized
from laughviz.corpus.selection import Selection, annotations_in
from laughviz.corpus.spans import SLACK, micros
from laughviz.stats.bands import Bands
from laughviz.stats.events import Events
from laughviz.stats.frames import time_votes

KINDS = {
    "existence": "someone marked nothing over the event",
    "split": "everyone missing from the event has a mark over it that went to another event",
    "boundary": "a mark starts or ends outside the tolerance band",
    "attribute": "its markers differ on an attribute",
}


@memoized(keep=1)
def dispute_seconds(selection: Selection) -> Floats:
    """Per clip, the seconds on which two annotators differ, averaged over pairs; NaN with one."""
    stretches, votes = time_votes(selection)
    people = selection.annotators_per_clip
    differing = stretches.length / 1e6 * votes * (people[stretches.group] - votes)
    return divide(sum_by(stretches.group, differing, len(people)), people * (people - 1) / 2)


def dispute_share(selection: Selection) -> Floats:
    """Per clip, its dispute as a share of its duration."""
    seconds = dispute_seconds(selection)
    return np.where(seconds == 0, 0.0, divide(seconds, selection.durations))


@memoized(keep=1)
def most_disputed(selection: Selection) -> Ints:
    """The clips' rows, the most disputed first and those with one annotator last."""
    return np.argsort(-dispute_seconds(selection).round(9), kind="stable")


def dispute_kinds(events: Events, bands: Bands) -> dict[str, Bools]:
    """For each of KINDS, the events that are disputed in that way."""
    existence, attribute = _disputes(events)
    outside = np.zeros(len(events), dtype=bool)
    for reach, band in zip(events.reach, (bands.onset, bands.offset), strict=True):
        if band.half_width is not None:
            outside |= reach > band.half_width + SLACK
    return {
        "existence": existence,
        "split": events.contested & ~existence,
        "boundary": outside,
        "attribute": attribute,
    }


@memoized(keep=1)
def _disputes(events: Events) -> tuple[Bools, Bools]:
    """All that does not depend on the bands, so that moving them is two comparisons."""
    attribute = np.zeros(len(events), dtype=bool)
    for name in events.attributes:
        attribute |= events.differs_on(name)
    silent = [_has_silent(events, rows) for rows in blocks(events.annotators)]
    return np.concatenate(silent), attribute


def _has_silent(events: Events, rows: slice) -> Bools:
    """For each of these events, whether one of its clip's annotators marked nothing over it."""
    selection, clip = events.selection, events.clip[rows]
    event, annotation = annotations_in(selection, clip)
    onset, offset = micros(events.onset[rows])[event], micros(events.offset[rows])[event]
    silent = selection.spans.covered(annotation, onset, offset) == 0
    # A marker is not missing, even where their mark lies beside the event's median interval.
    members = slice(*np.searchsorted(events.member_event, [rows.start, rows.stop]))
    marked = events.member_event[members] - rows.start
    person = selection.marks.annotation[events.member_mark[members]]
    person = person - selection.first_annotation[clip][marked]
    silent[np.searchsorted(event, marked) + person] = False
    return count_by(event[silent], len(clip)) > 0
