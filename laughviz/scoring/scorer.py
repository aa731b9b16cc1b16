"""Score systems, people and baselines in one way, on the same clips."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from laughviz.base.arrays import Bools
from laughviz.base.memo import memoized
from laughviz.corpus.selection import Selection
from laughviz.scoring.detection import human_detection, system_detection
from laughviz.scoring.protocol import ClipScores, Scores, clip_scores, summarise
from laughviz.scoring.systems import System, baselines
from laughviz.stats.bands import Bands
from laughviz.stats.comparison import Comparison, among_annotators
from laughviz.stats.events import Events


@dataclass(frozen=True)
class Scorecard:
    """A system beside the human reference and the baselines, all on the very same clips."""

    system: Scores
    human: Scores
    baselines: Mapping[str, Scores]


@dataclass(frozen=True, eq=False)
class Scorer:
    """The systems being compared, and what they are held to. `None` stands for the humans."""

    systems: Mapping[str, System]
    all_events: Events
    events: Events  # after attribute filters, which choose the events that can be missed
    bands: Bands
    frame: float
    seed: int = 0

    @property
    def selection(self) -> Selection:
        return self.events.selection

    @property
    def baselines(self) -> Mapping[str, System]:
        return baselines(self.all_events, self.systems.values())

    def comparison(self, name: str | None) -> Comparison:
        return among_annotators(self.selection) if name is None else self.systems[name].comparison

    def by_clip(self, name: str | None) -> ClipScores:
        return clip_scores(self.comparison(name), self.bands, self.frame)

    def clips_of(self, name: str | None, *, marked_only: bool = False) -> Bools:
        """The clips that a system is scored on; the paper keeps those with a mark.

        The humans' are those that two people saw, of the clips that any system is scored on.
        """
        if name is None:
            anyones = np.any([system.covered for system in self.systems.values()], axis=0)
            covered = anyones & (self.selection.annotators_per_clip >= 2)
        else:
            covered = self.systems[name].covered
        return covered & (self.selection.marks_per_clip > 0) if marked_only else covered

    @memoized(keep=8)
    def scorecard(self, name: str, *, marked_only: bool = False) -> Scorecard:
        clips = self.clips_of(name, marked_only=marked_only)

        def scores(system: System) -> Scores:
            by_clip = clip_scores(system.comparison, self.bands, self.frame)
            return summarise(by_clip, system_detection(system.track, self.events), clips)

        return Scorecard(
            scores(self.systems[name]),
            summarise(self.by_clip(None), human_detection(self.events), clips),
            {baseline: scores(system) for baseline, system in self.baselines.items()},
        )
