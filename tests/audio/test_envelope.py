from dataclasses import astuple

import librosa
import numpy as np
import pytest
import soundfile

from laughviz.audio.envelope import envelope, loudness, shape_of
from tests.audio.media import planted


@pytest.mark.parametrize(("attack", "decay"), [(0.1, 0.4), (0.3, 0.3), (0.5, 0.15), (0.2, 1.0)])
def test_a_planted_attack_and_decay_come_back(tmp_path, attack, decay):
    levels = envelope(planted(tmp_path / "a.wav", 6, (2, attack, decay, 0.5)))
    shape = shape_of(levels, 2 - attack, 2 + decay)
    assert (shape.peak_time, shape.attack, shape.decay) == pytest.approx(
        (2, attack, decay), abs=0.025
    )


def test_the_shape_does_not_depend_on_the_marks(tmp_path):
    levels = envelope(planted(tmp_path / "a.wav", 6, (0.8, 0.05, 0.05, 0.9), (2, 0.1, 0.4, 0.5)))
    generous = astuple(shape_of(levels, 1.5, 3))
    for clipped in [(2.2, 2.3), (1.6, 1.95)]:
        assert astuple(shape_of(levels, *clipped)) == pytest.approx(generous)


def test_a_sound_that_never_halves_has_no_shape():
    assert shape_of(np.ones(900), 4, 5) is None
    assert shape_of(np.zeros(900), 4, 5) is None
    assert shape_of(np.linspace(0, 1, 200), 1, 1.5) is None
    assert shape_of(np.ones(900), 20, 21) is None


def test_loudness_is_the_mean_rms():
    levels = np.repeat([0.1, 0.3], 100)
    assert loudness(levels, 0.5, 1.49) == pytest.approx(0.2)
    assert loudness(levels, 5, 6) is None


def test_blocks_give_the_envelope_that_librosa_gives_whole(tmp_path):
    path = planted(tmp_path / "a.wav", 31.234, (29.9, 0.2, 0.5, 0.5))
    whole = librosa.feature.rms(y=soundfile.read(path)[0], frame_length=800, hop_length=160)[0]
    np.testing.assert_allclose(envelope(path), whole, atol=1e-6)
