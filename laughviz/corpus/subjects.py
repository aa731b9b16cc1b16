"""Whose behaviour a mark is, and how subjects are kept apart.

Statistics compare intervals on an integer **axis** of microseconds or frames. A clip's subjects
follow one another on it, far apart, so marks of two subjects never meet and a clip stays one clip.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from laughviz.base.arrays import Bools, Ints, count_by, starts_of
from laughviz.base.errors import LaughvizError
from laughviz.corpus.column import MISSING
from laughviz.corpus.model import SUBJECT, Corpus, Marks
from laughviz.corpus.spans import TIME_BITS

APART, POOL = "apart", "pool"
# Why several subjects are pooled.
ASKED, NAMED_DIFFERENTLY = "asked", "named differently"
_CODE_BITS = 32


@dataclass(frozen=True, eq=False)
class Subjects:
    """The subjects that anyone marked on each clip. Marks that name none are a subject too."""

    clips: int
    names: tuple[str, ...]  # by code; none unless they are kept apart
    keys: Ints  # each (clip, subject) that occurs, sorted
    pooled: str | None = None

    @property
    def apart(self) -> bool:
        return bool(self.names)

    @cached_property
    def per_clip(self) -> Ints:
        """How many times each clip lies on the axis."""
        return np.maximum(self._marked, 1)

    @cached_property
    def stride(self) -> int:
        """From one subject's start on the axis to the next's."""
        return (1 << TIME_BITS) // (int(self.per_clip.max(initial=1)) + 1 if self.apart else 1)

    def codes(self, marks: Marks) -> Ints:
        """Each mark's or point's subject, as a code into `names`, or MISSING."""
        return marks.attributes[SUBJECT].codes if self.apart else np.full(len(marks), MISSING)

    def shift(self, clip: Ints, code: Ints) -> Ints:
        """Where each subject starts on its clip's axis. One that nobody marked there comes last."""
        keys = _key(clip, code)
        place = np.searchsorted(self.keys, keys) - starts_of(self._marked)[clip]
        known = np.isin(keys, self.keys) | (self._marked[clip] == 0)
        return np.where(known, place, self._marked[clip]) * self.stride

    @cached_property
    def _marked(self) -> Ints:
        return count_by(self.keys >> _CODE_BITS, self.clips)


def subjects_of(corpus: Corpus, kept: Bools, clip_rows: Ints, choice: str) -> Subjects:
    """The subjects of these annotations, whose clips are `clip_rows`, whichever label is chosen."""

    def together(why: str | None = None) -> Subjects:
        return Subjects(len(clip_rows), (), np.zeros(0, np.int64), why)

    if not corpus.has_subjects or SUBJECT not in corpus.marks.attributes:
        return together()
    tables = [marks.take(kept[marks.annotation]) for marks in (corpus.marks, corpus.points)]
    code = np.concatenate([marks.attributes[SUBJECT].codes for marks in tables])
    annotation = np.concatenate([marks.annotation for marks in tables])
    clip = np.searchsorted(clip_rows, corpus.annotations.clip[annotation])
    if len(np.unique(_key(clip, code))) == len(np.unique(clip)):
        return together()
    if choice == POOL:
        return together(ASKED)
    if not _share_names(corpus.annotations.annotator[annotation], code):
        return together(NAMED_DIFFERENTLY)
    keys = np.unique(_key(clip, code)[: len(tables[0])])
    subjects = Subjects(len(clip_rows), corpus.marks.attributes[SUBJECT].values, keys)
    if (longest := corpus.durations[clip_rows].max()) > (room := subjects.stride / 1e6 - 2):
        raise LaughvizError(
            f"With {subjects.per_clip.max():,} subjects on a clip, clips can last {room:,.0f} s, "
            f"and one lasts {longest:,.0f} s. Split it, or give --subjects pool."
        )
    return subjects


def _share_names(annotator: Ints, code: Ints) -> bool:
    """Whether everyone uses a name that someone else does."""
    people = np.unique(annotator)
    named = code != MISSING
    user, name = np.divmod(np.unique(_key(annotator[named], code[named])), 1 << _CODE_BITS)
    return len(people) < 2 or len(np.unique(user[count_by(name, 0)[name] > 1])) == len(people)


def _key(group: Ints, code: Ints) -> Ints:
    return (group << _CODE_BITS) + code + 1
