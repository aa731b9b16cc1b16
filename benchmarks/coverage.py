"""How often the 95% intervals hold the truth, on simulated studies of few clips.

python -m benchmarks.coverage [STUDIES]

The truth is a figure on a large population of clips. Each study draws a few of them, and is
measured as a user's corpus is. Clips differ in how hard they are, so their events are not
independent. The lengths of unequal clips are log-normal: the longest of ten is typically fifty
times the shortest.
"""

import sys
from typing import Any

import numpy as np

from laughviz import Predictions, Study, build_corpus
from laughviz.scoring.leaderboard import standing
from laughviz.stats.bootstrap import Estimate

POPULATION = 4000
CLIPS = (3, 5, 10, 30)
LENGTH_SPREADS = {"equal": 0.0, "unequal": 1.3}
FIGURES = ("α", "spread ratio", "contested rate", "soft IoU")
_EVENTS, _SECONDS_AN_EVENT = 15, 6.0


def simulated_clip(name: str, length_spread: float, random: np.random.Generator) -> dict[str, Any]:
    """A record with three annotators, and under "found" what a localizer found."""
    events = max(round(_EVENTS * random.lognormal(0, length_spread)), 2)
    onset = _SECONDS_AN_EVENT * np.arange(events) + 1.5
    times = np.array([onset, onset + random.uniform(1, 3, events)])
    noise = np.array([[0.08], [0.16]]) * random.lognormal(0, 0.3, (2, 1))
    missed = random.beta(3, 17)

    def marks() -> list[dict[str, float]]:
        placed = (times + noise * random.normal(size=times.shape)).T
        kept = (random.random(events) > missed) & (placed[:, 1] > placed[:, 0])
        return [{"start": start, "end": end} for start, end in placed[kept].tolist()]

    annotations = {person: marks() for person in "ABC"}
    duration = _SECONDS_AN_EVENT * events
    return {"name": name, "duration": duration, "annotations": annotations, "found": marks()}


def figures(clips: list[dict[str, Any]], seed: int = 0) -> list[Estimate]:
    rows = [(clip["name"], mark["start"], mark["end"]) for clip in clips for mark in clip["found"]]
    study = Study(build_corpus([clip | {"found": None} for clip in clips]), seed=seed)
    scorer = study.scorer({"localizer": Predictions.from_rows(rows)})
    score = standing(scorer, "localizer").scores["soft_iou"]
    return [study.krippendorff_alpha, study.spread.ratio, study.contested_rate.estimate, score]


def coverage(
    length_spread: float, sizes: tuple[int, ...], studies: int, population: int = POPULATION
) -> dict[int, list[float]]:
    """For each number of clips, the share of studies that hold each figure's truth."""
    random = np.random.default_rng(0)
    clips = [simulated_clip(str(n), length_spread, random) for n in range(population)]
    truths = [figure.value for figure in figures(clips)]

    def holds(size: int, seed: int) -> list[bool]:
        found = figures([clips[n] for n in random.choice(population, size, replace=False)], seed)
        return [
            truth is not None and figure.interval is not None and figure.side_of(truth) is None
            for figure, truth in zip(found, truths, strict=True)
        ]

    return {
        size: np.mean([holds(size, study % 10) for study in range(studies)], axis=0).tolist()
        for size in sizes
    }


def main(studies: int = 2000) -> None:
    print("| Clips |", " | ".join(FIGURES), "|")
    for kind, length_spread in LENGTH_SPREADS.items():
        for size, shares in coverage(length_spread, CLIPS, studies).items():
            print(f"| {size}, {kind} |", " | ".join(f"{share:.1%}" for share in shares), "|")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
