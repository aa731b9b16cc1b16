"""The training commands: one module a model, each with a click `command`."""

import click

from laughviz.cli import Commands


class Trainings(Commands):
    package = "laughviz.segment.training"
    modules = "detector", "separator", "encoder", "reference"


@click.group(cls=Trainings)
def main() -> None:
    """Train the shipped weights from a folder of recordings with a manifest.csv."""


if __name__ == "__main__":
    main()
