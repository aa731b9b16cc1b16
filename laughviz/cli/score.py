"""`laughviz score`: localizers against all the annotators, and against one another."""

from dataclasses import replace

import click

from laughviz.base.errors import LaughvizError
from laughviz.cli import settings
from laughviz.cli.inputs import Inputs, reads_inputs
from laughviz.cli.output import print_json, print_sections
from laughviz.corpus.selection import named_column
from laughviz.sections.bands import Boundaries
from laughviz.sections.breakdown import ScoresByGroup
from laughviz.sections.catalog import TOPICS
from laughviz.sections.notes import no_clips
from laughviz.sections.results import LOCALIZER, Results
from laughviz.sections.summary import SCORE, summary


@click.command()
@reads_inputs(predictions=True)
@settings.takes_view(*settings.TUNING, *settings.DESIGN)
@settings.ranking_option
@click.option("--by-length", is_flag=True, help="Add precision, recall and F1 by event length.")
@click.option(
    "--by",
    "by_fields",
    metavar="FIELD",
    multiple=True,
    help="Add them by a clip field, such as split. Repeatable.",
)
@settings.json_option
def command(
    inputs: Inputs,
    results: Results,
    ranking: bool,
    by_length: bool,
    by_fields: tuple[str, ...],
    as_json: bool,
) -> None:
    """Score localizers against all annotators, beside the humans and four baselines."""
    if not inputs.predictions:
        raise LaughvizError("There is nothing to score. Give --predictions NAME=FILE.")
    study = results.study.scorable
    if not len(study.selection.clips):
        raise LaughvizError(no_clips(study))
    results = replace(results.but(**study.settings), most_ranked=None)
    sections = SCORE.sections(results)
    for field in by_fields:
        named_column(study.selection.clips.fields, field, kind="clip field")
    sections += [
        ScoresByGroup(results.but(group_by=by)) for by in [None] * by_length + [*by_fields]
    ]
    for name in inputs.predictions if ranking else ():
        jittered = results.but(jitter_from=LOCALIZER, localizer=name)
        _ = jittered.ranking  # refuses a wrong design
        sections += TOPICS["ranking"].sections(jittered)
    if as_json:
        print_json(summary(results, [Boundaries(results), *sections]))
    else:
        print_sections(study, sections)
