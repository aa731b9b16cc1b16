"""How reliable are the labels?"""

import streamlit as st

from laughviz.corpus.selection import label_option
from laughviz.findings import Findings
from laughviz.sections import agreement
from laughviz.sections.forest import rows_left_out
from laughviz.sections.verdicts import HOLLOW
from laughviz.ui import address, blocks, session, tables

study = session.current().study
blocks.require_clips(study)
findings = Findings(study)

blocks.lead(agreement.agreement_sentence(study))
blocks.figures(agreement.agreement_tiles(study))
blocks.note(*agreement.alpha_caveats(study))

with st.spinner("Measuring at other frame sizes…"):
    blocks.section("Frame size and panel", agreement.stability_sentence(findings))
if any(alpha.value is not None for alpha in findings.alpha_by_frame.values()):
    picture, numbers = st.columns(2, gap="medium")
    with picture:
        alt = "Krippendorff's alpha at each frame size, and at three annotators"
        blocks.chart(agreement.stability_figure(findings), key="stability", alt=alt)
    with numbers:
        tables.show(agreement.stability_table(findings), key="alpha-by-frame")

blocks.section("Attributes", agreement.attributes_sentence(findings))
if study.selection.attributes:
    blocks.note(*agreement.attribute_caveats(findings))
    tables.show(agreement.attributes_table(findings), key="alpha-by-attribute")

if len(study.corpus.labels) > 1:
    with st.spinner("Measuring each label…"):
        blocks.section("Labels", agreement.labels_sentence(findings))
    if labels := list(findings.labels):
        alt = "Krippendorff's alpha for each label"
        blocks.chart(agreement.labels_figure(findings), key="label-alphas", alt=alt)
        blocks.note(HOLLOW, rows_left_out(len(labels), "highest"))
        tables.show(
            agreement.labels_table(findings),
            key="labels",
            on_row=lambda row: address.change(label=label_option(labels[row])),
            action="Study",
        )

blocks.method(
    "Each clip is cut into frames, and each annotator has marked a frame or not. "
    "**Krippendorff's α** is one minus the disagreement seen over the disagreement that chance "
    "would give, with every frame as a unit. Frames of one clip are alike, so its interval "
    "resamples whole clips 1,000 times. For an **attribute** the units are events, and the values "
    "are those that their markers gave. The thresholds of 0.80 and 0.667 are Krippendorff's rule "
    "of thumb, not a test."
)
