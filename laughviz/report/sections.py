"""What the report says: the pages' own sentences, figures and tables, in reading order."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from laughviz.findings import Findings
from laughviz.scoring.leaderboard import leaderboard as standings_of
from laughviz.scoring.ranking import SAMPLED_CLIPS
from laughviz.scoring.scorer import Scorer
from laughviz.sections import (
    agreement,
    annotators,
    asymmetry,
    band_checks,
    bands,
    ceiling,
    composition,
    contested,
    leaderboard,
    mistakes,
    odds,
    pairs,
    ranking,
    ranking_charts,
    scorecard,
    spread_gap,
)
from laughviz.sections.findings import findings_sentence, summary_table
from laughviz.sections.notes import guessed_durations, no_band
from laughviz.sections.scoring_style import system_title
from laughviz.sections.table import Table
from laughviz.sections.verdicts import HOLLOW
from laughviz.study.study import Study

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True)
class Section:
    title: str
    sentences: tuple[str | None, ...]
    figures: tuple["Figure | None", ...] = ()
    tables: tuple[Table | None, ...] = ()
    notes: tuple[str | None, ...] = ()


def sections(study: Study, scorer: Scorer) -> Iterator[Section]:
    if len(study.browsable.selection.clips):
        yield _composition(study if len(study.selection.clips) else study.browsable)
    if len(study.selection.marks):
        findings = Findings(study)
        yield _agreement(findings)
        yield _annotators(findings)
        if len(study.events):
            yield from _findings(findings)
        yield _tolerance(study)
        yield _ranking(study)
    if scorer.systems and len(scorer.selection.clips):
        yield _leaderboard(scorer)
        yield from (_localizer(study.scorable, scorer, name) for name in scorer.systems)


def _composition(study: Study) -> Section:
    events = study.events
    return Section(
        "Composition",
        (composition.composition_sentence(events),),
        (composition.duration_figure(events, study.focus) if len(events) else None,),
        (composition.composition_table(events), composition.attribute_table(events)),
    )


def _agreement(findings: Findings) -> Section:
    study = findings.study
    labelled = len(study.corpus.labels) > 1
    return Section(
        "Agreement",
        (
            agreement.agreement_sentence(study),
            agreement.stability_sentence(findings),
            agreement.attributes_sentence(findings),
            agreement.labels_sentence(findings) if labelled else None,
        ),
        tables=(
            agreement.stability_table(findings),
            agreement.attributes_table(findings),
            agreement.labels_table(findings) if labelled else None,
        ),
        notes=(*agreement.alpha_caveats(study), *agreement.attribute_caveats(findings)),
    )


def _annotators(findings: Findings) -> Section:
    return Section(
        "Annotators",
        (
            annotators.annotators_sentence(findings),
            annotators.bias_sentence(findings),
            pairs.pairs_sentence(findings),
        ),
        (annotators.bias_figure(findings) if findings.study.spread.n else None,),
        (annotators.profile_table(findings),),
        (annotators.silent_annotators(findings),),
    )


def _findings(findings: Findings) -> Iterator[Section]:
    study, contrast = findings.study, findings.contrast
    yield Section(
        "Findings",
        (findings_sentence(findings), asymmetry.asymmetry_details(findings)),
        (
            asymmetry.spread_figure(study) if study.spread.n else None,
            contested.contested_figure(findings) if study.contested_rate.total else None,
        ),
        (summary_table(findings), asymmetry.asymmetry_table(findings) if study.spread.n else None),
        (contested.saturation_caveat(study), asymmetry.asymmetry_caveat(study)),
    )
    if contrast:
        yield Section(
            "Controls",
            (
                contested.controls_sentence(findings),
                odds.model_sentence(findings),
                spread_gap.spread_gap_sentence(findings),
            ),
            (contested.controls_figure(findings, contrast),),
            (contested.controls_table(findings, contrast), odds.odds_table(findings.model)),
            (HOLLOW,),
        )


def _tolerance(study: Study) -> Section:
    if not study.bands.finite:
        return Section("Tolerance", (bands.band_sentence(study),))
    checks = [
        band_checks.annotator_check(study),
        band_checks.clip_check(study),
        band_checks.attribute_check(study),
    ]
    return Section(
        "Tolerance",
        (bands.band_sentence(study), *(check.sentence for check in checks)),
        (bands.band_figure(study),),
        (checks[0].table, checks[2].table),
        (bands.adaptive_note(study),),
    )


def _ranking(study: Study) -> Section:
    result = study.ranking(max_clips=SAMPLED_CLIPS)
    sentences = (ceiling.ceiling_sentence(study), ranking.ranking_sentence(result))
    if not result.clips:
        return Section("Ranking", sentences)
    return Section(
        "Ranking",
        (*sentences, ranking.budget_sentence(result)),
        (ranking_charts.accuracy_figure(result), ranking_charts.budget_figure(result)),
        (ranking.rule_table(result),),
        tuple(ranking.ranking_notes(result)),
    )


def _leaderboard(scorer: Scorer) -> Section:
    board = standings_of(scorer)
    return Section(
        "Leaderboard",
        (leaderboard.leaderboard_sentence(scorer, board),),
        (leaderboard.leaderboard_figure(scorer, board),),
        (leaderboard.leaderboard_table(scorer, board), leaderboard.difference_table(scorer, board)),
        tuple(leaderboard.leaderboard_notes(board)),
    )


def _localizer(study: Study, scorer: Scorer, name: str) -> Section:
    return Section(
        f"Localizer: {system_title(scorer, name)}",
        (scorecard.localizer_sentence(scorer, name), mistakes.miss_sentence(scorer, name)),
        tables=(
            *scorecard.score_tables(scorer, name, study.focus),
            mistakes.miss_table(scorer, name, study.focus),
        ),
        notes=(
            *scorecard.coverage_notes(scorer.systems[name]),
            scorecard.fragments_note(scorer.systems[name]),
            None if study.bands.finite else no_band(study.bands),
            guessed_durations(study),
        ),
    )
