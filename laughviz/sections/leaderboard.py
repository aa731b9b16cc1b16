"""The leaderboard in words, tables and a chart: is one localizer really better than another?"""

from typing import TYPE_CHECKING

from laughviz.base import wording
from laughviz.scoring.leaderboard import SCORES, Difference, Leaderboard, Standing
from laughviz.scoring.scorer import Scorer
from laughviz.sections.forest import Dot, Series, forest
from laughviz.sections.scorecard import SCORE_NAMES, in_a_sentence
from laughviz.sections.scoring_style import system_title
from laughviz.sections.table import COUNT, PERCENT, Field, Table, percent
from laughviz.sections.verdicts import Direction, direction, verdict
from laughviz.stats.rates import FEW_EVENTS

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_BRACKETS = "In brackets, the 95% interval from resampling whole clips"
_FLIPS = "How often the order by frame F1 reverses when each clip has one random reference"
_SPLIT = "Clips on which one annotator favours the first localizer, and another the second"


def leaderboard_sentence(scorer: Scorer, board: Leaderboard) -> str:
    """Whether the best localizer is clearly ahead of the next, or of the humans if it is alone."""
    if not board.differences:
        return "There is no localizer to rank."
    pair, score = board.differences[0], in_a_sentence(board.by)
    first = system_title(scorer, pair.first)
    second = "the humans" if pair.second is None else system_title(scorer, pair.second)
    gap, clips = pair.scores[board.by], wording.count(pair.clips, "common clip")
    if gap.value is None:
        return f"{first} and {second} have no clip with a {score} in common, to be compared on."
    difference = f"a difference in {score} of {wording.estimate(gap, signed=True)} on {clips}"
    return {
        "too few": f"{first} against {second}: {difference}, too few to tell.",
        "unclear": f"{first} cannot be told apart from {second}: {difference}.",
        "above": f"{first} is clearly ahead of {second}: {difference}.",
        "below": f"{first} is clearly behind {second}: {difference}.",
    }[_direction(pair, board.by)]


def leaderboard_table(scorer: Scorer, board: Leaderboard) -> Table:
    """A score that nobody has is left out."""
    rows = _rows(board)
    scores = [key for key in SCORES if any(row.scores[key].value is not None for row in rows)]
    return Table(
        "Leaderboard, with 95% intervals",
        [
            Field("#", COUNT, f"Rank by {in_a_sentence(board.by)}"),
            Field("Localizer"),
            Field("Clips", COUNT, "Those that it is scored on"),
            *(Field(SCORE_NAMES[key], "", _BRACKETS) for key in scores),
        ],
        [
            (
                row.rank,
                system_title(scorer, row.name),
                row.clips,
                *(wording.bracketed(row.scores[key]) for key in scores),
            )
            for row in rows
        ],
    )


def difference_table(scorer: Scorer, board: Leaderboard) -> Table:
    """Paired differences in the score that orders the board, and how one reference sways them."""
    return Table(
        "Paired differences",
        [
            Field("Pair"),
            Field("Clips", COUNT, "Those that both are scored on"),
            Field(SCORE_NAMES[board.by], "", _BRACKETS),
            Field("Verdict", "", "Whether the interval excludes zero"),
            Field("Order flips", PERCENT, _FLIPS),
            Field("Clips split", "", _SPLIT),
        ],
        [
            (
                f"{system_title(scorer, pair.first)} − {system_title(scorer, pair.second)}",
                pair.clips,
                wording.bracketed(pair.scores[board.by], signed=True),
                verdict(_direction(pair, board.by), "Ahead", "Behind"),
                percent(pair.flips.value),
                wording.rate(pair.split_clips),
            )
            for pair in board.differences
            if pair.clips
        ],
    )


def leaderboard_figure(scorer: Scorer, board: Leaderboard) -> "Figure":
    rows = _rows(board)
    dots = [
        Dot(row.scores[board.by], wording.count(row.clips, "clip"), row.clips < FEW_EVENTS)
        for row in rows
    ]
    return forest(
        [system_title(scorer, row.name) for row in rows],
        Series(dots),
        title=f"{SCORE_NAMES[board.by]}, with 95% intervals",
        number=".3f",
        reference=board.human.scores[board.by].value,
    )


def leaderboard_notes(board: Leaderboard) -> list[str]:
    notes = []
    if any(pair.split_clips.total for pair in board.differences):
        notes += [f"“Order flips”: {_FLIPS}.", f"“Clips split”: {_SPLIT}."]
    if any(not row.rank and row.scores[board.by].value is not None for row in board.systems):
        notes.append(
            "A localizer that was run on only some of the clips has no rank: compare it by the "
            "paired differences, which use common clips."
        )
    return notes


def _rows(board: Leaderboard) -> list[Standing]:
    return [*([board.human] if board.human.clips else []), *board.systems]


def _direction(pair: Difference, by: str) -> Direction:
    return direction(pair.scores[by], 0, pair.clips < FEW_EVENTS)
