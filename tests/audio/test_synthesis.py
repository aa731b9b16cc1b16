from dataclasses import replace

import numpy as np
import pytest

from laughviz.audio.cache import digest
from laughviz.audio.clips import clip_media, clips_with_media, write_synthetic_audio
from laughviz.audio.container import probe
from laughviz.audio.envelope import envelope, shape_of
from laughviz.audio.library import match_media
from laughviz.audio.scene import Laugh, Scene
from laughviz.audio.synthesis import render, scene_to_flac
from laughviz.audio.voice import RATE
from laughviz.base.errors import LaughvizError
from laughviz.corpus.build import build_corpus
from tests.audio.media import write_wav
from tests.support import clip

SCENE = Scene(
    "scene",
    14,
    (
        Laugh(2, 4.5, strength=0.8),
        Laugh(6, 7, chuckle=True, strength=0.3),
        Laugh(8, 9.5, audience=False),
        Laugh(11, 13, audible=False),
    ),
)


def simulated(events, duration=3, *, flag=True):
    record = {**clip("a.mp4", duration, A=[]), "true_events": events}
    return build_corpus([record, clip("b", 3, A=[])], metadata={"simulated": flag})


def test_the_voice_is_centred_and_the_audience_wide():
    left, right = render(SCENE)

    def levels(start, end):
        span = slice(round(start * RATE), round(end * RATE))
        return np.std((left + right)[span]) / 2, np.std((left - right)[span]) / 2

    for centred in [(0, 1.9), (8, 9.5), (11, 13)]:
        middle, side = levels(*centred)
        assert middle > 0.02 > 20 * side
    (middle, side), (chuckle, chuckle_side) = levels(2, 4.5), levels(6, 7)
    assert side > middle / 2
    assert chuckle_side > chuckle / 2
    assert middle > 1.5 * chuckle


def test_an_audience_rises_faster_than_it_falls(tmp_path):
    (tmp_path / "a.flac").write_bytes(scene_to_flac(SCENE))
    shape = shape_of(envelope(tmp_path / "a.flac"), 2, 4.5)
    assert shape.decay > shape.attack


def test_a_scene_always_sounds_the_same_and_unlike_another():
    scene = Scene("a", 2, (Laugh(1, 1.5),))
    assert np.array_equal(render(scene), render(scene))
    assert not np.array_equal(render(scene), render(replace(scene, name="b")))


@pytest.mark.parametrize("audience", [True, False])
@pytest.mark.parametrize(("duration", "end"), [(1e-6, 1), (0.5, 1e-7), (1, 9)])
def test_odd_scenes_stay_in_range(duration, end, audience):
    sound = render(Scene("a", duration, (Laugh(0, end, audience=audience, strength=1),) * 3))
    assert sound.shape == (2, max(1, round(duration * RATE)))
    assert 0 < np.abs(sound).max() < 1


def test_only_a_simulated_clip_without_media_is_synthesised(tmp_path):
    corpus = simulated([{"start": 1, "end": 2}])
    media = clip_media(corpus, "a.mp4")
    assert media.synthetic
    assert probe(media.path).duration == 3
    assert clips_with_media(corpus) == ["a.mp4"]
    assert clip_media(corpus, "b") is None
    assert clip_media(simulated([], flag=False), "a.mp4") is None
    real = write_wav(tmp_path / "a.wav", 3)
    media = clip_media(corpus, "a.mp4", match_media(corpus, [real]))
    assert (media.path, media.synthetic) == (real, False)


def test_written_audio_is_found_again_and_stays_synthetic(tmp_path):
    corpus = write_synthetic_audio(simulated([]), tmp_path)
    assert corpus.clips.media == ("audio/a.flac", None)
    unlabelled = replace(corpus, metadata={})
    media = clip_media(unlabelled, "a.mp4", match_media(unlabelled, tmp_path))
    assert (media.path, media.synthetic) == (tmp_path / "audio/a.flac", True)


@pytest.mark.parametrize(
    ("events", "duration", "message"),
    [
        ({"start": 1}, 3, "is not a list"),
        ([[1, 2]], 3, "is not of the form"),
        ([{"start": "1", "end": 2}], 3, '"start" is not a number'),
        ([{"start": 1, "end": float("nan")}], 3, '"end" is not a number'),
        ([{"start": 2, "end": 1}], 3, "does not end after it starts"),
        ([{"start": 1, "end": 2, "strength": 99}], 3, '"strength" is not a number from 0 to 1'),
        ([], 99_999, "last over 600 s"),
        ([{"start": 1, "end": 1.1}] * 9999, 3, "last over 600 s"),
    ],
)
def test_edited_true_events_are_checked(events, duration, message):
    with pytest.raises(LaughvizError, match=rf"Clip 'a\.mp4' cannot .*{message}"):
        clip_media(simulated(events, duration), "a.mp4")


def test_a_scene_keeps_the_seed_of_its_sound():
    assert digest(Scene("a", 3.0, (Laugh(1.0, 2.0),))) == "150fac9374a46653fb224f5f"
