"""Labels, subjects, coded time and reference tracks, on timelines small enough to check by eye."""

import json
from statistics import mean

import pytest

import laughviz
from laughviz import LaughvizError, Predictions, Study, build_corpus, score_summary
from laughviz.scoring.breakdown import breakdown
from laughviz.scoring.leaderboard import difference, standing
from laughviz.scoring.mistakes import attribute_miss_gaps, mistakes
from laughviz.scoring.protocol import AVERAGED
from laughviz.sections.leaderboard import leaderboard_chart, leaderboard_sentence
from laughviz.sections.mistakes import MistakeList
from laughviz.sections.results import Results
from laughviz.stats.rates import Rate
from tests.scoring import oracle
from tests.stats import oracle as core
from tests.support import clip, corpus, run

DOG, CAT = (1, 3, {"label": "dog"}), (10, 12, {"label": "cat"})
PETS = corpus(*(clip(name, 20, A=[DOG, CAT], B=[DOG, CAT]) for name in "abc"))


def everywhere(*rows, clips="abc"):
    """Each row is (start, end[, label[, subject]])."""
    return Predictions.from_rows((c, *row[:2], None, *row[2:]) for c in clips for row in rows)


def test_a_prediction_counts_for_its_own_label():
    right, swapped = (
        everywhere((1, 3, "Dog"), (10, 12, "cat")),
        everywhere((1, 3, "cat"), (10, 12, "dog")),
    )
    assert Study(PETS).score(right).system.balanced_score == 1
    wrong = Study(PETS).score(swapped).system
    assert (wrong.balanced_score, wrong.events[0.3].f1, wrong.segment_f1) == (0, 0, 0)
    assert (wrong.miss_rate["all"], wrong.precision) == (Rate(6, 6), Rate(0, 6))
    assert wrong.false_alarms_per_minute == 6
    assert Study(PETS, label="dog").score(right).system.soft_iou == 1
    assert Study(PETS, label="dog").score(swapped).system.soft_iou == 0


@pytest.mark.parametrize("marked_only", [False, True])
def test_pooled_labels_give_the_mean_of_each_labels_scores(marked_only):
    layers = {name: core.random_records(seed, clips=30) for seed, name in enumerate(("dog", "cat"))}
    records = [
        clip(
            dogs["name"],
            20,
            **{
                who: [
                    (m["start"], m["end"], {"label": name})
                    for name, own in (("dog", dogs), ("cat", cats))
                    for m in [*own["annotations"].values(), [], [], []][seat]
                ]
                for seat, who in enumerate("ABC")
            },
        )
        for dogs, cats in zip(*layers.values(), strict=True)
    ]
    predictions = Predictions.from_rows(
        (*row, name)
        for name, own in layers.items()
        for row in oracle.random_predictions(own, 0).rows()
    )
    study = Study(corpus(*records), label="all", miscoverage=0.3)
    assert all(study.but(label=name).bands.finite for name in layers)
    card = study.score(predictions, marked_only=marked_only)
    each = [study.but(label=name).score(predictions, marked_only=marked_only) for name in layers]
    for who in ("system", "human"):
        whole, parts = getattr(card, who), [getattr(own, who) for own in each]
        for key in AVERAGED:
            assert getattr(whole, key) == pytest.approx(mean(getattr(own, key) for own in parts))
        assert whole.events[0.3].f1 == pytest.approx(mean(own.events[0.3].f1 for own in parts))
    row = standing(study.scorer({"x": predictions}), "x", marked_only=marked_only)
    assert row.scores["balanced_score"].value == pytest.approx(card.system.balanced_score)
    assert row.scores["collar_f1"].value == pytest.approx(card.system.collar_f1)


def test_a_rare_label_takes_the_pooled_band_and_stays_in_the_mean():
    study = Study(
        corpus(*(clip(n, 20, A=[DOG], B=[DOG]) for n in "abcde"), clip("f", 20, A=[CAT], B=[CAT]))
    )
    assert not study.but(label="cat").bands.finite
    card = study.score(everywhere((1, 3, "dog"), clips="abcde"), marked_only=True)
    assert card.system.balanced_score == 0.5


