"""Visitors share one corpus and what is remembered on it."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from itertools import product

from laughviz import Study, score_summary, simulate, stats_summary

SETTINGS = [
    {"miscoverage": alpha, "frame": frame, "matcher": matcher, "min_annotators": least}
    for alpha, frame, matcher, least in product((0.1, 0.3), (0.04, 0.5), ("overlap", "iou"), (2, 4))
]


def figures(simulation, settings):
    study = Study(simulation.corpus, **settings)
    return stats_summary(study), score_summary(study, study.scorer(simulation.predictions))


def test_eight_visitors_at_once_get_what_each_would_alone():
    alone = [figures(simulate(clips=40), settings) for settings in SETTINGS]
    common = simulate(clips=40)
    with ThreadPoolExecutor(8) as visitors:
        assert list(visitors.map(lambda chosen: figures(common, chosen), SETTINGS * 2)) == alone * 2


def test_what_is_remembered_is_bounded_and_goes_with_its_corpus():
    corpus = simulate(clips=10).corpus
    selections = [
        weakref.ref(Study(corpus, min_annotators=n).events.selection) for n in range(1, 40)
    ]
    gc.collect()
    assert 0 < sum(selection() is not None for selection in selections) <= 16
    del corpus
    gc.collect()
    assert not any(selection() for selection in selections)
