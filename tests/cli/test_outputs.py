"""One rule for every writer: only a command's own untouched output is replaced."""

import os
import signal
import subprocess
import sys

import pytest

import laughviz
from laughviz import LaughvizError
from laughviz.base.files import SCRATCH_PREFIX, WriteError, atomic_path, scratch_folder
from tests.formats.support import write
from tests.support import ROOT, run

PEOPLE = {
    "ana.csv": "clip,start,end\nc1,1,2\nc2,3,4\n",
    "ben.csv": "clip,start,end\nc1,1.1,2.2\nc2,3.2,4.1\n",
}
STOPPED = "import signal, pathlib; pathlib.Path.write_bytes = lambda *_: signal.raise_signal({:d})"
ON_POSIX = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")

WRITERS = {
    "all.json": "convert in --to json",
    "all.csv": "convert in --to csv",
    "all.zip": "convert in --to eaf --review",
    "elan": "convert in --to eaf",
    "labels": "convert in --to audacity --review",
    "targets.csv": "convert in --to targets-csv",
    "targets.npz": "convert in --to targets-npz",
    "one.eaf": "convert one.csv --to eaf",
    "one.TextGrid": "convert one.csv --to textgrid",
    "one.txt": "convert one.csv --to audacity",
    "report.html": "report in",
    "study": "simulate --clips 2",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    write(tmp_path / "in", PEOPLE)
    (tmp_path / "one.csv").write_text("clip,start,end\nc1,1,2\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def refused(folder, *arguments):
    before = contents(folder)
    message = run(*arguments, code=2).stderr
    assert contents(folder) == before
    return message


def in_a_process(code, *arguments):
    script = f"from laughviz.cli import main\n{code}\nmain()"
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(("name", "command"), WRITERS.items())
def test_a_command_replaces_its_own_output_until_somebody_edits_it(folder, name, command):
    out = folder / "in" / name
    arguments = [*command.split(), "--out", out]
    run(*arguments)
    run(*arguments)
    edited = max(path for path in out.rglob("*") if path.is_file()) if out.is_dir() else out
    edited.write_bytes(edited.read_bytes() + b"\n")
    assert "delete it first" in refused(folder, *arguments)


@pytest.mark.parametrize(("name", "command"), WRITERS.items())
def test_nobody_elses_file_is_replaced(folder, name, command):
    theirs = f"{name}/corpus.json" if "." not in name else name
    write(folder, {theirs: '{"format": "laughviz-corpus", "clips": []}'})
    assert "not an earlier result" in refused(folder, *command.split(), "--out", name)


def test_another_commands_output_is_not_replaced(folder):
    run("convert", "in", "--to", "json", "--out", "study/corpus.json")
    assert "not an earlier result" in refused(folder, "simulate", "--out", "study", "--audio")


def test_neither_an_input_nor_a_recording_is_replaced(folder):
    run("simulate", "--out", "a", "--clips", 1, "--audio")
    run("simulate", "--out", "a", "--clips", 1, "--audio", "--seed", 1)
    run("convert", "in", "--to", "json", "--out", "x.json")
    run("convert", "in", "--to", "eaf", "--out", "elan")
    (folder / "link.json").symlink_to("x.json")
    (folder / "in" / "chi.txt").touch()
    for command in (
        "report in --missing unseen --out in/ana.csv",
        "convert in --missing unseen --to csv --out in/ana.csv",
        "convert one.csv --to csv --out one.csv",
        "convert x.json --to json --out x.json",
        "convert x.json --to json --out link.json",
        "convert elan --to eaf --out elan",
        "convert elan/c1.eaf --to eaf --out elan",
        "convert in --missing unseen --to csv --out in/chi.txt",
        "convert a/corpus.json --media a --to csv --out a/audio/sim-1.flac",
    ):
        assert command.split()[-1] in refused(folder, *command.split()).splitlines()[-1]


def test_simulate_writes_nothing_if_any_of_its_files_is_in_the_way(folder):
    write(folder, {"a/simulated-timid.csv": "mine", "b/audio/sim-2.flac": "mine"})
    for out in "ab":
        refused(folder, "simulate", "--out", out, "--clips", 2, "--audio")


def test_an_export_is_replaced_whole_but_never_with_a_persons_file_in_it(folder):
    run("convert", "in", "--to", "audacity", "--out", "out")
    run("convert", "one.csv", "--to", "eaf", "--out", "out")
    assert names(folder / "out") == ["c1.eaf", "laughviz-export.json"]
    (folder / "out" / "notes.txt").write_text("mine")
    refused(folder, "convert", "in", "--to", "eaf", "--out", "out")


def test_the_library_keeps_the_rule(folder):
    corpus, guess = laughviz.load_corpus("in"), laughviz.Predictions.from_rows([("c1", 1, 2)])
    for save in (
        lambda path: laughviz.write_corpus(corpus, path),
        lambda path: laughviz.write_predictions(guess, path),
        lambda path: laughviz.write_report(laughviz.Study(corpus), path),
    ):
        (folder / "held").write_bytes(b"")  # as a temporary file is
        save("held")
        save("held")
        with pytest.raises(LaughvizError, match="not an earlier result"):
            save("in/ana.csv")


def test_a_report_is_refused_before_it_is_made(folder):
    assert "done" not in refused(folder, "report", "in", "--out", "one.csv")
    message = refused(folder, "report", "in", "--out", "one.csv/report.html")
    assert "one.csv/report.html cannot be written" in message
    assert "done" not in message


@ON_POSIX
@pytest.mark.parametrize("out", ["out", "out.zip"])
def test_the_next_write_removes_what_a_killed_one_left(folder, out):
    die = STOPPED.format(signal.SIGKILL)
    killed = in_a_process(die, "convert", "in", "--to", "eaf", "--out", out)
    assert killed.returncode == -signal.SIGKILL
    assert len(list(folder.glob(f"{SCRATCH_PREFIX}*"))) == 1
    with scratch_folder(folder) as in_use:
        run("convert", "in", "--to", "json", "--out", "other.json")
        assert list(folder.glob(".*")) == [in_use]
    assert names(folder) == ["in", "one.csv", "other.json"]


@ON_POSIX
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_stopped_write_leaves_nothing(folder, name):
    stop = STOPPED.format(getattr(signal, name))
    assert in_a_process(stop, "convert", "in", "--to", "eaf", "--out", "out").returncode > 128
    assert names(folder) == ["in", "one.csv"]


@ON_POSIX
@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("convert in --to eaf --out elan", "elan"),
        ("simulate --clips 1 --audio --out a", "a/audio/sim-1.flac"),
    ],
)
def test_a_full_disk_names_the_output(folder, command, named):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    done = in_a_process(limit, *command.split())
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith(f"Error: {named} cannot be written: file too")
    assert not list(folder.rglob(".*"))


def test_an_unusable_cache_is_named_with_its_cure(folder, monkeypatch):
    monkeypatch.setenv("LAUGHVIZ_CACHE", str(folder / "one.csv"))
    assert "LAUGHVIZ_CACHE" in refused(folder, "fetch", "lared")
    with pytest.raises(WriteError) as raised, atomic_path(folder / "one.csv" / "media" / "a.npy"):
        pass
    assert f"The cache folder {folder / 'one.csv'}" in str(raised.value)
    assert str(folder) not in raised.value.brief
