"""Every way in which some files could name their annotators and clips, and what each comes to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from laughviz.base.arrays import count_by
from laughviz.formats import names as naming
from laughviz.formats.marks import Mapped
from laughviz.formats.names import Sound, clip_key, layer_kind, sound_of, sounds_like_annotator
from laughviz.formats.origins import FILE, LIST, SHEET, Batch, Names, first_rows, group_codes
from laughviz.formats.planning.overlap import could_name, is_attribute
from laughviz.formats.tables import HEADING
from laughviz.formats.times import to_seconds
from laughviz.formats.vocabulary import as_words, file_name

SINGLE = f"={naming.SOLE_ANNOTATOR}"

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
    nobody: tuple[str, ...]  # tiers that stand beside the annotators'
    sound: Sound
    clips: int
    looks: int
    shared: float  # of the looks, those at a clip that somebody else looked at too
    is_unnamed: bool  # nothing names the clip
    # Above 0, the files of a clip state the same recording or duration; below, different ones.
    evidence: int
    grouping: tuple[bytes, bytes]  # of the rows, by annotator and by clip, whatever their names


class Family:
    """Files that are alike in what they say of their annotators and clips."""

    def __init__(self, groups: Sequence[Mapped], given: set[str]) -> None:
        self.groups, self.given = list(groups), given
        paths, parts = groups[0].batch.paths, [rows for g in groups for rows in g.batch.parts]
        self.batch = groups[0].batch if len(groups) == 1 else Batch(parts, paths)
        self.annotator, self.clip, self.tier = map(self.common, ("annotator", "clip", "tier"))
        media = [
            g.fields["media"]
            for g in groups
            if g.fields.get("media") and g.names("media").present()
        ]
        self.media = f"{media[0]}:name" if media else ""
        self.depth = max(len(paths.below(rows.file)) for rows in parts) - 1
        self.folders = [f"path:folder{n if n > 1 else ''}" for n in range(1, self.depth + 1)]
        hinted = dict.fromkeys(name for group in groups for name in group.first.maybe_annotator)
        self.hinted = [
            name for name in hinted if self._is_filled(name) and self.batch.names(name).present()
        ]
        self.meet(set(), "")

    def meet(self, others: set[str], only_other: str) -> None:
        """Learn the clips that other families may have, and the one that they name, if one."""
        self.others, self._only_other = others, only_other
        self._layouts: dict[tuple[str, str], Layout] = {}
        self._keys: dict[str, Names] = {}

    def _is_filled(self, column: str) -> bool:
        is_mark = Names.end_to_end([group.names("start") for group in self.groups]).where(bool)
        return bool(self.batch.names(column).where(bool)[is_mark].all())

    def common(self, role: str) -> str | None:
        origins = {group.fields.get(role) for group in self.groups}
        return origins.pop() if len(origins) == 1 else None

    @cached_property
    def inner(self) -> list[str]:
        """Sheets, JSON keys and headings: names that stand within a file as folders do outside."""
        names = [
            n for n in self.batch.columns if n.startswith(("key:", f"{LIST}:")) or n == HEADING
        ]
        taken = {origin for group in self.groups for origin in group.fields.values()}
        return [name for name in [SHEET] * self.batch.has_sheets + names if name not in taken]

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
        unused = [name for group in self.groups for name in group.unused()]
        others = {*self.inner, *self.hinted, self.tier, None}
        free = [
            name for name in dict.fromkeys([*unused, self.common("subject")]) if name not in others
        ]
        return [name for name in free if name and could_name(self.batch, name)][:30]

    def places(self) -> Iterator[tuple[str, str]]:
        """Each origin that could name annotators, and its kind. Of equals, the first is shown."""
        folders = [*self.folders, *(f"path:{level + 1}" for level in range(self.depth))]
        wholes = dict.fromkeys(self.hinted, "hint") | {FILE: "path"}
        wholes = {o: "path" for o in (*self.inner, *folders) if o != self.round} | wholes
        wholes |= {self.tier: "tier"} if self.tier else {}
        wholes |= dict.fromkeys(self.columns, "column")
        yield from ((self._less_repeats(origin), kind) for origin, kind in wholes.items())
        divisible = {FILE: "path", self.tier: "tier", self.clip: "clip"}
        for whole, kind in (
            divisible | dict.fromkeys(self.folders[:2] + self.inner, "path")
        ).items():
            names = self.batch.names(whole or "")
            for which in _PERSON_PIECES if any(names.values) and len(names.values) < 20_000 else ():
                pieces = self.batch.names(f"{whole}:{which}")
                has_all = kind == "tier" or "" not in pieces.values or "" in names.values
                if has_all and pieces.present() not in ([], ["first"], names.present()):
                    yield f"{whole}:{which}", kind
        yield from [(self.clip, "clip")] if self.clip and self.media else []
        yield from [(label, "label")] if (label := self.common("label")) else []

    def _less_repeats(self, origin: str) -> str:
        """Beside A1, A1_repeat or A1_2 is A1 again. But S1_2 may be any second tier."""
        if not (repeats := self.batch.names(f"{origin}:repeat").present()):
            return origin
        firsts = set(self.batch.names(f"{origin}:but-repeat").present())
        is_said = not any(map(str.isdecimal, repeats)) or all(map(sounds_like_annotator, firsts))
        is_repeat = is_said and firsts <= set(self.batch.names(origin).values)
        return f"{origin}:but-repeat" if is_repeat else origin

    def named(self) -> str | None:
        """The annotator's origin, if the format, a heading or the user gives it."""
        is_exact = "annotator" in self.given or self.groups[0].first.is_ours
        return self.annotator and (
            self.annotator if is_exact else self._less_repeats(self.annotator)
        )

    def usual_clip(self, annotator: str, *, inner: bool = True) -> str:
        """The clip's column, or else as little of the path as keeps one annotator's clips apart."""
        if self.clip is not None:
            return self.clip if "clip" in self.given else _rest(self.clip, annotator) or self.media
        within = [origin for origin in self.inner[::-1] if inner and self._may_be_clips(origin)]
        terms = [_rest(o, annotator) for o in (*within, FILE, *self.folders) if o != self.round]
        terms = [term for term in terms if self.batch.names(term).present()]
        needed: list[str] = []
        codes = self.batch.names(annotator).codes
        for term in terms:
            finer = group_codes(codes, self.batch.names(term).codes)
            if len(np.unique(finer)) > len(np.unique(codes)):
                needed, codes = [term, *needed], finer
        return "+".join(needed or terms[:1]) or self.media

    def _may_be_clips(self, origin: str) -> bool:
        names = self.batch.names(origin).present()
        is_varied = len(names) > 1 or any(map(naming.sounds_like_clip, names))
        return (
            is_varied and not origin.startswith((HEADING, LIST)) and not all(map(layer_kind, names))
        )

    def whole_clips(self, annotator: str) -> list[str]:
        """Besides the usual clip: the recording, or the file without its folders or keys."""
        wholes = (self.media, self.usual_clip(annotator, inner=False), _rest(FILE, annotator))
        return list(filter(None, wholes))

    def other_clips(self, annotator: str) -> list[str]:
        pieces = [f"{self.clip or FILE}:{which}" for which in _CLIP_PIECES]
        columns = [name for name in self.columns if name != annotator and not is_attribute(name)]
        return [
            *self.whole_clips(annotator),
            *pieces * (annotator != (self.clip or FILE)),
            *columns,
        ]

    def clip_keys(self, origin: str) -> Names:
        """Clips as they compare: by their files' names, unless only folders tell them apart."""
        if origin not in self._keys:
            names = self.batch.names(origin)
            if len(set(map(file_name, names.values))) < len(names.values):
                names = names.map(lambda name: re.sub(r"[/\\]", "|", name))
            keys = names.map(clip_key)
            named = keys.present() or [self._only_other]
            self._keys[origin] = keys.map(lambda key: key or named[0]) if len(named) == 1 else keys
        return self._keys[origin]

    def layout(self, annotator: str, clip: str | None = None) -> Layout:
        clip = self.usual_clip(annotator) if clip is None else clip
        if (annotator, clip) not in self._layouts:
            self._layouts[annotator, clip] = self._measured(annotator, clip)
        return self._layouts[annotator, clip]

    def _measured(self, annotator: str, clip: str) -> Layout:
        given, clips = self.batch.names(annotator), self.clip_keys(clip)
        nobody = _other_tiers(given.present()) if annotator.startswith(self.tier or "\0") else []
        names = [name for name in given.present() if name not in nobody]
        people, is_look = given.map(naming.person_key), given.where(set(names).__contains__)
        # Somebody's empty list of clips is a look at any of them.
        is_empty = self.batch.by_part(lambda rows: rows.is_empty and self.clip is not None)
        rows = np.flatnonzero(is_look & ~is_empty)
        looked = clips.codes[rows[first_rows(people.codes[rows], clips.codes[rows])]]
        is_shared = (
            count_by(looked, len(clips.values))[looked] + (is_empty.any() and len(names) > 1) > 1
        )
        is_shared |= Names(looked, clips.values).where(self.others.__contains__)
        is_named = self.batch.names(clip).take(rows).where(bool)
        return Layout(
            annotator,
            clip,
            tuple(names),
            tuple(nobody),
            _sound(annotator, names),
            len(clips.values),
            len(looked),
            float(is_shared.mean()) if len(looked) else 0.0,
            not (is_named.all() or (is_named.any() and len(clips.values) == 1)),
            self._evidence(clips) if len(self.batch.parts) > 1 else 0,
            (people.codes.tobytes(), clips.codes.tobytes()),
        )

    def _evidence(self, clips: Names) -> int:
        for stated in self._stated:
            is_given = stated.where(bool)
            clip, size = clips.codes[is_given], len(clips.values)
            files = count_by(clip[first_rows(clip, self.batch.part_of[is_given])], size)
            values = count_by(clip[first_rows(clip, stated.codes[is_given])], size)[files > 1]
            if len(values):
                return 1 if (values == 1).all() else -1 if (values > 1).mean() > 0.5 else 0
        return 0

    @cached_property
    def _stated(self) -> tuple[Names, Names]:
        media = Names.end_to_end([group.names("media") for group in self.groups])
        durations = Names.end_to_end([group.names("duration") for group in self.groups])
        whole_seconds = durations.map(lambda text: text and f"{to_seconds([text], fps=25)[0]:.0f}")
        return media.map(clip_key), whole_seconds


