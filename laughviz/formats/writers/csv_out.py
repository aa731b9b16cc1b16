"""A corpus and predictions as CSV tables that read back unchanged."""

from collections.abc import Iterator
from typing import Any

from laughviz.corpus.model import Corpus
from laughviz.corpus.predictions import Predictions
from laughviz.formats.vocabulary import CLIP_DETAILS, meaning, as_words
from laughviz.formats.writers.spreadsheet import KIND_COLUMN, MARKS, PREDICTIONS, RUN, rows_to_csv
from laughviz.formats.writers.tiers import (
    mark_to_text,
)

MARKED, FOUND_NOTHING, NOT_ANNOTATED = "marked", "found nothing", "not annotated"
# Our columns and their values. "outcome" also tells a reader that a clip with no row went unseen.
OWN_COLUMNS = {"outcome": {MARKED, FOUND_NOTHING, NOT_ANNOTATED}, "simulated": {"true"}}


def corpus_to_csv(corpus: Corpus) -> bytes:
    """A row for each mark, and one with no times for each "looked and found nothing"."""
    attributes = list(corpus.marks.attributes)
    details = ["duration", *corpus.clips.fields, *(["media"] if any(corpus.clips.media) else [])]
    flag = ["true"] if corpus.simulated else []

    def heading(name: str) -> str:
        is_taken = meaning(name).role or as_words(name) in (*CLIP_DETAILS, *OWN_COLUMNS, KIND_COLUMN)
        return (
            f"mark.{name}"
            if is_taken or name.startswith(("mark.", "clip.", "#")) or not name
            else name
        )

    header = [
        *("clip", "annotator", "start", "end", "label"),
        *map(heading, attributes),
        *(f"clip.{name}" for name in details),
        *list(OWN_COLUMNS)[: 1 + len(flag)],
    ]

    def rows() -> Iterator[list[Any]]:
        for clip in corpus.clip_records():
            about = [clip.get(name) for name in details]
            for annotator, marks in clip["annotations"].items() or [(None, [])]:
                outcome = MARKED if marks else FOUND_NOTHING if annotator else NOT_ANNOTATED
                for mark in marks or [{}]:
                    label = mark_to_text({"label": mark["label"]}) if "label" in mark else None
                    times = [mark.get("start"), mark.get("end"), label]
                    values = [mark.get(name) for name in attributes]
                    yield [clip["name"], annotator, *times, *values, *about, outcome, *flag]

    return rows_to_csv(header, rows(), MARKS)


def predictions_to_csv(predictions: Predictions) -> bytes:
    """The table `clip,start,end[,score]`, with a column that says so if they are simulated."""
    width = 4 if predictions.has_scores else 3
    header, flag = (("simulated",), ("true",)) if predictions.simulated else ((), ())
    rows = (row[:width] + flag for row in predictions.rows())
    kind = RUN if predictions.partial else PREDICTIONS
    return rows_to_csv(("clip", "start", "end", "score")[:width] + header, rows, kind)
