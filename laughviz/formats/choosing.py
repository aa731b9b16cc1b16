"""The files and rows that a plan keeps."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from laughviz.base.arrays import Bools
from laughviz.base.errors import LaughvizError
from laughviz.corpus.column import comparable
from laughviz.corpus.report import ReportWriter
from laughviz.formats import native
from laughviz.formats.marks import planned_fields
from laughviz.formats.origins import Batch, Paths, spelt
from laughviz.formats.plan import Plan, glob
from laughviz.formats.readers import Content, naming_errors
from laughviz.formats.rows import TABLE, Rows
from laughviz.formats.sources import InputFile
from laughviz.formats.tables import take_rows
from laughviz.formats.vocabulary import roles_by_name
from laughviz.formats.writers.bundle import INDEX
from laughviz.formats.writers.tiers import REVIEW_PREFIX

_REVIEW = "Review tiers of an earlier export left out"
_REVIEW_FOLDERS = (f"{REVIEW_PREFIX}consensus", f"{REVIEW_PREFIX}disputes")


def chosen_files(
    files: Sequence[InputFile], plan: Plan, paths: Paths, report: ReportWriter
) -> list[InputFile]:
    names = {file: "/".join(paths.below(file)) for file in files}
    exact = set(names.values()).intersection(plan.exclude)
    # A glob may give a whole path, the end of one, or a folder.
    loose = [
        glob(text.removeprefix("./").rstrip("/")) for text in plan.exclude if text not in exact
    ]
    kept = []
    for file in files:
        depth = len(paths.below(file))
        if names[file] in exact or (loose and _is_excluded(file, depth, loose)):
            report.note("Files excluded", file.brief)
        elif paths.roles(file) is None and file.path.name != INDEX:
            report.note("Files that match no pattern, left out", file.brief)
        elif not file.chosen and file.path.parent.name in _REVIEW_FOLDERS:
            report.note(_REVIEW, file.brief)
        else:
            kept.append(file)
    if files and not kept and (plan.patterns or plan.exclude):
        raise LaughvizError(
            f"--pattern and --exclude leave no file. The files' paths are like {names[files[0]]!r}."
        )
    return kept


def _is_excluded(file: InputFile, depth: int, globs: list[re.Pattern[str]]) -> bool:
    """A glob without "*" may start above the files' common folder, as a typed path does."""
    parts = file.path.parts
    home = len(parts) - depth
    for each in globs:
        firsts = range(home if each.pattern.startswith(".*") else 0, len(parts))
        spans = ((a, b) for a in firsts for b in range(max(a, home) + 1, len(parts) + 1))
        if any(each.fullmatch("/".join(parts[a:b])) for a, b in spans):
            return True
    return False


def chosen_rows(
    contents: Sequence[Content], plan: Plan, paths: Paths, report: ReportWriter
) -> list[Rows]:
    parts = [rows for content in contents for rows in content.parts]
    for content in (content for content in contents if content.index is not None):
        with naming_errors(content.file):
            parts = native.indexed(content.file, content.index, _without_review(parts, report))
    parts = _with_empty_lists(_without_review(parts, report))
    _refuse_unknown(parts, plan)
    has_corpus = any(content.corpus and not content.file.chosen for content in contents)
    kept = []
    for rows in parts:
        if rows.part and any(
            glob(text).fullmatch(paths.names(rows)[-1]) for text in plan.exclude if "#" in text
        ):
            report.note("Sheets excluded", f"{rows.file.brief}, {rows.part}")
        elif has_corpus and not rows.file.chosen and _is_localizers(rows):
            report.note(
                "Tables with no annotator beside a corpus file, left out as predictions",
                rows.file.brief,
            )
        elif (own := _filtered(rows, plan, paths, report)) is not None:
            kept.append(own)
    return kept


def _is_localizers(rows: Rows) -> bool:
    return (
        rows.format == TABLE
        and set(rows.columns) <= {"clip", "start", "end", "score"}
        and not rows.file.path.stem.isalpha()
    )


def _tier_of(rows: Rows) -> str | None:
    return rows.roles.get("tier", roles_by_name(rows.columns).get("tier")) or None


def _kept(rows: Rows, keep: Bools) -> Rows | None:
    if not keep.any():
        return None
    if not keep.all():
        take_rows(rows := replace(rows), np.flatnonzero(keep).tolist())
    return rows


