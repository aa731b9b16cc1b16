"""Who the annotators are and what a clip is: settled where the layout is plain, and else asked.

A layout is plain when one place holds names that sound like annotators', they share clips, and no
other place could name the annotators as well.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from laughviz.base.errors import LaughvizError
from laughviz.corpus.column import natural_key
from laughviz.formats.marks import Mapped
from laughviz.formats.names import Sound, layer_kind, sounds_like_annotator, sounds_like_clip
from laughviz.formats.origins import FILE, POSITION, SHEET, group_codes
from laughviz.formats.planning.candidates import SINGLE, Family, Layout
from laughviz.formats.planning.draft import Draft
from laughviz.formats.planning.overlap import is_attribute, self_overlap
from laughviz.formats.questions import Answer, Urgency
from laughviz.formats.vocabulary import as_words

_ANSWERS = 8
_PERSON_COLUMN = re.compile(
    r"\b(?:experimenter|scorer|marker|author|initials?|expert|who|by|ra|analyst|assessor|evaluator"
    r"|researcher|operator|owner|creator|person|name|student|tagger|screener|source file)\b"
)
_SUBJECT_COLUMN = re.compile(r"\b(?:participant|speaker|subject|animal|child|actor|channel)")
_CLIP_COLUMN = re.compile(
    r"\b(?:id|trial|session|observation|stim\w*|name|subject|participant|dyad|item|song|track|1)\b"
)
_PLACES = {
    FILE: "the file's name",
    SHEET: "the sheet",
    "path:folder": "the file's folder",
    "": "the same for all",
}
_PIECES = {
    "last": "the last word of",
    "first": "the first word of",
    "first2": "the first two words of",
    "extra": "what is added to",
    "ending": "the closing letters of",
    "number": "the number in",
    "name": "the file named in",
}


@dataclass(frozen=True)
class _Option:
    layout: Layout
    kind: str  # of the place that names the annotator: see `Family.annotators`
    is_usual: bool  # its clip is the one that would be taken unasked

    @property
    def rank(self) -> tuple[object, ...]:
        layout = self.layout
        sound = layout.sound if self.kind not in ("column", "label") or layout.sound > 1 else 0
        return (
            layout.is_contradicted,
            -sound,
            layout.is_unnamed,
            -round(layout.shared, 1),
            not self.is_usual,
        )


def settle_layouts(draft: Draft) -> None:
    rule = "single" if draft.is_predictions else draft.plan.annotator_from
    families = _families(draft, draft.groups)
    if rule != "auto" and not any(_by_rule(family, rule) for family in families):
        lacks = {"column": "no column or key names the annotator", "tier": "it has no tiers"}
        raise LaughvizError(
            f"{draft.subject(draft.groups)}: {lacks.get(rule, f'no name has a {rule}')}. "
            "Choose another rule with --annotator-from, or give --field annotator=NAME."
        )
    _introduce(families)
    for family in families:
        tiered = [
            [g for g in family.groups if bool(g.fields.get("tier")) == side] for side in (1, 0)
        ]
        if all(tiered) and not _decided(draft, family, rule, len(families) > 1)[1]:
            families.remove(family)
            families += [Family(groups, family.given) for groups in tiered]
            _introduce(families)
            break
    for family in families:
        _settle(draft, family, rule, has_company=len(families) > 1)


def _families(draft: Draft, groups: list[Mapped]) -> list[Family]:
    alike: dict[object, list[Mapped]] = {}
    for group in groups:
        given = frozenset(draft.given[group] & {"annotator", "clip"})
        parts, fields = group.batch.parts, group.fields
        has_sheets = len({rows.file for rows in parts}) < len(parts)
        keys = tuple(name for name in group.batch.columns if name.startswith("key:"))
        key = (
            given,
            fields.get("annotator"),
            fields.get("clip"),
            has_sheets,
            keys,
            group.first.is_ours,
        )
        alike.setdefault(key, []).append(group)
    return [Family(own, draft.given[own[0]] & {"annotator", "clip"}) for own in alike.values()]


def _introduce(families: list[Family]) -> None:
    """Tell each family the clips that the others have, or might."""
    if len(families) < 2:
        return
    clips = {}
    for family in families:
        whole = [family.usual_clip(family.annotator or SINGLE), family.media or ""]
        pieces = [f"{FILE}:but-last", f"{FILE}:but-first", "path:folder", *family.inner]
        origins = whole + pieces * (family.clip is None)
        clips[family] = {key for origin in origins for key in family.clip_keys(origin).present()}
    for family in families:
        others = [other for other in families if other is not family]
        family.others = set().union(*(clips[other] for other in others))
        named = {key for o in others if o.clip for key in o.clip_keys(o.clip).present()}
        family.only_other = named.pop() if len(named) == 1 else None
        family.forget()


def _by_rule(family: Family, rule: str) -> list[str]:
    """The origins that a rule of --annotator-from stands for here."""
    if "annotator" in family.given:
        return [family.annotator or ""]
    if rule in ("suffix", "prefix"):
        which = "last" if rule == "suffix" else "first"
        wholes = filter(None, (FILE, family.clip, *family.inner[-1:]))
        return [f"{w}:{which}" for w in wholes if family.batch.names(f"{w}:but-{which}").present()]
    if rule == "folder":
        levels = [o for o, kind in family.annotators() if kind == "folder" and o.count(":") == 1]
        return levels or ["path:folder"]
    hinted = [name for name in family.hinted if len(family.batch.names(name).present()) > 1]
    sheets = [SHEET] * any(rows.part for rows in family.batch.parts)
    tiers = [*hinted, family.tier] if family.tier else sheets
    origins = {
        "column": [family.annotator],
        "tier": tiers,
        "file": [FILE],
        "position": [POSITION],
        "single": [SINGLE],
    }
    return list(filter(None, origins.get(rule, [])))


def _options(family: Family, origins: Iterable[tuple[str, str]]) -> list[_Option]:
    """The layouts in which annotators share clips, the likeliest first."""
    found = []
    for origin, kind in origins:
        usual = family.layout(origin)
        if len(usual.people) < (1 if family.others else 2) or len(usual.people) > 5000:
            continue
        found.append(_Option(usual, kind, True))
        is_likely = kind in ("named", "folder", "file", "clip") or usual.sound
        is_doubtful = (
            usual.shared < (0.5 if kind == "named" else 1)
            or usual.is_unnamed
            or len(usual.clips) == 1
        )
        for clip in (
            dict.fromkeys(family.other_clips(origin))
            if is_likely and (is_doubtful or family.inner and family.clip is None)
            else ()
        ):
            other = family.layout(origin, clip)
            is_whole = clip in (family.media, FILE, family.usual_clip(origin, inner=False))
            is_finer = len(usual.clips) == 1 < len(other.clips)
            # A choice that runs one person's clips together is no way to find the shared ones.
            keeps_apart = other.looks >= usual.looks * 0.9 or (is_whole and len(other.clips) > 1)
            if (
                keeps_apart
                and (other.shared > usual.shared or is_finer or is_whole and family.inner)
                and not other.is_unnamed
            ):
                found.append(_Option(other, kind, False))
    distinct: dict[object, _Option] = {}
    for option in sorted(found, key=lambda option: option.rank):
        if option.layout.shared:
            distinct.setdefault(option.layout.partition, option)
    return list(distinct.values())


def _is_convincing(family: Family, option: _Option) -> bool:
    """Whether these names, where they stand, are annotators' unless something speaks against it."""
    layout, kind = option.layout, option.kind
    if kind == "named" or layout.is_contradicted:
        return not layout.is_contradicted or kind == "named"
    if layout.annotator.endswith((":extra", ":ending")) or "word" in layout.annotator:
        return False
    if kind in ("tier", "clip", "column", "key", "label"):
        is_subjects = (
            _SUBJECT_COLUMN.search(as_words(layout.annotator))
            or re.search("(?i)listener|user", " ".join(layout.people))
            and kind == "tier"
        )
        return layout.sound >= Sound.CODED + (kind == "label") and not is_subjects
    is_keyed = layout.annotator.startswith("key:") and family.clip is not None
    if (
        is_keyed
        and not any(map(layer_kind, layout.people))
        and all(map(str.isdecimal, layout.people))
    ):
        return True
    is_of_one_clip = layout.is_confirmed or sounds_like_clip(family.batch.paths.home)
    is_named = not layout.is_unnamed or (
        len(layout.clips) == 1 and (is_of_one_clip or family.batch.names(layout.clip).present())
    )
    if layout.annotator.startswith("key:") and layout.clip == FILE and len(layout.clips) == 1:
        is_named = False
    return layout.sound >= (
        Sound.PERSONAL if is_named or layout.annotator in family.hinted else Sound.CODED
    )


