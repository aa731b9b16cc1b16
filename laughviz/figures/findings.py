"""Where disagreement lives, in brief: the leading sentence, and the paper's Table 5."""

from collections.abc import Iterable, Iterator

from laughviz import paper, wording
from laughviz.figures import verdicts
from laughviz.figures.asymmetry import asymmetry_sentence
from laughviz.figures.contested import contested_sentence
from laughviz.figures.table import Field, Table
from laughviz.findings import Findings
from laughviz.stats.agreement import presence_unanimous
from laughviz.stats.bootstrap import Estimate
from laughviz.stats.contrast import Contrast
from laughviz.stats.existence import ContestedGap
from laughviz.study import PAPERS_ATTRIBUTE

# A measure's name, its value here, and its key in `paper.SUMMARY`.
_Rows = Iterator[tuple[str, str | None, str]]


def findings_sentence(findings: Findings) -> str:
    study = findings.study
    if not len(study.selection.clips):
        return wording.no_clips(study)
    if not len(study.selection.marks):
        return "Nobody marked anything in these clips, so there is no disagreement to locate."
    if not len(study.events):
        return "No event passes the filters."
    return f"{asymmetry_sentence(study)} {contested_sentence(findings)}"


def summary_table(findings: Findings) -> Table:
    """Every finding and control, beside what the paper published for its own corpus."""
    general = (*_agreement(findings), *_boundaries(findings))
    rows = [(name, value, paper.SUMMARY[key]) for name, value, key in general]
    if (contrast := findings.contrast) and (gap := findings.contested_gap):
        same = contrast.attribute.casefold() == PAPERS_ATTRIBUTE
        rows += [
            (name, value, paper.SUMMARY[key] + ("" if same else f", by {PAPERS_ATTRIBUTE}"))
            for name, value, key in _groups(findings, contrast, gap)
        ]
    return Table(
        "Summary of findings",
        [
            Field("Measure"),
            Field("This corpus", meaning="Ranges leave out checks with fewer than 20 events"),
            Field("The paper's", meaning=f"As published for {paper.CORPUS}; not computed here"),
        ],
        rows,
    )


def _agreement(findings: Findings) -> _Rows:
    study = findings.study
    by_frame = findings.alpha_by_frame
    sizes = f"{1000 * min(by_frame):g} to {1000 * max(by_frame):g} ms"
    yield f"Krippendorff's α, {1000 * study.frame:g} ms", _with(study.krippendorff_alpha), "alpha"
    yield f"… at {sizes}", verdicts.span((a.value for a in by_frame.values()), ".3f"), "frames"
    yield "… at three annotators", wording.number(findings.alpha_at_three.value), "alpha at three"
    yield "Clips agreed on presence", wording.rate(presence_unanimous(study.selection)), "presence"


def _boundaries(findings: Findings) -> _Rows:
    spread = findings.study.spread

    def ratios(kind: str) -> list[float | None]:
        results = (control.result for control in findings.spread_controls if control.kind == kind)
        return [result.ratio.value for result in results if not result.too_few]

    both = f"{spread.onset:.3f} s / {spread.offset:.3f} s" if spread.n else None
    own = [] if spread.too_few else [spread.ratio.value]
    yield "Spread, onset / offset", both, "spread"
    yield "… one-sided Wilcoxon p", verdicts.p_value(spread.wilcoxon_p), "wilcoxon"
    yield "Offset ÷ onset spread", _with(spread.ratio, 2), "ratio"
    yield "… under each matcher", verdicts.span(own + ratios("matcher")), "ratio by matcher"
    yield "… within each attribute value", verdicts.span(ratios("attribute")), "ratio by value"


def _groups(findings: Findings, contrast: Contrast, gap: ContestedGap) -> _Rows:
    def under(kind: str) -> list[ContestedGap]:
        results = (control.result for control in findings.gap_controls if control.kind == kind)
        return [result for result in results if not result.too_few]

    def points(gaps: Iterable[ContestedGap]) -> str | None:
        found = verdicts.span((100 * (one.gap.value or 0) for one in gaps), "z.0f")
        return found and f"gap {found} points"

    def rates(gaps: list[ContestedGap]) -> str | None:
        first = verdicts.span((one.first.value for one in gaps), ".1%")
        return first and f"{first} / {verdicts.span((one.second.value for one in gaps), '.1%')}"

    name, groups, model = contrast.attribute, " / ".join(contrast.names), findings.model
    within = verdicts.ends(gap.gap, "z.0f", 100)
    yield f"Contested, {groups}", verdicts.TOO_FEW if gap.too_few else rates([gap]), "contested"
    yield "… 95% CI on the gap", None if gap.too_few else within and f"{within} points", "gap"
    yield "… within other attributes' values", points(under("attribute")), "gap by value"
    yield "… within duration quartiles", points(under("duration")), "gap by duration"
    yield "… at three annotators", rates(under("annotators")), "gap at three"
    yield "… under the other matchers", rates(under("matcher")), "gap by matcher"
    yield f"… where markers agree on {name}", rates(under("unanimous")), "gap unanimous"
    own = findings.attribute_agreement[name].krippendorff_alpha
    yield f"Krippendorff's α of {name} itself", _with(own), "attribute alpha"
    odds = _with(model.effect.odds_ratio, 2) if model.effect else None
    yield "Odds ratio in the model", odds, "odds"
    aucs = f"{wording.number(model.auc)} / {wording.number(model.auc_without)}"
    yield f"AUC with / without {name}", None if model.auc is None else aucs, "auc"
    overall, *quartiles = (control.result for control in findings.spread_gaps)
    offsets = (
        f"{wording.number(overall.offset.first)} s / {wording.number(overall.offset.second)} s"
    )
    yield f"Offset spread, {groups}", verdicts.TOO_FEW if overall.too_few else offsets, "offsets"
    ratios = (one.offset.ratio.value for one in quartiles if not one.too_few)
    yield "… ratio within duration quartiles", verdicts.span(ratios), "offsets by duration"


def _with(estimate: Estimate, places: int = 3) -> str:
    within = f" ({wording.interval(estimate.interval, places)})" if estimate.interval else ""
    return wording.number(estimate.value, places) + within
