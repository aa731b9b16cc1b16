"""From files to documents. A reader is chosen by content where that tells, else by name."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from laughviz.base import limits
from laughviz.base.errors import LaughvizError
from laughviz.corpus.model import Corpus
from laughviz.corpus.report import ReportWriter
from laughviz.formats import bundle, native
from laughviz.formats.annotators import loose
from laughviz.formats.document import (
    DURATIONS,
    Context,
    Document,
    NoAnnotations,
    Track,
)
from laughviz.formats.eaf import read_eaf
from laughviz.formats.json_layouts import read_layout
from laughviz.formats.jsontext import parse_json
from laughviz.formats.label_studio import csv_tasks, is_label_studio, read_label_studio
from laughviz.formats.options import Question, ReadOptions
from laughviz.formats.rttm import is_rttm, read_rttm
from laughviz.formats.sources import EXTENSIONS, Source, refuse_crowded
from laughviz.formats.tables import read_text_table, read_workbook
from laughviz.formats.textgrid import is_textgrid, read_textgrid
from laughviz.formats.vocabulary import sounds_like_person
from laughviz.formats.writers.bundle import INDEX as INDEX_FILE
from laughviz.formats.writers.tiers import REVIEW_PREFIX

INDEX = "index"  # the format of the document that stands for an export's index

_REVIEW_FOLDERS = (f"{REVIEW_PREFIX}consensus", f"{REVIEW_PREFIX}disputes")
# Formats in which an empty file is the way to say "found nothing".
_MAY_BE_EMPTY = {"txt": "Audacity", "lab": "Audacity", "ann": "DCASE", "rttm": "RTTM"}
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[{\]])')
_FENCED = re.compile(r"\s*```\w*(\s.*)```\s*", re.DOTALL)


def read_files(
    sources: Sequence[Source], options: ReadOptions, report: ReportWriter, *, predicting: bool
) -> Iterator[tuple[Source, Document | Corpus]]:
    passed_over: list[LaughvizError] = []
    count = marks = 0
    for source in sources:
        if not source.chosen and source.path.parent.name in _REVIEW_FOLDERS:
            report.note("Review tiers of an earlier export left out", source.brief)
            continue
        try:
            is_index = source.path.name == INDEX_FILE
            found = (
                Document(source, INDEX)
                if is_index
                else read_file(Context(source, options, report, predicting))
            )
        except NoAnnotations as error:
            if source.chosen:
                raise
            passed_over.append(error)
            report.note("Files with no annotations left out", source.brief)
            continue
        count += not is_index
        marks += (
            len(found.marks)
            if isinstance(found, Corpus)
            else sum(len(t.marks) for t in found.tracks)
        )
        if marks > limits.MAX_MARKS:
            raise LaughvizError(
                f"The files hold over {limits.MAX_MARKS:,} marks, the limit. Split the corpus."
            )
        yield source, found
    if not count:
        kinds = ", ".join(f".{extension}" for extension in EXTENSIONS)
        raise (
            passed_over[0]
            if passed_over
            else NoAnnotations(f"No annotation file was found. These are read: {kinds}.")
        )


def to_documents(
    found: list[tuple[Source, Document | Corpus]], report: ReportWriter
) -> list[Document]:
    documents = []
    has_corpus = any(isinstance(item, Corpus) and not source.chosen for source, item in found)
    releases = {source.path.parent for source, item in found if _is_release(item)}
    for source, item in found:
        if isinstance(item, Corpus):
            documents.append(native.as_document(item, source))
            for note in item.report:
                report.note(note.what, *note.places, count=note.count)
        elif (
            has_corpus
            and not source.chosen
            and item.format == "Table"
            and not any(t.annotator for t in item.tracks)
        ):
            report.note(
                "Tables with no annotator beside a corpus file, left out as predictions",
                source.brief,
            )
        elif source.path.parent in releases and _is_single_reference(item):
            report.note(
                "JSON files with no annotator beside one that names several, left out",
                source.brief,
            )
        else:
            documents.append(item)
    for holder in (document for document in documents if document.format == INDEX):
        with blaming(holder.source):
            bundle.apply_index(parse_json(holder.source.text(None, report)), holder, documents)
    _read_blanks(
        [d for d in documents if not d.is_ours and d.format not in (INDEX, DURATIONS)], report
    )
    # The index comes first, so that clips keep the order that they had.
    return sorted(documents, key=lambda document: document.format != INDEX)


def _is_release(item: Document | Corpus) -> bool:
    if isinstance(item, Corpus) or item.format != "JSON" or not item.names_clips:
        return False
    return len({track.annotator for track in item.tracks}) > 2


def _is_single_reference(document: Document) -> bool:
    """Whether a file that was merely found lists clips, and nothing says that it is a person's."""
    source = document.source
    is_nobodys = not sounds_like_person(source.path.stem) and not source.path.stem.istitle()
    is_nobodys &= not any(track.annotator for track in document.tracks)
    return document.format == "JSON" and document.names_clips and not source.chosen and is_nobodys


