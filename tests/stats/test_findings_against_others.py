"""Each finding against SciPy, scikit-learn, `krippendorff` or a plain loop, on messy corpora."""

from collections import defaultdict
from itertools import combinations
from statistics import mean, median, pstdev

import krippendorff
import numpy as np
import pytest
from scipy import stats as scipy_stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from laughviz import Findings, Study, build_corpus, simulate
from laughviz.stats.agreement import frame_facts
from laughviz.stats.bootstrap import resample_counts, resampled_sums
from laughviz.stats.model import clip_folds, stand_in_model
from laughviz.stats.pairs import separate_groups, teams
from laughviz.stats.rates import Rate
from laughviz.stats.significance import auc, mann_whitney_p, wilcoxon_p
from laughviz.stats.subsample import three_annotators
from tests.stats import oracle
from tests.support import clip, corpus

GROUPS = {"first": "Chuckle", "second": "Laughter"}


@pytest.fixture(params=range(3))
def records(request):
    return oracle.random_records(request.param, clips=40)


@pytest.fixture
def findings(records):
    return Findings(Study(build_corpus(records)), **GROUPS)


@pytest.fixture
def clips(records):
    return oracle.cleaned_clips(records)


def loop_events(clips, matcher="overlap"):
    """Each event's clip, marks, intensity, whether it is contested, and its length."""
    return [
        {
            "clip": number,
            "marks": marks,
            "intensity": oracle.majority(marks, "intensity"),
            "contested": len(marks) < len(annotations),
            "length": oracle.us(median(m[1] for m in marks) - median(m[0] for m in marks)),
        }
        for number, (_, annotations) in enumerate(clips)
        for marks in oracle.events(annotations, matcher)
    ]


def loop_rates(events):
    sides = ([e["contested"] for e in events if e["intensity"] == side] for side in GROUPS.values())
    return tuple(Rate(sum(side), len(side)) for side in sides)


def loop_spreads(events, side):
    return [pstdev(m[side] for m in e["marks"]) for e in events if len(e["marks"]) > 1]


def quartiles(events):
    edges = np.quantile([event["length"] for event in events], [0.25, 0.5, 0.75])
    return [[e for e in events if sum(e["length"] > edges) == index] for index in range(4)]


def package_alpha(clips, people, frame=0.1):
    rows = [
        [
            label
            for duration, marks in clips
            for label in (
                oracle.frames(marks[who], duration, frame)
                if who in marks
                else [np.nan] * len(oracle.frames([], duration, frame))
            )
        ]
        for who in people
    ]
    return krippendorff.alpha(rows, level_of_measurement="nominal")


def results(controls, kind):
    return [control.result for control in controls if control.kind == kind]


@pytest.mark.parametrize(
    ("size", "places", "method"), [(9, 0, "auto"), (30, 8, "exact"), (400, 1, "asymptotic")]
)
def test_wilcoxon(size, places, method):
    differences = np.random.default_rng(size).normal(0.3, 2, size).round(places)
    expected = scipy_stats.wilcoxon(differences, alternative="greater", method=method)
    assert wilcoxon_p(differences) == pytest.approx(expected.pvalue)


@pytest.mark.parametrize("shift", [-1, 0, 0.4])
def test_mann_whitney_and_auc(shift):
    random = np.random.default_rng(0)
    first, second = random.normal(shift, 1, 30).round(1), random.normal(0, 1, 70).round(1)
    assert mann_whitney_p(first, second) == pytest.approx(
        scipy_stats.mannwhitneyu(first, second).pvalue
    )
    scores, positive = np.concatenate([first, second]), np.arange(100) < 30
    assert auc(scores, positive) == pytest.approx(roc_auc_score(positive, scores))


def test_tests_without_evidence_are_undefined():
    assert wilcoxon_p(np.array([0.0, 1e-13])) is None
    assert mann_whitney_p(np.arange(7.0), np.arange(30.0)) is None
    assert mann_whitney_p(np.ones(30), np.ones(30)) is None


@pytest.mark.parametrize("used", [0, 0.1, 1])
def test_resampled_sums_skip_unused_clips_unchanged(used):
    random = np.random.default_rng(0)
    parts = random.random((3, 250)) * (random.random(250) < used)
    assert resampled_sums(*parts)[:, 1:] == pytest.approx(parts @ resample_counts(250).T)


