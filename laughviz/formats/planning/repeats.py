"""One person, one clip, and more than one set of marks: ask what tells them apart."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from laughviz.base.arrays import Bools, Floats, Ints
from laughviz.corpus.report import ReportWriter
from laughviz.formats.coded import Names, first_rows, group_codes
from laughviz.formats.marks import FileGroup, MarkRows
from laughviz.formats.origins import FILE, LIST, POSITION, SHEET, described, spelt
from laughviz.formats.planning.draft import Draft
from laughviz.formats.planning.families import could_name
from laughviz.formats.questions import Answer, Urgency
from laughviz.formats.vocabulary import as_words

_PATHS = ("path:extension", "path:1", "path:2", "path:3", "path:folder", FILE, SHEET)
_OVERLAPPING = 0.2  # of one person's marks of one kind, before it is asked about


def ask_about_repeats(draft: Draft, rows: MarkRows) -> None:
    if draft.plan.join_repeats:
        return
    is_repeated, sources = _repeats_within(rows, draft.report)
    twice = is_repeated(np.zeros_like(sources))
    open_ones = [n for n, q in enumerate(draft.questions) if q.topic == "annotators"]
    for number in open_ones if twice.any() else ():  # no reading can go on by running them together
        draft.questions[number] = replace(draft.questions[number], urgency=Urgency.ALWAYS)
    if open_ones:
        return
    if not twice.any():
        _ask_about_overlaps(draft, rows)
        return
    first = np.flatnonzero(twice)[0]
    second = np.flatnonzero(
        twice & (rows.annotation == rows.annotation[first]) & (sources != sources[first])
    )[0]
    origins = [
        *_PATHS,
        *_columns(rows),
        *(n for n in rows.batch.columns if n.startswith(f"{LIST}:")),
    ]
    telling = _telling(
        rows, origins, twice, lambda o: is_repeated(o.codes).sum() <= twice.sum() / 10
    )
    draft.ask(
        "repeats",
        f"{rows.annotator[first]!r} has clip {rows.clip[first]!r} more than once, and nothing says "
        f"which pass counts ({len(np.unique(rows.annotation[twice])):,} in all). What are they?",
        _answers(draft, rows, telling, twice),
        details=(rows.batch.place(first), rows.batch.place(second)),
        otherwise="Or leave files out with --exclude or --pattern.",
    )


def _repeats_within(rows: MarkRows, report: ReportWriter) -> tuple[Callable[[Ints], Bools], Ints]:
    """Each row's file, sheet or list, and a test for the rows whose pass has several of those.

    The test is given a further grouping. Sources with no label or tier in common are one pass.
    """

    def lists(group: FileGroup) -> Names:
        depths, annotator = group.first.depths, group.fields["annotator"]
        is_per_mark = annotator == POSITION or depths.get(annotator, 0) > depths.get(LIST, 0)
        return group.batch.names("" if is_per_mark else LIST)

    listed = Names.end_to_end([lists(group) for group in rows.groups])
    sources = group_codes(rows.batch.part_of, listed.codes)
    # A blank template is a source, but a clip's list of annotators is not.
    own = rows.is_annotation & (
        rows.is_timed | rows.batch.by_part(lambda p: not (p.depths or p.is_ours))
    )
    passes = group_codes(rows.annotation, rows.names("round").codes)
    joined = len(first_rows(passes[own], sources[own])) - len(first_rows(passes[own]))
    report.note("Further files or lists of one pass over a clip, joined", count=joined)
    if not joined:
        return lambda _: np.zeros_like(own), sources
    kinds = Names.end_to_end(
        [g.names("tier" if g.fields.get("tier") else "label") for g in rows.groups]
    )
    kinds = kinds.map(str.casefold).joined(rows.names("subject"))

    def is_repeated(apart: Ints) -> Bools:
        whole = group_codes(passes, apart)
        has_blank = np.isin(whole, whole[own & ~kinds.where(bool)])
        key = group_codes(whole, np.where(has_blank, 0, kinds.codes + 1))
        firsts = np.flatnonzero(own)[first_rows(key[own], sources[own])]
        return own & (np.bincount(key[firsts], minlength=len(key))[key] > 1)

    return is_repeated, sources


def _ask_about_overlaps(draft: Draft, rows: MarkRows) -> None:
    """One person's marks of one kind overlap, except where an unused column is the same."""
    own = rows.is_annotation & rows.is_timed & ~rows.is_ours
    # A column called "subject" may be the clip's, unless the tool or the user says otherwise.
    is_sure = any("subject" in {*draft.given[g], *g.first.roles} for g in draft.groups)
    subjects = (
        [] if is_sure else [g.fields["subject"] for g in rows.groups if "subject" in g.fields]
    )
    columns = [n for n in _columns(rows) + subjects if as_words(n) not in ("speaker", "channel")]
    if not columns or not own.any():
        return
    roles = ("round", "label", "tier", *["subject"] * is_sure)
    kind = group_codes(rows.annotation, *(rows.names(role).codes for role in roles))[own]
    start, end = rows.start[own], rows.end[own]
    if (share := self_overlap(kind, start, end)) < _OVERLAPPING:
        return

    def is_apart(names: Names) -> bool:
        return self_overlap(group_codes(kind, names.codes[own]), start, end) <= share / 10

    if telling := _telling(rows, [n for n in columns if could_name(rows.batch, n)], own, is_apart):
        draft.ask(
            "repeats",
            f"{draft.subject(rows.groups)}: {share:.0%} of the marks overlap another by the same "
            f"person, but not where {described(telling[0])} is the same. What does it stand for?",
            _answers(draft, rows, telling, own),
        )