def _read_blanks(documents: list[Document], report: ReportWriter) -> None:
    """A file with no rows is "found nothing", where files stand for clips."""
    listing = next((d for d in documents if len({track.clip for track in d.tracks}) > 1), None)
    has_peers = any(document.tracks for document in documents)
    for document in documents:
        could_list = document.lists_clips or (
            listing and listing.format == document.format == "JSON"
        )
        if document.tracks:
            (clip, annotator), *more = {(track.clip, track.annotator) for track in document.tracks}
            is_clips_own = loose(clip or "") in document.source.path.stem.casefold()
            document.marks_only &= bool(more or annotator or not is_clips_own)
        elif document.tiers:
            report.note("Files with none of the chosen tiers left out", document.source.brief)
        elif not could_list or (has_peers and not listing):
            document.tracks.append(Track())
        elif listing and listing.tracks[0].annotator is None:
            # One annotator's table among others': a borrowed clip lets it be named like them.
            document.tracks.append(Track(listing.tracks[0].clip))
            document.marks_only = document.has_no_rows = True
        else:
            report.note("Files with no rows left out", document.source.brief)


@contextmanager
def blaming(source: Source) -> Iterator[None]:
    """Put the file's name in front of any error."""
    try:
        yield
    except Question as error:
        problem = f"{source.name}: {error.problem}"
        raise Question(error.option, problem, error.cure, error.found) from None
    except LaughvizError as error:
        raise type(error)(f"{source.name}: {error}") from None
    except OSError as error:
        raise LaughvizError(f"{source.name}: it cannot be read ({error.strerror}).") from None


def read_file(context: Context) -> Document | Corpus:
    """What one file holds. A corpus file comes back whole, as it needs no further work."""
    with blaming(context.source):
        try:
            found = _parse(context)
        except Question as question:
            if question.option != "fields" or not context.predicting:
                raise
            raise LaughvizError(f"{question.problem} Name them clip, start and end.") from None
        if isinstance(found, Document):
            _choose_tiers(found, context)
        return found


def _parse(context: Context) -> Document | Corpus:
    source = context.source
    if source.extension in ("xlsx", "xlsm"):
        return read_workbook(source.read(), context)
    text = source.text(context.options.encoding, context.report) if source.size else ""
    if "```" in text[:20] and (fenced := _FENCED.fullmatch(text)):
        text = fenced[1]
    refuse_crowded(text)
    if not text or text.isspace():
        if source.extension not in _MAY_BE_EMPTY:
            raise LaughvizError("the file is empty. Export it again.")
        context.note("Empty files, read as “looked and found nothing”")
        return Document(source, _MAY_BE_EMPTY[source.extension])
    if source.extension in ("json", "jsonl", "ndjson") or _JSON_START.match(text):
        content = parse_json(text)
        if native.is_corpus_file(content):
            return native.read_corpus(content, text, name=source.path.stem)
        if is_label_studio(content):
            return read_label_studio(content, context)
        return read_layout(content, context)
    if source.extension == "textgrid" or is_textgrid(text):
        return read_textgrid(text, context)
    if source.extension == "eaf" or "<ANNOTATION_DOCUMENT" in text[:1000]:
        return read_eaf(text, context)
    if source.extension == "rttm" or is_rttm(text):
        return read_rttm(text, context)
    if text[:2000].count("\0") > 10:
        raise NoAnnotations("it is not text, nor an XLSX workbook. Save it as CSV or XLSX.")
    if tasks := csv_tasks(text):
        return read_label_studio(tasks, context)
    return read_text_table(text, context)


def _choose_tiers(document: Document, context: Context) -> None:
    wanted = context.options.tiers
    document.tiers = tuple(dict.fromkeys(t.tier for t in document.tracks if t.tier is not None))
    kept = []
    for track in document.tracks:
        if track.tier is not None and track.tier.startswith(REVIEW_PREFIX):
            context.note("Review tiers of an earlier export left out", f"tier {track.tier!r}")
        elif track.tier is not None and wanted and track.tier not in wanted:
            context.note("Marks on other tiers left out", f"tier {track.tier!r}", len(track.marks))
        else:
            kept.append(track)
    document.tracks = kept
    if sum(len(track.marks) for track in kept) > limits.MAX_MARKS:
        raise LaughvizError(f"it is over the limit of {limits.MAX_MARKS:,} marks. Split it.")
