"""Who differs, and how?"""

import streamlit as st

from laughviz.findings import Findings
from laughviz.sections.annotators import annotators_sentence
from laughviz.ui import annotators, blocks, session

study = session.current().study
blocks.require_clips(study)
findings = Findings(study)

with st.spinner("Comparing the annotators…"):
    blocks.lead(annotators_sentence(findings))

blocks.lazy_tabs(
    {
        "Profiles": lambda: annotators.profiles(findings),
        "Early or late": lambda: annotators.biases(findings),
        "Pairs": lambda: annotators.pairs(findings),
        "Who saw which clips": lambda: annotators.teams(study.selection),
    },
    key="annotator.tab",
)

blocks.method(
    "**Profiles** count the clips on which anyone marked something. **F1 against peers** compares "
    "an annotator's frames with those that more than half of the others marked, averaged over "
    "clips. Someone **stands out** when Krippendorff's α would rise without them, by "
    "a fifth of their share of the annotations or more, with an interval above 0. A **bias** is "
    "the mean distance from the median of an event's other markers. A **clock offset** is named "
    "when both boundaries are shifted the same way, by similar amounts of 0.1 s or more, in three "
    "events out of four. Intervals resample whole clips 1,000 times."
)
