"""`laughviz report`: one HTML file to publish from."""

from pathlib import Path

import click

from laughviz.cli.inputs import Inputs, reads_inputs
from laughviz.cli.output import print_progress
from laughviz.cli.settings import takes_study, takes_tuning
from laughviz.report.document import write_report
from laughviz.scoring.systems import Tuning
from laughviz.study.study import Study


@click.command()
@reads_inputs(predictions=True)
@click.option(
    "--out",
    metavar="FILE.html",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write it.",
)
@takes_study
@takes_tuning
def command(inputs: Inputs, study: Study, tuning: Tuning, out: Path) -> None:
    """Write the findings, the leaderboard and a methods paragraph as HTML that opens offline."""
    write_report(
        study, out, inputs.predictions, tuning, inputs=inputs.paths, progress=print_progress
    )
    click.echo(f"Wrote {out}", err=True)
