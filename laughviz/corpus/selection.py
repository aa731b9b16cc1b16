"""Choose and clean the marks that statistics are computed on.

In order: keep one label or pool them; cut marks to their clip; merge one annotator's overlapping
marks; keep clips with enough annotators. Clip and annotator filters remove whole annotations.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from laughviz.base.arrays import Bools, Ints, argmax_by, count_by, expand
from laughviz.base.errors import LaughvizError
from laughviz.base.memo import memoized
from laughviz.corpus.column import Column, comparable
from laughviz.corpus.model import Annotations, Corpus, Marks
from laughviz.corpus.report import PLACES_SHOWN, ReportWriter
from laughviz.corpus.spans import Spans, frame_index, micros, opens_run, sort_key

ALL_LABELS = "all"
MAX_MIXED_SHARE = 0.1
# With more values than this, an attribute is a comment or a measurement, not a way to group.
MAX_GROUPS = 50

# Column names, each with the values to keep.
Filters = tuple[tuple[str, tuple[str, ...]], ...]


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Corpus):
    """A cleaned Corpus: every duration is set, and no annotator's marks overlap.

    Its `report` says what cleaning changed, and `guessed` which durations come from a last mark.
    """

    label: str | None = None
    guessed: Bools = field(default_factory=lambda: np.zeros(0, dtype=bool))

    @cached_property
    def spans(self) -> Spans:
        """The marks in microseconds, by annotation."""
        return Spans(self.marks.annotation, micros(self.marks.start), micros(self.marks.end))

    @cached_property
    def attributes(self) -> Mapping[str, Column]:
        """The attributes that marks can be grouped by; pooled labels count as one."""
        columns = {
            name: column
            for name, column in self.marks.attributes.items()
            if 0 < np.count_nonzero(column.counts()) <= MAX_GROUPS
        }
        labels = self.marks.labels
        names = tuple(", ".join(labels.names[i] for i in members) for members in labels.sets)
        pooled = Column(labels.codes, names, names)
        if self.label is None and 1 < np.count_nonzero(pooled.counts()) <= MAX_GROUPS:
            columns["label"] = pooled
        return columns


@memoized()
def mark_frames(selection: Selection, frame: float) -> Spans:
    """The marks in frames, by annotation. A mark that holds no frame's centre is empty."""
    marks = selection.marks
    return Spans(marks.annotation, frame_index(marks.start, frame), frame_index(marks.end, frame))


@memoized(keep=1)
def mixed_label_share(corpus: Corpus) -> float:
    """The share of marks that overlap a differently labelled mark by the same annotator."""
    marks = corpus.marks
    if len(marks.labels.sets) < 2 or not len(marks):
        return 0.0
    start, end = (micros(times.clip(min=0)) for times in (marks.start, marks.end))

    def overlaps(group: Ints) -> Ints:
        starts, ends = sort_key(group, start), sort_key(group, end)
        begun = np.searchsorted(np.sort(starts), ends)
        return begun - np.searchsorted(np.sort(ends), starts, side="right")

    kinds = marks.annotation * (len(marks.labels.sets) + 1) + marks.labels.codes
    alike = np.unique(kinds, return_inverse=True)[1]
    return float(np.mean(overlaps(marks.annotation) > overlaps(alike)))


def default_label(corpus: Corpus) -> str:
    """All labels, unless pooling would merge different things; then the commonest."""
    if mixed_label_share(corpus) <= MAX_MIXED_SHARE:
        return ALL_LABELS
    return label_option(corpus.labels[int(corpus.marks.labels.counts().argmax())])


def label_option(name: str) -> str:
    """How to ask for a label. Labels ignore case, so one that is named "all" is "ALL"."""
    return name.upper() if name == ALL_LABELS else name


@memoized(keep=8)
def select(
    corpus: Corpus,
    *,
    label: str | None = None,
    min_annotators: int = 2,
    annotators: tuple[str, ...] = (),
    clips_where: Filters = (),
) -> Selection:
    """Select and clean. With no `annotators` named, all are kept."""
    code = _label_code(corpus, label)
    looked = _annotation_filter(corpus, annotators, clips_where)
    enough = count_by(corpus.annotations.clip[looked], len(corpus.clips)) >= max(min_annotators, 1)
    kept = looked & enough[corpus.annotations.clip]
    wanted = kept[corpus.marks.annotation]
    if code is not None:
        wanted &= corpus.marks.labels.having(code)
    report = ReportWriter()
    marks = _clean(corpus, np.flatnonzero(wanted), report)
    few = np.flatnonzero(~enough & (count_by(corpus.annotations.clip[looked], len(enough)) > 0))
    report.note(
        f"Clips with fewer than {min_annotators} annotators left out",
        *(f"clip {corpus.clips.names[row]!r}" for row in few[:PLACES_SHOWN]),
        count=len(few),
    )
    present = count_by(corpus.annotations.annotator[kept], len(corpus.annotators)) > 0
    clip_rows = np.flatnonzero(enough)
    return Selection(
        corpus.name,
        replace(corpus.clips.take(clip_rows), duration=corpus.durations[clip_rows]),
        tuple(name for name, here in zip(corpus.annotators, present, strict=True) if here),
        Annotations(
            _renumbered(enough)[corpus.annotations.clip[kept]],
            _renumbered(present)[corpus.annotations.annotator[kept]],
        ),
        replace(marks, annotation=_renumbered(kept)[marks.annotation]),
        corpus.metadata,
        report.report(),
        label=None if code is None else corpus.labels[code],
        guessed=np.isnan(corpus.clips.duration[clip_rows]),
    )


