"""`laughviz app`: open the explorer in a browser."""

from pathlib import Path

import click

from laughviz.cli.inputs import Inputs, reads_inputs
from laughviz.formats.questions import Urgency
from laughviz.project.workspace import Workspace, simulated_workspace
from laughviz.scoring.systems import matched_clips


@click.command()
@reads_inputs(
    predictions=True, default=lambda: simulated_workspace().corpus, urgency=Urgency.TO_OPEN
)
@click.option(
    "--port", metavar="N", type=click.IntRange(1, 65535), help="[default: 8501 or the next free]"
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option(
    "--listen",
    metavar="ADDRESS",
    default="127.0.0.1",
    show_default=True,
    help="The interface to listen on. There is no login: whoever reaches it sees PATH's data.",
)
@click.option(
    "--allow-host",
    "hosts",
    metavar="NAME",
    multiple=True,
    help="A name or address that visitors reach the app by, besides localhost. Repeatable.",
)
@click.option(
    "--allow-folder",
    "folder",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="Let visitors open files by path under this folder, and nowhere else.",
)
def command(
    inputs: Inputs,
    port: int | None,
    no_browser: bool,
    listen: str,
    hosts: tuple[str, ...],
    folder: Path | None,
) -> None:
    """Explore annotations in the browser. With no PATH, a simulated corpus opens."""
    from laughviz.ui import server

    for predictions in inputs.predictions.values():
        matched_clips(inputs.corpus, predictions)  # refuses a file with no clip in common
    systems = dict(inputs.predictions)
    if not inputs.paths:
        systems = dict(simulated_workspace().systems)
    server.launch.workspace = Workspace(inputs.opened.with_media, systems, inputs.media)
    server.launch.folder = folder
    server.serve(address=listen, port=port, hosts=hosts, browser=not no_browser)
