"""What laughviz wrote is not taken for a person, and never shadows or doubles their files."""

import json
import shutil

import pytest

import laughviz
from laughviz import LaughvizError, OpenQuestions, Predictions, Study, load_corpus, load_predictions
from laughviz.corpus.report import ReportWriter
from laughviz.formats.gathering import gather_uploads
from laughviz.formats.load import read_corpus
from laughviz.formats.plan import Plan
from laughviz.formats.writers.csv_out import predictions_to_csv
from laughviz.formats.writers.spreadsheet import table_to_csv
from laughviz.formats.writers.write import corpus_to_bytes
from tests.formats.support import marks, write
from tests.support import run, shared

ANA = "clip,start,end\nc1,1,2\nc2,3,4\n"
BEN = "clip,start,end\nc1,1.1,2.2\nc2,3.2,4.1\n"
PEOPLE = {
    "c1": {"ana": [(1, 2)], "ben": [(1.1, 2.2)]},
    "c2": {"ana": [(3, 4)], "ben": [(3.2, 4.1)]},
}
A_RUN = Predictions.from_rows([("c1", 1.0, 2.1, 0.9)], partial=True)
COPIES = [
    ("json", "all.json"),
    ("csv", "all.csv"),
    ("eaf", "elan"),
    ("textgrid", "praat.zip"),
    ("audacity", "labels"),
]


@pytest.fixture
def exports(tmp_path):
    return write(tmp_path / "exports", {"ana.csv": ANA, "ben.csv": BEN})


@pytest.mark.parametrize(("to", "name"), [*COPIES, ("targets-csv", "targets.csv")])
def test_a_copy_never_hides_a_later_edit(exports, to, name):
    review = ["--review"] * (to in ("eaf", "audacity"))
    run("convert", exports, "--to", to, *review, "--out", exports / name)
    (exports / "ana.csv").write_text(ANA.replace("1,1,2", "1,0.5,2"))
    (exports / "ben.csv").rename(exports / "benoit.csv")
    found = load_corpus(exports)
    assert marks(found)["c1"] == {"ana": [(0.5, 2)], "benoit": [(1.1, 2.2)]}
    assert "laughviz wrote" in str(found.report)


@pytest.mark.parametrize(("to", "name"), COPIES)
def test_a_copy_opens_when_it_is_named_or_stands_alone(exports, to, name):
    run("convert", exports, "--to", to, "--out", exports / name)
    assert marks(load_corpus(exports / name)) == PEOPLE
    write(exports.parent, {"redone.csv": "clip,annotator,start,end\nc1,ana,1,2\n"})
    with pytest.raises(OpenQuestions, match="'ana' has clip 'c1' more than once"):
        load_corpus(exports / name, exports.parent / "redone.csv", missing="unseen")
    write(exports, {"notes.txt": "Ask about c2.", "lengths.csv": "clip,duration\nc1,9\nc2,9\n"})
    for person in ("ana", "ben"):
        (exports / f"{person}.csv").unlink()
    assert marks(load_corpus(exports)) == PEOPLE


def test_a_copy_under_other_names_does_not_double_people(exports):
    run("convert", exports, "--to", "json", "--out", exports / "all.json")
    for number, person in enumerate(("ana", "ben")):
        (exports / f"{person}.csv").rename(exports / f"rater{number}.csv")
    assert len(load_corpus(exports).annotators) == 2


def test_a_copy_that_is_the_only_record_of_somebodys_work_is_read(exports):
    run("convert", exports, "--to", "json", "--out", exports / "all.json")
    for person in ("ana", "ben"):
        (exports / f"{person}.csv").unlink()
    write(exports, {"late.csv": "clip,annotator,start,end\nc1,chi,1,3\nc2,chi,,\n"})
    assert set(load_corpus(exports).annotators) == {"ana", "ben", "chi"}


def test_a_corrected_export_wins_over_a_copy_of_it(exports, tmp_path):
    out = tmp_path / "review"
    run("convert", exports, "--to", "audacity", "--out", out)
    run("convert", out, "--to", "json", "--out", out / "zz.json")
    (out / "ana" / "c1.txt").write_text("0.5\t2\t\n")
    assert marks(load_corpus(out))["c1"]["ana"] == [(0.5, 2)]


