"""Names that stand where annotators' do, but are a consensus or somebody's second pass."""

import re
from collections.abc import Sequence
from dataclasses import replace

from laughviz.corpus.report import PLACES_SHOWN, ReportWriter
from laughviz.formats.annotators import loose
from laughviz.formats.document import Document, Track
from laughviz.formats.vocabulary import (
    is_pooled,
    plain,
    sounds_like_clip,
    sounds_like_layer,
    sounds_like_person,
    split_stem,
)

# Among names such as A1 and A2 these are nobody; among Ana and Ben they may be a surname.
_REFERENCE = re.compile(r"(?:\w+ )?gt|(?:gold|reference|ref|original|final)(?: \w+)?")
_REPEAT = re.compile(
    r"(?P<person>.+?)(?:[ _.(-]+(?:repeat|rep|redo|retest|pass|round)[ _-]?(?P<turn>\d?)"
    r"|(?<=\d)[ _#(-]+(?P<number>[2-9]))\)?",
    re.IGNORECASE,
)
_CLIP_AND_PERSON = re.compile(r"(.+?)[ _|/:#-]+((?:[A-Za-z]+[ _-]?)?\d+)")


def leave_out_pooled(documents: Sequence[Document], report: ReportWriter) -> None:
    """A consensus agrees with those it was made of, so as an annotator it inflates agreement."""
    names = {t.annotator or "" for d in documents if not d.is_ours for t in d.tracks}
    pooled = set(filter(is_pooled, names))
    references = {name for name in names if _REFERENCE.fullmatch(plain(name))}
    if all(map(sounds_like_person, names - pooled - references)):
        pooled |= references
    if not pooled or len(names - pooled) < 2:
        return
    what = "Consensus or reference marks left out (to keep them, give them a person's name)"
    for document in (document for document in documents if not document.is_ours):
        for track in (track for track in document.tracks if track.annotator in pooled):
            report.note(what, track.annotator or "", count=len(track.marks))
        document.tracks = [track for track in document.tracks if track.annotator not in pooled]


def join_repeats(documents: Sequence[Document], report: ReportWriter) -> None:
    """Beside A1 on one clip, A1_repeat or A1_2 is A1 again."""
    theirs = [document for document in documents if not document.is_ours]
    names = {track.annotator or "" for document in theirs for track in document.tracks}
    repeats = {n: m for n in names if (m := _REPEAT.fullmatch(n)) and m["person"] in names}
    # A bare number makes a pass of A1, but S1_2 may be any second tier.
    repeats = {n: m for n, m in repeats.items() if not m["number"] or sounds_like_person(m[1])}
    if not repeats:
        return
    first = {(loose(t.clip or ""), t.annotator): t for d in theirs for t in d.tracks}
    for track in (track for document in theirs for track in document.tracks):
        found = repeats.get(track.annotator or "")
        if found and (earlier := first.get((loose(track.clip or ""), found["person"]))):
            report.note("Names read as another's later pass", f"{found[0]!r}")
            track.annotator, track.strand = found["person"], earlier.strand
            track.order = earlier.order + int(found["turn"] or found["number"] or 2)


def split_clip_names(document: Document, rule: str, report: ReportWriter) -> bool:
    """A file that names no annotator may have one at the end of each clip's name: 408.mp4_A1."""
    if any(track.annotator or not track.clip for track in document.tracks):
        return False
    halves = {}
    for name in dict.fromkeys(track.clip or "" for track in document.tracks):
        if (found := _CLIP_AND_PERSON.fullmatch(name)) and sounds_like_person(found[2]):
            halves[name] = found[1], found[2]
        elif half := split_stem(name, "suffix"):
            halves[name] = half[1], half[0]
        else:
            return False
    clips, people = (set(names) for names in zip(*halves.values(), strict=True))
    if len(clips) == len(halves):
        return False
    if rule != "suffix" and not (len(clips) > 1 and all(map(sounds_like_person, people))):
        report.note(
            "Clips whose names may end in their annotator's (if so, give --annotator-from suffix)",
            *list(halves)[:PLACES_SHOWN],
            count=len(halves) * all(map(_may_be_person, people)),
        )
        return False

    def split(track: Track) -> Track:
        clip, person = halves[track.clip or ""]
        return replace(track, clip=clip, annotator=person)

    document.tracks = list(map(split, document.tracks))
    document.clips = {halves[n][0] if n in halves else n: a for n, a in document.clips.items()}
    report.note("Files whose annotators are the ends of the clips' names", document.source.brief)
    return True


def _may_be_person(name: str) -> bool:
    is_word = name.isalpha() and len(name) > 1
    return sounds_like_person(name) or (
        is_word and not sounds_like_clip(name) and not sounds_like_layer(name)
    )
