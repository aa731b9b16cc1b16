"""The leaderboard in words, tables and a chart: is one localizer really better than another?"""

from typing import TYPE_CHECKING

from laughviz import wording
from laughviz.figures import style
from laughviz.figures.scorecard import SCORE_NAMES, in_a_sentence
from laughviz.figures.scoring_style import (
    bracketed,
    rows_axis,
    spelled,
    system_marker,
    system_title,
    whiskers,
)
from laughviz.scoring.leaderboard import SCORES, Difference, Leaderboard, Standing
from laughviz.scoring.scorer import Scorer
from laughviz.stats.rates import FEW_EVENTS

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

FLIPS = (
    "how often one random annotator a clip, as the only reference, reverses the order by frame F1"
)
SPLIT = "clips on which one annotator favours the first localizer, and another the second"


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
    difference = f"a difference in {score} of {spelled(gap)} on {clips}"
    if pair.clips < FEW_EVENTS:
        return f"{first} against {second}: {difference}, too few to tell."
    if not gap.excludes_zero:
        return f"{first} cannot be told apart from {second}: {difference}."
    return f"{first} is clearly {'ahead of' if gap.value > 0 else 'behind'} {second}: {difference}."


def leaderboard_table(scorer: Scorer, board: Leaderboard) -> "pd.DataFrame":
    """Each score with its 95% interval. A score that nobody has is left out."""
    import pandas as pd

    rows = _rows(board)
    scores = [key for key in SCORES if any(row.scores[key].value is not None for row in rows)]
    return pd.DataFrame(
        [
            (
                str(row.rank or wording.UNDEFINED),
                system_title(scorer, row.name),
                f"{row.clips:,}",
                *(bracketed(row.scores[key]) for key in scores),
            )
            for row in rows
        ],
        columns=["#", "Localizer", "Clips", *(SCORE_NAMES[key] for key in scores)],
    )


def difference_table(scorer: Scorer, board: Leaderboard) -> "pd.DataFrame":
    """Paired differences in the score that orders the board, and how one reference sways them."""
    import pandas as pd

    return pd.DataFrame(
        [
            (
                f"{system_title(scorer, pair.first)} − {system_title(scorer, pair.second)}",
                f"{pair.clips:,}",
                bracketed(pair.scores[board.by], signed=True),
                _verdict(pair, board.by),
                wording.percent(pair.flips.value, 1),
                wording.rate(pair.split_clips),
            )
            for pair in board.differences
            if pair.clips
        ],
        columns=["Pair", "Clips", SCORE_NAMES[board.by], "Verdict", "Order flips", "Clips split"],
    )


def leaderboard_figure(scorer: Scorer, board: Leaderboard) -> "Figure":
    rows = _rows(board)
    traces = []
    for place, row in enumerate(rows):
        score, (colour, symbol) = row.scores[board.by], system_marker(scorer, row.name)
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "x": [score.value],
                "y": [place],
                "error_x": whiskers([score.value], [score.interval]),
                "marker": {"color": colour, "symbol": symbol, "size": 12},
                "hovertemplate": f"{bracketed(score)} on {wording.count(row.clips, 'clip')}"
                "<extra></extra>",
            }
        )
    return style.figure(
        traces,
        height=80 + 34 * len(rows),
        showlegend=False,
        margin={"t": 8},
        xaxis={"title": {"text": f"{SCORE_NAMES[board.by]}, with 95% intervals"}, "showgrid": True},
        yaxis=rows_axis([system_title(scorer, row.name) for row in rows]),
    )


def leaderboard_notes(board: Leaderboard) -> list[str]:
    notes = []
    if any(pair.split_clips.total for pair in board.differences):
        notes += [f"Order flips: {FLIPS}.", f"Clips split: {SPLIT}."]
    if any(not row.rank and row.scores[board.by].value is not None for row in board.systems):
        notes.append(
            "A localizer that was run on only some of the clips has no rank: compare it by the "
            "paired differences, which use common clips."
        )
    return notes


def _rows(board: Leaderboard) -> list[Standing]:
    return [*([board.human] if board.human.clips else []), *board.systems]


def _verdict(pair: Difference, by: str) -> str:
    gap = pair.scores[by]
    if gap.value is None:
        return wording.UNDEFINED
    if pair.clips < FEW_EVENTS:
        return "too few to tell"
    return ("ahead" if gap.value > 0 else "behind") if gap.excludes_zero else "not clear"
