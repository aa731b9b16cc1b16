"""The parts of the Annotators page."""

from collections.abc import Callable

import streamlit as st

from laughviz.corpus.selection import Selection
from laughviz.findings import Findings
from laughviz.sections import annotators as people
from laughviz.sections import notes
from laughviz.sections import pairs as together
from laughviz.sections.forest import rows_left_out
from laughviz.sections.table import Table
from laughviz.stats.annotators import MIN_CLIPS
from laughviz.ui import address, blocks, tables


def profiles(findings: Findings) -> None:
    table, (left, right) = people.profile_table(findings), st.columns(2, gap="medium")
    if any(one.f1_against_peers.value is not None for one in findings.profiles.values()):
        with left:
            alt = "Each annotator's frame F1 against the others"
            blocks.chart(people.profile_figure(findings), key="peers", alt=alt)
    if any(one.change.value is not None for one in findings.alpha_without.values()):
        with right:
            alt = "The change in Krippendorff's alpha without each annotator"
            blocks.chart(people.alpha_without_figure(findings), key="without", alt=alt)
        blocks.note(
            "Right of the dotted line, agreement is higher without that person. Lines are 95% "
            f"intervals, and a hollow dot rests on fewer than {MIN_CLIPS} clips.",
            rows_left_out(len(table.rows), "most influential"),
            notes.guessed_durations(findings.study),
        )
    else:
        blocks.note("Krippendorff's α without each person needs three annotators, and some marks.")
    blocks.note(people.silent_annotators(findings))
    tables.show(table, key="profiles", on_row=_their_clips(table))


def biases(findings: Findings) -> None:
    blocks.say(people.bias_sentence(findings))
    if findings.study.spread.n:
        figure, table = people.bias_figure(findings), people.bias_table(findings)
        browse = _their_clips(table)
        tables.with_forest(figure, table, key="biases", charted="most biased", on_row=browse)


def pairs(findings: Findings) -> None:
    blocks.say(together.pairs_sentence(findings))
    if len(findings.pairs):
        measure = st.segmented_control(
            "Show",
            together.MEASURES,
            default=next(iter(together.MEASURES)),
            required=True,
            label_visibility="collapsed",
            key="annotator.measure",
            **address.IN_URL,
        )
        figure = together.pairs_figure(findings, str(measure))
        blocks.chart(figure, key="matrix", alt=f"{measure} for each pair of annotators")
        blocks.note(
            "A blank cell is a pair with no clip, or no mark, to compare.",
            rows_left_out(len(findings.profiles), "busiest"),
            notes.guessed_durations(findings.study),
        )
        tables.show(together.pairs_table(findings), key="pairs")


def teams(selection: Selection) -> None:
    table = together.teams_table(selection)
    blocks.say(together.teams_sentence(selection))
    blocks.chart(together.teams_figure(selection), key="seen", alt="The clips that each one saw")
    blocks.note(rows_left_out(len(selection.annotators), "busiest"))
    tables.show(table, key="teams", on_row=lambda row: address.open_clip(table.rows[row][1]))


def _their_clips(table: Table) -> Callable[[int], None]:
    def browse(row: int) -> None:
        address.list_clips(seen_by=[table.rows[row][0]])

    return browse
