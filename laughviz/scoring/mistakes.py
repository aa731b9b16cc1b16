"""What a system got wrong, one by one, and whether it misses the events that people contest."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from laughviz.base.arrays import Bools, Floats, Ints, Numbers, joined
from laughviz.base.memo import memoized
from laughviz.corpus.column import MISSING, Coded, encode
from laughviz.scoring.detection import Detection, detection
from laughviz.scoring.layers import attribute_of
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
    """Give each of `scorer.layers(name)` in turn for a system that names labels or subjects."""
    system, events = scorer.systems[name], scorer.events
    found = _detection(scorer, name)
    missed = found.event[found.missed]
    share = events.size[missed] / events.annotators[missed]
    track, others = system.track, system.comparison.comarkers
    alone = np.flatnonzero(~others.found)
    # Onsets in the first row, offsets in the second. With no finite band, none is outside it.
    errors = np.array([track.start - others.onset, track.end - others.offset])
    outside = np.zeros(errors.shape, dtype=bool)
    if scorer.bands.finite:
        within = within_bands(system.comparison, scorer.bands)
        outside = ~np.array([within["onset"], within["offset"]]) & ~np.isnan(errors)
    side, row = np.array(np.nonzero(outside))[:, _largest_first(np.abs(errors[outside]))]
    return Mistakes(
        missed[_largest_first(share)],
        alone[_largest_first(track.spans.length[alone])],
        StrayBoundaries(row, side == 1, errors[side, row]),
    )


def contested_miss_gap(scorer: Scorer, name: str) -> MissGap:
    """Contested events against unanimous ones."""
    contested, unanimous = joined((own.contested, own.unanimous) for own in _each(scorer, name))
    return _gap(scorer, name, contested, unanimous)


def attribute_miss_gaps(scorer: Scorer, name: str, attribute: str) -> Mapping[str, MissGap]:
    """Each value's events against those with any other value."""

    def values(found: Detection) -> Coded:
        if (column := attribute_of(found.events, attribute)) is None:
            return Coded([None], np.zeros_like(found.event))
        return Coded([None, *column.values], column.codes[found.event] + 1)

    column, _ = encode(Coded.end_to_end(list(map(values, _each(scorer, name)))))
    given = column.codes != MISSING
    return {
        value: _gap(scorer, name, column.codes == code, given & (column.codes != code))
        for code, value in enumerate(column.values)
    }


def _largest_first(values: Numbers) -> Ints:
    return np.argsort(-values, kind="stable")


def _detection(scorer: Scorer, name: str) -> Detection:
    return detection(scorer.comparison(name), scorer.events).on_clips(scorer.clips_of(name))


@memoized(keep=1)
def _each(scorer: Scorer, name: str) -> list[Detection]:
    return [_detection(layer, name) for layer in scorer.layers(name)]


def _gap(scorer: Scorer, name: str, group: Bools, others: Bools) -> MissGap:
    missed, clip = joined((own.missed, own.clip) for own in _each(scorer, name))
    clips = len(scorer.selection.clips)
    return MissGap(
        Rate.over(missed[group], clip[group], clips, seed=scorer.seed),
        Rate.over(missed[others], clip[others], clips, seed=scorer.seed),
        rate_gap(missed, group, others, cluster=clip, clusters=clips, seed=scorer.seed),
    )
