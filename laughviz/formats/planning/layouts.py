"""Who the annotators are and what a clip is: settled where the layout is plain, and else asked."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from laughviz.base.errors import LaughvizError
from laughviz.corpus.column import natural_key
from laughviz.formats.marks import Mapped
from laughviz.formats.names import SOLE_ANNOTATOR, Sound
from laughviz.formats.origins import FILE, POSITION, SHEET, described, group_codes, spelt
from laughviz.formats.planning import plainness
from laughviz.formats.planning.candidates import SINGLE, Family, Layout
from laughviz.formats.planning.draft import Draft
from laughviz.formats.planning.overlap import self_overlap
from laughviz.formats.planning.plainness import Option
from laughviz.formats.questions import Answer, Urgency
from laughviz.formats.rows import JSON, TABLE
from laughviz.formats.vocabulary import as_words

_ANSWERS = 8
_CLIP_COLUMN = re.compile(
    r"\b(?:id|trial|session|observation|stim\w*|name|subject|participant|dyad|item|song|track)\b"
    r"|id$"
)
_OTHERWISE = "Or say where they stand, as with --pattern '{annotator}/{clip}.eaf' or --field."


def settle_layouts(draft: Draft) -> None:
    rule = "single" if draft.is_predictions else draft.plan.annotator_from
    corrections = _corrections(draft)
    families = _families(draft, by_tiers=False)
    if rule != "auto" and not any(_by_rule(family, rule) for family in families):
        lacks = {"column": "no column or key names the annotator", "tier": "it has no tiers"}
        raise LaughvizError(
            f"{draft.subject(draft.groups)}: {lacks.get(rule, f'no name has a {rule}')}. "
            "Choose another rule with --annotator-from, or give --field annotator=NAME."
        )
    # Some people may be named by their tiers, and others by their files.
    mixed = [f for f in families if not f.tier and any(g.fields.get("tier") for g in f.groups)]
    if any(_tiers_may_be_people(draft, family, rule) for family in mixed):
        families = _families(draft, by_tiers=True)
    decided = {family: _decided(draft, family, rule) for family in families}
    has_people = any(layout or family.annotator for family, (_, layout) in decided.items())
    for family, (found, layout) in decided.items():
        layout = layout or _ask(draft, family, found, rule, has_people=has_people)
        _apply(draft, family, _with_clip_column(draft, family, layout))
    for group, role, origin in corrections:
        group.fields[role] = origin


def _corrections(draft: Draft) -> list[tuple[Mapped, str, str]]:
    """Take out the names typed for single files, which are laid out as their fellows are."""
    found = []
    for role, other in (("annotator", "clip"), ("clip", "annotator")):
        free = {other in group.fields for group in draft.groups if role not in group.fields}
        for group in draft.groups:
            is_typed = (
                group.fields.get(role, "").startswith("=") and other not in draft.given[group]
            )
            if is_typed and (other in group.fields) in free:
                found.append((group, role, group.fields.pop(role)))
                draft.given[group].remove(role)
    return found


def _families(draft: Draft, *, by_tiers: bool) -> list[Family]:
    alike: dict[object, list[Mapped]] = {}
    for group in draft.groups:
        roles = [(group.fields.get(r), r in draft.given[group]) for r in ("annotator", "clip")]
        keys = [name for name in group.batch.columns if name.startswith("key:")]
        shape = group.batch.has_sheets, group.first.is_ours, by_tiers and group.fields.get("tier")
        alike.setdefault((*roles, *keys, shape), []).append(group)
    families = [Family(groups, draft.given[groups[0]]) for groups in alike.values()]
    clips = {}
    for family in families if families[1:] else ():
        pieces = [FILE, f"{FILE}:but-last", f"{FILE}:but-first", "path:folder", *family.inner]
        origins = [family.usual_clip(family.annotator or SINGLE), family.media]
        origins += pieces if family.clip is None else []
        clips[family] = {key for origin in origins for key in family.clip_keys(origin).present()}
    listed = {key for family in clips for key in family.clip_keys(family.clip or "").present()}
    for family in clips:
        others = {key for other, own in clips.items() if other is not family for key in own}
        family.meet(others, min(listed) if len(listed) == 1 else "")
    return families


def _tiers_may_be_people(draft: Draft, family: Family, rule: str) -> bool:
    found, layout = _decided(draft, family, rule)
    return rule == "tier" or not (layout or any(o.sound and not o.layout.is_unnamed for o in found))


def _by_rule(family: Family, rule: str) -> list[str]:
    """The origins that a rule of --annotator-from stands for here, unless one is mapped."""
    if "annotator" in family.given:
        return [family.annotator or ""]
    if rule in ("suffix", "prefix"):
        which = "last" if rule == "suffix" else "first"
        wholes = filter(None, (FILE, family.clip, *family.inner[-1:]))
        return [f"{w}:{which}" for w in wholes if family.batch.names(f"{w}:but-{which}").present()]
    hinted = [name for name in family.hinted if family.batch.names(name).present()[1:]]
    origins: dict[str, Sequence[str | None]] = {
        "column": [family.annotator],
        "tier": [*hinted, family.tier]
        if family.tier
        else [SHEET] * bool(family.groups[0].first.part),
        "folder": [*family.folders, *(f"path:{n + 1}" for n in range(family.depth))]
        or ["path:folder"],
        "file": [FILE],
        "position": [POSITION],
        "single": [SINGLE],
    }
    return [origin for origin in origins.get(rule, []) if origin]


def _decided(draft: Draft, family: Family, rule: str) -> tuple[list[Option], Layout | None]:
    """The layouts that could be meant, and the one to take if no question is needed."""
    ruled, named = _by_rule(family, rule), family.named()
    stated, is_lone = ruled or ([named] if named else []), len(family.batch.parts) == 1
    names = family.batch.names(stated[0]).present() if stated else []
    is_ours = (
        family.groups[0].first.is_ours and not ruled and (is_lone or names != [SOLE_ANNOTATOR])
    )
    if is_ours or stated[:1] in ([SINGLE], [POSITION]) or family.given >= {"annotator", "clip"}:
        return [], family.layout(stated[0])
    # With a project or a corpus file for each annotator, all of them may have the same name.
    if ruled or names[1:] or (names and is_lone and family.others):
        found = plainness.options(family, [(origin, "named") for origin in stated])
    else:
        found = plainness.options(family, family.places())
    layout = plainness.plain_layout(family, found)
    # One list of clips beside a table of several people's is as likely to be a summary of it.
    if layout and family.clip and not stated and len(layout.people) == 1:
        has_named = any(
            group.fields.get("annotator") in group.batch.columns for group in draft.groups
        )
        is_summary = has_named and layout.sound < Sound.CODED and not layout.people[0].istitle()
        layout = None if is_summary else layout
    return found, layout


def _ask(
    draft: Draft, family: Family, found: list[Option], rule: str, *, has_people: bool
) -> Layout:
    """Ask if need be, and return the layout to go on with."""
    origin = next(iter(_by_rule(family, rule)), None) or family.named()
    if not origin and not found:  # names such as A1 need no clip in common
        own = (family.layout(place) for place, kind in family.places() if kind in ("path", "hint"))
        origin = next(
            (o.annotator for o in own if o.sound >= Sound.CODED and not o.is_unnamed), None
        )
    unasked = family.layout(origin or SINGLE)
    if origin == family.named() and rule == "auto" and not unasked.shared and unasked.people[1:]:
        found = found + plainness.options(family, (p for p in family.places() if p[1] == "column"))
    likely = list(filter(plainness.could_be_people, found))
    is_stacked = not origin and _has_stacked_marks(draft, family, unasked)
    has_company = len(family.groups) < len(draft.groups)
    is_joined = has_company and (
        bool(likely) or (not origin and (has_people or unasked.shared > 0))
    )
    if not (likely or is_stacked or is_joined):
        return unasked
    is_personal = any(o.sound and o.layout.clip not in family.columns for o in likely)
    is_personal |= any(
        o.kind == "path" and o.layout.clips > 1 and o.layout.shared > 0.9 for o in likely
    )
    is_open = is_joined or any(plainness.is_convincing(family, option) for option in found)
    urgency = Urgency.ALWAYS if is_open else Urgency.TO_OPEN if is_personal else Urgency.TO_MEASURE
    shown = [option.layout for option in likely[:_ANSWERS]]
    shown += [option.layout for option in found if option not in likely][: 4 - min(len(shown), 3)]
    shown = shown or [family.layout(FILE)] * is_joined
    clips = [unasked.clip, *_clip_columns(family)[:2]] if is_stacked else []
    by_position = [family.layout(POSITION, clip) for clip in clips]
    shown = [*shown, *by_position] if likely else [*by_position, *shown]
    answers = [_answer(draft, family, layout, rule) for layout in dict.fromkeys([*shown, unasked])]
    answers += [draft.leaving_out(family.groups)] if has_company else []
    problem = f"{draft.subject(family.groups)}: who are the annotators, and what is a clip?"
    draft.ask("annotators", problem, answers, otherwise=_OTHERWISE, urgency=urgency)
    return shown[0] if is_open and likely else unasked


def _has_stacked_marks(draft: Draft, family: Family, layout: Layout) -> bool:
    """Whether one person would have marked the same thing over and over."""
    start, end = np.concatenate([group.times(draft.plan) for group in family.groups], axis=1)
    kinds = [family.batch.names(family.common(r) or "").codes for r in ("label", "tier", "subject")]
    return self_overlap(group_codes(family.clip_keys(layout.clip).codes, *kinds), start, end) > 0.3


def _answer(draft: Draft, family: Family, layout: Layout, rule: str) -> Answer:
    """It is chosen by --annotator-from where a rule comes to the same, and else by --field."""
    who = "One person made all the marks" if layout.annotator == SINGLE else ""
    meaning = who or f"The annotator is {described(layout.annotator)}"
    meaning += f", and the clip is {described(layout.clip)}"
    is_free = rule == "auto" and len(family.groups) == len(draft.groups)
    for each in ("single", "position", "tier", "file", "folder", "suffix", "prefix") * is_free:
        is_its = layout.annotator in _by_rule(family, each) and "annotator" not in family.given
        if is_its and _decided(draft, family, each)[1] == layout:
            return Answer(meaning, {"annotator_from": each})
    fields = {"annotator": layout.annotator, "clip": layout.clip}
    if (
        layout.clips == 1
        and layout.clip == family.usual_clip(layout.annotator)
        and _clip_columns(family)
    ):
        del fields["clip"]  # it has a question of its own
    return Answer(meaning, {"fields": draft.fields_option(family.groups, fields)})


def _clip_columns(family: Family) -> list[str]:
    """Those named like a clip's, and with no header those before the times."""
    first = family.groups[0].first
    if "clip" in family.given or first.is_ours or first.format not in (TABLE, JSON):
        return []
    leading = takewhile(lambda name: name != family.common("start"), family.batch.columns)
    numbered = set(filter(str.isdecimal, leading))
    return [n for n in family.columns if n in numbered or _CLIP_COLUMN.search(as_words(n))]


