"""Event precision, recall and F1 by event length or clip field, in words, a table and a chart."""

from typing import TYPE_CHECKING

from laughviz.base import wording
from laughviz.scoring.breakdown import Breakdown, GroupScore
from laughviz.scoring.scorer import Scorer
from laughviz.sections import style
from laughviz.sections.scoring_style import system_marker, system_title
from laughviz.sections.table import COUNT, Field, Table
from laughviz.stats.rates import FEW_EVENTS

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MEASURES = {"f1": "F1", "precision": "Precision", "recall": "Recall"}


def breakdown_sentence(scorer: Scorer, parts: Breakdown, name: str) -> str:
    """Where one localizer does best and worst, among the groups that are large enough."""
    title = system_title(scorer, name)
    scores = {group: s.f1 for group, s in parts.scores[name].items() if not s.too_few("f1")}
    if len(scores) < 2:
        return (
            f"Fewer than two groups have {FEW_EVENTS} marks or predictions, too few to tell where "
            f"{title} fails."
        )
    worst, *_, best = sorted(scores, key=lambda group: scores[group].value or 0.0)
    low, high = scores[worst].interval, scores[best].interval

    def at(group: str) -> str:
        where = f"where {parts.field} is {group}" if parts.field else f"on events of {group}"
        return f"{wording.number(scores[group].value, 2)} {where}"

    apart = low and high and low[1] < high[0]
    return (
        f"At IoU {parts.iou}, the F1 of {title} runs from {at(worst)} to {at(best)}"
        f"{'' if apart else ', but their intervals overlap'}."
    )


def breakdown_table(scorer: Scorer, parts: Breakdown) -> Table:
    def cell(score: GroupScore, measure: str) -> str:
        figure = getattr(score, measure)
        if figure.value is not None and score.too_few(measure):
            total = {"precision": score.counts.predictions, "recall": score.counts.marks}.get(
                measure
            )
            return (
                f"{score.counts.hits:,} of {total:,}, too few to tell"
                if total
                else "too few to tell"
            )
        return wording.bracketed(figure)

    return Table(
        f"Events at IoU {parts.iou}, by {parts.field or 'length'}",
        [
            Field("Group"),
            Field("Localizer"),
            Field("Marks", COUNT, "All annotators' marks in the group"),
            Field("Predictions", COUNT, "Those in the group; for the humans, their marks"),
            Field("Precision", "", "Predictions that match a mark, counted for each annotator"),
            Field("Recall", "", "Marks that a prediction matches"),
            Field("F1", "", "The harmonic mean of the two"),
        ],
        [
            (
                group,
                system_title(scorer, name),
                s.marks,
                s.predictions,
                *(cell(s, measure) for measure in ("precision", "recall", "f1")),
            )
            for group in parts.groups
            for name, own in parts.scores.items()
            if (s := own.get(group))
        ],
    )


def breakdown_figure(scorer: Scorer, parts: Breakdown, measure: str = "f1") -> "Figure":
    """A point for each localizer in each group; lengths have an order, so theirs are joined."""
    traces, shown = [], [name for name, own in parts.scores.items() if own]
    for place, name in enumerate(shown):
        own, (colour, symbol) = parts.scores[name], system_marker(scorer, name)
        figures = [getattr(score, measure) for score in own.values()]
        values = [figure.value for figure in figures]
        shift = (place - (len(shown) - 1) / 2) * min(0.07, 0.6 / len(shown))
        traces.append(
            {
                "type": "scatter",
                "mode": "markers" if parts.field else "lines+markers",
                "name": style.text(style.shortened(system_title(scorer, name))),
                "x": [parts.groups.index(group) + shift for group in own],
                "y": values,
                "error_y": style.whiskers(values, [figure.interval for figure in figures]),
                "line": {"color": colour, "dash": "solid" if name else "dot", "width": 1.5},
                "marker": {
                    "color": colour,
                    "size": 9,
                    "symbol": [symbol + "-open" * score.too_few(measure) for score in own.values()],
                },
                "text": [
                    f"{wording.bracketed(figure)}, {wording.count(score.marks, 'mark')}, "
                    f"{wording.count(score.predictions, 'prediction')}"
                    for figure, score in zip(figures, own.values(), strict=True)
                ],
                "hovertemplate": "%{text}",
            }
        )
    return style.figure(
        traces,
        height=340,
        xaxis={
            "title": {
                "text": f"{style.text(parts.field or 'Event length')} (hollow: too few to tell)"
            },
            "tickvals": list(range(len(parts.groups))),
            "ticktext": [style.text(style.shortened(group)) for group in parts.groups],
            "range": [-0.5, len(parts.groups) - 0.5],
            "zeroline": False,
        },
        yaxis={
            "title": {"text": f"{MEASURES[measure]} at IoU {parts.iou}"},
            "range": [-0.03, 1.03],
        },
    )
