"""What every command that reads annotations shares: `PATH...`, the reading options, the report.

@click.command()
@reads_inputs(predictions=True)
def command(inputs: Inputs) -> None: ...
"""

import functools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from laughviz.audio.library import MediaLibrary
from laughviz.base.errors import LaughvizError
from laughviz.corpus.model import Corpus
from laughviz.corpus.predictions import OMITTED, Predictions
from laughviz.corpus.report import LoadReport
from laughviz.formats.load import load_corpus, load_predictions
from laughviz.formats.plan import (
    ANNOTATOR_RULES,
    CODED_RULES,
    MISSING_CLIPS,
    ROLES,
    WHOLE_CLIP_MARKS,
)
from laughviz.formats.questions import OpenQuestions, Urgency
from laughviz.formats.times import UNITS
from laughviz.project.opening import Opened

Command = Callable[..., None]

_FOR_PREDICTIONS = ("fps", "time_unit", "encoding", "skip_bad_rows")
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
    *,
    predictions: bool = False,
    default: Callable[[], Corpus] | None = None,
    urgency: Urgency = Urgency.TO_MEASURE,
) -> Callable[[Command], Command]:
    """Give a command `PATH...` and the reading options, and call it with `inputs`, loaded.

    `predictions` adds `--predictions NAME=FILE`. With a `default` corpus, `PATH...` is optional.
    The command stops for questions that are at least as urgent as `urgency`.
    """

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def loading(paths: tuple[Path, ...], media: Path | None, **rest: Any) -> None:
            options = {name: rest.pop(name) for name in _PLAN_OPTIONS}
            files = {name: Path(file) for name, file in rest.pop("prediction_files", {}).items()}
            omitted = rest.pop("omitted", None)
            roles: dict[str, Any] = {"apart": list(files.values()), "out": rest.get("out")}
            with _asking_for_flags():
                corpus = (
                    default()
                    if default and not paths
                    else load_corpus(*paths, urgency=urgency, **roles, **options)
                )
            opened = Opened(corpus, paths, media, rest.pop("trust_media"))
            _echo_report(corpus.name, opened.corpus.report)
            systems = {}
            for name, file in files.items():
                with _asking_for_flags(for_predictions=True):
                    systems[name] = load_predictions(
                        file, omitted=omitted, **{key: options[key] for key in _FOR_PREDICTIONS}
                    )
                _echo_report(name, systems[name].report)
            coded = None if options["coded"] in (None, *CODED_RULES) else Path(options["coded"])
            tables = filter(None, [options["durations"], coded, options["plan"]])
            read = (*paths, *files.values(), *tables)
            command(inputs=Inputs(opened, systems, read), **rest)

        parameters = [
            click.argument(
                "paths", metavar="PATH...", nargs=-1, required=not default, type=_EXISTING
            ),
            *([_PREDICTIONS, _OMITTED] if predictions else []),
        ]
        # Click lists parameters last first, and the command's own belong above the reading options.
        own = vars(loading).pop("__click_params__", [])
        for option in reversed((*_MEDIA_OPTIONS, *_PLAN_OPTIONS.values())):
            option(loading)
        vars(loading)["__click_params__"] += own
        for parameter in reversed(parameters):
            parameter(loading)
        return loading

    return decorate


@contextmanager
def _asking_for_flags(*, for_predictions: bool = False) -> Iterator[None]:
    try:
        yield
    except OpenQuestions as error:
        if for_predictions and error.questions[0].topic == "times":  # --field is the corpus's
            problem = error.questions[0].problem
            raise LaughvizError(f"{problem} Name them clip, start and end.") from None
        raise OpenQuestions(error.questions, in_python=False) from None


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
        name, equals, value = text.partition("=")
        if not name or not equals or not (value or option.name == "fields"):
            raise click.BadParameter(f"write {text!r} as {option.metavar}.")
        if name in pairs:
            raise click.BadParameter(f"{name!r} is given twice. Give each its own name.")
        pairs[name] = value
    return pairs


