"""The ranking experiment: against plain loops, on planted effects, and on a real corpus."""

import json
from itertools import pairwise
from statistics import mean

import numpy as np
import pytest

from laughviz import LaughvizError, Predictions, Study, load_corpus, simulate
from laughviz.base import limits
from laughviz.scoring.jitter import ANNOTATOR, CONSENSUS, damaged, experiment
from laughviz.scoring.swing import human_swings
from laughviz.sections.ranking import (
    budget_sentence,
    ranking_notes,
    ranking_sentence,
    sliver_sentence,
)
from tests.scoring import oracle
from tests.stats import oracle as core
from tests.support import clip, corpus, run, shared


def systems(setup, repeat):
    """One seed's intervals by tier and clip, and each clip's annotators in their random order."""
    comparison, place = damaged(setup, repeat)
    track, clips = comparison.track, len(setup.clips)
    spans = [
        [(track.start[row], track.end[row]) for row in track.of_trial(trial)]
        for trial in range(len(comparison.panel.clip))
    ]
    queues = [np.argsort(place[comparison.panel.trial == trial]) for trial in range(clips)]
    return [spans[first : first + clips] for first in range(0, len(spans), clips)], queues


def alike(clips=40, people="ABC"):
    marks = {person: [(3, 6)] for person in people}
    return corpus(*(clip(str(n), 10, **marks) for n in range(clips)))


