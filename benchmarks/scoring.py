"""Time `laughviz score` on large inputs, against a checkout of another version.

python -m benchmarks.scoring PATH_OF_CHECKOUT
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.speed import show
from laughviz import simulate, write_corpus
from laughviz.corpus.model import Corpus

CLIPS = 6720
FRAME = 0.02
GOAL = 0.25
HERE = Path(__file__).parent.parent


def frames(corpus: Corpus, folder: Path) -> None:
    """A million 20 ms predictions: all over the first annotator's marks, and 5% elsewhere."""
    random, counts = np.random.default_rng(0), (corpus.durations // FRAME).astype(int)
    clip = np.repeat(np.arange(len(counts)), counts)
    first = np.cumsum(counts) - counts
    chosen = random.random(len(clip)) < 0.05
    own = corpus.marks.annotation == corpus.first_annotation[corpus.mark_clip]
    for row in np.flatnonzero(own):
        start, end = (int(times[row] / FRAME) for times in (corpus.marks.start, corpus.marks.end))
        chosen[first[corpus.mark_clip[row]] :][start:end] = True
    rows = np.flatnonzero(chosen)[:1_000_000]
    start = (rows - first[clip[rows]]) * FRAME
    _table(folder / "frames.csv", corpus, clip[rows], start, start + FRAME)


def systems(corpus: Corpus, folder: Path) -> None:
    """Ten copies of each clip's first annotator, with more and more jitter."""
    random, marks = np.random.default_rng(0), corpus.marks
    own = marks.annotation == corpus.first_annotation[corpus.mark_clip]
    times = [marks.start[own], marks.end[own]]
    noisy = (np.sort(np.abs(random.normal(times, 0.05 * n)), axis=0) for n in range(1, 11))
    clip = corpus.mark_clip[own]
    for number, (start, end) in enumerate(noisy):
        _table(folder / f"{number}.csv", corpus, clip, start, end)


def _table(
    path: Path, corpus: Corpus, clip: np.ndarray, start: np.ndarray, end: np.ndarray
) -> None:
    score = np.random.default_rng(0).random(len(clip))
    columns = {"clip": np.array(corpus.clips.names)[clip], "start": start, "end": end}
    pd.DataFrame(columns | {"score": score}).round(3).to_csv(path, index=False)


def cost(checkout: Path, *arguments: object) -> tuple[float, float]:
    """A command's CPU seconds and peak gigabytes."""
    child = subprocess.Popen(
        [sys.executable, "-m", "laughviz", *map(str, arguments)],
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, arguments
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return usage.ru_utime + usage.ru_stime, peak_bytes / 1e9


def write_inputs(folder: Path) -> None:
    corpus = simulate(clips=CLIPS).corpus
    write_corpus(corpus, folder / "corpus.json")
    frames(corpus, folder)
    systems(corpus, folder)


def main(other: Path, folder: Path) -> None:
    # In a process of its own, since a child's peak memory counts from its parent's.
    with ProcessPoolExecutor(1) as worker:
        worker.submit(write_inputs, folder).result()
    cases = {"a million 20 ms predictions": "frames.csv", "ten systems": "?.csv"}
    for what, files in cases.items():
        named = [f"--predictions={path}" for path in sorted(folder.glob(files))]
        ours, theirs = (
            cost(own, "score", folder / "corpus.json", "--json", *named) for own in (HERE, other)
        )
        show(f"{what} on {CLIPS:,} clips / the other version", ours[0], theirs[0], GOAL)
        if len(named) == 1:
            show("its peak memory / the other version's", ours[1], theirs[1], GOAL, "GB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(scratch))