def _rule_or_file(_: click.Context, __: click.Parameter, given: str | None) -> str | None:
    if given not in (None, *CODED_RULES) and not Path(str(given)).is_file():
        raise click.BadParameter(f"{given!r} is not whole, marked, or a file that exists.")
    return given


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
_MEDIA_OPTIONS = (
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
)


def _one(flag: str, metavar: str | None, help: str, **more: Any) -> Callable[[Command], Command]:
    return click.option(flag, metavar=metavar, help=help, default=None, **more)


def _many(
    flag: str, name: str, metavar: str, help: str, **more: Any
) -> Callable[[Command], Command]:
    return click.option(
        flag, name, metavar=metavar, multiple=True, help=f"{help} Repeatable.", **more
    )


# By the keyword of `load_corpus` that each stands for.
_PLAN_OPTIONS = {
    "annotator_from": _one(
        "--annotator-from",
        None,
        "What names the annotator: a column or key, a tier, a folder, a file, the end or start of "
        "a name, a mark's position in its clip, or nothing, as it is all one person's work.",
        type=click.Choice(ANNOTATOR_RULES),
    ),
    "fields": _many(
        "--field",
        "fields",
        "ROLE=NAME",
        f"The column, key or part of the path that holds a role: {', '.join(ROLES[:-1])}. "
        "GLOB:ROLE=NAME is for some files only.",
        callback=_pairs,
    ),
    "patterns": _many(
        "--pattern",
        "patterns",
        "PATTERN",
        "Roles by place in the path, as in '{annotator}/*/{clip}.eaf'. Other files are left out.",
    ),
    "exclude": _many("--exclude", "exclude", "GLOB", "Leave out these files or folders."),
    "rows_where": _many(
        "--rows-where",
        "rows_where",
        "COLUMN=VALUE",
        "Keep only such rows; with !=, only the others.",
    ),
    "tiers": _many("--tier", "tiers", "NAME", "Read only this tier."),
    "references": _many(
        "--reference", "references", "NAME", "This is a consensus or gold standard, not a person."
    ),
    "people": _many("--person", "people", "NAME", "This is a person, whatever the name suggests."),
    "leave_out": _many("--leave-out", "leave_out", "NAME", "Leave out the marks under this name."),
    "round": _one("--round", "NAME", "The round that counts.  [default: each person's latest]"),
    "join_repeats": _one(
        "--join-repeats", None, "All of a person's marks on a clip are one pass.", is_flag=True
    ),
    "missing": _one(
        "--missing",
        None,
        "A clip with no row for an annotator: seen (they found nothing) or unseen.",
        type=click.Choice(MISSING_CLIPS),
    ),
    "coded": _one(
        "--coded",
        "whole|marked|FILE",
        "The time that each person coded: whole clips, from their first mark to their last, or as "
        "a table clip,annotator,start,end says.",
        callback=_rule_or_file,
    ),
    "whole_clip_marks": _one(
        "--whole-clip-marks",
        None,
        "Marks that span their clip: drop (they are tags, with no times) or keep.",
        type=click.Choice(WHOLE_CLIP_MARKS),
    ),
    "time_unit": _one(
        "--time-unit", None, "The unit of times that name none.", type=click.Choice(UNITS)
    ),
    "fps": _one("--fps", "N", "The rate of times that count frames or samples.", type=float),
    "skip_bad_rows": _one(
        "--skip-bad-rows", None, "Leave out, and report, rows that cannot be used.", is_flag=True
    ),
    "duration": _one("--duration", "S", "The duration of clips that have none.", type=float),
    "durations": _one(
        "--durations", "FILE", "A table of clips and their durations.", type=_EXISTING
    ),
    "encoding": _one("--encoding", "NAME", "The files' text encoding, such as cp1250."),
    "name": _one("--name", "TEXT", "The corpus's name.  [default: its file's or folder's]"),
    "plan": _one(
        "--plan", "FILE", "Read as a saved plan says. Other options add to it.", type=_EXISTING
    ),
    "save_plan": _one(
        "--save-plan",
        "FILE",
        "Save all that was decided about reading.",
        type=click.Path(path_type=Path),
    ),
}
