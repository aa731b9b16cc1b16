"""Pages on corpora with points, coded stretches, subjects and references."""

import pytest

from laughviz import build_corpus
from laughviz.ui.frame import PAGES
from tests.stats.oracle import random_partial_records
from tests.support import clip, corpus
from tests.ui.support import lead, open_page, rerun
from tests.ui.test_every_page import assert_sound, with_a_localizer
from tests.ui.timeline import lanes, timeline_data

LEFT, RIGHT = {"subject": "left"}, {"subject": "right"}
STUDY = corpus(
    clip("c", 20, A=[(1, 5, LEFT), (7, 7, LEFT), (12, 15, RIGHT)], B=[(1, 6, LEFT), (2, 3, RIGHT)])
    | {"coded": {"B": [[0, 10]]}, "references": {"gold": [{"start": 1, "end": 5}]}}
)
CORPORA = {
    "messy": build_corpus(random_partial_records(0)),
    "only points": corpus(clip("c", 9, A=[(1, 1), (4, 4)], B=[(1.2, 1.2)])),
    "no common time": corpus(
        clip("c", 9, A=[(1, 2)], B=[(6, 7)], C=[])
        | {"coded": {"A": [[0, 4]], "B": [[5, 9]], "C": []}}
    ),
}


@pytest.mark.parametrize("name", CORPORA)
@pytest.mark.parametrize("page", PAGES)
def test_every_page(page, name):
    assert_sound(open_page(page, with_a_localizer(CORPORA[name])), page)


def test_the_timeline_has_rows_for_each_subject():
    app = open_page("clips", STUDY)
    assert "2.00 s of the 20.0 s that both coded, summed over 2 subjects" in lead(app)
    rows = lanes(app, "marks")
    assert {name: (row["start"], row["end"]) for name, row in rows.items()} == {
        "left: A": ([1, 7], [5, 7]),
        "left: B": ([1], [6]),
        "right: A": ([12], [15]),
        "right: B": ([2], [3]),
    }
    assert rows["left: B"]["uncoded"] == {"start": [10], "end": [20]}
    assert rows["left: A"]["late"]["offset"] == [-1, None]
    assert lanes(app, "soft")["right: soft target"]["share"] == [0.5, 1]
    assert timeline_data(app)["events"]["annotators"] == [2, 2, 1]
    assert lanes(app, "spans")["gold"]["reference"]
    pooled = rerun(app.selectbox(key="subjects").select("Pooled"))
    assert list(lanes(pooled, "marks")) == ["A", "B"]
