"""Our own corpus file, and predictions."""

import json

import pytest

from laughviz import (
    LaughvizError,
    Predictions,
    load_corpus,
    load_predictions,
    write_corpus,
    write_predictions,
)
from tests.formats.support import counted, load, textgrid, write
from tests.support import run

HEAD = '{"format": "laughviz-corpus", "version": 1, '
CLIP = '{"name": "x", "annotations": {"A": [{"start": 1, "end": 2}], "B": []}}'


def with_clips(*clips):
    return f'{HEAD}"clips": [{", ".join(clips)}]}}'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (with_clips(CLIP)[:-9], "line 1, column 1.*not valid JSON"),
        (with_clips(CLIP).replace('"version": 1', '"version": 3'), '"version" is 3'),
        (HEAD + '"name": "n"}', '"clips" is missing'),
        (with_clips(CLIP, CLIP), "clips 1 and 2 are both named 'x'"),
        (f'{{"clips": [{CLIP}, {CLIP}]}}', "clips 1 and 2 are both named 'x'"),
        (
            with_clips(CLIP.replace(', "end": 2', "")),
            "clip 'x', annotator 'A', mark 1: \"end\" is missing",
        ),
        (with_clips(CLIP.replace("2", "NaN")), "clip 'x', annotator 'A', mark 1: \"end\" is NaN"),
        (
            with_clips(CLIP.replace("2}", '2, "loud": NaN}')),
            r"clips\[0\].annotations.A\[0\].loud: NaN",
        ),
        (with_clips(CLIP.replace("2", "0")), "mark 1: it ends at 0 s, before it starts"),
        (
            with_clips(CLIP.replace('"B"', '"A"')),
            r"clips\[0\].annotations: the key 'A' is given twice",
        ),
        (with_clips(CLIP.replace('"x"', r'"\ud83d"')), r"clips\[0\].name: the text holds half"),
        (HEAD + '\n"deep": ' + "[" * 100_000, "line 2: lists and objects nest more than 32 deep"),
        (f'{{"clips": [{CLIP}, {{"name": "y"}}]}}', "clip 'y': \"annotations\" is missing"),
        ("", "the file is empty"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_corpus_file_is_refused_in_its_place(text, message, tmp_path):
    with pytest.raises(LaughvizError, match=f"a.json: .*{message}"):
        load(tmp_path, {"a.json": text})


def test_brackets_in_text_and_harmless_repeats_are_no_fault(tmp_path):
    name = '\\"' + "[{" * 40 + "NaN"
    corpus = load(
        tmp_path, {"a.json": with_clips(CLIP.replace('"x"', f'"{name}", "name": "{name}"'))}
    )
    assert corpus.clips.names == (name[1:],)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_metadata_and_names_survive_any_encoding(encoding, tmp_path):
    metadata = {"simulated": True, "credit": "Zoë", "own": {"a": [1]}}
    content = json.loads(with_clips(CLIP)) | {"name": "José"} | metadata
    corpus = load(tmp_path, {"a.json": json.dumps(content, ensure_ascii=False).encode(encoding)})
    write_corpus(corpus, tmp_path / "b.json")
    again = load_corpus(tmp_path / "b.json")
    assert (again.name, again.metadata, again.digest) == ("José", metadata, corpus.digest)


def test_a_simulated_folder_opens_without_its_predictions(tmp_path):
    run("simulate", "--out", tmp_path, "--clips", 12)
    corpus = load_corpus(tmp_path)
    assert corpus.digest == load_corpus(tmp_path / "corpus.json").digest
    assert corpus.simulated
    assert counted(corpus, "results that laughviz wrote") == 3
    assert all(load_predictions(path).simulated for path in tmp_path.glob("*.csv"))


def test_predictions_read_back_unchanged(tmp_path):
    rows = [
        ("-4hv", 1.0, 2.5, 0.25),
        ("007", None, None, None),
        ("NA", 0.1 + 0.2, 4.0, None),
        ("'=1", 1.0, 2.0, 1.0),
    ]
    write_predictions(Predictions.from_rows(rows), tmp_path / "p.csv")
    assert "\n'-4hv," in (tmp_path / "p.csv").read_text()
    assert list(load_predictions(tmp_path / "p.csv").rows()) == rows


@pytest.mark.parametrize(
    "files",
    [
        {"p.csv": "File;Onset;Offset;Confidence\na;1,5;2;0,9\nb;;;\n"},
        {"p.tsv": "a\t1.5\t2\t0.9\nb\n"},
        {"a.json": {"0": {"start_sec": 1.5, "end_sec": 2, "prob": 0.9}}, "b.json": {}},
        {"p.json": {"a": [[1.5, 2, 0.9]], "b": []}},
        {"a.txt": "1.5\t2\t0.9\n", "b.txt": ""},
        {"a.rttm": "SPEAKER a 1 1.5 0.5 <NA> <NA> laugh 0.9 <NA>\n", "b.rttm": ""},
        {
            "a_laughter.TextGrid": textgrid({"laughter": [(1.5, 2, '{""score"": 0.9}')]}),
            "b_laughter.TextGrid": textgrid({"laughter": []}),
        },
    ],
    ids=lambda files: next(iter(files)),
)
def test_predictions_load_from_any_format(files, tmp_path):
    predictions = load_predictions(write(tmp_path, files))
    assert list(predictions.rows()) == [("a", 1.5, 2, 0.9), ("b", None, None, None)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("clip,start,end\na,1,2\nb,3,\n", "p.csv: line 3: the end is missing"),
        ("clip,start,end,score\na,1,2,high\n", "p.csv: .*clip 'a' at 1 s has the score 'high'"),
        ("start,end\n1,2\n2,1\n", "p.csv: line 3: it ends at 1 s"),
    ],
)
def test_bad_predictions_are_refused(text, message, tmp_path):
    with pytest.raises(LaughvizError, match=message):
        load_predictions(write(tmp_path, {"p.csv": text}) / "p.csv")


def test_numbers_in_quotes_are_numbers(tmp_path):
    corpus = load(tmp_path, {"a.json": with_clips(CLIP.replace("2}", '"2.5"}'))})
    assert corpus.marks.end.tolist() == [2.5]
