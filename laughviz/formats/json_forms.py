"""What JSON keys say of the values under them, and the other forms that a list of marks takes."""

import re
from functools import lru_cache
from typing import Any

from laughviz.formats.names import sounds_like_annotator
from laughviz.formats.times import is_time
from laughviz.formats.vocabulary import as_words, meaning, roles_by_name

Record = dict[str, Any]

_PERSON = "(?:annotator|rater|coder|labell?er|worker)"
_NOTHING = "(?:no|without|with no) (?:laugh(?:ter|s)?|events?)"
_KINDS = {
    "people": rf"(?:(?:all|assigned|{_NOTHING}) )?{_PERSON}(?:s| ids| names|s? list)(?: {_NOTHING})?"
    rf"|(?:seen|annotated|labell?ed) by|(?:(?:n|num|\w+s) )?(?:\w+s )?(?:per|by) {_PERSON}",
    "clips": rf"(?:{_NOTHING} |all )?(?:clips|videos|files|recordings|database)",
    "wrapper": r"(?:(?:laugh(?:ter)?|raw|all|individual|annotator|rater|sound|temporal|time) )*"
    r"(?:events?|segments?|intervals?|marks|regions|spans|annotations?|labels|timestamps|laughs"
    r"|times|samples|data(?:set)?|items|records|results?|entries|ratings|passes)(?: (?:by|per) \w+)?",
    "about": r"meta(?: ?data)?|info|header|config|settings|stat(?:istic)?s|summary|schema|example"
    r"|format|attributes",
    "aside": r"(?:(?:model|system) )?(?:predictions?|models|systems|baselines)"
    r"|(?:repeat(?:s|ed)?|duplicates?|superseded|excluded|discarded|removed)(?: [a-z]+)?",
    "head count": rf"(?:n|num|number of)(?: distinct)? {_PERSON}s|{_PERSON}s? count",
    "assignments": rf"assignments?|{_PERSON}s (?:per|by) \w+",
    "skipped": "skipped|(?:was )?cancell?ed",
    "done": "annotated|seen|completed",
    "span": "time|timestamp|span|range",
}
_KIND = [(kind, re.compile(pattern)) for kind, pattern in _KINDS.items()]
_KIND.sort(key=lambda item: item[0] != "head count")
_EVENTS = "(?:laugh(?:ter)?_)?(?:events|annotations|labels|segments|laughs)"
_EVENTS_AFFIX = re.compile(f"^{_EVENTS}_(?:by_)?|_{_EVENTS}$")


@lru_cache(4096)
def kind_of(key: str) -> str | None:
    """What a key is for, or None if it may be a name.

    >>> kind_of("laughter_events"), kind_of("raters"), kind_of("ana")
    ('wrapper', 'people', None)
    """
    if len(key) > 40 or key[-1:].isdecimal():
        return None
    words = as_words(key)
    return next((kind for kind, pattern in _KIND if pattern.fullmatch(words)), None)


def key_as_name(key: str) -> str:
    """
    >>> key_as_name("laughter_events_A1"), key_as_name("ana_events")
    ('A1', 'ana')
    """
    return _EVENTS_AFFIX.sub("", key) or key


def is_span_key(key: str) -> bool:
    """Whether a pair or a mark under this key gives the times of the record that has it."""
    return kind_of(key) == "span" or as_words(key) in ("segment", "interval")


@lru_cache(4096)
def time_keys(keys: tuple[str, ...]) -> tuple[str, str] | None:
    """The keys of a start and of an end or a length."""
    roles = roles_by_name(keys[:100])
    second = roles.get("end") or roles.get("length")
    return (roles["start"], second) if "start" in roles and second else None


def is_array_mark(value: Any) -> bool:
    """Such as [1.5, 2.5], [1.5, 2.5, "laugh"] or ["A1", 1.5, 2.5]."""
    if not isinstance(value, list) or not 2 <= len(value) <= 12:
        return False
    first = int(len(value) > 2 and isinstance(value[0], str) and not is_time(value[0]))
    return is_time(value[first]) and is_time(value[first + 1]) and not any(map(is_nested, value))


def is_nested(value: Any) -> bool:
    return isinstance(value, list | dict)


