"""Annotations in JSON of any layout, through one mechanism.

`json_walk` finds each list of events with the keys and fields above it, and `json_names` decides
which of those name the clip and the annotator. Here they become tracks.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from laughviz.errors import LaughvizError
from laughviz.formats.columns import MAP_FIELDS
from laughviz.formats.document import Context, Document, Mark, NoAnnotations, Track, pass_order
from laughviz.formats.json_names import IN_EVENT, Candidate, assign
from laughviz.formats.json_walk import Field, Leaf, Record, Walker, is_holder, is_roster, name_in
from laughviz.formats.options import Question, ReadOptions
from laughviz.formats.times import is_blank, is_time, to_intervals, to_seconds
from laughviz.formats.vocabulary import CLIP_DETAILS, as_name, meaning, plain, sounds_like_person

_STAMP = re.compile(
    r"(?:created|updated|submitted|annotated|modified|saved)(?: at| on)?|timestamp|date"
)
_SKIPPED = {"skipped", "was cancelled", "cancelled"}
_POOLED = re.compile(r"(?:consensus|majority|merged|aggregated?|median|soft)\b.*")
_METADATA = {"name": "name", "simulated": "simulated", "credit": "credit", "note": "note"}
_METADATA |= {"licence": "licence", "license": "licence"}


@dataclass(slots=True)
class _Row:
    """One event, or one list of none."""

    leaf: Leaf
    event: Record
    index: int | None = None

    def get(self, field: Field) -> Any:
        return self.event.get(field.name) if field.depth == IN_EVENT else self.leaf.said.get(field)

    @property
    def place(self) -> str:
        index = "" if self.index is None or self.leaf.alone else f"[{self.index}]"
        return f"{self.leaf.place}{index}" or "the top level"


def read_layout(content: Any, context: Context) -> Document:
    walker = Walker(context.options.fields)
    leaves = list(walker.leaves(content, Leaf()))
    groups = _by_shape(leaves)
    if not groups or (not any(leaf.events for leaf in leaves) and _has_numeric_record(content)):
        raise _unrecognised(content)
    document = Document(context.source, "JSON")
    readers = [_Group(group, walker, context) for group in groups]
    if any("annotator" in reader.roles for reader in readers):
        for reader in readers:
            if "annotator" not in reader.roles:
                context.note(_UNOWNED, reader.rows[0].place, count=len(reader.rows))
        readers = [reader for reader in readers if "annotator" in reader.roles]
    grouped = {id(leaf) for group in groups for leaf in group}
    others = [leaf for leaf in leaves if id(leaf) not in grouped]
    for reader in readers:
        reader.read_into(document, others)
    if isinstance(content, dict) and not any(reader.root_is_clip for reader in readers):
        about = {_METADATA[key]: content[key] for key in _METADATA.keys() & content.keys()}
        document.metadata = {k: v for k, v in about.items() if isinstance(v, str | bool)}
    return document


_UNOWNED = "Events that name no annotator, or pool several, left out beside the annotators' own"


def _by_shape(leaves: list[Leaf]) -> list[list[Leaf]]:
    """Leaves at the same kind of place. An empty list counts only where events could stand."""
    groups: dict[tuple[bool, ...], list[Leaf]] = defaultdict(list)
    for leaf in leaves:
        if leaf.events is not None:
            groups[leaf.shape].append(leaf)
    has_events = any(leaf.events for leaf in leaves)
    kept = []
    for group in groups.values():
        leading: dict[int, set[Any]] = defaultdict(set)
        for leaf in group:
            for depth in leaf.in_records if leaf.events else ():
                leading[depth].update(leaf.steps[depth : depth + 1])
        if has_events and not any(leaf.events for leaf in group):
            continue
        # Beside keys that are names, such as "ana": [...], an empty list is one more name's.
        open_depths = {
            d for d, keys in leading.items() if len(keys) > 1 and not any(map(is_holder, keys))
        }
        kept.append(
            [
                leaf
                for leaf in group
                if all(
                    step in leading[depth]
                    or depth in open_depths
                    or sounds_like_person(step)
                    or (not has_events and is_holder(step))
                    for depth, step in enumerate(leaf.steps)
                    if depth in leaf.in_records and isinstance(step, str)
                )
            ]
        )
    kept = [group for group in kept if group]
    return kept if has_events else sorted(kept, key=lambda group: len(group[0].steps))[-1:]


class _Group:
    """The leaves of one shape, which share one layout."""

    def __init__(self, leaves: list[Leaf], walker: Walker, context: Context) -> None:
        self.walker, self.context = walker, context
        self.rows = [row for leaf in leaves for row in _rows_of(leaf, walker, context)]
        self.fields = list(dict.fromkeys(field for leaf in leaves for field in leaf.said))
        self.structure: dict[Field, set[Any]] = {}
        self.candidates = list(self._candidates())
        self.roles = assign(self.candidates, context.options.fields)
        clip = self.roles.get("clip")
        self.root_is_clip = not clip or (clip.field.depth == 0 and not clip.is_key)

    def _candidates(self) -> Iterator[Candidate]:
        keys = dict.fromkeys(key for row in self.rows for key in row.event)
        number = 0
        for field in (*self.fields, *(Field(IN_EVENT, key) for key in keys if key)):
            if meaning(field.name).role in ("start", "end") and not meaning(field.name).rest:
                continue
            cells = (name_in(row.get(field)) for row in self.rows)
            values = [None if isinstance(cell, list) else as_name(cell) for cell in cells]
            if not field.name and all(is_holder(key) for key in set(values) if key):
                self.structure[field] = set(values)
                continue
            number += not field.name
            steps = self.rows[0].leaf.steps[: field.depth] if field.depth != IN_EVENT else ()
            above = [step for step in steps[-2:] if isinstance(step, str)]
            under = above[-1] if above and is_holder(above[-1]) else ""
            yield Candidate(field, field.name or f"key:{number}", values, under)

    def read_into(self, document: Document, others: list[Leaf]) -> None:
        clips, people, tiers = (self._values(role) for role in ("clip", "annotator", "tier"))
        details, attributes = self._sort_fields(clips)
        marks = self._marks(attributes, details)
        depths = [
            c.field.depth + c.is_key for r, c in self.roles.items() if r in ("clip", "annotator")
        ]
        pass_depth = max((depth for depth in depths if depth < IN_EVENT), default=0)
        turns = [c for c in self.candidates if meaning(c.title).role == "pass"]
        stamps = [c for c in self.candidates if _STAMP.fullmatch(plain(c.title))]
        tracks: dict[tuple[Any, ...], Track] = {}
        for i, (row, clip, person, tier) in enumerate(
            zip(self.rows, clips, people, tiers, strict=True)
        ):
            if clip is None and "clip" in self.roles:
                raise self._missing(row, "clip")
            about = document.clips.setdefault(clip, {})
            about |= {
                n: v for f, n in details.items() if n not in about and not is_blank(v := row.get(f))
            }
            if not self._counts(row, person, marks[i]):
                continue
            turn = turns[0].values[i] if turns else None
            key = clip, person, tier, turn, () if row.leaf.alone else row.leaf.steps[:pass_depth]
            if key not in tracks:
                order = pass_order(turn or (stamps[-1].values[i] if stamps else None))
                tracks[key] = Track(clip, person, tier=tier, order=order)
            if mark := marks[i]:
                tracks[key].marks.append(mark)
        found = list(tracks.values())
        self._refuse_unnamed_annotators(found)
        found += self._unmarked(found, others, details, document)
        self._read_durations(document)
        annotator = self.roles.get("annotator")
        by_event = any(depth >= IN_EVENT for depth in depths) or self.rows[0].leaf.alone
        is_listed = any(self._roster(row.leaf) for row in self.rows)
        document.marks_only = by_event and not is_listed and all(t.marks for t in found)
        document.tracks += found
        document.fields += tuple(
            dict.fromkeys([c.title for c in self.candidates] + [k for k in self.rows[0].event])
        )
        if annotator and annotator.says != "annotator":
            self.context.note(
                "JSON files whose keys were read as annotators", ", ".join(annotator.names[:3])
            )

    def _values(self, role: str) -> Sequence[str | None]:
        if role not in self.roles:
            return [None] * len(self.rows)
        chosen = self.roles[role]
        values = chosen.values
        if chosen.says == role:  # records may spell the key differently from one another
            for other in self.candidates:
                if (
                    None in values
                    and other.field.depth == chosen.field.depth
                    and other.says == role
                ):
                    values = [a or b for a, b in zip(values, other.values, strict=True)]
        return values

    def _counts(self, row: _Row, person: str | None, mark: Mark | None) -> bool:
        """Whether the row is an annotator's look at its clip."""
        if any(value is True and plain(f.name) in _SKIPPED for f, value in row.leaf.said.items()):
            self.context.note("Skipped clips, counted as never looked at", row.place)
            return False
        if "annotator" not in self.roles:
            return True
        annotator = self.roles["annotator"]
        is_beside = annotator.field.depth in row.leaf.in_records and annotator.is_key
        is_pooled = any(
            isinstance(step, str) and _POOLED.fullmatch(plain(step)) for step in row.leaf.steps[-2:]
        )
        if is_pooled or (person and is_beside and is_holder(person)):
            self.context.note(_UNOWNED, row.place, count=bool(mark))
            return False
        if person is None and mark:
            raise self._missing(row, "annotator")
        return person is not None

    def _missing(self, row: _Row, role: str) -> LaughvizError:
        return LaughvizError(
            f'{row.place}: "{self.roles[role].title}" is missing. Name the {role} in every record.'
        )

    def _sort_fields(self, clips: Sequence[str | None]) -> tuple[dict[Field, str], list[Field]]:
        """The fields that describe the clip, with their names, and those that describe marks."""
        mapping = self.context.options.fields
        clip, annotator = self.roles.get("clip"), self.roles.get("annotator")
        details = {self.roles["split"].field: "split"} if "split" in self.roles else {}
        attributes = []
        for candidate in self.candidates:
            field, word = candidate.field, plain(candidate.title)
            role = (
                "duration"
                if word == plain(mapping.get("duration", ""))
                else meaning(field.name).role
            )
            if candidate.is_key or candidate in self.roles.values() or role in ("pass", "fps"):
                continue
            pairs = {pair for pair in zip(clips, candidate.values, strict=True) if pair[1]}
            is_steady = len(pairs) == len({name for name, _ in pairs})
            if field.depth == IN_EVENT:
                if role == "duration" or (
                    role == "length" and is_steady and self._outlasts_marks(field)
                ):
                    details[field] = "duration"
                elif is_steady and word in CLIP_DETAILS:
                    details[field] = field.name
            elif field.depth == 0 and not self.root_is_clip:
                continue
            elif role in ("duration", "length"):
                details[field] = "duration"
            elif (
                word in (*_SKIPPED, "id", "uid", "annotations")
                or "unit" in word
                or _STAMP.fullmatch(word)
            ):
                continue
            elif is_steady and not (
                clip and annotator and clip.field.depth < annotator.field.depth <= field.depth
            ):
                details[field] = field.name if word != "name" else "title"
            elif role == "label" and not is_steady:
                self.roles.setdefault("tier", candidate)
            elif role not in ("start", "end", "annotator"):
                attributes.append(field)
        return details, attributes

    def _outlasts_marks(self, field: Field) -> bool:
        """Whether events' "duration" is their clip's: they have an end, and it is not their length."""
        spans = [
            (row.event[roles["start"]], row.event[roles["end"]], row.get(field))
            for row in self.rows
            if {"start", "end"} <= (roles := self.walker.roles(row.event)).keys()
        ]
        numbers = [span for span in spans if all(isinstance(cell, int | float) for cell in span)]
        return any(abs(end - start - length) > 0.05 for start, end, length in numbers) and all(
            end <= length + 0.5 for _, end, length in numbers
        )

    def _options(self, leaf: Leaf) -> ReadOptions:
        """The user's options, completed by a frame rate or a unit that the file gives."""
        options = self.context.options
        for field, value in leaf.said.items():
            if meaning(field.name).role == "fps" and isinstance(value, int | float) and value > 0:
                options = replace(options, fps=options.fps or value)
            elif re.fullmatch("(?:time )?units?", plain(field.name)):
                unit = meaning(str(value)).unit
                options = (
                    replace(options, time_unit=unit) if unit in ("s", "ms", "frames") else options
                )
        return options

    def _marks(self, attributes: list[Field], details: Mapping[Field, str]) -> list[Mark | None]:
        """Each row's mark, if it has times."""
        named = [c.field for c in self.roles.values()] + list(details)
        spent = {field.name for field in named if field.depth == IN_EVENT}
        marks: list[Mark | None] = [None] * len(self.rows)
        batches: dict[tuple[Any, ...], list[int]] = defaultdict(list)
        varies = [f for f in self.fields if meaning(f.name).role == "fps" or "unit" in f.name]
        for i, row in enumerate(self.rows):
            roles = self.walker.roles(row.event)
            start, second = roles.get("start", ""), roles.get("end", roles.get("length", ""))
            if is_blank(row.event.get(start)) and is_blank(row.event.get(second)):
                if row.event and not start and not spent & row.event.keys():
                    raise LaughvizError(
                        f"{row.place}: the start is missing. Give it, or remove the event."
                    )
                continue
            batches[start, second, "end" not in roles, *map(row.get, varies)].append(i)
            label = roles.get("label", "name" if "name" not in spent else "")
            mark = {
                field.name: value for field in attributes if (value := row.get(field)) is not None
            }
            for key, value in row.event.items():
                role = meaning(key).role
                is_timing = role in ("start", "end", "length") and not meaning(key).rest
                if key in spent or key in (start, second) or value is None or value != value:
                    continue
                if key == label:
                    mark["label"] = value
                elif key == roles.get("score") and self.context.predicting:
                    mark["score"] = value
                elif not is_timing and role not in ("pass", "annotator"):
                    mark[key if key != "label" else "label (field)"] = value
            marks[i] = mark
        for (start, second, lengths, *_), members in batches.items():
            rows = [self.rows[i] for i in members]
            intervals = to_intervals(
                [row.event.get(start) for row in rows],
                [row.event.get(second) for row in rows],
                lambda i, rows=rows: rows[i].place,  # type: ignore[misc]
                self._options(rows[0].leaf),
                units=(meaning(start).unit, meaning(second).unit),
                lengths=lengths,
            )
            for i, (begin, end) in zip(members, intervals, strict=True):
                marks[i] = {**(marks[i] or {}), "start": begin, "end": end}
            self.unit = meaning(start).unit
        return marks

    def _roster(self, leaf: Leaf) -> list[Any]:
        """The annotators that the clip's own record lists."""
        clip = self.roles.get("clip")
        depth = clip.field.depth + clip.is_key if clip else 0
        return (
            leaf.roster[1]
            if leaf.roster and leaf.roster[0] >= depth and "annotator" in self.roles
            else []
        )

    def _unmarked(
        self,
        found: list[Track],
        others: list[Leaf],
        details: Mapping[Field, str],
        document: Document,
    ) -> Iterator[Track]:
        """Those who are named for a clip, in its list of annotators or in a record with no events."""
        have = {(track.clip, track.annotator) for track in found}
        clip, annotator = self.roles.get("clip"), self.roles.get("annotator")
        shape = self.rows[0].leaf.shape
        listed = [
            (name, self._roster(row.leaf))
            for name, row in zip(self._values("clip"), self.rows, strict=True)
        ]
        for leaf in others:
            is_sibling = leaf.shape == shape[: len(leaf.shape)] and all(
                leaf.said[field] in keys
                for field, keys in self.structure.items()
                if field in leaf.said
            )
            name = as_name(leaf.said.get(clip.field)) if clip else None
            if not is_sibling or name is None:
                _take_listed_duration(leaf, document)
                continue
            about = document.clips.setdefault(name, {})
            about |= {
                n: leaf.said[f] for f, n in details.items() if f in leaf.said and n not in about
            }
            person = as_name(leaf.said.get(annotator.field)) if annotator else None
            is_skipped = any(v is True and plain(f.name) in _SKIPPED for f, v in leaf.said.items())
            listed.append((name, self._roster(leaf)))
            if (person or not annotator) and (name, person) not in have and not is_skipped:
                self.context.note(
                    "Records with no list of events, read as “found nothing”", leaf.place
                )
                listed.append((name, [person]))
        for name, people in listed:
            for person in map(as_name, people):
                if (name, person) not in have:
                    have.add((name, person))
                    yield Track(name, person)

    def _read_durations(self, document: Document) -> None:
        fields = (
            c.title for c in self.candidates if meaning(c.title).role in ("duration", "length")
        )
        unit = next(
            filter(None, (meaning(title).unit for title in fields)), getattr(self, "unit", None)
        )
        options = self._options(self.rows[0].leaf)
        for name, about in document.clips.items():
            if "duration" in about:
                place = f"the duration of clip {name!r}"
                seconds = to_seconds([about["duration"]], unit, lambda _, p=place: p, options)[0]  # type: ignore[misc]
                about["duration"] = seconds or None

    def _refuse_unnamed_annotators(self, tracks: list[Track]) -> None:
        """Where most clips come twice, they are more likely two people's than a second pass."""
        options = self.context.options
        if (
            "annotator" in self.roles
            or "annotator" in options.fields
            or options.annotator_from != "auto"
        ):
            return
        passes = Counter((track.clip, track.tier) for track in tracks)
        if sum(count > 1 for count in passes.values()) * 2 > len(passes) and not any(
            t.order for t in tracks
        ):
            titles = [c.title for c in self.candidates]
            raise Question(
                "fields",
                f"its clips come several times, and no key is plainly the annotator: {', '.join(titles)}.",
                "Name it with --field annotator=NAME, or keep each clip's last record with "
                "--annotator-from single.",
                titles,
            )


