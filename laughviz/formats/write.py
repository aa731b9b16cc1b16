"""Write a corpus or predictions to disk, all or nothing, and never over an input."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from laughviz.corpus.model import Corpus
from laughviz.corpus.predictions import Predictions
from laughviz.files import atomic_path
from laughviz.formats.native import corpus_to_json
from laughviz.formats.spreadsheet import rows_to_csv


def write_corpus(
    corpus: Corpus, path: str | PathLike[str], to: str = "json", inputs: Iterable[Path] = ()
) -> None:
    with atomic_path(Path(path), inputs=inputs) as scratch:
        scratch.write_bytes(corpus_to_json(corpus))


def predictions_to_csv(predictions: Predictions) -> bytes:
    """The table `clip,start,end[,score]`, with a column that says so if they are simulated."""
    width = 4 if predictions.has_scores else 3
    header, flag = (("simulated",), ("true",)) if predictions.simulated else ((), ())
    rows = (row[:width] + flag for row in predictions.rows())
    return rows_to_csv([("clip", "start", "end", "score")[:width] + header, *rows])


def write_predictions(
    predictions: Predictions, path: str | PathLike[str], inputs: Iterable[Path] = ()
) -> None:
    with atomic_path(Path(path), inputs=inputs) as scratch:
        scratch.write_bytes(predictions_to_csv(predictions))
