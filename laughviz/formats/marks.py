"""Rows under a plan: which of them are read, and each one's clip, annotator and times."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from laughviz.base import limits
from laughviz.base.arrays import Bools, Floats, Ints
from laughviz.corpus.column import comparable
from laughviz.corpus.report import ReportWriter
from laughviz.formats.grid import UNSAVED
from laughviz.formats.names import SOLE_ANNOTATOR, clip_key, person_key
from laughviz.formats.origins import LIST, POSITION, Batch, Names, Paths, first_rows, spelt
from laughviz.formats.plan import Fields, Plan
from laughviz.formats.readers import naming_errors
from laughviz.formats.rows import Rows
from laughviz.formats.times import FRAMES, UNITS, as_numbers, is_time, per_second, to_seconds
from laughviz.formats.vocabulary import file_name, meaning
from laughviz.formats.writers.csv_out import NOT_ANNOTATED
from laughviz.formats.writers.tiers import OVERLAP_TIER

_SPREADSHEET_ERROR = re.compile(r"#(?:NAME\?|REF!|VALUE!|N/A|DIV/0!|NUM!|NULL!)")
_NO_RESULT = "is a formula with no saved result. Open the workbook in a spreadsheet, and save it."


@dataclass(eq=False)
class Mapped:
    """Files of one layout, with the origin of each role in them."""

    batch: Batch
    fields: Fields

    @property
    def first(self) -> Rows:
        return self.batch.parts[0]

    def names(self, role: str) -> Names:
        return self.batch.names(self.fields.get(role, ""))

    def unused(self) -> list[str]:
        """The columns that have no role, and are no other form of the times."""
        origins = [origin for role, origin in self.fields.items() if role not in ("score", "tier")]
        used = {term for origin in origins for term in self.batch.terms(origin)}
        used |= {term.rpartition(":")[0] for term in used}
        used.add(self.first.roles.get("clip", "") if "clip" in self.batch.columns else "")
        if self.fields.get("tier") == "":  # it says no more than the annotator or the label
            used.add(self.first.roles.get("tier", ""))
        names = [n for n in self.batch.columns if n not in used and n.partition(":")[0] != LIST]
        is_time = {n for n in names if meaning(n).role in ("start", "end") and not meaning(n).rest}
        return [name for name in names if self.first.is_ours or name not in is_time]

    def named_unit(self, origin: str) -> str | None:
        """The unit that the format or the column's name gives."""
        return self.first.units.get(origin) or meaning(origin).unit

    def unit(self, role: str, plan: Plan) -> str | None:
        """A time that names no unit has that of the start, else of the end, else the plan's."""
        own = self.named_unit(self.fields.get(role, ""))
        others = [self.named_unit(self.fields.get(r, "")) for r in ("start", "end", "length")]
        stated = [
            meaning(name).unit if name not in UNITS else name
            for name in self.names("unit").present()
        ]
        if role == "duration":  # in JSON or beside frames, it is not measured as the marks are
            own = next(iter(self.names("duration_unit").present()), own)
            others = ["s"] if any(others) and (self.first.depths or FRAMES in others) else others
        return next(filter(UNITS.__contains__, [own, *others, *stated]), plan.time_unit)

    def times(self, plan: Plan) -> tuple[Floats, Floats]:
        start = self.seconds("start", plan)
        if self.fields.get("end"):
            return start, self.seconds("end", plan)
        length = self.seconds("length", plan)
        with np.errstate(invalid="ignore", over="ignore"):
            return start, np.where(length == 0, start, (start + length).round(9))

    def seconds(self, role: str, plan: Plan) -> Floats:
        """Joined columns add up, as "Start min" and "Start sec" do."""
        if not self.fields.get(role):
            return np.full(len(self.batch), np.nan)
        terms = self.batch.terms(self.fields[role])
        units = [self.named_unit(term) if terms[1:] else self.unit(role, plan) for term in terms]
        each = [self._seconds(t, unit or "s", plan) for t, unit in zip(terms, units, strict=True)]
        if len(each) == 1:
            return each[0]
        return np.where(np.isnan(each).all(axis=0), np.nan, np.nansum(each, axis=0))

    def _seconds(self, origin: str, unit: str, plan: Plan) -> Floats:
        cells = self.batch.cells(origin)
        rates = self.names("fps")
        given = np.nan_to_num(to_seconds(rates.values), nan=0, posinf=0)[rates.codes]
        fps = np.where(given > 0, given, plan.fps or 0)
        if (numbers := as_numbers(cells, unit)) is not None:
            if unit != FRAMES:
                return numbers if unit == "s" else (numbers / per_second(unit)).round(9)
            if fps[~np.isnan(numbers)].all():
                return numbers / np.where(fps > 0, fps, 1)
        each = []
        for rows, first in zip(self.batch.parts, self.batch.first_row.tolist(), strict=False):
            own = slice(first, first + len(rows))  # each file has its own decimal mark
            beside = [
                c for r in ("start", "end") for c in rows.columns.get(self.fields.get(r, ""), ())
            ]
            with naming_errors(rows.file):
                each.append(to_seconds(cells[own], unit, float(fps[own].max()), beside))
        return np.concatenate(each)


