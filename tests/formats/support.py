"""Files from text, and corpora as plain values that can be compared by eye."""

import io
import json
import random
import zipfile

import pytest

from laughviz import OpenQuestions, load_corpus
from laughviz.formats.plan import Plan
from laughviz.formats.questions import Urgency


def write(folder, files):
    """Write {relative path: text, bytes or a JSON value}, and return the folder."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def load(folder, files, **options):
    """One file is named by itself; several by their folder."""
    write(folder, files)
    return load_corpus(folder / next(iter(files)) if len(files) == 1 else folder, **options)


def asked(folder, files, **options):
    """The questions that `stats` would ask."""
    with pytest.raises(OpenQuestions) as raised:
        load(folder, files, urgency=Urgency.TO_MEASURE, **options)
    return raised.value.questions


def readings(path, plan=None, depth=3):
    """Every corpus that answering the questions can lead to. With no question there is one."""
    plan = plan or Plan()
    try:
        yield load_corpus(path, plan=plan, urgency=Urgency.TO_MEASURE)
    except OpenQuestions as error:
        for answer in error.questions[0].answers if depth else ():
            yield from readings(path, plan.with_options(**answer.options), depth - 1)


def offers(folder, files, expected):
    """Whether there is a question, and answers that lead to these marks."""
    return asked(folder, files) and any(marks(found) == expected for found in readings(folder))


def marks(corpus):
    """{clip: {annotator: [(start, end)]}}"""
    return {
        clip["name"]: {
            person: [(mark["start"], mark["end"]) for mark in own]
            for person, own in clip["annotations"].items()
        }
        for clip in corpus.clip_records()
    }


def records(corpus):
    return {clip["name"]: clip for clip in corpus.clip_records()}


def counted(holder, words):
    """How many times the load report says that something happened."""
    return sum(note.count for note in holder.report if words in note.what)


def random_clips(seed, names, people, *, complete=False):
    """Clip records in which people mostly mark the same few laughs, and now and then nothing."""
    rng = random.Random(seed)
    clips = []
    for number, name in enumerate(names):
        laughs = sorted(rng.sample(range(1, 28, 3), rng.randint(1, 3)))
        lookers = people if complete or not number else rng.sample(people, len(people) - 1)
        annotations = {
            person: [
                {
                    "start": round(laugh + rng.gauss(0, 0.15), 3),
                    "end": round(laugh + 1.5 + rng.gauss(0, 0.2), 3),
                    "intensity": rng.choice(["Chuckle", "Laughter"]),
                }
                for laugh in laughs
                if not number or (rng.random() < 0.8 and (number, person) != (1, lookers[0]))
            ]
            for person in lookers
        }
        clips.append({"name": name, "duration": 30.5 + number, "annotations": annotations})
    return clips


def labels_file(spans, label="laugh"):
    return "".join(f"{start}\t{end}\t{label}\n" for start, end in spans)


def textgrid(tiers, duration=30):
    """The short form, of {tier: [(start, end, text)]}."""
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", 0, duration, "<exists>"]
    lines.append(len(tiers))
    for name, intervals in tiers.items():
        lines += ['"IntervalTier"', f'"{name}"', 0, duration, len(intervals)]
        lines += [part for start, end, text in intervals for part in (start, end, f'"{text}"')]
    return "\n".join(map(str, lines))


def eaf(tiers, header="", more=""):
    """An ELAN document of {tier, perhaps with XML attributes: [(start ms, end ms, text)]}."""
    slots, body = [], ""
    for name, annotations in tiers.items():
        identifier, _, attributes = name.partition("|")
        body += f'<TIER TIER_ID="{identifier}" {attributes}>'
        for start, end, text in annotations:
            slots += [start, end]
            body += (
                f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{len(slots) // 2}" '
                f'TIME_SLOT_REF1="t{len(slots) - 2}" TIME_SLOT_REF2="t{len(slots) - 1}">'
                f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"
            )
        body += "</TIER>"
    order = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="t{number}" '
        + ("/>" if time is None else f'TIME_VALUE="{time}"/>')
        for number, time in enumerate(slots)
    )
    return (
        f"<ANNOTATION_DOCUMENT><HEADER>{header}</HEADER><TIME_ORDER>{order}</TIME_ORDER>"
        f"{body}{more}</ANNOTATION_DOCUMENT>"
    )


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return buffer.getvalue()
