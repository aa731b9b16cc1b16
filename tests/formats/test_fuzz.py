"""Damaged files give a corpus that can be written, or a message: never a crash.

FUZZ_ROUNDS=20000 runs it for longer.
"""

import copy
import io
import json
import os
import random
import re
import zipfile

import pytest

from laughviz import LaughvizError
from laughviz.corpus.report import ReportWriter
from laughviz.formats.gathering import gather_uploads
from laughviz.formats.load import read_corpus, read_predictions
from laughviz.formats.plan import ANNOTATOR_RULES, Plan
from laughviz.formats.writers.write import FORMATS, corpus_to_bytes
from tests.formats.support import random_clips, zipped
from tests.formats.test_json_layouts import LAYOUTS
from tests.formats.test_tables import SAVED, workbook
from tests.support import clip, corpus

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "120"))
SMALL = corpus(
    clip("x.wav", 9, A=[(1, 2, {"label": "ha", "n": 1}), (1.5, 3)], B=[]), clip("y", A=[(3, 4)])
)
WORDS = [
    "",
    "-1",
    "1e999",
    "9" * 400,
    "nan",
    "0:61",
    "1,2.3",
    "²",
    "٣",
    "\0",
    '"',
    "\n",
    "\t",
    ",",
    ";",
    "{}",
    "<",
    "\\",
]
WORDS += [
    "start",
    "end",
    "clip",
    "name",
    "annotator",
    "duration",
    "label",
    "annotations",
    "A1",
    "tier",
    "id",
    "fps",
]
VALUES = [
    None,
    True,
    0,
    -1,
    1e308,
    10**400,
    float("nan"),
    [],
    {},
    [[]],
    [1, 2],
    {"start": 1},
    [{}],
    ["A1"],
    *WORDS,
]


def exported(to):
    with zipfile.ZipFile(io.BytesIO(corpus_to_bytes(SMALL, to))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def json_seeds():
    clips = random_clips(0, ["1.mp4", "2.mp4"], ["A1", "A2"])
    minimal = {
        "audio": "x.wav",
        "l": [{"start": 1, "end": 2, "labels": ["a"]}],
        "annotator": 1,
        "annotation_id": 1,
        "lead_time": 1,
    }
    values = [make(clips) for make in LAYOUTS.values()]
    values += [
        [minimal],
        json.loads(corpus_to_bytes(SMALL, "json")),
    ] * 4
    return [{"a.json": json.dumps(value).encode()} for value in values]


SEEDS = {
    "json": json_seeds,
    "table": lambda: (
        [{"a.csv": text.encode()} for text in SAVED.values() if isinstance(text, str)]
        + [
            {"a.csv": corpus_to_bytes(SMALL, "csv")},
            {"a.txt": b"t\t\t1500\t2500\t1000\tha\nt\t\t3500\t4500\t1000\tho\n"},
            {"a.txt": b"y.wav\nx.wav\thome\t1.5\t2\tdog\n", "d.csv": b"clip,duration\nx.wav,9\n"},
            {
                "a.txt": b"Selection\tView\tBegin Time (s)\tEnd Time (s)\tBegin File\t"
                b"File Offset (s)\n1\tW\t1\t2\ty\t1\n"
            },
            {"a.csv": b"Begin Time - msec,End Time - msec,laugh,File\n1,2,ha,x.eaf\n"},
        ]
    ),
    "rttm": lambda: [
        {"a.rttm": b"SPEAKER x 1 0.2 0.7 <NA> <NA> A 0.5 <NA>\nSPEAKER y 1 1 2 <NA> <NA> B <NA>\n"}
    ],
    "eaf": lambda: [exported("eaf"), {"a.eaf": exported("eaf")["x.eaf"]}],
    "textgrid": lambda: [exported("textgrid"), {"a.TextGrid": exported("textgrid")["x.TextGrid"]}],
    "audacity": lambda: [
        exported("audacity"),
        {"A/x.txt": b"1\t2\tha\n\\\t1\t2\n", "B/x.txt": b"1,5\t3\n"},
    ],
    "binary": lambda: [
        {"a.zip": zipped({"A/x.txt": "1\t2\n", "B/x.txt": "1\t3\n"})},
        {"a.xlsx": workbook(ana=[["clip", "start", "end"], ["x", 1, 2]])},
    ],
}


def damaged_text(data, rng):
    tokens = re.findall(rb"[\w.]+|.", data, re.DOTALL) or [b""]
    at = rng.randrange(len(tokens))
    word = rng.choice([rng.choice(WORDS).encode(), rng.choice(tokens), rng.randbytes(1)])
    tail = rng.choice([at, at + 1, at + 1, at + 1, at + 4, at - 6, len(tokens)])
    return b"".join([*tokens[:at], word, *tokens[max(tail, 0) :]])


def damaged_value(value, rng):
    if not value or not isinstance(value, list | dict) or rng.random() < 0.08:
        return copy.deepcopy(rng.choice(VALUES))
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.85:
        value[key] = damaged_value(value[key], rng)
    elif (moved := value.pop(key)) is not None and isinstance(value, dict) and rng.random() < 0.7:
        value[rng.choice(WORDS)] = moved
    return value


def damaged(files, rng):
    name = rng.choice(list(files))
    data = files[name]
    if name.endswith(".json") and rng.random() < 0.85:
        value = json.loads(data)
        for _ in range(rng.randint(1, 3)):
            value = damaged_value(value, rng)
        return files | {name: json.dumps(value).encode()}
    for _ in range(rng.randint(1, 3)):
        data = damaged_text(data, rng)
    return files | {name: data}


@pytest.mark.parametrize("kind", SEEDS)
def test_damaged_files(kind):
    rng, seeds, outcomes = random.Random(kind), SEEDS[kind](), set()
    for _ in range(ROUNDS * (3 if kind in ("json", "table") else 1)):
        files = damaged(rng.choice(seeds), rng)
        options = Plan(annotator_from=rng.choice(["auto"] * 20 + list(ANNOTATOR_RULES)), fps=25)
        try:
            sources = gather_uploads(files.items(), ReportWriter())
            if rng.random() < 0.2:
                read_predictions(sources, options, ReportWriter())
            else:
                found = read_corpus(sources, options, ReportWriter()).corpus
                assert (found.marks.end > found.marks.start).all()
                corpus_to_bytes(found, rng.choice(FORMATS))
                json.loads(corpus_to_bytes(found, "json"), parse_constant=pytest.fail)
            outcomes.add("read")
        except LaughvizError:
            outcomes.add("refused")
        except BaseException as error:
            error.add_note(repr(files))
            raise
    assert outcomes == {"read", "refused"}
