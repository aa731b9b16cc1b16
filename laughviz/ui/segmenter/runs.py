"""Segmenter runs, which go on in threads so that a reload or a page switch loses nothing.

Nothing here calls Streamlit: a page starts a task on its visitor's desk, and looks at it later.
"""

import logging
import secrets
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, count
from pathlib import Path

from cachetools import LRUCache, TTLCache

from laughviz.audio.cache import derived_file, digest
from laughviz.audio.clips import ClipMedia, clip_media
from laughviz.audio.container import stamp
from laughviz.audio.uploads import UploadedFile
from laughviz.base.errors import LaughvizError
from laughviz.corpus.predictions import Predictions
from laughviz.project.workspace import IDLE_HOURS, MAX_WORKSPACES, Workspace, store
from laughviz.segment.base import (
    Analysis,
    Cancelled,
    Laugh,
    Progress,
    Segmenter,
    quietly,
    step_of,
    unite,
)
from laughviz.segment.methods import METHODS, make_segmenter
from laughviz.segment.run import Job, to_predictions

ANALYSES_KEPT = 6
RUNS_AT_ONCE = 2

# By method, the keywords of its `Analysis.laughs` that differ from their defaults.
Thresholds = Mapping[str, Mapping[str, float]]

_lock = threading.Lock()
_turns = threading.Semaphore(RUNS_AT_ONCE)
_loaded: LRUCache[Hashable, Segmenter] = LRUCache(4)


@dataclass(frozen=True)
class Choice:
    """One method, with those of its options that are not the default."""

    method: str
    options: tuple[tuple[str, str | Path], ...] = ()

    @classmethod
    def of(cls, method: str, options: Mapping[str, str | Path]) -> "Choice":
        taken = METHODS[method].options
        return cls(method, tuple(item for item in options.items() if item[0] in taken))

    @property
    def key(self) -> Hashable:
        """Changes too when a file of weights does."""
        return self, *(stamp(value) for _, value in self.options if isinstance(value, Path))


@dataclass(frozen=True)
class Single:
    """A run on one recording."""

    path: Path
    choices: Sequence[Choice]


@dataclass(eq=False)
class Task:
    """Written by its own thread and read by pages."""

    request: "Single | Batch"
    doing: str = "Starting"
    share: float = 0.0
    problem: str | None = None
    failures: dict[str, str] = field(default_factory=dict)
    result: tuple[str, Predictions] | None = None
    cancelled: threading.Event = field(default_factory=threading.Event)
    finished: threading.Event = field(default_factory=threading.Event)

    def report(self, share: float) -> None:
        if self.cancelled.is_set():
            raise Cancelled
        self.share = share

    def begin(self, doing: str) -> Progress:
        self.doing = doing
        self.report(0.0)
        return self.report


class Desk:
    """One visitor's upload, latest analyses, latest task, and latest task over many clips."""

    def __init__(self) -> None:
        self.upload: UploadedFile | None = None
        self.task: Task | None = None
        self.batch_task: Task | None = None
        self._analyses: LRUCache[Hashable, Analysis] = LRUCache(ANALYSES_KEPT)

    @property
    def busy(self) -> bool:
        return self.task is not None and not self.task.finished.is_set()

    def analyses(self, path: Path, choices: Sequence[Choice]) -> dict[str, Analysis]:
        """Each method's analysis of this file; nothing until all have been run."""
        keys = {choice.method: (stamp(path), choice.key) for choice in choices}
        with _lock:
            complete = all(key in self._analyses for key in keys.values())
            return {name: self._analyses[key] for name, key in keys.items()} if complete else {}

    def run_one(self, path: Path, choices: Sequence[Choice], keep_alive: object) -> None:
        """`keep_alive` is whatever would delete the file on being dropped."""

        def work(task: Task, _held: object = keep_alive) -> None:
            for choice in choices:
                if self.analyses(path, [choice]):
                    continue
                key, segmenter = (stamp(path), choice.key), _ready(choice, task)
                analysis = segmenter.analyse(path, task.begin(f"Running {choice.method}"))
                if stages := getattr(analysis, "stages", None):
                    progress = task.begin("Rendering the track without its voice")
                    without_voice(path, stages.voice_removal, progress)
                with _lock:
                    self._analyses[key] = analysis

        self._start(Task(Single(path, choices)), work)

    def run_many(self, batch: "Batch") -> None:
        self._start(Task(batch), batch.run)

    def _start(self, task: Task, work: Callable[[Task], None]) -> None:
        with _lock:
            if self.busy:
                return
            self.task = task
            if isinstance(task.request, Batch):
                self.batch_task = task
        threading.Thread(target=_carry_out, args=(task, work), daemon=True).start()


