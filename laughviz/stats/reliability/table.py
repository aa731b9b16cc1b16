"""The whole reliability table, for all that is selected and for each label."""

from laughviz.base.memo import memoized
from laughviz.stats.bootstrap import Estimate
from laughviz.stats.labels import MAX_LABELS
from laughviz.stats.reliability.categories import category_agreement, category_runs
from laughviz.stats.reliability.coding import Coding
from laughviz.stats.reliability.gamma import gamma
from laughviz.stats.reliability.icc import total_agreement
from laughviz.stats.reliability.linking import event_kappa, event_table, label_kappa, tolerance_f1
from laughviz.stats.reliability.time_units import frame_kappas

# By the key that each has in the JSON.
Coefficients = dict[str, Estimate]

_EVENT_KAPPAS = {"event_kappa": True, "event_kappa_matched": False}


@memoized()
def coefficients(coding: Coding, frame: float, tolerance: float, *, seed: int = 0) -> Coefficients:
    """Event-based κ needs two labels: with one it is 0 whatever people marked."""
    selection = coding.selection
    cohen, time_unit = frame_kappas(category_runs(coding, frame), tolerance, seed=seed)
    return {
        **vars(category_agreement(coding, frame, seed=seed)),
        "cohen_kappa": cohen,
        "time_unit_kappa": time_unit,
        **{
            key: event_kappa(event_table(coding), unmatched=unmatched, seed=seed)
            if coding.pooled
            else Estimate(None)
            for key, unmatched in _EVENT_KAPPAS.items()
        },
        "event_f1": tolerance_f1(selection, coding.timed, tolerance, seed=seed),
        "point_f1": tolerance_f1(selection, coding.timed_points, tolerance, seed=seed),
        **vars(total_agreement(coding, seed=seed)),
    }


@memoized()
def coefficients_by_label(
    coding: Coding, frame: float, tolerance: float, *, seed: int = 0
) -> dict[str, Coefficients]:
    """The commonest labels first, each alone. Only event-based κ sees the other labels."""
    found = {}
    for label in coding.labels()[:MAX_LABELS]:
        own = coefficients(coding.only(label), frame, tolerance, seed=seed)
        found[coding.selection.labels[label]] = own | {
            key: label_kappa(event_table(coding), label, unmatched=unmatched, seed=seed)
            for key, unmatched in _EVENT_KAPPAS.items()
            if coding.pooled
        }
    return found


@memoized(keep=1)
def gamma_by_label(coding: Coding, *, seed: int = 0) -> dict[str, Estimate]:
    return {
        coding.selection.labels[label]: gamma(coding.only(label), seed=seed).gamma
        for label in coding.labels()[:MAX_LABELS]
    }
