"""Findings as plain data: what `stats --findings --json` prints. An undefined figure is None.

An estimate `x` comes with `x_ci`. A rate comes with its Wilson `x_ci`, and `x_counts`.
"""

from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any

from laughviz.base.arrays import defined
from laughviz.findings import Findings
from laughviz.scoring.as_json import Json
from laughviz.stats.agreement import frame_facts
from laughviz.stats.bootstrap import Estimate
from laughviz.stats.boundaries import mean_spreads
from laughviz.stats.controls import Control
from laughviz.stats.pairs import separate_groups
from laughviz.stats.rates import Rate


def gap_json(findings: Findings) -> Json | None:
    """The two groups that are compared, and how contested each is."""
    contrast, gap = findings.contrast, findings.contested_gap
    if contrast is None or gap is None:
        return None
    return plain(
        {
            "attribute": contrast.attribute,
            "first_values": contrast.first,
            "second_values": contrast.second,
            **vars(gap),
            "first_among_contested": gap.first_among_contested,
            "first_among_unanimous": gap.first_among_unanimous,
        }
    )


def findings_summary(findings: Findings) -> Json:
    """Every result of the Agreement, Annotators, Findings and Tolerance pages but the headlines."""
    study, pairs = findings.study, findings.pairs
    onset, offset = mean_spreads(study.events, seed=study.seed)
    profiles, biases, without = findings.profiles, findings.biases, findings.alpha_without
    return plain(
        {
            "alpha_by_frame": [
                {"frame": frame, "krippendorff_alpha": alpha}
                for frame, alpha in findings.alpha_by_frame.items()
            ],
            "alpha_at_three": findings.alpha_at_three,
            "frames": frame_facts(study.selection, study.frame),
            "attribute_agreement": findings.attribute_agreement,
            "labels": findings.labels,
            "onset_spread": onset,
            "offset_spread": offset,
            "spread_controls": findings.spread_controls,
            "existence": findings.existence,
            "gap_controls": findings.gap_controls,
            "model": findings.model,
            "spread_gaps": findings.spread_gaps,
            "band_widths": findings.band_widths,
            "clip_out_coverage": findings.clip_out_coverage,
            "bands_by_comarkers": findings.bands_by_comarkers,
            "bands_by_attribute": findings.bands_by_attribute,
            "annotators": {
                name: vars(profile) | {"bias": biases[name], "without": without[name]}
                for name, profile in profiles.items()
            },
            "separate_groups": separate_groups(study.selection),
            "pairs": [
                {
                    "annotators": [
                        pairs.annotators[side[row]] for side in (pairs.first, pairs.second)
                    ],
                    "clips": int(pairs.clips[row]),
                    "krippendorff_alpha": defined(pairs.krippendorff_alpha[row]),
                    "frame_f1": defined(pairs.frame_f1[row]),
                }
                for row in range(len(pairs))
            ],
        }
    )


def plain(result: Any) -> Any:
    if isinstance(result, Control):
        return {"kind": result.kind, "name": result.name} | plain(result.result)
    if isinstance(result, tuple | list):
        return list(map(plain, result))
    if is_dataclass(result):
        result = vars(result)
    if not isinstance(result, Mapping):
        return result
    flat: Json = {}
    for name, part in result.items():
        if isinstance(part, Estimate | Rate):
            flat |= {name: part.value, f"{name}_ci": plain(part.interval)}
            flat |= {f"{name}_counts": [part.count, part.total]} if isinstance(part, Rate) else {}
        else:
            flat[name] = plain(part)
    return flat