def planned_fields(rows: Rows, plan: Plan, paths: Paths) -> Fields:
    """The roles that a plan gives these rows. A column that they lack is other files'."""
    fields = {role: f"path:{role}" for role in paths.roles(rows.file) or ()}
    for given in plan.fields_of(*paths.names(rows)):
        for role, origin in given.items():
            if (own := spelt(origin, rows.columns)) is not None:
                fields[role] = own
    return fields


def by_layout(parts: Sequence[Rows], plan: Plan, paths: Paths) -> list[Mapped]:
    alike: dict[object, tuple[Fields, list[Rows]]] = {}
    for rows in parts:
        fields = planned_fields(rows, plan, paths)
        said = (tuple(own.items()) for own in (fields, rows.roles, rows.units))
        key = rows.format, rows.is_ours, bool(rows.part), tuple(rows.columns), *said
        alike.setdefault(key, (fields, []))[1].append(rows)
    return [Mapped(Batch(own, paths), fields) for fields, own in alike.values()]


class MarkRows:
    """All the rows, with their roles. Those that cannot be used are in `faults`."""

    def __init__(self, groups: list[Mapped], plan: Plan, report: ReportWriter) -> None:
        self.groups, self.plan = groups, plan
        self.batch = Batch([rows for g in groups for rows in g.batch.parts], groups[0].batch.paths)
        self.faults: dict[int, str] = {}
        self._offsets = np.cumsum([0, *(len(group.batch) for group in groups)]).tolist()
        times = [self._times(group, at) for group, at in zip(groups, self._offsets, strict=False)]
        self.start, self.end = (np.concatenate(edge) for edge in zip(*times, strict=True))
        self.is_timed = ~(np.isnan(self.start) & np.isnan(self.end))
        self.is_ours = self.batch.by_part(lambda rows: rows.is_ours)
        self.is_read = np.ones(len(self.batch), dtype=bool)
        self.clip = self._clips(report)
        self.annotator = self._annotators(report)
        self.is_read[list(self.faults)] = False

    def names(self, role: str) -> Names:
        return Names.end_to_end([group.names(role) for group in self.groups])

    def by_group(self, test: Callable[[Mapped], object]) -> Bools:
        return np.repeat([bool(test(group)) for group in self.groups], np.diff(self._offsets))

    @cached_property
    def is_look(self) -> Bools:
        """The rows that say who looked at which clip."""
        is_named = self.clip.where(bool) & self.annotator.where(bool)
        return self.is_read & is_named & ~self.names("outcome").where(NOT_ANNOTATED.__eq__)

    @cached_property
    def look(self) -> Ints:
        """A code for each row's clip and annotator."""
        return self.clip.codes * len(self.annotator.values) + self.annotator.codes

    def note(self, report: ReportWriter, what: str, which: Bools) -> None:
        rows = np.flatnonzero(which)
        report.note(what, *(self.batch.place(row, brief=True) for row in rows[:3]), count=len(rows))

    def _times(self, group: Mapped, offset: int) -> tuple[Floats, Floats]:
        batch, fields = group.batch, group.fields
        second = "end" if fields.get("end") else "length"
        start, end = group.times(self.plan)
        is_sound = (start >= -limits.MAX_SECONDS) & (start <= end) & (end <= limits.MAX_SECONDS)
        # A clip's length may stand beside no start, on a row that says "found nothing".
        is_blank = np.isnan(start) & np.isnan(end)
        bad = np.flatnonzero(~is_sound & ~is_blank).tolist()
        cells = [batch.cells(fields.get(role, "")) for role in ("start", second) if bad]
        for row in bad:
            edges = zip(("start", second), (start[row], end[row]), cells, strict=True)
            faults = (_time_fault(role, fields, time, own[row]) for role, time, own in edges)
            self.faults[offset + row] = next(filter(None, faults), None) or (
                f"it ends at {end[row]:g} s, before it starts at {start[row]:g} s."
            )
        for rows, first in zip(batch.parts, batch.first_row.tolist(), strict=False):
            self.faults |= {offset + first + row: fault for row, fault in rows.faults.items()}
        return start, end

    def _refuse_names(self, role: str, names: Names, is_needed: Bools) -> None:
        for row in np.flatnonzero(
            names.where(lambda name: name in ("", UNSAVED)) & is_needed
        ).tolist():
            origin = self.groups[np.searchsorted(self._offsets, row, "right") - 1].fields.get(role)
            fault = _NO_RESULT if names[row] else f"is blank. Name the {role} on every row."
            self.faults.setdefault(int(row), f"its {origin!r} {fault}")

    def _clips(self, report: ReportWriter) -> Names:
        clips = self.names("clip")
        is_in_column = self.by_group(lambda group: group.fields["clip"] in group.batch.columns)
        self._refuse_names("clip", clips, is_in_column & self.is_timed)
        is_spoilt = clips.where(_SPREADSHEET_ERROR.fullmatch) & ~self.is_ours
        what = "Rows left out, as a spreadsheet error took the place of the clip's name"
        self.note(report, what, is_spoilt)
        self.is_read &= ~is_spoilt
        clips = self._one_spelling(clips, _same_clips, "Clip names read as one", report)
        # Files that name no clip are of the one that the others name, or else of their folder's.
        is_unnamed = clips.where(lambda name: not name) & ~is_in_column
        named, parts = clips.present(), self.batch.parts
        home = (
            parts[0].file.path.stem if len({p.file for p in parts}) == 1 else self.batch.paths.home
        )
        values = Names.of([*clips.values, named[0] if len(named) == 1 else home or "clip"])
        return values.take(np.where(is_unnamed, len(clips.values), clips.codes))

    def _annotators(self, report: ReportWriter) -> Names:
        def is_tiers(group: Mapped) -> bool:
            tiers = (group.fields.get("tier"), *group.first.maybe_annotator)
            return any(tier and group.fields["annotator"].startswith(tier) for tier in tiers)

        people = self.names("annotator")
        is_placed = self.by_group(lambda group: group.fields["annotator"] == POSITION)
        if is_placed.any():
            place = _positions(self.clip.codes, is_placed)
            numbered = [f"{SOLE_ANNOTATOR} {n + 1}" for n in range(place.max() + 1)]
            people = Names.of(numbered + people.values).take(
                np.where(is_placed, place, people.codes + len(numbered))
            )
        if (is_by_tier := self.by_group(is_tiers)).any():
            people = people.map(lambda name: OVERLAP_TIER.sub("", name))
        self._refuse_names("annotator", people, ~is_by_tier & self.is_timed)
        unwanted = set(map(person_key, self.plan.leave_out))
        is_nobodys = people.where(lambda name: person_key(name) in unwanted)
        is_nobodys |= is_by_tier & people.where(lambda name: not name)
        self.note(report, "Marks left out, as they are no annotator's", is_nobodys & self.is_timed)
        self.is_read &= ~is_nobodys
        return self._one_spelling(people, _same_people, "Annotators' names respelt", report)

    def _one_spelling(
        self,
        names: Names,
        same: Callable[[dict[str, set[int]]], list[list[str]]],
        what: str,
        report: ReportWriter,
    ) -> Names:
        """Give names that mean the same their commonest spelling. Ours are told apart exactly."""
        parts_with: dict[str, set[int]] = defaultdict(set)
        part = np.where(self.is_ours, -1, self.batch.part_of)
        rows = first_rows(names.codes, part + 1)
        for code, own in zip(names.codes[rows].tolist(), part[rows].tolist(), strict=True):
            parts_with[names.values[code]].add(own)
        parts_with.pop("", None)
        uses = dict(zip(names.values, np.bincount(names.codes).tolist(), strict=False))
        chosen: dict[str, str] = {}
        for spellings in same(parts_with):
            if sum(-1 in parts_with[name] for name in spellings) < 2:
                best, *others = sorted(
                    spellings,
                    key=lambda n: (-len(parts_with[n]), "/" in n, n != n.strip(), -uses[n], n),
                )
                chosen |= dict.fromkeys(others, best)
        for name, best in chosen.items():
            report.note(f"{what} (case, spaces, folder or extension)", f"{name!r} as {best!r}")
        return names.map(lambda name: chosen.get(name, name)) if chosen else names


