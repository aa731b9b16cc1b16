"""What visitors have open, each under an unguessable token, so that it survives a reload."""

import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from cachetools import TTLCache

from laughviz.project.runs import Runs
from laughviz.project.workspace import Workspace

IDLE_HOURS = 24
MAX_PROJECTS = 24
MAX_INTERVALS = 1_500_000  # in all projects together; the least recently used go first


@dataclass(eq=False)
class Project:
    """All that tabs with the same token share. Only `Store.update` replaces its workspace."""

    workspace: Workspace
    from_launch: bool = False  # a visitor's copy of what the app was started with
    token: str = ""  # none until it is kept
    runs: Runs = field(default_factory=Runs)
    updating: threading.Lock = field(default_factory=threading.Lock)


def _weight(project: Project) -> int:
    workspace = project.workspace
    marks = 0 if project.from_launch else len(workspace.corpus.marks)  # those are shared
    intervals = marks + sum(map(len, workspace.systems.values()))
    return min(max(intervals, MAX_INTERVALS // MAX_PROJECTS), MAX_INTERVALS)


class Store:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._recent: TTLCache[str, Project] = TTLCache(
            MAX_INTERVALS, ttl=IDLE_HOURS * 3600, getsizeof=_weight
        )
        # Newer projects may crowd one out of the recent, but never out of an open tab or a run.
        self._alive: WeakValueDictionary[str, Project] = WeakValueDictionary()

    def get(self, token: str) -> Project | None:
        with self._lock:
            self._recent.expire()
            if project := self._alive.get(token):
                self.keep(project)
            return project

    def keep(self, project: Project) -> str:
        """Start or restart its clock, and return its token."""
        with self._lock:
            token = project.token = project.token or secrets.token_urlsafe(16)
            self._recent[token] = self._alive[token] = project
        return token

    def update(self, project: Project, change: Callable[[Workspace], Workspace]) -> Workspace:
        """Changes take turns, so none undoes another. One that raises changes nothing."""
        with project.updating:
            changed = project.workspace = change(project.workspace)
        self.keep(project)
        return changed


store = Store()
