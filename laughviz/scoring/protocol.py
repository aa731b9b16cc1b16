"""The disagreement-calibrated protocol: a comparison's scores clip by clip, then over a corpus."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

import numpy as np

from laughviz.base.arrays import Bools, Floats, Ints, count_by, expand, mean_by, mean_of, starts_of
from laughviz.base.memo import memoized
from laughviz.scoring.detection import Detection
from laughviz.scoring.matches import EVENT_F1, Tallies, tallies
from laughviz.scoring.scored_time import times_faced, within_coded
from laughviz.scoring.trials import BAND_NAMES, boundary_errors, within_bands
from laughviz.stats.bands import Bands
from laughviz.stats.comparison import Comparison, among_annotators, frame_scores
from laughviz.stats.rates import Rate, rates_by

BAND_SCORES = ("balanced_score", "band_f1", "full_score", "band_score")  # these need a finite band
MEAN_SCORES = (*BAND_SCORES, "soft_iou", "frame_f1", "swing")


@dataclass(frozen=True, eq=False)
class ClipScores:
    """One value a clip. Where a clip has several trials, as with people, scores are their mean.

    Counts are additive, so any set of clips can be summed or resampled.
    """

    means: Mapping[str, Floats]  # by MEAN_SCORES; NaN where undefined
    tallies: Tallies
    intervals: Ints
    comarked: Ints  # intervals with a co-marker
    judged: Ints  # of those, the ones with boundaries to hold to the bands
    within: Mapping[str, Ints]  # of those, by the BAND_NAMES that have a band


@dataclass(frozen=True)
class EventScore:
    """Over several labels, the counts are sums and the three scores are means."""

    hits: int
    predictions: int
    marks: int
    by_label: tuple["EventScore", ...] = field(default=(), kw_only=True)

    @property
    def precision(self) -> float | None:
        return mean_known(Rate(own.hits, own.predictions).value for own in self._each)

    @property
    def recall(self) -> float | None:
        return mean_known(Rate(own.hits, own.marks).value for own in self._each)

    @property
    def f1(self) -> float | None:
        return mean_known(
            Rate(2 * own.hits, own.predictions + own.marks).value for own in self._each
        )

    @property
    def _each(self) -> tuple["EventScore", ...]:
        return self.by_label or (self,)


@dataclass(frozen=True)
class Scores:
    """Unweighted means over `clips` clips, and figures pooled over them."""

    clips: int
    balanced_score: float | None
    band_f1: float | None
    full_score: float | None
    band_score: float | None
    soft_iou: float | None
    frame_f1: float | None
    swing: float | None
    collar_f1: float | None
    segment_f1: float | None
    precision: Rate  # the predictions that overlap somebody's mark; the rest are false alarms
    false_alarms_per_minute: float | None
    coverage: Mapping[str, Rate]  # by BAND_NAMES; of nothing where there is no such band
    miss_rate: Mapping[str, Rate]  # "all", "contested", "unanimous"
    miss_rate_by: Mapping[str, Mapping[str, Rate]]  # by attribute, then value
    events: Mapping[float, EventScore]  # by IOU_THRESHOLDS


AVERAGED = (*MEAN_SCORES, "collar_f1", "segment_f1")  # over labels


def mean_known(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def trial_scores(comparison: Comparison, bands: Bands, frame: float) -> dict[str, Floats]:
    """Each trial's MEAN_SCORES."""
    frames = frame_scores(comparison, frame)
    band_score, band_f1 = boundary_errors(comparison).scores(bands)
    return {
        "balanced_score": (frames.soft_iou + band_f1) / 2,
        "band_f1": band_f1,
        "full_score": (frames.soft_iou + band_score) / 2,
        "band_score": band_score,
        "soft_iou": frames.soft_iou,
        "frame_f1": frames.frame_f1,
        "swing": frames.swing,
    }


@memoized(keep=1)
def clip_tallies(comparison: Comparison) -> Tallies:
    selection = comparison.panel.selection
    return tallies(comparison).by(selection.annotations.clip, len(selection.clips))


@memoized(keep=2)
def clip_scores(comparison: Comparison, bands: Bands, frame: float) -> ClipScores:
    panel, others = comparison.panel, comparison.comarkers
    clip, clips = panel.clip[comparison.track.trial], len(panel.selection.clips)

    def count(intervals: Bools) -> Ints:
        return count_by(clip[intervals], clips)

    return ClipScores(
        clip_means(comparison, bands, frame),
        clip_tallies(comparison),
        count(times_faced(comparison)[0] > 0),
        count(boundary_errors(comparison).comarked),
        count(others.count > 0),
        {name: count(inside) for name, inside in within_bands(comparison, bands).items()},
    )


