"""The command line: one module a command, each with a click `command`."""

import importlib
import io
import sys
from typing import Any

import click

from laughviz.base.errors import LaughvizError
from laughviz.base.version import __version__

COMMANDS = ("app", "stats", "score", "report", "convert", "fetch", "simulate", "segment", "adapt")


class BadInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    """Imports only the command that runs, and turns bad input into a message and exit code 2."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # a pipe on Windows has no α
        return super().main(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return importlib.import_module(f"{__name__}.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except LaughvizError as error:
            raise BadInput(str(error)) from None
        except OSError as error:
            if error.filename is None:
                raise
            raise BadInput(f"{error.filename}: {error.strerror}.") from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="laughviz")
def main() -> None:
    """See, measure and score against annotator disagreement on time intervals."""
