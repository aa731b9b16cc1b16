"""Which of the names on the way to a list of events is the clip's, and which the annotator's."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from laughviz.formats.json_keys import is_holder
from laughviz.formats.json_walk import STAND_IN, Field
from laughviz.formats.vocabulary import (
    is_media,
    meaning,
    plain,
    sounds_like_clip,
    sounds_like_layer,
    sounds_like_person,
)

IN_EVENT = 1_000  # the depth of an event's own fields

_SPLITS = {"train", "training", "test", "dev", "val", "valid", "validation", "eval"}
_OF_CLIPS = re.compile(r"\b(?:clips?|videos?|files|recordings|samples|database)$")
_INDEX = re.compile(r"(?:[a-z]+[ _-]?)?\d+|[0-9a-f-]{32,}")
_TURN = re.compile(rf"(?:(?:pass|round|attempt|repeat|rep)[ _-]?|{STAND_IN})\d+", re.IGNORECASE)
_OF_PEOPLE = re.compile(r"(?:annotator|rater|coder|labell?er|worker)s?\b")


@dataclass(frozen=True, eq=False)
class Candidate:
    """A field that may hold names, with its value on each row."""

    field: Field
    title: str  # as the user names it in a mapping
    values: Sequence[str | None]
    under: str  # the key that holds the records or the mapping

    @cached_property
    def names(self) -> list[str]:
        return [name for name in dict.fromkeys(self.values) if name is not None]

    @property
    def is_key(self) -> bool:
        return not self.field.name

    @property
    def is_name(self) -> bool:
        return plain(self.title) == "name"

    @property
    def is_id(self) -> bool:
        return plain(self.title) in ("id", "uid")

    @cached_property
    def says(self) -> str | None:
        """The role that the field's own name gives it, or else the name of its holder."""
        if role := meaning(self.field.name).role:
            return role
        of_people = _OF_PEOPLE.search(plain(self.under)) and not self.share(is_media)
        return "annotator" if of_people else None

    def share(self, test: Callable[[str], object]) -> float:
        sample = self.names[:200]
        return sum(bool(test(name)) for name in sample) / max(len(sample), 1)

    def meets(self, other: "Candidate") -> bool:
        return any(a and b for a, b in zip(self.values, other.values, strict=True))

    def pairs_off_with(self, other: "Candidate") -> bool:
        pairs = set(zip(self.values, other.values, strict=True))
        return len(pairs) == len(self.names) == len(other.names)


def assign(
    candidates: list[Candidate], mapping: Mapping[str, str], *, predicting: bool
) -> dict[str, Candidate]:
    """The candidates for "clip", "annotator", "pass", "tier" and "split", where there are any."""
    roles: dict[str, Candidate] = {}
    for role in ("clip", "annotator"):
        wanted = plain(mapping.get(role, ""))
        for candidate in candidates:
            if wanted and plain(candidate.title) == wanted:
                roles[role] = candidate
    free = [c for c in candidates if _may_name(c) and c not in roles.values()]
    if "annotator" not in roles and (plain_one := _plain_annotator(free)):
        roles["annotator"] = plain_one
    for candidate in free:
        if candidate.is_key and _are_splits(candidate.names):
            roles["split"] = candidate
    for role, choose in (
        ("clip", partial(_clip, predicting)),
        ("annotator", _annotator),
        ("pass", _pass),
        ("tier", _tier),
    ):
        free = [c for c in free if c not in roles.values()]
        if role not in roles and (chosen := choose(free, roles)):
            roles[role] = chosen
    return roles


def _are_splits(names: list[str]) -> bool:
    words = set(map(plain, names))
    return words <= _SPLITS or ("benchmark" in words and len(words) < 5)


def _may_name(candidate: Candidate) -> bool:
    if candidate.is_key or candidate.is_name or candidate.is_id:
        return True
    return meaning(candidate.title).role in ("clip", "annotator") or candidate.share(is_media) == 1


def _plain_annotator(free: list[Candidate]) -> Candidate | None:
    """One that its key calls the annotator; else the innermost whose values sound like it."""

    def doubt(candidate: Candidate) -> tuple[bool, int, bool, bool, int]:
        said = meaning(candidate.title)
        return not said.role, said.rank, candidate.is_key, candidate.is_id, -candidate.field.depth

    if said := [c for c in free if c.says == "annotator"]:
        best = min(said, key=doubt)
        # Events that name people only where no record does are the same marks, sorted by event.
        others = (c for c in said if c.field.depth != IN_EVENT and not c.meets(best))
        return next(others, best) if best.field.depth == IN_EVENT else best
    if len(free) == 1 and not free[0].is_key and not free[0].under:
        return None  # the only name that records have is their clip's, however it sounds
    people = [c for c in free if not c.says and c.share(sounds_like_person) > 0.5]
    return max(people, key=lambda c: (c.share(str.isupper), c.field.depth), default=None)


