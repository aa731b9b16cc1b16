"""`laughviz score`: localizers against all the annotators."""

import click

from laughviz import wording
from laughviz.cli.inputs import Inputs, reads_inputs
from laughviz.cli.output import print_heading, print_json, print_notes, print_table
from laughviz.cli.settings import json_option, takes_study, takes_tuning
from laughviz.errors import LaughvizError
from laughviz.figures.scorecard import coverage_notes, score_table
from laughviz.scoring.systems import Tuning
from laughviz.study import Study
from laughviz.summary import score_summary


@click.command()
@reads_inputs(predictions=True)
@takes_study
@takes_tuning
@json_option
def command(inputs: Inputs, study: Study, tuning: Tuning, as_json: bool) -> None:
    """Score localizers against all annotators, beside the humans and three baselines."""
    if not inputs.predictions:
        raise LaughvizError("There is nothing to score. Give --predictions NAME=FILE.")
    study = study.scorable
    if not len(study.selection.clips):
        raise LaughvizError(wording.no_clips(study))
    scorer = study.scorer(inputs.predictions, tuning)
    if as_json:
        print_json(score_summary(study, scorer))
        return
    print_heading(study)
    print_notes(not study.bands.finite and wording.no_band(study.bands))
    for name, system in scorer.systems.items():
        title = f"{name} (simulated)" if system.simulated and "simulated" not in name else name
        everything, marked = scorer.scorecard(name), scorer.scorecard(name, marked_only=True)
        clips = wording.count(everything.system.clips, "clip")
        print_table(f"{title}, on all {clips}", *score_table(name, everything))
        if 0 < marked.system.clips < everything.system.clips:
            clips = wording.count(marked.system.clips, "clip")
            print_table(f"{title}, on the {clips} with a mark", *score_table(name, marked))
        print_notes(*coverage_notes(system))
