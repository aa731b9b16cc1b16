"""Join named tracks into clip records: one name a clip, and one pass an annotator."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from laughviz.corpus.column import clean_text, comparable
from laughviz.corpus.report import ReportWriter
from laughviz.formats.annotators import loose
from laughviz.formats.document import Document, Mark, Track
from laughviz.formats.options import Question
from laughviz.formats.vocabulary import file_name

Record = dict[str, Any]

_RESERVED = ("name", "annotations", "duration", "media")
_COPY = re.compile(r"(?: ?\(\d+\)|[ _-]+copy(?: \(?\d+\)?)?)$|^copy of ")
_EARLIER_PASS = "Earlier passes over a clip left out, as the annotator's later one counts"


def clip_records(documents: Sequence[Document], report: ReportWriter) -> list[Record]:
    clip_name = _one_clip_name(documents, report)
    person_name = _one_person_name(documents, report)
    clips: dict[str, Record] = {}

    def record(name: str) -> Record:
        return clips.get(name) or clips.setdefault(name, {"name": name, "annotations": {}})

    orders: dict[tuple[str, str], float] = {}
    for document in documents:
        if not document.is_ours:
            _lower_keys(document)
        for name, about in document.clips.items():
            _describe(record(clip_name[name or ""]), about, report)
        for (clip, person), (order, marks) in _latest(
            document, clip_name, person_name, report
        ).items():
            annotations = record(clip)["annotations"]
            if person not in annotations:
                annotations[person] = marks
            elif _are_other_labels(marks, annotations[person]):
                annotations[person] = annotations[person] + marks
                report.note(
                    "Files with other labels for one clip and annotator, joined",
                    document.source.brief,
                )
            else:
                report.note(_EARLIER_PASS, f"clip {clip!r}, annotator {person!r}")
                if order < orders[clip, person] and order:
                    continue
                annotations[person] = marks
            orders[clip, person] = order
    return list(clips.values())


def note_strays(clips: list[Record], report: ReportWriter) -> None:
    """A second download or an unused template looks like a clip, and only the user can tell."""
    names = {loose(clip["name"]): clip for clip in clips}
    for name, clip in names.items():
        original = _COPY.sub("", name)
        is_template = "template" in name and not any(clip["annotations"].values())
        if is_template or (original != name and original in names):
            report.note("Clips kept, though named like a copy or a template", clip["name"])


def settle_missing(
    clips: list[Record], marks_only: set[str], missing: str | None, report: ReportWriter
) -> Question | None:
    """Apply the answer on clips that an annotator has no row for; or else return the question.

    `marks_only` are the annotators whose files have no way to say "found nothing".
    """
    looks: dict[str, int] = defaultdict(int)
    for person in (person for clip in clips for person in clip["annotations"]):
        looks[person] += 1
    known = set(map(_person_key, looks))
    looks |= {person: 0 for person in marks_only if _person_key(person) not in known}
    gaps = {person: len(clips) - count for person, count in looks.items() if count < len(clips)}
    doubtful = {_person_key(person) for person in marks_only}
    asked = {person: gap for person, gap in gaps.items() if _person_key(person) in doubtful}
    if asked and missing is None:
        person = max(asked, key=asked.__getitem__)
        others = f", and {len(asked):,} annotators have such gaps" if len(asked) > 1 else ""
        return Question(
            "missing",
            f"Annotator {person!r} has no row for {asked[person]:,} of the {len(clips):,} clips"
            f"{others}. No row says “found nothing”, so it is not plain whether they saw those "
            "clips, and agreement depends on it.",
            "Give --missing seen if they looked and found nothing, or --missing unseen if they "
            "never looked.",
        )
    what = "“looked and found nothing”" if missing == "seen" else "“never looked”"
    for person, gap in (asked or gaps).items():
        report.note(f"Clips with nothing from an annotator, read as {what}", person, count=gap)
        for clip in clips if missing == "seen" else ():
            clip["annotations"].setdefault(person, [])
    return None


def _lower_keys(document: Document) -> None:
    """So that one file's "Intensity" and another's "intensity" are one attribute."""
    records = [*document.clips.values(), *(m for track in document.tracks for m in track.marks)]
    lower = {
        key: " ".join(clean_text(key).split()).lower() for key in set(chain.from_iterable(records))
    }
    changed = {key for key, new in lower.items() if new not in (key, *_RESERVED)}
    for record in records if changed else ():
        for key in sorted(record.keys() & changed):
            if lower[key] not in record:
                record[lower[key]] = record.pop(key)


def _latest(
    document: Document, clip_name: dict[str, str], person_name: dict[str, str], report: ReportWriter
) -> dict[tuple[str, str], tuple[float, list[Mark]]]:
    """Each annotator's marks on each clip in one file: their last pass, on all its tiers."""
    passes: dict[tuple[str, str, object], Track] = {}
    for track in document.tracks:
        key = clip_name[track.clip or ""], person_name[track.annotator or ""], track.strand
        if key in passes:
            report.note(_EARLIER_PASS, f"clip {key[0]!r}, annotator {key[1]!r}")
        if key not in passes or track.order >= passes[key].order:
            passes[key] = track
    looks: dict[tuple[str, str], tuple[float, list[Mark]]] = {}
    for (clip, person, _), track in passes.items():
        order, marks = looks.get((clip, person), (0, []))
        looks[clip, person] = max(order, track.order), marks + track.marks
    return looks


