"""The parts of the Ranking page."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from laughviz.base import paper, wording
from laughviz.scoring.jitter import ANNOTATOR, CONSENSUS
from laughviz.scoring.ranking import PAPERS_DESIGN, SAMPLED_CLIPS, Ranking
from laughviz.scoring.swing import human_swings
from laughviz.sections import ceiling, notes
from laughviz.sections import ranking as words
from laughviz.sections import ranking_charts as charts
from laughviz.sections.scoring_style import localizer_title
from laughviz.study.study import Study
from laughviz.ui import address, blocks, tables
from laughviz.ui.session import Session

TIERS = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 6.4)
MAX_SEEDS = 40

_PUBLISHED = (
    f"The paper's figures are those published for {paper.CORPUS}; they are not computed here."
)


def experiment(view: Session) -> Ranking | None:
    """Draw the controls, and run the experiment that they describe. None without two tiers."""
    sources = {"The consensus": CONSENSUS, "A random annotator": ANNOTATOR}
    localizers = {
        f"Localizer {localizer_title(name, own.simulated)}": name
        for name, own in view.workspace.systems.items()
    }
    with st.container(horizontal=True, gap="medium"):
        chosen = st.selectbox(
            "Jitter",
            [*sources, *localizers],
            key="ranking.source",
            width=180,
            help="The intervals to which noise is added, to make systems of known quality.",
            **address.IN_URL,
        )
        tiers = st.pills(
            "Tiers (s)",
            TIERS,
            selection_mode="multi",
            default=PAPERS_DESIGN.tiers,
            key="ranking.tiers",
            help="The standard deviation of the noise on each boundary. Each tier is ranked "
            "against the next.",
            **address.IN_URL,
        )
        seeds = st.slider(
            "Seeds",
            1,
            MAX_SEEDS,
            PAPERS_DESIGN.seeds,
            key="ranking.seeds",
            help="How often the noise and the single reference are drawn anew.",
            **address.IN_URL,
        )
        weight = st.slider(
            "Band weight",
            0.0,
            1.0,
            PAPERS_DESIGN.weight,
            0.05,
            key="ranking.weight",
            help="The band score's share of the full score on this page. The rest is soft IoU.",
            **address.IN_URL,
        )
    if len(set(tiers)) < 2:
        return None
    with st.spinner("Scoring the jittered systems"):
        if name := localizers.get(chosen):
            own = {name: view.workspace.systems[name]}
            source: Any = view.study.scorer(own, view.view.tuning).systems[name]
        else:
            source = sources[chosen]
        return view.study.ranking(
            source, tiers=tiers, seeds=seeds, weight=weight, max_clips=SAMPLED_CLIPS
        )


def rules(study: Study, ranking: Ranking) -> None:
    alt = "For each scoring rule, the share of trials that are right, tied and wrong"
    # Only the rules that need no band, so that moving α leaves that chart alone.
    with _beside_jitter(ranking, ("single", "multi", "soft_iou")):
        blocks.chart(charts.accuracy_figure(ranking), key="ranking-accuracy", alt=alt)
    tables.show(words.rule_table(ranking), key="ranking-rules")
    blocks.note(
        f"A trial is one of {wording.count(ranking.clips, 'clip')}, a pair of adjacent tiers and "
        "a seed.",
        *words.ranking_notes(ranking),
        None if study.bands.finite else notes.no_band(study.bands),
        _PUBLISHED,
    )


def bands(study: Study, ranking: Ranking) -> None:
    if not study.bands.finite:
        blocks.say(notes.no_band(study.bands))
        return
    blocks.say(f"{words.band_sentence(ranking)} {words.weight_sentence(ranking)}")
    alt = "The full score's accuracy against the band score's weight"
    with _beside_jitter(ranking, ("soft_iou", "band", "full")):
        blocks.chart(charts.weight_figure(ranking), key="ranking-weight", alt=alt)
    blocks.note(
        "The band is meant to tie two systems that both err less than people do. In the paper it "
        f"ties {paper.BAND_TIES:.0%} of trials, and is right in "
        f"{paper.BAND_ACCURACY_WHEN_DECIDED:.0%} of the rest."
    )
    blocks.section("Tier against tier", "The share of trials that each rule gets right.")
    tables.show(words.pair_table(ranking), key="ranking-pairs")
    blocks.section("Can it be gamed?", words.sliver_sentence(ranking))
    tables.show(words.tier_table(ranking), key="ranking-tiers")
    blocks.note(
        f"In the paper, the sliver has a full score of {paper.SLIVER_FULL_SCORE} and the worst "
        f"tier {paper.WORST_TIER_FULL_SCORE}."
    )


def budget(_: Study, ranking: Ranking) -> None:
    blocks.say(words.budget_sentence(ranking))
    alt = "Soft IoU's accuracy against the number of annotators"
    blocks.chart(charts.budget_figure(ranking), key="ranking-budget-curve", alt=alt)
    tables.show(words.budget_table(ranking), key="ranking-budget")
    blocks.note(_PUBLISHED)


def human_ceiling(study: Study) -> None:
    blocks.say(ceiling.ceiling_sentence(study))
    swings = human_swings(study.selection, study.frame)
    if not len(swings.pair_f1):
        return
    columns = st.columns(2 if len(swings.annotation) else 1, gap="medium")
    with columns[0]:
        alt = "A histogram of annotators' frame F1 against one another"
        blocks.chart(ceiling.pair_f1_figure(study), key="ceiling-pairs", alt=alt)
    blocks.note(
        f"The paper's ceiling is {paper.HUMAN_FRAME_F1}, with a swing of {paper.HUMAN_SWING}.",
        notes.guessed_durations(study),
    )
    if not len(swings.annotation):
        return
    with columns[1]:
        alt = "A histogram of how far an annotator's frame F1 moves with the reference"
        blocks.chart(ceiling.swing_figure(study), key="ceiling-swing", alt=alt)
    blocks.section("The widest swings", "Among annotators who marked something on the clip.")
    table = ceiling.swing_table(study)
    tables.show(table, key="swings", on_row=lambda row: address.open_clip(table.rows[row][0]))


def _beside_jitter(ranking: Ranking, shown: tuple[str, ...]) -> DeltaGenerator:
    """Draw these rules' scores against jitter on the right, and return the room on the left."""
    left, right = st.columns([6, 5], gap="medium")
    with right:
        figure = charts.jitter_figure(ranking, shown)
        blocks.chart(figure, key="ranking-jitter", alt="Mean scores against the amount of jitter")
    return left
