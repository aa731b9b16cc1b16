"""`laughviz simulate`: write a simulated corpus and its simulated localizers."""

from pathlib import Path

import click

from laughviz.audio.clips import write_synthetic_audio
from laughviz.base.outputs import check_output, write_output
from laughviz.cli.output import progress_bar
from laughviz.corpus.simulate import PAPER_CLIPS, simulate
from laughviz.formats.writers.csv_out import predictions_to_csv
from laughviz.formats.writers.native import corpus_to_json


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
@click.option("--audio", is_flag=True, help="Also write each clip's synthetic sound, in DIR/audio.")
def command(out: Path, clips: int, seed: int, audio: bool) -> None:
    """Write a simulated study, shaped like the disagreement paper's."""
    simulation = simulate(clips=clips, seed=seed)
    corpus = simulation.corpus
    tables = {out / f"{name}.csv": found for name, found in simulation.predictions.items()}
    for path in (out / "corpus.json", *tables):
        check_output(path, "simulate")
    if audio:
        with progress_bar("Synthesising the audio") as progress:
            corpus = write_synthetic_audio(corpus, out, progress=progress)
    write_output(corpus_to_json(corpus), out / "corpus.json", "simulate")
    for path, predictions in tables.items():
        write_output(predictions_to_csv(predictions), path, "simulate")
    click.echo(f"Wrote {clips:,} simulated clips and three simulated localizers to {out}", err=True)
