"""The part of the view that lives in the URL with no control of its own, on every page.

Only a value bound to a widget survives a page switch and the Back button, so each of these has a
hidden one. A widget cannot be set once drawn, so a change waits for the start of the next run.
"""

from pathlib import Path
from typing import Any

import streamlit as st

# The workspace's token, the chosen clip, a moment in it as "start-end", localizers' tuning, and
# the token of the visitor's segmenter runs.
KEYS = ("data", "clip", "at", "tuning", "runs")
# What a page's own control takes, to live in the URL and survive a visit to another page.
IN_URL: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}
_WAITING = "address.waiting"
_PAGES = "address.pages"


def bind(pages: dict[str, Path]) -> None:
    """Call first in each run."""
    st.session_state[_PAGES] = pages
    for key, value in st.session_state.pop(_WAITING, {}).items():
        st.session_state[key] = value
    with st.sidebar.container(key="address"):
        for key in KEYS:
            st.text_input(key, key=key, bind="query-params")


def get(key: str) -> str:
    return st.session_state.get(key) or ""


def change(**values: Any) -> None:
    """Set any of KEYS, or any control by its key. Outside a callback, rerun afterwards."""
    st.session_state.setdefault(_WAITING, {}).update(values)


def page(name: str) -> Path:
    """A page by its address, for `st.page_link` and `st.switch_page`."""
    return st.session_state[_PAGES][name]


def choose_clip(name: str, span: tuple[float, float] | None = None) -> None:
    change(clip=name, at=f"{span[0]:.3f}-{span[1]:.3f}" if span else "")


def open_clip(name: str, span: tuple[float, float] | None = None) -> None:
    """Go to a clip on the Clips page, zoomed to `span` in seconds. It works in a callback too."""
    choose_clip(name, span)
    st.switch_page(page("clips"))


def chosen_span() -> tuple[float, float] | None:
    try:
        start, end = map(float, get("at").split("-"))
    except ValueError:
        return None
    return (start, end) if 0 <= start <= end < float("inf") else None
