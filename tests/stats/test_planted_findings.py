"""Planted effects are found, absent ones are not, and each sentence says which."""

import json
import re

import pytest

from laughviz import Findings, LaughvizError, Study, excerpt, findings_summary, stats_summary
from laughviz.cli.output import print_sections
from laughviz.sections import agreement, annotators, asymmetry, contested, odds, spread_gap
from laughviz.sections.catalog import findings_topics
from laughviz.sections.results import Results
from tests.stats import oracle
from tests.stats.planted import planted
from tests.support import clip, corpus, run, shared


def findings_sentence(found):
    return excerpt(found.study, "main-findings").sentences[0]


@pytest.fixture(scope="module")
def nothing():
    return planted()


def test_nothing_planted_nothing_found(nothing):
    sentence = findings_sentence(nothing)
    assert "Offsets are not clearly noisier than onsets" in sentence
    assert "does not clearly depend on intensity" in sentence
    assert nothing.study.spread.wilcoxon_p > 0.05
    assert nothing.model.auc == pytest.approx(0.5, abs=0.1)
    assert "do not clearly differ" in odds.model_sentence(nothing)
    assert "nobody stands out" in annotators.annotators_sentence(nothing)
    assert annotators.clock_sentence(nothing) is None


def test_false_findings_are_about_as_rare_as_the_intervals_promise():
    runs = [planted(seed, clips=50) for seed in range(40)]
    assert sum(found.contested_gap.gap.excludes_zero for found in runs) <= 5
    assert sum(found.study.spread.wilcoxon_p < 0.05 for found in runs) <= 5
    assert not any(bias.clock_offset for found in runs for bias in found.biases.values())
    assert not any(one.stands_out for found in runs for one in found.alpha_without.values())


@pytest.mark.parametrize(
    ("blur", "ratio", "words"),
    [((0.05, 0.1), 2, "as far apart on offsets as on"), ((0.1, 0.05), 0.5, "Onsets are noisier")],
)
def test_one_boundary_is_noisier(blur, ratio, words):
    found = planted(blur=blur)
    assert found.study.spread.ratio.value == pytest.approx(ratio, rel=0.1)
    assert (found.study.spread.wilcoxon_p < 1e-6) == (ratio > 1)
    assert words in findings_sentence(found)
    assert "holds in all 7 checks" in asymmetry.asymmetry_details(found)


@pytest.mark.parametrize(("miss", "first"), [((0.35, 0.05), "faint"), ((0.05, 0.35), "loud")])
def test_one_group_is_contested_under_every_control(miss, first):
    found = planted(miss=miss)
    assert found.contested_gap.gap.value == pytest.approx(0.95**4 - 0.65**4, abs=0.1)
    assert f"Events whose intensity is {first} are contested" in findings_sentence(found)
    assert "holds in all 10 checks" in contested.controls_sentence(found)
    assert found.model.auc > 0.75 > 0.6 > found.model.auc_without
    assert found.model.effect.odds_ratio.interval[0] > 5


def test_a_gap_that_duration_makes_shrinks_under_its_control():
    found = planted(clips=400, faint_seconds=1, miss_by_length=True)
    gaps = [c.result for c in found.gap_controls if c.kind == "duration" and not c.result.too_few]
    assert found.contested_gap.gap.interval[0] > 0.25
    assert gaps
    assert all(abs(gap.gap.value) < 0.2 for gap in gaps)
    assert found.model.auc == pytest.approx(found.model.auc_without, abs=0.02)


def test_one_group_is_fuzzier(nothing):
    found = Findings(planted(faint_blur=2).study, first="faint")
    assert found.spread_gaps[0].result.offset.ratio.value == pytest.approx(2, rel=0.15)
    assert "faint is clearly wider in all 4" in spread_gap.spread_gap_sentence(found)
    assert nothing.spread_gaps[0].result.offset.mann_whitney_p > 0.05


@pytest.mark.parametrize(
    ("people", "shifts"),
    [("ABC", {"B": 0.4}), ("ABCD", {"A": -0.3}), ("ABCDEF", {"A": 0.5, "D": -0.25})],
)
def test_a_clock_offset_is_laid_at_the_right_door(people, shifts):
    found = planted(people=people, shifts=shifts)
    named = {name: bias.clock_offset for name, bias in found.biases.items() if bias.clock_offset}
    assert named == pytest.approx(shifts, abs=0.05)
    assert "likely a clock offset" in annotators.annotators_sentence(found)


def test_of_two_annotators_either_clock_may_be_wrong():
    sentence = annotators.annotators_sentence(planted(people="AB", shifts={"A": -0.3}))
    assert "neither can be the outlier" in sentence
    assert "for B (0.3" in sentence
    assert "either clock" in sentence


@pytest.mark.parametrize("shift", [(0, 0.4), (-0.3, 0.3)])
def test_a_habit_at_one_end_is_a_bias_and_no_clock_offset(shift):
    found = planted(shifts={"C": shift})
    assert found.biases["C"].offset.value == pytest.approx(shift[1], abs=0.03)
    assert annotators.clock_sentence(found) is None
    assert "that of C" in annotators.bias_sentence(found)


