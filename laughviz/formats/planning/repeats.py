"""One person, one clip, and more than one set of marks: ask what tells them apart."""

from collections.abc import Callable, Iterator

import numpy as np

from laughviz.base.arrays import Bools, Ints
from laughviz.formats.assemble import unused_columns
from laughviz.formats.json_walk import LIST
from laughviz.formats.marks import Mapped, MarkRows
from laughviz.formats.names import person_key
from laughviz.formats.origins import FILE, SHEET, Names, first_rows, group_codes, spelt
from laughviz.formats.planning.draft import Draft
from laughviz.formats.planning.layouts import described
from laughviz.formats.planning.overlap import could_name, self_overlap
from laughviz.formats.questions import Answer
from laughviz.formats.vocabulary import as_words

_PATHS = ("path:extension", "path:1", "path:2", "path:3", "path:folder", FILE, SHEET)
_OVERLAPPING = 0.2  # of one person's marks of one kind, before it is asked about
_JOIN = Answer("They are all one pass", {"join_repeats": True})


def ask_about_repeats(draft: Draft, rows: MarkRows) -> None:
    if draft.plan.join_repeats or any(q.topic == "annotators" for q in draft.questions):
        return
    if not _ask_about_sources(draft, rows):
        _ask_about_overlaps(draft, rows)


def _ask_about_sources(draft: Draft, rows: MarkRows) -> bool:
    """Two files, sheets or lists give one look, with a label in common and no round."""

    def lists(group: Mapped) -> Names:
        depths = group.first.depths
        is_per_mark = depths.get(group.fields["annotator"], 0) > depths.get(
            LIST, 0
        ) or group.fields["annotator"].endswith("position")
        return group.batch.names(LIST if LIST in group.batch.columns and not is_per_mark else "")

    listed = Names.end_to_end([lists(group) for group in rows.groups])
    if len(rows.batch.parts) == 1 and not listed.present():
        return False
    is_own = rows.is_look & (
        rows.is_timed | rows.by_part(lambda part: not part.depths and not part.is_ours)
    )
    source = group_codes(rows.batch.part_of, listed.codes)
    look = group_codes(rows.look, rows.names("round").codes)
    if len(first_rows(look[is_own], source[is_own])) == len(np.unique(look[is_own])):
        return False
    kind = Names.end_to_end(
        [g.names("tier" if g.fields.get("tier") else "label") for g in rows.groups]
    ).map(str.casefold)
    kind = kind.joined(rows.names("subject"))
    is_blank = kind.where(lambda name: not name)

    def repeated(apart: Ints) -> Bools:
        whole = group_codes(look, apart)
        has_blank = np.isin(whole, whole[is_own & is_blank])
        key = group_codes(whole, np.where(has_blank, 0, kind.codes + 1))
        firsts = np.flatnonzero(is_own)[first_rows(key[is_own], source[is_own])]
        return is_own & (np.bincount(key[firsts], minlength=len(key))[key] > 1)

    twice = repeated(np.zeros_like(look))
    if not twice.any():
        rows.note(
            draft.report,
            "Files with other labels for one clip and annotator, joined",
            np.zeros_like(twice) | _later_sources(look, source, is_own),
        )
        return False
    first = np.flatnonzero(twice)[0]
    second = np.flatnonzero(twice & (look == look[first]) & (source != source[first]))[0]
    origins = [
        *_PATHS,
        *_columns(rows),
        *(c for c in rows.batch.columns if c.startswith(f"{LIST}")),
    ]
    telling = _telling(
        rows, origins, twice, lambda names: repeated(names.codes).sum() <= 0.1 * twice.sum()
    )
    draft.ask(
        "repeats",
        f"{rows.annotator[first]!r} has clip {rows.clip[first]!r} twice, and nothing says which pass counts "
        f"({len(np.unique(rows.look[twice])):,} such cases). What are they?",
        [*(a for origin in telling for a in _answers(draft, rows, origin, twice)), _JOIN],
        details=(rows.batch.place(first), rows.batch.place(second)),
        otherwise="Or leave files out with --exclude or --pattern.",
    )
    return True


