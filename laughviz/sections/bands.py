"""Tolerance bands in words and a chart: width against α, and the residuals behind it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from laughviz.base import paper, wording
from laughviz.base.arrays import Floats, Ints
from laughviz.base.memo import memoized
from laughviz.sections import notes, style
from laughviz.sections.parts import (
    Chart,
    Footnote,
    OnPage,
    Tile,
    Tiles,
    Timeline,
    Toolbar,
)
from laughviz.sections.section import Json, Parts, Section, values
from laughviz.sections.table import Heading, Link, Table
from laughviz.stats.band_widths import (
    BOUNDARIES,
    adaptive_width,
    boundary_of,
    global_width,
    width_gap,
)
from laughviz.stats.bands import (
    Band,
    Residuals,
    annotator_out_coverage,
    residuals,
    residuals_needed,
    tolerance_bands,
)
from laughviz.stats.bootstrap import Estimate
from laughviz.stats.examples import band_examples
from laughviz.study.study import Study
from laughviz.study.view import View

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

COLOURS = {"onset": style.TEAL, "offset": style.PURPLE}
BAND_KINDS = {"global": "Global bands", "adaptive": "Adaptive"}

_SYMBOLS = {"onset": "circle", "offset": "diamond"}
_NO_ADAPTIVE = "It needs three annotators on at least half the clips"
_MISCOVERAGES = tuple(step / 100 for step in range(1, 51))
_BINS = 61
_SHARE_IN_VIEW = 0.975
_HEIGHT = 280
_Panel = tuple[list[dict[str, Any]], dict[str, Any]]  # its traces, and its part of the layout
# Margins that fit themselves make Plotly draw twice, and this chart follows a slider.
_MARGIN = {"l": 56, "b": 48, "autoexpand": False}
_FIXED = {"automargin": False}


class BandWidths(Section):
    title = "Band widths"
    method = (
        "Each mark is held out in turn. Its **co-markers** are, from each other annotator, the "
        "mark that overlaps it most, and its **residual** is its boundary's distance from their "
        "median. Of *n* residuals, the **global** half-width is the ⌈(*n* + 1)(1 − α)⌉-th "
        "smallest. The **adaptive** band first divides each residual by σ, the co-markers' "
        "standard deviation (at least 0.05 s), and an event's half-width is that quantile times "
        "its own σ. Intervals recalibrate the band on 1,000 resamples of whole clips. The "
        "histograms' outermost bars hold all that lies beyond.\n\nCoverage holds on average over "
        "marks, not for each clip or person. For a localizer the band is a human tolerance, not a "
        "guarantee. Event filters change the example only."
    )

    def lacks(self) -> str | None:
        return super().lacks() or (None if self.study.bands.n else notes.no_band(self.study.bands))

    def parts(self) -> Parts:
        study, adaptive = self.study, is_adaptive(self.study, self.view)
        kind = self.picker("bands", "Bands", BAND_KINDS, kind="switch", labelled=False)
        has_both = study.bands.onset.adaptive_scale is not None
        yield Toolbar([band_sentence(study), kind if has_both else None])
        yield Tiles(width_tiles(study))
        alt = "Each band's half-width against α, and the residuals"
        yield Chart(lambda: band_figure(study, adaptive=adaptive), alt)
        yield Footnote(adaptive_note(study))

    def data(self) -> Json:
        return {"band_widths": self.findings.band_widths}


class OneEvent(Section):
    """The paper's Fig. 6."""

    title = "One event"

    def parts(self) -> Parts:
        events = self.study.events
        if not len(examples := band_examples(events)):
            yield OnPage("No event that the filters keep has two marks.")
            return
        places = {place: str(place) for place in range(1, len(examples) + 1)}
        example = self.picker("example", "Example", places, kind="number", labelled=False)
        event = examples[example.chosen - 1]
        name = events.selection.clips.names[events.clip[event]]
        span = float(events.onset[event]), float(events.offset[event])
        about = OnPage(
            f"Example {example.chosen} of {len(examples)}: an event in {name} that "
            f"{events.size[event]} of {wording.count(events.annotators[event], 'annotator')} "
            "marked. Move α to redraw it."
        )
        yield Toolbar([about, example, Link("clips", {"clip": name, "at": span}, "Open in Clips")])
        yield Timeline(name, span)


