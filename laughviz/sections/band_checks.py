"""Does a band keep its promise? By annotator, on held-out clips, and within groups of marks."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from laughviz.base import paper, wording
from laughviz.corpus.column import natural_key
from laughviz.sections import notes
from laughviz.sections.bands import COLOURS
from laughviz.sections.forest import Dot, Series, forest, rows_left_out
from laughviz.sections.table import COUNT, PERCENT, Field, Table, percent
from laughviz.sections.verdicts import direction, wilson
from laughviz.stats.band_widths import (
    BOUNDARIES,
    GroupBands,
    bands_by_attribute,
    bands_by_comarkers,
    boundary_of,
    global_width,
)
from laughviz.stats.bands import annotator_out_coverage, residuals
from laughviz.stats.bootstrap import Estimate
from laughviz.stats.clip_coverage import clip_out_coverage
from laughviz.stats.rates import FEW_EVENTS
from laughviz.study.study import Study

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

WORST_CLIPS = 10

_MARKS = Field("Marks", COUNT, "Those with enough co-markers to give a residual")
_COVERAGE = [
    field
    for name in ("Onsets", "Offsets")
    for field in (
        Field(f"{name} covered", PERCENT, "The share that lies within the global band"),
        Field(f"{name}, 95% CI"),
    )
]


@dataclass(frozen=True, eq=False)
class Check:
    """Where the corpus lacks what a check needs, there is only the sentence that says so."""

    sentence: str
    figure: "Figure | None" = None
    table: Table | None = None
    note: str | None = None


@dataclass(frozen=True)
class _Row:
    """One group's figure for each boundary."""

    name: str
    marks: int
    figures: Mapping[str, Estimate]

    @property
    def too_few(self) -> bool:
        return self.marks < FEW_EVENTS


def annotator_check(study: Study) -> Check:
    pool = residuals(study.selection)
    if pool.min_comarkers < 2:
        return Check(
            "Most clips here have fewer than three annotators. A residual is then the other "
            "person's too, so holding one person out would test nothing."
        )
    if not study.bands.finite:
        return Check(notes.no_band(study.bands))
    held = {
        boundary: annotator_out_coverage(pool, boundary_of(pool, boundary), study.miscoverage)
        for boundary in BOUNDARIES
    }
    rows = [
        _Row(name, rate.total, {b: wilson(held[b].by_annotator[name]) for b in BOUNDARIES})
        for name, rate in held["onset"].by_annotator.items()
    ]
    rows.sort(key=lambda row: natural_key(row.name))
    onsets, offsets = (wording.percent(held[boundary].mean, 1) for boundary in BOUNDARIES)
    published = paper.ANNOTATOR_OUT_COVERAGE
    return Check(
        f"Calibrated on everyone else, the global band covers on average {onsets} of a person's "
        f"onsets and {offsets} of their offsets. {_verdict('Its coverage', rows, study)}",
        _coverage_figure(rows, study),
        Table(
            "Coverage with each annotator held out",
            [Field("Annotator"), _MARKS, *_COVERAGE],
            [(row.name, row.marks, *_coverage_cells(row)) for row in rows],
        ),
        _note(
            rows,
            "These are Wilson intervals, which treat a person's marks as independent. The paper's "
            f"coverage, for its own corpus at 90%: {published['lowest']:.0%} to "
            f"{published['highest']:.0%}, with a mean of {published['mean']:.1%}.",
        ),
    )


