"""The options that choose what is measured, shared by `stats`, `score` and `report`."""

import functools
from dataclasses import fields
from typing import Any

import click

from laughviz.cli.inputs import Command, Inputs
from laughviz.scoring.systems import Tuning
from laughviz.stats.matching import MATCHERS
from laughviz.study.study import Study


def _where(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
    where: dict[str, list[str]] = {}
    for text in given:
        name, _equals, value = text.partition("=")
        if not name or not value:
            raise click.BadParameter(f"write {text!r} as NAME=VALUE.")
        where.setdefault(name, []).append(value)
    return where


def _setting(*names: str, **details: Any) -> Any:
    return click.option(*names, show_default=True, **details)


def _seconds(name: str, help: str) -> Any:
    return _setting(name, metavar="S", type=click.FloatRange(0, 3600), default=0.0, help=help)


_STUDY_OPTIONS = (
    _setting("--label", metavar="NAME", help="Keep one label's marks, or pool them with 'all'."),
    _setting("--frame", metavar="S", default=0.1, help="Frame length in seconds."),
    _setting("--alpha", "miscoverage", metavar="A", default=0.1, help="α: 0.1 is 90% coverage."),
    _setting(
        "--matcher",
        type=click.Choice(list(MATCHERS)),
        default="overlap",
        help="How marks are matched into events.",
    ),
    _setting("--min-annotators", metavar="N", default=2, help="Leave out clips with fewer."),
    _setting(
        "--annotator",
        "annotators",
        metavar="NAME",
        multiple=True,
        help="Keep only this annotator. Repeatable.",
    ),
    _setting(
        "--clips-where",
        metavar="FIELD=VALUE",
        multiple=True,
        callback=_where,
        help="Keep only such clips, as in split=test. Repeatable.",
    ),
    _setting(
        "--events-where",
        metavar="ATTRIBUTE=VALUE",
        multiple=True,
        callback=_where,
        help="Count only such events, after matching. Repeatable.",
    ),
    _setting("--attribute", metavar="NAME", help="The attribute that plays intensity's part."),
    _setting("--seed", metavar="N", default=0, help="Seeds resampling and other random draws."),
)
_TUNING_OPTIONS = (
    _setting("--threshold", metavar="X", type=float, help="Drop predictions that score lower."),
    _seconds("--close-gaps", "Join predictions that are closer than this."),
    _seconds("--min-length", "Then drop predictions shorter than this."),
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def takes_settings(command: Command) -> Command:
    """Add the study's options, and call the command with `study` beside `inputs`."""

    @functools.wraps(command)
    def studying(inputs: Inputs, **rest: Any) -> None:
        settings = {field.name: rest.pop(field.name) for field in fields(Study) if field.kw_only}
        command(inputs=inputs, study=Study(inputs.corpus, **settings), **rest)

    return _with_options(studying, _STUDY_OPTIONS)


def takes_study(command: Command) -> Command:
    """Like `takes_settings`, for a command that always measures: it prints what cleaning did."""

    @functools.wraps(command)
    def cleaning(inputs: Inputs, study: Study, **rest: Any) -> None:
        # Names that the corpus lacks are refused here, before anything is printed.
        _ = study.focus, study.events
        for note in study.selection.report:
            click.echo(f"{inputs.corpus.name}: {note}", err=True)
        command(inputs=inputs, study=study, **rest)

    return takes_settings(cleaning)


def takes_tuning(command: Command) -> Command:
    """Add the options that tune predictions, and call the command with `tuning`."""

    @functools.wraps(command)
    def tuned(**rest: Any) -> None:
        tuning = Tuning(**{field.name: rest.pop(field.name) for field in fields(Tuning)})
        command(tuning=tuning, **rest)

    return _with_options(tuned, _TUNING_OPTIONS)


def _with_options(command: Command, options: tuple[Any, ...]) -> Command:
    return functools.reduce(lambda wrapped, option: option(wrapped), reversed(options), command)
