import gc
import os
from io import BytesIO

import pytest

from laughviz.audio.library import MediaLibrary, match_media
from laughviz.audio.uploads import discard_uploads, with_uploads
from laughviz.audio.views import waveform
from laughviz.base import limits
from laughviz.base.errors import LaughvizError
from tests.audio.media import write_wav
from tests.support import clip, corpus

STUDY = corpus(clip("a", A=[]), clip("b", A=[]), clip("c", A=[]))


@pytest.fixture
def sound(tmp_path):
    return BytesIO(write_wav(tmp_path / "c.wav").read_bytes())


def test_uploads_join_a_folder_and_the_useless_are_named(tmp_path, sound):
    files = [("a.wav", sound), ("b.wav", BytesIO(b"some text")), ("z.wav", sound)]
    library, refused = with_uploads(match_media(STUDY, tmp_path), STUDY, files)
    assert sorted(library.files) == ["a", "c"]
    assert list(library.missing) == ["b"]
    assert [message[:16] for message in refused] == ["b.wav is not an ", "z.wav was not ke"]
    assert [upload.path for upload in library.uploads] == [library.files["a"]]


@pytest.mark.parametrize(
    "name", ["../../a.wav", "/x/a.wav", "C:\\x\\..\\a.wav", "é" * 999 + "/a.wav"]
)
def test_a_name_cannot_choose_where_a_file_goes(sound, name):
    library, _ = with_uploads(MediaLibrary(), STUDY, [(name, sound)])
    path = library.files["a"]
    [home] = [folder for folder in path.resolve().parents if "laughviz-uploads-" in folder.name]
    assert home.stat().st_mode & 0o077 == 0


@pytest.mark.skipif(os.name == "nt", reason="no file on Windows has such a name")
def test_an_upload_keeps_the_punctuation_of_its_clips_name(sound):
    name = 'at 10:30 "who?" <A|B*>'
    library, refused = with_uploads(
        MediaLibrary(), corpus(clip(name, A=[])), [(f"{name}.wav", sound)]
    )
    assert (list(library.files), refused) == ([name], [])


def test_an_upload_and_its_traces_go_with_the_library(sound, cache):
    library, _ = with_uploads(MediaLibrary(), STUDY, [("a.wav", sound)])
    first = library.files["a"]
    waveform(first, 0, 1, 10)
    assert list(cache.iterdir())
    library, _ = with_uploads(library, STUDY, [("a.wav", sound)])
    gc.collect()
    assert not first.parent.exists()
    assert not list(cache.iterdir())
    assert library.files["a"].exists()
    discard_uploads()
    assert not library.files["a"].exists()


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MAX_MEDIA_UPLOADS", 1, "takes 1 uploads"),
        ("MAX_MEDIA_UPLOAD_BYTES", 20_000, "GB of uploaded media"),
        ("MAX_SERVER_UPLOAD_BYTES", 20_000, "no room"),
    ],
)
def test_uploads_are_bounded(sound, monkeypatch, limit, value, message):
    library, _ = with_uploads(MediaLibrary(), STUDY, [("a.wav", sound)])
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(LaughvizError, match=message):
        with_uploads(library, STUDY, [("b.wav", sound)])