def test_alpha_by_frame_and_raw_agreement(findings, clips):
    for frame in (0.04, 0.5):
        assert findings.alpha_by_frame[frame].value == pytest.approx(
            package_alpha(clips, "ABCDE", frame)
        )
    alike = weight = 0
    for duration, annotations in clips:
        tracks = [np.array(oracle.frames(marks, duration)) for marks in annotations.values()]
        alike += len(tracks) * mean(int((a == b).sum()) for a, b in combinations(tracks, 2))
        weight += len(tracks) * len(tracks[0])
    assert frame_facts(findings.study.selection).alike == pytest.approx(alike / weight)


def test_alpha_of_an_attribute(findings, clips):
    codes, events = {"Chuckle": 0, "Laughter": 1, None: np.nan}, loop_events(clips)
    given = [{m[3]: codes[m[2].get("intensity")] for m in event["marks"]} for event in events]
    rows = [[unit.get(who, np.nan) for unit in given] for who in "ABCDE"]
    found = findings.attribute_agreement["intensity"]
    assert found.krippendorff_alpha.value == pytest.approx(
        krippendorff.alpha(rows, level_of_measurement="nominal")
    )
    votes = [[code for code in unit.values() if code in (0, 1)] for unit in given]
    differing = [len(set(unit)) > 1 for unit in votes if len(unit) > 1]
    assert found.differing == Rate(sum(differing), len(differing))


def test_three_annotators_are_a_corpus_of_their_own(findings, clips):
    panel = three_annotators(findings.study.selection)
    drawn = [set(record["annotations"]) for record in panel.clip_records()]
    assert [len(people) for people in drawn] == [3 * (len(marks) >= 3) for _, marks in clips]
    kept = [
        (duration, {who: marks[who] for who in sorted(people)})
        for (duration, marks), people in zip(clips, drawn, strict=True)
        if people
    ]
    assert findings.alpha_at_three.value == pytest.approx(package_alpha(kept, "ABCDE"))
    (gap,) = results(findings.gap_controls, "annotators")
    assert (gap.first, gap.second) == loop_rates(loop_events(kept))
    other = three_annotators(findings.study.selection, seed=1)
    assert other.annotations.annotator.tolist() != panel.annotations.annotator.tolist()


def test_contested_gap_and_its_interval(findings, clips):
    events, gap = loop_events(clips), findings.contested_gap
    assert (gap.first, gap.second) == loop_rates(events)
    gaps = []
    for counts in resample_counts(len(clips)):
        first, second = loop_rates([e for e in events for _ in range(counts[e["clip"]])])
        gaps.append(first.value - second.value)
    if min(gap.first.total - gap.first.count, gap.second.total - gap.second.count) >= 5:
        by_clip = (loop_rates([e for e in events if e["clip"] == c]) for c in range(len(clips)))
        sizes = np.transpose([(first.total, second.total) for first, second in by_clip])
        ends = np.quantile(gaps, [0.025, 0.975])
        assert gap.gap.interval == oracle.widened(gap.gap.value, ends, *sizes)
    wilson = scipy_stats.binomtest(gap.first.count, gap.first.total).proportion_ci(method="wilson")
    assert gap.first.wilson == pytest.approx(tuple(wilson))


def test_controls_of_the_gap(findings, clips):
    def rates(kind):
        return [(gap.first, gap.second) for gap in results(findings.gap_controls, kind)]

    events = [event for event in loop_events(clips) if event["intensity"]]
    assert rates("duration") == list(map(loop_rates, quartiles(events)))
    assert rates("matcher") == [loop_rates(loop_events(clips, m)) for m in ("iou", "midpoint")]
    agreed = [e for e in events if len({m[2].get("intensity") for m in e["marks"]} - {None}) == 1]
    assert rates("unanimous") == [loop_rates(agreed)]


def test_controls_of_the_spread(findings, clips):
    def check(found, events):
        onsets, offsets = loop_spreads(events, 0), loop_spreads(events, 1)
        assert (found.n, found.onset) == (len(onsets), pytest.approx(mean(onsets)))
        assert found.ratio.value == pytest.approx(mean(offsets) / mean(onsets))

    events, controls = loop_events(clips), findings.spread_controls
    for found, value in zip(results(controls, "attribute"), GROUPS.values(), strict=True):
        check(found, [event for event in events if event["intensity"] == value])
    for found, matcher in zip(results(controls, "matcher"), ("iou", "midpoint"), strict=True):
        check(found, loop_events(clips, matcher))


