"""Open annotation files as a Corpus, and a localizer's output as Predictions."""

import csv
import io
from os import PathLike
from pathlib import Path
from typing import Any

from laughviz.corpus.model import Corpus
from laughviz.corpus.predictions import Predictions
from laughviz.errors import LaughvizError
from laughviz.formats import native
from laughviz.formats.jsontext import collector_paused, parse_json
from laughviz.formats.options import ReadOptions
from laughviz.formats.spreadsheet import unguard


def load_corpus(*paths: str | PathLike[str], **options: Any) -> Corpus:
    """Read files, folders and zips as one corpus. The options are those of `ReadOptions`."""
    ReadOptions(**options)
    path = Path(paths[0])
    text = path.read_text("utf-8-sig")
    try:
        with collector_paused():
            return native.read_corpus(parse_json(text), text, name=path.stem)
    except LaughvizError as error:
        raise LaughvizError(f"{path}: {error}") from None


def load_predictions(*paths: str | PathLike[str], **options: Any) -> Predictions:
    """Read one localizer's output."""
    rows = list(csv.DictReader(io.StringIO(Path(paths[0]).read_text("utf-8-sig"))))
    return Predictions.from_rows(
        (
            [unguard(row["clip"])]
            + [float(row[key]) if row.get(key) else None for key in ("start", "end", "score")]
            for row in rows
        ),
        simulated=any(row.get("simulated") for row in rows),
    )
