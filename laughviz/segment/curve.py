"""What the frame classifiers share: windows over a stream, and laughs from a probability curve."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from laughviz.audio.container import probe
from laughviz.audio.decode import read_blocks
from laughviz.base.arrays import Bools, Floats, Ints, Samples
from laughviz.base.progress import Progress
from laughviz.segment.base import RATE, Analysis, Laugh


@dataclass(frozen=True)
class Rule:
    """How a curve becomes laughs. Times are in seconds."""

    threshold: float
    close_gaps_under: float
    shortest: float
    # A laugh must reach the threshold somewhere, and lasts while it is above this share of it.
    edge_share: float = 1.0


@dataclass(frozen=True, eq=False)
class CurveAnalysis(Analysis):
    """The probability of laughter in each frame of `frame` seconds, from time 0."""

    duration: float
    frame: float
    probability: Samples
    rule: Rule

    @property
    def times(self) -> Floats:
        """Each frame's centre."""
        return (np.arange(len(self.probability)) + 0.5) * self.frame

    @property
    def threshold(self) -> float:
        return self.rule.threshold

    def laughs(self, *, threshold: float | None = None) -> list[Laugh]:
        """Each laugh's score is its highest probability."""
        rule, curve = self.rule, self.probability
        needed = rule.threshold if threshold is None else threshold
        first, last = runs((curve >= needed * rule.edge_share) & (curve > 0))
        apart = (first[1:] - last[:-1]) * self.frame >= rule.close_gaps_under - 1e-9
        first, last = np.append(first[:1], first[1:][apart]), np.append(last[:-1][apart], last[-1:])
        found = (
            Laugh(a * self.frame, min(b * self.frame, self.duration), float(curve[a:b].max()))
            for a, b in zip(first.tolist(), last.tolist(), strict=True)
        )
        return [
            laugh
            for laugh in found
            if laugh.score >= needed and laugh.end - laugh.start >= rule.shortest - 1e-9
        ]


def runs(on: Bools) -> tuple[Ints, Ints]:
    """Where each run of True begins, and the place after its end.

    >>> [edge.tolist() for edge in runs(np.array([True, True, False, True]))]
    [[0, 3], [2, 4]]
    """
    edges = np.flatnonzero(np.diff(on, prepend=False, append=False))
    return edges[::2], edges[1::2]


def mono_blocks(path: Path, progress: Progress, seconds: float = 10) -> Iterator[Samples]:
    """The file's sound at 16 kHz, with a call to `progress` before each block and at the end."""
    duration, done = probe(path).duration, 0
    for block in read_blocks(path, rate=RATE, block_seconds=seconds):
        progress(min(done / RATE / duration, 1.0))
        done += block.shape[1]
        yield block[0]
    progress(1.0)


def windows(
    blocks: Iterable[Samples], size: int, hop: int, *, align: int | None = None
) -> Iterator[tuple[int, Samples]]:
    """Overlapping windows with their first samples' numbers, until the sound is covered.

    The last may be short. With `align` it moves back to be nearly full, by a multiple of that.

    >>> [(first, len(part)) for first, part in windows([np.zeros(13)], 8, 6)]
    [(0, 8), (6, 7)]
    >>> [(first, len(part)) for first, part in windows([np.zeros(9)], 8, 6, align=2)]
    [(0, 8), (2, 7)]
    """
    held, held_from, first, covered = np.zeros(0, np.float32), 0, 0, 0
    for block in blocks:
        held = np.concatenate([held, block])
        while held_from + len(held) >= first + size:
            held, held_from = held[first - held_from :], first
            yield first, held[:size]
            first, covered = first + hop, first + size
    if (end := held_from + len(held)) > covered:
        if align:
            first = max(0, -((size - end) // align) * align)
        yield first, held[first - held_from :]