def clip_check(study: Study, *, adaptive: bool = False) -> Check:
    """Its table has the clips with the most boundaries outside, each name first in its row."""
    pool, names = residuals(study.selection), study.selection.clips.names
    if not study.bands.finite:
        return Check(notes.no_band(study.bands))
    onset, offset = (
        clip_out_coverage(pool, boundary, study.miscoverage, adaptive=adaptive, seed=study.seed)
        for boundary in BOUNDARIES
    )
    if onset is None or offset is None:
        return Check("Holding clips out needs residuals from at least two clips.")
    rows = [
        _Row("All marks, pooled", len(pool), {"onset": onset.pooled, "offset": offset.pooled}),
        _Row("The average clip", len(pool), {"onset": onset.per_clip, "offset": offset.per_clip}),
    ]
    pooled, typical = ([wording.percent(f.value, 1) for f in row.figures.values()] for row in rows)
    outside = onset.outside + offset.outside
    worst = np.argsort(-outside, kind="stable")[: min(WORST_CLIPS, np.count_nonzero(outside))]
    table = Table(
        "The clips with the most boundaries outside the band",
        [Field("Clip"), _MARKS, Field("Onsets outside", COUNT), Field("Offsets outside", COUNT)],
        [(names[c], onset.residuals[c], onset.outside[c], offset.outside[c]) for c in worst],
    )
    unbounded = f"{wording.count(onset.unbounded, 'clip')} faced no finite band, which covers all. "
    return Check(
        f"With each of {onset.clips:,} clips held out in turn, the "
        f"{'adaptive' if adaptive else 'global'} band covers {pooled[0]} of onsets and {pooled[1]} "
        f"of offsets; on the average clip, {typical[0]} and {typical[1]}. An onset lies outside it "
        f"in {wording.count(onset.clips_with_a_miss, 'clip')} and an offset in "
        f"{offset.clips_with_a_miss:,}; if boundaries fell outside independently, that would be "
        f"about {onset.expected_with_a_miss:,.0f} and {offset.expected_with_a_miss:,.0f}.",
        _coverage_figure(rows, study),
        table if len(worst) else None,
        _note(
            rows,
            f"{unbounded * bool(onset.unbounded)}Pooled coverage is bound to be near the target "
            "when no clip holds many of the residuals, so the average clip says more about a new "
            "one."
            + " The table has the clips with the most boundaries outside."
            * bool(len(worst)),
        ),
    )


def comarker_check(study: Study) -> Check:
    pool, miscoverage = residuals(study.selection), study.miscoverage
    if not study.bands.finite:
        return Check(notes.no_band(study.bands))
    groups = bands_by_comarkers(pool, miscoverage, seed=study.seed)
    if len(groups) == 1:
        (only,) = groups
        many = "co-marker" if only == "1" else "co-markers"
        return Check(f"Every residual here has {only} {many}, so there are no groups to compare.")
    rows = {
        name: _Row(
            name, bands["onset"].covered.total, {b: band.half_width for b, band in bands.items()}
        )
        for name, bands in groups.items()
    }
    widths = {b: global_width(pool, b, miscoverage, seed=study.seed) for b in BOUNDARIES}
    pooled = _Row("Pooled", len(pool), widths)
    strata = (
        f"{_pair(rows[name])} with {name}" for name in ("1", "2", "3 or more") if name in rows
    )
    published = "; ".join(
        f"±{onset:g} / ±{offset:g} s with {name}"
        for name, (onset, offset) in paper.BANDS_BY_COMARKERS.items()
    )
    charted = [pooled, *rows.values()]
    return Check(
        f"By number of co-markers, the onset / offset bands are {'; '.join(strata)}. "
        f"Pooled, they are {_pair(pooled)}.",
        _figure(charted, title="Half-width (s), by number of co-markers"),
        _group_table("Bands by number of co-markers", "Co-markers", groups),
        _note(charted, f"The paper's, for its own corpus at 90%: {published}."),
    )


def attribute_check(study: Study) -> Check:
    attribute, pool = study.focus, residuals(study.selection)
    if attribute is None:
        return Check("These marks have no attribute that varies, so there is nothing to compare.")
    if not study.bands.finite:
        return Check(notes.no_band(study.bands))
    events = study.all_events
    groups = bands_by_attribute(pool, events, attribute, study.miscoverage, seed=study.seed)
    if len(groups) < 2:
        return Check(f"The marks with enough co-markers have fewer than two values of {attribute}.")
    rows = _coverage_rows(groups)
    return Check(
        _verdict(f"Across the values of {attribute}, the global band's coverage", rows, study),
        _coverage_figure(rows, study),
        _group_table(f"Bands by {attribute}", f"Value of {attribute}", groups),
        _note(
            rows,
            f"A mark counts under its event's {attribute}. The table also has the band that each "
            "value would get alone.",
        ),
    )


