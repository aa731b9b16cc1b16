"""Where does disagreement live?"""

import streamlit as st

from laughviz.sections.findings import findings_sentence
from laughviz.ui import blocks, session
from laughviz.ui import findings as parts
from laughviz.ui.acoustics import acoustics_section

study = session.current().study
blocks.require_clips(study)

answer = st.container()
findings = parts.chosen_groups(study)
with answer:
    blocks.lead(findings_sentence(findings))
if not len(study.events):
    st.stop()

parts.headline_charts(findings)
blocks.lazy_tabs(
    {
        "Offsets": lambda: parts.offsets(findings),
        "Contested events": lambda: parts.existence(findings),
        "Controls": lambda: parts.controls(findings),
        "Model": lambda: parts.model(findings),
        "Spread by group": lambda: parts.group_spread(findings),
        "Sound": lambda: acoustics_section(findings),
        "Summary": lambda: parts.summary(findings),
    },
    key="findings.tab",
)

blocks.method(
    "A boundary's **spread** is its standard deviation between an event's markers. An event is "
    "**contested** when not all of its clip's annotators marked it, and has the attribute value "
    "that most of its markers gave. Each **control** measures a finding again with one possible "
    "artefact held still: within each value of another attribute, within duration quartiles, with "
    "three annotators drawn for each clip, under the other matchers, and on events whose markers "
    "agree on the attribute (which includes those with one marker). The **model** is a logistic "
    "regression on the two groups, log duration, position in the clip and the other attributes; "
    "its AUC is the mean over five folds of whole clips. Rates have Wilson intervals. Gaps and "
    "ratios resample whole clips 1,000 times, and verdicts follow those intervals."
)
