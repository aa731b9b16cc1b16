"""`A+B`: whatever either of two methods calls a laugh."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from laughviz.base.progress import Progress, quietly, step_of
from laughviz.segment.base import Analysis, Laugh, Segmenter, unite
from laughviz.segment.hub import HubFile


@dataclass(frozen=True, eq=False)
class UnionAnalysis(Analysis):
    duration: float
    parts: tuple[Analysis, Analysis]

    def laughs(self, *, threshold: float | None = None) -> list[Laugh]:
        """Scores mean different things in different methods, so `threshold` is the first's."""
        first, second = self.parts
        return unite([*first.laughs(threshold=threshold), *second.laughs()])


class Union(Segmenter):
    def __init__(self, first: Segmenter, second: Segmenter) -> None:
        super().__init__(device=first.device.type)
        self.parts = first, second

    def downloads(self) -> list[HubFile]:
        return list(dict.fromkeys(file for part in self.parts for file in part.downloads()))

    def load(self, progress: Progress = quietly) -> None:
        for part in self.parts:
            part.load(progress)

    def analyse(self, path: Path, progress: Progress = quietly) -> UnionAnalysis:
        first, second = (
            part.analyse(path, step_of(progress, step, 2)) for step, part in enumerate(self.parts)
        )
        return UnionAnalysis(first.duration, (first, second))

    def fit(self, paths: Sequence[Path], progress: Progress = quietly) -> None:
        fitted = [part for part in self.parts if part.can_fit]
        if not fitted:
            super().fit(paths)
        for step, part in enumerate(fitted):
            part.fit(paths, step_of(progress, step, len(fitted)))

    @property
    def can_fit(self) -> bool:
        return any(part.can_fit for part in self.parts)