class Boundaries(Section):
    """Spread and bands in one table, for outputs that do not have their pages."""

    title = "Boundaries"
    json_path = ("bands",)

    def lacks(self) -> None:
        return None

    def parts(self) -> Parts:
        data = self.data()
        names = "Boundary", "Spread", "Global band", "Adaptive band (median)"
        rows = [
            (
                boundary.capitalize(),
                wording.seconds(getattr(self.study.spread, boundary)),
                wording.seconds(data[boundary]["half_width"], sign="±"),
                wording.seconds(data[boundary]["adaptive_median_half_width"], sign="±"),
                wording.percent(data[boundary]["annotator_out_coverage"], 1),
            )
            for boundary in BOUNDARIES
            if len(self.study.selection.clips)
        ]
        yield Table("Boundaries", list(map(Heading, (*names, "Annotator-out coverage"))), rows)

    def data(self) -> Json:
        bands, pool = self.study.bands, residuals(self.study.selection)
        data: Json = {
            "n": bands.n,
            "n_needed": residuals_needed(bands.miscoverage),
            "min_comarkers": bands.min_comarkers,
        }
        for boundary in BOUNDARIES:
            held = annotator_out_coverage(pool, boundary_of(pool, boundary), bands.miscoverage)
            data[boundary] = vars(getattr(bands, boundary)) | {
                "annotator_out_coverage": held.mean,
                "annotator_out_coverage_by": values(held.by_annotator),
            }
        return data


def is_adaptive(study: Study, view: View) -> bool:
    return view.bands == "adaptive" and study.bands.onset.adaptive_scale is not None


def band_sentence(study: Study) -> str:
    bands = study.bands
    onset, offset = bands.onset.half_width, bands.offset.half_width
    if onset is None or offset is None:
        return notes.no_band(bands)
    share = wording.coverage(bands.miscoverage)
    if max(onset, offset) < 0.005:
        return f"At least {share} of onsets and of offsets lie just where the others put them."
    gap = width_gap(residuals(study.selection), bands.miscoverage, seed=study.seed)
    wider, narrower = BOUNDARIES if onset > offset else BOUNDARIES[::-1]
    if not gap.excludes_zero:
        contrast = "The two widths are not clearly different."
    elif (ratio := max(onset, offset) / max(min(onset, offset), 1e-9)) > 100 or ratio < 1.05:
        contrast = f"The {wider} band is the wider."
    else:
        contrast = f"The {wider} band is {ratio:.1f}× as wide as the {narrower} band."
    return (
        f"{share} of human onsets lie within {wording.seconds(onset, sign='±')} of where the other "
        f"annotators put them, and {share} of offsets within {wording.seconds(offset, sign='±')}. "
        f"{contrast}"
    )


def width_tiles(study: Study) -> list[Tile]:
    pool, miscoverage = residuals(study.selection), study.miscoverage
    published = {"onset": paper.ONSET_BAND, "offset": paper.OFFSET_BAND}

    def tile(name: str, width: Estimate, meaning: str, theirs: float) -> Tile:
        ends = f"95% CI {wording.interval(width.interval, 2)}" if width.interval else "No interval"
        basis = f"{ends}; n = {len(pool):,}"
        if width.value is None:
            basis = _NO_ADAPTIVE if study.bands.finite else f"Too few residuals: {len(pool):,}"
        meaning += f" The paper's, for its own corpus at 90%: ±{theirs:g} s."
        return Tile(name, wording.seconds(width.value, sign="±"), basis, meaning)

    return [
        tile(
            f"{boundary.capitalize()}, global",
            global_width(pool, boundary, miscoverage, seed=study.seed),
            f"One half-width for every event, from n marks' {boundary}s.",
            published[boundary],
        )
        for boundary in BOUNDARIES
    ] + [
        tile(
            f"{boundary.capitalize()}, adaptive median",
            adaptive_width(pool, boundary, miscoverage, seed=study.seed),
            "The median half-width of a band that widens where an event's own markers disagree.",
            paper.ADAPTIVE_BANDS[boundary],
        )
        for boundary in BOUNDARIES
    ]