def _are_other_labels(first: list[Mark], second: list[Mark]) -> bool:
    ours, theirs = (
        {comparable(str(mark["label"])) for mark in marks if mark.get("label")}
        for marks in (first, second)
    )
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _describe(record: Record, about: Record, report: ReportWriter) -> None:
    for key, value in about.items():
        if value is None or key in ("name", "annotations"):
            continue
        known = record.setdefault(key, str(value) if key == "media" else value)
        if key == "duration" and isinstance(known, float | int) and isinstance(value, float | int):
            record[key] = max(known, value)
            if abs(known - value) > 0.05:
                what = "Clips given several durations, of which the longest counts"
                report.note(what, record["name"])
        elif known != value and key != "media":
            what = f"Clips given several values of {key!r}, of which the first counts"
            report.note(what, record["name"])


def _one_clip_name(documents: Sequence[Document], report: ReportWriter) -> dict[str, str]:
    """Files may name one clip with and without its folder or extension; one file never does."""
    by_file = [
        {t.clip or "" for t in d.tracks} | {name or "" for name in d.clips} for d in documents
    ]

    def is_one(names: list[str]) -> bool:
        return sum(file_name(name) != name for name in names) < 2

    what = "Clip names read as another file's name for the same clip"
    return _unify(by_file, loose, is_one, what, report)


def _one_person_name(documents: Sequence[Document], report: ReportWriter) -> dict[str, str]:
    """Names that differ in case or spaces are one person's, except in files that we wrote."""
    names = [{t.annotator or ""} for d in documents if not d.is_ours for t in d.tracks]
    names.append({t.annotator or "" for d in documents if d.is_ours for t in d.tracks})
    return _unify(names, _person_key, bool, "Annotators' names respelt (case or spaces)", report)


def _person_key(name: str) -> str:
    return comparable(name).removesuffix(".")


def _unify(
    groups: list[set[str]],
    key: Callable[[str], str],
    is_one: Callable[[list[str]], bool],
    what: str,
    report: ReportWriter,
) -> dict[str, str]:
    """Map names with one key to their commonest spelling, unless one group holds two of them."""
    uses: dict[str, int] = defaultdict(int)
    for name in (name for group in groups for name in group):
        uses[name] += 1
    keys = {name: key(name) for name in uses}
    spellings: dict[str, list[str]] = defaultdict(list)
    for name in sorted(uses, key=lambda name: (-uses[name], "/" in name, -len(name.strip()), name)):
        spellings[keys[name]].append(name)
    apart = set()
    for group in groups:
        seen: set[str] = set()
        for name in group:
            apart |= seen & {keys[name]}
            seen.add(keys[name])
    chosen: dict[str, str] = {}
    for shared, names in spellings.items():
        joins = shared not in apart and is_one(names)
        chosen |= {name: names[0] if joins else name for name in names}
        for name in names[1:] if joins else ():
            report.note(what, f"{name!r} as {names[0]!r}")
    return chosen
