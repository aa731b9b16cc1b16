"""The filters that are on, named under each page's heading, each with a way to clear it."""

from collections.abc import Iterator
from typing import Any

import streamlit as st

from laughviz.base import wording
from laughviz.study.view import UNFILTERED_LIST, UNFILTERED_STUDY, View, defaults
from laughviz.ui import address
from laughviz.ui.text import escape


def draw(view: View, *, with_list: bool) -> None:
    """`with_list` is for the pages that follow the list of clips."""
    active = [*_of_study(view), *(_of_list(view) if with_list else ())]
    # Even when empty it holds its place, so that a first filter does not restart a player below.
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="filters")
    for place, (words, cleared) in enumerate(active):
        row.button(
            escape(words),
            key=f"filter-{place}",
            icon=":material/close:",
            icon_position="right",
            on_click=address.change,
            kwargs=cleared,
        )
    if active:
        everything = UNFILTERED_STUDY | UNFILTERED_LIST
        row.button("Clear filters", type="tertiary", on_click=address.change, kwargs=everything)


def _of_study(view: View) -> Iterator[tuple[str, dict[str, Any]]]:
    if view.annotators:
        yield f"Only the marks of {wording.listed(view.annotators)}", defaults("annotators")
    for kind, where in (("clips", view.clips_where), ("events", view.events_where)):
        for name, values in where.items():
            words = f"Only {kind} whose {name} is {wording.listed(values, 'or')}"
            yield words, {f"{kind}_where": {**where, name: ()}}


def _of_list(view: View) -> Iterator[tuple[str, dict[str, Any]]]:
    words = {
        "search": f"named “{view.search}”",
        "dispute": f"disputed on {wording.listed(view.dispute, 'or')}",
        "having": f"with {wording.listed(view.having, 'or')}",
        "seen_by": f"seen by {wording.listed(view.seen_by)}",
        "counted_only": f"with {wording.count(view.min_annotators, 'annotator')} or more",
    }
    for field in UNFILTERED_LIST:
        if getattr(view, field):
            yield f"Listing clips {words[field]}", defaults(field)