def test_a_system_without_labels_is_not_ranked_beside_one_with_them():
    systems = {
        "plain": everywhere((1, 3), (10, 12)),
        "half": everywhere((1, 3, "dog"), (10, 12, "dog")),
    }
    board = Study(PETS).leaderboard(systems)
    assert [(row.name, row.rank) for row in board.systems] == [("half", 1), ("plain", None)]
    assert board.systems[1].scores["balanced_score"].value == 1
    assert board.differences[0].scores["balanced_score"].value == 0
    scorer = Study(PETS).scorer(systems)
    assert "with labels and subjects pooled" in leaderboard_sentence(scorer, board)
    assert "plain" not in str(leaderboard_chart(scorer, board).draw().to_dict())


def test_labels_that_the_corpus_lacks_are_counted_or_refused():
    scorer = Study(PETS).scorer({"x": everywhere((1, 3, "dog"), (5, 6, "owl"))})
    assert score_summary(Study(PETS), scorer)["systems"]["x"]["predictions_with_other_labels"] == 3
    with pytest.raises(LaughvizError, match=r"'owl'.* no name in common"):
        Study(PETS).score(everywhere((5, 6, "owl")))
    plain = Study(corpus(clip("a", 9, A=[(5, 6)], B=[(5, 6)])))
    assert plain.score(everywhere((5, 6, "owl"))).system.soft_iou == 1


def test_mistakes_and_filters_go_by_label():
    systems = {"x": everywhere((1, 3, "dog"), (10, 12, "dog"))}
    scorer = Study(PETS).scorer(systems)
    assert attribute_miss_gaps(scorer, "x", "label")["cat"].gap.value == 1
    assert breakdown(scorer).scores["x"]["2 to 4 s"].recall.value == 0.5
    *_, table = MistakeList(Results.of(Study(PETS), systems)).parts()
    assert [row[:4] for row in table.rows] == [(name, 10, 12, "cat") for name in "abc"]
    dogs = Study(PETS, events_where={"label": "dog"}).score(systems["x"]).system
    assert dogs.miss_rate["all"] == Rate(0, 3)


def test_labels_and_subjects_are_written_and_read(tmp_path):
    given = Predictions.from_rows([("a", 1, 2, 0.5, ["dog", "cat"], "Rex"), ("b", None, None)])
    laughviz.write_predictions(given, tmp_path / "x.csv")
    assert list(laughviz.load_predictions(tmp_path / "x.csv").rows(with_kinds=True)) == [
        ("a", 1, 2, 0.5, "dog", "Rex"),
        ("a", 1, 2, 0.5, "cat", "Rex"),
        ("b", *[None] * 5),
    ]


MOTHER, CHILD = (1, 4, {"subject": "mother"}), (3, 6, {"subject": "child"})
FAMILY = corpus(*(clip(name, 10, A=[MOTHER, CHILD], B=[MOTHER, CHILD]) for name in "abcde"))


@pytest.mark.parametrize(
    ("rows", "soft_iou", "event_f1"),
    [
        ([(1, 4, None, "Mother"), (3, 6, None, "child")], 1, 1),
        ([(1, 4, None, "child"), (3, 6, None, "mother")], 2 / 10, 0),
        ([(1, 4, None, "mother"), (3, 6, None, "father")], 3 / 9, 0.5),
        ([(1, 6)], 1, 1),
        ([(1, 4, None, "speaker 1"), (3, 6, None, "speaker 2")], 1, 1),
    ],
)
def test_subjects_are_apart_where_a_system_names_them(rows, soft_iou, event_f1):
    card = Study(FAMILY).score(everywhere(*rows, clips="abcde"))
    assert (card.system.soft_iou, card.system.events[0.3].f1) == pytest.approx((soft_iou, event_f1))
    assert (card.human.balanced_score, card.human.miss_rate["all"].count) == (1, 0)
    assert card.baselines["always on"].miss_rate["all"].count == 0
    assert card.baselines["surest event"].precision == Rate(5, 5)


