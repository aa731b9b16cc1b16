"""What a visitor has open, kept under an unguessable token so that it survives a reload."""

import functools
import secrets
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field

from cachetools import TTLCache

from laughviz.audio.library import MediaLibrary
from laughviz.corpus.model import Corpus
from laughviz.corpus.predictions import Predictions
from laughviz.corpus.simulate import simulate

IDLE_HOURS = 24
MAX_WORKSPACES = 24
MAX_INTERVALS = 1_500_000  # in all workspaces together; the least recently used go first


@dataclass(frozen=True, eq=False)
class Workspace:
    corpus: Corpus
    systems: Mapping[str, Predictions] = field(default_factory=dict)
    media: MediaLibrary = field(default_factory=MediaLibrary)


@functools.cache
def simulated_workspace() -> Workspace:
    simulation = simulate()
    return Workspace(simulation.corpus, simulation.predictions)


def _weight(workspace: Workspace) -> int:
    intervals = len(workspace.corpus.marks) + sum(map(len, workspace.systems.values()))
    return min(max(intervals, MAX_INTERVALS // MAX_WORKSPACES), MAX_INTERVALS)


class Store:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: TTLCache[str, Workspace] = TTLCache(
            MAX_INTERVALS, ttl=IDLE_HOURS * 3600, getsizeof=_weight
        )

    def get(self, token: str) -> Workspace | None:
        with self._lock:
            self._kept.expire()
            if workspace := self._kept.get(token):
                self._kept[token] = workspace  # restarts its clock
            return workspace

    def put(self, workspace: Workspace, token: str = "") -> str:
        token = token or secrets.token_urlsafe(16)
        with self._lock:
            self._kept[token] = workspace
        return token


store = Store()
