"""The coefficients against other libraries, published examples and plain loops."""

from collections import Counter

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from laughviz import Study, build_corpus, excerpt
from laughviz.base import limits
from laughviz.stats.reliability.coding import coding_of
from laughviz.stats.reliability.ordinal import ordinal_alphas
from laughviz.stats.reliability.table import coefficients_by_label
from tests.reliability import oracle
from tests.support import clip

KINDS = {
    "whole": {},
    "partly": {"partly": True},
    "subjects": {"subjects": "xy", "partly": True},
    "one long": {"clips": 1, "seconds": 400, "people": 2, "subjects": "xy", "labels": "abcd"},
    "one label": {"labels": "a", "people": 4},
}


def study_of(records, **settings):
    return Study(build_corpus(records, version=2), **{"label": "all"} | settings)


def values(records, **settings):
    return {key: one.value for key, one in study_of(records, **settings).reliability.items()}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(2))
def test_frame_figures_equal_other_libraries(kind, seed):
    records = oracle.messy_clips(seed, **KINDS[kind])
    found, tracks = values(records, frame=0.25), list(oracle.category_tracks(records, 0.25))
    units = [Counter(unit) for track in tracks for unit in zip(*track.values(), strict=True)]
    units = [unit for unit in units if unit.total() - unit[None] >= 2]
    categories = sorted(set().union(*units) - {None})
    counts = np.array([[unit[category] for category in categories] for unit in units])
    coders = counts.sum(axis=1)
    alike = np.mean((counts * (counts - 1)).sum(axis=1) / (coders * (coders - 1)))
    shares = (counts / coders[:, None]).mean(axis=0)
    fleiss, gwet = shares @ shares, shares @ (1 - shares) / (len(shares) - 1)
    alpha = krippendorff.alpha(value_counts=counts, level_of_measurement="nominal")
    assert found["krippendorff_alpha"] == pytest.approx(alpha)
    assert found["percent_agreement"] == pytest.approx(alike)
    assert found["fleiss_kappa"] == pytest.approx((alike - fleiss) / (1 - fleiss))
    assert found["gwet_ac1"] == pytest.approx((alike - gwet) / (1 - gwet))
    assert found["cohen_kappa"] == pytest.approx(oracle.time_unit_kappa(tracks, 0))
    assert found["time_unit_kappa"] == pytest.approx(oracle.time_unit_kappa(tracks, 4))


def rated(rows):
    """One second for each row, with a mark by each rater who has a label for it."""
    marks = {
        f"r{rater:02}": [(i, i + 1, {"label": own}) for i, own in enumerate(column) if own]
        for rater, column in enumerate(zip(*rows, strict=True))
    }
    return [clip("c", len(rows), **marks)]


def test_the_usual_worked_example_of_fleiss_kappa():
    counts = [
        *([0, 0, 0, 0, 14], [0, 2, 6, 4, 2], [0, 0, 3, 5, 6], [0, 3, 9, 2, 0], [2, 2, 8, 1, 1]),
        *([7, 7, 0, 0, 0], [3, 2, 6, 3, 0], [2, 5, 3, 2, 2], [6, 5, 2, 1, 0], [0, 2, 2, 3, 7]),
    ]
    found = values(rated([np.repeat(list("abcde"), row).tolist() for row in counts]), frame=1)
    assert (found["fleiss_kappa"], found["percent_agreement"]) == pytest.approx(
        (0.210, 0.378), abs=5e-4
    )


def test_gwets_example_of_high_agreement_and_low_kappa():
    found = values(rated(["aa"] * 118 + ["ab"] * 5 + ["ba"] * 2), frame=1)
    assert (found["cohen_kappa"], found["gwet_ac1"]) == pytest.approx((-0.0234, 0.9408), abs=5e-5)


def test_shrout_and_fleiss_example_of_the_icc():
    scores = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]

    def iccs(name):
        records = [
            clip(
                f"c{i}",
                10,
                **{name(i, j): [(k, k + 0.5) for k in range(n)] for j, n in enumerate(row)},
            )
            for i, row in enumerate(scores)
        ]
        found = values(records)
        return found["icc_count"], found["icc_seconds"]

    assert iccs(lambda _, judge: f"j{judge}") == pytest.approx((0.29, 0.29), abs=5e-3)
    assert iccs(lambda target, judge: f"j{target}{judge}") == pytest.approx((0.17, 0.17), abs=5e-3)


def test_totals_count_only_the_time_that_all_coded():
    def record(n):
        marks = [(k, k + 0.5) for k in range(n)]
        return clip(f"c{n}", 20, A=[*marks, (15, 19)], B=marks) | {"coded": {"B": [[0, 10]]}}

    found = values([record(n) for n in (1, 3, 8)])
    assert [found[key] for key in ("icc_count", "icc_seconds", "event_f1")] == pytest.approx(
        [1, 1, 1]
    )


