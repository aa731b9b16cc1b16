"""One visitor's view: their workspace, and the study that the sidebar makes of it."""

import json
from collections.abc import Mapping
from dataclasses import astuple, dataclass, replace
from typing import Any

import streamlit as st

from laughviz.audio.library import MediaLibrary
from laughviz.base.errors import LaughvizError
from laughviz.corpus.model import Corpus
from laughviz.corpus.predictions import Predictions
from laughviz.project.workspace import Workspace, simulated_workspace, store
from laughviz.scoring.systems import UNTUNED, Tuning
from laughviz.study.study import Study
from laughviz.ui import address, server, sidebar

MAX_TUNING_SECONDS = 3600

_VIEW = "session.view"
_HELD = "session.held"


@dataclass(frozen=True, eq=False)
class View:
    workspace: Workspace
    study: Study
    tuning: Mapping[str, Tuning]  # by localizer; the untuned are absent


def current() -> View:
    """What this run shows. Every page starts here."""
    return st.session_state[_VIEW]


def find_workspace() -> Workspace | None:
    """The workspace that the address names, or None if that has expired."""
    token = address.get("data")
    if not token:
        return server.launch.workspace or simulated_workspace()
    workspace = store.get(token)
    held_token, held = st.session_state.get(_HELD, ("", None))
    # Other visitors' uploads may crowd a workspace out of the store, but never out of an open tab.
    if workspace is None and held_token == token:
        store.put(workspace := held, token)
    st.session_state[_HELD] = token, workspace
    return workspace


def begin(workspace: Workspace, study: Study) -> View:
    st.session_state[_VIEW] = view = View(workspace, study, _tuning())
    return view


def open_corpus(
    corpus: Corpus,
    systems: Mapping[str, Predictions] | None = None,
    media: MediaLibrary | None = None,
) -> None:
    """Open another corpus at a new address; the old one keeps its own. Rerun or switch after."""
    _keep(Workspace(corpus, systems or {}, media or MediaLibrary()), "")
    address.change(clip="", at="", tuning="", **sidebar.fresh_choices(corpus))


def update_workspace(**changes: Any) -> str:
    """Change the open corpus's `systems` or `media`, or the `corpus` itself. Rerun after.

    The workspace that every visitor starts from is never changed: this one gets their own copy.
    Returns the token under which it is stored.
    """
    token = address.get("data")
    workspace = store.get(token) or current().workspace
    return _keep(replace(workspace, **changes), token)


def set_tuning(name: str, tuning: Tuning) -> None:
    """Tune a localizer on every page. Outside a callback, rerun after."""
    tuned = {key: astuple(t) for key, t in (_tuning() | {name: tuning}).items() if t != UNTUNED}
    address.change(tuning=json.dumps(tuned, separators=(",", ":")) if tuned else "")


def _keep(workspace: Workspace, token: str) -> str:
    token = store.put(workspace, token)
    st.session_state[_HELD] = token, workspace
    address.change(data=token)
    return token


def _tuning() -> dict[str, Tuning]:
    def seconds(given: float) -> float:
        return float(given) if 0 <= given <= MAX_TUNING_SECONDS else 0.0

    try:
        return {
            name: Tuning(
                None if threshold is None else float(threshold), seconds(gap), seconds(least)
            )
            for name, (threshold, gap, least) in json.loads(address.get("tuning")).items()
        }
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError, LaughvizError):
        return {}  # none, or an address that was edited by hand