def test_downloads_among_the_files_change_nothing(exports):
    corpus = load_corpus(exports)
    downloads = {
        "pilot (1).json": corpus_to_bytes(corpus, "json"),
        "pilot.csv": corpus_to_bytes(corpus, "csv"),
        "pilot-eaf.zip": corpus_to_bytes(corpus, "eaf"),
        "laughs.csv": predictions_to_csv(A_RUN),
        "saved again.csv": predictions_to_csv(A_RUN).replace(b",", b";"),
        "events.csv": table_to_csv(Study(corpus).events.to_frame()),
        "ana.csv": ANA.encode(),
        "ben.csv": BEN.replace("4.1", "4.5").encode(),
    }
    report = ReportWriter()
    uploads = gather_uploads([(f"up/{name}", data) for name, data in downloads.items()], report)
    expected = PEOPLE | {"c2": {"ana": [(3, 4)], "ben": [(3.2, 4.5)]}}
    assert marks(read_corpus(uploads, Plan(), report).corpus) == expected
    assert marks(load_corpus(write(exports, downloads))) == expected


def test_a_localizer_is_no_annotator_even_if_a_wildcard_names_it(exports):
    laughviz.write_predictions(A_RUN, exports / "laughs.csv")
    assert marks(load_corpus(*sorted(exports.iterdir()))) == PEOPLE
    assert len(load_corpus(exports / "laughs.csv").marks) == 1


def test_simulated_localizers_are_not_people(tmp_path):
    run("simulate", "--clips", 5, "--out", tmp_path)
    assert load_corpus(tmp_path).digest == laughviz.simulate(clips=5).corpus.digest


def test_a_simulation_among_real_files_is_not_people(exports):
    run("simulate", "--clips", 5, "--out", exports / "demo")
    assert marks(load_corpus(exports)) == PEOPLE


def test_files_of_the_first_release_are_known_too(tmp_path):
    released = shared("released/0.1.0")
    clips = list(load_corpus(released / "corpus.json").clip_records())
    rows = "".join(f"{clip['name']},A1,1,2\n" for clip in clips)
    shutil.copytree(released, tmp_path / "old")
    assert len(load_corpus(tmp_path).marks) == 65
    write(tmp_path, {"now.csv": f"clip,annotator,start,end\n{rows}"})
    write(tmp_path, {"real.csv": b"clip,start,end,score\r\nsim-1,2.48,3.4,0.957\r\n"})
    assert load_corpus(tmp_path).annotators == ("A1",)


def test_peoples_tables_with_scores_are_read(exports):
    write(exports, {"chi.csv": b"clip,start,end,score\r\nc1,1,2,0.8\r\nc2,3,4,1\r\n"})
    assert len(load_corpus(exports, people="chi").annotators) == 3


@pytest.mark.parametrize("given", ["model.csv", "model"])
def test_anybodys_predictions_are_not_also_annotations(exports, given):
    write(exports, {given if "." in given else f"{given}/a.csv": "clip,start,end\nc1,5,6\nc2,,\n"})
    summary = json.loads(run("score", exports, "--predictions", exports / given, "--json").stdout)
    assert summary["systems"]["model"]["frame_f1"] == 0


def test_a_table_of_durations_is_not_also_annotations(exports):
    write(exports, {"lengths.csv": "clip,start,end,clip_duration\nc1,0,1,9\nc2,0,1,8\n"})
    corpus = load_corpus(exports, durations=exports / "lengths.csv")
    assert (marks(corpus), corpus.clips.duration.tolist()) == (PEOPLE, [9, 8])


def test_the_only_annotations_in_a_folder_are_not_replaced_by_their_conversion(exports, tmp_path):
    out = tmp_path / "study" / "corpus.json"
    run("convert", exports, "--to", "json", "--out", out)
    assert "inputs" in run("convert", out.parent, "--to", "csv", "--out", out, code=2).stderr


def test_a_run_is_scored_on_its_own_clips_after_a_download(exports, tmp_path):
    study = Study(load_corpus(exports))
    write(tmp_path, {"run.csv": predictions_to_csv(A_RUN), "a.csv": "clip,start,end\nc1,1,2.1\n"})

    def soft_iou(name, *options):
        done = run("score", exports, "--predictions", f"s={tmp_path / name}", "--json", *options)
        return json.loads(done.stdout)["systems"]["s"]["soft_iou"]

    in_the_app = study.score(A_RUN).system.soft_iou
    assert in_the_app == pytest.approx(20 / 23)
    assert soft_iou("run.csv") == soft_iou("a.csv", "--omitted", "skip") == in_the_app
    assert soft_iou("a.csv") == soft_iou("run.csv", "--omitted", "silent") == in_the_app / 2
    assert load_predictions(tmp_path / "a.csv", omitted="skip").partial
    with pytest.raises(LaughvizError, match="silent, skip"):
        load_predictions(tmp_path / "a.csv", omitted="no")


def test_a_table_of_predictions_still_starts_with_its_four_columns():
    header, row = predictions_to_csv(A_RUN).decode().splitlines()
    assert header.startswith("clip,start,end,score,")
    assert row.startswith("c1,1.0,2.1,0.9,")