def _rest(origin: str, annotator: str) -> str:
    """An origin, less the piece of it that names the annotator."""
    base, _, which = annotator.removesuffix(":but-repeat").rpartition(":")
    if origin == annotator.removesuffix(":but-repeat"):
        return ""
    return f"{origin}:but-{which}" if origin == base and which in _PERSON_PIECES else origin


def _sound(origin: str, names: list[str]) -> Sound:
    if origin.endswith(":extra"):
        return Sound.PERSONAL if any(map(naming.is_second_coding, names)) else Sound.OTHER
    # A word that all have in common, as in BORIS_AB and BORIS_CD, is no part of a name.
    has_stem = any(
        len({naming.piece(name, end) for name in names}) == 1 for end in ("first", "last")
    )
    is_address = all("@" in name for name in names)
    return Sound.OTHER if names[1:] and has_stem and not is_address else sound_of(names)


def _other_tiers(names: list[str]) -> list[str]:
    """Beside tiers such as "rater 1" or "Ana", a tier of speech is nobody's opinion."""
    titled = [n for n in names if sound_of([n]) == Sound.TITLED and not naming.is_participant(n)]
    personal = [name for name in names if not layer_kind(name) or sounds_like_annotator(name)]
    kept = next((own for own in (titled, personal) if len(own) > 1), names)
    return [name for name in names if name not in kept and not naming.is_derived(name)]