def _clip(
    predicting: bool, free: list[Candidate], roles: Mapping[str, Candidate]
) -> Candidate | None:
    free = [c for c in free if c.says != "annotator"]
    if said := [c for c in free if c.says == "clip"]:
        # "name" beside "video_id" is the clip's where it is at least as fine.
        depths = {c.field.depth for c in said} - {IN_EVENT}
        names = [c for c in free if c.is_name and c.field.depth in depths]
        said += [c for c in names if c.share(_has_digit) == 1]
        return max(said, key=lambda c: (len(c.names), c.share(is_media), -meaning(c.title).rank))
    if of_media := [c for c in free if not c.is_key and c.share(is_media) == 1]:
        return max(of_media, key=lambda c: c.is_name)

    def merit(candidate: Candidate) -> tuple[bool, float, int]:
        # A wrapper's one name is the study's, and the outer of two alike is the clip's.
        is_title = len(candidate.names) == 1 and candidate.field.depth == 0
        return not is_title, _clip_likeness(candidate), -candidate.field.depth

    is_settled = predicting or "annotator" in roles
    options = (c for c in free if _could_be_clip(c, free, annotator_is_settled=is_settled))
    return max(options, key=merit, default=None)


def _could_be_clip(
    candidate: Candidate, free: list[Candidate], *, annotator_is_settled: bool
) -> bool:
    depth, sounds_so = candidate.field.depth, _clip_likeness(candidate) > 0.5
    if candidate.is_id and any(c.is_name and c.field.depth == depth for c in free):
        return False
    if depth == IN_EVENT:
        # An event's own name or id is its clip's only in a flat list of events.
        is_flat = all(c.field.depth == IN_EVENT or len(c.names) == 1 for c in free)
        numbers_events = candidate.is_id and candidate.share(_INDEX.fullmatch) == 1
        return is_flat and not numbers_events and (sounds_so or annotator_is_settled)
    if not candidate.is_key or sounds_so:
        return True
    # Plain words as keys are clips only where something else is left to be the annotator.
    has_other = annotator_is_settled or sum(len(c.names) > 1 for c in free) > 1
    return has_other and len(candidate.names) > 1 and candidate.share(sounds_like_layer) < 1


def _clip_likeness(candidate: Candidate) -> float:
    count = len(candidate.names)
    return (
        3 * bool(_OF_CLIPS.search(plain(candidate.under)))
        + 3 * candidate.share(is_media)
        + 2 * candidate.share(sounds_like_clip)
        + candidate.share(_has_digit) * (1 + min(count, 20) / 20)
        + (count > 12)
        + min(count, 12) / 1000
        + 0.4 * candidate.is_name
    )


def _annotator(free: list[Candidate], roles: Mapping[str, Candidate]) -> Candidate | None:
    clip = roles.get("clip")
    options = [
        c
        for c in free
        if c.says is None
        and c.field.depth != IN_EVENT
        and c.share(sounds_like_layer) < 0.5
        and (len(c.names) > 1 or (c.is_key and is_holder(c.under)))
        and not (clip and len(c.names) > 1 and c.pairs_off_with(clip))
        # An id on the clip's own record numbers the records.
        and not (c.is_id and clip and c.field.depth == clip.field.depth)
    ]
    return min(options, key=lambda c: len(c.names) == 1, default=None)


def _pass(free: list[Candidate], roles: Mapping[str, Candidate]) -> Candidate | None:
    """Keys such as pass_1, or several lists, under an annotator's name."""
    below = roles["annotator"].field.depth if "annotator" in roles else IN_EVENT
    options = (c for c in free if c.is_key and c.field.depth > below)
    return next((c for c in options if c.share(_TURN.fullmatch) == 1), None)


def _tier(free: list[Candidate], roles: Mapping[str, Candidate]) -> Candidate | None:
    clip = roles.get("clip")
    options = (c for c in free if c.is_key and len(c.names) > 1)
    return next((c for c in options if not (clip and c.pairs_off_with(clip))), None)


def _has_digit(name: str) -> bool:
    return any(char.isdigit() for char in name)
