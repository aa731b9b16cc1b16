"""Sort the events of one JSON layout into tracks, and what is said of clips into their details."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from laughviz.base.errors import LaughvizError
from laughviz.corpus.build import refuse_many_fields
from laughviz.formats.document import Context, Document, Mark, Track
from laughviz.formats.json_events import EventForms
from laughviz.formats.json_keys import Record, is_head_count, is_holder, name_in, without_holder
from laughviz.formats.json_marks import (
    Row,
    is_about_time,
    options_at,
    outlasts_marks,
    read_marks,
    rows_of,
)
from laughviz.formats.json_names import IN_EVENT, Candidate, assign
from laughviz.formats.json_passes import is_stamp, pass_orders, turns_of
from laughviz.formats.json_rosters import (
    is_skipped,
    listed_clips,
    tells_of_skipping,
    unnamed_lookers,
)
from laughviz.formats.json_walk import Field, Leaf
from laughviz.formats.options import Question
from laughviz.formats.times import is_blank, is_time, to_duration
from laughviz.formats.vocabulary import (
    CLIP_DETAILS,
    as_name,
    is_media,
    meaning,
    plain,
    sounds_like_person,
)

UNOWNED = "Events left out beside the annotators' own, as a consensus, a summary or a repeat"

_METADATA = ("name", "simulated", "credit", "licence", "license", "note")


class Layout:
    """Lists of events that all stand in the same kind of place."""

    def __init__(self, leaves: list[Leaf], forms: EventForms, context: Context) -> None:
        self._context = context
        self.rows = [row for leaf in leaves for row in rows_of(leaf, forms)] or [
            Row(leaves[0], {}, {})
        ]
        self._holders: dict[Field, set[str | None]] = {}
        self._candidates = list(self._find_candidates(leaves))
        self.roles = assign(self._candidates, context.options.fields, predicting=context.predicting)
        # The depth of the record that stands for one clip, and of that for one annotator.
        self._depth = {
            role: self.roles[role].field.depth + self.roles[role].is_key
            if role in self.roles
            else 0
            for role in ("clip", "annotator")
        }
        self._metadata: Record = {}
        self._clips = self._values("clip")
        self.looks = list(zip(self._clips, self._values("annotator"), strict=True))
        self._turns = self.roles.get("pass") or turns_of(self._candidates, self.looks)
        self._details: dict[Field, str] = {}  # what describes the clip, with the name that it gets
        self._inherited: list[Field] = []  # what describes all the marks below it
        for candidate in self._candidates:
            self._sort(candidate)

    @property
    def remoteness(self) -> tuple[bool, bool, int]:
        """Of two layouts that give the same annotators' marks, the lower is the original."""
        leaf = self.rows[0].leaf
        return any(row.is_shared for row in self.rows), self._is_by_event, len(leaf.steps)

    @property
    def _is_by_event(self) -> bool:
        """Whether marks say whose they are, which leaves no place for "found nothing"."""
        return max(self._depth.values()) >= IN_EVENT or self.rows[0].leaf.alone

    @cached_property
    def _owned_paths(self) -> set[tuple[str, ...]]:
        """The keys that lead to events with an annotator."""
        owned = (row for row, (_, person) in zip(self.rows, self.looks, strict=True) if person)
        return {tuple(key for _, key in row.leaf.keys_in_records) for row in owned}

    def read_into(self, document: Document, others: Sequence[Leaf]) -> None:
        """`others` are the records with no events, which may still name clips and annotators."""
        clips: dict[str | None, Record] = {}
        for row, clip in zip(self.rows, self._clips, strict=True):
            if clip is None and "clip" in self.roles:
                raise self._missing(row, "clip")
            self._describe(clips.setdefault(clip, {}), row)
        tracks = self._tracks()
        self._refuse_repeats(tracks)
        rosters = [
            (c, self._roster(row.leaf)) for c, row in zip(self._clips, self.rows, strict=True)
        ]
        rosters += self._unmarked(others, clips)
        has_rosters = any(any(people) for _, people in rosters)
        looks = {(track.clip, track.annotator) for track in tracks}
        listed = dict.fromkeys((clip, as_name(who)) for clip, people in rosters for who in people)
        tracks += [Track(*look) for look in listed if look not in looks]
        # With no sign of anyone who found nothing, the file may have no way to say it.
        is_silent = not has_rosters and all(
            any(m["end"] > m["start"] for m in t.marks) for t in tracks
        )
        is_of_several = self._is_by_event or len({person for _, person in looks}) > 1
        can_count = is_silent and is_of_several and "annotator" in self.roles
        unnamed = list(unnamed_lookers(tracks, clips, self._context)) if can_count else []
        tracks += unnamed
        document.marks_only = self._is_by_event and is_silent and not unnamed
        document.tracks += tracks
        document.clips |= clips
        document.metadata |= self._metadata
        titles = [candidate.title for candidate in self._candidates]
        document.fields += (*titles, *(key for row in self.rows[:50] for key in row.event))
        annotator = self.roles.get("annotator")
        if (
            annotator
            and not annotator.says
            and not annotator.share(sounds_like_person)
            and "annotator" not in self._context.options.fields
        ):
            names = ", ".join(annotator.names[:3])
            self._context.note("JSON files whose annotators were inferred from their layout", names)

    def _find_candidates(self, leaves: list[Leaf]) -> Iterator[Candidate]:
        above = dict.fromkeys(field for leaf in leaves for field in leaf.said)
        within = dict.fromkeys(key for row in self.rows for key in row.event if key)
        refuse_many_fields(len(above) + len(within))
        keys = 0
        for field in (*above, *(Field(IN_EVENT, key) for key in within)):
            if meaning(field.name).role in ("start", "end") and field.depth == IN_EVENT:
                continue
            cells = (name_in(row.get(field)) for row in self.rows)
            values = [None if isinstance(cell, list) else as_name(cell) for cell in cells]
            if not field.name and all(is_holder(key or "") for key in set(values)):
                self._holders[field] = set(values)
                continue
            if not field.name:
                keys += 1
                own_part = {key: key and without_holder(key) for key in set(values)}
                if all(own != key for key, own in own_part.items()):
                    values = [own_part[key] for key in values]
            steps = leaves[0].steps[: field.depth][-2:] if field.depth != IN_EVENT else ()
            under = next((step for step in reversed(steps) if isinstance(step, str)), "")
            yield Candidate(
                field, field.name or f"key:{keys}", values, under if is_holder(under) else ""
            )

    def _values(self, role: str) -> Sequence[str | None]:
        if role not in self.roles:
            return [None] * len(self.rows)
        chosen = self.roles[role]
        values = chosen.values
        for other in self._candidates:  # records may spell the key differently from one another
            if other.field.depth == chosen.field.depth and other.says == role and None in values:
                values = [a or b for a, b in zip(values, other.values, strict=True)]
        return values

    def _sort(self, candidate: Candidate) -> None:
        """Decide whether a field describes the clip, or marks, or neither."""
        field, word, role = (
            candidate.field,
            plain(candidate.title),
            meaning(candidate.field.name).role,
        )
        if word == plain(self._context.options.fields.get("duration", "")):
            role = "duration"
        if candidate is self.roles.get("split"):
            self._details[field] = "split"
        if candidate.is_key or candidate in (*self.roles.values(), self._turns):
            return
        pairs = {pair for pair in zip(self._clips, candidate.values, strict=True) if pair[1]}
        is_steady = len(pairs) == len({clip for clip, _ in pairs})
        is_annotators = self._depth["clip"] < self._depth["annotator"] <= field.depth
        if field.depth == IN_EVENT:
            if role == "duration" or (
                role == "length" and is_steady and outlasts_marks(self.rows, field)
            ):
                self._details[field] = "duration"
            elif is_steady and word in CLIP_DETAILS:
                self._details[field] = field.name
        elif is_about_time(field):
            return
        elif field.depth < self._depth["clip"] and len(candidate.names) == 1 and word != "split":
            if word in _METADATA and (value := self.rows[0].get(field)) is not None:
                self._metadata[word.replace("license", "licence")] = value
        elif role in ("duration", "length"):
            self._details[field] = "duration"
        elif candidate.is_id or role == "annotator" or is_stamp(word) or tells_of_skipping(word):
            return
        elif is_steady and not is_annotators:
            self._details[field] = "title" if word == "name" else field.name
        elif role == "label" and not is_steady:
            self.roles.setdefault("tier", candidate)
        elif role not in ("start", "end"):
            self._inherited.append(field)

    def _describe(self, about: Record, row: Row) -> None:
        for field, name in self._details.items():
            if name in about or (value := row.get(field)) is None:
                continue
            if name != "duration":
                about[name] = value
            elif not is_blank(value):
                about[name] = self._duration(value, field.name, row)

    def _duration(self, value: Any, key: str, row: Row) -> float | None:
        options = options_at(row.leaf, self._context.options)
        return to_duration(value, meaning(key).unit, f"{row.place}, {key}", options)

    def _tracks(self) -> list[Track]:
        named = [*(candidate.field for candidate in self.roles.values()), *self._details]
        spent = {field.name for field in named if field.depth == IN_EVENT}
        marks = read_marks(self.rows, spent, self._inherited, self._context)
        # A pass is a record: the innermost of the clip's, the annotator's and those of "passes".
        steps = self.rows[0].leaf.steps
        depths = [*self._depth.values(), *(n + 2 for n, s in enumerate(steps) if s == "passes")]
        pass_depth = max((depth for depth in depths if depth < IN_EVENT), default=0)
        turns = self._turns.values if self._turns else [None] * len(self.rows)
        orders = pass_orders(self._candidates, self._turns) or [0] * len(self.rows)
        columns = self.looks, self._values("tier"), turns, orders
        tracks: dict[tuple[Any, ...], Track] = {}
        for row, mark, look, tier, turn, order in zip(self.rows, marks, *columns, strict=True):
            if self._counts(row, look[1], mark):
                key = look, tier, turn, () if row.leaf.alone else row.leaf.steps[:pass_depth]
                if key not in tracks:
                    tracks[key] = Track(look[0], look[1], tier=tier, order=order)
                tracks[key].marks += [mark] if mark else []
        return list(tracks.values())

    def _counts(self, row: Row, person: str | None, mark: Mark | None) -> bool:
        """Whether the row is an annotator's look at its clip."""
        if is_skipped(row.leaf):
            self._context.note("Skipped clips, counted as never looked at", row.place)
            return False
        if "annotator" not in self.roles:
            return True
        # Beside the annotators' own, a record may hold their consensus under a key of its own.
        keys = [key for _, key in row.leaf.keys_in_records]
        is_elsewhere = person is None and tuple(keys) not in self._owned_paths
        if is_elsewhere or (person in keys and is_holder(person or "")):
            self._context.note(UNOWNED, row.place, count=bool(mark))
            return False
        if person is None and mark:
            raise self._missing(row, "annotator")
        return person is not None

    def _missing(self, row: Row, role: str) -> LaughvizError:
        title = self.roles[role].title
        return LaughvizError(f'{row.place}: "{title}" is missing. Name the {role} in every record.')

    def _roster(self, leaf: Leaf) -> list[Any]:
        """The annotators that the clip's own record lists."""
        is_own = leaf.roster and leaf.roster[0] >= self._depth["clip"] and "annotator" in self.roles
        return leaf.roster[1] if leaf.roster and is_own else []

    def _unmarked(
        self, others: Sequence[Leaf], clips: dict[str | None, Record]
    ) -> Iterator[tuple[str | None, list[Any]]]:
        """The clips and annotators of the records that lack a list of events."""
        clip, annotator = self.roles.get("clip"), self.roles.get("annotator")
        shape = self.rows[0].leaf.shape
        apart = []
        for leaf in others:
            # In a list of events, a record with no times still names who found nothing.
            row = Row(leaf, leaf.own if len(leaf.shape) > len(shape) else {}, {})
            is_sibling = leaf.shape == (*shape, False)[: len(leaf.shape)] and all(
                leaf.said[field] in keys
                for field, keys in self._holders.items()
                if field in leaf.said
            )
            name = as_name(row.get(clip.field)) if clip else None
            if not is_sibling or name is None or (row.event and not self._is_by_event):
                apart.append(leaf)
                continue
            self._describe(clips.setdefault(name, {}), row)
            yield name, self._roster(leaf)
            person = as_name(row.get(annotator.field)) if annotator else None
            if leaf.events is None and (person or not annotator) and not is_skipped(leaf):
                self._context.note(
                    "Records with no list of events, read as “found nothing”", row.place
                )
                yield name, [person]
        for name, leaf, own in listed_clips(apart, clips, clip.field.name) if clip else ():
            people = leaf.roster[1] if leaf.roster and leaf.roster[0] == len(leaf.steps) else []
            if name in clips or (people and annotator and leaf.events is None):
                self._take_listed(clips.setdefault(name, {}), own, Row(leaf, {}, {}))
                yield name, people if annotator else []

    def _take_listed(self, about: Record, own: Record, row: Row) -> None:
        """What a separate list of clips says of one."""
        for key, value in own.items():
            if meaning(key).role in ("duration", "length") and is_time(value):
                about.setdefault("duration", self._duration(value, key, row))
            elif is_head_count(key):
                about.setdefault(key, value)
            elif meaning(key).role == "clip" and is_media(str(value)):
                about.setdefault("media", value)

    def _refuse_repeats(self, tracks: list[Track]) -> None:
        """Where most records repeat another, a missed name is likelier than a second pass."""
        role = next((role for role in ("clip", "annotator") if role not in self.roles), None)
        if role is None or self._turns or self._context.options.annotator_from != "auto":
            return
        passes = Counter(track.strand for track in tracks)
        if sum(count > 1 for count in passes.values()) * 2 > len(passes):
            found = {c.title: c.names[0] for c in self._candidates if c.names}
            (clip, annotator, _), count = passes.most_common(1)[0]
            raise Question(
                "fields",
                f"{count:,} records have the name {clip or annotator!r}, and none of these keys is "
                f"plainly the {role}: {', '.join(list(found)[:20])}.",
                f"Name it with --field {role}=NAME, or keep the last of each with --annotator-from "
                f"{'column' if annotator else 'single'}.",
                found,
            )
