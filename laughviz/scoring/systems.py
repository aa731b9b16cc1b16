"""A system: a localizer's predictions, tuned, cleaned and laid on a selection's clips."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from laughviz import limits
from laughviz.arrays import Bools, Floats, argmax_by, max_by
from laughviz.corpus.model import Corpus
from laughviz.corpus.predictions import Predictions, match_names
from laughviz.corpus.selection import Selection
from laughviz.corpus.spans import SLACK, micros
from laughviz.errors import LaughvizError
from laughviz.memo import memoized
from laughviz.stats.comparison import Comparison, Panel, Track, clean_track
from laughviz.stats.events import Events

SLIVER_SECONDS = 0.2


@dataclass(frozen=True)
class Tuning:
    """Applied in this order. A prediction without a score passes any threshold."""

    threshold: float | None = None
    close_gaps: float = 0.0  # gaps shorter than this many seconds
    min_length: float = 0.0


UNTUNED = Tuning()


@dataclass(frozen=True, eq=False)
class System:
    """Trial `i` of the comparison is the selection's clip `i`; `covered` are those to score."""

    comparison: Comparison
    covered: Bools
    omitted: int = 0  # selected clips that the file lacks, scored as nothing predicted
    unmatched: int = 0  # names in the file that are no clip of the corpus
    simulated: bool = False

    @property
    def track(self) -> Track:
        return self.comparison.track

    @property
    def selection(self) -> Selection:
        return self.comparison.panel.selection


@memoized(keep=1)
def full_panel(selection: Selection) -> Panel:
    return Panel.of_everyone(selection, np.arange(len(selection.clips)))


def cut_limits(selection: Selection) -> Floats:
    """Where predictions are cut. A guessed duration must never cut away a false alarm."""
    return np.where(selection.guessed, limits.MAX_SECONDS, selection.durations)


@memoized(keep=16)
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


@memoized(keep=16)
def place_system(
    selection: Selection, corpus: Corpus, predictions: Predictions, tuning: Tuning = UNTUNED
) -> System:
    """Names are matched on the whole `corpus`, so that no filter changes which clip one means."""
    names = matched_clips(corpus, predictions)
    index = selection.clips.index
    row = np.array([-1 if name is None else index.get(name, -1) for name in names], dtype=np.int64)
    ran = np.zeros(len(selection.clips), dtype=bool)
    ran[row[row >= 0]] = True
    kept = row[predictions.clip] >= 0
    if tuning.threshold is not None:
        kept &= ~(predictions.score < tuning.threshold - SLACK)
    track = clean_track(
        row[predictions.clip[kept]],
        predictions.start[kept],
        predictions.end[kept],
        cut_limits(selection),
        gap=tuning.close_gaps,
    )
    return System(
        Comparison(
            full_panel(selection), track.take(track.spans.length >= micros(tuning.min_length))
        ),
        covered=ran if predictions.partial else np.ones_like(ran),
        omitted=0 if predictions.partial else int((~ran).sum()),
        unmatched=names.count(None),
        simulated=predictions.simulated,
    )


def baselines(events: Events, systems: Iterable[System] = ()) -> dict[str, System]:
    """Always silent, always on, and the paper's sliver: what a score gives away for nothing."""
    return _baselines(events, tuple(systems) if events.selection.guessed.any() else ())


@memoized(keep=2)
def _baselines(events: Events, systems: tuple[System, ...]) -> dict[str, System]:
    selection = events.selection
    clips, ends = np.arange(len(selection.clips)), selection.durations
    for system in systems:
        ends = np.fmax(ends, max_by(system.track.trial, system.track.end, len(clips)))
    # One sliver a clip, in the middle of its longest event that a majority marked.
    agreed = np.flatnonzero(2 * events.size > events.annotators)
    longest = argmax_by(events.clip[agreed], micros(events.duration[agreed]), len(clips))
    chosen = agreed[longest[longest >= 0]]
    middle = (events.onset[chosen] + events.offset[chosen]) / 2
    intervals = {
        "always silent": (clips[:0], ends[:0], ends[:0]),
        "always on": (clips, np.zeros(len(clips)), ends),
        "sliver": (events.clip[chosen], middle - SLIVER_SECONDS / 2, middle + SLIVER_SECONDS / 2),
    }
    return {
        name: System(
            Comparison(full_panel(selection), clean_track(*columns, ends)),
            covered=np.ones(len(clips), dtype=bool),
        )
        for name, columns in intervals.items()
    }
