"""See, measure and score against annotator disagreement on time intervals.

>>> import laughviz
>>> simulated = laughviz.simulate(clips=100)
>>> study = laughviz.Study(simulated.corpus, miscoverage=0.1)
>>> card = study.score(simulated.predictions["simulated-timid"])
>>> card.system.soft_iou < card.human.soft_iou
True
"""

from laughviz.base.errors import LaughvizError
from laughviz.base.version import __version__
from laughviz.corpus.build import build_corpus
from laughviz.corpus.model import Corpus
from laughviz.corpus.predictions import Predictions
from laughviz.corpus.simulate import simulate
from laughviz.findings import Findings
from laughviz.formats.load import load_predictions
from laughviz.formats.public import fetch
from laughviz.formats.questions import OpenQuestions
from laughviz.formats.writers.write import write_corpus, write_predictions
from laughviz.project.opening import load_corpus
from laughviz.report.document import write_report
from laughviz.report.notebook import excerpt
from laughviz.report.sheet import write_sheet
from laughviz.review.exports import review_tiers, soft_targets
from laughviz.scoring.systems import Tuning
from laughviz.sections.summary import findings_summary, score_summary, stats_summary
from laughviz.study.study import Study
from laughviz.study.view import View

__all__ = [
    "Corpus",
    "Findings",
    "LaughvizError",
    "OpenQuestions",
    "Predictions",
    "Study",
    "Tuning",
    "View",
    "__version__",
    "build_corpus",
    "excerpt",
    "fetch",
    "findings_summary",
    "load_corpus",
    "load_predictions",
    "review_tiers",
    "score_summary",
    "simulate",
    "soft_targets",
    "stats_summary",
    "write_corpus",
    "write_predictions",
    "write_report",
    "write_sheet",
]
