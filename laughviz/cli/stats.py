"""`laughviz stats`: how, and how much, annotators disagree."""

from dataclasses import replace

import click

from laughviz.audio.measure import audible_clips
from laughviz.base.errors import LaughvizError
from laughviz.cli import settings
from laughviz.cli.inputs import Inputs, reads_inputs
from laughviz.cli.output import print_json, print_sections
from laughviz.sections.acoustics import NO_MEDIA, Sound
from laughviz.sections.catalog import RELIABILITY, TOPICS, Topic, findings_topics
from laughviz.sections.results import Results
from laughviz.sections.summary import STATS, summary


@click.command()
@reads_inputs()
@settings.takes_view(
    *settings.GROUPS, *settings.DESIGN, settings.JITTER_FROM, *settings.RELIABILITY
)
@settings.ranking_option
@click.option(
    "--reliability",
    is_flag=True,
    help="Add the reliability table: κ, AC1, α, ICC and more, by label too. --gamma implies it.",
)
@click.option(
    "--findings",
    is_flag=True,
    help="Add the paper's controls and model, annotators' profiles, band checks, each label.",
)
@click.option(
    "--acoustics", is_flag=True, help="Add attack, decay and loudness, measured from the media."
)
@settings.json_option
def command(
    inputs: Inputs,
    results: Results,
    ranking: bool,
    reliability: bool,
    findings: bool,
    acoustics: bool,
    as_json: bool,
) -> None:
    """Measure agreement, spread, contested events and tolerance bands."""
    results, topics = replace(results, most_ranked=None), [STATS, *findings_topics() * findings]
    if (reliability or results.view.gamma or results.view.ordered) and not findings:
        topics.append(RELIABILITY)
    if acoustics:
        events = results.study.events
        if len(events) and not audible_clips(events, inputs.media):
            raise LaughvizError(f"{NO_MEDIA} Give the recordings' folder with --media.")
        results = replace(results.but(listen_to="all"), media=inputs.media)
        topics += [] if findings else [Topic([Sound])]
    if ranking:
        _ = results.ranking  # refuses a wrong design
        topics.append(TOPICS["ranking"])
    if as_json:
        print_json(summary(results, (each for topic in topics for each in topic.sections(results))))
    else:
        print_sections(
            results.study, (each for topic in topics for each in topic.in_print(results))
        )
