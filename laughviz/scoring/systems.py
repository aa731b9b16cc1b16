"""A system: a localizer's predictions, tuned, cleaned and laid on a selection's clips."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from laughviz.base import limits
from laughviz.base.arrays import Bools, Floats, Ints
from laughviz.base.errors import LaughvizError
from laughviz.base.memo import memoized
from laughviz.corpus.column import MISSING, Column, comparable
from laughviz.corpus.model import Corpus
from laughviz.corpus.predictions import Predictions, match_names
from laughviz.corpus.selection import Selection, choices
from laughviz.corpus.spans import SLACK, TIME_BITS, micros, sort_key
from laughviz.scoring.scored_time import cut_limits, within_coded
from laughviz.stats.comparison import Comparison, Panel, Track, clean_track

MAX_REMEMBERED = 16  # localizers; more can be scored, but afresh each time


@dataclass(frozen=True)
class Tuning:
    """Applied in this order. A prediction without a score passes any threshold."""

    threshold: float | None = None
    close_gaps: float = 0.0  # gaps shorter than this many seconds
    min_length: float = 0.0

    def __post_init__(self) -> None:
        if not all(0 <= span <= limits.MAX_SECONDS for span in (self.close_gaps, self.min_length)):
            raise LaughvizError("Give the gap to close and the minimum length in seconds, from 0.")
        if self.threshold is not None and not math.isfinite(self.threshold):
            raise LaughvizError(f"The threshold is {self.threshold}. Give a number, such as 0.5.")


UNTUNED = Tuning()


@dataclass(frozen=True, eq=False)
class System:
    """Trial `i` of the comparison is the selection's clip `i`; `covered` are those to score."""

    comparison: Comparison
    covered: Bools
    omitted: int = 0  # selected clips that the file lacks, scored as nothing predicted
    unmatched: int = 0  # names in the file that are no clip of the corpus
    simulated: bool = False
    tuning: Tuning = UNTUNED
    unscored: int = 0  # predictions that passed a threshold for want of a score
    outside: int = 0  # predictions of which no part lies within their clip
    other_labels: int = 0  # predictions with a label that the corpus lacks
    predictions: Predictions | None = None  # a baseline has none
    given: tuple[Track, Floats] | None = (
        None  # those that were kept, as they were, and their scores
    )

    @property
    def track(self) -> Track:
        return self.comparison.track

    @property
    def selection(self) -> Selection:
        return self.comparison.panel.selection

    @cached_property
    def scores(self) -> Floats:
        """Each interval's highest score among the predictions that it was made of, or NaN."""
        best = np.full(len(self.track), np.nan)
        if self.given is not None:
            pieces, scores = self.given[0].spans, self.given[1]
            piece, row, _ = self.track.spans.overlapping(pieces.group, pieces.start, pieces.end)
            np.fmax.at(best, row, scores[piece])
        return best


@memoized(keep=1)
def full_panel(selection: Selection) -> Panel:
    return Panel(selection, np.arange(len(selection.clips)))


def laid_track(
    panel: Panel, trial: Ints, start: Floats, end: Floats, shift: Ints, tuning: Tuning = UNTUNED
) -> Track:
    """Intervals as they are scored: cleaned within each subject, on time that someone coded."""
    selection = panel.selection
    limit = cut_limits(selection)[panel.clip]
    if selection.subjects.apart:
        keys, own = np.unique(sort_key(trial, shift), return_inverse=True)
        trial, shift = np.divmod(keys, 1 << TIME_BITS)
        limit = limit[trial].clip(max=selection.subjects.stride / 1e6 - 2)
        clean = clean_track(own, start, end, limit, gap=tuning.close_gaps)
        track = Track(trial[clean.trial], clean.start, clean.end, shift[clean.trial])
    else:
        track = clean_track(trial, start, end, limit, gap=tuning.close_gaps)
    if tuning.min_length:
        track = track.take(track.spans.length >= micros(tuning.min_length))
    return within_coded(track, panel)


def subject_shifts(selection: Selection, clip: Ints, whose: Column | None) -> Ints:
    """Where intervals lie on the selection's axis, by the names of their subjects."""
    subjects = selection.subjects
    if whose is None or not subjects.apart:
        return np.zeros(len(clip), dtype=np.int64)
    known = {comparable(name): code for code, name in enumerate(subjects.names)}
    codes = [known.get(comparable(name), len(known)) for name in whose.values]
    return subjects.shift(clip, np.array([*codes, MISSING])[whose.codes])


