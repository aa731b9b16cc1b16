"""`laughviz simulate`: write a simulated corpus and its simulated localizers."""

from pathlib import Path

import click

from laughviz.corpus.simulate import PAPER_CLIPS, simulate
from laughviz.formats.write import write_corpus, write_predictions


@click.command()
@click.option(
    "--out",
    metavar="DIR",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for corpus.json and a CSV of predictions for each localizer.",
)
@click.option("--clips", metavar="N", default=PAPER_CLIPS, show_default=True, help="How many.")
@click.option("--seed", metavar="N", default=0, show_default=True, help="Which simulation.")
def command(out: Path, clips: int, seed: int) -> None:
    """Write a simulated study, shaped like the disagreement paper's."""
    simulation = simulate(clips=clips, seed=seed)
    write_corpus(simulation.corpus, out / "corpus.json")
    for name, predictions in simulation.predictions.items():
        write_predictions(predictions, out / f"{name}.csv")
    click.echo(f"Wrote {clips:,} simulated clips and three simulated localizers to {out}", err=True)
