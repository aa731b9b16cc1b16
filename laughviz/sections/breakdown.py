"""Event precision, recall and F1 by event length or clip field, in words, a table and a chart."""

from functools import partial

from laughviz.base import wording
from laughviz.corpus.selection import MAX_GROUPS
from laughviz.scoring.breakdown import Breakdown, GroupScore, breakdown
from laughviz.scoring.matches import IOU_THRESHOLDS
from laughviz.scoring.scorer import Scorer
from laughviz.sections.charts import style
from laughviz.sections.localizers import ScoringSection, system_marker, system_title
from laughviz.sections.parts import Chart, Footnote, InPrint, Picker, Toolbar
from laughviz.sections.section import Json, Parts
from laughviz.sections.table import COUNT, Heading, Table
from laughviz.stats.rates import FEW_EVENTS

MEASURES = {"f1": "F1", "precision": "Precision", "recall": "Recall"}


class ScoresByGroup(ScoringSection):
    title = "By length and field"
    json_path = ()

    def parts(self) -> Parts:
        scorer, group = self.scorer, self._group()
        overlap = "0.3 asks whether an event was found, and 0.7 whether it was outlined well."
        thresholds = {iou: str(iou) for iou in IOU_THRESHOLDS}
        iou = self.picker("iou", "IoU", thresholds, kind="switch", meaning=overlap)
        measure = self.picker("event_measure", "Chart", MEASURES, kind="switch")
        at = partial(breakdown, scorer, group.chosen, marked_only=self.view.marked_only)
        found = at(iou=iou.chosen)
        yield breakdown_sentence(scorer, found, self.results.localizer)
        yield Toolbar([group, iou, measure, self.clips_picker()])
        if found.groups:
            alt = "Each localizer's event score in each group"
            yield Chart(lambda: breakdown_figure(scorer, found, measure.chosen), alt)
            yield breakdown_table(scorer, found)
            (other,) = set(IOU_THRESHOLDS) - {iou.chosen}
            yield InPrint(lambda: breakdown_table(scorer, at(iou=other)))
            yield Footnote(
                "Predictions are matched one to one with each annotator's marks.",
                "Labels are matched apart, and their counts added."
                * (len(scorer.layers(None)) > 1),
                "Brackets hold 95% intervals.",
                "A matched prediction counts by its mark's length, another by its own."
                * (group.chosen is None),
            )

    def data(self) -> Json:
        """By IoU, then by system or `human`, then by group."""
        field, data = self._group().chosen, {}
        for iou in IOU_THRESHOLDS:
            scores = {
                name: {
                    group: {key: getattr(score, key) for key in ("marks", "predictions", *MEASURES)}
                    for group, score in groups.items()
                }
                for name, groups in breakdown(self.scorer, field, iou=iou).scores.items()
            }
            data[str(iou)] = {"human": scores.pop(None), "systems": scores}
        return {"by_field": {field: data}} if field else {"by_length": data}

    def _group(self) -> Picker:
        offered: dict[str | None, str] = {None: "Event length"} | {
            name: f"Clips' {name}"
            for name, column in self.scorer.selection.clips.fields.items()
            if 1 < len(column.present()) <= MAX_GROUPS or name == self.view.group_by
        }
        return self.picker("group_by", "Group by", offered)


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
            Heading("Group"),
            Heading("Localizer"),
            Heading("Marks", COUNT, "All annotators' marks in the group"),
            Heading("Predictions", COUNT, "Those in the group; for the humans, their marks"),
            Heading("Precision", "", "Predictions that match a mark, counted for each annotator"),
            Heading("Recall", "", "Marks that a prediction matches"),
            Heading("F1", "", "The harmonic mean of the two"),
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


def breakdown_figure(scorer: Scorer, parts: Breakdown, measure: str = "f1") -> style.Plot:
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
