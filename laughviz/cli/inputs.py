"""What every command that reads annotations shares: `PATH...`, the reading options, the report.

@click.command()
@reads_inputs(predictions=True)
def command(inputs: Inputs) -> None: ...
"""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import click

from laughviz.audio.library import MediaLibrary
from laughviz.corpus.model import Corpus
from laughviz.corpus.predictions import OMITTED, Predictions
from laughviz.corpus.report import LoadReport
from laughviz.formats.load import load_corpus, load_predictions
from laughviz.formats.options import ANNOTATOR_RULES, MISSING_CLIPS, ROLES, TIME_UNITS, ReadOptions
from laughviz.project.opening import Opened

Command = Callable[..., None]

_FOR_PREDICTIONS = ("fps", "time_unit", "encoding")
_EXISTING = click.Path(exists=True, path_type=Path)


@dataclass(frozen=True)
class Inputs:
    opened: Opened
    predictions: Mapping[str, Predictions]
    paths: tuple[Path, ...]  # all that was read: give them to a writer as its `inputs`

    @property
    def corpus(self) -> Corpus:
        return self.opened.corpus

    @property
    def media(self) -> MediaLibrary:
        _echo_report(self.corpus.name, self.opened.later_notes)
        return self.opened.media


def reads_inputs(
    *, predictions: bool = False, default: Callable[[], Corpus] | None = None
) -> Callable[[Command], Command]:
    """Give a command `PATH...` and the reading options, and call it with `inputs`, loaded.

    `predictions` adds `--predictions NAME=FILE`. With a `default` corpus, `PATH...` is optional.
    """

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def loading(paths: tuple[Path, ...], media: Path | None, **rest: Any) -> None:
            options = {field.name: rest.pop(field.name) for field in fields(ReadOptions)}
            files = {name: Path(file) for name, file in rest.pop("prediction_files", {}).items()}
            omitted = rest.pop("omitted", None)
            roles: dict[str, Any] = {"apart": list(files.values()), "out": rest.get("out")}
            corpus = default() if default and not paths else load_corpus(*paths, **roles, **options)
            opened = Opened(corpus, paths, media, rest.pop("trust_media"))
            _echo_report(corpus.name, opened.corpus.report)
            systems = {}
            for name, file in files.items():
                systems[name] = load_predictions(
                    file, omitted=omitted, **{key: options[key] for key in _FOR_PREDICTIONS}
                )
                _echo_report(name, systems[name].report)
            read = (*paths, *files.values(), *filter(None, [options["durations"]]))
            command(inputs=Inputs(opened, systems, read), **rest)

        parameters = [
            click.argument(
                "paths", metavar="PATH...", nargs=-1, required=not default, type=_EXISTING
            ),
            *([_PREDICTIONS, _OMITTED] if predictions else []),
        ]
        # Click lists parameters last first, and the command's own belong above the reading options.
        own = vars(loading).pop("__click_params__", [])
        for option in reversed(_READING_OPTIONS):
            option(loading)
        vars(loading)["__click_params__"] += own
        for parameter in reversed(parameters):
            parameter(loading)
        return loading

    return decorate


def _echo_report(name: str, report: LoadReport) -> None:
    for note in report:
        click.echo(f"{name}: {note}", err=True)


def _named_files(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    """`NAME=FILE`, or a file alone, which is named after itself."""
    named = [
        f"{Path(text).stem}={text}" if Path(text).exists() or "=" not in text else text
        for text in given
    ]
    return _pairs(_, __, tuple(named))


def _pairs(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in given:
        name, _equals, value = text.partition("=")
        if not name or not value:
            raise click.BadParameter(f"write {text!r} as {option.metavar}.")
        if name in pairs:
            raise click.BadParameter(f"{name!r} is given twice. Give each its own name.")
        pairs[name] = value
    return pairs


_PREDICTIONS = click.option(
    "--predictions",
    "prediction_files",
    metavar="NAME=FILE",
    multiple=True,
    callback=_named_files,
    help="A localizer's output: a file, folder or zip. Repeat it for each localizer.",
)
_OMITTED = click.option(
    "--omitted",
    type=click.Choice(OMITTED),
    help="A clip that the predictions omit: silent (nothing was predicted) or skip (it is not "
    "scored).  [default: skip for a run that laughviz made, else silent]",
)
_READING_OPTIONS = (
    click.option(
        "--media",
        metavar="DIR",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="The folder of the recordings.  [default: the folder of the first PATH]",
    ),
    click.option(
        "--trust-media",
        is_flag=True,
        help="Use a recording even if its length contradicts its clip's marks or duration.",
    ),
    click.option(
        "--annotator-from",
        type=click.Choice(ANNOTATOR_RULES),
        default="auto",
        show_default=True,
        help="What names the annotator: a column or key, a tier, a folder, a file, the end or "
        "start of a file's name, or nothing, as it is all one person's work.",
    ),
    click.option(
        "--field",
        "fields",
        metavar="ROLE=NAME",
        multiple=True,
        callback=_pairs,
        help=f"The column or key that holds a role: {', '.join(ROLES)}. Repeatable.",
    ),
    click.option(
        "--tier", "tiers", metavar="NAME", multiple=True, help="Read only this tier. Repeatable."
    ),
    click.option(
        "--missing",
        type=click.Choice(MISSING_CLIPS),
        help="A clip with no row for an annotator: seen (they found nothing) or unseen.",
    ),
    click.option(
        "--time-unit", type=click.Choice(TIME_UNITS), help="The unit of times that name none."
    ),
    click.option(
        "--fps", metavar="N", type=float, help="The frame rate, for times in video frames."
    ),
    click.option(
        "--duration", metavar="S", type=float, help="The duration of clips that have none."
    ),
    click.option(
        "--durations", metavar="FILE", type=_EXISTING, help="A table of clips and their durations."
    ),
    click.option("--encoding", metavar="NAME", help="The files' text encoding, such as cp1250."),
)