def adaptive_note(study: Study) -> str | None:
    """Why an adaptive band is wider than the global one, where it is."""
    wider = [
        boundary
        for boundary in BOUNDARIES
        if ((band := getattr(study.bands, boundary)).adaptive_median_half_width or 0)
        > 1.05 * (band.half_width or 0) + 0.005
    ]
    if not wider:
        return None
    return (
        f"For {'s and '.join(wider)}s the adaptive band is typically wider than the global one. "
        "That happens when the spread of a few co-markers says little about where the next will be."
    )


def band_figure(study: Study, *, adaptive: bool = False) -> "Figure":
    """Width against α beside the residuals. As two charts, they take longer to follow a slider."""
    curves, left = _width_panel(study)
    histograms, right = _residual_panels(study, adaptive)
    return style.figure(
        [*curves, *histograms],
        height=_HEIGHT,
        margin=_MARGIN,
        hovermode="x unified",
        **left | right | {"shapes": left["shapes"] + right["shapes"]},
    )


def _width_panel(study: Study) -> _Panel:
    """Half-width against α, with the global bands' intervals and a mark at the study's α."""
    bands, miscoverage = study.bands, study.miscoverage
    chosen = [
        {
            "type": "scatter",
            "name": boundary,
            "x": [miscoverage],
            "y": [getattr(bands, boundary).half_width],
            "mode": "lines+markers",
            "marker": {"color": COLOURS[boundary], "symbol": _SYMBOLS[boundary], "size": 11},
            "line": {"color": COLOURS[boundary]},
            "hoverinfo": "skip",
        }
        for boundary in BOUNDARIES
    ]
    pool = residuals(study.selection)
    # At the smallest α the adaptive curves can soar, and would flatten all the rest.
    widest = max(
        getattr(tolerance_bands(study.selection, alpha), boundary).half_width or 0.0
        for alpha in (miscoverage, max(_MISCOVERAGES[0], 1 / (len(pool) + 1)))
        for boundary in BOUNDARIES
    )
    upright = {"type": "line", "x0": miscoverage, "x1": miscoverage, "yref": "paper", "y0": 0}
    across = {"title": {"text": "α (0.10 = 90% coverage)"}, "range": [0, max(0.51, miscoverage)]}
    up = {"title": {"text": "Half-width (s)"}, "range": [0, 1.15 * max(widest, 0.05)]}
    return [*chosen, *_curves(pool, study.seed)], {
        "shapes": [
            upright | {"y1": 1, "layer": "below", "line": {"color": style.GREY, "width": 1}}
        ],
        "xaxis": across | _FIXED | {"domain": [0, 0.46]},
        "yaxis": up | _FIXED,
    }


@memoized(keep=1)
def _curves(pool: Residuals, seed: int) -> list[dict[str, Any]]:
    traces: list[dict[str, Any]] = []
    every = [tolerance_bands(pool.selection, alpha) for alpha in _MISCOVERAGES]
    for boundary, colour in COLOURS.items():
        widths = {alpha: global_width(pool, boundary, alpha, seed=seed) for alpha in _MISCOVERAGES}
        ends = {alpha: width.interval for alpha, width in widths.items() if width.interval}
        line = {"type": "scatter", "x": _MISCOVERAGES, "mode": "lines", "showlegend": False}
        line["hovertemplate"] = "±%{y:.2f} s"
        traces += [
            {
                "type": "scatter",
                "x": [*ends, *reversed(ends)],
                "y": [low for low, _ in ends.values()] + [high for _, high in ends.values()][::-1],
                "mode": "none",
                "fill": "toself",
                "fillcolor": style.translucent(colour, 0.2),
                "hoverinfo": "skip",
                "showlegend": False,
            },
            line
            | {
                "name": f"{boundary}, global",
                "y": [width.value for width in widths.values()],
                "line": {"color": colour},
            },
        ]
        if pool.min_comarkers >= 2:
            medians = [getattr(bands, boundary).adaptive_median_half_width for bands in every]
            dotted = {"color": colour, "dash": "dot", "width": 1.5}
            name = f"{boundary}, adaptive"
            traces.append(line | {"name": name, "y": medians, "line": dotted, "showlegend": True})
    # Plotly copies a figure several times over, and an array far faster than a list.
    return [trace | {axis: np.array(trace[axis], dtype=float) for axis in "xy"} for trace in traces]


