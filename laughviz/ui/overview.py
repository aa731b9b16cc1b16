"""The parts of the Overview page."""

import streamlit as st

from laughviz import paper, wording
from laughviz.figures import thumbnail
from laughviz.figures.composition import (
    attribute_rows,
    composition_rows,
    composition_sentence,
    duration_figure,
)
from laughviz.headlines import headlines
from laughviz.stats.composition import composition
from laughviz.stats.disputes import dispute_seconds, dispute_share, most_disputed
from laughviz.study import Study
from laughviz.ui import address, blocks
from laughviz.ui.text import escape, html

CLIPS_SHOWN = 6


def headline_cards(study: Study) -> None:
    grid = st.grid(3, min_column_width=250, border=True, key="headlines")
    for figure in headlines(study):
        with grid.container(gap=None):
            with st.container(horizontal=True, wrap=False):
                st.metric(figure.name, figure.value, help=escape(figure.meaning))
                st.page_link(
                    address.page(figure.page),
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
        wording.guessed_durations(study),
    )


def disputed_clips(study: Study) -> None:
    selection = study.selection
    seconds, share = dispute_seconds(selection), dispute_share(selection)
    clips = [clip for clip in most_disputed(selection)[:CLIPS_SHOWN].tolist() if seconds[clip] > 0]
    if not clips:
        return
    blocks.section("The most disputed clips")
    st.html(f"<style>{thumbnail.STYLE}</style>{thumbnail.key(selection, study.focus)}")
    grid = st.grid(3, min_column_width=250, border=True)
    for place, clip in enumerate(clips):
        name = selection.clips.names[clip]
        with grid.container(gap=None, key=f"thumbnail-{place}"):
            st.button(
                f"**{escape(name)}**",
                key=f"disputed-{place}",
                type="tertiary",
                on_click=address.open_clip,
                args=(name,),
            )
            st.html(
                f"{thumbnail.thumbnail(selection, clip, study.focus)}"
                f'<div class="basis">Two annotators differ on {wording.seconds(seconds[clip])} of '
                f"{wording.seconds(selection.durations[clip])} ({wording.percent(share[clip])})"
                "</div>"
            )


def contents(study: Study) -> None:
    import pandas as pd

    events = study.events
    parts = composition(events)
    blocks.section("Composition", composition_sentence(events))
    facts, picture = st.columns(2, gap="medium")
    rows = composition_rows(events, parts)
    cells = "".join(f"<tr><th>{html(name)}</th><td>{html(text)}</td></tr>" for name, text in rows)
    facts.html(f'<table class="facts">{cells}</table>')
    if len(events):
        with picture:
            figure = duration_figure(events, study.focus)
            blocks.chart(figure, key="lengths", alt="A histogram of event lengths")
    if shares := attribute_rows(parts):
        columns = {
            "Share of marks (%)": st.column_config.ProgressColumn(
                format="%.1f%%", min_value=0, max_value=100, help="Of the marks with any value"
            ),
            "Events": st.column_config.NumberColumn(help="By the majority of their marks"),
            "Median event (s)": st.column_config.NumberColumn(format="%.2f"),
        }
        blocks.table(pd.DataFrame(shares), key="attributes", columns=columns)
    blocks.note(*(f"{note}." for note in study.selection.report))
