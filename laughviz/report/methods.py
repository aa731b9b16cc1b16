"""A methods paragraph with the numbers filled in, and advice on which figure to quote."""

from collections.abc import Iterator, Mapping

import numpy as np

from laughviz import paper, wording
from laughviz.figures.scoring_style import system_title
from laughviz.scoring.protocol import Scores
from laughviz.scoring.scorer import Scorer
from laughviz.scoring.systems import UNTUNED, Tuning
from laughviz.stats.bootstrap import RESAMPLES, Estimate, clip_mean
from laughviz.stats.ceiling import human_ceiling
from laughviz.study import Study, as_filters
from laughviz.version import __version__

_MATCHED = {
    "overlap": "by longest overlap",
    "iou": "by IoU, of at least 0.3",
    "midpoint": "by nearest midpoints, within 1 s",
}


def methods_paragraph(study: Study, scorer: Scorer, tuning: Mapping[str, Tuning]) -> str:
    """A figure that is undefined gets no sentence."""
    return " ".join(
        [
            *_data(study if len(study.selection.clips) else study.browsable),
            *_agreement(study),
            *_scoring(scorer, tuning),
            f"Intervals are percentiles of {RESAMPLES:,} resamples of whole clips. All figures "
            f"were computed with laughviz {__version__}, following “{paper.TITLE}”.",
        ]
    )


def what_to_quote(study: Study, scorer: Scorer) -> Iterator[tuple[str, str, str]]:
    """For each question: the figure, and what it counts."""
    alpha, bands, selection = study.krippendorff_alpha, study.bands, study.selection
    if alpha.value is not None:
        yield (
            "How reliable are the labels?",
            f"Krippendorff's α = {wording.estimate(alpha)}",
            f"Agreement beyond chance on every {_frames(study)} frame of "
            f"{wording.count(len(selection.clips), 'clip')}, silent ones included. It counts time, "
            f"so long events weigh most. {wording.guessed_durations(study) or ''}",
        )
    if bands.finite:
        yield (
            "How exact can a boundary be?",
            _band_widths(study),
            f"The distances from the other annotators' median that hold "
            f"{wording.coverage(bands.miscoverage)} of boundaries, over "
            f"{wording.count(bands.n, 'mark')}. Marks that nobody else made are not counted.",
        )
    key, title = _quoted_score(scorer)
    for name in scorer.systems:
        if (own := _mean(scorer, name, key)).value is not None:
            card, marked = scorer.scorecard(name), scorer.scorecard(name, marked_only=True).system
            silence = getattr(card.baselines["always silent"], key)
            yield (
                f"How good is {system_title(scorer, name)}?",
                f"{title[0].upper()}{title[1:]} {wording.estimate(own)}{_beside(card.human, key)}",
                f"The mean over {wording.count(card.system.clips, 'clip')}, against all their "
                f"annotators. Silent clips reward silence: predicting nothing scores {silence:.3f}."
                + _on_marked_clips(marked, card.system, key),
            )


def _frames(study: Study) -> str:
    return f"{study.frame * 1000:g} ms"


def _band_widths(study: Study) -> str:
    onset, offset = study.bands.onset.half_width, study.bands.offset.half_width
    return (
        f"{wording.seconds(onset, sign='±')} at onsets and "
        f"{wording.seconds(offset, sign='±')} at offsets"
    )


def _quoted_score(scorer: Scorer) -> tuple[str, str]:
    return ("full_score", "full score") if scorer.bands.finite else ("soft_iou", "soft IoU")


def _mean(scorer: Scorer, name: str, key: str) -> Estimate:
    scores = scorer.by_clip(scorer.systems[name]).means[key]
    return clip_mean(np.where(scorer.clips_of(name), scores, np.nan), seed=scorer.seed)


def _beside(human: Scores, key: str) -> str:
    score = getattr(human, key)
    return "" if score is None else f", against the annotators' {score:.3f}"


def _on_marked_clips(marked: Scores, everything: Scores, key: str) -> str:
    if not 0 < marked.clips < everything.clips:
        return ""
    clips = wording.count(marked.clips, "clip")
    return f" Counting only the {clips} with a mark gives {getattr(marked, key):.3f}."


