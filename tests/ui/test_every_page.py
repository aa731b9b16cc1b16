"""Every page opens by a cold link, and is sound on corpora that lack what it needs."""

import re

import pytest

from laughviz import Predictions, load_corpus
from laughviz.project.workspace import Workspace
from laughviz.ui.frame import PAGES
from tests.support import shared
from tests.ui.support import awkward_corpora, open_page, text

AWKWARD = awkward_corpora()


def with_a_localizer(corpus):
    rows = [(name, 1.0, 2.5, 0.8) for name in corpus.clips.names[:3]]
    return Workspace(corpus, {"mine": Predictions.from_rows(rows)})


def assert_sound(app, page):
    assert app.title[0].value == PAGES[page]
    assert not app.error
    assert not re.search(r"\b(nan|None|inf)\b", text(app))


@pytest.mark.parametrize("page", PAGES)
def test_the_default_corpus_is_called_simulated(page):
    app = open_page(page)
    assert_sound(app, page)
    assert "Simulated data" in text(app)


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("page", PAGES)
def test_awkward_corpus(page, name):
    app = open_page(page, with_a_localizer(AWKWARD[name]))
    assert_sound(app, page)
    assert "Simulated data" not in text(app)


@pytest.fixture(scope="module")
def lead():
    return with_a_localizer(load_corpus(shared("corpora/lead.json")))


@pytest.mark.parametrize("page", PAGES)
def test_many_overlapping_labels(page, lead):
    app = open_page(page, lead)
    assert_sound(app, page)
    assert app.selectbox(key="label").value in lead.corpus.labels
