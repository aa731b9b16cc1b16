"""Corpora with one known effect, or none."""

import numpy as np

from laughviz import Findings, Study, build_corpus


def planted(
    seed=0,
    *,
    clips=120,
    people="ABCD",
    blur=(0.08, 0.08),
    miss=(0.15, 0.15),
    faint_blur=1,
    shifts=None,
    careless="",
    faint_seconds=2,
    miss_by_length=False,
):
    """Three events a clip, faint or loud. `miss` is the chance of missing each, in that order."""
    random, records = np.random.default_rng(seed), []
    for number in range(clips):
        annotations = {person: [] for person in people}
        for start in (3, 13, 23):
            faint = random.random() < 0.5
            length = (faint_seconds if faint else 2) * random.uniform(0.5, 2)
            place = ("near", "far")[random.integers(2)]
            chance = 0.6 * (length < 1.3) + 0.03 if miss_by_length else miss[not faint]
            for person in (person for person in people if random.random() >= chance):
                times = random.normal([start, start + length], np.multiply(blur, faint_blur**faint))
                times += (shifts or {}).get(person, 0)
                times += random.uniform(-2.5, 2.5) * (person in careless)
                mark = {"start": times[0], "end": max(times[1], times[0] + 0.05), "place": place}
                annotations[person].append(mark | {"intensity": "faint" if faint else "loud"})
        records.append({"name": f"c{number}", "duration": 32, "annotations": annotations})
    return Findings(Study(build_corpus(records)))
