"""A methods paragraph with the numbers filled in, and advice on which figure to quote."""

from collections.abc import Iterator

from laughviz.base import paper, wording
from laughviz.base.version import __version__
from laughviz.scoring.leaderboard import default_score, standing
from laughviz.scoring.scorer import Scorer
from laughviz.sections import notes
from laughviz.sections.localizers import system_title, tuning_words
from laughviz.sections.score_names import SCORE_NAMES, in_a_sentence
from laughviz.sections.scorecard import human_score
from laughviz.stats.agreement import compared_clips
from laughviz.stats.bootstrap import RESAMPLES
from laughviz.stats.ceiling import human_ceiling
from laughviz.study.settings import as_filters
from laughviz.study.study import Study

_MATCHED = {
    "overlap": "by longest overlap",
    "iou": "by IoU, of at least 0.3",
    "midpoint": "by nearest midpoints, within 1 s",
}


def methods_paragraph(study: Study, scorer: Scorer) -> str:
    """A figure that is undefined gets no sentence."""
    return " ".join(
        [
            *_data(study if len(study.selection.clips) else study.browsable),
            *_agreement(study),
            *_scoring(scorer),
            f"Confidence intervals are percentiles of {RESAMPLES:,} resamples of whole clips. All "
            f"figures were computed with laughviz {__version__}, following “{paper.TITLE}”.",
        ]
    )


def what_to_quote(study: Study, scorer: Scorer) -> Iterator[tuple[str, str, str]]:
    """For each question: the figure, and what it counts."""
    alpha, bands, selection = study.krippendorff_alpha, study.bands, study.selection
    if alpha.value is not None:
        yield (
            "How reliable are the labels?",
            f"Krippendorff's α = {wording.estimate(alpha)}",
            f"Agreement beyond chance on every {wording.milliseconds(study.frame)} frame of "
            f"{wording.count(compared_clips(selection), 'clip')}, silent ones included. It counts "
            f"time, so long events weigh most. {notes.guessed_durations(study) or ''}",
        )
    if bands.finite:
        yield (
            "How exact can a boundary be?",
            _band_widths(study),
            f"The distances from the other annotators' median that hold "
            f"{wording.coverage(bands.miscoverage)} of boundaries, over "
            f"{wording.count(bands.n, 'mark')}. Marks that nobody else made are not counted.",
        )
    key = default_score(scorer)
    for name, score in _scored(scorer):
        card = scorer.scorecard(name)
        silence = getattr(card.baselines["always silent"], key)
        yield (
            f"How good is {system_title(scorer, name)}?",
            f"{SCORE_NAMES[key]} {score}",
            f"The mean over {wording.count(card.system.clips, 'clip')}, against all their "
            f"annotators. Predicting nothing scores {silence:.3f}."
            + _on_marked_clips(scorer, name),
        )


def _band_widths(study: Study) -> str:
    onset, offset = study.bands.onset.half_width, study.bands.offset.half_width
    return (
        f"{wording.seconds(onset, sign='±')} at onsets and "
        f"{wording.seconds(offset, sign='±')} at offsets"
    )


def _scored(scorer: Scorer) -> Iterator[tuple[str, str]]:
    """Each localizer that has a leading score, and that score beside the annotators'."""
    key = default_score(scorer)
    for name in scorer.systems:
        if (own := standing(scorer, name).scores[key]).value is not None:
            compared = getattr(scorer.scorecard(name).human, key) is not None
            beside = f", against the annotators' {human_score(scorer, name)}" if compared else ""
            yield name, wording.estimate(own) + beside


def _on_marked_clips(scorer: Scorer, name: str) -> str:
    everything, marked = (scorer.scorecard(name, marked_only=only).system for only in (False, True))
    if not 0 < marked.clips < everything.clips:
        return ""
    clips = wording.count(marked.clips, "clip")
    score = getattr(marked, default_score(scorer))
    return f" Counting only the {clips} with a mark gives {score:.3f}."


def _data(study: Study) -> Iterator[str]:
    selection, people = study.selection, study.selection.annotators_per_clip
    if study.corpus.simulated:
        yield "These data are simulated."
    if not len(people):
        return
    panel = wording.span((people.min(), people.max()), 0)
    kind = f" labelled “{selection.label}”" if selection.label else ""
    yield (
        f"The analysis covers {wording.count(len(people), 'clip')} seen by "
        f"{wording.count(len(selection.annotators), 'annotator')} ({panel} per clip), with "
        f"{wording.count(len(selection.marks), 'interval')}{kind} after each annotator's "
        "overlapping intervals were merged."
    )
    if study.min_annotators > study.browsable.selection.annotators_per_clip.min():
        yield f"Clips seen by fewer than {study.min_annotators} annotators were left out."
    for what, where in (("clips", study.clips_where), ("events", study.events_where)):
        for name, values in as_filters(where):
            yield f"Only {what} whose {name} is {' or '.join(values)} are counted."
    if guessed := int(selection.guessed.sum()):
        yield f"For {wording.count(guessed, 'clip')} of unknown length, the last mark gave the end."


def _agreement(study: Study) -> Iterator[str]:
    if (alpha := study.krippendorff_alpha).value is not None:
        yield (
            f"Agreement on {wording.milliseconds(study.frame)} frames was Krippendorff's α = "
            f"{wording.estimate(alpha)}."
        )
    if (contested := study.contested_rate).total:
        yield (
            f"Intervals were matched across annotators {_MATCHED[study.matcher]}, giving "
            f"{wording.count(contested.total, 'event')}, of which {contested.count:,} "
            f"({wording.percent(contested.value)}) lacked a mark from at least one of the clip's "
            "annotators."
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


def _scoring(scorer: Scorer) -> Iterator[str]:
    if scorer.systems:
        against = f"the reference “{scorer.reference}”" if scorer.reference else "all annotators"
        yield f"Localizers were scored against {against} by soft IoU" + (
            " and by band F1, which counts the events found with boundaries within the bands "
            "against all predictions and marks; the balanced score is the mean of the two."
            if scorer.bands.finite
            else "."
        )
    for name, score in _scored(scorer):
        tuned, labels = tuning_words(scorer.systems[name].tuning), len(scorer.layers(name))
        yield (
            f"Averaged over {wording.count(scorer.clips_of(name).sum(), 'clip')}"
            f"{f' and {labels} labels' * (labels > 1)}, "
            f"{system_title(scorer, name)}{f' ({tuned})' if tuned else ''} had a "
            f"{in_a_sentence(default_score(scorer))} of {score}." + _on_marked_clips(scorer, name)
        )
