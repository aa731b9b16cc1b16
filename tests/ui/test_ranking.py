"""The Ranking page: its controls, its tabs, and corpora that lack what it needs."""

import re

import pytest

from laughviz import Study, Tuning, load_corpus
from laughviz.project.workspace import simulated_workspace
from laughviz.report.notebook import Excerpt
from laughviz.sections.catalog import Topic
from laughviz.sections.ranking import ScoringRules
from laughviz.sections.results import Results
from tests.support import clip, corpus, shared
from tests.ui.support import awkward_corpora, lead, open_page, rerun, text

TABS = ("scoring-rules", "kinds-of-damage", "human-ceiling", "bands-and-weight", "annotator-budget")
STUDY = Study(simulated_workspace().corpus)


def shown(app):
    return app.dataframe[0].value.set_index("Rule")["Right"].tolist()


def expected(result):
    return [100 * share for share in result.accuracy.values()]


def test_results_follow_each_control():
    app = open_page("ranking")
    assert lead(app).startswith("A single reference is less reliable")
    assert shown(app) == expected(STUDY.ranking())
    app.select_slider(key="seeds").set_value("2")
    app.select_slider(key="weight").set_value("0.9")
    app.slider(key="alpha").set_value(0.3)
    app.selectbox(key="jitter_from").set_value("A random annotator")
    app = rerun(app.button_group(key="jitter").set_value(["1.6", "0.05"]))
    study = STUDY.but(miscoverage=0.3)
    assert shown(app) == expected(
        study.ranking("annotator", tiers=[0.05, 1.6], seeds=2, weight=0.9)
    )


def test_a_localizer_is_jittered_as_it_is_tuned():
    name = "simulated-choppy"
    query = {"jitter_from": "localizer", "localizer": name, "tuning": f'{{"{name}":[null,0.2,0]}}'}
    system = STUDY.system(simulated_workspace().systems[name], Tuning(close_gaps=0.2))
    assert shown(open_page("ranking", **query)) == expected(STUDY.ranking(system))


def test_one_tier_is_not_an_error():
    app = rerun(open_page("ranking").button_group(key="jitter").set_value(["0.1"]))
    assert lead(app).startswith("Ranking needs 2 to 8 different levels of jitter")
    assert not app.error


def test_a_sample_of_the_clips_says_so():
    sampled = Excerpt(Topic([ScoringRules]), Results(STUDY.corpus, most_ranked=50))
    assert f"a random 50 of the {STUDY.ranking().clips} clips" in sampled._repr_html_()


def test_the_ceiling_needs_no_consensus():
    app = open_page("ranking", corpus(clip("a", 9, A=[(1, 2)], B=[])), tab=TABS[2])
    assert "no systems to rank" in lead(app)
    assert "frame F1 of 0.000" in text(app)
    assert "needs three annotators" in text(app)


@pytest.mark.parametrize("name", ["one clip", "no marks", "identical", "markup", "gillick"])
def test_every_tab_is_sound(name):
    data = awkward_corpora().get(name) or load_corpus(shared("corpora/gillick.json"))
    for tab in TABS[1:]:
        app = open_page("ranking", data, tab=tab)
        assert not app.error
        assert not re.search(r"\b(nan|None|inf)\b", text(app))
        assert name == "no marks" or app.tabs[TABS.index(tab)].markdown