def self_overlap(group: Ints, start: Floats, end: Floats) -> float:
    """The share of marks that overlap an earlier one of their own group."""
    is_mark = np.isfinite(start + end) & (end > start)
    order = np.flatnonzero(is_mark)[np.lexsort((start[is_mark], group[is_mark]))]
    if len(order) < 2:
        return 0.0
    # Each group is moved far along the time line, so that one running maximum serves them all.
    shift = np.cumsum(np.diff(group[order], prepend=0) != 0) * (
        end[order].max() - start[order].min() + 1
    )
    reach = np.maximum.accumulate(end[order] + shift)
    return float(((start[order] + shift)[1:] < reach[:-1] - 0.01).sum() / len(order))


def _columns(rows: MarkRows) -> list[str]:
    unused = (name for group in rows.groups if not group.first.is_ours for name in group.unused())
    return list(dict.fromkeys(unused))[:40]


def _telling(
    rows: MarkRows, origins: list[str], among: Bools, tells: Callable[[Names], bool]
) -> list[str]:
    """The few origins that tell the rows apart, each in a way of its own, the coarsest first."""
    found: dict[bytes, tuple[int, str]] = {}
    for origin in origins:
        way = Names.of(rows.batch.names(origin).codes[among].tolist()).codes
        if way.any() and way.tobytes() not in found and tells(rows.batch.names(origin)):
            found[way.tobytes()] = way.max(), origin
    return [origin for _, origin in sorted(found.values(), key=lambda pair: pair[0])[:3]]


def _answers(draft: Draft, rows: MarkRows, origins: list[str], among: Bools) -> Iterator[Answer]:
    def giving(role: str, origin: str, *, beside: bool = False) -> dict[str, object]:
        alike: dict[str, list[FileGroup]] = {}
        for group in (g for g in draft.groups if spelt(origin, g.batch.columns) is not None):
            own = group.fields[role] if beside and not group.fields[role].startswith("=") else ""
            alike.setdefault(f"{own}+{origin}" if own else origin, []).append(group)
        each = (draft.fields_option(groups, {role: joined}) for joined, groups in alike.items())
        return {"fields": {key: value for option in each for key, value in option.items()}}

    for origin in origins:
        names, what = rows.batch.names(origin), described(origin)
        values = sorted(names.values[code] for code in np.unique(names.codes[among]))
        for value in values if len(values) <= 4 else ():
            yield Answer(f"Not where {what} is {value!r}", {"rows_where": [f"{origin}!={value}"]})
        if origin == "path:extension":
            continue
        yield Answer(f"Different people, by {what}", giving("annotator", origin))
        if origin.startswith("path:") and rows.annotator.present()[1:]:
            yield Answer(f"Namesakes, by {what}", giving("annotator", origin, beside=True))
        yield Answer(f"Different clips, by {what}", giving("clip", origin, beside=True))
        yield Answer(f"Rounds, by {what}, of which the last counts", giving("round", origin))
        if not origin.startswith(("path:", LIST)):
            yield Answer(f"Whose behaviour it is, by {what}", giving("subject", origin))
    if LIST in rows.batch.columns and not origins:
        yield Answer("Rounds, of which the last in the file counts", giving("round", LIST))
        yield Answer("Different clips", giving("clip", LIST, beside=True))
    yield Answer("They are all one pass", {"join_repeats": True})
