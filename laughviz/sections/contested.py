"""Which events are contested, and whether that survives the controls (sections 3.3 and 4.3)."""

from laughviz.base import wording
from laughviz.findings import Findings
from laughviz.sections import verdicts
from laughviz.sections.charts import style
from laughviz.sections.charts.bars import Bar, bars
from laughviz.sections.charts.forest import Dot, rate_dot
from laughviz.sections.estimates import Estimates
from laughviz.sections.parts import Chart
from laughviz.sections.section import Json, Parts, Section
from laughviz.sections.table import COUNT, PERCENT, Heading
from laughviz.stats.contrast import Contrast
from laughviz.stats.controls import Existence
from laughviz.stats.existence import ContestedGap, mean_share_marking
from laughviz.stats.rates import Rate
from laughviz.study.study import Study

_SATURATED = 0.85
_LARGE_PANEL = 6


class ContestedEvents(Section):
    title = "Contested events"
    method = (
        "An event is **contested** when not all of its clip's annotators marked it, and has the "
        "attribute value that most of its markers gave. A rate's interval is Wilson's, "
        "widened to hold the one from resampling."
    )

    def parts(self) -> Parts:
        findings = self.findings
        yield existence_sentence(findings)
        if not (overall := self.study.contested_rate).total:
            return
        groups = sorted(findings.existence, key=lambda group: group.kind == "attribute")
        everything = Existence(overall, mean_share_marking(self.study.events))
        shown = Estimates(
            "Contested events",
            [
                Heading("Events"),
                Heading("n", COUNT, "Events on clips that two or more people saw"),
                Heading("Contested", COUNT, "Those that not all of the clip's annotators marked"),
                Heading("Mean share who mark", PERCENT, "Of the clip's annotators"),
            ],
            Heading("Rate", PERCENT, "The interval allows for events in a clip being alike"),
            [
                (rate_dot(rate), name, rate.total, rate.count, one.mean_share_marking)
                for name, one in [("All events", everything), *((g.name, g.result) for g in groups)]
                for rate in [one.contested]
            ],
            null=overall.value,
        )
        yield shown.chart("Contested events", number=".0%", limits=(-0.02, 1.02))
        yield shown.table

    def data(self) -> Json:
        return {"existence": self.findings.existence}


class Controls(Section):
    title = "Controls"
    method = (
        "Each **control** measures a finding again with one possible artefact held still: within "
        "each value of another attribute, within duration quartiles, with three annotators drawn "
        "for each clip, under the other matchers, and on events whose markers agree on the "
        "attribute (which includes those with one marker)."
    )

    def parts(self) -> Parts:
        findings = self.findings
        yield controls_sentence(findings)
        if not (contrast := findings.contrast) or not (overall := findings.contested_gap):
            return
        controls = sorted(findings.gap_controls, key=lambda control: control.kind == "attribute")
        rows = []
        for name, gap in [("All events", overall), *((c.name, c.result) for c in controls)]:
            rates = gap.first, gap.second
            dot = Dot(gap.gap, " against ".join(map(wording.counts, rates)), gap.too_few)
            rows.append(
                (dot, name, *(wording.counts(r) if r.too_few else wording.rate(r) for r in rates))
            )
        shown = Estimates(
            "The contested gap under each control",
            [Heading("Events"), *(Heading(f"Contested: {name}") for name in contrast.names)],
            Heading("Gap (points)", "%+.1f", "First minus second; the interval resamples clips"),
            rows,
            scale=100,
            null=0,
            verdicts=("More contested", "Less contested"),
        )
        axis = f"Contested rate: {' minus '.join(contrast.names)} (percentage points)"
        yield shown.chart(axis, _colours(findings, contrast)[0], number=".0%")
        yield shown.table

    def data(self) -> Json:
        return {"gap_controls": self.findings.gap_controls}