def test_a_careless_annotator_stands_out():
    sentence = annotators.annotators_sentence(planted(careless="D"))
    assert sentence.startswith("Of 4 annotators, D agrees clearly less with the others")


def marked(kind, markers, count):
    """Clips of two annotators with one event, which one or both mark."""
    mark = [(1, 2, {"kind": kind})]
    return [clip(f"{kind}{markers}{n}", 9, A=mark, B=mark * (markers - 1)) for n in range(count)]


def test_all_of_a_small_group_is_no_proof_of_a_gap():
    study = Study(corpus(*marked("x", 1, 25), *marked("y", 1, 290), *marked("y", 2, 10)))
    gap = Findings(study).contested_gap
    assert (gap.first.value, gap.second.count) == (1, 290)
    assert gap.gap.interval[0] == pytest.approx(-0.101, abs=0.001)


def test_a_group_of_few_events_gets_no_odds_ratio():
    found = Findings(Study(corpus(*marked("x", 1, 9), *marked("y", 1, 30), *marked("y", 2, 30))))
    assert (found.model.auc, found.model.effect) == (0.5, None)
    assert "It leaves out kind" in odds.model_sentence(found)


def test_choosing_the_groups():
    study = Study(corpus(*marked("x", 2, 3), *marked("y", 1, 2), *marked("z", 2, 1)))
    assert Findings(study).contrast.names == ("y or z", "x")
    assert Findings(study, first="Z").contrast.names == ("z", "x or y")
    assert Findings(study, second=["x", "y"]).contrast.names == ("z", "x or y")
    assert Findings(study, first="x", second="y").model.contested.total == 5
    assert Findings(study, first=["x", "y", "z"]).contrast is None
    assert Findings(study.but(events_where={"kind": "x"})).contrast is None
    assert "too few events" in contested.contested_sentence(Findings(study))
    with pytest.raises(LaughvizError, match="'x' is in both"):
        _ = Findings(study, first="x", second="X").contrast
    with pytest.raises(LaughvizError, match="No kind is 'w'"):
        _ = Findings(study, first="w").contrast


@pytest.mark.parametrize(
    ("one", "other", "words"),
    [
        ([(1, 2)], [(1.7, 2.7)], "Marks are rare: they cover 1.0%"),
        ([(0, 99)], [(1, 100)], "Marks are nearly everywhere"),
        ([(1, 40), (50.01, 50.03)], [(1, 40)], "That is so for 12 of 36"),
    ],
)
def test_a_surprising_alpha_is_explained(one, other, words):
    study = Study(corpus(*(clip(str(n), 100, A=one, B=other) for n in range(12))))
    (caveat,) = agreement.alpha_caveats(study)
    assert words in caveat


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ((0, 5), "at or above the 0.80"),
        ((0, 3.6), "enough for tentative"),
        ((0, 2), "below the 0.667"),
    ],
)
def test_alpha_is_read_by_the_rule_of_thumb(other, words):
    assert words in agreement.agreement_sentence(
        Study(corpus(clip("a", 10, A=[(0, 5)], B=[other])))
    )


@pytest.mark.parametrize("seed", range(30))
def test_tiny_corpora_give_json_and_words_without_nan(seed, capsys):
    tiny = oracle.random_corpus(seed, clips=1 + seed % 3, people="ABCD"[: 1 + seed % 4])
    study = Study(tiny, min_annotators=1 + seed % 2)
    summary = findings_summary(Findings(study)) | {"gap": stats_summary(study)["contested_gap"]}
    assert json.loads(json.dumps(summary, allow_nan=False)) == summary
    results = Results.of(study)
    print_sections(study, [each for topic in findings_topics() for each in topic.in_print(results)])
    assert not re.search(r"\b(nan|None|inf)\b", capsys.readouterr().out)


def test_the_command_on_lared():
    path = shared("corpora/lared.json")
    plain = json.loads(run("stats", path, "--json").stdout)
    full = json.loads(run("stats", path, "--json", "--findings").stdout)
    assert full == plain | {key: full[key] for key in ("findings", "reliability")}
    gap, rates = plain["contested_gap"], plain["contested_rate_by"]["intensity"]
    assert (gap["first_values"], gap["second_values"]) == (["Chuckle"], ["Laughter"])
    assert gap["gap"] == pytest.approx(rates["Chuckle"] - rates["Laughter"])
    assert 0 < gap["gap_ci"][0] < gap["gap"] < gap["gap_ci"][1]
    assert plain["spread"]["wilcoxon_p"] < 1e-9
    assert len(full["findings"]["annotators"]) == 34
    printed = run("stats", path, "--findings").stdout
    assert f"AUC of {full['findings']['model']['auc']:.3f}" in printed
    assert "W10, W14 and W25 marked nothing at all" in printed