def rows_where(columns: Mapping[str, Column], filters: Filters, rows: int, *, kind: str) -> Bools:
    """The rows that have one of the given values in each named column."""
    kept = np.ones(rows, dtype=bool)
    for name, values in filters:
        column = named_column(columns, name, kind=kind)
        codes = [column.code_of(value) for value in values]
        if None in codes:
            missing = values[codes.index(None)]
            raise LaughvizError(f"No {name} is {missing!r}. {choices(column.values)}")
        kept &= np.isin(column.codes, np.array(codes))
    return kept


def named_column(columns: Mapping[str, Column], name: str, *, kind: str) -> Column:
    if name not in columns:
        raise LaughvizError(f"There is no {kind} {name!r}. {choices(tuple(columns))}")
    return columns[name]


def choices(names: tuple[str, ...]) -> str:
    listed = ", ".join(map(repr, names[:MAX_GROUPS])) + (", …" if len(names) > MAX_GROUPS else "")
    return f"Choose from {listed}." if names else "This corpus has none."


def annotations_in(corpus: Corpus, clip: Ints) -> tuple[Ints, Ints]:
    """Pair each row, given by its clip, with every annotation of that clip."""
    return expand(corpus.first_annotation[clip], corpus.annotators_per_clip[clip])


def _renumbered(kept: Bools) -> Ints:
    return np.cumsum(kept) - 1


def _label_code(corpus: Corpus, label: str | None) -> int | None:
    if label is None and default_label(corpus) != ALL_LABELS:
        raise LaughvizError(
            f"{mixed_label_share(corpus):.0%} of marks overlap a mark of another label by the same "
            "annotator, so pooling would merge different things. Give --label NAME, or --label all "
            f"to pool them anyway (in Python, label=…). {choices(corpus.labels)}"
        )
    if label is None or label == ALL_LABELS:
        return None
    known = [comparable(name) for name in corpus.labels]
    if comparable(label) in known:
        return known.index(comparable(label))
    if comparable(label) == ALL_LABELS:
        return None
    raise LaughvizError(f"There is no label {label!r}. {choices(corpus.labels)}")


def _annotation_filter(corpus: Corpus, annotators: tuple[str, ...], clips_where: Filters) -> Bools:
    clips = rows_where(corpus.clips.fields, clips_where, len(corpus.clips), kind="clip field")
    kept = clips[corpus.annotations.clip]
    for name in sorted(set(annotators) - set(corpus.annotators))[:1]:
        raise LaughvizError(f"There is no annotator {name!r}. {choices(corpus.annotators)}")
    if annotators:
        wanted = set(annotators)
        kept &= np.array([name in wanted for name in corpus.annotators])[
            corpus.annotations.annotator
        ]
    return kept


def _clean(corpus: Corpus, rows: Ints, report: ReportWriter) -> Marks:
    def note(what: str, changed: Ints) -> None:
        places = (
            f"clip {corpus.clips.names[corpus.mark_clip[row]]!r}, "
            f"annotator {corpus.annotators[corpus.mark_annotator[row]]!r}"
            for row in changed[:PLACES_SHOWN]
        )
        report.note(what, *places, count=len(changed))

    given = corpus.marks
    start = given.start[rows].clip(min=0)
    end = np.minimum(given.end[rows], corpus.durations[corpus.mark_clip[rows]])
    real = micros(end) > micros(start)
    cut = (start != given.start[rows]) | (micros(end) != micros(given.end[rows]))
    note("Marks outside their clip left out", rows[~real])
    note("Marks cut to their clip", rows[real & cut])
    rows, start, end = rows[real], start[real], end[real]
    opens = opens_run(given.annotation[rows], micros(start), micros(end))
    note("Marks merged into an overlapping one by the same annotator", rows[~opens])
    first = np.flatnonzero(opens)
    longest = argmax_by(np.cumsum(opens) - 1, micros(end) - micros(start), len(first))
    return replace(
        given.take(rows[longest]), start=start[first], end=np.maximum.reduceat(end, first)
    )