def as_mark(value: Any, *, predicting: bool) -> Record:
    """An array as an object. Anything else becomes a start, to be refused in its place."""
    if not is_array_mark(value):
        return value if isinstance(value, dict) else {"start": str(value)[:80], "end": 0}
    first = int(len(value) > 2 and not is_time(value[0]))
    mark = {"start": value[first], "end": value[first + 1]}
    for number, cell in enumerate(value[:first] + value[first + 2 :]):
        is_score = predicting and isinstance(cell, float | int)
        is_person = isinstance(cell, str) and sounds_like_annotator(cell)
        name = "score" if is_score else "annotator" if is_person else "label"
        mark[name if name not in mark else f"item {number + 3}"] = cell
    return mark


def reshaped(record: Record) -> Any:
    """A record that holds marks column by column, or numbered, with them as a list of objects."""
    if record.keys() >= {"columns", "data"} and isinstance(record["data"], list):  # pandas
        names = list(map(str, record["columns"])) if isinstance(record["columns"], list) else []
        return [dict(zip(names, row, strict=False)) for row in record["data"] if is_nested(row)]
    keys = time_keys(tuple(record)) if len(record) < 100 else None
    if keys and is_nested(starts := record[keys[0]]) and not is_marks_list(starts):
        alike = {
            k: v for k, v in record.items() if type(v) is type(starts) and len(v) == len(starts)
        }
        if keys[1] in alike:
            marks = [
                {"annotator" if kind_of(k) == "people" else k: _at(v, at) for k, v in alike.items()}
                | ({"annotator": at} if isinstance(at, str) and not at.isdecimal() else {})
                for at in (starts if isinstance(starts, dict) else range(len(starts)))
            ]
            return {k: v for k, v in record.items() if k not in alike} | {"events": marks}
    people = next((roster(k, v) for k, v in record.items() if kind_of(k) == "people"), None)
    for key, value in record.items() if people else ():
        is_by_person = isinstance(value, list) and len(value) == len(people or ())
        if is_by_person and all(isinstance(v, list) and not is_array_mark(v) for v in value):
            return record | {key: dict(zip(map(str, people or ()), value, strict=True))}
    return record


def is_marks_list(value: Any) -> bool:
    return any(map(is_nested, value.values() if isinstance(value, dict) else value))


def _at(cells: Any, at: int | str) -> Any:
    return cells.get(at) if isinstance(cells, dict) else cells[at]


def roster(key: str, value: Any) -> list[Any] | None:
    """The annotators that a field lists, if it is such a list.

    >>> roster("raters", "A1, A2"), roster("annotators", [{"id": 7, "trained": True}])
    (['A1', 'A2'], [7])
    """
    if kind_of(key) != "people":
        return None
    if isinstance(value, str):
        return re.split(r"\s*[,;|]\s*", value)
    if isinstance(value, dict):  # each with a count of marks
        return list(value) if all(isinstance(count, int) for count in value.values()) else None
    if not isinstance(value, list) or any(is_nested(v) and is_marks_list(v) for v in value):
        return None
    names = list(map(name_in, value))
    return names if all(isinstance(name, str | int) for name in names) else None


def name_in(value: Any) -> Any:
    """The name of an annotator or clip that is given as an object."""
    if not isinstance(value, dict):
        return value
    names = (value.get(key) for key in ("name", "file_name", "filename", "id", "email", "username"))
    return next((name for name in names if isinstance(name, str | int)), None)


def as_listing(key: str, value: Any) -> list[Record] | None:
    """A mapping that gives each clip's duration or annotators, as a record for each.

    >>> as_listing("assignments", {"A1": ["x"]})
    [{'clip': 'x', 'annotators': ['A1']}]
    """
    if not isinstance(value, dict) or not value:
        return None
    name = key.replace("durations", "duration")
    if name != key and meaning(name).role in ("duration", "length"):
        return [{"clip": clip, name: cell} for clip, cell in value.items()]
    is_names = all(isinstance(c, list) and not is_marks_list(c) for c in value.values())
    if kind_of(key) != "assignments" or not is_names:
        return None
    if all(map(sounds_like_annotator, value)):
        return [{"clip": c, "annotators": [who]} for who, clips in value.items() for c in clips]
    return [{"clip": clip, "annotators": people} for clip, people in value.items()]
