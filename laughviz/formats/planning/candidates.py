"""Every way in which some files could name their annotators and clips, and what each comes to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from laughviz.base.arrays import count_by
from laughviz.formats.assemble import unused_columns
from laughviz.formats.flatten import is_bookkeeping
from laughviz.formats.marks import Mapped
from laughviz.formats.names import (
    SOLE_ANNOTATOR,
    Sound,
    clip_key,
    is_derived,
    is_second_coding,
    layer_kind,
    person_key,
    sound_of,
    sounds_like_annotator,
    sounds_like_clip,
)
from laughviz.formats.origins import FILE, SHEET, Batch, Names, first_rows, group_codes
from laughviz.formats.planning.overlap import could_name, is_attribute
from laughviz.formats.tables import HEADING
from laughviz.formats.times import to_seconds
from laughviz.formats.vocabulary import as_words, file_name

SINGLE = f"={SOLE_ANNOTATOR}"

_PERSON_PIECES = ("last", "first", "extra", "ending", "word2", "word3", "word4", "word5")
_CLIP_PIECES = (
    "name",
    "but-last",
    "but-first",
    "but-extra",
    "but-ending",
    "first2",
    "first",
    "number",
)
_ROUND = re.compile(r"(?:round|pass) ?\d+")


@dataclass(frozen=True)
class Layout:
    """What one choice of annotator and clip makes of a family of files."""

    annotator: str
    clip: str
    people: tuple[str, ...]
    nobody: tuple[str, ...]  # tiers beside the annotators'
    sound: Sound
    clips: frozenset[str]
    looks: int
    shared: float  # of the looks, those at a clip that somebody else looked at too
    is_unnamed: bool  # some files name no clip
    is_confirmed: bool  # the files of each clip state the same recording or duration
    is_contradicted: bool
    partition: bytes  # equal for layouts that differ only in what things are called


class Family:
    """Files that are alike in what they say of their annotators and clips."""

    def __init__(self, groups: Sequence[Mapped], given: set[str]) -> None:
        self.groups, self.given = list(groups), given
        paths = groups[0].batch.paths
        parts = [rows for group in groups for rows in group.batch.parts]
        self.batch = groups[0].batch if len(groups) == 1 else Batch(parts, paths)
        self.annotator, self.clip = (self.common(role) for role in ("annotator", "clip"))
        self.tier = self.common("tier")
        self.media = next(filter(None, (group.fields.get("media") for group in groups)), None)
        self.others: set[str] = set()  # the clips that other families may have
        self.only_other: str | None = None  # their one clip, if they name just one
        self._depth = max(len(paths.below(rows.file)) for rows in parts) - 1
        self._layouts: dict[tuple[str, str], Layout] = {}
        self._keys: dict[str, Names] = {}

    def forget(self) -> None:
        """Drop what was worked out before `others` was known."""
        self._layouts, self._keys = {}, {}

    def common(self, role: str) -> str | None:
        origins = {group.fields.get(role) for group in self.groups}
        return origins.pop() if len(origins) == 1 else None

    @cached_property
    def inner(self) -> list[str]:
        """Sheets, JSON keys and headings: names that stand within a file as folders do outside."""
        names = [n for n in self.batch.columns if n.startswith(("key:", "list:")) or n == HEADING]
        has_sheets = len({rows.file for rows in self.batch.parts}) < len(self.batch.parts)
        taken = {origin for group in self.groups for origin in group.fields.values()}
        return [name for name in [SHEET] * has_sheets + names if name not in taken]

    @cached_property
    def folders(self) -> list[str]:
        """From the nearest outwards."""
        return [f"path:folder{level if level > 1 else ''}" for level in range(1, self._depth + 1)]

    @cached_property
    def round(self) -> str | None:
        """A folder or key such as round2 tells the pass."""
        for origin in (*self.folders, *self.inner):
            names = self.batch.names(origin).present()
            if len(names) > 1 and all(_ROUND.fullmatch(as_words(name)) for name in names):
                return origin
        return None

    @cached_property
    def columns(self) -> list[str]:
        """The unused columns that could hold names."""
        unused = dict.fromkeys(name for group in self.groups for name in unused_columns(group))
        unused |= dict.fromkeys(filter(None, [self.common("subject")]))
        own = {*self.inner, *self.hinted, self.tier}
        return [n for n in unused if n not in own and could_name(self.batch, n)][:30]

    @cached_property
    def hinted(self) -> list[str]:
        names = dict.fromkeys(name for g in self.groups for name in g.first.maybe_annotator)
        return [name for name in names if self.batch.names(name).present()]

    def annotators(self) -> Iterator[tuple[str, str]]:
        """Each origin that could name annotators, with its kind. Of equals, the first is shown."""
        tops = [f"path:{level}" for level in range(1, self._depth + 1)]
        yield from ((origin, "inner") for origin in (*self.hinted, *self.inner))
        yield from ((origin, "folder") for origin in (*self.folders, *tops) if origin != self.round)
        wholes = {FILE: "file", self.tier: "tier", self.clip: "clip"}
        wholes |= dict.fromkeys(self.folders[:2], "folder") | {k: "key" for k in self.inner[-1:]}
        wholes.pop(None, None)
        yield from ((origin, kind) for origin, kind in wholes.items() if kind in ("file", "tier"))
        yield from ((origin, "column") for origin in self.columns)
        for whole, kind in wholes.items():
            if whole is None or whole.startswith("="):
                continue
            names = self.batch.names(whole)
            for which in _PERSON_PIECES if len(names.values) < 20_000 else ():
                pieces = self.batch.names(f"{whole}:{which}")
                is_whole = kind == "tier" or "" not in pieces.values or "" in names.values
                if is_whole and pieces.present() not in ([], ["first"], names.present()):
                    yield f"{whole}:{which}", kind
        if self.clip and self.media:
            yield self.clip, "clip"
        if label := self.common("label"):
            yield label, "label"

    def rest(self, origin: str, annotator: str) -> str:
        """An origin, less the piece of it that names the annotator."""
        base, _, which = annotator.rpartition(":")
        return (
            ""
            if origin == annotator
            else f"{origin}:but-{which}"
            if origin == base and which in _PERSON_PIECES
            else origin
        )

    def usual_clip(self, annotator: str, *, inner: bool = True) -> str:
        """The clip's column, or else as little of the path as keeps one annotator's clips apart."""
        if self.clip is not None:
            return self.rest(self.clip, annotator) or (
                self.clip if "clip" in self.given else self.media or ""
            )
        names = self.batch.names
        within = [
            origin
            for origin in self.inner[::-1]
            if inner
            and origin != HEADING
            and not is_bookkeeping(origin)
            and not all(map(layer_kind, names(origin).present()))
            and (len(names(origin).values) > 1 or sounds_like_clip(names(origin)[0]))
        ]
        terms = [self.rest(o, annotator) for o in (*within, FILE, *self.folders) if o != self.round]
        terms = [term for term in terms if term and names(term).present()]
        needed, codes = [], self.people(annotator).codes
        for term in terms:
            finer = group_codes(codes, names(term).codes)
            if len(np.unique(finer)) > len(np.unique(codes)):
                needed, codes = [term, *needed], finer
        own = [
            term
            for term in terms
            if not term.startswith("path:folder") or not annotator[5:].isdecimal()
        ]
        return "+".join(needed or own[:1]) or (
            self.media if self.media and names(self.media).present() else ""
        )

    def other_clips(self, annotator: str) -> Iterator[str]:
        if "clip" in self.given:
            return
        base = self.clip or FILE
        if self.media and self.batch.names(self.media).present():
            yield self.media
        yield self.usual_clip(annotator, inner=False)
        yield self.rest(FILE, annotator)
        yield from (f"{base}:{which}" for which in _CLIP_PIECES if base != annotator)
        yield from (c for c in self.columns if c != annotator and not is_attribute(c))

    def people(self, origin: str) -> Names:
        return self.batch.names(origin).map(person_key)

    def clip_keys(self, origin: str) -> Names:
        """Clips as they compare: by their files' names alone, unless only folders tell them apart."""
        if origin not in self._keys:
            names = self.batch.names(origin)
            is_bare = len(set(map(file_name, names.values))) == len(names.values)
            keys = names.map(
                clip_key
                if is_bare
                else lambda name: clip_key(name.replace("/", "|").replace("\\", "|"))
            )
            named = keys.present() or [self.only_other or ""]
            self._keys[origin] = keys.map(lambda key: key or named[0]) if len(named) == 1 else keys
        return self._keys[origin]

    def layout(self, annotator: str, clip: str | None = None) -> Layout:
        clip = self.usual_clip(annotator) if clip is None else clip
        if (annotator, clip) not in self._layouts:
            self._layouts[annotator, clip] = self._measured(annotator, clip)
        return self._layouts[annotator, clip]

    def _measured(self, annotator: str, clip: str) -> Layout:
        names, keys = self.batch.names(annotator).present(), self.clip_keys(clip)
        nobody = _other_tiers(names) if self.tier and annotator.startswith(self.tier) else []
        names = [name for name in names if name not in nobody]
        people = self.people(annotator)
        is_look = self.batch.names(annotator).where(set(names).__contains__)
        is_look &= ~np.array(
            [rows.is_empty and self.clip is not None for rows in self.batch.parts]
        )[self.batch.part_of]
        rows = np.flatnonzero(is_look)[first_rows(people.codes[is_look], keys.codes[is_look])]
        lookers = count_by(keys.codes[rows], len(keys.values)) + np.array(
            [k in self.others for k in keys.values]
        )
        same, different = self._evidence(keys)
        is_unnamed = not self.batch.names(clip).take(is_look).where(bool).all()
        return Layout(
            annotator,
            clip,
            tuple(names),
            tuple(nobody),
            self._sound(annotator, names),
            frozenset(keys.values),
            len(rows),
            float((lookers[keys.codes[rows]] > 1).mean()) if len(rows) else 0.0,
            is_unnamed,
            same > 0 and not different,
            different > same,
            people.codes.tobytes() + keys.codes.tobytes(),
        )

    def _sound(self, origin: str, names: list[str]) -> Sound:
        if origin.endswith(":extra"):
            return Sound.PERSONAL if any(map(is_second_coding, names)) else Sound.OTHER
        sound = sound_of(names)
        words = [as_words(name).split() for name in names]
        # A word that all have in common, as in BORIS_AB and BORIS_CD, is no part of a name.
        has_stem = len(names) > 1 and any(len({w[end] for w in words if w}) == 1 for end in (0, -1))
        return (
            Sound.OTHER
            if sound == Sound.PERSONAL and has_stem and all(w[1:] for w in words)
            else sound
        )

    def _evidence(self, clips: Names) -> tuple[int, int]:
        """How many clips' files state the same recording, and how many different ones."""
        if len(self.batch.parts) < 2:
            return 0, 0
        for stated in self._stated:
            is_given = stated.where(bool)
            clip, size = clips.codes[is_given], len(clips.values)
            files = count_by(clip[first_rows(clip, self.batch.part_of[is_given])], size)
            values = count_by(clip[first_rows(clip, stated.codes[is_given])], size)
            if (files > 1).any():
                return int(((files > 1) & (values == 1)).sum()), int(
                    ((files > 1) & (values > 1)).sum()
                )
        return 0, 0

    @cached_property
    def _stated(self) -> list[Names]:
        media, durations = (
            Names.end_to_end([group.names(role) for group in self.groups])
            for role in ("media", "duration")
        )
        seconds = dict(
            zip(durations.values, to_seconds(durations.values, "s", 25).tolist(), strict=True)
        )
        return [media.map(clip_key), durations.map(lambda text: text and f"{seconds[text]:.0f}")]


def _other_tiers(names: list[str]) -> list[str]:
    """Beside tiers such as "rater 1" or "Ana", a tier of speech is nobody's opinion."""
    titled = [
        name
        for name in names
        if sound_of([name]) == Sound.TITLED and not re.search("(?i)listener|user", name)
    ]
    personal = [name for name in names if not layer_kind(name) or sounds_like_annotator(name)]
    kept = next((own for own in (titled, personal) if len(own) > 1), names)
    return [
        name for name in names if name not in kept and (layer_kind(name) or not is_derived(name))
    ]
