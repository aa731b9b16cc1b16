"""Whether one group's boundaries are fuzzier than the other's (the end of section 4.3)."""

from laughviz.base import wording
from laughviz.findings import Findings
from laughviz.sections import verdicts
from laughviz.sections.charts import style
from laughviz.sections.charts.forest import Dot, Series, forest
from laughviz.sections.contested import no_contrast
from laughviz.sections.parts import Chart
from laughviz.sections.section import Json, Parts, Section
from laughviz.sections.table import Heading, Table
from laughviz.stats.boundaries import BoundaryGap, SpreadGap
from laughviz.stats.contrast import Contrast


class SpreadByGroup(Section):
    title = "Spread by group"

    def parts(self) -> Parts:
        findings = self.findings
        yield spread_gap_sentence(findings)
        if (contrast := findings.contrast) and self.study.spread.n:
            yield spread_gap_chart(findings, contrast)
            yield spread_gap_table(findings, contrast)

    def data(self) -> Json:
        return {"spread_gaps": self.findings.spread_gaps}


def spread_gap_sentence(findings: Findings) -> str:
    if findings.contrast is None:
        return no_contrast(findings)
    first, second = findings.contrast.names
    overall, *quartiles = (control.result for control in findings.spread_gaps)
    if overall.too_few:
        return (
            f"Two or more people marked {wording.count(overall.n_first, 'event')} of {first} and "
            f"{overall.n_second:,} of {second}: too few to compare their boundaries."
        )
    offset = overall.offset
    sentence = (
        f"The mean offset spread is {offset.first:.3f} s for {first} and {offset.second:.3f} s for "
        f"{second} ({overall.n_first:,} and {overall.n_second:,} events"
        f"{verdicts.with_p('Mann–Whitney', offset.mann_whitney_p)})."
    )
    judged = [gap for gap in quartiles if _direction(gap, gap.offset) != "too few"]
    if not judged:
        return f"{sentence} No duration quartile has enough events of both to compare them."
    found = [_direction(gap, gap.offset) for gap in judged]
    wider = verdicts.share_of(found.count("above"), len(judged), "quartile")
    narrower = f", and narrower in {found.count('below')}" if "below" in found else ""
    ratios = wording.span(gap.offset.ratio.value for gap in judged)
    return (
        f"{sentence} Short events have less room to differ, so compare like with like: within "
        f"duration quartiles the ratio is {ratios}. {first} is clearly wider in {wider}{narrower}."
    )


def spread_gap_chart(findings: Findings, contrast: Contrast) -> Chart:
    def dot(gap: SpreadGap, boundary: BoundaryGap) -> Dot:
        return Dot(boundary.ratio, f"{gap.n_first:,} and {gap.n_second:,} events", gap.too_few)

    gaps, (first, second) = [control.result for control in findings.spread_gaps], contrast.names
    return forest(
        [control.name for control in findings.spread_gaps],
        Series([dot(gap, gap.onset) for gap in gaps], "Onset", style.TEAL),
        Series([dot(gap, gap.offset) for gap in gaps], "Offset", style.PURPLE),
        title=f"Spread of {first} ÷ spread of {second} (log scale)",
        reference=1,
        log=True,
    )


def spread_gap_table(findings: Findings, contrast: Contrast) -> Table:
    return Table(
        f"Spread by {contrast.attribute}",
        [
            Heading("Events"),
            Heading("Boundary"),
            Heading("n", meaning="Each group's events that two or more people marked"),
            *(Heading(f"{name} (s)", "%.3f", "Mean spread") for name in contrast.names),
            Heading("Ratio", "%.2f×", "The first spread over the second"),
            Heading("95% CI", meaning="Of the ratio"),
            Heading("p", meaning="Two-sided Mann–Whitney test; it needs 8 events in each group"),
            Heading("Verdict", meaning="Whether the interval excludes 1"),
        ],
        [
            (
                control.name,
                name,
                f"{control.result.n_first:,} / {control.result.n_second:,}",
                boundary.first,
                boundary.second,
                boundary.ratio.value,
                wording.interval(boundary.ratio.interval, 2),
                wording.p_value(boundary.mann_whitney_p),
                verdicts.verdict(_direction(control.result, boundary), "Wider", "Narrower"),
            )
            for control in findings.spread_gaps
            for name, boundary in (
                ("Onset", control.result.onset),
                ("Offset", control.result.offset),
            )
        ],
    )


def _direction(gap: SpreadGap, boundary: BoundaryGap) -> verdicts.Direction:
    return verdicts.direction(boundary.ratio, 1, gap.too_few)
