"""`laughviz stats --findings`: the Agreement, Annotators and Findings pages as text."""

from laughviz.cli.output import print_notes, print_table
from laughviz.figures import agreement, annotators, asymmetry, contested, odds, pairs, spread_gap
from laughviz.figures.findings import findings_sentence, summary_table
from laughviz.figures.table import Table
from laughviz.findings import Findings


def print_findings(findings: Findings) -> None:
    study, contrast = findings.study, findings.contrast
    _print(summary_table(findings), findings_sentence(findings))
    _print(
        agreement.stability_table(findings),
        agreement.agreement_sentence(study),
        *agreement.alpha_caveats(study),
    )
    _print(agreement.attributes_table(findings), *agreement.attribute_caveats(findings))
    if len(study.corpus.labels) > 1:
        _print(agreement.labels_table(findings), agreement.labels_sentence(findings))
    _print(
        asymmetry.asymmetry_table(findings),
        asymmetry.asymmetry_details(findings),
        asymmetry.asymmetry_caveat(study),
    )
    _print(contested.existence_table(findings), contested.saturation_caveat(study))
    if contrast:
        _print(contested.controls_table(findings, contrast), contested.controls_sentence(findings))
        _print(
            spread_gap.spread_gap_table(findings, contrast),
            spread_gap.spread_gap_sentence(findings),
        )
    _print(odds.odds_table(findings.model), odds.model_sentence(findings))
    _print(
        annotators.profile_table(findings),
        annotators.annotators_sentence(findings),
        annotators.silent_annotators(findings),
    )
    _print(annotators.bias_table(findings), annotators.bias_sentence(findings))
    print_notes(pairs.pairs_sentence(findings), pairs.teams_sentence(study.selection))


def _print(table: Table, *notes: str | None) -> None:
    if table.rows:
        print_table(table.title, table.header, table.texts())
    print_notes(*notes)
