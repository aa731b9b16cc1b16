"""See, measure and score against annotator disagreement on time intervals.

>>> import laughviz
>>> simulated = laughviz.simulate(clips=100)
>>> study = laughviz.Study(simulated.corpus, miscoverage=0.1)
>>> card = study.score(simulated.predictions["simulated-timid"])
>>> card.system.soft_iou < card.human.soft_iou
True
"""

from laughviz.corpus.build import build_corpus
from laughviz.corpus.model import Corpus
from laughviz.corpus.predictions import Predictions
from laughviz.corpus.simulate import simulate
from laughviz.errors import LaughvizError
from laughviz.formats.load import load_corpus, load_predictions
from laughviz.formats.write import write_corpus, write_predictions
from laughviz.scoring.systems import Tuning
from laughviz.study import Study
from laughviz.summary import score_summary, stats_summary

__all__ = [
    "Corpus",
    "LaughvizError",
    "Predictions",
    "Study",
    "Tuning",
    "build_corpus",
    "load_corpus",
    "load_predictions",
    "score_summary",
    "simulate",
    "stats_summary",
    "write_corpus",
    "write_predictions",
]
