"""Where one annotator did a clip more than once in a JSON file: which rows are which pass."""

import re
from collections import defaultdict
from collections.abc import Sequence

from laughviz.formats.document import pass_order
from laughviz.formats.json_names import IN_EVENT, Candidate
from laughviz.formats.vocabulary import meaning, plain

_STAMP = re.compile(r"(?:created|updated|submitted|annotated|saved)(?: at| on)?|timestamp|date")
# These order passes but, unlike "pass", may mean something else.
_SERIAL = re.compile(r"(?:round|repeat|rep|repetition)(?: id)?|annotation id")
_SERIAL_OF_RECORDS = re.compile(r"(?:take|session|version)(?: id)?")
_WINS = re.compile(r"(?:is )?(?:latest|last|primary|canonical|kept|used|repeat)|in benchmark")
_LOSES = re.compile(r"(?:is )?(?:superseded|duplicate|excluded)")

Look = tuple[str | None, str | None]


def is_stamp(title: str) -> bool:
    return bool(_STAMP.fullmatch(plain(title)))


def turns_of(candidates: Sequence[Candidate], looks: Sequence[Look]) -> Candidate | None:
    """The field that tells passes apart, if any. `looks` are the rows' clips and people."""
    for candidate in candidates:
        if meaning(candidate.title).role == "pass":
            return candidate
    within = (c for c in candidates if c.field.depth == IN_EVENT and _precedence(c) > 1)
    return next((c for c in within if _is_mostly_one_a_look(c, looks)), None)


def pass_orders(candidates: Sequence[Candidate], turns: Candidate | None) -> Sequence[float]:
    """For each row a number that is highest on the pass that counts; empty where nothing tells."""
    ordering = [c for c in candidates if _precedence(c)]
    best = turns or max(reversed(ordering), key=_precedence, default=None)
    if best is None:
        return ()
    sign = -1 if _LOSES.fullmatch(plain(best.title)) else 1
    order = {name: pass_order(re.sub(r"^\D+(?=\d+$)", "", name)) for name in best.names}
    order |= {"True": 2 + sign, "False": 2}
    return [order.get(value or "", 0) for value in best.values]


def _precedence(candidate: Candidate) -> int:
    """The file's own choice comes first, then a number, then a date."""
    word = plain(candidate.title)
    if (_WINS.fullmatch(word) or _LOSES.fullmatch(word)) and len(candidate.names) == 2:
        return 3
    of_records = candidate.field.depth != IN_EVENT and _SERIAL_OF_RECORDS.fullmatch(word)
    if (_SERIAL.fullmatch(word) or of_records) and len(candidate.names) > 1:
        return 2
    return int(is_stamp(word))


def _is_mostly_one_a_look(candidate: Candidate, looks: Sequence[Look]) -> bool:
    """An id that differs from mark to mark numbers the marks, not the passes."""
    values: dict[Look, list[str | None]] = defaultdict(list)
    for look, value in zip(looks, candidate.values, strict=True):
        values[look].append(value)
    several = [len(set(own)) == 1 for own in values.values() if len(own) > 1]
    return sum(several) * 2 > len(several)
