import numpy as np
import pytest

from laughviz.audio.clips import clip_media
from laughviz.audio.library import match_media
from laughviz.base.errors import LaughvizError
from tests.audio.media import write_wav
from tests.support import clip, corpus


def study(*clips):
    """Each clip is a name, or (name, media)."""
    pairs = [(entry, None) if isinstance(entry, str) else entry for entry in clips]
    return corpus(*({**clip(name, A=[(0, 0.5)]), "media": media} for name, media in pairs))


def matches(folder, files, *clips, **options):
    for name in files:
        write_wav(folder / name, 0.1)
    library = match_media(study(*clips), folder, **options)
    assert len(library.files) + len(library.missing) == len(clips)
    return {name: path.relative_to(folder).as_posix() for name, path in library.files.items()}


@pytest.mark.parametrize(
    ("entry", "files", "expected"),
    [
        (("a", "x/b.wav"), ["a.wav", "b.wav", "x/b.wav"], "x/b.wav"),
        (("a", "x\\b.wav"), ["b.wav", "x/b.wav"], "x/b.wav"),
        (("a", "b.take"), ["b.take"], "b.take"),
        (("a", "moved/b.wav"), ["a.wav", "b.wav"], "b.wav"),
        (("a", "gone.wav"), ["a.wav"], "a.wav"),
        (("a", "file:///C:/Old%20disk/my%20b.wav"), ["my b.wav"], "my b.wav"),
        ("a", ["deep/A.WAV"], "deep/A.WAV"),
        ("a.mp4", ["a.wav"], "a.wav"),
        ("a.wav", ["a.mp4", "a.wav"], "a.wav"),
        ("a", ["a.wav", "a.mp4"], "a.mp4"),
        ("s01.ep", ["s01.wav", "s01.ep.wav"], "s01.ep.wav"),
        ("a.mp4", ["a.mp4.wav"], "a.mp4.wav"),
        ("y/1", ["x/1.wav", "y/1.wav"], "y/1.wav"),
        ("caf\u00e9", ["cafe\u0301.wav"], "cafe\u0301.wav"),
        ("take_1_b.wav", ["take 1 (b).wav"], "take 1 (b).wav"),
        ("take_1", ["take 1.wav", "take_1.flac"], "take_1.flac"),
        ("take_1", ["take 1.wav", "take (1).wav"], None),
        ("007", ["7.wav"], None),
        ("a.eaf", ["a.eaf"], None),
        ("1", ["x/1.wav", "y/1.wav"], None),
    ],
)
def test_which_file_a_clip_takes(tmp_path, entry, files, expected):
    assert list(matches(tmp_path, files, entry).values()) == ([expected] if expected else [])


def test_a_clip_never_takes_the_sound_of_another(tmp_path):
    assert matches(tmp_path, ["x/1.wav"], "x/1.wav", "y/1.wav") == {"x/1.wav": "x/1.wav"}
    assert matches(tmp_path, [], "x/1", "y/1") == {"x/1": "x/1.wav"}
    assert matches(tmp_path, [], "y/1", "z/1") == {}
    assert matches(tmp_path, ["a b.wav"], "a_b", "a b") == {"a b": "a b.wav"}


def test_clips_may_name_one_file(tmp_path):
    found = matches(tmp_path, ["m.wav"], ("a", "old/m.wav"), ("b", "old/m.wav"))
    assert found == {"a": "m.wav", "b": "m.wav"}


def test_a_shallow_match_enters_subfolders_only_by_exact_path(tmp_path):
    files = ["x/a.wav", "x/b.wav", "c.wav"]
    found = matches(tmp_path, files, ("a", "x/a.wav"), "b", "c", deep=False)
    assert found == {"a": "x/a.wav", "c": "c.wav"}


def test_nothing_outside_the_folder_is_reached(tmp_path):
    secret, folder = write_wav(tmp_path / "private/secret.wav"), tmp_path / "media"
    write_wav(folder / "inside.wav")
    (folder / "link.wav").symlink_to(secret)
    (folder / "door").symlink_to(secret.parent)
    (folder / "loop.wav").symlink_to(folder / "loop.wav")
    values = [str(secret), secret.as_uri(), "../private/secret.wav", "..\\private\\secret.wav"]
    values += ["x/../../private/secret.wav", "link.wav", "door/secret.wav", "loop.wav"]
    values += ["a\0.wav", "x" * 5000 + ".wav", "..", "/", "\ud800.wav"]
    clips = [*values, *((f"clip {i}", value) for i, value in enumerate(values))]
    library = match_media(study(*clips), folder)
    assert not library.files
    assert "is not a path under the media folder" in library.missing["clip 0"]
    assert library.unused == (folder / "inside.wav",)


@pytest.mark.parametrize("replaced", ["media/x/a.wav", "media/x"])
def test_a_match_that_later_becomes_a_link_is_not_opened(tmp_path, replaced):
    write_wav(tmp_path / "media/x/a.wav"), write_wav(tmp_path / "private/x/a.wav")
    library = match_media(study("a"), tmp_path / "media")
    (tmp_path / replaced).rename(tmp_path / "gone")
    (tmp_path / replaced).symlink_to(tmp_path / replaced.replace("media", "private"))
    with pytest.raises(LaughvizError, match="has become a link"):
        clip_media(study("a"), "a", library)
    assert not library.checked().files


def test_listed_files(tmp_path):
    files = [write_wav(tmp_path / name) for name in ("a.wav", "z.wav")]
    library = match_media(study(("clip", "audio/a.wav"), "b"), files)
    assert (dict(library.files), library.unused) == ({"clip": files[0]}, (files[1],))
    assert dict(library.missing) == {"b": "No file has this name."}


def test_durations_come_from_the_media_where_unknown(tmp_path):
    write_wav(tmp_path / "a.wav", 2.5), write_wav(tmp_path / "b.wav", 8.5)
    (tmp_path / "c.wav").write_text("not sound")
    given = corpus(clip("a", A=[]), clip("b", 9, A=[]), clip("c", A=[]), clip("d", A=[]))
    library = match_media(given, tmp_path)
    filled = library.fill_durations(given)
    np.testing.assert_equal(filled.clips.duration, [2.5, 9, np.nan, np.nan])
    assert "Durations taken from the media files: 1 (clip 'a')" in str(filled.report)
    assert "c.wav is not an audio or video file" in str(filled.report)
    assert list(library.checked().files) == ["a", "b"]
    assert library.checked().missing["c"].startswith("c.wav is not an audio")


def test_a_folder_that_is_not_there(tmp_path):
    with pytest.raises(LaughvizError, match="nowhere is not a folder"):
        match_media(study("a"), tmp_path / "nowhere")


def test_durations_from_media_can_be_taken_back(tmp_path):
    write_wav(tmp_path / "a.wav"), write_wav(tmp_path / "b.wav")
    given = corpus(clip("a", A=[]), clip("b", 1, A=[]))
    library = match_media(given, tmp_path)
    undone = library.forget_durations(library.fill_durations(given))
    assert (undone.digest, undone.report) == (given.digest, given.report)