def test_subjects_are_pooled_on_request():
    swapped = everywhere((1, 4, None, "child"), (3, 6, None, "mother"), clips="abcde")
    assert Study(FAMILY, subjects="pool").score(swapped).system.balanced_score == 1
    assert Study(FAMILY).ranking(swapped).clips == Study(FAMILY).ranking().clips == 5


def partly_coded(**coded):
    marks = [(1, 2), (5, 6), (9, 12), (15, 16)]
    return Study(corpus(*(clip(name, 20, A=marks, B=marks) | {"coded": coded} for name in "abc")))


def test_time_that_one_annotator_did_not_code_costs_nothing():
    scorer = partly_coded(B=[[0, 8]]).scorer({"x": everywhere((1, 2), (5, 6), (9, 12), (15, 16))})
    card = scorer.scorecard("x")
    for scores in (card.system, card.human):
        assert {getattr(scores, key) for key in AVERAGED if key != "swing"} == {1}
        assert (scores.events[0.7].f1, scores.false_alarms_per_minute) == (1, 0)
        assert scores.miss_rate["all"].count == 0
    assert {gap.value for gap in difference(scorer, "x", None).scores.values()} == {0}
    assert {
        score.f1.value for own in breakdown(scorer).scores.values() for score in own.values()
    } == {1}


def test_time_that_nobody_coded_is_not_scored():
    guesses = everywhere((1, 2), (3, 4), (5, 6), (9, 14), (18, 19))
    scorer = partly_coded(A=[[0, 10]], B=[[0, 10]]).scorer({"x": guesses})
    scores = scorer.scorecard("x").system
    assert (scores.soft_iou, scores.band_f1) == pytest.approx((3 / 4, 6 / 7))
    assert scores.false_alarms_per_minute == 6
    assert scorer.systems["x"].track.start[mistakes(scorer, "x").false_alarms].tolist() == [3] * 3


GOLD = [
    clip(name, 10, A=[(1, 3)], B=[(1, 3), (7, 8)])
    | {"references": {"gold": [{"start": 1, "end": 3}]} if name != "e" else {}}
    for name in "abcde"
]


def test_against_a_reference_track():
    study, guesses = Study(build_corpus(GOLD)), everywhere((1, 3), clips="abcde")
    card = study.score(guesses, reference="gold")
    assert (card.system.clips, card.system.balanced_score) == (4, 1)
    assert study.score(guesses).system.balanced_score < 1
    # A is the reference's equal, and B has one false alarm on each clip.
    assert (card.human.soft_iou, card.human.band_f1) == pytest.approx((5 / 6, 5 / 6))
    assert (card.human.false_alarms_per_minute, card.human.miss_rate["all"]) == (3, Rate(0, 8))
    (gap,) = study.leaderboard({"x": guesses}, reference="gold").differences
    assert gap.scores["balanced_score"].value == pytest.approx(1 / 6)


def test_the_commands_score_against_a_reference(tmp_path):
    laughviz.write_corpus(build_corpus(GOLD), tmp_path / "c.json")
    laughviz.write_predictions(everywhere((1, 3), clips="abcde"), tmp_path / "x.csv")
    given = tmp_path / "c.json", "--predictions", tmp_path / "x.csv", "--against"
    own = json.loads(run("score", *given, "gold", "--json", "--by-length").stdout)["systems"]["x"]
    assert (own["against"], own["balanced_score"], own["collar_f1"]) == ("gold", 1, 1)
    run("report", *given, "gold", "--out", tmp_path / "r.html")
    assert "against the reference “gold”" in (tmp_path / "r.html").read_text()
    assert "Choose from 'gold'" in run("score", *given, "silver", code=2).stderr
