"""`laughviz stats --findings`: the Agreement, Annotators, Findings and Tolerance pages as text."""

from laughviz.cli.output import print_notes, print_result
from laughviz.findings import Findings
from laughviz.sections import (
    agreement,
    annotators,
    asymmetry,
    band_checks,
    contested,
    odds,
    pairs,
    spread_gap,
)
from laughviz.sections.findings import findings_sentence, summary_table


def print_findings(findings: Findings) -> None:
    study, contrast = findings.study, findings.contrast
    print_result(summary_table(findings), findings_sentence(findings))
    print_result(
        agreement.stability_table(findings),
        agreement.agreement_sentence(study),
        *agreement.alpha_caveats(study),
    )
    print_result(agreement.attributes_table(findings), *agreement.attribute_caveats(findings))
    if len(study.corpus.labels) > 1:
        print_result(agreement.labels_table(findings), agreement.labels_sentence(findings))
    print_result(
        asymmetry.asymmetry_table(findings),
        asymmetry.asymmetry_details(findings),
        asymmetry.asymmetry_caveat(study),
    )
    print_result(contested.existence_table(findings), contested.saturation_caveat(study))
    if contrast:
        print_result(
            contested.controls_table(findings, contrast), contested.controls_sentence(findings)
        )
        print_result(
            spread_gap.spread_gap_table(findings, contrast),
            spread_gap.spread_gap_sentence(findings),
        )
    print_result(odds.odds_table(findings.model), odds.model_sentence(findings))
    print_result(
        annotators.profile_table(findings),
        annotators.annotators_sentence(findings),
        annotators.silent_annotators(findings),
    )
    print_result(annotators.bias_table(findings), annotators.bias_sentence(findings))
    print_notes(pairs.pairs_sentence(findings), pairs.teams_sentence(study.selection))
    if study.bands.finite:
        checks = (
            band_checks.annotator_check,
            band_checks.comarker_check,
            band_checks.attribute_check,
        )
        for check in (measure(study) for measure in checks):
            print_result(check.table, check.sentence)
        print_notes(band_checks.clip_check(study).sentence)
