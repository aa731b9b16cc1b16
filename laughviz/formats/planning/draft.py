"""A plan while it is being completed, with the questions that it raises."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from laughviz.base import wording
from laughviz.corpus.report import ReportWriter
from laughviz.formats.marks import FileGroup, MarkRows, by_layout
from laughviz.formats.origins import Batch, Paths, spelt
from laughviz.formats.plan import Fields, FileRoles, Plan, glob
from laughviz.formats.questions import Answer, Question
from laughviz.formats.rows import Rows


class Draft:
    def __init__(self, parts: list[Rows], plan: Plan, paths: Paths, report: ReportWriter) -> None:
        self.parts, self.plan, self.paths, self.report = parts, plan, paths, report
        self.is_predictions = parts[0].file.predicting
        paths.everything = Batch(parts, paths)
        self.groups = by_layout(parts, plan, paths)
        self.given = {group: set(group.fields) for group in self.groups}  # the user's own roles
        self.listings: list[FileGroup] = []  # tables of clips and their durations
        self.questions: list[Question] = []

    def ask(self, topic: str, problem: str, answers: Iterable[Answer], **more: Any) -> None:
        self.questions.append(Question(topic, problem, tuple(answers), **more))

    def assume(self, **options: Any) -> None:
        self.plan = self.plan.with_options(**options)

    def subject(self, groups: Sequence[FileGroup]) -> str:
        """These files, for the start of a message."""
        files = list(dict.fromkeys(rows.file.name for rows in _parts(groups)))
        return files[0] + (f" and {len(files) - 1:,} more" if files[1:] else "")

    def fields_option(self, groups: Sequence[FileGroup], fields: Fields) -> Fields:
        """The `fields` keyword that gives these roles to these files and no others."""
        others = [group for group in self.groups if group not in groups]
        option: Fields = {}
        for role, origin in fields.items():
            is_theirs_too = any(
                spelt(origin, g.batch.columns) not in (None, g.fields.get(role)) for g in others
            )
            scopes = (
                [f"{files}:" for files in self.globs(_parts(groups))] if is_theirs_too else [""]
            )
            option |= {scope + role: origin for scope in scopes}
        return option

    def leaving_out(self, parts: Sequence[Rows]) -> Answer:
        globs = self.globs(parts)
        named = f"{globs[0]} and {len(globs) - 1:,} more" if globs[3:] else wording.listed(globs)
        return Answer(f"Leave out {named}", {"exclude": globs})

    def globs(self, parts: Sequence[Rows]) -> list[str]:
        """Few globs that take in these files and no others, and so next week's like them."""
        inside = dict.fromkeys(parts)
        outside = [name for p in self.parts if p not in inside for name in self.paths.names(p)]
        taken = set(outside)

        @cache
        def is_apart(text: str) -> bool:
            return not any(map(glob(text).fullmatch, outside))

        found: dict[str, None] = {}
        for rows in inside if outside else ():
            below, names = self.paths.below(rows.file), self.paths.names(rows)
            folders = ["", *("/".join(below[:n]) + "/" for n in range(1, len(below)))]
            folders[2:2] = [f"*/{below[-2]}/"] if below[2:] else []
            wide = [f"{folder}*{end}" for folder in folders for end in ("", rows.file.path.suffix)]
            own = names[0] if names[0] not in taken else names[-1]
            found[next(filter(is_apart, wide if len(inside) > 1 else ()), own)] = None
        return [text.replace("=", "?") for text in found] or ["*"]

    def apply(self) -> MarkRows:
        """Write the roles into the plan, and read the rows by that alone."""
        alike: dict[tuple[tuple[str, str], ...], list[FileGroup]] = {}
        for group in self.groups:
            alike.setdefault(tuple(group.fields.items()), []).append(group)
        added = [
            FileRoles(files, dict(own))
            for own, gs in alike.items()
            for files in self.globs(_parts(gs))
        ]
        kept = [group for group in self.plan.groups if group not in added]
        self.plan = replace(self.plan, groups=(*kept, *added))
        groups = by_layout(_parts(self.groups), self.plan, self.paths)
        batches = {tuple(group.batch.parts): group.batch for group in self.groups}
        for group in groups:  # what was worked out from the cells still holds
            group.batch = batches.get(tuple(group.batch.parts), group.batch)
        return MarkRows(groups, self.plan, self.report)


def _parts(groups: Sequence[FileGroup]) -> list[Rows]:
    return [rows for group in groups for rows in group.batch.parts]