@dataclass(frozen=True, eq=False)
class Batch:
    """A run over clips of a workspace, which joins the workspace stored under `token`."""

    name: str
    workspace: Workspace
    token: str
    clips: Sequence[str]
    choices: Sequence[Choice]
    thresholds: Thresholds
    fit: bool = False

    def run(self, task: Task) -> None:
        segmenters = {each.method: _ready(each, task, private=self.fit) for each in self.choices}
        if self.fit:
            self._fit([each for each in segmenters.values() if each.can_fit], task)
        found: dict[str, list[Laugh]] = {}
        synthetic = False
        try:
            for place, clip in enumerate(self.clips):
                task.doing = f"Clip {place + 1:,} of {len(self.clips):,}"
                progress = step_of(task.report, place, len(self.clips))
                progress(0.0)
                with _noting_failure(task, clip):
                    media = self._media(clip)
                    analyses = {
                        method: each.analyse(media.path, step_of(progress, step, len(segmenters)))
                        for step, (method, each) in enumerate(segmenters.items())
                    }
                    found[clip] = laughs_of(analyses, self.thresholds)
                    synthetic |= media.synthetic
        finally:
            # A run that is stopped keeps the clips that it finished.
            if found:
                predictions = to_predictions(found, simulated=synthetic)
                task.result = self._join(predictions), predictions

    def _media(self, clip: str) -> ClipMedia:
        media = clip_media(self.workspace.corpus, clip, self.workspace.media)
        assert media
        return media

    def _fit(self, segmenters: Sequence[Segmenter], task: Task) -> None:
        paths, progress = [], task.begin("Opening the clips")
        for place, clip in enumerate(self.clips):
            progress(place / len(self.clips))
            with _noting_failure(task, clip):
                paths.append(self._media(clip).path)
        for segmenter in segmenters:
            Job(fit_on=tuple(paths)).fit(segmenter, task.begin("Fitting on these clips"))

    def _join(self, predictions: Predictions) -> str:
        workspace = store.get(self.token) or self.workspace
        name = free_name(self.name, workspace)
        store.put(replace(workspace, systems={**workspace.systems, name: predictions}), self.token)
        return name


def free_name(wanted: str, workspace: Workspace) -> str:
    """A name that takes no other system's place."""
    names = chain([wanted], (f"{wanted} {number}" for number in count(2)))
    return next(name for name in names if name not in workspace.systems)


def laughs_of(analyses: Mapping[str, Analysis], thresholds: Thresholds) -> list[Laugh]:
    """One method's laughs, or the union of two methods'."""
    parts = [each.laughs(**thresholds.get(method, {})) for method, each in analyses.items()]
    return parts[0] if len(parts) == 1 else unite(laugh for part in parts for laugh in part)


def without_voice(path: Path, way: str, progress: Progress = quietly) -> Path:
    from laughviz.segment.voice_removal import SHIPPED, write_without_voice

    kind = f"{way}-{digest(stamp(SHIPPED))}.flac"
    return derived_file(path, kind, lambda out: write_without_voice(path, way, out, progress))


@contextmanager
def _noting_failure(task: Task, clip: str) -> Iterator[None]:
    try:
        yield
    except LaughvizError as error:
        task.failures[clip] = error.brief


def _ready(choice: Choice, task: Task, *, private: bool = False) -> Segmenter:
    """A loaded segmenter. All visitors share it, unless it is to be fitted."""
    progress, key = task.begin(f"Loading {choice.method}"), choice.key
    with _lock:
        segmenter = None if private else _loaded.get(key)
    segmenter = segmenter or make_segmenter(choice.method, device="auto", **dict(choice.options))
    for file in segmenter.downloads():
        progress = task.begin(f"Downloading {file} from Hugging Face. This happens once")
    segmenter.load(progress)
    if not private:
        with _lock:
            _loaded[key] = segmenter
    return segmenter


def _carry_out(task: Task, work: Callable[[Task], None]) -> None:
    try:
        while not _turns.acquire(timeout=0.2):
            task.begin("Waiting for other runs to finish")
        try:
            work(task)
        finally:
            _turns.release()
    except Cancelled:
        pass
    except LaughvizError as error:
        task.problem = error.brief
    except Exception as error:
        logging.getLogger(__name__).exception("A segmenter run failed")
        task.problem = f"The run failed ({type(error).__name__}). The server's log has the details."
    finally:
        task.finished.set()


class Desks:
    """Desks under unguessable tokens. Only an idle one makes way for a new one."""

    def __init__(self) -> None:
        self._kept: TTLCache[str, Desk] = TTLCache(MAX_WORKSPACES, ttl=IDLE_HOURS * 3600)

    def get(self, token: str) -> Desk | None:
        with _lock:
            if desk := self._kept.get(token):
                self._kept[token] = desk  # restarts its clock
            return desk

    def add(self) -> tuple[str, Desk]:
        token, desk = secrets.token_urlsafe(16), Desk()
        with _lock:
            if len(self._kept) == self._kept.maxsize:
                idle = (key for key, kept in self._kept.items() if not kept.busy)
                if (oldest := next(idle, None)) is None:
                    raise LaughvizError("The server is busy with other runs. Try again later.")
                del self._kept[oldest]
            self._kept[token] = desk
        return token, desk


desks = Desks()
