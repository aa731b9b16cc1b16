"""Time Mathet's observed disorder against pygamma-agreement's, and compare their values.

python -m benchmarks.gamma CORPUS

pygamma-agreement is no dependency of laughviz. Without it, only laughviz is timed.
"""

import logging
import sys
import time
from dataclasses import replace
from importlib.util import find_spec
from statistics import median

import numpy as np

from laughviz import Study, build_corpus, load_corpus
from laughviz.corpus.model import Corpus
from laughviz.stats.reliability.coding import Coding, coding_of
from laughviz.stats.reliability.gamma import MAX_EXACT, observed_disorders

GOAL = 20


def ours(corpus: Corpus) -> float:
    coding = coding_of(Study(replace(corpus), label="all").selection)
    start = time.process_time()
    observed_disorders(coding)
    return time.process_time() - start


def pygammas(coding: Coding, clips: np.ndarray) -> tuple[list[float], float]:
    """The disorders, and the seconds that aligning took once its code was compiled."""
    from pyannote.core import Segment
    from pygamma_agreement import CombinedCategoricalDissimilarity, Continuum

    logging.disable(logging.WARNING)
    marks, continua = coding.marks, []
    for clip in clips:
        continua.append(continuum := Continuum())
        for annotation in coding.selection.annotations_of(clip):
            continuum.add_annotator(str(annotation))
            for row in marks.of(annotation):
                span = Segment(marks.start[row], marks.end[row])
                continuum.add(str(annotation), span, str(marks.labels.codes[row]))
    measure = CombinedCategoricalDissimilarity()
    continua[0].get_best_alignment(measure)
    start = time.process_time()
    disorders = [float(continuum.get_best_alignment(measure).disorder) for continuum in continua]
    return disorders, time.process_time() - start


def main(path: str) -> None:
    records = load_corpus(path).clip_records()
    # Only where both align everyone at once: with more people, laughviz aligns pairs.
    corpus = build_corpus([clip for clip in records if len(clip["annotations"]) <= MAX_EXACT])
    coding = coding_of(Study(corpus, label="all").selection)
    found = observed_disorders(coding)
    marked, seconds = np.flatnonzero(np.isfinite(found)), median(ours(corpus) for _ in range(5))
    print(f"{len(marked):,} marked clips of up to {MAX_EXACT} annotators: {seconds:.3f} s")
    if find_spec("pygamma_agreement"):
        disorders, theirs = pygammas(coding, marked)
        verdict = "holds" if theirs / seconds >= GOAL else "MISSED"
        print(f"pygamma-agreement / laughviz: {theirs / seconds:.0f} ×, goal {GOAL}: {verdict}")
        print(f"largest difference in disorder: {np.abs(found[marked] - disorders).max():.1e}")


if __name__ == "__main__":
    main(*sys.argv[1:])
