"""The tables of docs/real-corpora.md, cell by cell, against what the commands print."""

import json

import pytest

from laughviz import Study, load_corpus
from laughviz.base import wording
from laughviz.sections.bands import band_sentence
from laughviz.stats.bootstrap import Estimate
from tests.support import ROOT, run, shared

LOCALIZERS = ("omine", "resnet", "resnet-synth")


def documented(heading):
    """The first table under a heading: each row's cells, by its first."""
    section = (ROOT / "docs" / "real-corpora.md").read_text().split(f"## {heading}\n\n")[1]
    table = next(block for block in section.split("\n\n") if block.startswith("|"))
    rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:])
    return {name: cells for name, *cells in rows}


def printed(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def bracketed(figures, key, places=3, scale=1):
    value, *ends = (scale * x for x in (figures[key], *figures[f"{key}_ci"]))
    return wording.bracketed(Estimate(value, tuple(ends)), places)


def both(show, *values):
    return wording.UNDEFINED if None in values else " / ".join(map(show, values))


def spread(seconds):
    return wording.number(seconds, 3 if seconds < 1 else 2)


def stats_cells(stats):
    findings, accuracy, gap = (
        stats["findings"],
        stats["ranking"]["accuracy"],
        stats["contested_gap"],
    )
    bands = stats["bands"]["onset"], stats["bands"]["offset"]
    alphas = (row["krippendorff_alpha"] for row in findings["alpha_by_frame"])
    rules = {
        "Ranked rightly by one annotator": "single",
        "… by all, frame F1": "multi",
        "… by all, soft IoU": "soft_iou",
        "… by the full score": "full",
    }
    cells = {
        "Krippendorff's α": bracketed(stats, "krippendorff_alpha"),
        "… at 40 to 500 ms": wording.span(alphas, 3),
        "… at three annotators": wording.number(findings["alpha_at_three"]),
        "Spread, onset / offset (s)": both(spread, *map(stats["spread"].get, ("onset", "offset"))),
        "Offset ÷ onset": bracketed(stats["spread"], "ratio", 2),
        "Wilcoxon p": wording.p_value(stats["spread"]["wilcoxon_p"]),
        "Contested events": wording.percent(stats["contested_rate"]),
        "90% band, onset / offset (± s)": both(
            lambda width: wording.seconds(width)[:-2], *(band["half_width"] for band in bands)
        ),
        "Annotator-out coverage, onset / offset": both(
            "{:.1%}".format, *(band["annotator_out_coverage"] for band in bands)
        ),
        "Human frame F1": wording.number(stats["human_frame_f1"]),
        **{row: wording.percent(accuracy[rule], 1) for row, rule in rules.items()},
        "Band score ties": wording.percent(stats["ranking"]["band_ties"]),
    }
    if gap is None:
        return cells
    model, offsets = findings["model"], findings["spread_gaps"][0]["offset"]
    return cells | {
        "… chuckles / full laughs": both(wording.percent, gap["first"], gap["second"]),
        "… gap in points": bracketed(gap, "gap", 0, 100),
        "A chuckle's odds ratio": bracketed(model["effect"], "odds_ratio", 2),
        "AUC with / without intensity": both(wording.number, model["auc"], model["auc_without"]),
        "Krippendorff's α of intensity": bracketed(
            findings["attribute_agreement"]["intensity"], "krippendorff_alpha"
        ),
        "Offset spread, chuckles / full laughs (s)": both(
            spread, offsets["first"], offsets["second"]
        ),
    }


@pytest.mark.parametrize(
    ("column", "name", "options"),
    [(1, "lared", []), (2, "gillick", []), (3, "lead", ["--label=car"])],
)
def test_the_figures_of_each_corpus(column, name, options):
    stats = printed("stats", shared(f"corpora/{name}.json"), *options, "--findings", "--ranking")
    cells = {row: cells[column] for row, cells in documented("The figures").items()}
    assert cells == dict.fromkeys(cells, wording.UNDEFINED) | stats_cells(stats)


def test_the_scores_of_the_real_localizers():
    files = (f"--predictions={name}={shared(f'corpora/gillick.{name}.csv')}" for name in LOCALIZERS)
    tuning = "--close-gaps=0.2", "--min-length=0.2"
    scores = printed("score", shared("corpora/gillick.json"), *files, *tuning)
    board = scores["leaderboard"]
    standings = {row["name"]: row for row in board["systems"]} | {"Humans": board["human"]}
    cards = scores["systems"] | {"Humans": scores["systems"]["omine"]["human"]}

    def cells(name):
        missed = (cards[name]["miss_counts"][kind] for kind in ("contested", "unanimous"))
        return [
            bracketed(standings[name], "balanced_score"),
            wording.number(cards[name]["full_score"]),
            wording.number(cards[name]["event_f1"]["0.3"]),
            both(wording.percent, *map(cards[name]["coverage"].get, ("onset", "offset"))),
            ", ".join(f"{count} of {total}" for count, total in missed if total),
            wording.number(cards[name]["false_alarms_per_minute"], 2),
        ]

    assert documented("Real localizers on gillick") == {name: cells(name) for name in cards}


@pytest.mark.parametrize(("column", "name"), [(0, "lared"), (1, "gillick"), (2, "lead")])
def test_the_verdict_on_the_bands_is_the_tolerance_pages(column, name):
    study = Study(
        load_corpus(shared(f"corpora/{name}.json")), label="car" if name == "lead" else None
    )
    verdict = documented("What holds")["The offset band is the wider one"][column]
    assert {"Yes": "The offset band is", "Unclear": "not clearly"}[verdict] in band_sentence(study)
