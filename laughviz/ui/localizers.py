"""The parts of the Localizers page."""

from typing import TYPE_CHECKING, Any

import streamlit as st

from laughviz.corpus.selection import MAX_GROUPS
from laughviz.scoring.breakdown import breakdown
from laughviz.scoring.leaderboard import SCORES, leaderboard
from laughviz.scoring.mistakes import mistakes
from laughviz.scoring.protocol import IOU_THRESHOLDS
from laughviz.scoring.scorer import Scorer
from laughviz.sections import breakdown as parts_words
from laughviz.sections import leaderboard as board_words
from laughviz.sections import mistakes as mistake_words
from laughviz.sections import notes, scorecard
from laughviz.sections.scoring_style import system_title
from laughviz.sections.verdicts import HOLLOW
from laughviz.study.study import Study
from laughviz.ui import address, blocks, tables

if TYPE_CHECKING:
    import pandas as pd

_MARKED = "Clips with a mark"
_MISSES, _CONTESTED, _ALARMS, _STRAY = "Misses", "Contested misses", "False alarms", "Out of band"


def none_yet() -> None:
    blocks.lead("No localizer has been added to this corpus yet, so there is nothing to score.")
    blocks.say(
        "A localizer's predictions are a table with the columns clip, start, end and, if it has "
        "one, score. Times are in seconds."
    )
    address.link("data", "Open a predictions file", icon=":material/upload:")
    address.link("segmenter", "Run a segmenter", icon=":material/graphic_eq:")
    st.markdown(
        "Or name the file at launch: `laughviz app corpus.json --predictions mine=mine.csv`"
    )


def marked_only() -> bool:
    meaning = "Silent clips reward a localizer for silence. The paper counts clips with a mark."
    return _choose("Score on", ("All clips", _MARKED), "clips", meaning) == _MARKED


def scores(study: Study, scorer: Scorer, name: str) -> None:
    alt = "The localizer's score beside the humans' and three baselines'"
    blocks.chart(scorecard.score_figure(scorer, name), key="localizer-scores", alt=alt)
    table = scorecard.score_table(scorer, name, marked_only=marked_only(), attribute=study.focus)
    if table.rows:
        tables.show(table, key="scores")
    blocks.note(
        "Humans: each annotator scored as a localizer against the others, on the same clips. That "
        "is one reference fewer, so their swing and kinds of miss need three annotators.",
        scorecard.fragments_note(scorer.systems[name]),
        None if study.bands.finite else notes.no_band(study.bands),
        notes.guessed_durations(study),
    )
    meanings = "\n".join(f"- **{row.name}.** {row.meaning}" for row in scorecard.ROWS)
    blocks.method(meanings, "What each score means")


def miss_rates(study: Study, scorer: Scorer, name: str) -> None:
    blocks.say(mistake_words.miss_sentence(scorer, name))
    if not scorer.clips_of(name)[scorer.events.clip].any():
        return
    alt = "The share of events missed by the localizer and by the humans, for each kind of event"
    blocks.chart(mistake_words.miss_figure(scorer, name, study.focus), key="miss-rates", alt=alt)
    if (table := mistake_words.miss_table(scorer, name, study.focus)).rows:
        tables.show(table, key="miss-gaps")
    blocks.note(
        HOLLOW,
        "An event is missed when no prediction overlaps its median interval. Each annotator faces "
        "the events as the others marked them, so theirs are counted once for each person.",
        None if study.focus else "This corpus has no attribute to compare events by.",
    )


