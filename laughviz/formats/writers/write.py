"""Write a corpus or predictions: all or nothing, and never over an input."""

import io
import secrets
import shutil
import zipfile
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from laughviz.base.errors import LaughvizError
from laughviz.base.files import atomic_path, refuse_input
from laughviz.corpus.model import Corpus
from laughviz.corpus.predictions import Predictions
from laughviz.corpus.report import LoadReport, ReportWriter
from laughviz.formats.writers.bundle import EXTENSIONS, ExtraTiers, corpus_to_files
from laughviz.formats.writers.csv_out import corpus_to_csv, predictions_to_csv
from laughviz.formats.writers.native import corpus_to_json

_ONE_FILE = {"json": corpus_to_json, "csv": corpus_to_csv}
FORMATS = (*_ONE_FILE, *EXTENSIONS)

Location = str | PathLike[str]


def write_corpus(
    corpus: Corpus,
    path: Location,
    to: str = "json",
    inputs: Iterable[Location] = (),
    *,
    extra_tiers: ExtraTiers | None = None,
) -> LoadReport:
    """Write the corpus, and report what the format could not hold.

    ELAN, Praat and Audacity get a file for each clip: `path` is a new folder or a `.zip`, or the
    file itself where there is only one.
    """
    path, report = Path(path), ReportWriter()
    _refuse_choice(to, extra_tiers)
    if to in _ONE_FILE or path.suffix.lower() == ".zip":
        write_bytes(
            corpus_to_bytes(corpus, to, extra_tiers=extra_tiers, report=report), path, inputs
        )
        return report.report()
    files = list(corpus_to_files(corpus, to, extra_tiers or {}, report))
    if len(files) == 2 and path.suffix.lower() == EXTENSIONS[to].lower():
        write_bytes(files[0][1], path, inputs)
    else:
        write_folder(files, path, inputs)
    return report.report()


def write_predictions(
    predictions: Predictions, path: Location, inputs: Iterable[Location] = ()
) -> None:
    write_bytes(predictions_to_csv(predictions), path, inputs)


def corpus_to_bytes(
    corpus: Corpus,
    to: str,
    *,
    extra_tiers: ExtraTiers | None = None,
    report: ReportWriter | None = None,
) -> bytes:
    """The corpus as one download: a zip, for the formats that have a file for each clip."""
    _refuse_choice(to, extra_tiers)
    if to in _ONE_FILE:
        return _ONE_FILE[to](corpus)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in corpus_to_files(corpus, to, extra_tiers or {}, report or ReportWriter()):
            archive.writestr(name, data)
    return buffer.getvalue()


def write_bytes(data: bytes, path: Location, inputs: Iterable[Location] = ()) -> None:
    path, sources = Path(path), [Path(source) for source in inputs]
    # Any file in an input folder may have been read.
    folders = [source.resolve() for source in sources if source.is_dir()]
    inside = [path] if any(map(path.resolve().is_relative_to, folders)) else []
    with atomic_path(path, inputs=sources + inside) as scratch:
        scratch.write_bytes(data)


def write_folder(
    files: Iterable[tuple[str, bytes]], path: Path, inputs: Iterable[Location] = ()
) -> None:
    """Make a folder of these files. One that holds anything, perhaps edited since, is refused."""
    refuse_input(path, map(Path, inputs))
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise LaughvizError(f"{path} already exists. Give a new or empty folder, or a .zip file.")
    path = path.resolve()
    scratch = path.with_name(f".{secrets.token_hex(8)}")
    try:
        for name, data in files:
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(data)
        if path.exists():  # it stays, as a shell may be standing in it
            for entry in scratch.iterdir():
                entry.rename(path / entry.name)
        else:
            scratch.rename(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _refuse_choice(to: str, extra_tiers: ExtraTiers | None) -> None:
    if to not in FORMATS:
        raise LaughvizError(f"There is no format {to!r}. Choose from: {', '.join(FORMATS)}.")
    if extra_tiers and to in _ONE_FILE:
        raise LaughvizError(f"Review tiers need a format with tiers: {', '.join(EXTENSIONS)}.")
