"""The parts of the Tolerance page."""

import streamlit as st

from laughviz.base import wording
from laughviz.sections.band_checks import Check
from laughviz.stats.examples import band_examples
from laughviz.ui import address, blocks, clip_view, tables
from laughviz.ui.session import Session


def example(view: Session, *, adaptive: bool) -> None:
    """One event on the timeline, which is the paper's Fig. 6."""
    events = view.study.events
    examples = band_examples(events)
    if not len(examples):
        blocks.say("No event that the filters keep has two marks.")
        return
    bar = st.container(horizontal=True, vertical_alignment="center")
    words = bar.container()
    place = bar.number_input(
        "Example",
        1,
        len(examples),
        key="example.place",
        bind="query-params",
        label_visibility="collapsed",
        width=130,
    )
    event = examples[place - 1]
    name = events.selection.clips.names[events.clip[event]]
    span = float(events.onset[event]), float(events.offset[event])
    with words:
        blocks.say(
            f"Example {place} of {len(examples)}: an event in {name} that {events.size[event]} of "
            f"{wording.count(events.annotators[event], 'annotator')} marked. Move α to redraw it."
        )
    bar.button("Open in Clips", on_click=address.open_clip, args=(name, span))
    clip_view.clip_timeline(view, name, key="example-timeline", adaptive=adaptive, span=span)


def check(result: Check, *, key: str, opens_clips: bool = False) -> None:
    """With `opens_clips`, each row of the table starts with a clip's name."""
    blocks.say(result.sentence)
    if result.figure is not None:
        blocks.chart(result.figure, key=f"{key}.chart", alt=result.sentence)
    blocks.note(result.note)
    if table := result.table:
        on_row = (lambda row: address.open_clip(table.rows[row][0])) if opens_clips else None
        tables.show(table, key=key, on_row=on_row)
