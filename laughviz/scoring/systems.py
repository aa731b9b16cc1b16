"""A system: a localizer's predictions, tuned, cleaned and laid on a selection's clips."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from laughviz.base import limits
from laughviz.base.arrays import Bools, Floats, Ints, argmax_by, max_by
from laughviz.base.errors import LaughvizError
from laughviz.base.memo import memoized
from laughviz.corpus.model import Corpus
from laughviz.corpus.predictions import Predictions, match_names
from laughviz.corpus.selection import Selection
from laughviz.corpus.spans import SLACK, micros
from laughviz.stats.comparison import Comparison, Panel, Track, clean_track
from laughviz.stats.events import Events

SLIVER_SECONDS = 0.2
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
    predictions: Predictions | None = None  # a baseline has none

    @property
    def track(self) -> Track:
        return self.comparison.track

    @property
    def selection(self) -> Selection:
        return self.comparison.panel.selection


@memoized(keep=1)
def full_panel(selection: Selection) -> Panel:
    return Panel(selection, np.arange(len(selection.clips)))


def cut_limits(selection: Selection) -> Floats:
    """Where predictions are cut. A guessed duration must never cut away a false alarm."""
    return np.where(selection.guessed, limits.MAX_SECONDS, selection.durations)


@memoized(keep=MAX_REMEMBERED)
def matched_clips(corpus: Corpus, predictions: Predictions) -> tuple[str | None, ...]:
    """The corpus's name for each clip of the predictions, or None."""
    rows = match_names(predictions.clip_names, corpus.clips.names)
    if not (rows >= 0).any():
        theirs = f"such as {predictions.clip_names[0]!r}" if predictions.clip_names else "none"
        raise LaughvizError(
            f"The predictions' clips ({theirs}) and the corpus's (such as "
            f"{corpus.clips.names[0]!r}) have no name in common. Name the clips as the corpus does."
        )
    return tuple(corpus.clips.names[row] if row >= 0 else None for row in rows.tolist())


@dataclass(frozen=True, eq=False)
class _Placed:
    """Predictions whose clips have been found in a selection, before any tuning."""

    selection: Selection
    predictions: Predictions
    row: Ints  # for each of their clips: its row in the selection, or -1
    unmatched: int


def place_system(
    selection: Selection, corpus: Corpus, predictions: Predictions, tuning: Tuning = UNTUNED
) -> System:
    """Names are matched on the whole `corpus`, so that no filter changes which clip one means."""
    return _tuned(_placed(selection, corpus, predictions), tuning)


@memoized(keep=MAX_REMEMBERED)
def _placed(selection: Selection, corpus: Corpus, predictions: Predictions) -> _Placed:
    names, index = matched_clips(corpus, predictions), selection.clips.index
    row = np.array([-1 if name is None else index.get(name, -1) for name in names], dtype=np.int64)
    return _Placed(selection, predictions, row, names.count(None))


# Few are kept, since each step of a slider makes a system as large as the corpus.
@memoized(keep=2)
def _tuned(placed: _Placed, tuning: Tuning) -> System:
    selection, predictions, row = placed.selection, placed.predictions, placed.row
    ran = np.zeros(len(selection.clips), dtype=bool)
    ran[row[row >= 0]] = True
    kept = row[predictions.clip] >= 0
    unscored = 0
    if tuning.threshold is not None:
        kept &= ~(predictions.score < tuning.threshold - SLACK)
        unscored = int(np.isnan(predictions.score[kept]).sum())
    clip, start, end = row[predictions.clip[kept]], predictions.start[kept], predictions.end[kept]
    limit = cut_limits(selection)
    track = clean_track(clip, start, end, limit, gap=tuning.close_gaps)
    return System(
        Comparison(
            full_panel(selection), track.take(track.spans.length >= micros(tuning.min_length))
        ),
        predictions=predictions,
        tuning=tuning,
        unscored=unscored,
        outside=int(((start >= limit[clip]) | (end <= 0)).sum()),
        covered=ran if predictions.partial else np.ones_like(ran),
        omitted=0 if predictions.partial else int((~ran).sum()),
        unmatched=placed.unmatched,
        simulated=predictions.simulated,
    )


@memoized(keep=1)
def consensus(events: Events) -> Events:
    """The events that more than half of their clip's annotators marked."""
    return events.take(2 * events.size > events.annotators)


@memoized(keep=1)
def sliver(events: Events) -> System:
    """The paper's cheat: one short interval a clip, centred on its longest consensus event."""
    selection, agreed = events.selection, consensus(events)
    longest = argmax_by(agreed.clip, micros(agreed.duration), len(selection.clips))
    chosen = longest[longest >= 0]
    middle = (agreed.onset[chosen] + agreed.offset[chosen]) / 2
    half = SLIVER_SECONDS / 2
    return _everywhere(selection, agreed.clip[chosen], middle - half, middle + half)


def baselines(events: Events, systems: Iterable[System] = ()) -> dict[str, System]:
    """Always silent, always on, and the sliver: what a score gives away for nothing."""
    selection = events.selection
    # Where a duration is unknown, "always" lasts until the last mark or prediction.
    ends = selection.durations
    for system in systems if selection.guessed.any() else ():
        ends = np.fmax(ends, max_by(system.track.trial, system.track.end, len(ends)))
    return {
        "always silent": _always_silent(selection),
        "always on": _always_on(selection, ends.tobytes()),
        "sliver": sliver(events),
    }


@memoized(keep=1)
def _always_silent(selection: Selection) -> System:
    return _everywhere(selection, np.zeros(0, dtype=np.int64), np.zeros(0), np.zeros(0))


@memoized(keep=2)
def _always_on(selection: Selection, ends: bytes) -> System:
    end = np.frombuffer(ends)
    return _everywhere(selection, np.arange(len(end)), np.zeros(len(end)), end)


def _everywhere(selection: Selection, clip: Ints, start: Floats, end: Floats) -> System:
    track = clean_track(clip, start, end, cut_limits(selection))
    return System(Comparison(full_panel(selection), track), np.ones(len(selection.clips), bool))
