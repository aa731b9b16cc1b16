"""What a key of a JSON record says of the value under it."""

import re
from collections.abc import Iterable
from typing import Any

from laughviz.formats.vocabulary import is_pooled, meaning, plain, sounds_like_person

Record = dict[str, Any]

_HOLDER = re.compile(
    r"(?:(?:laugh(?:ter)?|raw|all|individual|per|by|annotator|rater|sound|temporal|time) )*"
    r"(?:events?|segments?|intervals?|marks|regions|spans|annotations?|labels|timestamps|laughs"
    r"|clips|videos|files|recordings|samples|data(?:base|set)?|items|records|results?|entries"
    r"|annotators?|raters?|coders?|workers|predictions|ratings|passes)(?: (?:by|per) \w+)?"
)
_EVENTS = "(?:laugh(?:ter)?_)?(?:events|annotations|labels|segments|laughs)"
_EVENTS_AFFIX = re.compile(f"^{_EVENTS}_(?:by_)?|_{_EVENTS}$")
_ABOUT = re.compile(
    r"meta(?: ?data)?|info|header|config|settings|stat(?:istic)?s|summary|schema|example|format"
)
_ASIDE = re.compile(
    r"(?:(?:model|system) )?(?:predictions?|models|systems|baselines)"
    r"|(?:repeat(?:s|ed)?|duplicates?|superseded|excluded|discarded|removed)(?: \w+)?"
)
_PERSON = "(?:annotator|rater|coder|labell?er|worker)"
_NOTHING = "(?:no|without|with no) (?:laugh(?:ter|s)?|events?)"
_ROSTER = re.compile(
    rf"(?:(?:all|assigned|{_NOTHING}) )?{_PERSON}(?:s| ids| names|s? list)(?: {_NOTHING})?"
    rf"|(?:seen|annotated|labell?ed) by|(?:(?:n|num) )?(?:events|marks) (?:per|by) {_PERSON}"
)
_ASSIGNMENTS = re.compile(
    rf"assignments?|{_PERSON}s (?:per|by) \w+|(?:clips|videos) (?:per|by) {_PERSON}"
)
_HEAD_COUNT = re.compile(rf"(?:n|num|number of)(?: distinct)? {_PERSON}s|{_PERSON}s? count")


def is_holder(key: str) -> bool:
    """Whether a key says only that clips, annotators or events follow."""
    return bool(_HOLDER.fullmatch(plain(key)))


def without_holder(key: str) -> str:
    """
    >>> without_holder("laughter_events_A1"), without_holder("ana_events")
    ('A1', 'ana')
    """
    return _EVENTS_AFFIX.sub("", key) or key


def is_about(key: str) -> bool:
    """Whether a key holds what describes the file or a clip, and not annotations."""
    return bool(_ABOUT.fullmatch(plain(key)))


def is_aside(key: str) -> bool:
    """Whether a key holds a consensus, a model's output, or passes that the authors left out."""
    return is_pooled(key) or bool(_ASIDE.fullmatch(plain(key)))


def is_of_people(key: str) -> bool:
    return bool(_ROSTER.fullmatch(plain(key)))


def is_head_count(key: str) -> bool:
    return bool(_HEAD_COUNT.fullmatch(plain(key)))


def roster_in(key: str, value: Any) -> list[Any] | None:
    """The annotators that a field lists, if it is such a list.

    >>> roster_in("raters", "A1, A2"), roster_in("annotators", [{"id": 7, "trained": True}])
    (['A1', 'A2'], [7])
    """
    if not is_of_people(key):
        return None
    if isinstance(value, str):
        names = re.split(r"\s*[,;|]\s*", value)
        return names if len(names) > 1 else None
    if isinstance(value, dict):  # each with a count of marks
        is_counts = all(isinstance(count, int) for count in value.values())
        return list(value) if is_counts and all(map(sounds_like_person, value)) else None
    if not isinstance(value, list):
        return None
    if any(isinstance(cell, list | dict) for item in value for cell in children(item)):
        return None  # these hold the annotators' events
    names = [name_in(item) for item in value]
    return names if all(isinstance(name, str | int) for name in names) else None


def as_clip_records(key: str, value: Any) -> Any:
    """A mapping that gives each clip's duration or annotators, as a record for each clip.

    >>> as_clip_records("assignments", {"A1": ["x", "y"]})
    {'x': {'id': 'x', 'annotators': ['A1']}, 'y': {'id': 'y', 'annotators': ['A1']}}
    """
    if not isinstance(value, dict):
        return value
    cells = value.values()
    name = key.replace("durations", "duration")
    if meaning(name).role in ("duration", "length"):
        is_times = all(isinstance(cell, int | float) for cell in cells)
        return {clip: {name: cell} for clip, cell in value.items()} if is_times else value
    is_names = all(isinstance(c, list) and all(isinstance(n, str) for n in c) for c in cells)
    if not (_ASSIGNMENTS.fullmatch(plain(key)) and is_names):
        return value
    by_person = all(map(sounds_like_person, value))
    records: dict[str, Record] = {}
    for outer, inner in ((outer, inner) for outer, names in value.items() for inner in names):
        clip, person = (inner, outer) if by_person else (outer, inner)
        records.setdefault(clip, {"id": clip, "annotators": []})["annotators"].append(person)
    return records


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