def _pair(row: _Row) -> str:
    onset, offset = (row.figures[boundary].value for boundary in BOUNDARIES)
    if onset is None or offset is None:
        return "unbounded"
    return wording.band_pair(onset, offset) + f" (n = {row.marks}, too few)" * row.too_few


def _verdict(subject: str, rows: list[_Row], study: Study) -> str:
    """The range of coverage, and whose interval lies wholly under the target."""
    rows = [row for row in rows if not row.too_few]
    if not rows:
        return f"Each rests on fewer than {FEW_EVENTS} marks: too few to tell them apart."
    shares = [
        (share.value or 0.0, f"{wording.percent(share.value)} ({row.name}, {boundary}s)")
        for row in rows
        for boundary, share in row.figures.items()
    ]
    (low, lowest), (high, highest) = min(shares), max(shares)
    span = f"is {wording.percent(low)}" if low == high else f"ranges from {lowest} to {highest}"
    target, short = 1 - study.miscoverage, []
    for row in rows:
        if under := [
            f"{b}s" for b, own in row.figures.items() if direction(own, target) == "below"
        ]:
            short.append(f"{row.name} ({' and '.join(under)})")
    aim = f"the target of {wording.coverage(study.miscoverage)}"
    return f"{subject} {span}. " + (
        f"Clearly under {aim}: {wording.listed(short)}."
        if short
        else f"None is clearly under {aim}."
    )


def _note(rows: list[_Row], rest: str) -> str:
    hollow = f"A hollow dot rests on fewer than {FEW_EVENTS} marks: too few to tell."
    parts = ("Lines are 95% intervals.", hollow * any(row.too_few for row in rows), rest)
    return " ".join(filter(None, (*parts, rows_left_out(len(rows)))))


def _coverage_rows(groups: GroupBands) -> list[_Row]:
    return [
        _Row(
            name,
            bands["onset"].covered.total,
            {b: Estimate(band.covered.value, band.covered_interval) for b, band in bands.items()},
        )
        for name, bands in groups.items()
    ]


def _coverage_cells(row: _Row) -> list[Any]:
    cells: list[Any] = []
    for share in row.figures.values():
        ends = share.interval and wording.span(share.interval, 1, scale=100, unit="%")
        cells += [percent(share.value), "too few to tell" if row.too_few else ends]
    return cells


def _group_table(title: str, heading: str, groups: GroupBands) -> Table:
    def own(width: Estimate) -> str | None:
        ends = f" ({wording.interval(width.interval, 2)})" if width.interval else ""
        return None if width.value is None else wording.seconds(width.value, sign="±") + ends

    meaning = "Calibrated on this group alone, with its 95% interval"
    widths = [Field(f"Own {boundary} band", meaning=meaning) for boundary in BOUNDARIES]
    return Table(
        title,
        [Field(heading), _MARKS, *widths, *_COVERAGE],
        [
            (
                row.name,
                row.marks,
                *(own(b.half_width) for b in bands.values()),
                *_coverage_cells(row),
            )
            for row, bands in zip(_coverage_rows(groups), groups.values(), strict=True)
        ],
    )


def _coverage_figure(rows: list[_Row], study: Study) -> "Figure":
    title = "Share within the band (dotted: the target)"
    return _figure(rows, title=title, number=".1%", reference=1 - study.miscoverage)


def _figure(rows: list[_Row], **options: Any) -> "Figure":
    series = (
        Series(
            [Dot(row.figures[b], wording.count(row.marks, "mark"), row.too_few) for row in rows],
            b,
            COLOURS[b],
        )
        for b in BOUNDARIES
    )
    return forest([row.name for row in rows], *series, **options)
