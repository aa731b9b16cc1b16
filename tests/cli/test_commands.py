"""`stats` and `simulate` as a user meets them."""

import json
import subprocess
import sys

import pytest

from laughviz import write_corpus
from tests.support import ROOT, clip, corpus, run, shared


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    run("simulate", "--out", folder, "--clips", 60, "--seed", 3)
    return folder


def test_simulate_writes_a_corpus_and_three_localizers_that_say_they_are_simulated(demo):
    assert len(list(demo.glob("simulated-*.csv"))) == 3
    assert "Simulated data" in run("stats", demo / "corpus.json").stdout
    scored = run(
        "score", demo / "corpus.json", f"--predictions=a={demo}/simulated-timid.csv", "--json"
    )
    summary = json.loads(scored.stdout)
    assert (summary["clips"], summary["simulated"]) == (60, True)
    assert summary["systems"]["a"]["simulated"]


def test_the_same_input_and_seed_give_the_same_output(demo):
    outputs = [run("stats", demo / "corpus.json", "--json", "--seed", s).stdout for s in (1, 1, 2)]
    assert outputs[0] == outputs[1] != outputs[2]
    summary = json.loads(outputs[0])
    low, high = summary["krippendorff_alpha_ci"]
    assert low < summary["krippendorff_alpha"] < high


def test_the_tables_show_the_figures():
    printed = run("stats", shared("corpora/lared.json")).stdout
    for figure in ("0.522", "1.36×", "±1.12 s", "±1.54 s", "72% (175 of 242)"):
        assert figure in printed


def test_overlapping_labels_ask_for_one():
    assert "--label NAME" in run("stats", shared("corpora/lead.json"), code=2).stderr


def test_filters(demo):
    def summary(*options):
        return json.loads(run("stats", demo / "corpus.json", "--json", *options).stdout)

    everything = summary()
    assert summary("--annotator=A1", "--annotator=A6")["annotators"] == 2
    splits = [summary(f"--clips-where=split={name}")["clips"] for name in ("train", "val", "test")]
    assert sum(splits) == everything["clips"]
    chuckles = summary("--events-where=intensity=chuckle")
    assert chuckles["contested_rate"] == everything["contested_rate_by"]["intensity"]["Chuckle"]
    assert chuckles["krippendorff_alpha"] == everything["krippendorff_alpha"]


@pytest.mark.parametrize(
    "option",
    ["--alpha=0", "--alpha=nan", "--frame=-1", "--min-annotators=0", "--label=x", "--attribute=x"],
)
@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_bad_option_exits_2_and_prints_no_result(demo, option, form):
    result = run("stats", demo / "corpus.json", option, *form, code=2)
    assert (result.stdout, result.stderr.count("Error:")) == ("", 1)


def test_guessed_durations_are_counted_and_names_stay_text(tmp_path):
    mark = (1, 2, {"[red]kind": "\x1b[2J:smile:"})
    write_corpus(corpus(clip("a", A=[mark], B=[]), clip("b", 5, A=[], B=[])), tmp_path / "c.json")
    printed = run("stats", tmp_path / "c.json").stdout
    assert "unknown for 1 of 2 clips" in printed
    assert "[red]kind" in printed
    assert " [2J:smile:" in printed


def test_the_checks_of_the_bands_come_with_the_findings():
    summary = json.loads(run("stats", shared("corpora/lared.json"), "--findings", "--json").stdout)
    findings, width = summary["findings"], summary["bands"]["offset"]["half_width"]
    low, high = findings["band_widths"]["offset"]["half_width_ci"]
    assert low < findings["band_widths"]["offset"]["half_width"] == width < high
    assert findings["clip_out_coverage"]["offset"] == pytest.approx(0.9, abs=0.01)
    groups = findings["bands_by_attribute"]
    assert sum(groups[value]["offset"]["covered_counts"][1] for value in groups) == 1658
    assert "2" in findings["bands_by_comarkers"]


def test_output_that_cannot_hold_greek_is_no_error(demo, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    command = [sys.executable, "-m", "laughviz", "stats", demo / "corpus.json"]
    assert b"Krippendorff's ?" in subprocess.check_output(command, cwd=ROOT)
