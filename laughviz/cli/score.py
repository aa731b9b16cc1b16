"""`laughviz score`: localizers against all the annotators, and against one another."""

import click

from laughviz.base.errors import LaughvizError
from laughviz.cli.inputs import Inputs, reads_inputs
from laughviz.cli.output import print_heading, print_json, print_notes, print_result
from laughviz.cli.ranking import print_ranking, takes_ranking
from laughviz.cli.settings import json_option, takes_study, takes_tuning
from laughviz.scoring.as_json import breakdown_json, ranking_json
from laughviz.scoring.breakdown import breakdown
from laughviz.scoring.leaderboard import leaderboard
from laughviz.scoring.protocol import IOU_THRESHOLDS
from laughviz.scoring.ranking import Design
from laughviz.scoring.scorer import Scorer
from laughviz.scoring.systems import Tuning
from laughviz.sections import leaderboard as board_words
from laughviz.sections import notes
from laughviz.sections.breakdown import breakdown_table
from laughviz.sections.mistakes import miss_table
from laughviz.sections.scorecard import (
    coverage_notes,
    fragments_note,
    localizer_sentence,
    score_tables,
)
from laughviz.sections.summary import score_summary
from laughviz.study.study import Study


@click.command()
@reads_inputs(predictions=True)
@takes_study
@takes_tuning
@click.option("--by-length", is_flag=True, help="Add precision, recall and F1 by event length.")
@click.option(
    "--by",
    "by_fields",
    metavar="FIELD",
    multiple=True,
    help="Add them by a clip field, such as split. Repeatable.",
)
@takes_ranking
@json_option
def command(
    inputs: Inputs,
    study: Study,
    tuning: Tuning,
    by_length: bool,
    by_fields: tuple[str, ...],
    design: Design | None,
    as_json: bool,
) -> None:
    """Score localizers against all annotators, beside the humans and three baselines."""
    if not inputs.predictions:
        raise LaughvizError("There is nothing to score. Give --predictions NAME=FILE.")
    study = study.scorable
    if not len(study.selection.clips):
        raise LaughvizError(notes.no_clips(study))
    scorer = study.scorer(inputs.predictions, tuning)
    groupings = [*([None] if by_length else []), *by_fields]
    # Before anything is printed, so that a wrong field or setting leaves no half report.
    parts = [breakdown(scorer, field, iou=iou) for field in groupings for iou in IOU_THRESHOLDS]
    rankings = {
        name: study.ranking(system, **vars(design))
        for name, system in scorer.systems.items()
        if design
    }
    if as_json:
        summary = score_summary(study, scorer)
        if by_length:
            summary["by_length"] = breakdown_json(scorer, None)
        if by_fields:
            summary["by_field"] = {field: breakdown_json(scorer, field) for field in by_fields}
        for name, ranking in rankings.items():
            summary["systems"][name]["ranking"] = ranking_json(ranking)
        print_json(summary)
        return
    print_heading(study)
    print_notes(
        not study.bands.finite and notes.no_band(study.bands), notes.guessed_durations(study)
    )
    for name in scorer.systems:
        _print_system(scorer, name, study.focus)
        if name in rankings:
            print_ranking(rankings[name], study.bands)
    board = leaderboard(scorer)
    print_result(board_words.leaderboard_table(scorer, board))
    print_result(
        board_words.difference_table(scorer, board),
        board_words.leaderboard_sentence(scorer, board),
        *board_words.leaderboard_notes(board),
    )
    for part in parts:
        print_result(breakdown_table(scorer, part))


def _print_system(scorer: Scorer, name: str, attribute: str | None) -> None:
    for table in score_tables(scorer, name, attribute):
        print_result(table)
    print_result(
        miss_table(scorer, name, attribute),
        localizer_sentence(scorer, name),
        *coverage_notes(scorer.systems[name]),
        fragments_note(scorer.systems[name]),
    )