@memoized(keep=MAX_REMEMBERED)
def matched_clips(corpus: Corpus, predictions: Predictions) -> tuple[str | None, ...]:
    """The corpus's name for each clip of the predictions, or None. Refuses those of another."""
    rows = match_names(predictions.clip_names, corpus.clips.names)
    if not (rows >= 0).any():
        theirs = f"such as {predictions.clip_names[0]!r}" if predictions.clip_names else "none"
        raise LaughvizError(
            f"The predictions' clips ({theirs}) and the corpus's (such as "
            f"{corpus.clips.names[0]!r}) have no name in common. Name the clips as the corpus does."
        )
    if len(predictions) and _of_other_labels(corpus, predictions).all():
        raise LaughvizError(
            f"The predictions' labels (such as {predictions.kinds['label'].values[0]!r}) and the "
            "corpus's have no name in common, and a prediction counts for its own label only. "
            f"Take the labels out of the file, or rename them. {choices(corpus.labels)}"
        )
    return tuple(corpus.clips.names[row] if row >= 0 else None for row in rows.tolist())


@memoized(keep=MAX_REMEMBERED)
def _of_other_labels(corpus: Corpus, predictions: Predictions) -> Bools:
    """Where both have labels, the predictions with one that the corpus lacks."""
    if not corpus.labels or (column := predictions.kinds.get("label")) is None:
        return np.zeros(len(predictions), dtype=bool)
    known = set(map(comparable, corpus.labels))
    return np.array([*(comparable(name) not in known for name in column.values), False])[
        column.codes
    ]


@dataclass(frozen=True, eq=False)
class _Placed:
    """Predictions whose clips have been found in a selection, before any tuning."""

    selection: Selection
    predictions: Predictions
    row: Ints  # for each of their clips: its row in the selection, or -1
    unmatched: int
    counted: Bools  # the predictions on those clips, with a label that is selected
    other_labels: int


def place_system(
    selection: Selection, corpus: Corpus, predictions: Predictions, tuning: Tuning = UNTUNED
) -> System:
    """Names are matched on the whole `corpus`, so that no filter changes which clip one means."""
    return _tuned(_placed(selection, corpus, predictions), tuning)


@memoized(keep=MAX_REMEMBERED)
def _placed(selection: Selection, corpus: Corpus, predictions: Predictions) -> _Placed:
    names, index = matched_clips(corpus, predictions), selection.clips.index
    row = np.array([-1 if name is None else index.get(name, -1) for name in names], dtype=np.int64)
    here, other = row[predictions.clip] >= 0, _of_other_labels(corpus, predictions)
    wanted = ~other if selection.label is None else predictions.labelled(selection.label)
    return _Placed(
        selection, predictions, row, names.count(None), here & wanted, int((here & other).sum())
    )


# Few are kept, since each step of a slider makes a system as large as the corpus.
@memoized(keep=2)
def _tuned(placed: _Placed, tuning: Tuning) -> System:
    selection, predictions, row = placed.selection, placed.predictions, placed.row
    ran = np.zeros(len(selection.clips), dtype=bool)
    ran[row[row >= 0]] = True
    kept, unscored = placed.counted, 0
    if tuning.threshold is not None:
        kept = kept & ~(predictions.score < tuning.threshold - SLACK)
        unscored = int(np.isnan(predictions.score[kept]).sum())
    clip, start, end = row[predictions.clip[kept]], predictions.start[kept], predictions.end[kept]
    whose, panel = predictions.kinds.get("subject"), full_panel(selection)
    shift = subject_shifts(selection, clip, whose and whose.take(kept))
    return System(
        Comparison(panel, laid_track(panel, clip, start, end, shift, tuning)),
        predictions=predictions,
        given=(Track(clip, start.clip(min=0), end.clip(min=0), shift), predictions.score[kept]),
        tuning=tuning,
        unscored=unscored,
        outside=int(((start >= cut_limits(selection)[clip]) | (end <= 0)).sum()),
        other_labels=placed.other_labels,
        covered=ran if predictions.partial else np.ones_like(ran),
        omitted=0 if predictions.partial else int((~ran).sum()),
        unmatched=placed.unmatched,
        simulated=predictions.simulated,
    )
