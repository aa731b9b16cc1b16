"""Run a method over many files: which files, under which clip names, and what came of each."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from laughviz.audio.decode import MediaError, media_files, probe
from laughviz.base.errors import LaughvizError
from laughviz.corpus.predictions import Predictions, Row
from laughviz.segment.base import Laugh, Progress, Segmenter, quietly, step_of
from laughviz.segment.methods import DEFAULT_METHOD, make_segmenter

Place = str | os.PathLike[str]


@dataclass(frozen=True)
class Job:
    """All that decides a file's result, and the device. It holds no model, so it can travel."""

    method: str = DEFAULT_METHOD
    threshold: float | None = None
    device: str = "auto"
    options: Mapping[str, str | Path | None] = field(default_factory=dict)
    fit_on: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise LaughvizError(f"The threshold is {self.threshold:g}. Give one from 0 to 1.")

    def segmenter(self) -> Segmenter:
        segmenter = make_segmenter(self.method, device=self.device, **self.options)
        if self.fit_on and not segmenter.can_fit:
            # Its refusal should come before any download.
            segmenter.fit(self.fit_on)
        return segmenter

    def fit(self, segmenter: Segmenter, progress: Progress = quietly) -> Segmenter:
        """Fit on those of `fit_on` that can be heard; the others fail later, each in its turn."""
        files = list(self.fit_on)
        while files:
            try:
                segmenter.fit(files, progress)
                break
            except MediaError as error:
                files.remove(error.path)
        return segmenter


@dataclass(frozen=True)
class Outcome:
    """One file's laughs, or why it has none."""

    path: Path
    laughs: Sequence[Laugh] = ()
    failure: str | None = None


def attempt(segmenter: Segmenter, job: Job, path: Path, progress: Progress = quietly) -> Outcome:
    """A bad file is an outcome. A model that does not load would fail them all, so that raises."""
    segmenter.load()
    try:
        return Outcome(path, segmenter.analyse(path, progress).laughs(threshold=job.threshold))
    except LaughvizError as error:
        return Outcome(path, failure=str(error))


def find_clips(places: Iterable[Place]) -> dict[str, Path]:
    """Media files by clip name: the file's name, with its folders where two files share a name."""
    files: dict[Path, Path] = {}
    for place in map(Path, places):
        found = media_files(place) if place.is_dir() else [place]
        if not found:
            raise LaughvizError(f"{place} holds no audio or video files. Give another folder.")
        for file in found:
            # A link keeps its own name, which is what a corpus knows it by.
            files.setdefault(file.parent.resolve() / file.name, file)
    uses = Counter(file.name for file in files)
    namesakes = [file for file in files if uses[file.name] > 1]
    common = Path(os.path.commonpath(namesakes)) if namesakes else Path()
    return {
        file.relative_to(common).as_posix() if uses[file.name] > 1 else file.name: given
        for file, given in files.items()
    }


def to_predictions(found: Mapping[str, Sequence[Laugh]], *, simulated: bool = False) -> Predictions:
    """Each clip's laughs as a run over just those clips, to the millisecond."""
    rows: list[Row] = []
    for name, laughs in found.items():
        rows.append((name, None, None, None))
        rows += [(name, round(a, 3), round(b, 3), round(score, 3)) for a, b, score in laughs]
    return Predictions.from_rows(rows, partial=True, simulated=simulated)


def all_synthetic(files: Iterable[Path]) -> bool:
    """Whether all is the simulator's audio, on which results must be called simulated."""
    with suppress(MediaError):
        return {probe(file).synthetic for file in files} == {True}
    return False


def segment(
    paths: Place | Iterable[Place],
    method: str = DEFAULT_METHOD,
    *,
    threshold: float | None = None,
    fit: bool = False,
    device: str = "auto",
    progress: Progress = quietly,
    **options: str | Path | None,
) -> Predictions:
    """Find the laughs in audio or video files, and in the folders among `paths`.

    `method` is detector, multilinguahah, kmeans, omine, or two of them joined by `+`. `options`
    are the method's own: `encoder`, `voice_removal` or `model`. A file that cannot be read raises
    LaughvizError, as a rule before any model has run.
    """
    clips = find_clips([paths] if isinstance(paths, str | os.PathLike) else paths)
    for path in clips.values():
        probe(path)
    job = Job(method, threshold, device, options, tuple(clips.values()) if fit else ())
    segmenter = job.fit(job.segmenter(), step_of(progress, 0, 2))
    analysing = step_of(progress, 1, 2) if fit else progress
    found = {
        name: segmenter.analyse(path, step_of(analysing, step, len(clips))).laughs(
            threshold=threshold
        )
        for step, (name, path) in enumerate(clips.items())
    }
    return to_predictions(found, simulated=all_synthetic(clips.values()))
