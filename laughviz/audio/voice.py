"""A source-filter voice, which babbles or laughs.

Pulses from the vocal folds and the noise of breath pass through the resonances (formants) of a
vocal tract. An utterance is a list of poses of that tract, between which the voice glides.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from laughviz.base.arrays import Floats, Numbers, Samples

RATE = 16_000
_HOP = 128
_FFT = 3 * _HOP  # a frame is two hops; the third holds the tract's ringing
_HERTZ = np.fft.rfftfreq(_FFT, 1 / RATE).astype(np.float32)
_DELAY = np.exp(-2j * np.pi * _HERTZ / RATE).astype(np.complex64)
_WINDOW = np.hanning(2 * _HOP + 1)[:-1].astype(np.float32)

Formants = tuple[float, ...]  # the first three, in hertz


class Pose(NamedTuple):
    time: float
    formants: Formants
    voiced: float = 0.0
    breath: float = 0.0  # noise at the folds, which the tract colours
    hiss: float = 0.0  # noise at the teeth, around `hiss_hertz`
    hiss_hertz: float = 4000.0
    pitch: float = 1.0  # a multiple of the speaker's own


@dataclass(frozen=True)
class Person:
    pitch: float  # in speech, in hertz
    tract: float  # a shorter tract has higher formants

    @classmethod
    def draw(cls, rng: Generator) -> "Person":
        if rng.random() < 0.5:
            return cls(rng.uniform(95, 135), rng.uniform(0.96, 1.06))
        return cls(rng.uniform(170, 220), rng.uniform(1.1, 1.2))


_SCHWA = (500, 1450, 2500)
_VOWELS = (
    *[(290, 2250, 2950), (400, 1950, 2600), (550, 1780, 2500), (680, 1680, 2450)],
    *[(730, 1120, 2500), (560, 880, 2450), (440, 1050, 2350), (320, 950, 2250), (630, 1220, 2450)],
)
_LAUGHED = ((800, 1300, 2600), (760, 1400, 2600), (680, 1600, 2600), (650, 1200, 2550))
_LIPS, _TEETH, _PALATE = (250, 950, 2200), (280, 1700, 2650), (270, 1950, 2350)
# Each consonant is a few steps of (seconds, formants, voiced, breath, hiss, hiss_hertz).
_CONSONANTS: tuple[list[tuple[float, Formants, float, float, float, float]], ...] = (
    [(0.09, _TEETH, 0, 0, 0.28, 6200)],  # s
    [(0.06, _TEETH, 0.15, 0, 0.16, 6000)],  # z
    [(0.09, _PALATE, 0, 0, 0.3, 3300)],  # sh
    [(0.07, _LIPS, 0, 0, 0.04, 5000)],  # f
    [(0.04, _LIPS, 0.25, 0, 0.02, 4500)],  # v
    [(0.05, _LIPS, 0, 0, 0, 900), (0.015, _LIPS, 0, 0.1, 0.1, 900)],  # p
    [(0.04, _TEETH, 0, 0, 0, 4500), (0.03, _TEETH, 0, 0.05, 0.2, 4500)],  # t
    [(0.045, _PALATE, 0, 0, 0, 2000), (0.03, _PALATE, 0, 0.07, 0.14, 2000)],  # k
    [(0.045, _LIPS, 0.1, 0, 0, 900)],  # b
    [(0.035, _TEETH, 0.1, 0, 0, 3800), (0.005, _TEETH, 0.2, 0, 0.12, 3800)],  # d
    [(0.055, (240, 1050, 2300), 0.5, 0, 0, 4000)],  # m
    [(0.05, (240, 1500, 2600), 0.5, 0, 0, 4000)],  # n
    [(0.045, (350, 1100, 2800), 0.6, 0, 0, 4000)],  # l
    [(0.05, (340, 1100, 1500), 0.6, 0, 0, 4000)],  # r
    [(0.045, (300, 650, 2200), 0.55, 0, 0, 4000)],  # w
    [(0.04, (270, 2150, 2950), 0.55, 0, 0, 4000)],  # y
)


def speak(rng: Generator, person: Person, seconds: float) -> Samples:
    """One phrase of nonsense, no longer than `seconds`, at an RMS of 1."""
    poses, now = [Pose(0, _SCHWA)], 0.01

    def consonant() -> None:
        nonlocal now
        for step in _CONSONANTS[rng.integers(len(_CONSONANTS))]:
            pose = Pose(now + 0.008, *step[1:], pitch=(poses[-1].pitch + 0.97) / 2)
            now += 0.016 + step[0] * rng.uniform(0.6, 1.0)
            poses.extend([pose, pose._replace(time=now - 0.008)])

    while now < seconds - 0.33:
        stressed, last = rng.random() < 0.4, now > seconds - 0.62
        consonant()
        vowel = _VOWELS[rng.integers(len(_VOWELS))] if stressed or rng.random() < 0.6 else _SCHWA
        glide = _VOWELS[rng.integers(len(_VOWELS))] if stressed and rng.random() < 0.4 else vowel
        length = rng.uniform(0.12, 0.2) if stressed or last else rng.uniform(0.05, 0.09)
        level = (1.0 if stressed else 0.65) * (1 - 0.3 * now / seconds)
        pitch = rng.uniform(1.08, 1.3) if stressed else rng.uniform(0.94, 1.04)
        after = 0.8 if last else pitch * rng.uniform(0.88, 1.08)
        onset = tuple((a + b) / 2 for a, b in zip(poses[-1].formants, vowel, strict=True))
        poses.append(Pose(now + 0.005, onset, 0.8 * level, 0.02, pitch=pitch * 0.95))
        poses.append(Pose(now + 0.4 * length, vowel, level, 0.03, pitch=pitch))
        poses.append(Pose(now + 0.85 * length, glide, 0.75 * level, 0.03, pitch=after))
        now += length
        if rng.random() < 0.35 and now < seconds - 0.15:
            consonant()
        if last:
            break
    poses.append(Pose(now + 0.04, _SCHWA, pitch=0.8))
    falling = [pose._replace(pitch=pose.pitch * (1.08 - 0.16 * pose.time / now)) for pose in poses]
    return _utter(rng, person, falling, effort=0.0)


def laugh(rng: Generator, person: Person, seconds: float, *, hearty: bool = True) -> Samples:
    """One breath of “ha ha ha”, falling in pitch and force, at an RMS of 1."""
    vowel = _LAUGHED[rng.integers(len(_LAUGHED))]
    period = rng.uniform(0.17, 0.23)
    height = rng.uniform(1.9, 2.7) if hearty else rng.uniform(1.4, 2.0)
    height *= (115 / person.pitch) ** 0.3
    breathy = rng.uniform(0.15, 0.4)
    poses, now = [Pose(0, vowel, pitch=height)], 0.0
    while now < seconds - 0.1 or not now:
        spent = now / seconds
        held = not now and hearty and seconds > 1 and rng.random() < 0.5
        length = period * (rng.uniform(1.4, 2.2) if held else rng.uniform(0.9, 1.1) + 0.2 * spent)
        level = (1 - 0.65 * spent) * rng.uniform(0.75, 1.1)
        pitch = height * (1 - 0.28 * spent) * rng.uniform(0.93, 1.08)
        shape = (vowel[0] * rng.uniform(0.92, 1.08), vowel[1] * rng.uniform(0.96, 1.04), vowel[2])
        call = length - period * rng.uniform(0.35, 0.5)
        for time, voiced, breath, bend in (
            (0.02, 0.0, 0.9, 0.95),
            (0.04, 1.0, 1.0, 1.04),
            (0.04 + 0.4 * (call - 0.04), 0.85, 1.0, 1.02),
            (call, 0.15, 0.7, 0.84),
            (call + 0.025, 0.0, 0.35, 0.8),
        ):
            air = level * breath * breathy
            poses.append(Pose(now + time, shape, level * voiced, air, pitch=pitch * bend))
        now += length
    poses.append(Pose(now + 0.03, vowel, pitch=height * 0.7))
    return _utter(rng, person, poses, effort=1.0 if hearty else 0.5)


def _utter(rng: Generator, person: Person, poses: list[Pose], *, effort: float) -> Samples:
    """Sound the poses. Effort makes a voice brighter and rougher."""
    frames = int(poses[-1].time * RATE / _HOP) + 2
    times = [pose.time for pose in poses]
    table = np.array([(*pose.formants, *pose[2:]) for pose in poses])
    tracks = [np.interp(np.arange(frames) * _HOP / RATE, times, column) for column in table.T]
    *formants, voiced, breath, hiss, hiss_hertz, pitch = np.array(tracks, np.float32)[:, :, None]
    jitter = 1 + rng.normal(0, 0.008 + 0.017 * effort, frames)
    shimmer = rng.normal(1, 0.05 + 0.08 * effort, voiced.shape).astype(np.float32)
    pulses = _spectra(_pulses(person.pitch * pitch[:, 0] * jitter))
    noise = _spectra(rng.standard_normal((frames + 1) * _HOP, np.float32))

    widths = np.array([80, 100, 150, 220, 300, 400, 500, 600]) * (1 + 0.8 * effort)
    upper = [hertz for hertz in range(3450, 8000, 1000) if hertz * person.tract < RATE / 2]
    tract = np.ones(1, np.complex64)
    for hertz, width in reversed(list(zip([*formants, *upper], widths, strict=False))):
        tract = tract * _resonance(np.float32(hertz) * np.float32(person.tract), width)
    tilt = 1 / (1 + 1j * _HERTZ / (250 + 500 * effort)) / (1 + 1j * _HERTZ / 4000)
    airy = _HERTZ / (_HERTZ + 500) / (1 + _HERTZ / 2500)
    teeth = 1 / (1 + ((_HERTZ - hiss_hertz) / (0.25 * hiss_hertz)) ** 2)
    spectra = pulses * _unit(tract * tilt) * (voiced * shimmer)
    spectra += noise * (_unit(tract * airy) * breath + _unit(teeth) * hiss)

    pieces = np.fft.irfft(spectra, _FFT).reshape(frames, 3, _HOP)
    sound = np.zeros((frames + 2, _HOP), np.float32)
    for lag in range(3):
        sound[lag : lag + frames] += pieces[:, lag]
    return at_unit_rms(sound[1:].ravel())


def at_unit_rms(sound: Numbers) -> Samples:
    return (sound / (np.sqrt(np.mean(sound**2)) + 1e-9)).astype(np.float32)


def _pulses(pitch: Floats) -> Samples:
    """Every harmonic below the Nyquist frequency at equal strength, with a power of 1."""
    hertz = np.interp(np.arange((len(pitch) + 1) * _HOP) / _HOP - 1, np.arange(len(pitch)), pitch)
    cycles = np.cumsum(hertz / RATE)
    angle = (np.pi * (cycles - np.floor(cycles) - 0.5)).astype(np.float32)
    angle[angle == 0] = 1e-6
    harmonics = np.floor(0.49 * RATE / hertz).astype(np.float32)
    return (np.sin((2 * harmonics + 1) * angle) / np.sin(angle) - 1) / np.sqrt(2 * harmonics)


def _spectra(sound: Samples) -> Numbers:
    frames = np.lib.stride_tricks.sliding_window_view(sound, 2 * _HOP)[::_HOP]
    return np.fft.rfft(frames * _WINDOW, _FFT)


def _resonance(hertz: Numbers | np.float32, width: float) -> Numbers:
    radius = float(np.exp(-np.pi * width / RATE))
    return 1 / (1 + radius**2 * _DELAY**2 - 2 * radius * np.cos(2 * np.pi / RATE * hertz) * _DELAY)


def _unit(response: Numbers) -> Numbers:
    """Each frame's filter, scaled to pass white noise at its own power."""
    return response * np.mean(np.abs(response) ** 2, axis=-1, keepdims=True) ** -0.5