def _later_sources(look: Ints, source: Ints, among: Bools) -> Bools:
    """The first row of each source of a look but its first."""
    rows, later = np.flatnonzero(among), np.zeros_like(among)
    later[rows[first_rows(look[among], source[among])]] = True
    later[rows[first_rows(look[among])]] = False
    return later


def _ask_about_overlaps(draft: Draft, rows: MarkRows) -> None:
    """One person's marks of one kind overlap, except where an unused column is the same."""
    is_own = rows.is_look & rows.is_timed & ~rows.is_ours
    is_named = any(
        "subject" in draft.given[g] or g.first.roles.get("subject") for g in draft.groups
    )
    columns = _columns(rows) + [
        g.fields["subject"] for g in rows.groups if g.fields.get("subject") and not is_named
    ]
    columns = [name for name in columns if as_words(name) not in ("speaker", "channel")]
    if not columns or not is_own.any():
        return
    roles = ("round", "label", "tier", "subject") if is_named else ("round", "label", "tier")
    kind = group_codes(rows.look, *(rows.names(role).codes for role in roles))[is_own]
    start, end = rows.start[is_own], rows.end[is_own]
    if (share := self_overlap(kind, start, end)) < _OVERLAPPING:
        return

    def is_apart(names: Names) -> bool:
        return self_overlap(group_codes(kind, names.codes[is_own]), start, end) <= share / 10

    usable = [name for name in columns if could_name(rows.batch, name)]
    if telling := _telling(rows, usable, is_own, is_apart):
        draft.ask(
            "repeats",
            f"{draft.subject(rows.groups)}: {share:.0%} of the marks overlap another by the same "
            f"person, but not where {described(telling[0])} is the same. What does it stand for?",
            [*(a for origin in telling for a in _answers(draft, rows, origin, is_own)), _JOIN],
        )


def _columns(rows: MarkRows) -> list[str]:
    return list(
        dict.fromkeys(c for g in rows.groups if not g.first.is_ours for c in unused_columns(g))
    )[:40]


def _telling(
    rows: MarkRows, origins: list[str], among: Bools, tells: Callable[[Names], bool]
) -> list[str]:
    """The first few origins that tell the rows apart, each in a way of its own."""
    found: dict[bytes, str] = {}
    for origin in origins:
        names = rows.batch.names(origin)
        way = Names.of(names.codes[among].tolist()).codes
        if way.any() and way.tobytes() not in found and tells(names):
            found[way.tobytes()] = origin
    return sorted(found.values(), key=lambda o: len(rows.batch.names(o).take(among).present()))[:3]


def _answers(draft: Draft, rows: MarkRows, origin: str, among: Bools) -> Iterator[Answer]:
    values, what = rows.batch.names(origin).take(among), described(origin)
    groups = [g for g in draft.groups if spelt(origin, g.batch.columns) is not None]

    def giving(role: str, *, beside: bool = False) -> dict[str, object]:
        fields: dict[str, str] = {}
        for own in {g.fields.get(role, "") if beside else "": None for g in groups}:
            alike = [g for g in groups if not beside or g.fields.get(role, "") == own]
            joined = f"{own}+{origin}" if own and not own.startswith("=") else origin
            fields |= draft.fields_option(alike, {role: joined})
        return {"fields": fields}

    present = sorted({values.values[code] for code in np.unique(values.codes)})
    for value in present if len(present) <= 4 and origin != LIST else ():
        yield Answer(
            f"Only where {what} is not {value!r}"
            if len(present) > 2
            else f"Not where {what} is {value!r}",
            {"rows_where": [f"{origin}!={value}"]},
        )
    if origin != "path:extension":
        is_shared_name = len(set(map(person_key, rows.annotator.present()))) > 1
        if origin != LIST:
            yield Answer(f"Different people, by {what}", giving("annotator"))
            if is_shared_name and origin.startswith("path:"):
                yield Answer(
                    f"Different people of the same name, by {what}",
                    giving("annotator", beside=True),
                )
            yield Answer(f"Different clips, by {what}", giving("clip", beside=True))
        yield Answer(f"Rounds, by {what}, of which the last counts", giving("round"))
        if not origin.startswith(("path:", LIST)):
            yield Answer(f"Whose behaviour it is, by {what}", giving("subject"))