def test_filters_reach_the_controls_that_match_afresh(records, clips):
    study = Study(build_corpus(records), matcher="iou", events_where={"intensity": "Chuckle"})
    controls = {control.name: control.result for control in Findings(study).spread_controls}
    for matcher in ("overlap", "midpoint"):
        chuckles = [e for e in loop_events(clips, matcher) if e["intensity"] == "Chuckle"]
        assert controls[f"Matcher: {matcher}"].onset == pytest.approx(
            mean(loop_spreads(chuckles, 0))
        )
    unfiltered = results(Findings(study.but(events_where={})).spread_controls, "annotators")[0]
    assert controls["Three annotators a clip"].n < unfiltered.n


def test_spread_by_group(findings, clips):
    events = [e for e in loop_events(clips) if e["intensity"] and len(e["marks"]) > 1]
    for control, own in zip(findings.spread_gaps, [events, *quartiles(events)], strict=True):
        first, second = (
            np.round(loop_spreads([e for e in own if e["intensity"] == value], 1), 9)
            for value in GROUPS.values()
        )
        found = control.result
        assert (found.n_first, found.n_second) == (len(first), len(second))
        if len(first) and len(second):
            assert found.offset.ratio.value == pytest.approx(first.mean() / second.mean())
        if min(len(first), len(second)) > 8:
            expected = scipy_stats.mannwhitneyu(first, second).pvalue
            assert found.offset.mann_whitney_p == pytest.approx(expected)


def test_profiles(findings, clips):
    for who, profile in findings.profiles.items():
        seen = [(d, marks) for d, marks in clips if who in marks and any(marks.values())]
        own = [mark for _, marks in seen for mark in marks[who]]
        scores = []
        for duration, marks in seen:
            others = [oracle.frames(m, duration) for name, m in marks.items() if name != who]
            most = [int(share > 0.5) for share in np.mean(others, axis=0)]
            scores.append(oracle.frame_f1(oracle.frames(marks[who], duration), most))
        assert profile.f1_against_peers.value == pytest.approx(mean(scores))
        assert profile.found == Rate(sum(bool(marks[who]) for _, marks in seen), len(seen))
        assert profile.marks_per_clip == pytest.approx(len(own) / len(seen))
        chuckles = [mark[2]["intensity"] == "Chuckle" for mark in own if "intensity" in mark[2]]
        assert profile.shares["intensity"]["Chuckle"] == pytest.approx(mean(chuckles))


def test_biases(findings, clips):
    late = defaultdict(list)
    for marks in (event["marks"] for event in loop_events(clips) if len(event["marks"]) > 1):
        for own in marks:
            others = [mark for mark in marks if mark is not own]
            late[own[3]].append([own[side] - median(m[side] for m in others) for side in (0, 1)])
    for who, bias in findings.biases.items():
        assert bias.n == len(late[who])
        assert [bias.onset.value, bias.offset.value] == pytest.approx(np.mean(late[who], axis=0))


def test_alpha_without_each_person(findings, clips):
    for who, without in findings.alpha_without.items():
        expected = package_alpha(clips, "ABCDE".replace(who, ""))
        assert without.krippendorff_alpha == pytest.approx(expected)
        assert without.change.value == pytest.approx(
            expected - findings.study.krippendorff_alpha.value
        )


def test_pairs(findings, clips):
    pairs = findings.pairs
    assert len(pairs) == 10
    for row in range(len(pairs)):
        one, other = "ABCDE"[pairs.first[row]], "ABCDE"[pairs.second[row]]
        shared = [(duration, marks) for duration, marks in clips if {one, other} <= set(marks)]
        scores = [
            oracle.frame_f1(oracle.frames(marks[one], d), oracle.frames(marks[other], d))
            for d, marks in shared
            if any(marks.values())
        ]
        assert (pairs.clips[row], pairs.frame_f1[row]) == (len(shared), pytest.approx(mean(scores)))
        assert pairs.krippendorff_alpha[row] == pytest.approx(package_alpha(shared, one + other))


