"""How reliable the labels are: Krippendorff's alpha over frames, and agreement on presence."""

from dataclasses import dataclass

import numpy as np

from laughviz.base.arrays import Floats, count_by, divide, sum_by
from laughviz.base.memo import memoized
from laughviz.corpus.column import MISSING
from laughviz.corpus.selection import Selection, mark_frames
from laughviz.corpus.spans import frame_count
from laughviz.stats.bootstrap import Estimate, bootstrap
from laughviz.stats.events import Events
from laughviz.stats.frames import frame_votes
from laughviz.stats.rates import Rate
from laughviz.stats.widening import AGREEMENT

FRAME_SIZES = (0.04, 0.1, 0.2, 0.5)


@dataclass(frozen=True)
class FrameFacts:
    """What can make alpha surprising. Shares are of the frames of clips that two people saw."""

    marked: float | None  # of one annotator's frames
    alike: float | None  # that two annotators label alike, with no allowance for chance
    frameless_marks: Rate  # marks that hold no frame's centre, and so count as silence


@dataclass(frozen=True)
class AttributeAgreement:
    """Over the events for which two or more markers gave a value."""

    krippendorff_alpha: Estimate
    differing: Rate


def alpha_components(selection: Selection, frame: float) -> tuple[Floats, Floats, Floats]:
    """Per clip: pairable frame labels, how many say "marked", and mismatched coincidences."""
    runs, votes = frame_votes(selection, frame)
    clips, people = len(selection.clips), selection.annotators_per_clip
    pairable = people >= 2
    labels = np.multiply(people, frame_count(selection.durations, frame), dtype=np.float64)
    marked = sum_by(runs.group, runs.length * votes, clips)
    split = sum_by(runs.group, runs.length * votes * (people[runs.group] - votes), clips)
    return labels * pairable, marked * pairable, divide(split, people - 1, empty=0.0)


def alpha_from_totals(labels: Floats, marked: Floats, mismatched: Floats) -> Floats:
    """Nominal alpha for two categories; NaN where only one of them occurs."""
    return 1 - divide((labels - 1) * mismatched, marked * (labels - marked))


@memoized(keep=16)
def krippendorff_alpha(selection: Selection, frame: float = 0.1, *, seed: int = 0) -> Estimate:
    """Nominal alpha with each frame of each clip as a unit, and its clip bootstrap."""
    parts = alpha_components(selection, frame)
    return bootstrap(alpha_from_totals, *parts, seed=seed, within=AGREEMENT, sizes=[parts[1]])


def compared_clips(selection: Selection) -> int:
    """How many clips agreement rests on: one that a single person saw adds nothing."""
    return int((selection.annotators_per_clip >= 2).sum())


def presence_unanimous(selection: Selection) -> Rate:
    """The clips where all annotators, or none, marked something."""
    people = selection.annotators_per_clip
    marking = count_by(selection.annotations.clip[selection.marks_per_annotation > 0], len(people))
    return Rate.of(((marking == 0) | (marking == people))[people >= 2])


@memoized()
def frame_facts(selection: Selection, frame: float = 0.1) -> FrameFacts:
    labels, marked, mismatched = (float(part.sum()) for part in alpha_components(selection, frame))
    return FrameFacts(
        marked / labels if labels else None,
        1 - 2 * mismatched / labels if labels else None,
        Rate.of(mark_frames(selection, frame).length == 0),
    )


@memoized(keep=16)
def attribute_agreement(events: Events, attribute: str, *, seed: int = 0) -> AttributeAgreement:
    """Nominal alpha of the attribute itself, with each event as a unit."""
    column, clips = events.selection.attributes[attribute], len(events.selection.clips)
    given = column.codes[events.member_mark]
    voters = count_by(events.member_event[given != MISSING], len(events))
    pairable = (given != MISSING) & (voters[events.member_event] >= 2)
    cells, votes = np.unique(
        events.member_event[pairable] * len(column.values) + given[pairable], return_counts=True
    )
    event, value = np.divmod(cells, len(column.values))
    clip, others = events.clip[event], voters[event] - votes
    mismatched = sum_by(clip, votes * others / (voters[event] - 1), clips)
    uses = [sum_by(clip, votes * (value == code), clips) for code in np.unique(value)]

    def alpha(mismatched: Floats, *uses: Floats) -> Floats:
        total = np.sum(uses, axis=0)
        return 1 - divide((total - 1) * mismatched, total**2 - np.sum(np.square(uses), axis=0))

    return AttributeAgreement(
        bootstrap(alpha, mismatched, *uses, seed=seed),
        Rate.of(events.differs_on(attribute)[voters >= 2]),
    )
