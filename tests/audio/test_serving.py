import gc
import io

import numpy as np
import pytest
from PIL import Image
from starlette.applications import Starlette
from starlette.testclient import TestClient

from laughviz.audio.clips import ClipMedia
from laughviz.ui import media_routes
from laughviz.ui.media_routes import Addresses, routes
from tests.audio.media import click, write_media, write_wav
from tests.ui.support import open_page
from tests.ui.timeline import timeline_data

WINDOW = "?start=0&end=1&columns=10"


@pytest.fixture
def client():
    return TestClient(Starlette(routes=routes))


@pytest.fixture
def media(tmp_path):
    return ClipMedia(write_wav(tmp_path / "a.wav"), synthetic=False)


@pytest.fixture
def visitor():
    return Addresses()


def test_ranges_of_the_file_itself(client, media, visitor):
    source = visitor.source(media)
    assert (source.duration, source.has_video, source.needs_transcode) == (1, False, False)
    reply = client.get(source.url, headers={"Range": "bytes=100-199"})
    assert (reply.status_code, reply.headers["content-type"]) == (206, "audio/wav")
    assert reply.content == media.path.read_bytes()[100:200]
    assert client.get(f"/under/base/{source.url}").content == media.path.read_bytes()


def test_what_a_browser_cannot_play_is_served_transcoded(client, tmp_path, visitor):
    source = visitor.source(ClipMedia(write_media(tmp_path / "a.avi", click(0.5, 1)), False))
    assert (source.has_video, source.needs_transcode) == (True, True)
    reply = client.get(source.url)
    assert (reply.headers["content-type"], reply.content[4:8]) == ("video/mp4", b"ftyp")


def test_a_player_that_fails_has_a_new_encoding_and_then_the_sound_alone(client, tmp_path, visitor):
    source = visitor.source(ClipMedia(write_media(tmp_path / "a.webm", click(0.5, 1)), False))
    types = [client.get(url).headers["content-type"] for url in (source.url, *source.fallback_urls)]
    assert types == ["video/webm", "video/mp4", "audio/flac"]


def test_an_unusable_cache_gives_a_message(client, media, visitor, monkeypatch):
    monkeypatch.setenv("LAUGHVIZ_CACHE", str(media.path))
    source = visitor.source(media)
    assert client.get(source.url).status_code == 200
    for url in source.waveform_url + WINDOW, *source.fallback_urls:
        assert "could not save a working file" in client.get(url).json()["message"]
    assert "could not save a working file" in timeline_data(open_page("clips"))["problem"]


@pytest.mark.parametrize("suffix", ["aiff", "avi"])
def test_a_full_disk_is_not_blamed_on_the_recording(client, tmp_path, visitor, cache, suffix):
    resource = pytest.importorskip("resource")
    source = visitor.source(ClipMedia(write_media(tmp_path / f"a.{suffix}", click(1, 9)), False))
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, before[1]))
    try:
        replies = [client.get(url) for url in (source.url, source.waveform_url + WINDOW)]
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert all("Make room on the disk" in reply.json()["message"] for reply in replies)
    assert not list(cache.iterdir())
    assert client.get(source.url).status_code == 200


def test_the_views_show_the_click(client, media, visitor):
    source = visitor.source(media)
    shape = client.get(source.waveform_url + WINDOW).json()
    assert np.argmax(shape["high"]) == np.argmin(shape["low"]) == np.argmax(shape["rms"]) == 5
    assert shape["peak"] == pytest.approx(max(shape["high"]), abs=0.1)
    image = Image.open(io.BytesIO(client.get(source.spectrogram_url + WINDOW).content))
    assert image.size == (10, 96)


def test_an_address_is_stable_private_and_ends_with_its_visitor(client, media):
    first, second = Addresses(), Addresses()
    mine, theirs = first.source(media).url, second.source(media).url
    assert mine == first.source(media).url != theirs
    assert "a.wav" not in mine
    del first
    gc.collect()
    assert (client.get(mine).status_code, client.get(theirs).status_code) == (404, 200)


def test_a_visitor_holds_a_bounded_number_of_addresses(client, tmp_path, monkeypatch):
    monkeypatch.setattr(media_routes, "ADDRESSES_PER_VISITOR", 2)
    visitor = Addresses()
    urls = [visitor.source(ClipMedia(write_wav(tmp_path / f"{i}.wav"), False)).url for i in "abc"]
    assert [client.get(url).status_code for url in urls] == [404, 200, 200]


def test_no_other_file_is_reached(client, media, visitor, tmp_path):
    secret = write_wav(tmp_path / "secret.wav", 2)
    url = visitor.source(media).url
    address = url.removesuffix("/play")
    for guess in ("_media/a.wav/play", f"{address}x/play", f"{address}/..%2Fsecret.wav", address):
        assert client.get(guess).status_code == 404
    media.path.unlink()
    assert client.get(url).status_code == 404
    media.path.symlink_to(secret)
    assert client.get(url).status_code == 404


@pytest.mark.parametrize(
    "query",
    [
        "",
        "start=1&end=1&columns=9",
        "start=nan&end=1&columns=9",
        "start=0&end=inf&columns=9",
        "start=0&end=1&columns=0",
        "start=0&end=1&columns=99999",
    ],
)
def test_a_bad_window_is_refused(client, media, visitor, query):
    assert client.get(f"{visitor.source(media).waveform_url}?{query}").status_code == 400
