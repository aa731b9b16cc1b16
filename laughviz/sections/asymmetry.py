"""Onsets against offsets, in words, charts and tables (the paper's section 4.2 and Fig. 2a)."""

from laughviz.base import wording
from laughviz.findings import Findings
from laughviz.sections import verdicts
from laughviz.sections.charts import style
from laughviz.sections.charts.bars import Bar, bars
from laughviz.sections.charts.forest import Dot
from laughviz.sections.estimates import Estimates
from laughviz.sections.parts import Chart, Footnote
from laughviz.sections.section import Json, Parts, Section
from laughviz.sections.table import COUNT, SCORE, Heading
from laughviz.stats.boundaries import Spread, mean_spreads
from laughviz.study.study import Study

_MEANING = "The standard deviation between an event's markers, averaged over events"


class Offsets(Section):
    title = "Offsets"
    method = "A boundary's **spread** is its standard deviation between an event's markers."

    def parts(self) -> Parts:
        findings = self.findings
        yield asymmetry_details(findings)
        if not self.study.spread.n:
            return
        # The few rematched rows go first, so that many values cannot push them off the chart.
        controls = sorted(findings.spread_controls, key=lambda control: control.kind == "attribute")
        spreads = [("All events", self.study.spread), *((c.name, c.result) for c in controls)]
        shown = Estimates(
            "Offset against onset spread",
            [
                Heading("Events"),
                Heading("n", COUNT, "Events that two or more people marked"),
                Heading("Onset (s)", SCORE, _MEANING),
                Heading("Offset (s)", SCORE, _MEANING),
                Heading("p", "", "One-sided Wilcoxon signed-rank test that offsets are noisier"),
            ],
            Heading("Ratio", "%.2f×", "Offset over onset spread; the interval resamples clips"),
            [
                (dot, name, one.n, one.onset, one.offset, wording.p_value(one.wilcoxon_p))
                for name, one in spreads
                for dot in [Dot(one.ratio, wording.count(one.n, "event"), one.too_few)]
            ],
            null=1,
            verdicts=("Offsets noisier", "Onsets noisier"),
        )
        yield shown.chart("Offset spread ÷ onset spread (log scale)", style.PURPLE, log=True)
        yield Footnote(asymmetry_caveat(self.study))
        yield shown.table

    def data(self) -> Json:
        onset, offset = mean_spreads(self.study.events, seed=self.study.seed)
        controls = self.findings.spread_controls
        return {"onset_spread": onset, "offset_spread": offset, "spread_controls": controls}


def asymmetry_sentence(study: Study) -> str:
    spread = study.spread
    ratio, events = spread.ratio, wording.count(spread.n, "event")
    if not spread.n:
        return "No event was marked by two people, so there are no boundaries to compare."
    if ratio.value is None:
        differ = f", and differ by {wording.seconds(spread.offset)} on offsets"
        return (
            f"Annotators agree exactly on every onset{differ if spread.offset else ' and offset'}."
        )
    found, within = _direction(spread), f"95% CI {wording.interval(ratio.interval, 2)}"
    if found == "too few":
        return (
            f"Two or more people marked {events}, which is too few, or on too few clips, to tell "
            "whether offsets are noisier than onsets."
        )
    if found == "above":
        return f"Annotators are {ratio.value:.2f}× as far apart on offsets as on onsets ({within})."
    if found == "below":
        return (
            "Onsets are noisier than offsets here: annotators are only "
            f"{ratio.value:.2f}× as far apart on offsets ({within})."
        )
    return f"Offsets are not clearly noisier than onsets ({ratio.value:.2f}×, {within})."


def asymmetry_details(findings: Findings) -> str:
    spread = findings.study.spread
    if not spread.n:
        return "Spread needs an event that two people marked."
    checks = (_direction(control.result) for control in findings.spread_controls)
    return (
        f"The mean spread is {spread.onset:.3f} s at onsets and {spread.offset:.3f} s at offsets "
        f"({wording.count(spread.n, 'event')}"
        f"{verdicts.with_p('one-sided Wilcoxon', spread.wilcoxon_p)}). "
        + verdicts.tally(_direction(spread), checks, "The difference")
    )


def asymmetry_caveat(study: Study) -> str | None:
    """Why the test and the interval can seem to disagree."""
    spread = study.spread
    found, p = _direction(spread), spread.wilcoxon_p
    if p is None or found == "too few" or (p < 0.05) == (found == "above"):
        return None
    return (
        "The test and the interval point different ways. Wilcoxon's test ranks events and takes "
        "them as independent; the ratio of means is moved by a few large spreads, and its interval "
        "allows for clips. Verdicts here follow the interval."
    )


def spread_chart(study: Study) -> Chart:
    onset, offset = mean_spreads(study.events, seed=study.seed)
    basis = wording.count(study.spread.n, "event"), study.spread.too_few
    return bars(
        [Bar("Onset", onset, style.TEAL, *basis), Bar("Offset", offset, style.PURPLE, *basis)],
        title="Mean spread between annotators (s)",
        number=".3f",
    )


def _direction(spread: Spread) -> verdicts.Direction:
    return verdicts.direction(spread.ratio, 1, spread.too_few)