@memoized(keep=2)
def clip_means(comparison: Comparison, bands: Bands, frame: float) -> dict[str, Floats]:
    panel, by_trial = comparison.panel, trial_scores(comparison, bands, frame)
    compared = ~np.isnan(by_trial["soft_iou"])
    clip, clips = panel.clip[compared], len(panel.selection.clips)
    return {name: mean_by(clip, values[compared], clips) for name, values in by_trial.items()}


@memoized(keep=1)
def in_each_persons_place(comparison: Comparison) -> Comparison:
    """A system as people are scored: once for each annotator, against the others."""
    panel, track = among_annotators(comparison.panel.selection).panel, comparison.track
    counts = count_by(track.trial, len(comparison.panel.clip))
    trial, rows = expand(starts_of(counts)[panel.clip], counts[panel.clip])
    return Comparison(panel, within_coded(replace(track.take(rows), trial=trial), panel))


@memoized(keep=1)
def tallies_in_each_persons_place(comparison: Comparison) -> Tallies:
    selection = comparison.panel.selection
    if selection.coded:
        return clip_tallies(in_each_persons_place(comparison))
    # The matches with an annotator are the same in the place of any other.
    others = among_annotators(selection).panel.faced
    return tallies(comparison).by(selection.annotations.clip, len(selection.clips), others)


@memoized()
def _miss_rates(
    everywhere: Detection, clips: bytes
) -> tuple[dict[str, Rate], dict[str, dict[str, Rate]]]:
    """Remembered apart from the rest, since the bands do not move them."""
    detection = everywhere.on_clips(np.frombuffer(clips, dtype=bool))
    overall = {
        "all": detection.rate(slice(None)),
        "contested": detection.rate(detection.contested),
        "unanimous": detection.rate(detection.unanimous),
    }
    return overall, {
        name: rates_by(detection.missed, column.take(detection.event), detection.chances)
        for name, column in detection.events.attributes.items()
    }


def summarise(scores: ClipScores, detection: Detection, seconds: Floats, clips: Bools) -> Scores:
    """The protocol's figures on the chosen clips. `seconds` is the time scored on each."""

    def total(counts: Floats | Ints) -> int:
        return int(counts[clips].sum())

    def f1(name: str) -> float | None:
        return Rate(2 * total(counts.hits[name]), total(counts.totals[name])).value

    counts, minutes = scores.tallies, float(seconds[clips].sum()) / 60
    precision = Rate(total(scores.comarked), total(scores.intervals))
    miss_rate, miss_rate_by = _miss_rates(detection, clips.tobytes())
    return Scores(
        int(np.isfinite(scores.means["soft_iou"][clips]).sum()),
        **{name: mean_of(values[clips]) for name, values in scores.means.items()},
        collar_f1=f1("collar_f1"),
        segment_f1=f1("segment_f1"),
        precision=precision,
        false_alarms_per_minute=(precision.total - precision.count) / minutes if minutes else None,
        coverage={
            name: Rate(total(scores.within[name]), total(scores.judged))
            if name in scores.within
            else Rate(0, 0)
            for name in BAND_NAMES
        },
        miss_rate=miss_rate,
        miss_rate_by=miss_rate_by,
        events={
            iou: EventScore(*map(total, (counts.hits[name], counts.predictions, counts.marks)))
            for iou, name in EVENT_F1.items()
        },
    )


def over_labels(by_label: Mapping[str, Scores], clips: int) -> Scores:
    """Scores are averaged. Counts of events add up, and with them the false alarms a minute."""
    each = list(by_label.values())
    alarms = [own.false_alarms_per_minute for own in each]
    attributes = dict.fromkeys(name for own in each for name in own.miss_rate_by)
    missed = {label: own.miss_rate["all"] for label, own in by_label.items()}

    def events(own: Sequence[EventScore]) -> EventScore:
        counts = np.sum([(one.hits, one.predictions, one.marks) for one in own], axis=0)
        return EventScore(*counts.tolist(), by_label=tuple(own))

    return Scores(
        clips,
        **{name: mean_known(getattr(own, name) for own in each) for name in AVERAGED},
        precision=_total([own.precision for own in each]),
        false_alarms_per_minute=sum(filter(None, alarms), 0.0) if clips else None,
        coverage=_totals(own.coverage for own in each),
        miss_rate=_totals(own.miss_rate for own in each),
        miss_rate_by={
            name: _totals(own.miss_rate_by.get(name, {}) for own in each) for name in attributes
        }
        | {"label": {label: rate for label, rate in missed.items() if rate.total}},
        events={iou: events([own.events[iou] for own in each]) for iou in EVENT_F1},
    )


def _total(rates: Sequence[Rate]) -> Rate:
    return Rate(sum(rate.count for rate in rates), sum(rate.total for rate in rates))


def _totals(several: Iterable[Mapping[str, Rate]]) -> dict[str, Rate]:
    by_name = defaultdict(list)
    for rates in several:
        for name, rate in rates.items():
            by_name[name].append(rate)
    return {name: _total(rates) for name, rates in by_name.items()}