def _is_rival(family: Family, best: _Option, other: _Option) -> bool:
    ours, theirs = best.layout, other.layout
    if theirs.is_contradicted:
        return False
    if (
        family.people(theirs.annotator).codes.tobytes()
        == family.people(ours.annotator).codes.tobytes()
    ):
        is_column = theirs.clip in family.columns
        if is_column and theirs.shared <= ours.shared:
            return len(ours.clips) == 1 and bool(_CLIP_COLUMN.search(as_words(theirs.clip)))
        return (
            theirs.shared > ours.shared
            and theirs.looks == ours.looks
            or theirs.shared > ours.shared
            and theirs.clip in (FILE, family.media)
        )
    if best.kind == "named" or ours.sound == Sound.TITLED:
        return theirs.sound == Sound.TITLED and best.kind != "named"
    if not other.is_usual or len(theirs.people) < 2:
        return False
    if other.kind in ("column", "label"):
        return theirs.sound > Sound.PERSONAL or bool(
            theirs.sound
            and other.kind == "column"
            and _PERSON_COLUMN.search(as_words(theirs.annotator))
        )
    if other.kind in ("tier", "clip"):
        return theirs.sound > Sound.PERSONAL or bool(
            theirs.sound
            and other.kind == "tier"
            and not ours.is_confirmed
            and all(n[:1].isupper() for n in theirs.people)
        )
    if theirs.sound:
        return theirs.sound >= ours.sound or theirs.annotator.endswith(":extra")
    # Numbers or letters that every clip comes with, as in scene/a001_01, may be the annotators.
    is_terse = all(re.fullmatch(r"\d{1,3}|[^\W\d]{1,3}", name) for name in theirs.people)
    is_crossed = theirs.shared > 0.9 and len(theirs.clips) > len(ours.people)
    is_end = not re.search(r"word\d$", theirs.annotator)
    return (
        is_terse
        and is_crossed
        and is_end
        and ours.sound == Sound.PERSONAL
        and not ours.is_confirmed
    )


