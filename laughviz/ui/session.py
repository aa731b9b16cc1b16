"""What one browser tab shows: the project and the view that its address names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from laughviz.audio.library import MediaLibrary
from laughviz.corpus.model import Corpus
from laughviz.corpus.predictions import Predictions
from laughviz.project.store import Project, store
from laughviz.project.workspace import Workspace, simulated_workspace
from laughviz.sections.results import Results
from laughviz.study.fitting import fitted
from laughviz.study.study import Study
from laughviz.study.view import View
from laughviz.ui import address, server

_SESSION, _OWN_COPY = "session", "session.own_copy"


@dataclass(frozen=True, eq=False)
class Session:
    workspace: Workspace
    view: View
    study: Study
    project: Project  # has no token while it is the launch's workspace, unchanged

    @property
    def results(self) -> Results:
        workspace = self.workspace
        return Results(workspace.corpus, self.view, workspace.systems, workspace.media)


def current() -> Session:
    """What this run shows. Every page starts here."""
    return st.session_state[_SESSION]


def begin(pages: dict[str, Path], page: str) -> Session | None:
    """Read the address. None means that the project which it names has expired."""
    own = st.session_state.get(_OWN_COPY)
    named = address.read(pages, page, own_token=own.token if own else "")
    project = store.get(named.token) if named.token else _from_launch()
    if project is None:
        return None
    if project.token and project.from_launch:
        # Back, to an address from before the first change, must not lose that change.
        st.session_state[_OWN_COPY] = project
    workspace = project.workspace
    view = fitted(named.view, workspace.corpus, workspace.systems)
    study = Study(workspace.corpus, **view.settings)
    st.session_state[_SESSION] = Session(workspace, view, study, project)
    return current()


def _from_launch() -> Project:
    return Project(server.launch.workspace or simulated_workspace(), from_launch=True)


def own_project() -> Project:
    """The project to change. The one given at launch is everyone's, so a visitor gets a copy."""
    address.point_at(store.keep(project := current().project))
    return project


def open_corpus(
    corpus: Corpus,
    systems: Mapping[str, Predictions] | None = None,
    media: MediaLibrary | None = None,
) -> None:
    """Open another corpus at a new address; the old one keeps its own. Rerun or go after."""
    project = Project(Workspace(corpus, systems or {}, media or MediaLibrary()))
    address.point_at(store.keep(project), current().view.for_another_corpus())


def update_workspace(change: Callable[[Workspace], Workspace]) -> None:
    """Apply `change` to the workspace as it is now, which another tab or a run may have changed.

    A localizer's tuning follows it to a new name, and goes when it is removed. Rerun after.
    """
    before, view = current().workspace.systems, current().view
    after = store.update(own_project(), change).systems
    now = {old: new for old in before for new in after if before[old] is after[new]}
    address.change(
        tuning={now[old]: tuning for old, tuning in view.tuning.items() if old in now},
        localizer=now.get(view.localizer, ""),
    )
