"""What is open: its size and credit, its load report, and the durations that it lacks."""

import numpy as np
import streamlit as st

from laughviz import limits, wording
from laughviz.corpus.model import Corpus
from laughviz.corpus.report import LoadReport, ReportWriter
from laughviz.errors import LaughvizError
from laughviz.formats.load import with_duration_table, with_one_duration
from laughviz.formats.options import ReadOptions
from laughviz.formats.sources import gather_uploads
from laughviz.ui import blocks, session

_PROBLEM = "durations.problem"


def introduce(corpus: Corpus) -> None:
    kind = "simulated corpus" if corpus.simulated else "corpus"
    blocks.lead(f"The open {kind} is “{corpus.name}”: {wording.size_of(corpus)}.")
    credit, licence = (corpus.metadata.get(key) for key in ("credit", "licence"))
    blocks.note(credit and f"{credit}.", licence and f"Licence: {licence}.")


def report_table(report: LoadReport, *, key: str) -> None:
    if not report:
        blocks.say(str(report))
        return
    import pandas as pd

    rows = [(note.what, note.count, note.where) for note in report]
    table = pd.DataFrame(rows, columns=["What", "How many", "Where"])
    blocks.table(table, key=key, columns={"How many": st.column_config.NumberColumn(width=90)})


def report_section(corpus: Corpus) -> None:
    blocks.section("Load report")
    report_table(corpus.report, key="load-report")


def durations_section(corpus: Corpus) -> None:
    """Shown only while some clip's duration is unknown."""
    unknown = int(np.isnan(corpus.clips.duration).sum())
    if not unknown:
        return
    blocks.section(
        "Durations",
        f"The duration is unknown for {unknown:,} of {wording.count(len(corpus.clips), 'clip')}, "
        "so the last mark stands in. Frame statistics, such as Krippendorff's α, depend on it. "
        "Add the media below, or give the durations here.",
    )

    def from_table() -> None:
        if file := st.session_state["durations.table"]:
            try:
                sources = gather_uploads([(file.name, file.getvalue())], ReportWriter())
                session.update_workspace(corpus=with_duration_table(corpus, sources, ReadOptions()))
            except LaughvizError as error:
                st.session_state[_PROBLEM] = str(error)

    def from_value() -> None:
        if seconds := st.session_state["durations.value"]:
            session.update_workspace(corpus=with_one_duration(corpus, seconds))

    table, value = st.columns(2, gap="medium")
    table.file_uploader(
        "Upload a table with the header clip,duration",
        type=["csv", "tsv", "txt", "xlsx"],
        key="durations.table",
        on_change=from_table,
    )
    form = value.form("durations.form", border=False)
    form.number_input(
        "Or give one duration for them all, in seconds",
        0.001,
        limits.MAX_SECONDS,
        None,
        1.0,
        "%g",
        key="durations.value",
        placeholder="Such as 10",
    )
    form.form_submit_button("Use this duration", key="durations.use", on_click=from_value)
    if problem := st.session_state.pop(_PROBLEM, None):
        blocks.problem(problem)