@pytest.mark.parametrize(("seed", "source"), [(0, CONSENSUS), (1, CONSENSUS), (2, ANNOTATOR)])
def test_every_rule_against_loops(seed, source):
    records = core.random_records(seed, clips=16)
    study, clips = Study(core.build_corpus(records), miscoverage=0.3), core.cleaned_clips(records)
    found = study.ranking(source, tiers=(0.1, 0.3, 0.9), seeds=2, weight=0.25)
    setup = experiment(study.all_events, source, found.design.tiers, 0.1, 0, None)
    least = (lambda people: len(people) // 2 + 1) if source == CONSENSUS else (lambda _: 1)
    assert setup.clips.tolist() == [
        row
        for row, (_, people) in enumerate(clips)
        if any(len(event) >= least(people) for event in core.events(people))
    ]

    def scores(track, references, duration):
        f1s = oracle.frame_f1s(track, references, duration)
        soft = oracle.soft_iou(track, references, duration)
        band = oracle.band_score(track, references, study.bands)
        rules = {"single": f1s[0], "multi": mean(f1s), "soft_iou": soft, "band": band}
        budgets = {
            size: oracle.soft_iou(
                track, references[: None if size == "all" else int(size)], duration
            )
            for size in found.budget.curve
            if len(references) >= found.budget.panel
        }
        balanced = (soft + oracle.band_f1(track, references, study.bands)) / 2
        return rules | {"full": 0.75 * soft + 0.25 * band, "balanced": balanced} | budgets

    leads = {name: [[], []] for name in [*found.rules, *found.budget.curve]}
    for repeat in range(2):
        tiers, queues = systems(setup, repeat)
        for place, (row, queue) in enumerate(zip(setup.clips, queues, strict=True)):
            duration, people = clips[row]
            references = [list(people.values())[seat] for seat in queue]
            by_tier = [scores(tier[place], references, duration) for tier in tiers]
            for better, worse in pairwise(by_tier):
                for name in better:
                    leads[name][repeat].append(better[name] - worse[name])
    accuracies = {name: rule.accuracy for name, rule in found.rules.items()} | found.budget.curve
    for name, accuracy in accuracies.items():
        by_seed = (np.array(leads[name]) > 1e-9).mean(axis=1)
        assert accuracy.value == pytest.approx(by_seed.mean())
        assert accuracy.seed_range == pytest.approx((by_seed.min(), by_seed.max()))
    for name, rule in found.rules.items():
        assert rule.ties.count == np.count_nonzero(np.abs(leads[name]) <= 1e-9)
        assert rule.ties.total == found.trials
        assert rule.gain.value == pytest.approx(rule.accuracy.value - found.accuracy["single"])
    assert found.by_weight[0.25].value == found.accuracy["full"]


def test_noise_has_each_tiers_size_and_is_independent():
    setup = experiment(Study(alike(600)).all_events, CONSENSUS, (0.1, 0.4), 0.1, 0, None)
    noise = (np.array(systems(setup, 0)[0])[:, :, 0] - [3, 6]).transpose(0, 2, 1).reshape(4, -1)
    assert noise.std(axis=1) == pytest.approx([0.1, 0.1, 0.4, 0.4], rel=0.1)
    assert np.abs(np.corrcoef(noise) - np.eye(4)).max() < 0.15


def test_each_source_is_what_gets_jittered():
    study = Study(corpus(clip("a", 9, A=[(1, 2), (7, 8)], B=[(1, 4)], C=[])))
    system = study.system(Predictions.from_rows([("a", 5, 6)]))

    def unjittered(source):
        setup = experiment(study.all_events, source, (0.0, 1.0), 0.1, 0, None)
        return {tuple(systems(setup, repeat)[0][0][0]) for repeat in range(12)}

    assert unjittered(CONSENSUS) == {((1, 3),)}
    assert unjittered(ANNOTATOR) == {((1, 2), (7, 8)), ((1, 4),)}
    assert unjittered(system) == {((5, 6),)}


def test_more_tiers_or_seeds_leave_the_others_as_they_were():
    study = Study(simulate(clips=60).corpus)
    few, more = study.ranking(tiers=[0.4, 0.2], seeds=1), study.ranking(seeds=1)
    assert few.rules["single"].by_pair == more.rules["single"].by_pair[1:2]
    low, high = study.ranking(seeds=3).rules["multi"].accuracy.seed_range
    assert low <= more.accuracy["multi"] <= high
    assert Study(simulate(clips=60).corpus).ranking(seeds=1) == more
    assert study.but(seed=1).ranking(seeds=1) != more


def test_disagreement_makes_a_single_reference_less_reliable():
    found = Study(simulate(clips=200).corpus).ranking()
    assert found.rules["soft_iou"].gain.interval[0] > 0.05
    assert ranking_sentence(found).startswith("A single reference is less reliable")
    assert found.budget.curve["1"].value < found.budget.curve["all"].value
    assert all(
        list(rule.mean_scores) == sorted(rule.mean_scores)[::-1] for rule in found.rules.values()
    )
    assert "does not game" in sliver_sentence(found)


def test_without_disagreement_one_annotator_is_enough():
    found = Study(alike()).ranking()
    assert found.accuracy["single"] == found.accuracy["multi"] == found.accuracy["soft_iou"]
    assert "not clearly less reliable" in ranking_sentence(found)
    assert "add nothing" in budget_sentence(found)


def test_a_sliver_games_the_score_where_events_are_slivers():
    marks = {person: [(3, 3.2)] for person in "ABC"}
    found = Study(corpus(*(clip(str(n), 9, **marks) for n in range(9)))).ranking()
    assert found.sliver["full"] == 1
    assert "games the full score here" in sliver_sentence(found)


def test_tiers_too_small_for_the_events_are_explained():
    long = corpus(*(clip(str(n), 300, A=[(9, 290)], B=[(9, 290)]) for n in range(9)))
    assert "hardly differ" in " ".join(ranking_notes(Study(long).ranking()))
    assert "hardly differ" not in " ".join(ranking_notes(Study(alike()).ranking()))


def test_undefined_figures_are_none():
    nothing = Study(corpus(clip("a", 9, A=[(1, 2)], B=[]))).ranking()
    assert (nothing.clips, set(nothing.accuracy.values())) == (0, {None})
    no_band = Study(alike(clips=1)).ranking()
    assert (no_band.accuracy["full"], no_band.band_ties, no_band.by_weight) == (None, None, {})
    assert no_band.accuracy["multi"] is not None


def test_a_sample_stands_for_many_clips():
    found = Study(alike()).ranking(max_clips=10)
    assert (found.clips, found.eligible_clips, found.trials) == (10, 40, 150)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tiers": [0.1, 0.1]}, "different levels of jitter"),
        ({"tiers": [0.1, float("nan")]}, "in seconds"),
        ({"seeds": 0}, "seeds"),
        ({"weight": 2}, "weight"),
        ({"source": "median"}, "cannot be jittered"),
        ({"seeds": 100}, "the limit is 1,000"),
    ],
)
def test_bad_settings_are_refused(settings, message, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TRIALS", 1000)
    with pytest.raises(LaughvizError, match=message):
        Study(alike()).ranking(**settings)


def test_swings_by_eye():
    # A's frame F1 is 1 against B and 2/3 against C, whose own is 2/3 against both.
    marked = clip("a", 9, A=[(1, 2)], B=[(1, 2)], C=[(1, 3)])
    swings = human_swings(Study(corpus(marked, clip("b", 9, A=[], B=[], C=[]))).selection, 0.1)
    assert sorted(swings.pair_f1) == pytest.approx([2 / 3] * 4 + [1] * 2)
    assert swings.annotation.tolist() == [0, 1, 2]
    assert [*swings.lowest, *swings.highest] == pytest.approx([2 / 3] * 3 + [1, 1, 2 / 3])


def test_lared_agrees_with_figures_worked_out_independently():
    """Those are means over 40 seeds, which five seeds come within 0.025 of."""
    path = shared("corpora/lared.json")
    wanted = {"single": 0.550, "multi": 0.696, "soft_iou": 0.684, "full": 0.689}
    printed = json.loads(run("stats", path, "--ranking", "--json").stdout)["ranking"]
    assert {rule: printed["accuracy"][rule] for rule in wanted} == pytest.approx(wanted, abs=0.025)
    assert printed["band_ties"] == pytest.approx(0.877, abs=0.025)
    forty = Study(load_corpus(path)).ranking(seeds=40)
    assert {rule: forty.accuracy[rule] for rule in wanted} == pytest.approx(wanted, abs=0.01)
    assert forty.band_ties == pytest.approx(0.877, abs=0.01)
