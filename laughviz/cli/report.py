"""`laughviz report`: one HTML file to publish from."""

from pathlib import Path

import click

from laughviz.cli.inputs import Inputs, reads_inputs
from laughviz.cli.output import print_progress
from laughviz.cli.settings import DESIGN, GROUPS, JITTER_FROM, TUNING, takes_view
from laughviz.report.document import save_report
from laughviz.sections.results import Results


@click.command()
@reads_inputs(predictions=True)
@click.option(
    "--out",
    metavar="FILE.html",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write it.",
)
@takes_view(*GROUPS, *TUNING, *DESIGN, JITTER_FROM)
def command(inputs: Inputs, results: Results, out: Path) -> None:
    """Write the findings, the leaderboard and a methods paragraph as HTML that opens offline."""
    save_report(results, out, inputs=inputs.paths, progress=print_progress)
    click.echo(f"Wrote {out}", err=True)
