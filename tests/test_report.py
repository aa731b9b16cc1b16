import html
import re

import pytest

from laughviz import Predictions, Study, __version__, load_corpus, simulate, write_report
from laughviz.report.document import report_html
from laughviz.sections.results import Results
from tests.support import clip, corpus, run, shared
from tests.ui.support import MARKUP, awkward_corpora


def words(page):
    return html.unescape(re.sub(r"(?s)<(script|style).*?</\1>|<[^>]+>", " ", page))


def test_the_report_has_the_figures_and_says_where_they_came_from(tmp_path):
    corpus, omine = shared("corpora/gillick.json"), shared("corpora/gillick.omine.csv")
    run("report", corpus, f"--predictions=omine={omine}", "--out", tmp_path / "r.html")
    text = words((tmp_path / "r.html").read_text(encoding="utf-8"))
    for expected in (
        "85 clips seen by 2 annotators (2 per clip), with 236 intervals",
        "Krippendorff's α = 0.895 (95% CI",
        "121 events, of which 6 (5%)",
        "±0.23 s at onsets and ±0.33 s at offsets",
        "omine had a balanced score of 0.366",
        "Which figure to quote",
        "Leaderboard",
        f"laughviz {__version__}",
        load_corpus(corpus).digest,
    ):
        assert expected in text
    assert "simulated" not in text.lower()


def test_the_reports_numbers_on_a_study_small_enough_to_count(tmp_path):
    #      0 1 2 3 4 5 6 7 8 9      Frames of 1 s: of 20 pairs, 4 are both marked and 2 differ,
    # a A    ---     --             so 10 of 40 values are marked, and
    #   B    -----                  α = 1 − 39 · 2 / (10 · 30) = 0.74.
    # b A      ---
    #   B      ---
    data = corpus(
        clip("a", 10, A=[(1, 3), (5, 6)], B=[(1, 4)]), clip("b", 10, A=[(2, 4)], B=[(2, 4)])
    )
    mine = Predictions.from_rows([("a", 1, 3), ("b", 2, 4)])
    write_report(Study(data, frame=1), tmp_path / "r.html", {"mine": mine})
    text = words((tmp_path / "r.html").read_text(encoding="utf-8"))
    for expected in (
        "2 clips seen by 2 annotators (2 per clip), with 5 intervals",
        "Krippendorff's α = 0.740",
        "3 events, of which 1 (33%)",
        "agree exactly on every onset, and differ by 0.25 s on offsets",
        "frame F1 against another was 0.833",  # 2/3 on a, and 1 on b
        "mine had a soft IoU of 0.833",  # 2 of 3 on a, and 1 on b
    ):
        assert expected in text


def test_the_report_compares_the_groups_that_were_chosen(tmp_path):
    study = Study(simulate(clips=450).corpus, attribute="source")
    write_report(study, tmp_path / "r.html", first=["Acoustic"], second=["Both"])
    assert "source is Acoustic are contested" in words((tmp_path / "r.html").read_text("utf-8"))


def test_a_simulated_report_says_so_and_is_the_same_each_time():
    def report():
        simulation = simulate(clips=30)
        return report_html(Results.of(Study(simulation.corpus), simulation.predictions))

    page = report()
    assert "These data are simulated." in words(page)
    assert page == report()


@pytest.mark.parametrize("name", awkward_corpora())
@pytest.mark.parametrize("min_annotators", [1, 2, 9])
def test_awkward_corpora_get_a_report(name, min_annotators):
    corpus = awkward_corpora()[name]
    systems = {MARKUP: Predictions.from_rows([(corpus.clips.names[0], 1, 3)])}
    page = report_html(Results.of(Study(corpus, min_annotators=min_annotators), systems))
    assert "<b>x</b>" not in page
    assert MARKUP in words(page)
    assert not re.search(r"\b(nan|None|inf)\b(?! is)", words(page))


def test_the_report_never_replaces_an_input(tmp_path):
    run("simulate", "--out", tmp_path, "--clips", 5)
    before = (corpus := tmp_path / "corpus.json").read_bytes()
    assert "one of the inputs" in run("report", corpus, "--out", corpus, code=2).stderr
    assert corpus.read_bytes() == before