def _could_be_people(family: Family, option: _Option) -> bool:
    """Whether it is worth asking about, where the files otherwise come to one annotator."""
    layout = option.layout
    if layout.is_contradicted or layout.sound >= Sound.CODED:
        return not layout.is_contradicted
    is_other = all(layer_kind(name) or sounds_like_clip(name) for name in layout.people)
    is_column = option.kind == "column" and is_attribute(layout.annotator)
    is_piece = (
        option.kind in ("tier", "clip")
        and ":" in layout.annotator
        and not layout.sound
        and len(layout.people) > 10
    )
    return not (is_other or is_column or is_piece or option.kind == "label")


def _decided(
    draft: Draft, family: Family, rule: str, has_company: bool
) -> tuple[list[_Option], Layout | None]:
    """The layouts that could be meant, and the one to take if no question is needed."""
    ruled = _by_rule(family, rule)
    stated = ruled or ([family.annotator] if family.annotator else [])
    if stated and (
        family.batch.parts[0].is_ours
        and not ruled
        or stated[0] in (SINGLE, POSITION)
        or family.given >= {"annotator", "clip"}
    ):
        if (
            family.batch.names(stated[0]).present() != ["annotator"]
            or ruled
            or len(family.batch.parts) == 1
        ):
            return [], family.layout(stated[0])
    # With a project or a corpus file for each annotator, all of them may have the same name.
    if stated and (
        ruled
        or len(family.layout(stated[0]).people) > 1
        or has_company
        and len(family.batch.parts) == 1
    ):
        options = _options(family, [(origin, "named") for origin in stated])
    else:
        options = _options(family, family.annotators())
    convincing = [
        o
        for o in options
        if _is_convincing(family, o) and (o.is_usual or o.layout.clip == family.media)
    ]
    if not convincing:
        return options, None
    best = convincing[0]
    if len(stated) > 1 and ruled:  # a rule such as "folder" may fit several places
        is_tied = any(o.rank == best.rank for o in convincing[1:])
        return options, None if is_tied else best.layout
    is_stray = (
        len(best.layout.people) == 1
        and best.kind != "named"
        and best.layout.sound < Sound.CODED
        and (
            best.layout.annotator not in (FILE, *family.folders, f"{FILE}:last")
            or not best.layout.people[0].istitle()
            and any(
                "annotator" in g.first.roles or g.fields.get("annotator") in g.batch.columns
                for g in draft.groups
                if g not in family.groups
            )
        )
    )
    is_plain = not is_stray and not any(
        _is_rival(family, best, o) for o in options if o is not best
    )
    return options, best.layout if is_plain else None


