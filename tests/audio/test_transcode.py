import threading

import av
import numpy as np
import pytest

from laughviz.audio.cache import cached_file, forget
from laughviz.audio.container import probe
from laughviz.audio.decode import read_audio
from laughviz.audio.transcode import browser_file, plays_as_is
from laughviz.base import limits
from tests.audio.media import click, click_time, write_media, write_wav


@pytest.mark.parametrize("suffix", ["wav", "flac", "m4a", "mp4", "webm"])
def test_what_browsers_play_is_not_copied(tmp_path, suffix):
    path = write_media(tmp_path / f"a.{suffix}", click(0.5, 1))
    assert browser_file(path)[0] == path


@pytest.mark.parametrize(
    ("suffix", "channels", "delay", "media_type"),
    [
        ("mp3", 2, 0, "audio/mp4"),
        ("ogg", 1, 0, "audio/flac"),
        ("mp4", 2, 0.5, "video/mp4"),
        ("aiff", 1, 0, "audio/flac"),
        ("wav", 8, 0, "audio/flac"),
        ("m4a", 1, 0.5, "audio/flac"),
        ("mkv", 6, 0.5, "video/mp4"),
        ("mov", 2, 0.5, "video/mp4"),
        ("avi", 2, 0, "video/mp4"),
        ("ts", 2, 0.5, "video/mp4"),
    ],
)
def test_a_copy_keeps_the_clock(tmp_path, suffix, channels, delay, media_type):
    path = write_media(tmp_path / f"a.{suffix}", click(1, 2, channels=channels), delay=delay)
    shares = []
    copy, found_type = browser_file(path, progress=shares.append)
    assert found_type == media_type
    assert plays_as_is(copy)
    assert shares == sorted(shares)
    assert 0.8 < shares[-1] <= 1
    assert click_time(read_audio(copy, rate=16_000), 16_000) == pytest.approx(1 + delay, abs=0.01)
    if probe(path).has_video:
        with av.open(copy) as container:
            times = [frame.time for frame in container.decode(video=0)]
        assert times == pytest.approx(np.arange(20 + 10 * delay) / 10, abs=0.002)


def test_a_copy_is_made_once_renewed_with_its_source_and_forgotten(tmp_path, cache):
    path = write_media(tmp_path / "a.aiff", click(0.5, 1))
    copy, _ = browser_file(path)
    assert browser_file(path, progress=pytest.fail)[0] == copy
    write_media(path, click(0.5, 2))
    assert probe(browser_file(path)[0]).duration == pytest.approx(2)
    forget(path)
    assert not list(cache.iterdir())


def test_the_cache_drops_what_was_used_longest_ago(cache, monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEDIA_CACHE_BYTES", 250)
    for name in "abbac":
        cached_file(name, lambda path: path.write_bytes(bytes(100)))
    assert sorted(path.name for path in cache.iterdir()) == ["a", "c"]


def test_callers_at_once_share_one_making():
    made = []

    def make(path):
        made.append(write_wav(path))

    threads = [threading.Thread(target=cached_file, args=("a.wav", make)) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(made) == 1
