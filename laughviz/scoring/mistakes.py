"""What a system got wrong, one by one, and whether it misses the events that people contest."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from laughviz.base.arrays import Bools, Floats, Ints, Numbers
from laughviz.corpus.column import MISSING
from laughviz.corpus.selection import named_column
from laughviz.scoring.detection import Detection, system_detection
from laughviz.scoring.scorer import Scorer
from laughviz.scoring.trials import within_bands
from laughviz.stats.bootstrap import Estimate
from laughviz.stats.rates import Rate, rate_gap


@dataclass(frozen=True, eq=False)
class StrayBoundaries:
    """Boundaries outside the global bands, furthest first. `error` is positive when late."""

    prediction: Ints  # rows of the system's track
    is_offset: Bools
    error: Floats  # seconds from the co-markers' median

    def __len__(self) -> int:
        return len(self.error)


@dataclass(frozen=True, eq=False)
class Mistakes:
    """On all the clips that a system is scored on."""

    missed: Ints  # rows of the scorer's events, the most widely marked first
    false_alarms: Ints  # rows of the system's track that overlap nobody's mark, longest first
    stray: StrayBoundaries


@dataclass(frozen=True)
class MissGap:
    """The miss rate in a group of events, and in those that it is held against."""

    group: Rate
    others: Rate
    gap: Estimate  # group minus others, resampling clips

    @property
    def too_few(self) -> bool:
        return self.group.too_few or self.others.too_few


def mistakes(scorer: Scorer, name: str) -> Mistakes:
    system, events = scorer.systems[name], scorer.events
    detection = _detection(scorer, name)
    missed = detection.event[detection.missed]
    share = events.size[missed] / events.annotators[missed]
    track, others = system.track, system.comparison.comarkers
    alone = np.flatnonzero(others.count == 0)
    # Onsets in the first row, offsets in the second. With no finite band, none is outside it.
    errors = np.array([track.start - others.onset, track.end - others.offset])
    outside = np.zeros(errors.shape, dtype=bool)
    if scorer.bands.finite:
        within = within_bands(system.comparison, scorer.bands)
        outside = ~np.array([within["onset"], within["offset"]]) & (others.count > 0)
    side, row = np.array(np.nonzero(outside))[:, _largest_first(np.abs(errors[outside]))]
    return Mistakes(
        missed[_largest_first(share)],
        alone[_largest_first(track.spans.length[alone])],
        StrayBoundaries(row, side == 1, errors[side, row]),
    )


def contested_miss_gap(scorer: Scorer, name: str) -> MissGap:
    """Contested events against unanimous ones."""
    detection = _detection(scorer, name)
    return _gap(scorer, detection, detection.contested, detection.unanimous)


def attribute_miss_gaps(scorer: Scorer, name: str, attribute: str) -> Mapping[str, MissGap]:
    """Each value's events against those with any other value."""
    detection = _detection(scorer, name)
    column = named_column(scorer.events.attributes, attribute, kind="attribute").take(
        detection.event
    )
    given = column.codes != MISSING
    return {
        column.values[code]: _gap(
            scorer, detection, column.codes == code, given & (column.codes != code)
        )
        for code in np.flatnonzero(column.counts())
    }


def _largest_first(values: Numbers) -> Ints:
    return np.argsort(-values, kind="stable")


def _detection(scorer: Scorer, name: str) -> Detection:
    detection = system_detection(scorer.systems[name].track, scorer.events)
    return detection.on_clips(scorer.clips_of(name))


def _gap(scorer: Scorer, detection: Detection, group: Bools, others: Bools) -> MissGap:
    clips, missed = len(scorer.selection.clips), detection.missed
    return MissGap(
        Rate.of(missed[group]),
        Rate.of(missed[others]),
        rate_gap(missed, group, others, cluster=detection.clip, clusters=clips, seed=scorer.seed),
    )
