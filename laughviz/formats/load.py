"""Open files, folders and zips in any mix of formats, as a Corpus or as Predictions."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np

from laughviz.base.errors import LaughvizError
from laughviz.base.outputs import Location
from laughviz.corpus.build import build_corpus
from laughviz.corpus.model import Corpus
from laughviz.corpus.predictions import Predictions, Row, match_names
from laughviz.corpus.report import ReportWriter
from laughviz.formats import native
from laughviz.formats.document import DURATIONS, Context, Document, NoAnnotations
from laughviz.formats.merge import clip_records, note_strays, settle_missing
from laughviz.formats.naming import common_home, name_tracks
from laughviz.formats.options import Question, ReadOptions
from laughviz.formats.own_output import Given, is_run, peoples_files
from laughviz.formats.people import join_repeats, leave_out_pooled, split_clip_names
from laughviz.formats.readers import INDEX, blaming, read_file, read_files, to_documents
from laughviz.formats.sources import Source, gather
from laughviz.formats.times import is_blank
from laughviz.formats.vocabulary import as_words


@dataclass(frozen=True)
class FileRead:
    """How one file was understood, for a preview."""

    name: str
    format: str
    rule: str  # what named its annotators
    annotators: tuple[str, ...]
    clips: tuple[str, ...]
    marks: int


@dataclass(frozen=True)
class Reading:
    """A corpus with how it was read. While there is a `question`, the corpus is only a preview."""

    corpus: Corpus
    files: tuple[FileRead, ...]
    fields: tuple[str, ...] = ()
    tiers: tuple[str, ...] = ()
    question: Question | None = None


def load_corpus(
    *paths: str | PathLike[str],
    apart: Sequence[Location] = (),
    out: Location | None = None,
    **options: Any,
) -> Corpus:
    """Read files, folders and zips as one corpus. The options are those of `ReadOptions`.

    What lies at `apart` or `out` has another role, and is not read as annotations.
    """
    report = ReportWriter()
    given = Given(paths, apart, out)
    reading = read_corpus(gather(paths, report), ReadOptions(**options), report, given)
    if reading.question:
        raise reading.question
    return reading.corpus


def load_predictions(
    *paths: str | PathLike[str], omitted: str | None = None, **options: Any
) -> Predictions:
    """Read one localizer's output, in any format that annotations come in.

    `omitted` is one of `OMITTED`: what becomes of a clip that the files leave out.
    """
    report = ReportWriter()
    found = read_predictions(gather(paths, report), ReadOptions(**options), report)
    return found.omitting(omitted)


def read_corpus(
    sources: Sequence[Source],
    options: ReadOptions,
    report: ReportWriter,
    given: Given | None = None,
) -> Reading:
    def preview(files: list[Source], is_copy: bool) -> Corpus | None:
        own_options = ReadOptions() if is_copy else replace(options, durations=None)
        with suppress(NoAnnotations):
            return _read(files, own_options, ReportWriter()).corpus
        return None

    given = given or Given()
    given = replace(given, apart=[*given.apart, *filter(None, [options.durations])])
    return _read(peoples_files(sources, given, preview, report), options, report)


def _read(sources: Sequence[Source], options: ReadOptions, report: ReportWriter) -> Reading:
    found = list(read_files(sources, options, report, predicting=False))
    source, only = found[0]
    keeps_names = options.annotator_from in ("auto", "column") and options.missing != "seen"
    if len(found) == 1 and isinstance(only, Corpus) and keeps_names:
        file = FileRead(
            source.name,
            "laughviz",
            "column",
            only.annotators,
            only.clips.names,
            len(only.marks),
        )
        reading = Reading(replace(only, report=report.report() + only.report), (file,))
    else:
        reading = _join(to_documents(found, report), options, report)
    corpus = reading.corpus
    if options.durations is not None:
        corpus = with_duration_table(corpus, gather([options.durations], report), options)
    if options.duration is not None:
        corpus = with_one_duration(corpus, options.duration)
    return replace(reading, corpus=corpus)


def read_predictions(
    sources: Sequence[Source], options: ReadOptions, report: ReportWriter
) -> Predictions:
    documents = to_documents(list(read_files(sources, options, report, predicting=True)), report)
    marked = [d for d in documents if d.tracks and not d.has_no_rows]
    tracks = [track for document in marked for track in document.tracks]
    groups = sorted({name for t in tracks if (name := t.annotator or t.tier) and t.marks})
    report.note(
        "Annotators or tiers pooled as one localizer",
        *groups,
        count=len(groups) * (len(groups) > 1),
    )
    for document in marked:
        with blaming(document.source):
            for track in document.tracks:
                track.tier = None
                for mark in track.marks:
                    mark["score"] = _score(mark, track.clip)
    if marked:
        name_tracks(marked, "single", ReportWriter())
    rows = list(_prediction_rows(clip_records(marked, report)))
    simulated = any(document.metadata.get("simulated") is True for document in documents)
    return Predictions.from_rows(rows, partial=is_run(sources), simulated=simulated, report=report)


def with_one_duration(corpus: Corpus, seconds: float) -> Corpus:
    """The corpus with this duration for every clip that has none."""
    report = ReportWriter()
    report.note(
        f"Clips given the duration {seconds:g} s", count=int(np.isnan(corpus.clips.duration).sum())
    )
    filled = corpus.with_durations(dict.fromkeys(corpus.clips.names, seconds))
    return replace(filled, report=corpus.report + report.report())


def with_duration_table(corpus: Corpus, sources: Sequence[Source], options: ReadOptions) -> Corpus:
    """The corpus with its unknown durations taken from a table of clips and their durations."""
    report = ReportWriter()
    seconds: dict[str, float] = {}
    plain_options = ReadOptions(encoding=options.encoding, fps=options.fps)
    for source in sources:
        try:
            found = read_file(Context(source, plain_options, report))
        except (NoAnnotations, Question):
            found = Document(source, DURATIONS)
        document = native.as_document(found, source) if isinstance(found, Corpus) else found
        given = {
            name: about["duration"]
            for name, about in document.clips.items()
            if name and about.get("duration")
        }
        if not given:
            raise LaughvizError(
                f"{source.name}: it gives no durations. Give a table with the header clip,duration."
            )
        if (match_names(list(given), corpus.clips.names) < 0).all():
            raise LaughvizError(
                f"{source.name}: its clips (such as {next(iter(given))!r}) are not the corpus's "
                f"(such as {corpus.clips.names[0]!r}). Name the clips as the corpus does."
            )
        seconds |= given
    return _with_durations(corpus, seconds, report)


def _with_durations(corpus: Corpus, seconds: dict[str, float], report: ReportWriter) -> Corpus:
    matched = {}
    for (name, duration), row in zip(
        seconds.items(), match_names(list(seconds), corpus.clips.names), strict=True
    ):
        if duration <= 0:
            raise LaughvizError(f"The duration of clip {name!r} is {duration:g}. Make it positive.")
        if row < 0:
            report.note("Durations of clips that are not in the corpus, left out", name)
        else:
            matched[corpus.clips.names[row]] = duration
    report.note("Durations found in a table", count=len(matched))
    return replace(corpus.with_durations(matched), report=corpus.report + report.report())


def _join(documents: list[Document], options: ReadOptions, report: ReportWriter) -> Reading:
    marked = [document for document in documents if document.tracks]
    tiers = tuple(dict.fromkeys(tier for document in documents for tier in document.tiers))
    fields = tuple(dict.fromkeys(name for document in marked for name in document.fields))
    _refuse_unknown_choices(options, fields, tiers)
    if not marked:
        raise NoAnnotations(
            f"{documents[0].source.name}: it has no annotations. Give the files of marks."
        )
    rule, is_lone = options.annotator_from, len(marked) == 1
    for document in marked if rule == "auto" or (rule == "suffix" and is_lone) else ():
        if split_clip_names(document, rule, report):
            rule = "auto"
    rules = name_tracks(marked, rule, report)
    leave_out_pooled(marked, report)
    join_repeats(marked, report)
    joined = [d for d in documents if (d.tracks and not d.has_no_rows) or d.format == INDEX]
    clips = clip_records(joined, report)
    note_strays(clips, report)
    is_sure = {t.annotator for d in marked if not d.marks_only for t in d.tracks}
    unsure = {t.annotator or "" for d in marked for t in d.tracks if t.annotator not in is_sure}
    question = settle_missing(clips, unsure, options.missing, report)
    metadata = _metadata(documents)
    name = metadata.pop("name", None) or (
        marked[0].source.path.stem if is_lone else common_home(marked).name
    )
    source = marked[0].source.name if is_lone else ""
    corpus = build_corpus(
        clips, name=str(name or "corpus"), metadata=metadata, source=source, report=report
    )
    tables = [d for d in documents if not d.tracks and d.format != INDEX]
    if seconds := {
        n: a["duration"] for d in tables for n, a in d.clips.items() if n and a.get("duration")
    }:
        corpus = _with_durations(corpus, seconds, ReportWriter())
    files = tuple(
        FileRead(
            document.source.name,
            document.format,
            rules[document],
            tuple(dict.fromkeys(track.annotator or "" for track in document.tracks)),
            tuple(dict.fromkeys(track.clip or "" for track in document.tracks)),
            sum(len(track.marks) for track in document.tracks),
        )
        for document in marked
    )
    return Reading(corpus, files, fields, tiers, question)


def _refuse_unknown_choices(
    options: ReadOptions, fields: Sequence[str], tiers: Sequence[str]
) -> None:
    for tier in options.tiers:
        if tier not in tiers:
            cure = f"The tiers are: {', '.join(tiers[:30]) or 'none'}."
            raise Question("tiers", f"No file has a tier {tier!r}.", cure)
    known = {as_words(name).removeprefix("column ") for name in fields}
    for name in filter(None, options.fields.values()):
        if as_words(name).removeprefix("column ") not in known:
            cure = f"The fields are: {', '.join(fields[:30]) or 'none'}."
            raise Question("fields", f"No file has a column or key {name!r}.", cure)


def _metadata(documents: Sequence[Document]) -> dict[str, Any]:
    """Credits and caveats add up, and any simulated part makes the whole simulated."""
    metadata: dict[str, Any] = {}
    for key in dict.fromkeys(key for document in documents for key in document.metadata):
        values = [document.metadata[key] for document in documents if key in document.metadata]
        if key == "simulated":
            metadata[key] = any(value is True for value in values)
        elif key in ("name", "credit", "licence", "note") and len(values) > 1:
            metadata[key] = (" + " if key == "name" else " ").join(dict.fromkeys(map(str, values)))
        else:
            metadata[key] = values[0]
    return metadata


def _prediction_rows(clips: list[dict[str, Any]]) -> Iterator[Row]:
    for clip in clips:
        marks = [mark for marks in clip["annotations"].values() for mark in marks]
        if not marks:
            yield clip["name"], None, None, None
        for mark in marks:
            yield clip["name"], mark["start"], mark["end"], mark["score"]


def _score(mark: dict[str, Any], clip: str | None) -> float | None:
    cell = mark.get("score")
    if is_blank(cell):
        return None
    try:
        text = str(cell).replace(",", ".").strip()
        score = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        score = math.nan
    if not math.isfinite(score):
        raise LaughvizError(
            f"the prediction{f' on clip {clip!r}' if clip else ''} at {mark['start']:g} s has the "
            f"score {repr(cell)[:40]}. Give a number, or leave it blank."
        )
    return score
