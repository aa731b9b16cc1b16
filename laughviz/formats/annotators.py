"""Who is the annotator, where a file does not say: a folder, a file, part of its name, or a tier.

Each rule sorts the files into annotators and clips. It earns merit from how the names sound, and
from whether the files that it puts on one clip really look like one recording.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from statistics import fmean

from laughviz.corpus.column import comparable
from laughviz.formats.document import Document, Track
from laughviz.formats.likeness import boundaries_coincide, evidence_of_marks
from laughviz.formats.vocabulary import (
    file_name,
    is_persons_tier,
    sounds_like_clip,
    sounds_like_layer,
    sounds_like_person,
    split_stem,
    trimmed_stem,
    without_media_extension,
)
from laughviz.formats.writers.tiers import OVERLAP_TIER

SOLE_ANNOTATOR = "annotator"

Parts = tuple[str, ...]
Pairs = list[tuple[Document, Document]]

_HEAD_START = {"folder": 1.0, "suffix": 0.5, "file": 0.0, "prefix": -0.5}
_PAIRS_COMPARED = 60
_ANYONES = re.compile("laugh(?:ter|s)?|listener|user", re.IGNORECASE)


@dataclass(frozen=True)
class Naming:
    """An annotator and a clip for each file, by one rule."""

    rule: str
    annotators: list[str]
    clips: list[str]  # for files that name no clips themselves
    merit: float = 0.0


def by_no_path(rule: str, paths: Sequence[Parts]) -> Naming:
    """Paths name the clips alone."""
    return _naming(rule, [(SOLE_ANNOTATOR, (*path[:-1], trimmed_stem(path[-1]))) for path in paths])


def by_path(
    documents: Sequence[Document],
    paths: Sequence[Parts],
    home: str,
    other_clips: set[str],
    rule: str = "auto",
) -> Naming | None:
    """The best naming by `rule`. For "auto" it is the best of all rules, or None if none convinces.

    `paths` are the files' folders and stems below their common folder, `home`.
    """
    namings = []
    for name, pairs in _splits(documents, paths, home):
        # The one folder of files that list clips holds the study, and is no person's.
        is_home = name == "folder" and documents[0].names_clips and max(map(len, paths)) == 1
        if rule == name or (rule == "auto" and not is_home):
            naming = _naming(name, pairs)
            merit = _merit(naming, documents, other_clips)
            namings.append(Naming(name, naming.annotators, naming.clips, merit))
    best = max(namings, key=lambda naming: naming.merit, default=None)
    return best if best and (rule != "auto" or best.merit > 0) else None


def tiers_merit(documents: Sequence[Document]) -> float:
    """How plainly tiers stand for annotators, on the scale of a naming's merit."""
    tiers = [[t for t in document.tracks if t.tier is not None] for document in documents]
    tracks = [track for own in tiers for track in own]
    names = {track.tier or "" for track in tracks}
    if any(map(sounds_like_clip, names)):
        return 0.0
    if tracks and all(OVERLAP_TIER.sub("", t.tier or "") == t.tier_owner for t in tracks):
        return 1.3
    all_owned = all(track.tier_owner for track in tracks if track.marks)
    if all_owned and any(len({track.tier_owner for track in own} - {None}) > 1 for own in tiers):
        return 1.3
    if sum(map(is_persons_tier, names)) > 1:
        return 1.3
    if any(map(sounds_like_layer, names)):
        return 0.8 if coinciding_tiers(documents) else 0.0
    return 0.8 if max(map(len, tiers), default=0) > 1 and share_vocabulary(tracks) else 0.0


def coinciding_tiers(documents: Sequence[Document]) -> set[str | None]:
    """Tiers such as "Ana" or "laughs_Ben", if they mark the same events, unlike speakers'."""
    named = [[t for t in document.tracks if _may_be_persons(t.tier)] for document in documents]
    tracks = [track for own in named for track in own]
    pairs = (([a], [b]) for own in named for a, b in pairwise(own) if a.clip == b.clip)
    are_people = share_vocabulary(tracks) and boundaries_coincide(islice(pairs, _PAIRS_COMPARED))
    return {track.tier for track in tracks} if are_people else set()


def _may_be_persons(tier: str | None) -> bool:
    rest = _ANYONES.sub("", tier or "")
    return any(map(str.isalnum, rest)) and not sounds_like_layer(rest)


def share_vocabulary(tracks: Sequence[Track]) -> bool:
    """Whether the tiers all draw on the same few values, unlike the layers of a transcript."""
    values: dict[str | None, set[str]] = defaultdict(set)
    for track in tracks:
        for mark in track.marks:
            values[track.tier].add(comparable(str(mark.get("label") or "")))
    tiers_with: dict[str, int] = defaultdict(int)
    for value in (value for own in values.values() for value in own):
        tiers_with[value] += 1
    return len(values) < 2 or all(
        sum(tiers_with[value] > 1 for value in own) * 2 >= len(own) for own in values.values()
    )


def loose(clip: str) -> str:
    return comparable(without_media_extension(file_name(clip)))


