"""Whether a layout is plain enough to be read with no question.

It is when one place holds names that sound like annotators', they share clips, and no other place
could name the annotators as well.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from laughviz.formats.names import Sound, is_doubtful, piece, sound_of
from laughviz.formats.origins import FILE, LIST
from laughviz.formats.planning.candidates import Family, Layout
from laughviz.formats.vocabulary import as_words

# How names must sound to be taken for annotators' in each kind of place. The likeliest come first.
_NEEDED = {"named": Sound.THING, "hint": Sound.OTHER, "path": Sound.PERSONAL}
_NEEDED |= dict.fromkeys(("tier", "clip", "column"), Sound.CODED)
_PERSON_COLUMN = re.compile(
    r"\b(?:experimenter|scorer|marker|author|initials?|expert|who|by|ra|analyst|assessor|evaluator"
    r"|researcher|operator|owner|creator|person|name|student|tagger|screener)\b"
)
_PARTICIPANT = re.compile("(?i)participant|subject|listener|user|animal|actor")
_MOST_ANNOTATORS = 5000


@dataclass(frozen=True)
class Option:
    layout: Layout
    kind: str  # of the place that names the annotator
    is_usual: bool  # its clip is the one that would be taken unasked

    @cached_property
    def sound(self) -> Sound:
        """That of the least convincing name, leaving aside a consensus and the like."""
        origin = self.layout.annotator
        names = [
            n
            for n in self.layout.people
            if not is_doubtful(n) and (n, origin[-6:]) != ("first", ":extra")
        ]
        sound = min(map(sound_of, names), default=Sound.OTHER)
        # A word that all have in common, as in BORIS_AB and BORIS_CD, is no part of a name.
        has_stem = any(len({piece(n, end) for n in names}) == 1 for end in ("first", "last"))
        has_stem &= bool(names[1:]) and "@" not in "".join(names)
        # Words in a column are more often labels than names, unless its heading says otherwise.
        is_words = self.kind == "column" and not _PERSON_COLUMN.search(as_words(origin))
        return (
            Sound.OTHER
            if (has_stem or (is_words and sound == Sound.PERSONAL)) and sound > 0
            else sound
        )

    @property
    def is_credible(self) -> bool:
        """Whether it is worth a question, where the files otherwise come to one annotator."""
        is_things = all(sound_of(name) == Sound.THING for name in self.layout.people)
        is_numbering = self.kind == "clip" and self.sound <= 0 and len(self.layout.people) > 10
        return self.kind == "named" or not (is_things or is_numbering or self.layout.evidence < 0)

    @property
    def is_convincing(self) -> bool:
        """Whether these names are annotators', unless something speaks against it."""
        own = self.layout
        if self.kind == "named" or not (self.is_usual and self.is_credible):
            return self.is_usual and self.is_credible
        # ana.txt and ben.txt could as well be two clips, unless something shows them to be of one.
        is_keys_alone = own.annotator.startswith("key:") and own.clip == FILE and own.clips == 1
        is_bare = self.kind == "path" and (is_keys_alone or (own.is_unnamed and own.evidence <= 0))
        is_odd = bool(re.search(r":(?:extra|ending|word\d)$", own.annotator))
        is_odd |= self.kind in ("tier", "column") and bool(
            _PARTICIPANT.search(f"{own.annotator}{own.people}")
        )
        return self.sound >= (Sound.CODED if is_bare else _NEEDED[self.kind]) and not is_odd

    @property
    def rank(self) -> tuple[float, ...]:
        own, place = self.layout, list(_NEEDED).index(self.kind)
        is_crowd = len(own.people) > max(20, own.clips)
        fit = own.clips == 1 if self.kind == "column" else -round(own.shared, 1)
        return not self.is_credible, -max(self.sound, 0), is_crowd, place, fit, -self.is_usual


def options(family: Family, places: Iterable[tuple[str, str]]) -> list[Option]:
    """The layouts in which annotators share clips, the likeliest first."""
    found = []
    for origin, kind in places:
        usual = Option(first := family.layout(origin), kind, is_usual=True)
        if not (1 if family.others else 2) <= len(first.people) <= _MOST_ANNOTATORS:
            continue
        found.append(usual)
        is_open = family.clip is None and (first.clips == 1 or bool(family.inner))
        is_open |= first.shared < (0.5 if kind == "named" else 1)
        is_likely = usual.sound > 0 or not re.search(
            r":(?:extra|ending|word\d|first|last)$", origin
        )
        for clip in family.other_clips(origin) if is_open and is_likely else ():
            other, is_whole = family.layout(origin, clip), clip in family.whole_clips(origin)
            # A choice that runs one person's clips together is no way to find the shared ones.
            keeps_apart = other.looks >= first.looks * 0.9 or (is_whole and other.clips > 1)
            is_finer = first.clips == 1 and clip in family.columns
            is_better = other.shared > first.shared or is_finer or (is_whole and bool(family.inner))
            if keeps_apart and is_better and not other.is_unnamed:
                is_only_way = clip == family.media and not family.clip and not first.shared
                found.append(Option(other, kind, is_usual=is_only_way))
    distinct: dict[object, Option] = {}
    # One person beside other files' people must at least have a name of their own.
    found = [
        o
        for o in found
        if o.layout.people[1:] or o.sound > 0 or o.kind == "named" or o.layout.annotator == FILE
    ]
    for option in sorted((o for o in found if o.layout.shared), key=lambda option: option.rank):
        distinct.setdefault(option.layout.grouping, option)
    return list(distinct.values())


def plain_layout(family: Family, found: list[Option]) -> Layout | None:
    best = next((option for option in found if option.is_convincing), None)
    rivals = (
        other for other in found if best and other is not best and _is_rival(family, best, other)
    )
    return best.layout if best and not any(rivals) else None


def _is_rival(family: Family, best: Option, other: Option) -> bool:
    ours, theirs = best.layout, other.layout
    if not other.is_credible:
        return False
    if theirs.grouping[0] == ours.grouping[0]:  # the same people, on other clips
        is_whole = theirs.clip in family.whole_clips(theirs.annotator) or theirs.looks == ours.looks
        is_nameless = ours.is_unnamed or (ours.clip == FILE and not family.batch.parts[1:])
        is_finer = is_nameless and theirs.clip in family.columns
        return is_finer or (is_whole and theirs.shared > ours.shared)
    if best.kind == "named" or not other.is_usual or len(theirs.people) < 2:
        return other.kind == "named" and other.rank == best.rank
    if best.sound == Sound.TITLED:
        return other.sound == Sound.TITLED and not theirs.is_unnamed
    if other.kind in ("tier", "clip") and other.sound == Sound.PERSONAL:
        are_names = other.kind == "tier" and all(name[0].isupper() for name in theirs.people)
        return are_names and ours.evidence == 0
    if other.kind == "hint" or other.sound > 0:
        return True
    if other.kind != "path" or best.kind == "hint" or ours.evidence > 0 or LIST in theirs.annotator:
        return False
    if theirs.clips > len(ours.people):  # a third thing that varies, as 01 does in park/a001_01
        return theirs.shared > 0.5 and best.sound == Sound.PERSONAL
    # The same layout the other way round: clips are known by their codes, and by their number.
    are_codes = not all(re.fullmatch(r"\d\d?|\D{2,}", name) for name in theirs.people)
    is_crowd = best.sound == Sound.PERSONAL and len(ours.people) > max(3, ours.clips)
    return not theirs.is_unnamed and (is_crowd or not are_codes)
