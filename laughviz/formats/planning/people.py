"""Which names are not people's, who saw which clips, and rows that cannot be used."""

import numpy as np

from laughviz.base import wording
from laughviz.base.arrays import count_by
from laughviz.base.errors import LaughvizError
from laughviz.formats.assemble import references
from laughviz.formats.marks import Mapped, MarkRows
from laughviz.formats.names import (
    clip_key,
    is_derived,
    is_machine,
    is_pooled,
    is_reference,
    person_key,
    sounds_like_annotator,
)
from laughviz.formats.origins import POSITION, first_rows
from laughviz.formats.planning.draft import Draft
from laughviz.formats.questions import Answer

_ROWS_SHOWN = 200


def is_doubtful(name: str) -> bool:
    return (is_derived(name) or is_machine(name) or is_reference(name)) and "@" not in name


def settle_references(draft: Draft, rows: MarkRows) -> None:
    """A consensus agrees with those it was made of, so as an annotator it inflates agreement."""
    plan = draft.plan
    names = rows.annotator.take(rows.is_look).present()
    known = set(map(person_key, names))
    for name in (name for name in plan.references if person_key(name) not in known):
        draft.report.note("Names of references that no file has", name)
    settled = set(map(person_key, (*plan.references, *plan.people)))
    is_open = rows.is_look & ~references(rows)
    counted = rows.annotator.take(is_open).present()
    theirs = set(rows.annotator.take(is_open & ~rows.is_ours).present())
    # Only a localizer gives scores, where the other files have none.
    has_score = rows.names("score").where(bool) & rows.by_group(
        lambda g: g.fields["annotator"].startswith("path:")
    )
    scored = set(rows.annotator.take(has_score).present())
    doubtful = [
        n for n in counted if is_doubtful(n) or (n in scored and len(scored) * 2 < len(counted))
    ]
    people = [name for name in counted if name not in doubtful]
    coded = [name for name in people if sounds_like_annotator(name)]
    odd = [name for name in people if name not in coded and name in theirs]
    doubtful += odd if len(coded) > 1 and len(coded) >= 2 * len(odd) else []
    for name in (name for name in doubtful if person_key(name) not in settled and counted[1:]):
        is_plain = is_pooled(name) or (is_reference(name) and len(coded) == len(people))
        if not (is_plain and len(people) > 1 and name in theirs):
            place = rows.batch.place(np.flatnonzero(rows.annotator.where(name.__eq__))[0])
            draft.ask(
                "references",
                f"{place}: is {name!r} a person? A consensus, a gold standard or a localizer must "
                "not count as one.",
                [
                    Answer(f"{name} is a reference, kept but not counted", {"references": [name]}),
                    Answer(f"Leave out {name}", {"leave_out": [name]}),
                    Answer(f"{name} is a person", {"people": [name]}),
                ],
            )
        if len(people) > 1:
            draft.assume(references=[name])
            rows.plan = draft.plan


def ask_about_missing(draft: Draft, rows: MarkRows) -> None:
    """A table of marks alone cannot tell a clip that somebody never saw from one with no marks."""

    def lists_marks(group: Mapped) -> bool:
        origins = [group.fields[role] for role in ("clip", "annotator")]
        is_listed = any(
            not origin.startswith(("path:", "=", "key:")) and origin for origin in origins
        )
        is_by_media = (
            origins[0] == group.fields.get("media")
            and origins[1].startswith("path:")
            and not group.first.roles.get("clip")
        )
        return (
            is_listed
            and not is_by_media
            and origins[1] != POSITION
            and not group.first.is_complete
            and not (
                group.first.roles.get("tier")
                and not group.first.roles.get("clip")
                and origins[0].startswith("path:")
            )
        )

    if draft.plan.missing is not None:
        return
    parts, part_of = rows.batch.parts, rows.batch.part_of
    is_look = rows.is_look & ~references(rows)
    says_nothing = is_look & (~rows.is_timed | ((rows.start == 0) & (rows.end == 0)))
    is_sure = count_by(part_of[says_nothing], len(parts)) > 0
    firsts = np.flatnonzero(is_look)[first_rows(part_of[is_look], rows.look[is_look])]
    for row in firsts[count_by(part_of[firsts], len(parts))[part_of[firsts]] == 1].tolist():
        is_sure[part_of[row]] |= clip_key(rows.clip[row]) in clip_key(
            parts[part_of[row]].file.path.name
        )
    is_open = rows.by_group(lists_marks) & ~is_sure[part_of]
    is_empty = (
        rows.batch.by_part(lambda part: part.is_empty) & ~rows.is_look & rows.annotator.where(bool)
    )
    size = len(rows.annotator.values)
    is_unsure = count_by(rows.annotator.codes[(is_look & is_open) | is_empty], size) > 0
    is_unsure &= count_by(rows.annotator.codes[is_look & ~is_open], size) == 0
    clips = len(rows.clip.take(rows.is_read).present())
    looks = np.flatnonzero(is_look)[first_rows(rows.look[is_look])]
    gaps = (clips - count_by(rows.annotator.codes[looks], size)) * is_unsure
    if gaps.any():
        count = np.count_nonzero(gaps)
        others = f", and {count:,} annotators have such gaps" if count > 1 else ""
        draft.ask(
            "missing",
            f"Annotator {rows.annotator.values[gaps.argmax()]!r} has no row for {gaps.max():,} "
            f"of the {clips:,} clips{others}. No row says “found nothing”. Did they see them?",
            [
                Answer("They never looked at those clips", {"missing": "unseen"}),
                Answer("They looked, and found nothing", {"missing": "seen"}),
            ],
        )


def ask_about_bad_rows(draft: Draft, rows: MarkRows) -> None:
    bad = sorted(rows.faults)
    if len(bad) == len(rows.batch):
        listed = "".join(f"\n{rows.batch.place(row)}: {rows.faults[row]}" for row in bad[:10])
        raise LaughvizError(
            f"No row can be used. Correct them, or name the columns with --field.{listed}"
        )
    if bad and not draft.plan.skip_bad_rows:
        details = [f"{rows.batch.place(row)}: {rows.faults[row]}" for row in bad[:_ROWS_SHOWN]]
        draft.ask(
            "rows",
            f"{wording.count(len(bad), 'row')} cannot be used:",
            [Answer("Leave out the bad rows", {"skip_bad_rows": True})],
            details=(
                *details,
                *[f"and {len(bad) - _ROWS_SHOWN:,} more"] * (len(bad) > _ROWS_SHOWN),
            ),
            otherwise="Or correct them: give both times, or neither for “found nothing”.",
        )
    places = (f"{rows.batch.place(row, brief=True)}: {rows.faults[row]}" for row in bad[:3])
    draft.report.note("Rows that cannot be used, left out", *places, count=len(bad))