def test_event_kappas_equal_iterative_fitting_of_the_doubled_table():
    cells = {"aa": 9, "ab": 2, "ba": 1, "bb": 5, "bc": 3, "cc": 4}
    lone = {("a", ""): 3, ("c", ""): 1, ("", "b"): 4, ("", "c"): 2}
    records = rated([*Counter(cells).elements(), *Counter(lone).elements()])
    table = [[18, 4, 0, 3], [2, 10, 6, 0], [0, 0, 8, 1], [0, 4, 2, 0]]
    found, matched = values(records), list(Counter(cells).elements())
    assert found["event_kappa"] == pytest.approx(oracle.fitted_kappa(table))
    assert found["event_kappa_matched"] == pytest.approx(
        cohen_kappa_score(*zip(*matched, strict=True))
    )
    rows = [*matched, *matched, *Counter(lone).elements()]
    folded = cohen_kappa_score([row[0] == "b" for row in rows], [row[1] == "b" for row in rows])
    by_label = coefficients_by_label(coding_of(study_of(records).selection), 0.1, 1)
    assert by_label["b"]["event_kappa"].value == pytest.approx(folded)


@pytest.mark.parametrize(("end", "linked"), [(6, True), (5.99, False)])
def test_events_link_at_sixty_percent_of_the_longer(end, linked):
    other = (20, 21, {"label": "b"})
    marks = {"A": [(0, 10, {"label": "a"}), other], "B": [(0, end, {"label": "a"}), other]}
    assert (values([clip("c", 30, **marks)])["event_kappa"] == pytest.approx(1)) == linked


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("tolerance", [0, 0.5, 3])
def test_agreement_within_a_tolerance_is_a_maximum_matching(seed, tolerance):
    records = oracle.messy_clips(seed, subjects="xy", seconds=5)
    found = values(records, tolerance=tolerance)
    assert found["event_f1"] == pytest.approx(oracle.tolerance_f1(records, tolerance))
    assert found["point_f1"] == pytest.approx(oracle.tolerance_f1(records, tolerance, points=True))


def test_a_point_counts_only_where_both_coded():
    record = clip("c", 20, A=[(1, 1), (5, 5), (15, 15)], B=[(1.5, 1.5)]) | {
        "coded": {"B": [[0, 9]]}
    }
    points = study_of([record]).points
    assert (points.n, points.f1.value) == (4, pytest.approx(2 / 3))


@pytest.mark.parametrize("kind", ["partly", "subjects"])
def test_a_label_has_the_figures_of_a_study_of_it_alone(kind):
    study = study_of(oracle.messy_clips(0, **KINDS[kind]))
    for label, figures in coefficients_by_label(coding_of(study.selection), 0.1, 1).items():
        alone = study.but(label=label).reliability
        assert all(figures[key] == alone[key] for key in alone if not key.startswith("event_kappa"))


def test_with_one_label_the_tables_alpha_is_the_headlines():
    study = study_of(oracle.messy_clips(0, labels="a", clips=12))
    ours, headline = study.reliability["krippendorff_alpha"], study.krippendorff_alpha
    assert (ours.value, *ours.interval) == pytest.approx((headline.value, *headline.interval))
    assert study.category_alpha is None


def test_blocks_change_no_figure(monkeypatch):
    records = oracle.messy_clips(0, people=5, partly=True)

    def everything():
        study = study_of(records)
        ends = [x for one in study.reliability.values() for x in (one.value, *(one.interval or ()))]
        return ends, excerpt(study, "confusions").data

    whole = everything()
    monkeypatch.setattr(limits, "BLOCK_COMPARISONS", 50)
    assert everything() == (pytest.approx(whole[0]), whole[1])


@pytest.mark.parametrize(
    ("names", "order"), [(["1", "2", "5", "10"], ()), (["low", "mid", "high", "top"],) * 2]
)
def test_ordinal_alpha_equals_the_krippendorff_package(names, order):
    random = np.random.default_rng(0)
    ranks = (random.integers(0, 4, 40) + random.integers(-1, 2, (3, 40))).clip(0, 3).astype(float)
    ranks[random.random(ranks.shape) < 0.2] = np.nan
    marks = {
        f"r{who}": [(i, i + 0.5, {"rating": names[int(r)]}) for i, r in enumerate(own) if r >= 0]
        for who, own in enumerate(ranks)
    }
    events = study_of([clip("c", 40, **marks)]).events
    expected = krippendorff.alpha(ranks, level_of_measurement="ordinal")
    assert ordinal_alphas(events, tuple(order))["rating"].value == pytest.approx(expected)
    assert bool(ordinal_alphas(events)) != bool(order)


def test_intervals_cover_with_three_clips():
    pool = oracle.messy_clips(0, people=2, clips=300)
    true = {key: value for key, value in values(pool).items() if value is not None}
    tables = [study_of(pool[first : first + 3]).reliability for first in range(0, 300, 3)]
    for key in true.keys() - {"point_f1"}:
        ends = np.array([table[key].interval for table in tables if table[key].interval])
        assert np.mean((ends[:, 0] <= true[key]) & (true[key] <= ends[:, 1])) >= 0.9, key
