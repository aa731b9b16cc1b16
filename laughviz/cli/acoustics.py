"""`laughviz stats --acoustics`: the findings that need the sound."""

from typing import Any

import click

from laughviz.audio.acoustics import AcousticFindings, acoustic_findings
from laughviz.audio.library import MediaLibrary
from laughviz.audio.measure import audible_clips, measure_events
from laughviz.base.errors import LaughvizError
from laughviz.cli.output import print_notes, print_table, progress_bar
from laughviz.findings import Findings
from laughviz.sections import acoustics as figures
from laughviz.sections.findings_json import plain
from laughviz.study.study import Study

acoustics_option = click.option(
    "--acoustics", is_flag=True, help="Add attack, decay and loudness, measured from the media."
)


def listen(study: Study, library: MediaLibrary) -> AcousticFindings:
    if len(study.events) and not audible_clips(study.events, library):
        raise LaughvizError(f"{figures.NO_MEDIA} Give the recordings' folder with --media.")
    with progress_bar("Measuring the sound") as progress:
        acoustics = measure_events(study.events, library, progress=progress)
    return acoustic_findings(acoustics, Findings(study).contrast, seed=study.seed)


def acoustics_json(found: AcousticFindings) -> dict[str, Any]:
    acoustics = found.acoustics
    return plain(
        {
            "synthetic": acoustics.synthetic,
            "clips": acoustics.clips,
            "events": len(acoustics.events),
            "events_unheard": acoustics.unheard,
            "envelope": found.asymmetry,
            "contrast": found.contrast,
            "loudness": found.separation,
            "models": found.models,
        }
    ) | {"unreadable": dict(acoustics.failures)}


def print_acoustics(found: AcousticFindings) -> None:
    table = figures.acoustics_table(found)
    print_table(table.title, table.header, table.texts())
    print_notes(
        figures.coverage_sentence(found.acoustics),
        figures.shape_sentence(found),
        figures.loudness_sentence(found),
        figures.model_sentence(found),
    )
