import pytest

from laughviz import LaughvizError, Study, Tuning, simulate


@pytest.fixture(scope="module")
def default():
    return simulate()


def test_the_default_corpus_has_the_papers_shape(default):
    study = Study(default.corpus)
    assert (len(study.selection.clips), len(study.selection.annotators)) == (672, 6)
    assert set(study.selection.annotators_per_clip) == {3, 4, 5}
    assert len(study.selection.marks) == pytest.approx(4500, abs=200)
    assert set(study.selection.attributes) == {"intensity", "source", "speaker"}
    assert study.krippendorff_alpha.value == pytest.approx(0.757, abs=0.02)
    assert study.spread.ratio.value == pytest.approx(1.73, abs=0.2)
    contested = {name: rate.value for name, rate in study.contested_rate_by("intensity").items()}
    assert contested == pytest.approx({"Chuckle": 0.77, "Laughter": 0.20}, abs=0.05)
    widths = study.bands.onset.half_width, study.bands.offset.half_width
    assert widths == pytest.approx((0.50, 0.73), abs=0.1)


def test_its_localizers_fail_in_different_ways(default):
    study = Study(default.corpus)
    timid, eager, choppy = (study.score(p).system for p in default.predictions.values())
    assert timid.miss_rate["all"].value > 3 * eager.miss_rate["all"].value
    assert eager.events[0.3].precision < timid.events[0.3].precision - 0.2
    mended = study.score(default.predictions["simulated-choppy"], Tuning(close_gaps=0.2)).system
    assert mended.events[0.7].f1 > choppy.events[0.7].f1 + 0.3
    assert all(predictions.simulated for predictions in default.predictions.values())


def test_a_seed_gives_one_corpus():
    digests = [simulate(clips=30, seed=seed).corpus.digest for seed in (1, 1, 2)]
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize("seed", range(30))
def test_true_events_lie_in_order_within_their_clip(seed):
    clips = simulate(clips=1 + seed % 3, seed=seed).corpus.clips
    for duration, events in zip(clips.duration, clips.extras["true_events"], strict=True):
        times = [0, *(event[side] for event in events for side in ("start", "end")), duration]
        assert times == sorted(set(times))


@pytest.mark.parametrize("clips", [0, 10**9])
def test_a_silly_size_is_refused(clips):
    with pytest.raises(LaughvizError, match="Simulate 1 to"):
        simulate(clips=clips)
