"""A localizer's output, and how its clip names meet a corpus's."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

import numpy as np

from laughviz.base import limits
from laughviz.base.arrays import Floats, Ints
from laughviz.base.errors import LaughvizError
from laughviz.corpus.model import ReadOnlyArrays
from laughviz.corpus.report import PLACES_SHOWN, LoadReport, ReportWriter

# Clip, start, end, score. A clip with no times is one where the localizer ran and found nothing.
Row = tuple[str, float | None, float | None, float | None]
# A clip that a localizer's output omits counts as one where it predicted nothing, or is left out.
OMITTED = ("silent", "skip")


@dataclass(frozen=True, eq=False, repr=False)
class Predictions(ReadOnlyArrays):
    """Intervals in seconds, as given. `clip` indexes `clip_names`, the clips that were run."""

    clip_names: tuple[str, ...]
    clip: Ints
    start: Floats
    end: Floats
    score: Floats  # NaN where none was given
    # A run over chosen clips is scored on those alone; a file's omissions count as silence.
    partial: bool = False
    simulated: bool = False
    report: LoadReport = field(default_factory=LoadReport)

    def __len__(self) -> int:
        return len(self.start)

    def __repr__(self) -> str:
        kind = "Simulated Predictions" if self.simulated else "Predictions"
        return f"<{kind}: {len(self):,} intervals on {len(self.clip_names):,} clips>"

    @property
    def has_scores(self) -> bool:
        return bool(np.isfinite(self.score).any())

    def omitting(self, omitted: str | None) -> "Predictions":
        """These predictions under one of the rules `OMITTED`. None keeps their own."""
        if omitted is not None and omitted not in OMITTED:
            raise LaughvizError(
                f"omitted cannot be {omitted!r}. Choose from: {', '.join(OMITTED)}."
            )
        return replace(self, partial=omitted == "skip") if omitted else self

    @classmethod
    def from_rows(
        cls,
        rows: Iterable[Sequence[object]],
        *,
        partial: bool = False,
        simulated: bool = False,
        report: ReportWriter | None = None,
    ) -> "Predictions":
        """Build from `(clip, start, end[, score])` rows; None for both times is "found nothing".

        >>> Predictions.from_rows([("a.wav", 1.0, 2.5), ("b.wav", None, None)])
        <Predictions: 1 intervals on 2 clips>
        """
        codes: dict[str, int] = {}
        cells = [
            (codes.setdefault(str(name), len(codes)), start, end, score[0] if score else None)
            for name, start, end, *score in rows
        ]
        if len(cells) > limits.MAX_MARKS:
            raise LaughvizError(f"There are over {limits.MAX_MARKS:,} predictions. Split the file.")
        names = tuple(codes)
        clip, start, end, score = np.array(cells, dtype=np.float64).reshape(-1, 4).T
        blank = np.isnan(start) & np.isnan(end)
        sound = (start >= -limits.MAX_SECONDS) & (start <= end) & (end <= limits.MAX_SECONDS)
        for row in np.flatnonzero(~blank & ~sound)[:1]:
            raise LaughvizError(
                f"A prediction on clip {names[int(clip[row])]!r} runs from {start[row]:g} to "
                f"{end[row]:g} s. Give a start and a later end, in seconds."
            )
        report = report or ReportWriter()
        points = clip[start == end].astype(int)
        places = (f"clip {names[code]!r}" for code in points[:PLACES_SHOWN])
        report.note("Predictions of no length left out", *places, count=len(points))
        kept = end > start
        columns = clip[kept].astype(np.int64), start[kept], end[kept], score[kept]
        return cls(names, *columns, partial=partial, simulated=simulated, report=report.report())

    def rows(self) -> Iterator[Row]:
        """The table `clip,start,end,score`, with a blank row for each clip that has nothing."""
        order = np.lexsort((self.start, self.clip))
        edges = np.searchsorted(self.clip[order], np.arange(len(self.clip_names) + 1))
        for code, name in enumerate(self.clip_names):
            if edges[code] == edges[code + 1]:
                yield name, None, None, None
            for row in order[edges[code] : edges[code + 1]]:
                score = None if np.isnan(self.score[row]) else float(self.score[row])
                yield name, float(self.start[row]), float(self.end[row]), score


def bare_name(name: str) -> str:
    """A name without its folder and extension.

    >>> bare_name("audio/408.mp4"), bare_name("take.2")
    ('408', 'take.2')
    """
    path = PurePosixPath(name.replace("\\", "/"))
    extension = path.suffix[1:]
    is_extension = extension.isalnum() and not extension.isdigit() and len(extension) <= 8
    return path.stem if is_extension else path.name


def match_names(names: Sequence[str], clips: Sequence[str]) -> Ints:
    """For each name, the index of its clip or -1: exactly, else without folder and extension.

    A loose match never takes a clip that another name matches exactly, and must be unambiguous.
    """
    exact = {clip: row for row, clip in enumerate(clips)}
    found = np.array([exact.get(name, -1) for name in names], dtype=np.int64)
    unmatched = np.flatnonzero(found < 0).tolist()
    if not unmatched:
        return found
    taken = set(found.tolist())
    free: dict[str, list[int]] = {}
    for row, clip in enumerate(clips):
        if row not in taken:
            # A dot in a clip's name need not start an extension: "s01.ep" meets "s01.ep.wav".
            for key in {bare_name(clip), clip.replace("\\", "/").rpartition("/")[2]}:
                free.setdefault(key, []).append(row)
    claimed: dict[int, str] = {}
    for position in unmatched:
        name = names[position]
        file_name = name.replace("\\", "/").rpartition("/")[2]
        rows = free.get(file_name) or free.get(bare_name(name), [])
        if len(rows) > 1:
            raise LaughvizError(
                f"{name!r} could be clip {clips[rows[0]]!r} or {clips[rows[1]]!r}. "
                "Use the clips' full names."
            )
        for row in rows:
            if claimed.setdefault(row, name) != name:
                raise LaughvizError(
                    f"{claimed[row]!r} and {name!r} could both be clip {clips[row]!r}. "
                    "Use the clips' full names."
                )
            found[position] = row
    return found
