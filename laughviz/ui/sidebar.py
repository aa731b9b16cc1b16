"""The choices that all pages share. Each lives in the URL, under its widget's key."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from laughviz.base import wording
from laughviz.corpus.column import Column, natural_key
from laughviz.corpus.model import Corpus
from laughviz.corpus.selection import ALL_LABELS, MAX_GROUPS, default_label, label_option
from laughviz.stats.matching import MATCHERS
from laughviz.study.study import Study
from laughviz.ui import address
from laughviz.ui.text import escape, html

FRAME_SECONDS = (0.01, 0.02, 0.04, 0.05, 0.1, 0.2, 0.25, 0.5, 1.0)
MAX_LABELS = 500
MAX_FILTERS = 8

_POOLED = "All labels, pooled"
_FILTER_KEYS = "sidebar.filter_keys"


def draw(corpus: Corpus) -> Study:
    with st.sidebar:
        about = st.container(gap=None)
        study = Study(
            corpus,
            label=_label(corpus),
            miscoverage=st.slider(
                "α (0.10 = 90% coverage)",
                0.01,
                0.5,
                0.1,
                0.01,
                key="alpha",
                bind="query-params",
                help="The share of human boundaries that a tolerance band may leave out. "
                "A lower α gives wider bands. It is not Krippendorff's α.",
            ),
            frame=st.select_slider(
                "Frame size (s)",
                FRAME_SECONDS,
                0.1,
                key="frame",
                bind="query-params",
                help="Krippendorff's α, frame F1 and soft IoU count frames of this length.",
            ),
            matcher=st.selectbox(
                "Event matcher",
                MATCHERS,
                key="matcher",
                bind="query-params",
                help="Marks join one event by longest **overlap**, by an **iou** of at least 0.3, "
                "or by a **midpoint** within 1 s.",
            ),
            min_annotators=st.number_input(
                "Minimum annotators a clip",
                1,
                value=2,
                key="min_annotators",
                bind="query-params",
                help="Statistics leave out clips that fewer people saw. The paper asks for 3.",
            ),
        )
        attribute = st.container()
        study = _filtered(study)
        with attribute:
            study = study.but(attribute=_attribute(study))
        with about:
            _about(study)
    return study


def fresh_choices(corpus: Corpus) -> dict[str, Any]:
    """The values that undo the choices which only made sense for the corpus that was open."""
    label = default_label(corpus)
    return _no_filters() | {"min_annotators": 2, "label": _POOLED if label == ALL_LABELS else label}


def _no_filters() -> dict[str, Any]:
    return {key: [] for key in st.session_state.get(_FILTER_KEYS, ())}


def _about(study: Study) -> None:
    corpus, selection = study.corpus, study.selection
    clips = wording.count(len(corpus.clips), "clip")
    if len(selection.clips) < len(corpus.clips):
        clips = f"{len(selection.clips):,} of {clips}"
    people = wording.count(len(selection.annotators or corpus.annotators), "annotator")
    st.html(f'<div class="corpus"><b>{html(corpus.name)}</b><span>{clips} · {people}</span></div>')
    st.page_link(address.page("data"), label="Open other data", icon=":material/folder_open:")


def _label(corpus: Corpus) -> str:
    if not corpus.labels:
        return ALL_LABELS
    commonest = (-corpus.marks.labels.counts()).argsort(kind="stable")[:MAX_LABELS]
    options = [_POOLED, *(label_option(corpus.labels[code]) for code in sorted(commonest))]
    default = default_label(corpus)
    chosen = st.selectbox(
        "Label",
        options,
        0 if default == ALL_LABELS else options.index(default),
        key="label",
        bind="query-params",
        help="The kind of event to study. Pooling merges one person's overlapping marks.",
    )
    return ALL_LABELS if chosen == _POOLED else chosen


def _attribute(study: Study) -> str | None:
    varied = [name for name, values in study.selection.attributes.items() if values.varies]
    if len(varied) < 2 or study.focus is None:
        return None
    return st.selectbox(
        "Compare events by",
        varied,
        varied.index(study.focus),
        key="attribute",
        bind="query-params",
        help="The attribute that colours marks, and plays the part of intensity in the paper.",
    )


def _filtered(study: Study) -> Study:
    corpus, fold = study.corpus, st.expander("Filters", icon=":material/filter_list:")
    st.session_state[_FILTER_KEYS] = ["annotators"]
    with fold:
        annotators = st.multiselect(
            "Annotators",
            sorted(corpus.annotators, key=natural_key),
            key="annotators",
            bind="query-params",
            placeholder="Everyone",
            help="The others are treated as if they had never looked.",
        )
        study = study.but(
            annotators=annotators,
            clips_where=_where(corpus.clips.fields, "clips", "Keeps or drops whole clips."),
        )
        study = study.but(
            events_where=_where(
                study.selection.attributes,
                "events",
                "Chooses among events after matching. Frame statistics and bands do not change.",
            )
        )
    chosen = [("annotators", annotators), *study.clips_where.items(), *study.events_where.items()]
    if active := [f"{name}: {', '.join(values)}" for name, values in chosen if values]:
        st.caption(f"**Filtered** by {escape('; '.join(active))}")
        st.button("Clear filters", on_click=address.change, kwargs=_no_filters(), type="tertiary")
    return study


def _where(columns: Mapping[str, Column], kind: str, meaning: str) -> dict[str, list[str]]:
    offered = [name for name, column in columns.items() if 1 < len(column.values) <= MAX_GROUPS]
    st.session_state[_FILTER_KEYS] += [f"{kind}.{name}" for name in offered[:MAX_FILTERS]]
    chosen = {
        name: st.multiselect(
            f"{kind.capitalize()} by {escape(name)}",
            columns[name].values,
            key=f"{kind}.{name}",
            bind="query-params",
            placeholder="All",
            help=meaning,
        )
        for name in offered[:MAX_FILTERS]
    }
    return {name: values for name, values in chosen.items() if values}
