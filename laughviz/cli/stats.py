"""`laughviz stats`: how, and how much, annotators disagree."""

import click

from laughviz.base import wording
from laughviz.cli.acoustics import acoustics_json, acoustics_option, listen, print_acoustics
from laughviz.cli.findings import print_findings
from laughviz.cli.inputs import Inputs, reads_inputs
from laughviz.cli.output import print_heading, print_json, print_notes, print_table
from laughviz.cli.ranking import print_ranking, takes_ranking
from laughviz.cli.settings import json_option, takes_study
from laughviz.findings import Findings
from laughviz.scoring.as_json import ranking_json
from laughviz.scoring.jitter import ANNOTATOR, CONSENSUS
from laughviz.scoring.ranking import Design
from laughviz.sections import notes
from laughviz.sections.findings_json import findings_summary
from laughviz.sections.headlines import headlines, verdict
from laughviz.sections.summary import stats_summary
from laughviz.stats.bands import annotator_out_coverage, residuals
from laughviz.study.study import Study


@click.command()
@reads_inputs()
@takes_study
@takes_ranking
@click.option(
    "--jitter-from",
    type=click.Choice([CONSENSUS, ANNOTATOR]),
    default=CONSENSUS,
    show_default=True,
    help="What --ranking adds noise to. For a localizer, use score --ranking.",
)
@click.option(
    "--findings",
    is_flag=True,
    help="Add the paper's controls and model, annotators' profiles, band checks, each label.",
)
@acoustics_option
@json_option
def command(
    inputs: Inputs,
    study: Study,
    design: Design | None,
    jitter_from: str,
    findings: bool,
    acoustics: bool,
    as_json: bool,
) -> None:
    """Measure agreement, spread, contested events and tolerance bands."""
    asked = design or jitter_from != CONSENSUS
    ranking = study.ranking(jitter_from, **vars(design or Design())) if asked else None
    heard = listen(study, inputs.media) if acoustics else None
    if as_json:
        extra = {"findings": findings_summary(Findings(study))} if findings else {}
        extra |= {"ranking": ranking_json(ranking)} if ranking else {}
        extra |= {"acoustics": acoustics_json(heard)} if heard else {}
        print_json(stats_summary(study) | extra)
        return
    print_heading(study)
    print_notes(verdict(study), notes.guessed_durations(study))
    if len(study.selection.clips):
        rows = [(figure.name, figure.value, figure.basis) for figure in headlines(study)]
        print_table("Headline figures", ("Figure", "Value", "Basis"), rows)
        _print_boundaries(study)
        if findings:
            print_findings(Findings(study))
        else:
            _print_contested(study)
        if heard:
            print_acoustics(heard)
        if ranking:
            print_ranking(ranking, study.bands)


def _print_boundaries(study: Study) -> None:
    pool, bands = residuals(study.selection), study.bands
    print_table(
        "Boundaries",
        ("", "Spread", "Global band", "Adaptive band (median)", "Annotator-out coverage"),
        [
            (
                name,
                wording.seconds(spread),
                wording.seconds(band.half_width, sign="±"),
                wording.seconds(band.adaptive_median_half_width, sign="±"),
                wording.percent(annotator_out_coverage(pool, boundary, study.miscoverage).mean, 1),
            )
            for name, spread, band, boundary in (
                ("Onset", study.spread.onset, bands.onset, pool.onset),
                ("Offset", study.spread.offset, bands.offset, pool.offset),
            )
        ],
    )


def _print_contested(study: Study) -> None:
    rows = [
        (attribute, value, wording.rate(rate))
        for attribute in study.selection.attributes
        for value, rate in study.contested_rate_by(attribute).items()
    ]
    if rows:
        print_table("Contested events", ("Attribute", "Value", "Contested"), rows)
