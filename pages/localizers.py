"""How good is a localizer, and are its errors the contested events?"""

import streamlit as st

from laughviz.sections.scorecard import coverage_notes, localizer_sentence
from laughviz.ui import blocks, controls, localizers, session, tuning

view = session.current()
study, systems = view.study.scorable, view.workspace.systems
blocks.require_clips(study)
if not systems:
    localizers.none_yet()
    st.stop()

answer = st.container()
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    name = controls.choose(st.selectbox, "Localizer", "localizer", list(systems))
    tuning.sliders(name, systems[name])
caveats = st.container()

with st.spinner("Scoring"):
    scorer = study.scorer(systems, view.view.tuning)
    sentence = localizer_sentence(scorer, name)
with answer:
    blocks.lead(sentence)
with caveats:
    blocks.note(
        *coverage_notes(scorer.systems[name]),
        "Tuning a localizer on the clips that score it flatters it."
        if name in view.view.tuning
        else None,
    )

blocks.lazy_tabs(
    {
        "Scores": lambda: localizers.scores(study, scorer, name),
        "Miss rates": lambda: localizers.miss_rates(study, scorer, name),
        "Mistakes": lambda: localizers.mistake_list(scorer, name),
        "Leaderboard": lambda: localizers.board(scorer),
        "By length and field": lambda: localizers.groups(scorer, name),
    },
    key="localizers.tab",
)

blocks.method(
    "Predictions are thresholded, cut to their clip, merged, and dropped if too short. **Soft "
    "IoU** compares them with the share of annotators who mark each frame, and the **band score** "
    "asks whether their boundaries lie as near the annotators' median as people's do. Both are "
    "averaged over clips, and the **full score** is their mean. The **baselines** show what a "
    "score gives away: predicting nothing, everything, or one 0.2 s sliver inside each clip's "
    "longest agreed event. Intervals resample whole clips 1,000 times."
)