def _with_clip_column(draft: Draft, family: Family, layout: Layout) -> Layout:
    """Files that come to one clip may list several, in a column that we do not know by name."""
    is_open = layout.clips == 1 and family.clip is None and not draft.is_predictions
    columns = (
        [name for name in _clip_columns(family) if name != layout.annotator] if is_open else []
    )
    if not columns:
        return layout
    answers = [
        Answer(
            f"The clip is {described(clip)}",
            {"fields": draft.fields_option(family.groups, {"clip": clip})},
        )
        for clip in (*columns[:4], layout.clip)
    ]
    draft.ask("clips", f"{draft.subject(family.groups)}: is it one clip, or several?", answers)
    return family.layout(layout.annotator, columns[0])


def _apply(draft: Draft, family: Family, layout: Layout) -> None:
    whole = layout.annotator.removesuffix(":but-repeat")
    round = family.round or (f"{whole}:repeat" if whole != layout.annotator else None)
    for group in family.groups:
        for role, origin in (("annotator", layout.annotator), ("clip", layout.clip)):
            group.fields[role] = spelt(origin, group.batch.columns) or ""
        group.fields |= {"round": round} if round and "round" not in draft.given[group] else {}
    draft.assume(leave_out=[name for name in layout.nobody if name not in draft.plan.people])
    files, people = family.batch.parts, sorted(layout.people, key=natural_key)
    if layout.annotator == SINGLE and files[1:] and not draft.is_predictions:
        names = (rows.file.brief for rows in files[:3])
        draft.report.note("Files read as one annotator's work", *names, count=len(files))
    elif layout.annotator not in (family.annotator, SINGLE):
        what = f"Annotators named after {described(layout.annotator)}"
        draft.report.note(what, *people[:3], count=len(people))