def test_teams_and_groups():
    seen = [("a", "AB"), ("b", "BC"), ("c", "BC"), ("d", "DE")]
    selection = Study(corpus(*(clip(n, 5, **dict.fromkeys(who, ())) for n, who in seen))).selection
    found = [(team.annotators, team.clips) for team in teams(selection)]
    assert found == [((1, 2), [1, 2]), ((0, 1), [0]), ((3, 4), [3])]
    assert separate_groups(selection) == 2


def test_each_label_equals_a_study_of_it(records):
    for number, mark in enumerate(
        m for r in records for own in r["annotations"].values() for m in own
    ):
        mark["label"] = ("all", "dog", "dog", ["car", "dog"])[number % 4]
    chosen = {"frame": 0.2, "matcher": "iou", "events_where": {"intensity": "Laughter"}}
    study = Study(build_corpus(records), label="car", clips_where={"split": "test"}, **chosen)
    labels = Findings(study).labels
    assert next(iter(labels)) == "dog"
    for name in ("all", "car", "dog"):
        alone, found = study.but(label=name.upper()), labels[name]
        assert found.krippendorff_alpha == alone.krippendorff_alpha
        assert (found.contested, found.spread) == (alone.contested_rate, alone.spread)


@pytest.fixture(scope="module")
def simulated():
    return Findings(Study(simulate().corpus))


def design(events):
    """The covariates as scikit-learn takes them."""
    table = events.to_frame()
    position = (table.onset + table.offset) / 2 / events.selection.durations[events.clip]
    numbers = scipy_stats.zscore(np.column_stack([np.log(table.offset - table.onset), position]))
    return np.column_stack([numbers, table.speaker == "Speaker", table.source == "Both"]), table


def fitted(features, outcome):
    return LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(features, outcome)


def held_out_auc(features, outcome, folds):
    return mean(
        roc_auc_score(
            outcome[held], fitted(features[~held], outcome[~held]).decision_function(features[held])
        )
        for held in (folds == fold for fold in range(5))
    )


def test_model_against_scikit_learn(simulated):
    events, model = simulated.study.events, simulated.model
    covariates, table = design(events)
    features, folds = (
        np.column_stack([covariates, table.intensity == "Chuckle"]),
        clip_folds(events.clip),
    )
    assert table.assign(fold=folds).groupby("clip").fold.nunique().max() == 1
    weights = fitted(features, events.contested).coef_[0]
    assert model.effect.odds_ratio.value == pytest.approx(np.exp(weights[-1]))
    doublings = np.log2(events.duration).std()
    assert model.covariates[0].odds_ratio.value == pytest.approx(np.exp(weights[0] / doublings))
    assert model.auc == pytest.approx(held_out_auc(features, events.contested, folds))
    assert model.auc_without == pytest.approx(held_out_auc(covariates, events.contested, folds))


def test_odds_interval_is_near_that_of_resampling_clips(simulated):
    events = simulated.study.events
    covariates, table = design(events)
    features = np.column_stack([covariates, table.intensity == "Chuckle"])
    draws = (np.repeat(np.arange(len(events)), c[events.clip]) for c in resample_counts(672)[:150])
    logs = [fitted(features[rows], events.contested[rows]).coef_[0, -1] for rows in draws]
    low, high = np.log(simulated.model.effect.odds_ratio.interval)
    assert (high - low) / 2 == pytest.approx(1.96 * np.std(logs), rel=0.15)


def test_a_measurement_stands_in_for_the_attribute(simulated):
    events = simulated.study.events
    noise = np.random.default_rng(0).normal(size=len(events))
    measured = np.where(events.clip % 3, 1e-4 * (noise - events.contested), np.nan)
    found = stand_in_model(events, simulated.contrast, measured, name="Loudness")
    subset, known = events.take(np.isfinite(measured)), measured[np.isfinite(measured)]
    features = np.column_stack([design(subset)[0], scipy_stats.zscore(known)])
    expected = held_out_auc(features, subset.contested, clip_folds(subset.clip))
    assert found.by_feature.auc == pytest.approx(expected)
    assert found.by_feature.contested.total == found.by_attribute.contested.total == len(subset)
    assert found.by_feature.auc > found.by_feature.auc_without == found.by_attribute.auc_without