def contested_sentence(findings: Findings) -> str:
    contrast, gap, rate = findings.contrast, findings.contested_gap, findings.study.contested_rate
    if not rate.total:
        return "No event lies on a clip that two people saw, so none can be contested."
    if contrast is None or gap is None:
        return f"The share of events that are contested is {wording.rate(rate)}."
    (first, second), found = contrast.names, _direction(gap)
    if found == "too few":
        return (
            f"There are too few events, or clips, to tell whether {contrast.attribute} matters: "
            f"{wording.counts(gap.first)} are contested for {first}, and "
            f"{wording.counts(gap.second)} for {second}."
        )
    one, other = wording.percent(gap.first.value), wording.percent(gap.second.value)
    near_zero = any(abs(end) < 0.01 for end in gap.gap.interval or ())
    ends = wording.interval(gap.gap.interval, 1 if near_zero else 0, scale=100)
    within = f"95% CI on the gap {ends} points"
    if found == "unclear":
        return (
            f"Being contested does not clearly depend on {contrast.attribute}: {one} of events for "
            f"{first}, and {other} for {second} ({within})."
        )
    return (
        f"Events whose {contrast.attribute} is {first} are contested {one} of the time, against "
        f"{other} for {second} ({within})."
    )


def no_contrast(findings: Findings) -> str:
    """Why no groups are compared."""
    if (attribute := findings.study.focus) is None:
        return "Comparing kinds of event needs an attribute with two values, such as intensity."
    return f"Comparing by {attribute} needs events in two groups, and these are all in one."


def saturation_caveat(study: Study) -> str | None:
    """Why nearly every event is contested, where that comes from the number of annotators."""
    rate, panels = study.contested_rate.value, study.events.annotators
    if rate is None or rate < _SATURATED or panels.mean() < _LARGE_PANEL:
        return None
    return (
        f"With about {panels.mean():.0f} annotators a clip, someone misses nearly every event, so "
        "the contested rate says little. The mean share who mark an event, "
        f"{wording.percent(mean_share_marking(study.events))}, does not saturate."
    )


def contested_chart(findings: Findings) -> Chart:
    """The two groups' contested rates or, with no attribute, those of the duration quartiles."""

    def bar(name: str, rate: Rate, colour: str) -> Bar:
        return Bar(name, rate.estimate, colour, wording.counts(rate), rate.too_few)

    contrast, gap = findings.contrast, findings.contested_gap
    if contrast and gap:
        shown = list(
            map(bar, contrast.names, (gap.first, gap.second), _colours(findings, contrast))
        )
        return bars(shown, title=f"Contested events, by {contrast.attribute}", number=".0%")
    shown = [
        bar(group.name.partition(": ")[2], group.result.contested, style.BLUE)
        for group in findings.existence
        if group.kind == "duration"
    ]
    return bars(shown, title="Contested events, by duration", number=".0%")


def existence_sentence(findings: Findings) -> str:
    study = findings.study
    if not study.contested_rate.total:
        return contested_sentence(findings)
    sentence = (
        f"The share of events that are contested is {wording.rate(study.contested_rate)}, and on "
        f"average {wording.percent(mean_share_marking(study.events))} of a clip's annotators mark "
        "an event."
    )
    rates = [group.result.contested for group in findings.existence if group.kind == "duration"]
    if len(rates) < 4 or rates[0].too_few or rates[-1].too_few:
        return sentence
    return (
        f"{sentence} Of the shortest quarter {wording.percent(rates[0].value)} are contested, and "
        f"of the longest {wording.percent(rates[-1].value)}."
    )


def controls_sentence(findings: Findings) -> str:
    contrast, gap = findings.contrast, findings.contested_gap
    if contrast is None or gap is None:
        return no_contrast(findings)
    checks = (_direction(control.result) for control in findings.gap_controls)
    sentence = verdicts.tally(_direction(gap), checks, "The gap")
    contested, unanimous = gap.first_among_contested, gap.first_among_unanimous
    if contested.too_few or unanimous.too_few:
        return sentence
    return (
        f"{sentence} Of contested events, {wording.percent(contested.value)} are "
        f"{contrast.names[0]}; of unanimous ones, {wording.percent(unanimous.value)}."
    )


def _colours(findings: Findings, contrast: Contrast) -> tuple[str, str]:
    """A single value keeps the colour that it has on other pages."""
    known = style.value_colours(findings.study.selection.attributes[contrast.attribute])
    first, second = (
        known.get(side[0], style.GREY) if len(side) == 1 else style.GREY
        for side in (contrast.first, contrast.second)
    )
    spare = (colour for colour in (style.ORANGE, style.BLUE) if colour not in (first, second))
    first, second = (next(spare) if colour == style.GREY else colour for colour in (first, second))
    return first, second


def _direction(gap: ContestedGap) -> verdicts.Direction:
    return verdicts.direction(gap.gap, 0, gap.too_few)
