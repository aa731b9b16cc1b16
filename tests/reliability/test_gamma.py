"""Mathet's γ against every possible alignment, and against pygamma-agreement."""

from itertools import combinations

import numpy as np
import pytest

from laughviz import LaughvizError, Study, build_corpus, excerpt, load_corpus
from laughviz.base import limits
from laughviz.stats.reliability.coding import coding_of
from laughviz.stats.reliability.gamma import gamma, observed_disorders
from tests.reliability import oracle
from tests.support import clip, shared

# From pygamma-agreement 0.5.9: the best alignment under CombinedCategoricalDissimilarity().
RECORDED = {
    "lared": {"002043005f": 0.0803089, "00bcb7cfe7": 0.7397385, "017d69fa13": 1.4268858},
    "rearing": {"OFT_11": 0.3498669, "OFT_12": 0.3805365},
}


def coding(records):
    return coding_of(Study(build_corpus(records, version=2), label="all").selection)


def tangled(random, people, marks):
    annotations = {f"p{person}": [] for person in range(people)}
    for _ in range(marks):
        own = annotations[f"p{random.integers(people)}"]
        start = (own[-1]["end"] if own else 0) + random.exponential(1)
        end, label = start + 0.1 + random.exponential(1.5), str(random.choice(["a", "b"]))
        own.append({"start": round(start, 3), "end": round(end, 3), "label": label})
    return annotations


def test_disorder_is_that_of_the_best_of_all_alignments():
    random = np.random.default_rng(0)
    clips = [tangled(random, people, 7) for people in (2, 3, 4, 5) * 15]
    found = observed_disorders(
        coding([{"name": f"c{i:02}", "annotations": own} for i, own in enumerate(clips)])
    )
    assert found == pytest.approx(list(map(oracle.disorder, clips)))


def test_disorder_is_exact_where_half_groups_would_save_more():
    a, b = {"label": "a"}, {"label": "b"}
    record = clip(
        "c",
        A=[(0.115, 2.148, a), (2.657, 3.194, a)],
        B=[(0.722, 0.836, a)],
        C=[(1.145, 1.876, a)],
        D=[(1.08, 1.403, b), (3.604, 7.461, b), (7.871, 8.198, b)],
    )
    expected = oracle.disorder(record["annotations"])
    assert observed_disorders(coding([record])) == pytest.approx([expected])


def test_beyond_five_annotators_it_is_the_mean_over_pairs_and_says_so():
    marks = tangled(np.random.default_rng(1), 6, 9)
    pairs = [dict(pair) for pair in combinations(marks.items(), 2) if pair[0][1] or pair[1][1]]
    found = coding([{"name": "c", "annotations": marks}])
    assert gamma(found).observed_disorder == pytest.approx(
        np.mean(list(map(oracle.disorder, pairs)))
    )
    table = excerpt(Study(found.selection, label="all"), "reliability-table", gamma=True)
    assert "the mean over pairs of annotators" in table._repr_html_()


@pytest.mark.parametrize("name", RECORDED)
def test_disorder_equals_pygammas(name):
    selection = Study(load_corpus(shared(f"corpora/{name}.json"))).selection
    found = dict(zip(selection.clips.names, observed_disorders(coding_of(selection)), strict=True))
    assert {key: found[key] for key in RECORDED[name]} == pytest.approx(RECORDED[name], abs=1e-6)


def test_gamma_is_one_for_the_same_marks_and_near_zero_for_unrelated_ones():
    random = np.random.default_rng(0)

    def marks():
        return np.sort(random.uniform(0, 100, 30)).reshape(-1, 2).tolist()

    same = [clip(f"c{i}", 100, **dict.fromkeys("ABC", marks())) for i in range(3)]
    unrelated = [clip(f"c{i}", 100, A=marks(), B=marks()) for i in range(40)]
    assert gamma(coding(same)).gamma.value == pytest.approx(1)
    assert gamma(coding(unrelated)).gamma.value == pytest.approx(0, abs=0.06)


def test_subjects_are_never_aligned_with_each_other():
    def marks(first, second):
        return [(0, 1, {"subject": first}), (50, 51, {"subject": second})]

    assert observed_disorders(coding([clip("c", 60, A=marks(*"xy"), B=marks(*"yx"))])) == [2]


def test_too_many_groups_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ALIGNED_GROUPS", 10)
    with pytest.raises(LaughvizError, match="Choose one label"):
        gamma(coding(oracle.messy_clips(0)))
