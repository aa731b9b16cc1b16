"""The interface that every method shares.

Work comes in two steps. `Segmenter.analyse` streams a file through the models, which is slow.
`Analysis.laughs` turns what they found into intervals, which is quick for any threshold.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from laughviz.base.errors import LaughvizError
from laughviz.base.progress import Progress, quietly
from laughviz.segment.hub import HubFile

if TYPE_CHECKING:
    import torch

RATE = 16_000
WEIGHTS = Path(__file__).parent / "weights"
DEVICES = ("auto", "cpu", "cuda", "mps")


class Laugh(NamedTuple):
    """An interval in seconds. Its score lies between 0 and 1, and higher is surer."""

    start: float
    end: float
    score: float


def unite(laughs: Iterable[Laugh]) -> list[Laugh]:
    """Merge laughs that overlap or touch, each merged one with the best score of its pieces.

    >>> unite([Laugh(2, 4, 0.9), Laugh(1, 3, 0.6), Laugh(5, 6, 0.7)])
    [Laugh(start=1, end=4, score=0.9), Laugh(start=5, end=6, score=0.7)]
    """
    united: list[Laugh] = []
    for laugh in sorted(laughs):
        if united and laugh.start <= united[-1].end:
            last = united.pop()
            laugh = Laugh(last.start, max(last.end, laugh.end), max(last.score, laugh.score))
        united.append(laugh)
    return united


class Analysis(ABC):
    """What the models found in one recording. Immutable, and small beside the audio."""

    duration: float

    @abstractmethod
    def laughs(self, *, threshold: float | None = None) -> list[Laugh]:
        """The laughs in time order. `threshold` is the score needed; None is the method's own.

        A method with further thresholds takes them as further keywords.
        """


class Segmenter(ABC):
    """A method. Making one is quick and touches no model: those load on first use."""

    def __init__(self, *, device: str = "auto") -> None:
        self.device = choose_device(device)

    def downloads(self) -> list[HubFile]:
        """The files that `load` would have to download now."""
        return []

    @abstractmethod
    def load(self, progress: Progress = quietly) -> None:
        """Get the models ready, once; `analyse` calls it. `progress` follows any download."""

    @abstractmethod
    def analyse(self, path: Path, progress: Progress = quietly) -> Analysis:
        """Stream an audio or video file through the models, and call `progress` on the way."""

    def fit(self, paths: Sequence[Path], progress: Progress = quietly) -> None:
        """Fit the method's unsupervised stage on these files, for all later analyses."""
        raise LaughvizError("Only multilinguahah and kmeans can be fitted on your files.")

    @property
    def can_fit(self) -> bool:
        return type(self).fit is not Segmenter.fit


def require_torch() -> None:
    if not find_spec("torch"):
        raise LaughvizError(
            "The segmenters need PyTorch, which is not installed. It has no build for Intel Macs: "
            "segment on another computer, and add the table as a localizer. Elsewhere, run "
            "`pip install torch transformers`."
        )


def choose_device(name: str = "auto") -> "torch.device":
    """The torch device of this name; `auto` is a GPU where there is one."""
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    usable = [kind for kind, here in present.items() if here]
    if name == "auto":
        return torch.device(usable[0])
    if name not in usable:
        raise LaughvizError(f"There is no device {name!r} here. Choose {' or '.join(usable)}.")
    return torch.device(name)
