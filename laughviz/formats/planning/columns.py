"""The roles that formats and the names of columns give, before anything is asked."""

import re

import numpy as np

from laughviz.corpus.report import ReportWriter
from laughviz.formats.assemble import is_same_within
from laughviz.formats.marks import Mapped
from laughviz.formats.origins import Batch
from laughviz.formats.planning.draft import Draft
from laughviz.formats.rows import JSON, TABLE
from laughviz.formats.times import UNITS, is_blank, is_time
from laughviz.formats.vocabulary import as_words, headings_with, is_media, meaning, roles_by_name

_ID = re.compile(r"id|(?:segment|task|utterance|session) id|session|observation|name")


def name_roles(draft: Draft) -> None:
    for group in draft.groups:
        fields, first = group.fields, group.first
        named = {} if first.is_ours else _named(group, draft.report)
        if "length" in fields and "end" not in fields:
            named["end"] = ""
        for role, column in (named | first.roles).items():
            if column not in fields.values() or (column in first.roles.values() and role != "clip"):
                fields.setdefault(role, column)
        if not first.is_ours:
            _add_minutes(group, draft.given[group])
            _name_clips(group, draft)


def _named(group: Mapped, report: ReportWriter) -> dict[str, str]:
    """The roles that headings suggest, where the cells bear them out."""
    batch, first = group.batch, group.first
    taken = {*group.fields.values(), *first.roles.values(), *first.maybe_annotator}
    free = [name for name in batch.columns if name not in taken]
    roles = roles_by_name(free)
    for role in ("clip", "annotator", "round", "unit", "fps", "duration"):
        fitting = (name for name in headings_with(role, free) if _fits(role, name, group))
        if (column := next(fitting, None)) is None and role in roles.keys() - first.roles.keys():
            is_lost = batch.names(roles[role]).present() and role in ("annotator", "duration")
            what = f"Columns not read as the {role}, despite their name"
            report.note(what, f"{first.file.brief}, {roles[role]!r}", count=bool(is_lost))
        roles = {r: c for r, c in roles.items() if r != role} | ({role: column} if column else {})
    if "clip" in roles and first.format == JSON:  # a file's name says more than a number beside it
        roles["clip"] = next(
            (n for n in headings_with("clip", free) if _has_media(batch, n)), roles["clip"]
        )
    if "end" in roles or first.roles.get("end") or group.fields.get("end"):
        roles.pop("length", None)
    return roles


def _fits(role: str, column: str, group: Mapped) -> bool:
    names = group.batch.names(column)
    present = [name for name in names.present() if role == "annotator" or not is_blank(name)]
    is_empty = all(rows.is_empty for rows in group.batch.parts)
    if role == "unit":
        return bool(present) and all((meaning(name).unit or name) in UNITS for name in present)
    if role in ("fps", "duration"):
        return bool(present) and all(map(is_time, present))
    if role == "annotator" and group.first.format not in (TABLE, JSON):
        return len(present) > 1 or "" not in names.values  # a user's own column, seldom filled in
    return bool(names.present()) or is_empty


def _has_media(batch: Batch, column: str) -> bool:
    sample = batch.parts[0].columns[column][:20]
    is_likely = all(isinstance(cell, str) and is_media(cell) for cell in sample)
    return is_likely and all(map(is_media, batch.names(column).values))


def _add_minutes(group: Mapped, given: set[str]) -> None:
    """ "Start min" and "Start sec" add up, unless each is the whole time."""
    for role in {"start", "end"} - given:
        units = {meaning(name).unit: name for name in headings_with(role, group.batch.columns)}
        if "min" in units and "s" in units and not group.first.roles.get(role):
            minutes, seconds = (group.batch.names(units[unit]).present() for unit in ("min", "s"))
            is_below_60 = all(
                re.match(r"[0-5]?\d(?!\d)", cell) or not is_time(cell) for cell in seconds
            )
            if is_below_60 and not any(re.search(r"[.,]\d*[1-9]", cell) for cell in minutes):
                group.fields[role] = f"{units['min']}+{units['s']}"


def _name_clips(group: Mapped, draft: Draft) -> None:
    """With no heading that says "clip", a column of media files is the clip's, or one of names."""
    fields, batch = group.fields, group.batch
    unused = group.unused() if "clip" not in fields else []
    lists_clips = draft.is_predictions or "start" not in fields
    for column in unused:
        if _has_media(batch, column):
            fields["clip"] = column
            return
    for column in unused:
        words = as_words(column)
        if words == "name" and group.first.format != JSON:
            has_digits = all(re.search(r"\d", name) for name in batch.names(column).present())
            is_clip = has_digits or lists_clips or "annotator" in fields
            if is_clip or "label" not in fields:
                fields.setdefault("clip" if is_clip else "label", column)
        elif _ID.fullmatch(words) and lists_clips and group.first.format != JSON:
            names = batch.names(column)
            is_serial = len(names.values) == len(batch) and all(map(str.isdecimal, names.values))
            if not is_serial or "start" not in fields:
                fields.setdefault("clip", column)


def find_duration(group: Mapped, draft: Draft) -> None:
    """Beside a start and an end, a column called "duration" is the mark's or the clip's."""
    column = roles_by_name(group.unused()).get("length")
    if not column or group.first.is_ours or not _fits("duration", column, group):
        return
    trial = Mapped(group.batch, group.fields | {"duration": column})
    lengths, start, end = (trial.seconds(r, draft.plan) for r in ("duration", "start", "end"))
    given = (lengths > 0) & np.isfinite(start + end)
    lengths, start, end = lengths[given], start[given], end[given]
    if given.any() and any((abs(end - start - lengths / k) < 0.051).all() for k in (1, 1000)):
        group.fields["length"] = column
    elif (end <= lengths + 0.5).sum() * 2 >= len(end):
        clips = group.batch.names(group.fields.get("clip") or "path:file")
        if is_same_within(clips, group.batch.names(column)):
            group.fields.setdefault("duration", column)