def _with_one_key(names: Sequence[str], key: Callable[[str], str]) -> list[list[str]]:
    spellings = defaultdict(list)
    for name in names:
        spellings[key(name)].append(name)
    return [own for own in spellings.values() if len(own) > 1]


def _same_people(parts_with: dict[str, set[int]]) -> list[list[str]]:
    return _with_one_key(list(parts_with), person_key)


def _same_clips(parts_with: dict[str, set[int]]) -> list[list[str]]:
    """Files may name one clip with and without its folder or extension; one file never does."""

    def as_typed(name: str) -> str:
        return comparable(name).replace(" ", "")

    found = []
    for names in _with_one_key(list(parts_with), clip_key):
        forms = {(part, as_typed(name)) for name in names for part in parts_with[name]}
        folders = {as_typed(name.removesuffix(file_name(name))) for name in names} - {""}
        is_one = len(folders) < 2 and len(forms) == len({part for part, _ in forms})
        found += [names] if is_one else _with_one_key(names, as_typed)
    return found


def _positions(clips: Ints, among: Bools) -> Ints:
    rows = np.flatnonzero(among)
    rows = rows[np.argsort(clips[rows], kind="stable")]
    place = np.zeros(len(clips), dtype=np.int64)
    place[rows] = np.arange(len(rows)) - np.searchsorted(clips[rows], clips[rows])
    return place


def _time_fault(role: str, fields: Fields, seconds: float, cell: object) -> str | None:
    if cell == UNSAVED:
        return f"its {fields[role]!r} {_NO_RESULT}"
    if np.isnan(seconds):
        return f"the {role} is {'NaN' if str(cell).lower() == 'nan' else 'missing'}."
    if abs(seconds) > limits.MAX_SECONDS and is_time(cell) and np.isfinite(seconds):
        return f"{cell} is beyond the limit of {limits.MAX_SECONDS:,.0f} s."
    return f"{repr(cell)[:40]} is not a time." if np.isinf(seconds) else None
