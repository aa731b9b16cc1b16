"""What a corpus holds, in words and one chart (the paper's section 3.3 and Table 1)."""

from itertools import pairwise

import numpy as np

from laughviz.base import wording
from laughviz.sections.charts import style
from laughviz.sections.parts import Beside, Chart, Footnote
from laughviz.sections.section import Json, Parts, Section
from laughviz.sections.table import COUNT, PERCENT, Heading, Link, Table
from laughviz.stats.composition import Quartiles, composition
from laughviz.stats.events import Events
from laughviz.stats.existence import contested_rate_by
from laughviz.stats.rates import Rate

_BINS = 40
_TICKS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000)


class Contents(Section):
    title = "Composition"
    json_path = ()

    def lacks(self) -> None:
        return None

    def parts(self) -> Parts:
        study = self.study if len(self.study.selection.clips) else self.study.browsable
        events = study.events
        if not len(study.selection.clips):
            return
        yield composition_sentence(events)
        if len(events):
            chart = Chart(lambda: duration_figure(events, study.focus), "A histogram of lengths")
            yield Beside([composition_table(events), chart])
            yield attribute_table(events)
        yield Footnote(*(f"{note}." for note in study.selection.report))
        yield Link("clips", label="Browse all clips")

    def data(self) -> Json:
        return {"composition": composition(self.study.events)}


def composition_sentence(events: Events) -> str:
    selection = events.selection
    kept, marks = len(events.member_mark), len(selection.marks)
    points = len(selection.points)
    matched = f", matched into {wording.count(len(events), 'event')}" * bool(len(events))
    if kept < marks:
        matched = f". The filters keep {f'{kept:,} of them{matched}' if kept else 'none of them'}"
    made = [wording.count(points, "point")] * bool(points)
    made += [wording.count(marks, "mark")] * bool(marks or not points)
    return (
        f"{wording.count(len(selection.annotators), 'annotator')} made {' and '.join(made)} on "
        f"{wording.count(len(selection.clips), 'clip')}{matched}."
    )


def composition_table(events: Events) -> Table:
    def typical(quartiles: Quartiles | None) -> str:
        if quartiles is None:
            return wording.UNDEFINED
        low, median, high = map(wording.seconds, quartiles)
        return f"{median} (middle half {low} to {high})"

    parts = composition(events)
    panels = parts.clips_by_annotators
    by_panel = ", ".join(
        f"{size} ({wording.count(clips, 'clip')})" for size, clips in panels.items()
    )
    hours = parts.marked_clip_hours
    length = f"{hours:.2f} hours" if hours >= 1 else f"{60 * hours:.1f} minutes"
    rows = [
        (
            "Annotators a clip",
            by_panel if len(panels) <= 4 else f"{min(panels)} to {max(panels)}",
        ),
        (
            "Clips with a mark",
            f"{parts.marked_clips:,} of {len(events.selection.clips):,}, {length}",
        ),
        ("Their median length", typical(parts.clip_seconds)),
        ("Their time marked by anyone", wording.percent(parts.time_marked_by_anyone, 1)),
        ("… and by a majority", wording.percent(parts.time_marked_by_majority, 1)),
        ("Events a minute in them", wording.number(parts.events_per_minute, 2)),
        ("Events a clip, over all clips", wording.number(parts.events_per_clip, 2)),
        ("Median event length", typical(parts.event_seconds)),
    ]
    return Table("Contents", [Heading("Figure"), Heading("Value")], rows)


def attribute_table(events: Events) -> Table:
    contested = {name: contested_rate_by(events, name) for name in events.attributes}
    return Table(
        "Attributes",
        [
            Heading("Attribute"),
            Heading("Value"),
            Heading("Marks", COUNT),
            Heading("Share of marks", PERCENT, "Of the marks with any value"),
            Heading("Events", COUNT, "By the majority of their marks"),
            Heading("Median event", "%.2f s"),
            Heading("Contested", meaning="Events that not all of their clip's annotators marked"),
        ],
        [
            (
                name,
                value,
                g.marks,
                g.mark_share,
                g.events,
                g.median_event_seconds,
                wording.rate(contested[name].get(value, Rate(0, 0))),
            )
            for name, groups in composition(events).attributes.items()
            for value, g in groups.items()
        ],
    )


def duration_figure(events: Events, attribute: str | None) -> style.Plot:
    """A histogram of event lengths on a log axis, stacked by attribute."""
    lengths = np.log10(events.duration.clip(min=1e-3))
    edges = np.histogram_bin_edges(lengths, _BINS)
    groups = {"events": (style.BLUE, np.ones(len(events), dtype=bool))}
    if attribute:
        column = events.attributes[attribute]
        colours = style.value_colours(events.selection.attributes[attribute])
        groups = {
            value: (colour, column.codes == column.values.index(value))
            for value, colour in list(colours.items())[: len(style.PALETTE)]
        }
        groups["other or none"] = style.GREY, ~np.any([rows for _, rows in groups.values()], axis=0)
    spans = [f"{10**a:.3g} to {10**b:.3g} s" for a, b in pairwise(edges)]
    return style.figure(
        [
            {
                "type": "bar",
                "name": style.text(name),
                "x": (edges[:-1] + edges[1:]) / 2,
                "y": np.histogram(lengths[rows], edges)[0],
                "customdata": spans,
                "marker": {"color": colour},
                "hovertemplate": "%{y:,} events of %{customdata}",
            }
            for name, (colour, rows) in groups.items()
            if rows.any()
        ],
        height=290,
        barmode="stack",
        bargap=0.08,
        showlegend=attribute is not None,
        legend={"traceorder": "normal"},
        xaxis={
            "title": {"text": "Event length (s, log scale)"},
            "tickvals": np.log10(_TICKS),
            "ticktext": [f"{tick:g}" for tick in _TICKS],
        },
        yaxis={"title": {"text": "Events"}},
    )
