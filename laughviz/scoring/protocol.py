"""The disagreement-calibrated protocol: a comparison's scores clip by clip, then over a corpus."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from laughviz.base.arrays import Bools, Floats, Ints, count_by, mean_by, mean_of, sum_by
from laughviz.base.memo import memoized
from laughviz.scoring.detection import Detection
from laughviz.scoring.trials import BAND_NAMES, band_scores, event_hits, within_bands
from laughviz.stats.bands import Bands
from laughviz.stats.comparison import Comparison, frame_scores
from laughviz.stats.rates import Rate, rates_by

MEAN_SCORES = ("soft_iou", "band_score", "full_score", "frame_f1", "swing")
IOU_THRESHOLDS = (0.3, 0.7)


@dataclass(frozen=True, eq=False)
class ClipScores:
    """One value a clip. Where a clip has several trials, as with people, scores are their mean.

    Counts are additive, so any set of clips can be summed or resampled.
    """

    means: Mapping[str, Floats]  # by MEAN_SCORES; NaN where undefined
    comarked: Ints  # intervals with a co-marker
    within: Mapping[str, Ints]  # of those, by the BAND_NAMES that have a band
    predictions: Floats  # these three are summed over references
    marks: Floats
    hits: Mapping[float, Ints]


@dataclass(frozen=True)
class EventScore:
    hits: int
    predictions: int
    marks: int

    @property
    def precision(self) -> float | None:
        return Rate(self.hits, self.predictions).value

    @property
    def recall(self) -> float | None:
        return Rate(self.hits, self.marks).value

    @property
    def f1(self) -> float | None:
        return Rate(2 * self.hits, self.predictions + self.marks).value


@dataclass(frozen=True)
class Scores:
    """Unweighted means over `clips` clips, and rates pooled over them."""

    clips: int
    soft_iou: float | None
    band_score: float | None
    full_score: float | None
    frame_f1: float | None
    swing: float | None
    coverage: Mapping[str, Rate]  # by BAND_NAMES; of nothing where there is no such band
    miss_rate: Mapping[str, Rate]  # "all", "contested", "unanimous"
    miss_rate_by: Mapping[str, Mapping[str, Rate]]  # by attribute, then value
    events: Mapping[float, EventScore]  # by IOU_THRESHOLDS


@memoized(keep=1)
def _hits_by_clip(comparison: Comparison) -> dict[float, Ints]:
    panel = comparison.panel
    clip, clips = panel.clip[comparison.track.trial], len(panel.selection.clips)
    return {
        iou: sum_by(clip, event_hits(comparison, iou).by_interval, clips).astype(np.int64)
        for iou in IOU_THRESHOLDS
    }


@memoized(keep=2)
def clip_scores(comparison: Comparison, bands: Bands, frame: float) -> ClipScores:
    panel = comparison.panel
    clips, compared = len(panel.selection.clips), panel.size > 0
    frames, band = frame_scores(comparison, frame), band_scores(comparison, bands)
    by_trial = (frames.soft_iou, band, (frames.soft_iou + band) / 2, frames.frame_f1, frames.swing)
    interval_clip = panel.clip[comparison.track.trial]
    return ClipScores(
        means={
            name: mean_by(panel.clip[compared], values[compared], clips)
            for name, values in zip(MEAN_SCORES, by_trial, strict=True)
        },
        comarked=count_by(interval_clip[comparison.comarkers.count > 0], clips),
        within={
            name: count_by(interval_clip[inside], clips)
            for name, inside in within_bands(comparison, bands).items()
        },
        predictions=sum_by(interval_clip, panel.size[comparison.track.trial], clips),
        marks=sum_by(panel.clip, panel.marks, clips),
        hits=_hits_by_clip(comparison),
    )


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


def summarise(scores: ClipScores, detection: Detection, clips: Bools) -> Scores:
    """The protocol's figures on the chosen clips."""

    def total(counts: Floats | Ints) -> int:
        return int(counts[clips].sum())

    miss_rate, miss_rate_by = _miss_rates(detection, clips.tobytes())
    soft_iou, band, full, f1, swing = (mean_of(scores.means[name][clips]) for name in MEAN_SCORES)
    return Scores(
        int(np.isfinite(scores.means["soft_iou"][clips]).sum()),
        soft_iou,
        band,
        full,
        f1,
        swing,
        coverage={
            name: Rate(total(scores.within[name]), total(scores.comarked))
            if name in scores.within
            else Rate(0, 0)
            for name in BAND_NAMES
        },
        miss_rate=miss_rate,
        miss_rate_by=miss_rate_by,
        events={
            iou: EventScore(total(hits), total(scores.predictions), total(scores.marks))
            for iou, hits in scores.hits.items()
        },
    )