def mistake_list(scorer: Scorer, name: str) -> None:
    found = mistakes(scorer, name)
    blocks.say(mistake_words.mistakes_sentence(scorer, name, found))
    kind = _choose("List", (_MISSES, _CONTESTED, _ALARMS, _STRAY), "list")
    if kind == _ALARMS:
        rows = mistake_words.false_alarms(scorer, name, found)
        _listing(rows, kind, "Predictions that overlap nobody's mark, longest first.")
    elif kind == _STRAY and not scorer.bands.finite:
        blocks.say(notes.no_band(scorer.bands))
    elif kind == _STRAY:
        rows = mistake_words.stray_boundaries(scorer, name, found)
        _listing(rows, kind, "Boundaries outside the global bands, furthest first.")
    else:
        missed = found.missed
        missed = missed[scorer.events.contested[missed]] if kind == _CONTESTED else missed
        rows = mistake_words.missed_events(scorer, missed)
        _listing(rows, kind, "Events that no prediction overlaps, the most widely marked first.")


def board(scorer: Scorer) -> None:
    answer = st.container()
    with st.container(horizontal=True, gap="medium"):
        defined = [
            key for key in SCORES if scorer.bands.finite or key not in ("full_score", "band_score")
        ]
        by = st.selectbox(
            "Order by",
            defined,
            format_func=scorecard.SCORE_NAMES.__getitem__,
            key="localizers.order",
            width=200,
            **address.IN_URL,
        )
        standings = leaderboard(scorer, by=by, marked_only=marked_only())
    with answer:
        blocks.say(board_words.leaderboard_sentence(scorer, standings))
    alt = "Each localizer's score and the humans', with intervals"
    blocks.chart(board_words.leaderboard_figure(scorer, standings), key="standings", alt=alt)
    tables.show(board_words.leaderboard_table(scorer, standings), key="leaderboard")
    blocks.note(
        *(
            f"{system_title(scorer, name)}: {note}"
            for name, system in scorer.systems.items()
            for note in scorecard.coverage_notes(system)
        )
    )
    if (table := board_words.difference_table(scorer, standings)).rows:
        blocks.section(table.title)
        tables.show(table, key="differences")
    blocks.note("Brackets hold 95% intervals.", *board_words.leaderboard_notes(standings))


def groups(scorer: Scorer, name: str) -> None:
    answer, fields = st.container(), scorer.selection.clips.fields
    choices = {"Event length": None} | {
        f"Clips' {field}": field
        for field in fields
        if 1 < len(fields[field].present()) <= MAX_GROUPS
    }
    with st.container(horizontal=True, gap="medium"):
        field = choices[
            st.selectbox("Group by", choices, key="localizers.by", width=200, **address.IN_URL)
        ]
        overlap = "0.3 asks whether an event was found, and 0.7 whether it was outlined well."
        iou = _choose("IoU", IOU_THRESHOLDS, "iou", overlap)
        measures = {label: key for key, label in parts_words.MEASURES.items()}
        measure = measures[_choose("Chart", tuple(measures), "measure")]
        parts = breakdown(scorer, field, iou=iou, marked_only=marked_only())
    with answer:
        blocks.say(parts_words.breakdown_sentence(scorer, parts, name))
    if not parts.groups:
        return
    figure = parts_words.breakdown_figure(scorer, parts, measure)
    blocks.chart(figure, key="groups-chart", alt="Each localizer's event score in each group")
    tables.show(parts_words.breakdown_table(scorer, parts), key="groups")
    blocks.note(
        "Predictions are matched one to one with each annotator's marks.",
        "Brackets hold 95% intervals.",
        None if field else "A matched prediction counts by its mark's length, another by its own.",
    )


def _choose(label: str, options: tuple[Any, ...], key: str, meaning: str | None = None) -> Any:
    return st.segmented_control(
        label,
        options,
        default=options[0],
        required=True,
        key=f"localizers.{key}",
        help=meaning,
        **address.IN_URL,
    )


def _listing(rows: "pd.DataFrame", kind: str, about: str) -> None:
    def open_at(row: int) -> None:
        address.open_clip(*mistake_words.place_of(rows.loc[row]))

    if not len(rows):
        blocks.say("There are none.")
        return
    seconds = st.column_config.NumberColumn(format="%.2f")
    columns = dict.fromkeys(rows.select_dtypes(float), seconds)
    blocks.table(rows, key=kind.lower().replace(" ", "-"), columns=columns, on_row=open_at)
    blocks.note(about)
