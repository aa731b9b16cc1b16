"""Can one annotator rank systems?"""

from collections.abc import Callable

import streamlit as st

from laughviz.scoring.ranking import Ranking
from laughviz.sections.ranking import ranking_sentence
from laughviz.study.study import Study
from laughviz.ui import blocks, ranking, session

view = session.current()
study = view.study
blocks.require_clips(study)

answer = st.container()
result = ranking.experiment(view)
with answer:
    blocks.lead(ranking_sentence(result) if result else "Choose two or more tiers to rank.")


def of_result(draw: Callable[[Study, Ranking], None]) -> Callable[[], None]:
    if result and result.clips:
        return lambda: draw(study, result)
    return lambda: blocks.note("This needs systems to rank.")


blocks.lazy_tabs(
    {
        "Scoring rules": of_result(ranking.rules),
        "Human ceiling": lambda: ranking.human_ceiling(study),
        "Bands and weight": of_result(ranking.bands),
        "Annotator budget": of_result(ranking.budget),
    },
    key="ranking.tab",
)

blocks.method(
    "The **consensus** is the events that most of a clip's annotators marked, at their median "
    "times. Each **tier** moves every boundary by Gaussian noise, so the tiers' true order is "
    "known. A rule is **right** on a clip when a tier scores strictly higher than the next. The "
    "single reference is drawn once for each clip and seed, and the **budget** curve adds the "
    "others to it in random order. The **sliver** is one 0.2 s interval in the middle of a clip's "
    "longest consensus event. The **ceiling** scores each annotator against each other one, on "
    "clips with a mark. Intervals resample whole clips 1,000 times."
)
