"""`--ranking` and its settings, which `stats` and `score` share."""

import functools
from typing import Any

import click

from laughviz.cli.inputs import Command
from laughviz.cli.output import print_notes, print_result
from laughviz.scoring.ranking import PAPERS_DESIGN, Design, Ranking
from laughviz.sections import ranking as words
from laughviz.sections.notes import no_band
from laughviz.stats.bands import Bands

_PAPERS_TIERS = ",".join(f"{tier:g}" for tier in PAPERS_DESIGN.tiers)


def _tiers(_: click.Context, __: click.Parameter, given: str | None) -> tuple[float, ...] | None:
    try:
        return None if given is None else tuple(map(float, given.replace(",", " ").split()))
    except ValueError:
        raise click.BadParameter(
            f"write seconds with commas between, as in {_PAPERS_TIERS}."
        ) from None


def takes_ranking(command: Command) -> Command:
    """Call the command with `design`: the experiment's settings, or None if it is not asked for."""

    @click.option(
        "--ranking", is_flag=True, help="Run the ranking experiment. The next three imply it."
    )
    @click.option(
        "--jitter", metavar="S,S…", callback=_tiers, help=f"Its tiers.  [default: {_PAPERS_TIERS}]"
    )
    @click.option(
        "--seeds", metavar="N", type=int, help=f"Its repeats.  [default: {PAPERS_DESIGN.seeds}]"
    )
    @click.option(
        "--weight",
        metavar="W",
        type=float,
        help=f"The band score's share of its full score.  [default: {PAPERS_DESIGN.weight}]",
    )
    @functools.wraps(command)
    def designed(ranking: bool, jitter: tuple[float, ...] | None, **rest: Any) -> None:
        given = {"tiers": jitter, "seeds": rest.pop("seeds"), "weight": rest.pop("weight")}
        given = {name: value for name, value in given.items() if value is not None}
        command(design=Design(**given) if ranking or given else None, **rest)

    return designed


def print_ranking(ranking: Ranking, bands: Bands) -> None:
    notes = words.ranking_sentence(ranking), *words.ranking_notes(ranking)
    print_result(words.rule_table(ranking), *notes)
    if not ranking.clips:
        return
    print_result(words.tier_table(ranking))
    if bands.finite:
        sentences = words.band_sentence, words.weight_sentence, words.sliver_sentence
        print_notes(*(sentence(ranking) for sentence in sentences))
    else:
        print_notes(no_band(bands))
    print_result(words.budget_table(ranking), words.budget_sentence(ranking))
