"""One person's habits, their sheet, and rounds."""

import base64
import io
import re

import pytest
import soundfile

from laughviz import LaughvizError, Study, excerpt, write_corpus, write_sheet
from laughviz.stats.habits import habits
from laughviz.stats.rates import Rate
from tests.stats.test_intervals import drifting
from tests.support import clip, corpus, run
from tests.test_report import words
from tests.ui.support import MARKUP, awkward_corpora, open_page, text

SNIFF, GROOM = {"label": "sniff"}, {"label": "groom"}


def team(name="take"):
    """Cy misses the first event, ends the second late, renames the third and adds a fourth."""
    usual = [(1, 2, SNIFF), (4, 5, SNIFF), (10, 11, SNIFF)]
    cy = [(4, 8, SNIFF), (10, 11, GROOM), (15, 15.5, SNIFF)]
    return clip(name, 19, Ana=usual, Benedict=usual, Cy=cy)


def test_habits_by_eye():
    events = Study(corpus(team())).events
    found = habits(events, 2, "label")
    shown = {
        kind: events.onset[h.events].tolist() for kind, h in found.by_kind.items() if len(h.events)
    }
    assert shown == {"late-ends": [4], "misses": [1], "confusions": [10], "extras": [15]}
    assert found.main == "late-ends"
    assert found.confusions == [(("groom", "sniff"), 1)]
    assert [found.by_kind[kind].rate for kind in ("misses", "extras")] == [Rate(1, 3), Rate(1, 3)]
    # Cy's extra is nobody's miss, and the others split on the event that Cy missed.
    assert habits(events, 0, "label").by_kind["misses"].rate == Rate(0, 2)


def test_cutting_marks_up_differently_is_no_miss_extra_or_late_end():
    events = Study(corpus(clip("a", 19, A=[(1, 4), (4.2, 6)], B=[(1, 6)]))).events
    for person, kind in enumerate(["splits", "joins"]):
        found = habits(events, person, None).by_kind
        assert [name for name, habit in found.items() if len(habit.events)] == [kind]


def test_time_that_someone_did_not_code_holds_no_miss_or_late_start():
    partly = team() | {"coded": {"Cy": [[4.5, 19]]}}
    found = habits(Study(corpus(partly)).events, 2, None).by_kind
    assert (found["misses"].rate, found["late-starts"].rate) == (Rate(0, 2), Rate(0, 1))


def test_drift_is_within_recordings():
    drift = habits(Study(corpus(drifting())).events, 1, None).drift
    assert drift.value == pytest.approx(1520 / 1240, abs=0.01)
    assert drift.excludes_zero
    # Later in a recording with later events, but steady within each.
    steady = (
        clip(str(n), 99, A=[(t, t + 5) for t in times], B=[(t + n, t + n + 5) for t in times])
        for n, times in enumerate([(1, 11), (41, 51), (71, 81)])
    )
    assert habits(Study(corpus(*steady)).events, 1, None).drift.value == pytest.approx(0)


def test_a_sheet_names_nobody_else(tmp_path):
    names = "1ana banana by Cy", "BENEDICT-2", "dayAna3", "take"
    write_corpus(corpus(*map(team, names)), tmp_path / "ana_and_benedict.json")
    run("sheets", tmp_path / "ana_and_benedict.json", "--out", tmp_path / "out")
    assert sorted(f.name for f in (tmp_path / "out").iterdir()) == [
        "Ana.html",
        "Benedict.html",
        "Cy.html",
    ]
    page = (tmp_path / "out" / "Cy.html").read_text(encoding="utf-8")
    assert not re.search("(?i)benedict|(?<!ban)(?<!b)ana", page)
    assert "Cy differs from the others most by late ends: 4 of 8 events." in words(page)
    assert "banana by Cy" in page
    assert "<script" not in page


def test_examples_play_a_bounded_excerpt(tmp_path):
    (tmp_path / "media").mkdir()
    soundfile.write(
        tmp_path / "media" / "long.wav",
        [0.0] * 8000 * 20 + [0.5, 0.5, -0.5, -0.5] * 2000 * 40,
        8000,
    )
    study = Study(corpus(clip("long", 60, Ana=[(20, 50)], Cy=[])))
    write_sheet(study, "Cy", tmp_path / "cy.html", media=tmp_path / "media")
    (encoded,) = re.findall(r'base64,([^"]+)', (tmp_path / "cy.html").read_text(encoding="utf-8"))
    sound, rate = soundfile.read(io.BytesIO(base64.b64decode(encoded)))
    assert len(sound) / rate == pytest.approx(10, abs=0.1)
    assert (abs(sound) > 0.2).argmax() / rate == pytest.approx(1.5, abs=0.06)
    assert len(encoded) < 120_000


def test_a_sheet_replaces_nothing_of_the_users(tmp_path):
    study, path = Study(corpus(team())), tmp_path / "cy.html"
    path.write_text("notes")
    with pytest.raises(LaughvizError, match="already exists"):
        write_sheet(study, "Cy", path)
    with pytest.raises(LaughvizError, match="no annotator 'Di'"):
        write_sheet(study, "Di", tmp_path / "di.html")
    assert path.read_text() == "notes"


def test_users_text_stays_text_on_a_sheet(tmp_path):
    write_sheet(Study(awkward_corpora()["markup"]), MARKUP, tmp_path / "sheet.html")
    page = (tmp_path / "sheet.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;x" in page
    assert "<b>x" not in page


def retrained(clips=12):
    """B ends late in round 1 and less so in round 2. A made one pass."""
    return [
        clip(str(n), 9, A=[(1, 3)], B=[(1, 3 + n % 2 / 5)])
        | {"rounds": {"B": {"1": [{"start": 1, "end": 4 + n % 3}], "2": None}}}
        for n in range(clips)
    ]


def test_rounds_equal_the_studies_that_they_stand_for():
    def alpha(first, second):
        clips = (clip(str(n), 9, A=[(1, first(n))], B=[(1, second(n))]) for n in range(12))
        return Study(corpus(*clips)).krippendorff_alpha.value

    def early(n):
        return 4 + n % 3

    def late(n):
        return 3 + n % 2 / 5

    shown = excerpt(Study(corpus(*retrained(), team())), "rounds")
    (found,) = shown.data["findings"]["rounds"]
    assert (found["round"], found["clips"]) == ("2", 12)
    assert (found["before"], found["after"]) == (
        alpha(lambda _: 3, early),
        alpha(lambda _: 3, late),
    )
    assert 0 < found["change_ci"][0] < found["after"] - found["before"] < found["change_ci"][1]
    assert "agreement rose" in shown.sentences[0]
    ((name, own),) = shown.data["findings"]["annotators"].items()
    assert (name, own["with_themselves"]["krippendorff_alpha"]) == ("B", alpha(early, late))


def test_rounds_have_a_tab_only_where_there_are_some():
    assert "Rounds" not in [tab.label for tab in open_page("annotators", corpus(team())).tabs]
    assert "agreement rose" in text(open_page("annotators", corpus(*retrained()), tab="rounds"))


@pytest.mark.parametrize("name", awkward_corpora())
def test_one_annotators_tab_and_sheet_are_sound_on_awkward_corpora(name, tmp_path):
    study = Study(awkward_corpora()[name])
    assert not re.search(
        r"\b(nan|None)\b", text(open_page("annotators", study.corpus, tab="one-annotator"))
    )
    for annotator in study.selection.annotators:
        write_sheet(study, annotator, tmp_path / "sheet.html")