def _settle(draft: Draft, family: Family, rule: str, *, has_company: bool) -> None:
    options, layout = _decided(draft, family, rule, has_company)
    if layout is None:
        layout = _ask(draft, family, options, rule, has_company=has_company)
    fields = {"annotator": layout.annotator, "clip": layout.clip}
    fields |= {"round": family.round} if family.round else {}
    repeats = (
        family.batch.names(f"{layout.annotator}:repeat").present()
        if layout.annotator != SINGLE
        else []
    )
    if repeats and not family.batch.parts[0].is_ours and "annotator" not in family.given:
        firsts = set(family.batch.names(f"{layout.annotator}:but-repeat").present())
        is_worded = not any(map(str.isdecimal, repeats)) or all(map(sounds_like_annotator, firsts))
        if firsts <= set(layout.people) and is_worded:
            fields |= {
                "annotator": f"{layout.annotator}:but-repeat",
                "round": f"{layout.annotator}:repeat",
            }
    for group in family.groups:
        group.fields |= {
            role: origin
            for role, origin in fields.items()
            if role != "round" or "round" not in draft.given[group]
        }
    draft.assume(leave_out=[name for name in layout.nobody if name not in draft.plan.people])
    people = sorted(layout.people, key=natural_key)
    if layout.annotator == SINGLE and len(family.batch.parts) > 1 and not draft.is_predictions:
        files = [rows.file.brief for rows in family.batch.parts]
        draft.report.note("Files read as one annotator's work", *files[:3], count=len(files))
    elif layout.annotator not in (family.annotator, SINGLE):
        draft.report.note(
            f"Annotators named after {described(layout.annotator)}", *people[:3], count=len(people)
        )


