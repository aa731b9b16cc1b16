"""Who marked what? One clip on the timeline, and the list of them all."""

import streamlit as st

from laughviz.sections import notes
from laughviz.sections.clips import clip_sentence
from laughviz.stats.clip_list import listed_clips
from laughviz.ui import address, blocks, clip_list, clip_view, session

view = session.current()
study, browsable = view.study, view.study.browsable
clips = browsable.selection.clips

# Each part has a fixed place, so that nothing which comes and goes above the player restarts it.
sentence = st.container()
toolbar = st.container(horizontal=True, vertical_alignment="center", wrap=False)
stage = st.container()

with sentence, st.spinner("Matching the marks…"):
    events, bands = browsable.events, study.bands

steps = toolbar.container(horizontal=True, vertical_alignment="center", wrap=False)
with toolbar:
    query = clip_list.query_controls(browsable)
    adaptive = clip_view.band_choice(study)
rows = listed_clips(events, bands, query)
name = address.get("clip") or (clips.names[rows[0]] if len(rows) else "")
with steps:
    upcoming = clip_list.stepper(browsable, rows, name)

with sentence:
    if name in clips.index:
        filtered = bool(study.event_filters)
        blocks.lead(clip_sentence(events, clips.index[name], filtered=filtered))
    elif name:
        blocks.lead(clip_view.why_absent(study, name))
    else:
        blocks.lead("No clip passes the filters." if len(clips) else notes.no_clips(study))

if name in clips.index:
    with stage:
        clip_view.clip_timeline(
            view,
            name,
            key="timeline",
            adaptive=adaptive,
            span=address.chosen_span(),
            on_span=lambda span: address.choose_clip(name, span),
        )
        clip_view.caveats(study, name)

blocks.lazy_tabs(
    {
        "Clip list": lambda: clip_list.table(browsable, bands, query),
        "This clip's events": lambda: clip_view.events(study, name, adaptive=adaptive),
    },
    key="show",
)

blocks.method(
    "A clip's **dispute** is the time on which two annotators differ, averaged over pairs. The "
    "**soft target** is the share of the clip's annotators who mark each frame. Marks are matched "
    "into **events**, drawn between their median onset and offset; one is **contested** when not "
    "everyone marked it. The **bands** lie around those medians, to scale: a global band has one "
    "width for the corpus, and an adaptive one follows the spread of each event's marks, which "
    "needs three annotators on at least half the clips. Boundary disputes are always judged by the "
    "global band. Localizers are drawn as they are scored: tuned, cut to the clip and merged."
)
if upcoming:
    clip_view.prepare(view, upcoming)
