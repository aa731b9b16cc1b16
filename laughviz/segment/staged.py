"""A segmenter made of the shared stages and a judge, which says which events are laughter."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from laughviz.base.arrays import Bools, Floats, Numbers
from laughviz.base.errors import LaughvizError
from laughviz.base.memo import memoized
from laughviz.base.progress import Progress, quietly, step_of
from laughviz.segment.base import Analysis, Laugh, Segmenter
from laughviz.segment.hub import HubFile
from laughviz.segment.reference import Reference, load_reference
from laughviz.segment.stages import Listener, Stages

THRESHOLD = 0.5
MIN_EVENTS_TO_FIT = 10


class Judge(ABC):
    """Fitted once on `examples`, a row of embeddings each, and never changed."""

    def __init__(self, examples: Numbers) -> None:
        self.examples = examples

    @classmethod
    def from_reference(cls, reference: Reference) -> "Judge":
        return cls(reference.embeddings)

    @abstractmethod
    def scores(self, embeddings: Numbers) -> Floats:
        """From 0 to 1 for each row, with THRESHOLD where the method draws its line."""


class Candidates(NamedTuple):
    """A recording's energy events, whether laughter or not, as columns."""

    start: Floats
    end: Floats
    score: Floats
    embedding: Numbers


@dataclass(frozen=True, eq=False)
class StagedAnalysis(Analysis):
    duration: float
    stages: Stages
    judge: Judge
    threshold: float = THRESHOLD

    @memoized(keep=4)
    def _events(self, energy_offset_db: float) -> Candidates:
        frames = self.stages.events(energy_offset_db)
        embeddings = self.stages.embeddings(frames)
        scores = self.judge.scores(embeddings) if len(frames) else np.zeros(0)
        start, end = self.stages.seconds(frames).T
        return Candidates(start, end, scores, embeddings)

    def judged(
        self, *, threshold: float | None = None, energy_offset_db: float = 0.0
    ) -> tuple[Candidates, Bools]:
        """All the events, and which of them are kept as laughter."""
        events = self._events(energy_offset_db)
        return events, events.score >= (self.threshold if threshold is None else threshold)

    def laughs(
        self, *, threshold: float | None = None, energy_offset_db: float = 0.0
    ) -> list[Laugh]:
        """`energy_offset_db` moves the energy threshold: lower finds fainter events."""
        events, kept = self.judged(threshold=threshold, energy_offset_db=energy_offset_db)
        rows = np.column_stack([events.start, events.end, events.score])
        return [Laugh(*row) for row in rows[kept].tolist()]


class StagedSegmenter(Segmenter):
    judge_type: ClassVar[type[Judge]]

    def __init__(
        self,
        *,
        device: str = "auto",
        encoder: str | Path | None = None,
        voice_removal: str = "auto",
    ) -> None:
        super().__init__(device=device)
        self.listener = Listener(self.device, encoder, voice_removal)
        self._judge: Judge | None = None

    def downloads(self) -> list[HubFile]:
        return self.listener.encoder.downloads()

    def load(self, progress: Progress = quietly) -> None:
        self.listener.load(progress)
        if self._judge is None:
            self._judge = self.judge_type.from_reference(load_reference(self.listener.encoder))

    def analyse(self, path: Path, progress: Progress = quietly) -> StagedAnalysis:
        stages = self.listener.stages(path, progress)
        self.load()
        assert self._judge is not None
        return StagedAnalysis(stages.duration, stages, self._judge)

    def fit(self, paths: Sequence[Path], progress: Progress = quietly) -> None:
        found: list[Numbers] = []
        for step, path in enumerate(paths):
            stages = self.listener.stages(path, step_of(progress, step, len(paths)))
            found.extend(stages.embeddings(stages.events()))
        if len(found) < MIN_EVENTS_TO_FIT:
            raise LaughvizError(
                f"Fitting needs at least {MIN_EVENTS_TO_FIT} sound events, and these files hold "
                f"{len(found)}. Give more audio, or do not fit: the shipped reference serves."
            )
        # Sorted, so that the order of the files makes no difference.
        self._judge = self.judge_type(np.array(sorted(found, key=np.sum)))
