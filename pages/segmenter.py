"""What does the segmenter hear in this clip? Each stage, and the result's score."""

import streamlit as st

from laughviz.base.errors import LaughvizError
from laughviz.sections.segmenter import result_sentence
from laughviz.segment.run import to_predictions
from laughviz.ui import blocks, session
from laughviz.ui.segmenter import batch, controls, result
from laughviz.ui.segmenter.runs import laughs_of

view, desk = session.current(), controls.desk()
study = view.study

# Each part has a fixed place, so that nothing which comes and goes above the player restarts it.
sentence = st.container()
toolbar = st.container(horizontal=True, vertical_alignment="bottom")
status = st.container()
sliders = st.container(horizontal=True, gap="large")
stage = st.container()
details = st.container()

with toolbar:
    subject = controls.choose_subject(view, controls.clips_to_hear(view), status)
    try:
        choices = controls.choose_methods()
    except LaughvizError as error:
        choices = []
        with status:
            blocks.problem(error)
    ready = bool(subject and choices) and not desk.busy
    if st.button("Run", type="primary", key="segmenter.run", disabled=not ready) and subject:
        controls.own_desk().run_one(subject.media.path, choices, (view.workspace, desk.upload))
        st.rerun()

with status:
    controls.status_of_one(desk, subject, choices)

analyses = desk.analyses(subject.media.path, choices) if subject else {}
with sliders:
    thresholds = result.choose_thresholds(analyses)
laughs = laughs_of(analyses, thresholds)

if subject:
    with stage:
        result.stages(study, subject, analyses, thresholds, laughs)
        result.notes(subject, analyses)

if subject and analyses:
    predictions = to_predictions({subject.name: laughs}, simulated=subject.media.synthetic)
    card = result.score(study, subject, predictions)
    answer = result_sentence("+".join(analyses), laughs, card.system if card else None)
    with details:
        if card:
            result.score_tiles(study, card)
        result.download("Download these laughs", predictions, key="segmenter.download")
        result.embeddings(subject, analyses, thresholds)
elif subject:
    answer = f"Press Run to find the laughs in {subject.name}."
else:
    answer = "Choose or upload a recording with sound, and press Run to find its laughs."
with sentence:
    blocks.lead(answer)

batch.section(view, choices, thresholds)

blocks.method(
    "**multilinguahah** removes the voice, cuts what is left into events where its energy passes "
    "a threshold, embeds their original sound with BYOL-A, and drops those that an Isolation "
    "Forest finds unusual. **kmeans** takes the same events, and drops the smallest of four "
    "clusters. **detector** and **omine** give a probability of laughter for each frame. Moving a "
    "threshold runs no model again. A score on one clip rests on a few events: run over many clips "
    "before you judge a method."
)