def _residual_panels(study: Study, adaptive: bool) -> _Panel:
    """A histogram for each boundary, under its band. Adaptive residuals are in units of σ."""
    edges, counts = _histograms(residuals(study.selection), adaptive)
    centres, unit = (edges[:-1] + edges[1:]) / 2, "σ" if adaptive else "s"
    spans = [f"{centre:+.2f} {unit}" for centre in centres]
    spans[0], spans[-1] = f"{edges[1]:+.2f} {unit} or less", f"{edges[-2]:+.2f} {unit} or more"
    traces, shapes, labels = [], [], []
    for boundary, axis in zip(BOUNDARIES, ("y3", "y2"), strict=True):
        band: Band = getattr(study.bands, boundary)
        width, colour = band.adaptive_scale if adaptive else band.half_width, COLOURS[boundary]
        # One stepped outline and not bars, which Plotly draws far more slowly.
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "x": centres,
                "y": counts[boundary],
                "xaxis": "x2",
                "yaxis": axis,
                "showlegend": False,
                "line": {"shape": "hvh", "color": colour, "width": 1},
                "fill": "tozeroy",
                "fillcolor": style.translucent(colour, 0.7),
                "customdata": np.array(spans),
                "hovertemplate": f"%{{y:,}} {boundary}s at %{{customdata}}<extra></extra>",
            }
        )
        place = {"xref": "x2", "yref": f"{axis} domain"}
        size = "" if width is None else f" {wording.seconds(width, sign='±')[:-1]}{unit}"
        labels.append(
            place
            | {"text": f"{boundary.capitalize()}s{size}", "xref": "x2 domain", "x": 0, "y": 1}
            | {"showarrow": False, "xanchor": "left", "yanchor": "top"}
        )
        if width is not None:
            shapes.append(
                place
                | {"type": "rect", "x0": -width, "x1": width, "y0": 0, "y1": 1, "layer": "below"}
                | {"fillcolor": style.translucent(colour, 0.16), "line": {"width": 0}}
            )
    tallest = 1.05 * max(int(row.max()) for row in counts.values())
    counted = {"range": [0, tallest], "title": {"text": "Marks"}, "nticks": 4} | _FIXED
    across = {
        "title": {"text": f"Residual: early or late of the co-markers' median ({unit})"},
        "range": [edges[0], edges[-1]],
    }
    return traces, {
        "shapes": shapes,
        "annotations": labels,
        "xaxis2": across | _FIXED | {"domain": [0.55, 1], "anchor": "y2"},
        "yaxis2": counted | {"domain": [0, 0.46], "anchor": "x2"},
        "yaxis3": counted | {"domain": [0.54, 1], "anchor": "x2"},
    }


@memoized(keep=2)
def _histograms(pool: Residuals, adaptive: bool) -> tuple[Floats, dict[str, Ints]]:
    """Shared bins that do not move with α. The outermost two take all that lies beyond."""
    parts = {boundary: boundary_of(pool, boundary) for boundary in BOUNDARIES}
    signed = {
        name: own.signed / own.sigma if adaptive else own.signed for name, own in parts.items()
    }
    reach = max(0.05, *(np.quantile(np.abs(values), _SHARE_IN_VIEW) for values in signed.values()))
    edges = np.linspace(-1.1 * reach, 1.1 * reach, _BINS + 1)
    return edges, {
        name: np.histogram(values.clip(edges[0], edges[-1]), edges)[0]
        for name, values in signed.items()
    }
