"""Can one annotator rank systems?"""

import streamlit as st

from laughviz.figures.ranking import ranking_sentence
from laughviz.ui import blocks, ranking, session

view = session.current()
study = view.study
blocks.require_clips(study)

answer = st.container()
result = ranking.experiment(view)
with answer:
    blocks.lead(ranking_sentence(result) if result else "Choose two or more tiers to rank.")

rules, ceiling, bands, budget = st.tabs(
    ["Scoring rules", "Human ceiling", "Bands and weight", "Annotator budget"],
    key="ranking.tab",
    on_change="rerun",
    bind="query-params",
)
if ceiling.open:
    with ceiling:
        ranking.human_ceiling(study)
elif result is None or not result.clips:
    blocks.note("This needs systems to rank.")
elif bands.open:
    with bands:
        ranking.bands(study, result)
elif budget.open:
    with budget:
        ranking.budget(result)
else:
    with rules:
        ranking.rules(study, result)

blocks.method(
    "The **consensus** is the events that most of a clip's annotators marked, at their median "
    "times. Each **tier** moves every boundary by Gaussian noise, so the tiers' true order is "
    "known. A rule is **right** on a clip when a tier scores strictly higher than the next. The "
    "single reference is drawn once for each clip and seed, and the **budget** curve adds the "
    "others to it in random order. The **sliver** is one 0.2 s interval in the middle of a clip's "
    "longest consensus event. The **ceiling** scores each annotator against each other one, on "
    "clips with a mark. Intervals resample whole clips 1,000 times."
)
