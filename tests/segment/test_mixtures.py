import csv

import numpy as np
import pytest
from click.testing import CliRunner

from laughviz.segment.base import RATE, WEIGHTS
from laughviz.segment.detector import Detector
from laughviz.segment.training import effects, sounds, voices
from laughviz.segment.training.__main__ import main
from laughviz.segment.training.bank import Bank
from laughviz.segment.training.lessons import FRAMES, Lessons
from laughviz.segment.training.mixtures import Synthesiser
from tests.segment.stand_ins import whisper_file
from tests.support import shared

TONE = np.sin(2 * np.pi * 200 * np.arange(RATE) / RATE).astype(np.float32)


@pytest.fixture(scope="module")
def bank():
    return Bank.load(shared("audio/train"))


@pytest.fixture(autouse=True)
def _small_crowds(monkeypatch):
    monkeypatch.setattr(sounds, "CROWD_VOICES", 9)


def strongest_hertz(sound):
    return np.abs(np.fft.rfft(sound)).argmax() * RATE / len(sound)


def test_the_split_shares_no_group_and_leaves_laughs_on_both_sides(bank):
    learn, check = bank.split()
    assert not {each.group for each in learn.recordings} & {each.group for each in check.recordings}
    assert len(learn.recordings) + len(check.recordings) == len(bank.recordings)
    assert all(part.has(kind) for part in (learn, check) for kind in ("speech", "individual"))


def test_a_mixture_depends_on_its_seed_and_index_alone(bank):
    used = Synthesiser(bank, 1)
    others = [used.mixture(index).audio for index in range(3)]
    fresh = Synthesiser(bank, 1).mixture(3).audio
    assert np.array_equal(used.mixture(3).audio, fresh)
    others.append(Synthesiser(bank, 2).mixture(3).audio)
    assert not any(np.array_equal(other, fresh) for other in others)


def test_the_laughter_stem_lies_where_the_laughs_are_said_to(bank):
    synthesiser, inside, total = Synthesiser(bank, 0), 0, 0
    for index in range(12):
        mixture = synthesiser.mixture(index, seconds=6)
        assert mixture.audio.shape == (6 * RATE,)
        assert 0 < np.abs(mixture.audio).max() < 1
        total += np.square(mixture.laughter).sum()
        for start, end in mixture.laughs:
            inside += np.square(mixture.laughter[round(start * RATE) : round(end * RATE)]).sum()
    assert inside / total == pytest.approx(1, abs=0.03)


def test_lessons_have_laughs_in_some_frames_and_none_in_most(bank):
    lessons = [Lessons(bank, 0).lesson(index) for index in range(15)]
    targets = np.array([lesson.target for lesson in lessons])
    assert targets.shape == (15, FRAMES)
    assert 0.03 < np.nanmean(targets) < 0.4
    assert all(np.isfinite(lesson.audio).all() for lesson in lessons)


def test_pitch_and_tempo_change_apart():
    slower = voices.at_tempo(TONE, np.full(RATE, 0.5))
    assert len(slower) == pytest.approx(2 * RATE, rel=0.02)
    assert strongest_hertz(slower) == pytest.approx(200, abs=2)
    higher = voices.revoiced(np.random.default_rng(0), TONE, pitch=1.5, tempo=1, melody=0)
    assert len(higher) == pytest.approx(RATE, rel=0.2)
    assert strongest_hertz(higher) == pytest.approx(300, abs=3)


def test_flat_processing_neither_colours_nor_delays():
    np.testing.assert_allclose(effects.from_spectra(effects.spectra(TONE), RATE), TONE, atol=1e-5)
    np.testing.assert_allclose(effects.filtered(TONE, (0, 8000), np.zeros(2)), TONE, atol=1e-5)


def test_training_is_seeded_and_its_weights_load(tmp_path):
    whisper_file()
    for name in ("a", "b"):
        options = ["--out", str(tmp_path / name), "--mixtures", "3", "--epochs", "2"]
        result = CliRunner().invoke(main, ["detector", str(shared("audio/train")), *options])
        assert result.exit_code == 0, result.output
    first, second = (Detector(weights=tmp_path / name).analyse_blocks([TONE], 1) for name in "ab")
    assert len(first.probability) == 25
    assert np.array_equal(first.probability, second.probability)


def test_the_model_card_credits_every_author_and_licence():
    card = (WEIGHTS / "README.md").read_text(encoding="utf-8")
    with shared("audio/train/manifest.csv").open(encoding="utf-8") as manifest:
        for row in csv.DictReader(manifest):
            assert row["author"].removesuffix(" (ESC-10: K. Piczak)") in card
            assert row["licence"] in card
