"""Names that stand where annotators' do, but are a consensus or somebody's second pass."""

import re
from collections.abc import Sequence
from dataclasses import replace

from laughviz.corpus.report import ReportWriter
from laughviz.formats.annotators import loose
from laughviz.formats.document import Document, Track
from laughviz.formats.vocabulary import is_pooled, plain, sounds_like_person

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
    if not repeats:
        return
    first = {(loose(t.clip or ""), t.annotator): t for d in theirs for t in d.tracks}
    for track in (track for document in theirs for track in document.tracks):
        found = repeats.get(track.annotator or "")
        if found and (earlier := first.get((loose(track.clip or ""), found["person"]))):
            report.note("Names read as another's later pass", f"{found[0]!r}")
            track.annotator, track.strand = found["person"], earlier.strand
            track.order = earlier.order + int(found["turn"] or found["number"] or 2)


def split_clip_names(document: Document, report: ReportWriter) -> None:
    """A file that names no annotator may have one at the end of each clip's name: 408.mp4_A1."""
    if any(track.annotator or not track.clip for track in document.tracks):
        return
    halves = {}
    for name in {track.clip or "" for track in document.tracks}:
        if not (found := _CLIP_AND_PERSON.fullmatch(name)) or not sounds_like_person(found[2]):
            return
        halves[name] = found[1], found[2]
    if not 1 < len({clip for clip, _ in halves.values()}) < len(halves):
        return

    def split(track: Track) -> Track:
        clip, person = halves[track.clip or ""]
        return replace(track, clip=clip, annotator=person)

    document.tracks = list(map(split, document.tracks))
    document.clips = {halves[n][0] if n in halves else n: a for n, a in document.clips.items()}
    report.note("Files whose annotators are the ends of the clips' names", document.source.brief)