def _without_review(parts: Iterable[Rows], report: ReportWriter) -> list[Rows]:
    kept = []
    for rows in parts:
        tiers = rows.columns.get(rows.roles.get("tier", ""), ())
        review = {tier for tier in set(tiers) if str(tier).startswith(REVIEW_PREFIX)}
        for tier in sorted(review):
            report.note(_REVIEW, f"{rows.file.brief}, tier {tier!r}")
        kept.append(
            _kept(rows, np.array([tier not in review for tier in tiers])) if review else rows
        )
    return [rows for rows in kept if rows is not None]


def _with_empty_lists(parts: list[Rows]) -> list[Rows]:
    """An empty file beside files that list clips is somebody's list too, and no clip."""
    if not any(rows.is_empty for rows in parts):
        return parts
    lists = {
        rows.file.extension: rows
        for rows in parts
        if (clip := rows.roles.get("clip") or roles_by_name(rows.columns).get("clip"))
        and len(set(map(str, rows.columns[clip]))) > 1
    }
    return [
        replace(
            like,
            file=rows.file,
            columns=dict.fromkeys(like.columns, (None,)),
            is_empty=True,
            place=rows.place,
            faults={},
        )
        if rows.is_empty and (like := lists.get(rows.file.extension))
        else rows
        for rows in parts
    ]


def _condition(text: str) -> tuple[str, bool, str]:
    origin, _, value = text.partition("=")
    return origin.removesuffix("!"), not origin.endswith("!"), comparable(value)


def _filtered(rows: Rows, plan: Plan, paths: Paths, report: ReportWriter) -> Rows | None:
    if not (plan.tiers or plan.rows_where or rows.spare_tiers):
        return rows
    batch, keep = Batch([rows], paths), np.ones(len(rows), dtype=bool)
    if tier := planned_fields(rows, plan, paths).get("tier") or _tier_of(rows):
        tiers = batch.names(tier)
        keep = tiers.where(
            lambda name: (
                not name or (name in plan.tiers if plan.tiers else name not in rows.spare_tiers)
            )
        )
        for name in tiers.take(~keep).present():
            count = int(tiers.where(name.__eq__).sum())
            report.note(
                "Rows on other tiers left out", f"{rows.file.brief}, tier {name!r}", count=count
            )
    conditions: dict[tuple[str, bool], set[str]] = {}
    for origin, is_wanted, value in map(_condition, plan.rows_where):
        if own := spelt(origin, rows.columns):
            conditions.setdefault((own, is_wanted), set()).add(value)
    for (origin, is_wanted), values in conditions.items():
        names = batch.names(origin).map(comparable)
        fits = names.where(values.__contains__) == is_wanted
        # A row that says "found nothing" has no value for a mark's column.
        start = rows.columns.get(
            rows.roles.get("start") or roles_by_name(rows.columns).get("start", ""), [1] * len(rows)
        )
        fits |= (
            names.where(lambda name: not name)
            & np.array([cell in (None, "") for cell in start])
            & (origin in rows.columns)
        )
        report.note(
            f"Rows left out by their {origin!r}", rows.file.brief, count=int((keep & ~fits).sum())
        )
        keep &= fits
    return _kept(rows, keep)


def _refuse_unknown(parts: Sequence[Rows], plan: Plan) -> None:
    """A misspelt option must not pass for one that is meant for other files."""
    layouts = {tuple(rows.columns) for rows in parts}
    origins = [o for group in plan.groups if group.files == "*" for o in group.fields.values()]
    for origin in (*origins, *(_condition(text)[0] for text in plan.rows_where)):
        if parts and all(spelt(origin, columns) is None for columns in layouts):
            known = ", ".join(
                list(dict.fromkeys(name for rows in parts for name in rows.columns))[:30]
            )
            raise LaughvizError(f"No file has a column or key {origin!r}. They have: {known}.")
    if plan.tiers and not any("tier" in group.fields for group in plan.groups):
        tiers = dict.fromkeys(
            str(t) for rows in parts for t in rows.columns.get(_tier_of(rows) or "", ())
        )
        for tier in (tier for tier in plan.tiers if tier not in tiers):
            known = ", ".join(list(tiers)[:30]) or "none"
            raise LaughvizError(f"No file has a tier {tier!r}. The tiers are: {known}.")
