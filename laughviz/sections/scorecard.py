"""One localizer beside the humans and the baselines: the paper's Table 3, in words and a chart."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from laughviz.base import wording
from laughviz.corpus.spans import SLACK
from laughviz.scoring.leaderboard import default_score, gap_to_humans
from laughviz.scoring.protocol import MEAN_SCORES, Scores
from laughviz.scoring.scorer import Scorecard, Scorer
from laughviz.scoring.systems import System
from laughviz.sections import notes
from laughviz.sections.charts import style
from laughviz.sections.localizers import (
    HUMANS,
    LocalizerSection,
    localizer_picker,
    system_marker,
    system_title,
)
from laughviz.sections.parts import Chart, Footnote, Glossary, InPrint, Toolbar, TuningSliders
from laughviz.sections.section import Json, Parts, counts, values
from laughviz.sections.table import Heading, Table
from laughviz.sections.verdicts import direction
from laughviz.stats.rates import FEW_EVENTS, Rate

SCORE_NAMES = {
    "full_score": "Full score",
    "soft_iou": "Soft IoU",
    "band_score": "Band score",
    "frame_f1": "Frame F1",
    "event_f1_0.3": "Event F1 at 0.3",
    "event_f1_0.7": "Event F1 at 0.7",
}
_MOST_VALUES = 4
_FRAGMENT_GAP = 0.2
_COLUMN_MEANINGS = {
    HUMANS: "Each annotator scored as a localizer against the others",
    "Always silent": "A baseline that predicts nothing",
    "Always on": "A baseline that predicts the whole of each clip",
    "Sliver": "A baseline of one 0.2 s interval a clip, inside its longest agreed event",
}


class LocalizerVerdict(LocalizerSection):
    title = "In brief"
    method = (
        "Predictions are thresholded, cut to their clip, merged, and dropped if too short. "
        "Intervals resample whole clips 1,000 times."
    )

    def parts(self) -> Parts:
        system = self.scorer.systems[self.name]
        yield localizer_sentence(self.scorer, self.name)
        yield Toolbar([localizer_picker(self.results), TuningSliders(self.name)])
        flattered = "Tuning a localizer on the clips that score it flatters it."
        yield Footnote(*coverage_notes(system), flattered * (self.name in self.view.tuning))

    def data(self) -> Json:
        system = self.scorer.systems[self.name]
        return {
            "simulated": system.simulated,
            "omitted_clips": system.omitted,
            "unmatched_clips": system.unmatched,
            "predictions_outside_clips": system.outside,
            "tuning": system.tuning,
        }


class LocalizerScores(LocalizerSection):
    title = "Scores"
    method = (
        "**Soft IoU** compares predictions with the share of annotators who mark each frame, and "
        "the **band score** asks whether their boundaries lie as near the annotators' median as "
        "people's do. Both are averaged over clips, and the **full score** is their mean. The "
        "**baselines** show what a score gives away: predicting nothing, everything, or one 0.2 s "
        "sliver inside each clip's longest agreed event."
    )

    def parts(self) -> Parts:
        study, scorer, name, marked = self.study, self.scorer, self.name, self.view.marked_only
        alt = "The localizer's score beside the humans' and three baselines'"
        yield Chart(lambda: score_figure(scorer, name), alt)
        yield self.clips_picker()
        table = partial(score_table, scorer, name, attribute=study.focus)
        yield table(marked_only=marked)
        if len(_clip_sets(scorer, name)) > 1:
            yield InPrint(partial(table, marked_only=not marked))
        yield Footnote(
            "Humans: each annotator scored as a localizer against the others, on the same clips. "
            "That is one reference fewer, so their swing and kinds of miss need three annotators.",
            fragments_note(scorer.systems[name]),
            None if study.bands.finite else notes.no_band(study.bands),
            notes.guessed_durations(study),
        )
        yield Glossary("What each score means", {row.name: row.meaning for row in ROWS})

    def data(self) -> Json:
        everything, marked = (
            _scores(card.system)
            | {"human": _scores(card.human)}
            | {"baselines": {name: _scores(scores) for name, scores in card.baselines.items()}}
            for card in (self.scorer.scorecard(self.name, marked_only=m) for m in (False, True))
        )
        return everything | {"marked_clips": marked}


def _scores(scores: Scores) -> Json:
    return {
        "clips": scores.clips,
        **{name: getattr(scores, name) for name in MEAN_SCORES},
        "coverage": values(scores.coverage),
        "coverage_counts": counts(scores.coverage),
        "miss_rate": values(scores.miss_rate),
        "miss_counts": counts(scores.miss_rate),
        "miss_rate_by": {name: values(rates) for name, rates in scores.miss_rate_by.items()},
        **{
            f"event_{name}": {str(iou): getattr(at, name) for iou, at in scores.events.items()}
            for name in ("f1", "precision", "recall")
        },
    }


@dataclass(frozen=True)
class ScoreRow:
    name: str
    meaning: str
    cell: Callable[[Scores], str]


def _mean(name: str, key: str, meaning: str) -> ScoreRow:
    return ScoreRow(name, meaning, lambda scores: wording.number(getattr(scores, key)))


def _coverage(key: str) -> ScoreRow:
    *adaptive, boundary = key.split("_")
    band = "adaptive" if adaptive else "global"
    return ScoreRow(
        f"{boundary.capitalize()}s in the {band} band",
        f"Of the predictions that overlap a mark, the share whose {boundary} is within the band.",
        lambda scores: wording.rate(scores.coverage[key]),
    )


def _missed(key: str, meaning: str) -> ScoreRow:
    return ScoreRow(
        f"Missed, {key} events", meaning, lambda scores: wording.rate(scores.miss_rate[key])
    )


def _missed_with(attribute: str, value: str) -> ScoreRow:
    return ScoreRow(
        f"Missed, {attribute} {value}",
        "Events with this value, which no prediction overlaps.",
        lambda scores: wording.rate(scores.miss_rate_by[attribute].get(value, Rate(0, 0))),
    )


def _event_f1(iou: float) -> ScoreRow:
    def cell(scores: Scores) -> str:
        found = scores.events[iou]
        if 0 < found.marks < FEW_EVENTS:
            return f"{found.hits} of {wording.count(found.marks, 'mark')} matched, too few to tell"
        return wording.number(found.f1)

    meaning = "Predictions matched one to one with each annotator's marks."
    return ScoreRow(f"Event F1 at IoU {iou}", meaning, cell)


ROWS = (
    _mean("Full score", "full_score", "The mean of soft IoU and band score. Quote this one."),
    _mean("Soft IoU", "soft_iou", "Overlap with the share of annotators who mark each frame."),
    _mean("Band score", "band_score", "The share of predicted boundaries within the global bands."),
    _mean("Frame F1", "frame_f1", "Frame F1 against each annotator, averaged."),
    _mean("Swing", "swing", "Frame F1 against the most favourable annotator minus the least."),
    *map(_coverage, ("onset", "offset", "adaptive_onset", "adaptive_offset")),
    _event_f1(0.3),
    _event_f1(0.7),
    _missed("all", "Events that anyone marked, which no prediction overlaps."),
    _missed("contested", "Events that only some annotators marked, which no prediction overlaps."),
    _missed("unanimous", "Events that every annotator marked, which no prediction overlaps."),
)


def in_a_sentence(score: str) -> str:
    """
    >>> in_a_sentence("soft_iou")
    'soft IoU'
    """
    return SCORE_NAMES[score][0].lower() + SCORE_NAMES[score][1:]


def _clips(clips: int, marked_only: bool = False) -> str:
    return wording.count(clips, "clip") + (" with a mark" if marked_only else "")


def human_score(scorer: Scorer, name: str) -> str:
    """The humans' leading score on a localizer's clips: none where one person saw the clip."""
    own = scorer.clips_of(name)
    shared = np.count_nonzero(own & scorer.clips_of(None))
    score = wording.number(getattr(scorer.scorecard(name).human, default_score(scorer)))
    return score if shared == own.sum() else f"{score} on the {shared:,} that two people saw"


def localizer_sentence(scorer: Scorer, name: str) -> str:
    """How good a localizer is, against the humans and against doing nothing clever."""
    title, key = system_title(scorer, name), default_score(scorer)
    card = scorer.scorecard(name)
    own = getattr(card.system, key)
    if own is None:
        return f"{title} was run on none of the clips that are selected, so it has no score."
    sentence = f"{title} has a {in_a_sentence(key)} of {own:.3f} on {_clips(card.system.clips)}"
    (gap, clips), human = gap_to_humans(scorer, name, key), human_score(scorer, name)
    if gap.value is None:
        sentence += "; no second annotator gives a human reference."
    elif clips < FEW_EVENTS:
        sentence += f", too few to tell it from the humans' {human}."
    else:
        side = direction(gap, 0)
        relation = side if side in ("above", "below") else "not clearly different from"
        sentence += (
            f", {relation} the humans' {human}: a gap of {wording.estimate(gap, signed=True)}."
        )
    best = max(card.baselines, key=lambda baseline: getattr(card.baselines[baseline], key))
    if (given := getattr(card.baselines[best], key)) >= own:
        sentence += f" It does no better than the baseline “{best}”, at {given:.3f}."
    contested, unanimous = (card.system.miss_rate[kind] for kind in ("contested", "unanimous"))
    if not contested.too_few and not unanimous.too_few:
        sentence += (
            f" It misses {wording.percent(contested.value)} of contested events and "
            f"{wording.percent(unanimous.value)} of unanimous ones."
        )
    return sentence


def score_table(
    scorer: Scorer, name: str, *, marked_only: bool = False, attribute: str | None = None
) -> Table:
    """A row for each score that someone has, and for each value of `attribute`, if they are few."""
    card = scorer.scorecard(name, marked_only=marked_only)
    columns, rows = _columns(scorer, name, card), list(ROWS)
    if attribute and len(values := card.system.miss_rate_by[attribute]) <= _MOST_VALUES:
        rows += [_missed_with(attribute, value) for value in values]
    cells = [[row.name, *map(row.cell, columns.values())] for row in rows]
    return Table(
        f"{system_title(scorer, name)}, on {_clips(card.system.clips, marked_only)}",
        [
            Heading(heading, "", _COLUMN_MEANINGS.get(heading, ""))
            for heading in ("Score", *columns)
        ],
        [row for row in cells if set(row[1:]) != {wording.UNDEFINED}],
    )


def _clip_sets(scorer: Scorer, name: str) -> tuple[bool, ...]:
    """The values of `marked_only` that give different scores."""
    marked = scorer.clips_of(name, marked_only=True).sum()
    return (False, True) if 0 < marked < scorer.clips_of(name).sum() else (False,)


def score_figure(scorer: Scorer, name: str) -> style.Plot:
    """The leading score on all clips, and beside it on those with a mark, if they are fewer."""
    key, colour = default_score(scorer), system_marker(scorer, name)[0]
    cards = {only: scorer.scorecard(name, marked_only=only) for only in _clip_sets(scorer, name)}
    panels = {
        f"on {'the' if only else 'all'} {_clips(card.system.clips, only)}": card
        for only, card in cards.items()
    }
    names = list(_columns(scorer, name, cards[False]))
    faint = style.translucent(style.GREY, 0.4)
    traces: list[dict[str, Any]] = []
    axes = {}
    for place, (heading, card) in enumerate(panels.items()):
        values = [getattr(scores, key) for scores in _columns(scorer, name, card).values()]
        suffix = str(place + 1) if place else ""
        traces.append(
            {
                "type": "bar",
                "orientation": "h",
                "x": values,
                "y": list(range(len(values))),
                "xaxis": f"x{suffix}",
                "text": list(map(wording.number, values)),
                "textposition": "outside",
                "cliponaxis": False,
                "marker": {"color": [colour, style.GREY, *[faint] * len(card.baselines)]},
                "hoverinfo": "skip",
            }
        )
        axes[f"xaxis{suffix}"] = {
            "domain": [place / len(panels) + 0.03 * place, (place + 1) / len(panels) - 0.03],
            "range": [0, 1.04],
            "side": "top",
            "showticklabels": False,
            "title": {"text": f"{SCORE_NAMES[key]} {heading}"},
        }
    return style.figure(traces, height=200, showlegend=False, yaxis=style.rows_axis(names), **axes)


def _columns(scorer: Scorer, name: str, card: Scorecard) -> dict[str, Scores]:
    baselines = {baseline.capitalize(): scores for baseline, scores in card.baselines.items()}
    return {system_title(scorer, name): card.system, HUMANS: card.human, **baselines}


def fragments_note(system: System) -> str | None:
    """Why event and band scores are low, where a localizer gives each event in pieces."""
    track = system.track
    close = (np.diff(track.trial) == 0) & (track.start[1:] - track.end[:-1] < _FRAGMENT_GAP - SLACK)
    share = Rate(int(close.sum()), len(track))
    if share.too_few or 5 * share.count < share.total:
        return None
    return (
        f"{wording.percent(share.value)} of its predictions begin within {_FRAGMENT_GAP} s of the "
        "one before. An event given in pieces costs band score and event F1: try closing gaps."
    )


def coverage_notes(system: System) -> list[str]:
    """What must be said beside a score about clips and predictions that it leaves out."""
    said = []
    if system.omitted:
        omitted = wording.count(system.omitted, "clip")
        said.append(f"The predictions omit {omitted}, scored as nothing predicted.")
    if system.unmatched:
        unmatched = wording.count(system.unmatched, "clip")
        said.append(f"The predictions name {unmatched} that the corpus lacks, left out.")
    if system.outside:
        outside = wording.count(system.outside, "prediction")
        said.append(
            f"Left out: {outside} beyond the ends of the clip. Times must be in seconds from its "
            "start."
        )
    if system.unscored:
        unscored = wording.count(system.unscored, "prediction")
        said.append(f"The threshold does not apply to {unscored} without a score.")
    if not system.covered.all():
        said.append(
            f"It is scored on the {system.covered.sum():,} of "
            f"{wording.count(len(system.covered), 'clip')} that it was run on."
        )
    return said