def _ask(
    draft: Draft, family: Family, options: list[_Option], rule: str, *, has_company: bool
) -> Layout:
    """Ask if need be, and return the layout to go on with."""
    ruled = _by_rule(family, rule)
    origin = next(iter(ruled), None) or family.annotator
    if origin is None and not options:  # names such as A1 need no clip in common
        named = (
            family.layout(o)
            for o, kind in family.annotators()
            if kind in ("folder", "file", "inner")
        )
        origin = next(
            (
                own.annotator
                for own in named
                if own.sound >= Sound.CODED and own.people[1:] and not own.is_unnamed
            ),
            None,
        )
    unasked = family.layout(origin or SINGLE)
    if len(unasked.people) > 1 and not unasked.shared and not ruled:
        options += _options(family, (pair for pair in family.annotators() if pair[1] == "column"))
    likely = [o for o in options if _could_be_people(family, o) or o.kind == "named"]
    is_doubled = not origin and _has_stacked_marks(draft, family, unasked)
    is_joined = has_company and (unasked.shared > 0 or bool(likely))
    if not (likely or is_doubled or is_joined) or (origin and not options):
        return unasked
    has_rivals = any(_is_convincing(family, o) and o.is_usual for o in options)
    is_personal = any(
        o.layout.sound and o.kind not in ("column", "label") or o.layout.sound > 1 for o in likely
    )
    urgency = Urgency.ALWAYS if has_rivals or is_joined else Urgency(int(is_personal))
    shown = [
        o.layout for o in [*likely, *(o for o in options if o not in likely and o.layout.sound > 1)]
    ][:_ANSWERS]
    if is_doubled:
        clips = [
            unasked.clip,
            *(c for c in family.columns if _CLIP_COLUMN.search(as_words(c)) and not family.given),
        ]
        shown += [family.layout(POSITION, clip) for clip in clips[:3]]
    answers = [
        _answer(draft, family, layout, rule)
        for layout in [*shown, *[unasked] * (unasked not in shown)]
    ]
    draft.ask(
        "annotators",
        f"{draft.subject(family.groups)}: who are the annotators, and what is a clip?",
        answers + [draft.leaving_out(family.groups)] * has_company,
        otherwise="Or say where they stand, with --pattern '{annotator}/{clip}.eaf' or --field ROLE=NAME.",
        urgency=urgency,
    )
    return shown[0] if urgency == Urgency.ALWAYS and shown else unasked


def _has_stacked_marks(draft: Draft, family: Family, layout: Layout) -> bool:
    """Whether one person would have marked the same thing over and over."""
    start, end = (
        np.concatenate([g.seconds(role, draft.plan) for g in family.groups])
        for role in ("start", "end")
    )
    kinds = [
        family.batch.names(family.common(role) or "").codes for role in ("label", "tier", "subject")
    ]
    return self_overlap(group_codes(family.clip_keys(layout.clip).codes, *kinds), start, end) > 0.3


def _answer(draft: Draft, family: Family, layout: Layout, rule: str) -> Answer:
    who = {
        SINGLE: "One person made all the marks",
        POSITION: "The first, second… mark of a clip are different people's",
    }
    meaning = who.get(layout.annotator, f"The annotator is {described(layout.annotator)}")
    meaning += f", and the clip is {described(layout.clip)}"
    rules = ("single", "position", "tier", "file", "folder", "suffix", "prefix")
    is_alone = len(family.groups) == len(draft.groups) and rule == "auto" and not family.given
    for each in rules if is_alone else ():
        if (
            layout.annotator in _by_rule(family, each)
            and _decided(draft, family, each, False)[1] == layout
        ):
            return Answer(meaning, {"annotator_from": each})
    fields = {"annotator": layout.annotator, "clip": layout.clip}
    return Answer(meaning, {"fields": draft.fields_option(family.groups, fields)})


def described(origin: str) -> str:
    """
    >>> described("path:file:but-last"), described("path:2+Trial")
    ("the rest of the file's name", "folder 2 of the path with 'Trial'")
    """
    base, _, which = origin.rpartition(":")
    if "+" in origin:
        return " with ".join(map(described, origin.split("+")))
    if origin in _PLACES:
        return _PLACES[origin]
    if base == "path":
        up = which.removeprefix("folder")
        return (
            f"folder {which} of the path"
            if which.isdecimal()
            else f"the folder {up} above the file"
            if up.isdecimal()
            else f"the path's {which}"
        )
    if which.startswith(("but-", "word")) or which in _PIECES:
        return f"{_PIECES.get(which, 'the rest of' if '-' in which else f'word {which[4:]} of')} {described(base)}"
    return repr(origin.removeprefix("="))
