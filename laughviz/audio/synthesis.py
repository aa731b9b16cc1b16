"""The sound of a simulated clip: a speaker in the centre, and an audience all around.

Nothing here is recorded, and a scene always sounds the same.
"""

import io
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from laughviz.audio.cache import digest
from laughviz.audio.container import SYNTHETIC_TAG
from laughviz.audio.scene import Laugh, Scene
from laughviz.audio.voice import RATE, Person, at_unit_rms, laugh, speak
from laughviz.base import seal
from laughviz.base.arrays import Numbers, Samples

VERSION = 1  # part of the cache's key: raise it whenever the sound changes

_SPEECH_RMS = 0.055
_ROOM_TONE_RMS = 0.0004
_AUDIENCE = 24  # distinct laughs, each heard at several speeds and places
_TAIL = 0.25  # seconds in which a laugh dies away after its end
_INTERLUDE_CHANCE = 0.2

Span = tuple[float, float]


def scene_to_flac(scene: Scene) -> bytes:
    """The scene as a FLAC file that is tagged as synthetic."""
    import soundfile

    file = io.BytesIO()
    with soundfile.SoundFile(file, "w", RATE, 2, format="FLAC") as output:
        output.comment, output.artist = SYNTHETIC_TAG, seal.BLANK
        output.write(render(scene).T)
    return file.getvalue()


def render(scene: Scene) -> Samples:
    """The scene in stereo at `RATE`, shaped (2, samples)."""
    rng = np.random.default_rng(int(digest(scene), 16))
    mix = rng.standard_normal((2, max(1, round(scene.duration * RATE))), np.float32)
    mix *= _ROOM_TONE_RMS

    def add(start: float, sound: Numbers, rms: float) -> None:
        place = mix[:, round(start * RATE) :][:, : sound.shape[-1]]
        place += rms * sound[..., : place.shape[1]]

    speaker, room = Person.draw(rng), _room(rng)
    heard = [event for event in scene.laughs if event.audible]
    voices = _audience(rng) if any(event.audience for event in heard) else []
    closeness = _SPEECH_RMS * np.exp(rng.normal(0, 0.25))
    for event in heard:
        rms = closeness * (0.3 + 1.2 * event.strength) * (0.7 if event.chuckle else 1)
        if event.audience:
            add(event.start, _crowd(rng, voices, event, room), rms)
        else:
            add(event.start, _alone(rng, speaker, event), rms)

    busy = [(event.start - 0.1, event.end + 0.15) for event in heard]
    everything = [(event.start - 1, event.end + 1) for event in scene.laughs]
    roomy = [gap for gap in _gaps(everything, scene.duration) if gap[1] - gap[0] > 4]
    if roomy and rng.random() < _INTERLUDE_CHANCE:
        first, last = roomy[rng.integers(len(roomy))]
        seconds = rng.uniform(2, 3.5)
        start = rng.uniform(first, last - seconds)
        interlude = _applause if rng.random() < 0.5 else _music
        add(start, _reverberate(interlude(rng, seconds), room), 0.8 * closeness)
        busy.append((start - 0.1, start + seconds))
    for start, end in _gaps(busy, scene.duration):
        for at, seconds in _phrases(rng, start, end):
            add(at, speak(rng, speaker, seconds), _SPEECH_RMS * rng.uniform(0.8, 1.2))
    return mix * np.float32(min(1, 0.95 / np.abs(mix).max()))


def _gaps(spans: Sequence[Span], duration: float) -> Iterator[Span]:
    now = 0.0
    for start, end in [*sorted(spans), (duration, duration)]:
        if start > now:
            yield now, start
        now = max(now, end)


def _phrases(rng: Generator, start: float, end: float) -> Iterator[Span]:
    """The start and length of each phrase that fills a gap, with a breath between them."""
    while (left := end - (start := start + rng.uniform(0.1, 0.35))) > 0.6:
        seconds = left if left < 3.4 else rng.uniform(1.3, 2.6)
        yield start, seconds
        start += seconds


def _audience(rng: Generator) -> list[Samples]:
    return [laugh(rng, Person.draw(rng), rng.uniform(1.2, 2.0)) for _ in range(_AUDIENCE)]


