"""People mark laughs by eye too, so a video with no sound plays."""

import pytest

from laughviz.audio.container import probe_playable
from laughviz.audio.library import match_media
from laughviz.audio.transcode import browser_file
from laughviz.audio.views import spectrogram, waveform
from tests.audio.media import write_media
from tests.support import clip, corpus


@pytest.mark.parametrize("suffix", ["mp4", "webm", "mkv", "mov", "avi", "ts"])
def test_it_is_matched_played_and_drawn_as_silence(tmp_path, suffix):
    path = write_media(tmp_path / f"a.{suffix}", None)
    assert match_media(corpus(clip("a", 1, A=[(0, 1)])), tmp_path).checked().files == {"a": path}
    file, media_type = browser_file(path)
    assert (file == path) == (suffix in ("mp4", "webm"))
    assert media_type.startswith("video/")
    assert probe_playable(file).duration == pytest.approx(1, abs=0.11)
    for end in (0.1, 100):
        assert not waveform(path, 0, end, 50).high.any()
        assert not spectrogram(path, 0, end, 50).any()