def _rows_of(leaf: Leaf, walker: Walker, context: Context) -> Iterator[_Row]:
    if not leaf.events:
        yield _Row(leaf, {})
    for index, event in enumerate(leaf.events or ()):
        roster = next((key for key, value in event.items() if is_roster(key, value)), None)
        if (
            roster is None
            or "annotator" in walker.roles(event).keys() - {None}
            and walker.roles(event)["annotator"] != roster
        ):
            yield _Row(leaf, event, index)
            continue
        rest = {key: value for key, value in event.items() if key != roster}
        for person in event[roster]:
            yield _Row(leaf, {**rest, "annotator": person}, index)


def _take_listed_duration(leaf: Leaf, document: Document) -> None:
    """A separate list of clips may give the durations of those that the events name."""
    own = {f.name: value for f, value in leaf.said.items() if f.depth == len(leaf.steps)}
    names = [
        name for name in map(as_name, [*own.values(), *leaf.steps[-1:]]) if name in document.clips
    ]
    for key, value in own.items():
        if names and meaning(key).role in ("duration", "length") and is_time(value):
            document.clips[names[0]].setdefault("duration", value)


def _records(value: Any) -> Iterator[Record]:
    if isinstance(value, dict):
        yield value
    for child in (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    ):
        yield from _records(child)


def _has_numeric_record(content: Any) -> bool:
    """Whether a record below the top has two numbers that could be times."""
    return any(
        record is not content
        and sum(is_time(v) and not meaning(k).role and plain(k) != "id" for k, v in record.items())
        >= 2
        for record in _records(content)
    )


def _unrecognised(content: Any) -> LaughvizError:
    if not _has_numeric_record(content):
        return NoAnnotations(
            "it has no events with a start and an end. See the layouts that are read."
        )
    keys = Counter(
        k for r in _records(content) for k, v in r.items() if not isinstance(v, list | dict)
    )
    found = [key for key, _ in keys.most_common(40)]
    shown = ", ".join(repr(key[:40]) for key in found)
    problem = f"it is not plain which of its keys hold the start and the end: {shown}."
    return Question("fields", problem, MAP_FIELDS, found)
