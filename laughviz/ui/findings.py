"""The parts of the Findings page."""

import streamlit as st

from laughviz.base import paper
from laughviz.findings import Findings
from laughviz.sections import asymmetry, contested, odds, spread_gap
from laughviz.sections.findings import summary_table
from laughviz.study.study import Study
from laughviz.ui import address, blocks, tables
from laughviz.ui.text import escape


def chosen_groups(study: Study) -> Findings:
    """Where the attribute has more than two values, let the visitor say which to compare."""
    values = study.events.attributes[study.focus].present() if study.focus else ()
    if len(values) <= 2:
        return Findings(study)
    left, right = st.columns(2)
    first = left.multiselect(
        f"Compare events whose {escape(study.focus)} is",
        values,
        key="findings.first",
        placeholder="Choose values",
        help="With neither group chosen, the commonest value is compared with all the others.",
        **address.IN_URL,
    )
    second = right.multiselect(
        "with those where it is",
        [value for value in values if value not in first],
        key="findings.second",
        placeholder="Any other value",
        **address.IN_URL,
    )
    return Findings(study, first=first, second=second)


def headline_charts(findings: Findings) -> None:
    study, (left, right) = findings.study, st.columns(2, gap="large")
    if study.spread.n:
        with left:
            alt = "The mean spread of onsets and of offsets"
            blocks.chart(asymmetry.spread_figure(study), key="spreads", alt=alt)
    if study.contested_rate.total:
        with right if study.spread.n else left:
            alt = "The contested rate of each group of events"
            blocks.chart(contested.contested_figure(findings), key="rates", alt=alt)
    blocks.note(contested.saturation_caveat(study))


def offsets(findings: Findings) -> None:
    blocks.say(asymmetry.asymmetry_details(findings))
    if findings.study.spread.n:
        tables.with_forest(
            asymmetry.asymmetry_figure(findings),
            asymmetry.asymmetry_table(findings),
            key="offset-spread",
            caveat=asymmetry.asymmetry_caveat(findings.study),
        )


def existence(findings: Findings) -> None:
    blocks.say(contested.existence_sentence(findings))
    if findings.study.contested_rate.total:
        figure, table = contested.existence_figure(findings), contested.existence_table(findings)
        tables.with_forest(figure, table, key="contested-rates")


def controls(findings: Findings) -> None:
    blocks.say(contested.controls_sentence(findings))
    if contrast := findings.contrast:
        table = contested.controls_table(findings, contrast)
        tables.with_forest(
            contested.controls_figure(findings, contrast), table, key="contested-gap"
        )


def model(findings: Findings) -> None:
    blocks.say(odds.model_sentence(findings))
    if (table := odds.odds_table(findings.model)).rows:
        alt = "The odds ratio of each term in the model"
        blocks.chart(odds.odds_figure(findings.model), key="odds", alt=alt)
        blocks.note(f"{table.title}. Lines are 95% intervals.")
        tables.show(table, key="odds-ratios")


def group_spread(findings: Findings) -> None:
    blocks.say(spread_gap.spread_gap_sentence(findings))
    if (contrast := findings.contrast) and findings.study.spread.n:
        figure = spread_gap.spread_gap_figure(findings, contrast)
        tables.with_forest(
            figure, spread_gap.spread_gap_table(findings, contrast), key="spread-gap"
        )


def summary(findings: Findings) -> None:
    tables.show(summary_table(findings), key="findings")
    blocks.note(
        f"The paper's figures are those published for its own corpus, {paper.CORPUS}, and compare "
        "chuckles with full laughs. They are not computed here."
    )
