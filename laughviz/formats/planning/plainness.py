"""Whether a layout is plain enough to be read with no question.

It is when one place holds names that sound like annotators', they share clips, and no other place
could name the annotators as well.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from laughviz.formats.names import Sound, is_participant, is_thing, layer_kind, sounds_like_clip
from laughviz.formats.origins import FILE, LIST
from laughviz.formats.planning.candidates import Family, Layout
from laughviz.formats.planning.overlap import is_attribute
from laughviz.formats.vocabulary import as_words

_PERSON_COLUMN = re.compile(
    r"\b(?:experimenter|scorer|marker|author|initials?|expert|who|by|ra|analyst|assessor|evaluator"
    r"|researcher|operator|owner|creator|person|name|student|tagger|screener)\b"
)
_ODD_PIECE = re.compile(r":(?:extra|ending|word\d)$")
_MOST_ANNOTATORS = 5000


@dataclass(frozen=True)
class Option:
    layout: Layout
    kind: str  # of the place that names the annotator: "named", or as in `Family.places`
    is_usual: bool  # its clip is the one that would be taken unasked

    @property
    def sound(self) -> Sound:
        """Words in a column are more often labels than names, unless its heading says otherwise."""
        sound, heading = self.layout.sound, as_words(self.layout.annotator)
        is_words = self.kind in ("column", "label") and sound == Sound.PERSONAL
        return Sound.OTHER if is_words and not _PERSON_COLUMN.search(heading) else sound

    @property
    def rank(self) -> tuple[float, ...]:
        own = self.layout
        return own.evidence < 0, -self.sound, own.is_unnamed, -round(own.shared, 1), -self.is_usual


def options(family: Family, places: Iterable[tuple[str, str]]) -> list[Option]:
    """The layouts in which annotators share clips, the likeliest first."""
    found = []
    for origin, kind in places:
        usual = family.layout(origin)
        if not (1 if family.others else 2) <= len(usual.people) <= _MOST_ANNOTATORS:
            continue
        found.append(Option(usual, kind, is_usual=True))
        is_likely = kind in ("named", "path", "clip") or usual.sound
        has_keys = family.clip is None and bool(family.inner)
        is_doubtful = usual.shared < (0.5 if kind == "named" else 1) or usual.is_unnamed or has_keys
        if "clip" in family.given or not (is_likely and is_doubtful):
            continue
        for other in (family.layout(origin, clip) for clip in family.other_clips(origin)):
            is_whole = other.clip in family.whole_clips(origin)
            # A choice that runs one person's clips together is no way to find the shared ones.
            keeps_apart = other.looks >= usual.looks * 0.9 or (is_whole and other.clips > 1)
            is_better = other.shared > usual.shared or (is_whole and has_keys)
            if keeps_apart and is_better and not other.is_unnamed:
                found.append(
                    Option(
                        other,
                        kind,
                        is_usual=other.clip == family.media
                        and not family.clip
                        and not usual.shared,
                    )
                )
    distinct: dict[object, Option] = {}
    for option in sorted(found, key=lambda option: option.rank):
        if option.layout.shared:
            distinct.setdefault(option.layout.grouping, option)
    return list(distinct.values())


def plain_layout(family: Family, found: list[Option]) -> Layout | None:
    best = next((option for option in found if is_convincing(family, option)), None)
    if best is None or any(_is_rival(family, best, other) for other in found if other is not best):
        return None
    return best.layout


def is_convincing(family: Family, option: Option) -> bool:
    """Whether these names, where they stand, are annotators' unless something speaks against it."""
    layout, kind = option.layout, option.kind
    if not option.is_usual or kind == "named":
        return option.is_usual
    if layout.evidence < 0 or _ODD_PIECE.search(layout.annotator):
        return False
    if kind == "hint":
        return not any(map(is_thing, layout.people))
    if kind != "path":
        is_subjects = is_participant(layout.annotator) or any(map(is_participant, layout.people))
        return (
            layout.sound >= (Sound.TITLED if kind == "label" else Sound.CODED) and not is_subjects
        )
    # ana.txt and ben.txt could as well be two clips, unless something shows them to be of one.
    is_keys_alone = (
        layout.annotator.startswith("key:") and layout.clip == FILE and layout.clips == 1
    )
    is_bare = is_keys_alone or (
        layout.is_unnamed and not (layout.clips == 1 and layout.evidence > 0)
    )
    return layout.sound >= (Sound.CODED if is_bare else Sound.PERSONAL)


def _is_rival(family: Family, best: Option, other: Option) -> bool:
    ours, theirs = best.layout, other.layout
    if theirs.evidence < 0 or (theirs.is_unnamed and not ours.is_unnamed):
        return False
    if theirs.grouping[0] == ours.grouping[0]:  # the same people, on other clips
        is_whole = theirs.clip in family.whole_clips(theirs.annotator)
        return theirs.shared > ours.shared and (is_whole or theirs.looks == ours.looks)
    if best.kind == "named" or not other.is_usual:
        return other.kind == "named" and other.rank == best.rank
    if ours.sound == Sound.TITLED or len(theirs.people) < 2:
        return other.sound == Sound.TITLED and len(theirs.people) > 1
    if other.kind in ("tier", "clip") and other.sound == Sound.PERSONAL:
        are_names = other.kind == "tier" and all(name[0].isupper() for name in theirs.people)
        return are_names and ours.evidence == 0
    if other.kind == "hint" or other.sound:
        is_weaker = other.kind == "path" and other.sound < ours.sound
        return not is_weaker or theirs.annotator.endswith(":extra")
    # Numbers or letters that every clip comes with, as in scene/a001_01, may be the annotators.
    is_terse = all(re.fullmatch(r"\d{1,3}|[^\W\d]{1,3}", name) for name in theirs.people)
    is_crossed = other.kind == "path" and theirs.shared > 0.9 and theirs.clips > len(ours.people)
    is_sure = ours.sound > Sound.PERSONAL or ours.evidence > 0 or best.kind == "hint"
    return (
        is_terse and is_crossed and not is_sure and not re.search(f"word|{LIST}", theirs.annotator)
    )


def could_be_people(option: Option) -> bool:
    """Whether it is worth asking about, where the files otherwise come to one annotator a clip."""
    layout = option.layout
    if option.kind == "named" or option.sound >= Sound.CODED:
        return layout.evidence >= 0 or option.kind == "named"
    is_other = all(layer_kind(name) or sounds_like_clip(name) for name in layout.people)
    is_described = option.kind == "label" or (
        option.kind == "column" and is_attribute(layout.annotator)
    )
    is_numbering = option.kind == "clip" and not layout.sound and len(layout.people) > 10
    return not (layout.evidence < 0 or is_other or is_described or is_numbering)
