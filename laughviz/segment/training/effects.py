"""Signal processing for training mixtures: levels, filters, rooms and recording channels.

Functions that take `rng` draw their own settings. Filters work on the last axis.
"""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.random import Generator
from scipy import fft, ndimage, signal

from laughviz.base.arrays import Numbers, Samples
from laughviz.segment.base import RATE

Item = TypeVar("Item")
STEP = RATE // 100
WINDOW = np.sqrt(np.hanning(513)[:-1]).astype(np.float32)


def pick(rng: Generator, items: Sequence[Item], weights: Sequence[float] | None = None) -> Item:
    shares = None if weights is None else np.divide(weights, sum(weights))
    return items[rng.choice(len(items), p=shares)]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def gain(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def length_of(seconds: float) -> int:
    return round(seconds * RATE)


def white(rng: Generator, length: int) -> Samples:
    return rng.standard_normal(length, dtype=np.float32)


def curve(points: Sequence[float] | Numbers, length: int) -> Samples:
    """Straight lines through evenly spaced points."""
    places = np.linspace(0, length - 1, len(points))
    return np.interp(np.arange(length), places, points).astype(np.float32)


def wander(rng: Generator, length: int, per_second: float) -> Samples:
    """A random curve around 0 with about this many turns a second, and a deviation near 1."""
    return curve(rng.standard_normal(2 + int(per_second * length / RATE)), length)


def powers(sound: Samples) -> Samples:
    """The mean square of each 10 ms."""
    padded = np.pad(sound, (0, -len(sound) % STEP))
    return np.square(padded).reshape(-1, STEP).mean(1)


def at_level(sound: Samples, decibels: float = 0) -> Samples:
    """The sound with its louder half at this level, whatever its pauses."""
    power = powers(sound)
    loud = power[power >= power.mean() / 2].mean()
    return sound * (gain(decibels) / float(np.sqrt(loud + 1e-12)))


def audible(sound: Samples, range_db: float) -> slice:
    """From the first to the last 10 ms that come within `range_db` of the loudest."""
    power = ndimage.uniform_filter1d(powers(sound), 3)
    steps = np.flatnonzero(power >= power.max() * gain(-range_db) ** 2)
    return slice(int(steps[0]) * STEP, min(len(sound), (int(steps[-1]) + 1) * STEP))


def trimmed(sound: Samples, range_db: float) -> Samples:
    return sound[audible(sound, range_db)]


def faded(sound: Numbers, rise: float = 0.01, fall: float = 0.02) -> Samples:
    time = np.arange(len(sound), dtype=np.float32) / RATE
    return sound * np.minimum(1, np.minimum(time / rise, time[::-1] / fall))


def excerpt(rng: Generator, sound: Samples, length: int) -> Samples:
    """A stretch of this length from a random place, looped if the sound is shorter."""
    start = rng.integers(len(sound) - length if len(sound) > length else len(sound))
    return sound.take(np.arange(start, start + length), mode="wrap")


def add(track: Samples, sound: Samples, start: int) -> None:
    """Add the sound into the track in place; whatever falls outside is lost."""
    first, last = max(start, 0), min(start + len(sound), len(track))
    if first < last:
        track[first:last] += sound[first - start : last - start]


def at_speed(sound: Samples, speed: float) -> Samples:
    """Played faster or slower, so that pitch, timbre and tempo move together."""
    return signal.resample_poly(sound, 40, round(40 * speed)).astype(np.float32)


def spectra(sound: Samples) -> Numbers:
    """Half-overlapping 32 ms frames, `(frames, 257)`, which `from_spectra` undoes."""
    padded = np.pad(sound, (256, 256 + -len(sound) % 256))
    return fft.rfft(np.lib.stride_tricks.sliding_window_view(padded, 512)[::256] * WINDOW)


def from_spectra(frames: Numbers, length: int) -> Samples:
    pieces = fft.irfft(frames) * WINDOW
    return (pieces[1:, :256] + pieces[:-1, 256:]).ravel()[:length].astype(np.float32)


def filtered(sound: Samples, hertz: Sequence[float] | Numbers, decibels: Numbers) -> Samples:
    """Through the filter whose response passes through these points."""
    response = 10 ** (np.interp(fft.rfftfreq(512, 1 / RATE), hertz, decibels) / 20)
    taps = (fft.fftshift(fft.irfft(response)) * WINDOW**2).astype(np.float32)
    taps = taps.reshape((1,) * (sound.ndim - 1) + (-1,))
    return signal.oaconvolve(sound, taps, axes=-1)[..., 256 : 256 + sound.shape[-1]]


def coloured(rng: Generator, sound: Samples, spread_db: float = 4, tilt_db: float = 0) -> Samples:
    """Through a random equaliser, with `tilt_db` more at each octave up."""
    hertz = np.geomspace(62.5, 8000, 12)
    return filtered(sound, hertz, rng.normal(0, spread_db, 12) + tilt_db * np.log2(hertz / 1000))


def noise(rng: Generator, length: int) -> Samples:
    """Anything from rumble to hiss, at times with mains hum."""
    sound = at_level(coloured(rng, white(rng, length), 4, rng.uniform(-8, 0)))
    if rng.random() < 0.15:
        phase = np.arange(length, dtype=np.float32) * (2 * np.pi * pick(rng, (50, 60)) / RATE)
        sound += np.sin(phase) ** pick(rng, (1, 9))
    return sound


def in_room(rng: Generator, sound: Samples, decay: float, wet_db: float) -> Samples:
    """With reverberation that falls 60 dB in `decay` seconds, and faster in the treble."""
    time = np.arange(length_of(0.8 * decay), dtype=np.float32) / RATE
    bass = signal.lfilter([0.5], [1, -0.7], white(rng, len(time)))
    tail = (bass + white(rng, len(time)) * 1e-2 ** (time / decay)) * 1e-3 ** (time / decay)
    tail[: length_of(rng.uniform(0.003, 0.025))] = 0
    tail[rng.integers(40, 800, 5)] += rng.normal(0, 6, 5)
    tail *= gain(wet_db) / np.linalg.norm(tail)
    tail[0] = 1
    tail /= np.linalg.norm(tail)
    return signal.fftconvolve(sound, tail.astype(np.float32))[: len(sound)]


def through_microphone(rng: Generator, stems: Samples) -> Samples:
    """Coloured, and often cut to the band of a telephone, an old broadcast or a small speaker."""
    hertz = np.geomspace(20, 8000, 80)
    decibels = curve(rng.normal(0, 2.5, 12), 80) + rng.uniform(-1.5, 2) * np.log2(hertz / 1000)
    if rng.random() < 0.4:
        decibels -= 20 * np.maximum(0, np.log2(log_uniform(rng, 80, 400) / hertz))
    if rng.random() < 0.4:
        slope = log_uniform(rng, 20, 300)
        decibels -= slope * np.maximum(0, np.log2(hertz / rng.uniform(3200, 7600)))
    return filtered(stems, hertz, decibels.clip(-80))


def compressor_gain(rng: Generator, sound: Samples) -> Samples:
    """The gain, sample by sample, with which a broadcast's compressor would even out the sound."""
    release = log_uniform(rng, 0.02, 0.3)
    power = ndimage.maximum_filter1d(powers(sound), 5)
    level = signal.lfilter([release], [1, release - 1], power) + power / 2 + 1e-12
    over = np.maximum(1, level / (level.max() * gain(-rng.uniform(10, 30)) ** 2))
    return curve(over ** -rng.uniform(0.15, 0.4), len(sound))


def overdriven(sound: Samples, drive: float) -> Samples:
    return np.tanh(at_level(sound) * drive)


def through_codec(rng: Generator, sound: Samples) -> Samples:
    """With the holes and the coarse steps that a low bit rate leaves in the spectrum."""
    frames = spectra(sound)
    size = np.abs(frames)
    masking = ndimage.uniform_filter1d(size, 17, axis=1) * rng.uniform(0.3, 1.2)
    step = masking + size.max() * gain(-rng.uniform(50, 75)) + 1e-9
    return from_spectra(np.round(frames / step) * step, len(sound))
