"""Open files, folders and zips in any mix of formats, as a Corpus or as Predictions."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

from laughviz.base.errors import LaughvizError
from laughviz.base.outputs import Location, write_output
from laughviz.corpus.model import Corpus
from laughviz.corpus.predictions import Predictions
from laughviz.corpus.report import ReportWriter
from laughviz.formats.assemble import to_predictions
from laughviz.formats.durations import with_duration_table, with_one_duration
from laughviz.formats.gathering import gather
from laughviz.formats.own_output import Given, is_run, peoples_files
from laughviz.formats.plan import KEEP, WHOLE, Plan, read_plan
from laughviz.formats.questions import OpenQuestions, Urgency
from laughviz.formats.readers import ContentCache
from laughviz.formats.reading import Reading
from laughviz.formats.rows import NoAnnotations
from laughviz.formats.sources import InputFile
from laughviz.formats.stretches import with_coded_table


def load_corpus(
    *paths: Location,
    plan: Plan | Location | None = None,
    save_plan: Location | None = None,
    urgency: Urgency = Urgency.TO_OPEN,
    apart: Sequence[Location] = (),
    out: Location | None = None,
    **options: Any,
) -> Corpus:
    """Read files, folders and zips as one corpus. The options are those of `Plan.with_options`.

    Questions that are at least as urgent as `urgency` are raised as `OpenQuestions`. What lies at
    `apart` or `out` has another role, and is not read as annotations.
    """
    report = ReportWriter()
    saved = plan if isinstance(plan, Plan) else read_plan(plan) if plan else Plan()
    given = Given(paths, apart, out)
    reading = read_corpus(gather(paths, report), saved.with_options(**options), report, given)
    reading.require(urgency)
    corpus = finished(reading, report)
    if save_plan:
        write_output(reading.plan.to_json(), save_plan, "save-plan", apart)
    return corpus


def read_corpus(
    files: Sequence[InputFile],
    plan: Plan,
    report: ReportWriter,
    given: Given | None = None,
    cache: ContentCache | None = None,
) -> Reading:
    """The reading of the files that are people's work. Pass a `cache` on to read each once."""
    cache = cache or ContentCache()

    def preview(some: list[InputFile], is_copy: bool) -> Corpus | None:
        with suppress(NoAnnotations):
            return Reading(some, Plan() if is_copy else plan, cache).corpus
        return None

    given = given or Given()
    given = replace(given, apart=[*given.apart, *filter(None, [plan.durations, plan.coded_table])])
    return Reading(peoples_files(files, given, preview, report), plan, cache)


def finished(reading: Reading, report: ReportWriter) -> Corpus:
    """A reading's corpus, with what its plan supplies from elsewhere and the whole load report."""
    plan, notes = reading.given, ReportWriter()
    notes.add(report.report() + reading.corpus.report)
    for question in reading.open():
        what = "Files read as one annotator a clip, though they could name several"
        notes.note(what, f"as with {question.answers[0].flags}")
    corpus = replace(reading.corpus, report=notes.report())
    if plan.coded_table is not None:
        corpus = with_coded_table(corpus, _stretches(plan.coded_table, plan), plan.coded_table)
    if plan.durations is not None:
        corpus = with_duration_table(corpus, gather([plan.durations], ReportWriter()), plan)
    return corpus if plan.duration is None else with_one_duration(corpus, plan.duration)


def _stretches(path: str, plan: Plan) -> Corpus:
    """A table of coded stretches, which reads as marks do."""
    own = Plan(
        annotator_from="column",
        join_repeats=True,
        missing="unseen",
        coded=WHOLE,
        whole_clip_marks=KEEP,
        time_unit=plan.time_unit or "s",
        fps=plan.fps,
        encoding=plan.encoding,
    )
    reading = Reading(gather([path], ReportWriter()), own, ContentCache())
    for question in reading.open(Urgency.ALWAYS):
        problem = " ".join([question.problem, *question.details[:3]])
        raise LaughvizError(f"{problem} Give coded stretches as a table clip,annotator,start,end.")
    return reading.corpus


def load_predictions(*paths: Location, omitted: str | None = None, **options: Any) -> Predictions:
    """Read one localizer's output, in any format that annotations come in.

    `omitted` is one of `OMITTED`: what becomes of a clip that the files leave out.
    """
    report = ReportWriter()
    found = read_predictions(gather(paths, report), Plan().with_options(**options), report)
    return found.omitting(omitted)


def read_predictions(files: Sequence[InputFile], plan: Plan, report: ReportWriter) -> Predictions:
    reading = Reading(files, plan, ContentCache(predicting=True))
    draft, rows = reading.settled
    if draft.questions:
        raise OpenQuestions(draft.questions)
    report.add(draft.report.report())
    roles = product(rows.groups, ("annotator", "tier"))
    pooled = {n for g, role in roles for n in g.batch.names(g.first.column_of(role)).present()}
    what = "Annotators or tiers pooled as one localizer"
    report.note(what, *sorted(pooled), count=len(pooled) * (len(pooled) > 1))
    simulated = any(part.metadata.get("simulated") is True for part in draft.parts)
    return replace(to_predictions(rows, report), partial=is_run(files), simulated=simulated)
