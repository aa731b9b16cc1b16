"""Each kind of damage by eye, and that neither damage nor a baseline raises the balanced score."""

import json
from dataclasses import astuple

import numpy as np
import pytest

from laughviz import Predictions, Study, load_corpus, simulate
from laughviz.scoring.baselines import consensus
from laughviz.scoring.damage import DAMAGES
from laughviz.sections.damage import damage_sentence
from tests.support import clip, corpus, run, shared

CORPORA = {
    "simulated": lambda: Study(simulate(clips=150).corpus),
    "gillick": lambda: Study(load_corpus(shared("corpora/gillick.json"))),
    "lared": lambda: Study(load_corpus(shared("corpora/lared.json"))),
}


@pytest.fixture(scope="module", params=CORPORA)
def study(request):
    return CORPORA[request.param]()


@pytest.mark.parametrize("source", ["consensus", "annotator"])
def test_more_damage_never_raises_the_balanced_score(study, source):
    found = study.damage_trials(source, seeds=2)
    assert set(found) == set(DAMAGES)
    for kind, result in found.items():
        assert (np.diff(result.rules["balanced"].mean_scores) < 0).all(), kind
    assert damage_sentence(found).startswith("Every kind of damage lowers the balanced score.")


@pytest.mark.parametrize("marked_only", [False, True])
def test_no_baseline_beats_the_whole_consensus(study, marked_only):
    """Where a minority marked something, silence scores 0, so the clip's surest event is added."""
    agreed, names = consensus(study.events), study.selection.clips.names
    surest = study.scorer({}).baselines["surest event"].track
    rows = [
        (names[row], start, end)
        for own in ((agreed.clip, agreed.onset, agreed.offset), astuple(surest)[:3])
        for row, start, end in zip(*own, strict=True)
    ]
    card = study.score(Predictions.from_rows(rows), marked_only=marked_only)
    # On lared the surest event is the whole consensus, so it can tie.
    assert card.baselines["sliver"].balanced_score < card.system.balanced_score
    for name, scores in card.baselines.items():
        assert scores.balanced_score <= card.system.balanced_score, name


def test_each_kind_by_eye():
    marks = [(start, start + 4) for start in range(100, 1000, 100)]
    study = Study(corpus(*(clip(str(n), 5000, A=marks, B=marks) for n in range(30))))
    found = study.damage_trials(tiers=(1, 2))

    def means(kind, rule):
        return pytest.approx(found[kind].rules[rule].mean_scores, abs=0.03)

    assert means("misses", "soft_iou") == [1, 0.75, 0.5, 0.25]
    assert means("false_alarms", "soft_iou") == [1, 4 / 4.2, 4 / 4.4, 4 / 4.8]
    assert means("false_alarms", "band") == means("fragments", "soft_iou").expected == (1, 1, 1, 1)
    assert means("shift", "soft_iou") == [1, 3 / 5, 2 / 6]
    assert found["fragments"].rules["soft_iou"].ties == 1
    assert "weakest on false alarms" in damage_sentence(found)


def test_the_command_gives_every_kind(tmp_path):
    run("simulate", "--out", tmp_path, "--clips", 30)
    printed = json.loads(run("stats", tmp_path / "corpus.json", "--seeds", 1, "--json").stdout)
    misses = printed["ranking"]["damage"]["misses"]
    assert misses["amounts"] == [0, 0.25, 0.5, 0.75]
    assert misses["rules"]["balanced"]["loss"] > misses["rules"]["full"]["loss"] > 0
