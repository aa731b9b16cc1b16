"""The training commands: one module a model, each with a click `command`."""

import importlib

import click

from laughviz.cli import Commands

MODELS = ("detector", "separator", "encoder", "reference")


class Trainings(Commands):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODELS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in MODELS:
            return None
        return importlib.import_module(f"laughviz.segment.training.{cmd_name}").command


@click.group(cls=Trainings)
def main() -> None:
    """Train the shipped weights from a folder of recordings with a manifest.csv."""


if __name__ == "__main__":
    main()