def _data(study: Study) -> Iterator[str]:
    selection, people = study.selection, study.selection.annotators_per_clip
    if study.corpus.simulated:
        yield "These data are simulated."
    if not len(people):
        return
    panel = " to ".join(dict.fromkeys(map(str, (people.min(), people.max()))))
    kind = f" labelled “{selection.label}”" if selection.label else ""
    yield (
        f"The analysis covers {wording.count(len(people), 'clip')} seen by "
        f"{wording.count(len(selection.annotators), 'annotator')} ({panel} per clip), with "
        f"{wording.count(len(selection.marks), 'interval')}{kind} after each annotator's "
        "overlapping intervals were merged."
    )
    for what, where in (("clips", study.clips_where), ("events", study.events_where)):
        for name, values in as_filters(where):
            yield f"Only {what} whose {name} is {' or '.join(values)} are counted."
    if guessed := int(selection.guessed.sum()):
        yield f"For {wording.count(guessed, 'clip')} of unknown length, the last mark gave the end."


def _agreement(study: Study) -> Iterator[str]:
    if (alpha := study.krippendorff_alpha).value is not None:
        yield (
            f"Agreement on {_frames(study)} frames was Krippendorff's α = "
            f"{wording.estimate(alpha)}."
        )
    if (contested := study.contested_rate).total:
        yield (
            f"Intervals were matched across annotators {_MATCHED[study.matcher]}, giving "
            f"{wording.count(contested.total, 'event')}, of which {contested.count:,} "
            f"({wording.percent(contested.value)}) were not marked by every annotator of the clip."
        )
    if (spread := study.spread).ratio.value is not None:
        yield (
            f"Over the {wording.count(spread.n, 'event')} that two or more marked, the mean "
            f"standard deviation was {wording.seconds(spread.onset)} at onsets and "
            f"{wording.seconds(spread.offset)} at offsets, a ratio of "
            f"{wording.estimate(spread.ratio, 2)}."
        )
    if (ceiling := human_ceiling(study.selection, study.frame)).frame_f1 is not None:
        yield (
            "On clips with a mark, one annotator's frame F1 against another was "
            f"{ceiling.frame_f1:.3f}."
        )
    if study.bands.finite:
        yield (
            f"Conformal tolerance bands for {wording.coverage(study.miscoverage)} coverage, "
            f"calibrated on {study.bands.n:,} leave-one-annotator-out residuals, were "
            f"{_band_widths(study)}."
        )


def _scoring(scorer: Scorer, tuning: Mapping[str, Tuning]) -> Iterator[str]:
    key, title = _quoted_score(scorer)
    if scorer.systems:
        yield "Localizers were scored against all annotators by soft IoU" + (
            " and by the share of their boundaries within the bands; the full score is the mean "
            "of the two."
            if scorer.bands.finite
            else "."
        )
    for name in scorer.systems:
        if (own := _mean(scorer, name, key)).value is not None:
            card, marked = scorer.scorecard(name), scorer.scorecard(name, marked_only=True).system
            tuned = tuning_words(tuning.get(name, UNTUNED))
            yield (
                f"Averaged over {wording.count(card.system.clips, 'clip')}, "
                f"{system_title(scorer, name)}{f' ({tuned})' if tuned else ''} had a {title} of "
                f"{wording.estimate(own)}{_beside(card.human, key)}."
                + _on_marked_clips(marked, card.system, key)
            )


def tuning_words(tuning: Tuning) -> str:
    """
    >>> tuning_words(Tuning(0.5, 0.2))
    'threshold 0.5, gaps under 0.2 s closed'
    """
    parts = [
        tuning.threshold is not None and f"threshold {tuning.threshold:g}",
        tuning.close_gaps and f"gaps under {tuning.close_gaps:g} s closed",
        tuning.min_length and f"predictions under {tuning.min_length:g} s dropped",
    ]
    return ", ".join(str(part) for part in parts if part)
