"""A recording's RMS envelope, and how a sound in it rises and falls.

Value `i` of an envelope is the RMS of the `FRAME` seconds centred on `i * HOP`.
"""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from laughviz.audio.cache import derived_array
from laughviz.audio.decode import read_blocks
from laughviz.base.arrays import Numbers

HOP = 0.01
FRAME = 0.05  # a longer one would pull the peak towards its slower side
PADDING = 1.0  # how far beyond an event its sound is followed, in seconds

_RATE = 16_000


@dataclass(frozen=True)
class Shape:
    """A peak, and the seconds from half its height up to it and from it down to half again."""

    peak_time: float
    attack: float
    decay: float


def envelope(path: Path) -> Numbers:
    """The whole file's envelope, computed a block at a time and cached."""

    def compute() -> Numbers:
        import librosa

        hop, frame = round(HOP * _RATE), round(FRAME * _RATE)
        waiting, parts = np.zeros(frame // 2, np.float32), []
        blocks = (block[0] for block in read_blocks(path, rate=_RATE))
        for block in chain(blocks, [np.zeros(frame // 2, np.float32)]):
            waiting = np.concatenate([waiting, block])
            if len(waiting) >= frame:
                rms = librosa.feature.rms(
                    y=waiting, frame_length=frame, hop_length=hop, center=False
                )
                parts.append(rms[0])
                waiting = waiting[rms.shape[1] * hop :]
        return np.concatenate(parts)

    return derived_array(path, f"envelope-{FRAME}", compute)


def loudness(levels: Numbers, start: float, end: float) -> float | None:
    """The envelope's mean between two times; None if the recording has ended by then."""
    inside = levels[_frames(start, end)]
    return float(inside.mean()) if len(inside) else None


def shape_of(levels: Numbers, start: float, end: float) -> Shape | None:
    """The shape of the loudest sound between two times, which only say where to look for it.

    None if it does not fall to half its height on both sides within `PADDING` of those times.

    >>> shape_of(np.array([0, 0, 4, 3, 2, 1, 0.0]), 0.02, 0.05)
    Shape(peak_time=0.02, attack=0.005, decay=0.02)
    """
    inner, outer = _frames(start, end), _frames(start - PADDING, end + PADDING)
    if not len(levels[inner]):
        return None
    window = np.asarray(levels[outer], np.float64)
    peak = inner.start - outer.start + int(levels[inner].argmax())
    while True:
        half = window[peak] / 2
        before = np.flatnonzero(window[:peak] < half)
        after = peak + np.flatnonzero(window[peak:] < half)
        first, last = (before[-1] + 1 if len(before) else 0), (after[0] if len(after) else None)
        # A mark that clips the sound must not move its peak.
        top = int(first + window[first:last].argmax())
        if window[top] <= window[peak]:
            break
        peak = top
    if not first or last is None:
        return None
    rise = first - (window[first] - half) / (window[first] - window[first - 1])
    fall = last - (half - window[last]) / (window[last - 1] - window[last])
    return Shape((outer.start + peak) * HOP, float(peak - rise) * HOP, float(fall - peak) * HOP)


def _frames(start: float, end: float) -> slice:
    return slice(max(0, round(start / HOP)), max(0, round(end / HOP)) + 1)
