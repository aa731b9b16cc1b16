"""The Clips page's list: how it is sorted and filtered, the way through it, and its table."""

from typing import Any

import numpy as np
import streamlit as st

from laughviz.base.arrays import Ints
from laughviz.corpus.column import natural_key
from laughviz.corpus.selection import Filters
from laughviz.sections.clips import clip_table
from laughviz.stats.bands import Bands
from laughviz.stats.clip_list import ORDERS, ClipQuery
from laughviz.stats.disputes import KINDS
from laughviz.study.study import Study
from laughviz.ui import address, blocks
from laughviz.ui.text import escape, html

_UNFILTERED: dict[str, Any] = {"search": "", "dispute": [], "having": [], "seen_by": []}


def _from_the_top() -> None:
    address.choose_clip("")


_LISTING: dict[str, Any] = address.IN_URL | {"on_change": _from_the_top}


def query_controls(study: Study) -> ClipQuery:
    """Two buttons that open the order's and the filters' controls."""
    with st.popover("Sort", icon=":material/swap_vert:", key="sort-menu"):
        order = st.radio(
            "Sort the clips by",
            ORDERS,
            key="sort",
            help="A clip's **dispute** is the time on which two annotators differ, averaged over "
            "pairs, in seconds or as a share of its duration.",
            **_LISTING,
        )
        reverse = st.toggle("Reverse", key="reverse", **_LISTING)
    with st.popover("Filter", icon=":material/filter_list:", key="filter-menu"):
        name = st.text_input("Name contains", key="search", type="search", width=340, **_LISTING)
        kinds = st.pills(
            "An event disputed on",
            KINDS,
            selection_mode="multi",
            key="dispute",
            help="\n".join(f"- **{kind}**: {meaning}" for kind, meaning in KINDS.items()),
            **_LISTING,
        )
        attributes = _attribute_filter(study)
        annotators = st.multiselect(
            "Seen by",
            sorted(study.selection.annotators, key=natural_key),
            key="seen_by",
            placeholder="Anyone",
            help="Keeps the clips that all of these people looked at. Everyone's marks stay.",
            **_LISTING,
        )
    return ClipQuery(
        order,
        reverse,
        tuple(kinds),
        attributes,
        tuple(annotators),
        name.strip(),
        needs_event=bool(study.event_filters),
    )


def _attribute_filter(study: Study) -> Filters:
    offered = {
        f"{name}: {value}": (name, value)
        for name, column in study.selection.attributes.items()
        if column.varies
        for value in column.present()
    }
    if not offered:
        return ()
    chosen: dict[str, tuple[str, ...]] = {}
    for option in st.multiselect(
        "An event with",
        offered,
        key="having",
        placeholder="Any attribute",
        help="With a kind of dispute chosen too, the same event must have both.",
        **_LISTING,
    ):
        name, value = offered[option]
        chosen[name] = (*chosen.get(name, ()), value)
    return tuple(chosen.items())


def stepper(study: Study, rows: Ints, name: str) -> str | None:
    """Previous and next, and the clip's name and place. Returns the name of the next, if any.

    From a clip that is not in the list, the next is the list's first.
    """
    clips = study.selection.clips
    found = np.flatnonzero(rows == clips.index.get(name, -1))
    place = int(found[0]) if len(found) else -1

    def step(by: int) -> None:
        # From the address, not from `place`: a second press may come before the page is redrawn.
        here = np.flatnonzero(rows == clips.index.get(address.get("clip") or name, -1))
        to = min(max(int(here[0]) + by, 0), len(rows) - 1) if len(here) else 0
        address.choose_clip(clips.names[rows[to]])

    for label, by, icon, shortcut in (("Previous", -1, "left", "K"), ("Next", 1, "right", "J")):
        st.button(
            label,
            key=label.lower(),
            icon=f":material/chevron_{icon}:",
            shortcut=shortcut,
            disabled=not 0 <= place + by < len(rows),
            on_click=step,
            args=(by,),
        )
    standing = f"{place + 1:,} of {len(rows):,}" if len(found) else "not in the list"
    standing += f" (filtered from {len(clips):,})" * (len(rows) < len(clips))
    st.html(
        f'<div class="clip-name" title="{html(name)}"><b>{html(name)}</b>'
        f"<span>{standing if name else ''}</span></div>"
    )
    return clips.names[rows[place + 1]] if place + 1 < len(rows) else None


def table(study: Study, bands: Bands, query: ClipQuery) -> None:
    rows = clip_table(study.events, bands, query)
    if not len(rows):
        blocks.say("The filters leave no clip to list.")
        if query.filters:
            st.button("Clear the list's filters", on_click=address.change, kwargs=_UNFILTERED)
        return
    number, names = st.column_config.NumberColumn, study.selection.clips.names
    columns = {
        "#": number(width=48),
        "Dispute (s)": number(
            format="%.2f", help="The time on which two annotators differ, averaged over pairs"
        ),
        "Share": st.column_config.ProgressColumn(
            format="percent",
            min_value=0,
            max_value=1,
            step=0.01,
            width=120,
            help="Of the clip's duration",
        ),
        "Duration (s)": number(format="%.1f"),
    } | {
        kind.capitalize(): number(help=escape(f"Events where {why}")) for kind, why in KINDS.items()
    }
    blocks.table(
        rows,
        key="clips",
        columns=columns,
        on_row=lambda row: address.choose_clip(names[row]),
    )
