"""The parts of the Overview page."""

import streamlit as st

from laughviz.base import paper
from laughviz.sections import composition, notes, thumbnail
from laughviz.sections.headlines import headlines
from laughviz.study.study import Study
from laughviz.ui import address, blocks, tables
from laughviz.ui.text import escape, html


def headline_cards(study: Study) -> None:
    grid = st.grid(3, min_column_width=250, border=True, key="headlines")
    for figure in headlines(study):
        with grid.container(gap=None):
            with st.container(horizontal=True, wrap=False):
                st.metric(figure.name, figure.value, help=escape(figure.meaning))
                address.link(
                    figure.page,
                    icon=":material/chevron_right:",
                    icon_position="right",
                )
            st.html(
                f'<div class="basis"><span>{html(figure.basis)}</span>'
                f"<span><b>The paper's:</b> {html(figure.published)}</span></div>"
            )
    blocks.note(
        f"The paper's figures are those published in “{paper.TITLE}” for its own corpus, "
        f"{paper.CORPUS}. They are not computed here.",
        notes.guessed_durations(study),
    )


def disputed_clips(study: Study) -> None:
    clips = thumbnail.most_disputed_clips(study)
    if not clips:
        return
    blocks.section("The most disputed clips")
    st.html(f"<style>{thumbnail.STYLE}</style>{thumbnail.key(study.selection, study.focus)}")
    grid = st.grid(3, min_column_width=250, border=True)
    for place, (name, picture) in enumerate(clips):
        with grid.container(gap=None, key=f"thumbnail-{place}"):
            st.button(
                f"**{escape(name)}**",
                key=f"disputed-{place}",
                type="tertiary",
                on_click=address.open_clip,
                args=(name,),
            )
            st.html(picture)


def contents(study: Study) -> None:
    events = study.events
    blocks.section("Composition", composition.composition_sentence(events))
    facts, picture = st.columns(2, gap="medium")
    rows = composition.composition_table(events).rows
    cells = "".join(f"<tr><th>{html(name)}</th><td>{html(text)}</td></tr>" for name, text in rows)
    facts.html(f'<table class="facts">{cells}</table>')
    if len(events):
        with picture:
            figure = composition.duration_figure(events, study.focus)
            blocks.chart(figure, key="lengths", alt="A histogram of event lengths")
    if (shares := composition.attribute_table(events)).rows:
        tables.show(shares, key="attributes")
    blocks.note(*(f"{note}." for note in study.selection.report))