def _alone(rng: Generator, person: Person, event: Laugh) -> Samples:
    seconds = event.end - event.start
    breaths = int(np.ceil(seconds / 2.5))
    bouts = [
        laugh(rng, person, seconds / breaths, hearty=not event.chuckle) * 0.75**breath
        for breath in range(breaths)
    ]
    return np.concatenate(bouts)[: round((seconds + _TAIL) * RATE)]


def _crowd(rng: Generator, voices: list[Samples], event: Laugh, room: Samples) -> Samples:
    """Many people who start nearly together and stop one by one."""
    seconds = event.end - event.start
    time = np.arange(round((seconds + _TAIL) * RATE)) / RATE
    crowd = np.zeros((2, len(time)), np.float32)
    for person in range(round((8 if event.chuckle else 22) + 14 * event.strength)):
        at = min(rng.exponential(0.08), seconds / 3) if person else 0.0
        stop = seconds * (rng.uniform(0.5, 1) if person > 3 else 1)
        pan = rng.uniform(0, np.pi / 2)  # from left to right
        gains = np.array([[np.cos(pan)], [np.sin(pan)]], np.float32) * rng.lognormal(0, 0.5)
        while at < stop:
            voice, speed = voices[rng.integers(len(voices))], rng.uniform(0.88, 1.14)
            place = crowd[:, round(at * RATE) :][:, : int((len(voice) - 1) / speed)]
            steps = np.arange(place.shape[1]) * speed
            place += gains * np.interp(steps, np.arange(len(voice)), voice).astype(np.float32)
            at += len(voice) / RATE / speed + rng.uniform(0, 0.3)
    peak = min(0.2, seconds / 4)
    swell = np.interp(time, [0, peak, seconds, seconds + _TAIL], [0.25, 1, 0.45, 0])
    return _reverberate(crowd * swell.astype(np.float32), room)


def _room(rng: Generator) -> Samples:
    """A hall's impulse response, different at each ear, which is what makes a sound wide."""
    time = np.arange(round(0.35 * RATE)) / RATE
    echoes = rng.standard_normal((2, len(time))) * np.exp(-time / 0.075) * (time > 0.008)
    echoes *= 0.9 / np.linalg.norm(echoes, axis=1, keepdims=True)
    echoes[:, 0] = 1
    return echoes.astype(np.float32)


def _reverberate(sound: Samples, room: Samples) -> Samples:
    length = sound.shape[1] + room.shape[1]
    size = 1 << length.bit_length()
    wet = np.fft.irfft(np.fft.rfft(sound, size) * np.fft.rfft(room, size))
    return at_unit_rms(wet[:, :length])


def _applause(rng: Generator, seconds: float) -> Samples:
    sound = np.zeros((2, round(seconds * RATE)), np.float32)
    decay = np.exp(-np.arange(256) / 40)
    hertz = np.fft.rfftfreq(len(decay), 1 / RATE)
    for _ in range(25):
        hands = 1 / (1 + np.log2((hertz + 1) / rng.uniform(900, 2800)) ** 2)
        clap = np.fft.irfft(np.fft.rfft(rng.standard_normal(len(decay))) * hands) * decay
        gains = rng.uniform(0.1, 1, (2, 1))
        stop = rng.uniform(0.6, 0.95) * seconds
        for at in np.arange(rng.uniform(0, 0.4), stop, rng.uniform(0.18, 0.3)):
            first = round((at + rng.uniform(0, 0.03)) * RATE)
            sound[:, first : first + len(clap)] += gains * clap * rng.uniform(0.6, 1)
    return sound


def _music(rng: Generator, seconds: float) -> Samples:
    """A sting of plucked pentatonic notes."""
    sound = np.zeros((2, round(seconds * RATE)), np.float32)
    time, key = np.arange(round(0.7 * RATE)) / RATE, rng.uniform(196, 294)
    overtones = np.arange(1, 7)[:, None]
    for beat, at in enumerate(np.arange(0, seconds - 0.7, 0.22)):
        for semitones in (rng.choice([0, 2, 4, 7, 9, 12]), *([] if beat % 4 else [-12, -5])):
            phase = 2 * np.pi * key * 2 ** (semitones / 12) * overtones * time
            note = (np.sin(phase) * np.exp(-(5 + overtones) * time) / overtones).sum(axis=0)
            place = sound[:, round(at * RATE) :][:, : len(note)]
            place += rng.uniform(0.3, 1, (2, 1)) * note[: place.shape[1]]
    return sound
