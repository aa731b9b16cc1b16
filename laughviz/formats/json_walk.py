"""Find the lists of events in any JSON, each with all that is said on the way down to it.

This knows nothing of clips and annotators: `json_names` decides which of the names found on the
way are which.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from laughviz.formats.jsontext import not_finite
from laughviz.formats.times import is_time
from laughviz.formats.vocabulary import find_roles, meaning, plain

Record = dict[str, Any]

_HOLDER = re.compile(
    r"(?:(?:laugh(?:ter)?|raw|all|individual|per|by|annotator|rater|sound|temporal|time) )*"
    r"(?:events?|segments?|intervals?|marks|regions|spans|annotations?|labels|timestamps|laughs"
    r"|clips|videos|files|recordings|samples|data(?:base|set)?|items|records|results?|entries"
    r"|annotators?|raters?|coders?|workers|predictions|ratings|passes)(?: (?:by|per) \w+)?"
)
_EVENTS = "(?:laugh(?:ter)?_)?(?:events|annotations|labels|segments|laughs)"
_EVENTS_AFFIX = re.compile(f"^{_EVENTS}_(?:by_)?|_{_EVENTS}$")
_ABOUT = re.compile(r"meta(?: ?data)?|info|header|config|settings|stat(?:istic)?s|summary|schema")
_ROSTER = re.compile(
    r"(?:annotator|rater|coder|labell?er|worker)(?:s| ids| names)|(?:seen|annotated) by"
)
_PAIR_KEY = re.compile(r"segment|span|interval|range|times?|timestamps?|time range")
_INDEX = re.compile(r"(?:(?:e|ev|event|seg|segment|laugh|laughter)[ _-]?)?\d+", re.IGNORECASE)


class Field(NamedTuple):
    """A key of the records at one depth or, with no name, the keys that lead on from there."""

    depth: int
    name: str = ""


@dataclass(frozen=True)
class Leaf:
    """A list of events, perhaps empty, or else a record that holds none."""

    steps: tuple[str | int, ...] = ()
    said: Mapping[Field, Any] = field(default_factory=dict)
    in_records: frozenset[int] = frozenset()  # the depths whose key stands beside other fields
    roster: tuple[int, list[Any]] | None = None  # the nearest list of annotators, and its depth
    events: list[Record] | None = None
    alone: bool = False  # one event that stands in no list
    is_pairs: bool = False  # the events are [start, end]

    @property
    def shape(self) -> tuple[bool, ...]:
        return tuple(isinstance(step, str) for step in self.steps)

    @property
    def keys_in_records(self) -> list[tuple[int, str]]:
        steps = enumerate(self.steps)
        return [(depth, str(step)) for depth, step in steps if depth in self.in_records]

    @property
    def place(self) -> str:
        steps = (f".{step}" if isinstance(step, str) else f"[{step}]" for step in self.steps)
        return "".join(steps).removeprefix(".")


def is_holder(key: str) -> bool:
    """Whether a key says only that clips, annotators or events follow."""
    return bool(_HOLDER.fullmatch(plain(key)))


def without_holder(key: str) -> str:
    """
    >>> without_holder("laughter_events_A1"), without_holder("ana_events")
    ('A1', 'ana')
    """
    return _EVENTS_AFFIX.sub("", key) or key


def is_roster(key: str, value: Any) -> bool:
    return (
        isinstance(value, list)
        and all(isinstance(name, str | int) for name in value)
        and bool(_ROSTER.fullmatch(plain(key)))
    )


class Walker:
    def __init__(self, mapping: Mapping[str, str]) -> None:
        self._mapping = mapping
        self._roles: dict[tuple[str, ...], dict[str, str]] = {}

    def roles(self, record: Record) -> dict[str, str]:
        keys = tuple(record)
        if keys not in self._roles:
            self._roles[keys] = find_roles(keys, self._mapping)
        return self._roles[keys]

    def leaves(self, value: Any, at: Leaf) -> Iterator[Leaf]:
        if isinstance(value, list):
            yield from self._in_list(value, at)
        elif isinstance(value, dict):
            yield from self._in_dict(value, at)

    def _in_list(self, items: list[Any], at: Leaf) -> Iterator[Leaf]:
        events = [self._event(item) for item in items]
        if not items or any(events):
            # What stands among events without being one is kept, to be refused in its place.
            odd = (
                item if isinstance(item, dict) else {"start": item, "end": item} for item in items
            )
            kept = [event or other for event, other in zip(events, odd, strict=True)]
            yield replace(at, events=kept, is_pairs=bool(items) and isinstance(items[0], list))
            return
        depth = len(at.steps)
        for index, item in enumerate(items):
            said = at.said
            if isinstance(item, list):  # a list for each annotator, known by position
                names = at.roster[1] if at.roster and len(at.roster[1]) == len(items) else None
                said = {**said, Field(depth): names[index] if names else f"annotator {index + 1}"}
            yield from self.leaves(item, replace(at, steps=(*at.steps, index), said=said))

    def _in_dict(self, record: Record, at: Leaf) -> Iterator[Leaf]:
        if (columns := self._parallel_lists(record)) is None and (event := self._event(record)):
            yield replace(at, events=[event], alone=True)
            return
        if (numbered := self._numbered_events(record, at)) is not None:
            yield replace(at, events=numbered)
            return
        depth = len(at.steps)
        own = dict(self._plain_fields(record))
        said = {**at.said, **{Field(depth, key): value for key, value in own.items()}}
        roster = next(
            ((depth, v) for key, v in record.items() if is_roster(key, v) and v), at.roster
        )
        is_record = bool(own) or any(map(is_holder, record))
        in_records = at.in_records | {depth} if is_record else at.in_records
        here = Leaf(at.steps, said, in_records, roster)
        if columns is not None:
            yield replace(here, events=columns)
            return
        found = False
        for key, value in record.items():
            if isinstance(value, list | dict) and not (is_record and _ABOUT.fullmatch(plain(key))):
                below = Leaf((*at.steps, key), {**said, Field(depth): key}, in_records, roster)
                for leaf in self.leaves(value, below):
                    found |= bool(leaf.events) or is_holder(key) or not is_record
                    yield leaf
        if own and not found:
            yield here

    def _numbered_events(self, record: Record, at: Leaf) -> list[Record] | None:
        """The events of a mapping that only numbers them, as in {"0": {…}, "1": {…}}."""
        if not all(_INDEX.fullmatch(key) and isinstance(v, dict) for key, v in record.items()):
            return None
        events = [event for event in map(self._event, record.values()) if event]
        of_people = bool(at.steps and _ROSTER.fullmatch(plain(str(at.steps[-1]))))
        return events if len(events) == len(record) and not (events and of_people) else None

    def _plain_fields(self, record: Record) -> Iterator[tuple[str, Any]]:
        """A record's own values, and those of the objects that only describe it."""
        for key, value in record.items():
            if isinstance(value, dict):
                role = meaning(key).role
                if role in ("clip", "annotator") and (name := name_in(value)) is not None:
                    yield key, name
                if _ABOUT.fullmatch(plain(key)) or role == "clip":
                    wanted = ("annotator", "clip", "duration", "length", "fps")
                    for inner, cell in value.items():
                        is_wanted = meaning(inner).role in wanted or "unit" in inner
                        if (
                            is_wanted
                            and inner not in record
                            and isinstance(cell, str | int | float)
                        ):
                            yield inner, cell
            elif isinstance(value, list) or value is None:
                continue
            elif not not_finite(value) or meaning(key).role in ("duration", "length"):
                yield key, value

    def _event(self, item: Any) -> Record | None:
        if isinstance(item, list):
            if 2 <= len(item) <= 3 and is_time(item[0]) and is_time(item[1]):
                extra = "label" if isinstance(item[-1], str) else "score"
                return dict(zip(("start", "end", extra), item, strict=False))
            return None
        if not isinstance(item, dict):
            return None
        roles = self.roles(item)
        nested = {key: value for key, value in item.items() if isinstance(value, list | dict)}
        edges = [roles[role] for role in ("start", "end") if role in roles]
        for key, value in nested.items():
            pair = isinstance(value, list) and len(value) == 2 and all(map(is_time, value))
            if pair and not edges and _PAIR_KEY.fullmatch(plain(key)):
                rest = {other: cell for other, cell in item.items() if other != key}
                return {"start": value[0], "end": value[1], **rest}
            holds = not pair and any(isinstance(v, list | dict) for v in children(value))
            names_clip = "clip" in roles or "name" in item
            if key in edges or (
                is_holder(key)
                and (holds or (not value and names_clip and meaning(key).role != "label"))
            ):
                return None
        is_plain = any(not meaning(key).rest or key in self._mapping.values() for key in edges)
        return item if is_plain or len(edges) == 2 else None

    def _parallel_lists(self, record: Record) -> list[Record] | None:
        """Events given as a list of starts and a list of ends."""
        roles = self.roles(record)
        starts, ends = (record.get(roles.get(role, "")) for role in ("start", "end"))
        if not isinstance(starts, list) or not isinstance(ends, list):
            return None
        if any(isinstance(cell, list | dict) for cell in starts):
            return None
        count = max(len(starts), len(ends))
        lists = {
            key: value + [None] * (count - len(value))
            for key, value in record.items()
            if isinstance(value, list) and (len(value) == count or value is starts or value is ends)
        }
        return [dict(zip(lists, cells, strict=True)) for cells in zip(*lists.values(), strict=True)]


def name_in(value: Any) -> Any:
    """The name of an annotator or clip that is given as an object."""
    if not isinstance(value, dict):
        return value
    names = (value.get(key) for key in ("name", "file_name", "filename", "id", "email", "username"))
    return next((name for name in names if isinstance(name, str | int)), None)


def children(value: Any) -> Iterable[Any]:
    if isinstance(value, dict):
        return value.values()
    return value if isinstance(value, list) else ()
