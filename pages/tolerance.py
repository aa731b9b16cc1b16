"""How far off is still human? The tolerance bands at this α, and whether they keep their word."""

import streamlit as st

from laughviz.sections import bands
from laughviz.sections.band_checks import (
    annotator_check,
    attribute_check,
    clip_check,
    comarker_check,
)
from laughviz.ui import blocks, clip_view, session
from laughviz.ui.tolerance import check, example

view = session.current()
study = view.study
blocks.require_clips(study)
if not study.bands.n:
    blocks.lead(bands.band_sentence(study))
    st.stop()

top = st.container(horizontal=True, vertical_alignment="center", wrap=False)
with st.spinner("Resampling the clips…"):
    sentence = bands.band_sentence(study)
    tiles = bands.width_tiles(study)
with top:
    with st.container():
        blocks.lead(sentence)
    adaptive = clip_view.band_choice(study)
blocks.figures(tiles)
with st.spinner("Drawing the curves…"):
    figure = bands.band_figure(study, adaptive=adaptive)
blocks.chart(figure, key="widths", alt="Each band's half-width against α, and the residuals")

# The note comes and goes with α; its container keeps the player below in its place.
with st.container():
    blocks.note(bands.adaptive_note(study))

blocks.lazy_tabs(
    {
        "One event": lambda: example(view, adaptive=adaptive),
        "Annotators held out": lambda: check(annotator_check(study), key="coverage-by-annotator"),
        "Clips held out": lambda: check(
            clip_check(study, adaptive=adaptive), key="clips-outside-the-band", opens_clips=True
        ),
        "By co-markers": lambda: check(comarker_check(study), key="bands-by-comarkers"),
        "By attribute": lambda: check(attribute_check(study), key="bands-by-attribute"),
    },
    key="check",
)

blocks.method(
    "Each mark is held out in turn. Its **co-markers** are, from each other annotator, the mark "
    "that overlaps it most, and its **residual** is its boundary's distance from their median. Of "
    "*n* residuals, the **global** half-width is the ⌈(*n* + 1)(1 − α)⌉-th smallest. The "
    "**adaptive** band first divides each residual by σ, the co-markers' standard deviation (at "
    "least 0.05 s), and an event's half-width is that quantile times its own σ. Intervals "
    "recalibrate the band on 1,000 resamples of whole clips. The histograms' outermost bars hold "
    "all that lies beyond.\n\nCoverage holds on average over marks, not for each clip or person. "
    "For a localizer the band is a human tolerance, not a guarantee. Event filters change the "
    "example only."
)
