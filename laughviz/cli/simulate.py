"""`laughviz simulate`: write a simulated corpus and its simulated localizers."""

from pathlib import Path

import click

from laughviz.audio.clips import write_synthetic_audio
from laughviz.cli.output import progress_bar
from laughviz.corpus.simulate import PAPER_CLIPS, simulate
from laughviz.formats.writers.write import write_corpus, write_predictions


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
    if audio:
        with progress_bar("Synthesising the audio") as progress:
            corpus = write_synthetic_audio(corpus, out, progress=progress)
    write_corpus(corpus, out / "corpus.json")
    for name, predictions in simulation.predictions.items():
        write_predictions(predictions, out / f"{name}.csv")
    click.echo(f"Wrote {clips:,} simulated clips and three simulated localizers to {out}", err=True)
