"""`laughviz sheets`: one HTML file to send to each annotator."""

from dataclasses import replace
from pathlib import Path

import click

from laughviz.base.errors import LaughvizError
from laughviz.base.outputs import check_output
from laughviz.cli.inputs import Inputs, reads_inputs
from laughviz.cli.settings import takes_view
from laughviz.formats.writers.bundle import FileNames
from laughviz.report.sheet import COMMAND, check_annotator, save_sheet
from laughviz.sections import notes
from laughviz.sections.results import Results


@click.command()
@reads_inputs()
@click.option(
    "--out",
    metavar="DIR",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write them in.",
)
@click.option(
    "--for", "chosen", metavar="NAME", multiple=True, help="Only this annotator's. Repeatable."
)
@takes_view()
def command(inputs: Inputs, results: Results, out: Path, chosen: tuple[str, ...]) -> None:
    """Write a sheet for each annotator, with their habits and examples, and nobody else's name."""
    if not (everyone := results.study.selection.annotators):
        raise LaughvizError(notes.no_clips(results.study))
    names = FileNames()
    paths = {annotator: out / f"{names.new(annotator)}.html" for annotator in everyone}
    for annotator in chosen or everyone:
        check_annotator(results, annotator)
        check_output(paths[annotator], COMMAND, inputs.paths)
    results = replace(results, media=inputs.media)
    for annotator in chosen or everyone:
        save_sheet(results, annotator, paths[annotator], inputs.paths)
        click.echo(f"Wrote {paths[annotator]}", err=True)
