"""`laughviz convert`: write annotations in another format, or as soft targets."""

from pathlib import Path

import click

from laughviz.base import wording
from laughviz.base.outputs import write_output
from laughviz.cli.inputs import Inputs, reads_inputs
from laughviz.cli.settings import takes_view
from laughviz.formats.questions import Urgency
from laughviz.formats.writers.targets import SoftTargets
from laughviz.formats.writers.write import CONVERT, FORMATS, check_corpus_output, write_corpus
from laughviz.review.exports import review_tiers, soft_targets
from laughviz.sections import notes
from laughviz.sections.results import Results

_TARGETS = {"targets-npz": SoftTargets.to_npz, "targets-csv": SoftTargets.to_csv}


@click.command()
@reads_inputs(urgency=Urgency.ALWAYS)
@click.option(
    "--to",
    required=True,
    type=click.Choice([*FORMATS, *_TARGETS], case_sensitive=False),
    help="The corpus in a format, or frame-level soft targets for training.",
)
@click.option(
    "--out",
    metavar="PATH",
    required=True,
    type=click.Path(path_type=Path),
    help="A file; for eaf, textgrid and audacity, a folder or a .zip.",
)
@click.option(
    "--review",
    is_flag=True,
    help="Add tiers with the majority consensus and the disputes (eaf, textgrid, audacity).",
)
@takes_view(reports_cleaning=False)
def command(inputs: Inputs, results: Results, to: str, out: Path, review: bool) -> None:
    """Write annotations in another format, with every mark as it was given.

    The options from --label to --seed shape only the review tiers and the soft targets.
    """
    check_corpus_output(out, to, inputs.paths)
    corpus, study = results.corpus, results.study
    if to in _TARGETS:
        if review:
            raise click.UsageError("--review adds tiers, which soft targets do not have.")
        targets = soft_targets(study)
        write_output(_TARGETS[to](targets), out, CONVERT, inputs.paths)
        used = study.scorable.pooled
        for caveat in filter(None, [notes.guessed_durations(used), notes.subjects(used.selection)]):
            click.echo(caveat, err=True)
        frames, clips = len(targets.votes), len(targets.clips)
        written = f"{wording.count(frames, 'frame')} of {wording.count(clips, 'clip')}"
    else:
        if not review and (
            study.label or study.annotators or study.clips_where or study.events_where
        ):
            raise click.UsageError(
                "The corpus is written whole. Labels and filters need --review, or soft targets."
            )
        tiers = review_tiers(study) if review else None
        for note in write_corpus(corpus, out, to, inputs.paths, extra_tiers=tiers):
            click.echo(note, err=True)
        written = notes.size_of(corpus)
    click.echo(f"Wrote {written}{' (simulated)' * corpus.simulated} to {out}", err=True)
