"""A project's segmenter runs: on one recording, to look at, or on many clips, to keep."""

import threading
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from cachetools import LRUCache

from laughviz.audio.cache import derived_file, digest
from laughviz.audio.clips import clip_media
from laughviz.audio.container import stamp
from laughviz.audio.uploaded_file import UploadedFile
from laughviz.base.errors import LaughvizError
from laughviz.base.progress import Progress, quietly
from laughviz.corpus.predictions import Predictions
from laughviz.project.jobs import Job
from laughviz.project.workspace import Workspace
from laughviz.segment.base import Analysis, Laugh, Segmenter
from laughviz.segment.run import MethodSettings, segment_each, to_predictions
from laughviz.segment.union import Union

ANALYSES_KEPT = 6

_lock = threading.Lock()
_loaded: LRUCache[Hashable, Segmenter] = LRUCache(4)


class Runs:
    """The upload to hear, the latest analyses, the latest job, and the latest over many clips."""

    def __init__(self) -> None:
        self.upload: UploadedFile | None = None
        self.job: SingleRun | BatchRun | None = None
        self.batch: BatchRun | None = None
        self._analyses: LRUCache[Hashable, Analysis] = LRUCache(ANALYSES_KEPT)

    @property
    def busy(self) -> bool:
        return self.job is not None and not self.job.finished.is_set()

    def start(self, job: "SingleRun | BatchRun") -> None:
        with _lock:
            if self.busy:
                return
            self.job = job
            if isinstance(job, BatchRun):
                self.batch = job
        job.start()

    def analyses(self, path: Path, settings: MethodSettings) -> dict[str, Analysis]:
        """Each method's analysis of this file; nothing until all have been run."""
        keys = {part.method: (stamp(path), part.identity) for part in settings.parts}
        with _lock:
            complete = all(key in self._analyses for key in keys.values())
            return {name: self._analyses[key] for name, key in keys.items()} if complete else {}

    def analyse(self, path: Path, part: MethodSettings, job: Job) -> None:
        key, segmenter = (stamp(path), part.identity), _ready(part, job)
        analysis = segmenter.analyse(path, job.begin(f"Running {part.method}"))
        if stages := getattr(analysis, "stages", None):
            progress = job.begin("Rendering the track without its voice")
            without_voice(path, stages.voice_removal, progress)
        with _lock:
            self._analyses[key] = analysis


@dataclass(eq=False)
class SingleRun(Job):
    runs: Runs
    path: Path
    settings: MethodSettings
    owner: object  # whatever would delete the file on being dropped

    def work(self) -> None:
        for part in self.settings.parts:
            if not self.runs.analyses(self.path, part):
                self.runs.analyse(self.path, part, self)
        self.owner = None


@dataclass(eq=False)
class BatchRun(Job):
    """A run over clips of `workspace`, whose result `update` adds to what that has become."""

    name: str
    workspace: Workspace
    clips: Sequence[str]
    settings: MethodSettings
    fit: bool
    update: Callable[[Callable[[Workspace], Workspace]], object]
    failures: dict[str, str] = field(default_factory=dict)
    result: Predictions | None = None
    synthetic: bool = False

    def work(self) -> None:
        parts = [_ready(part, self, private=self.fit) for part in self.settings.parts]
        segmenter = Union(*parts) if len(parts) == 2 else parts[0]
        if self.fit:
            fitting = replace(self.settings, fit_on=self._files())
            fitting.fit(segmenter, self.begin("Fitting on these clips"))
        found: dict[str, Sequence[Laugh]] = {}
        shares, progress = dict.fromkeys(self.clips, 1.0), self.begin(self._clip(1))
        try:
            for outcome in segment_each(segmenter, self.settings, shares, progress, self._file):
                if outcome.error:
                    self.failures[outcome.recording] = outcome.error.brief
                else:
                    found[outcome.recording] = outcome.laughs
                self.doing = self._clip(min(len(found) + len(self.failures) + 1, len(shares)))
        finally:
            # A run that is stopped keeps the clips that it finished.
            if found:
                self.update(lambda now: self._joined(now, found))

    def _clip(self, place: int) -> str:
        return f"Clip {place:,} of {len(self.clips):,}"

    def _file(self, clip: str) -> Path:
        media = clip_media(self.workspace.corpus, clip, self.workspace.media)
        assert media
        self.synthetic |= media.synthetic
        return media.path

    def _files(self) -> tuple[Path, ...]:
        """Those that open. The others fail later, each in its turn."""
        files, progress = [], self.begin("Opening the clips")
        for place, clip in enumerate(self.clips):
            progress(place / len(self.clips))
            with suppress(LaughvizError):
                files.append(self._file(clip))
        return tuple(files)

    def _joined(self, workspace: Workspace, found: dict[str, Sequence[Laugh]]) -> Workspace:
        self.name = workspace.free_name(self.name)
        self.result = to_predictions(found, simulated=self.synthetic)
        return replace(workspace, systems={**workspace.systems, self.name: self.result})


def without_voice(path: Path, way: str, progress: Progress = quietly) -> Path:
    from laughviz.segment.voice_removal import SHIPPED, write_without_voice

    kind = f"{way}-{digest(stamp(SHIPPED))}.flac"
    return derived_file(path, kind, lambda out: write_without_voice(path, way, out, progress))


def _ready(part: MethodSettings, job: Job, *, private: bool = False) -> Segmenter:
    """One method, loaded. All visitors share it, unless it is to be fitted."""
    progress, key = job.begin(f"Loading {part.method}"), part.identity
    with _lock:
        segmenter = None if private else _loaded.get(key)
    segmenter = segmenter or part.segmenter()
    for file in segmenter.downloads():
        progress = job.begin(f"Downloading {file} from Hugging Face. This happens once")
    segmenter.load(progress)
    if not private:
        with _lock:
            _loaded[key] = segmenter
    return segmenter
