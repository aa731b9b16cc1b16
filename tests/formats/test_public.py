"""Public corpora, from a loopback server that holds their authors' files."""

import io
import json
import zipfile

import pytest

from laughviz import fetch, load_corpus, load_predictions
from laughviz.formats.public import CORPORA
from tests.support import run, shared


@pytest.mark.parametrize("name", CORPORA)
def test_a_fetched_corpus_is_the_reference_one(name, mirror):
    corpus, systems = fetch(name).load()
    assert corpus.digest == load_corpus(shared(f"corpora/{name}.json")).digest
    assert corpus.metadata["credit"] == CORPORA[name].credit
    assert len(systems) == (3 if name == "gillick" else 0)
    for system, predictions in systems.items():
        reference = load_predictions(shared(f"corpora/gillick.{system}.csv"))
        assert list(predictions.rows()) == list(reference.rows())


def test_the_command_downloads_once_and_gives_the_expected_figures(mirror, tmp_path):
    first = run("fetch", "lared")
    assert "Vargas-Quiros" in first.stderr
    run("fetch", "lared", "--out", tmp_path / "copy")
    assert len(mirror.asked) == 1
    assert "0.52 together" in load_corpus(first.stdout.strip()).metadata["note"]
    figures = json.loads(run("stats", tmp_path / "copy" / "lared.json", "--json").stdout)
    expected = json.loads(shared("corpora/expected.json").read_text())["stats lared.json"]
    assert figures["krippendorff_alpha"] == pytest.approx(expected["krippendorff_alpha"], abs=1e-6)


def test_only_an_untouched_copy_is_replaced(mirror, tmp_path):
    (tmp_path / "lared.json").write_text("mine")
    assert "not an earlier result" in run("fetch", "lared", "--out", tmp_path, code=2).stderr
    assert not mirror.asked
    for _ in range(2):
        run("fetch", "lared", "--out", tmp_path / "copy")
    copy = tmp_path / "copy" / "lared.json"
    copy.write_bytes(copy.read_bytes().replace(b"Chuckle", b"Giggle", 1))
    assert "has been changed" in run("fetch", "lared", "--out", copy.parent, code=2).stderr


def test_an_archive_may_have_more_members(mirror):
    def with_more(path, data):
        if path.endswith(".zip"):
            with zipfile.ZipFile(buffer := io.BytesIO(data), "a") as archive:
                archive.writestr("top/evaluation/models/ours/Gillick2021/another.json", "{}")
            data = buffer.getvalue()
        return 200, len(data), data

    mirror.spoil = with_more
    assert len(fetch("gillick").load()[0].clips) == 85


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda data: (404, 0, b""), "error 404"),
        (lambda data: (200, len(data), data[:1000]), "broke off"),
        (lambda data: (200, 6, b"<html>"), "did not give the files"),
    ],
)
def test_a_broken_download_keeps_nothing(answer, message, mirror, tmp_path):
    mirror.spoil = lambda path, data: (
        answer(data) if path.endswith(".zip") else (200, len(data), data)
    )
    assert message in run("fetch", "gillick", code=2).output
    assert not list((tmp_path / "cache").iterdir())


def test_an_altered_file_is_refused(mirror):
    mirror.spoil = lambda _, data: (200, len(data), data.replace(b"3.33667", b"3.33668"))
    assert "did not give the files" in run("fetch", "lared", code=2).output


def test_offline(mirror):
    mirror.shutdown()
    mirror.server_close()
    assert "Check that this computer is online" in run("fetch", "lead", code=2).output
