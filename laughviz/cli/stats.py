"""`laughviz stats`: how, and how much, annotators disagree."""

import click

from laughviz import wording
from laughviz.cli.inputs import Inputs, reads_inputs
from laughviz.cli.output import print_heading, print_json, print_notes, print_table
from laughviz.cli.settings import json_option, takes_study
from laughviz.headlines import headlines, verdict
from laughviz.stats.bands import annotator_out_coverage, residuals
from laughviz.study import Study
from laughviz.summary import stats_summary


@click.command()
@reads_inputs()
@takes_study
@json_option
def command(inputs: Inputs, study: Study, as_json: bool) -> None:
    """Measure agreement, spread, contested events and tolerance bands."""
    if as_json:
        print_json(stats_summary(study))
        return
    print_heading(study)
    print_notes(verdict(study), wording.guessed_durations(study))
    if len(study.selection.clips):
        rows = [(figure.name, figure.value, figure.basis) for figure in headlines(study)]
        print_table("Headline figures", ("Figure", "Value", "Basis"), rows)
        _print_boundaries(study)
        _print_contested(study)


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