def _splits(
    documents: Sequence[Document], paths: Sequence[Parts], home: str
) -> Iterator[tuple[str, list[tuple[str, Parts]]]]:
    """Each way to take an annotator out of the paths, leaving the clip."""
    names_clips = documents[0].names_clips
    media = [document.clips.get(None, {}).get("media") for document in documents]
    stems = [trimmed_stem(path[-1]) for path in paths]
    folders = [path[:-1] for path in paths]
    ways: list[tuple[str, list[tuple[str, Parts]]]] = []
    for level in range(max(1, *map(len, folders))):
        pairs = [
            (own[level], (*own[:level], *own[level + 1 :], stem))
            if level < len(own)
            else (stem if names_clips and any(folders) else home, (stem,))
            for own, stem in zip(folders, stems, strict=True)
        ]
        ways.append(("folder", pairs))
    for rule in ("suffix", "prefix"):
        halves = [split_stem(stem, rule) for stem in stems]
        if all(halves):
            pairs = [(h[0], (*own, h[1])) for h, own in zip(halves, folders, strict=True) if h]
            ways.append((rule, pairs))
    ways.append(
        ("file", [(stem, own or (home,)) for stem, own in zip(stems, folders, strict=True)])
    )
    for rule, pairs in ways:
        by_media: list[tuple[str, Parts]] = [
            (who, (without_media_extension(name or ""),))
            for (who, _), name in zip(pairs, media, strict=True)
        ]
        has_media = all(media) and len(set(by_media)) == len(by_media)
        if not (has_media and rule == "file"):
            yield rule, pairs
        if has_media:
            yield rule, by_media


def _naming(rule: str, pairs: list[tuple[str, Parts]]) -> Naming:
    """Name clips by as few of their folders as keep one annotator's clips apart."""
    depth = 1
    while len({(who, parts[-depth:]) for who, parts in pairs}) < len(set(pairs)):
        depth += 1
    return Naming(rule, [who for who, _ in pairs], ["/".join(parts[-depth:]) for _, parts in pairs])


def _merit(naming: Naming, documents: Sequence[Document], other_clips: set[str]) -> float:
    names_clips = documents[0].names_clips
    on_clip: dict[str, dict[str, Document]] = defaultdict(dict)
    looks = 0
    for document, who, clip in zip(documents, naming.annotators, naming.clips, strict=True):
        for name in {track.clip or clip for track in document.tracks}:
            on_clip[loose(name) if names_clips else comparable(without_media_extension(name))][
                who
            ] = document
            looks += 1
    people = set(naming.annotators)
    distinct = sum(map(len, on_clip.values()))
    shared = sum(len(own) for clip, own in on_clip.items() if len(own) > 1 or clip in other_clips)
    if not shared:
        is_named_so = (
            len(people) > 1
            and (names_clips or naming.rule != "file")
            and all(map(sounds_like_person, people))
        )
        return 0.1 if is_named_so else -10.0
    merit = _HEAD_START[naming.rule] + fmean(map(_person_likeness, people))
    if names_clips:
        # Files that name the same clips are plainly different people's; the question is whose.
        is_part = naming.rule in ("suffix", "prefix")
        cuts_a_name = is_part and len(set(naming.clips)) == len(people) == len(documents)
        return 5 + merit - 6 * (1 - distinct / looks) - 2 * cuts_a_name - 0.01 * len(people)
    merit += fmean(map(_clip_likeness, set(naming.clips)))
    of_person: dict[str, list[Document]] = defaultdict(list)
    for document, who in zip(documents, naming.annotators, strict=True):
        of_person[who].append(document)
    # Annotators do more than one clip each.
    merit -= 2 * (len(on_clip) > 2 and len(people) > 0.8 * distinct)
    together = _pairs([list(own.values()) for own in on_clip.values()])
    merit += _evidence_of_details(together)
    if len(on_clip) == 1 and not other_clips:
        # Alike marks prove little on their own, as clips are often cut to centre a laugh.
        merit -= 1.25
        if min(map(_person_likeness, people)) <= 0:
            return merit
    apart = _pairs(list(of_person.values()))
    merit += evidence_of_marks(*([(a.tracks, b.tracks) for a, b in p] for p in (together, apart)))
    # Of two rules that convince, the better puts more of the files beside another's.
    return merit * (shared / distinct) ** 2


def _person_likeness(name: str) -> float:
    if sounds_like_person(name):
        return 2
    if sounds_like_clip(name) or sounds_like_layer(name):
        return -2.5
    if name.isdecimal():
        return -1.1
    words = re.split(r"[\W_]+", name)
    if all(word.isalpha() and (word[1:] == word[1:].lower() or len(word) < 5) for word in words):
        return 0.5
    return -1.1 * (len(name) > 8)  # a long code is a recording's


def _clip_likeness(name: str) -> float:
    name = file_name(name)
    if sounds_like_person(name):
        return -1
    has_digit = any(map(str.isdigit, name))
    return 1 if sounds_like_clip(name) or (has_digit and len(name) > 8) else 0.5 * has_digit


def _pairs(groups: list[list[Document]]) -> Pairs:
    """A sample of pairs within groups: from afar, as neighbours are alike under any rule."""
    pairs = [p for g in groups for p in list(zip(g, g[(len(g) + 1) // 2 :], strict=False))[:5]]
    return pairs[:: len(pairs) // _PAIRS_COMPARED + 1]


def _evidence_of_details(pairs: Pairs) -> float:
    """What their media and durations say for each pair's being of one recording."""
    details = [(a.clips.get(None, {}), b.clips.get(None, {})) for a, b in pairs]
    media = [
        loose(a["media"]) == loose(b["media"])
        for a, b in details
        if a.get("media") and b.get("media")
    ]
    lengths = [
        abs(a["duration"] - b["duration"])
        for a, b in details
        if a.get("duration") and b.get("duration")
    ]
    evidence = 4 * (fmean(media) - 0.5) if media else 0.0
    if lengths:
        exact = all(a["duration"] % 0.5 for a, _ in details if a.get("duration"))
        evidence += fmean(-1 if gap > 0.5 else exact * (gap < 0.001) * 1.5 for gap in lengths)
    return evidence
