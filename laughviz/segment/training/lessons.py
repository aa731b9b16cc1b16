"""The detector's lessons: mixtures made harder and more varied, with a target for each frame."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import ndimage, signal

from laughviz.base.arrays import Samples
from laughviz.segment.base import RATE
from laughviz.segment.detector import FRAME, WINDOW
from laughviz.segment.training import effects as fx
from laughviz.segment.training.bank import Bank
from laughviz.segment.training.mixtures import Synthesiser, damaged
from laughviz.segment.training.sounds import Sounds
from laughviz.segment.training.voices import Throat, revoiced

FRAMES = WINDOW // FRAME
# A laugh this far under all else is neither to be found nor to be denied.
DROWNED_DB = -9
KINDS = {"scene": 82, "no speech": 5, "noises alone": 4, "backdrop": 7, "long laugh": 2}


@dataclass(frozen=True, eq=False)
class Lesson:
    """Ten seconds of sound. A frame's target is 1 in a laugh, 0 outside, and NaN if unfair."""

    audio: Samples
    target: Samples


class SpontaneousSounds(Sounds):
    """More of what happens when people are not reading aloud."""

    def recorded_noise(self, rng: Generator) -> Samples:
        """Laughter's nearest neighbours, from other throats and in fits."""
        if rng.random() < 0.6:
            return super().recorded_noise(rng)
        kinds = [kind for kind in ("cough", "sneeze", "dog", "crying") if self.bank.has(kind)]
        sound = self.bank.draw(rng, fx.pick(rng, kinds))
        sound = fx.faded(fx.excerpt(rng, sound, min(len(sound), 3 * RATE)), 0.003)
        pitch, breath = fx.log_uniform(rng, 0.65, 1.4), fx.pick(rng, (0, rng.random()))
        fits = [
            revoiced(rng, sound, pitch=pitch, tempo=tempo, melody=0.15, breath=breath)
            for tempo in rng.uniform(0.7, 1.3, rng.integers(1, 3) if len(sound) < RATE else 1)
        ]
        return fx.coloured(rng, np.concatenate(fits), 3)

    def other_crowd(self, rng: Generator) -> Samples:
        """At times a quarrel: a few people who all talk or shout at once."""
        if rng.random() < 0.7:
            return super().other_crowd(rng)
        quarrel = np.zeros(fx.length_of(rng.uniform(1.5, 4)), np.float32)
        for _ in range(rng.integers(2, 5)):
            voice = fx.at_level(self.talk(rng, len(quarrel)), rng.normal(0, 3))
            fx.add(quarrel, voice, fx.length_of(rng.uniform(0, 0.5)))
        return fx.faded(quarrel)

    def laugh(self, rng: Generator) -> Samples:
        """The bank's laughs are acted, and as even as a clock. Spontaneous ones stumble."""
        laugh = super().laugh(rng)
        if rng.random() < 0.5:
            return laugh
        power = ndimage.gaussian_filter1d(fx.powers(laugh), 2)
        dips, _ = signal.find_peaks(-np.log(power + 1e-9 * power.max()), distance=10)
        pieces, slack, speed = [], rng.uniform(0.3, 1), fx.log_uniform(rng, 0.85, 1.25)
        for call in np.split(laugh, dips * fx.STEP):
            call = fx.at_speed(call, speed * 2 ** rng.normal(0, 0.15 * slack))
            pieces.append(fx.faded(call, 0.005, 0.005) * fx.gain(rng.normal(0, 4 * slack)))
            if rng.random() < 0.3 * slack:
                pieces.append(np.zeros(fx.length_of(rng.uniform(0.02, 0.2)), np.float32))
            elif rng.random() < 0.1 * slack:
                level = 10 * np.log10(power.max()) - rng.uniform(6, 20)
                pieces.append(fx.at_level(Throat(rng).gasp(), level))
        return fx.trimmed(np.concatenate(pieces), 30)


class Lessons(Synthesiser):
    def __init__(self, bank: Bank, seed: int, *, unaltered: bool = False) -> None:
        """With `unaltered`, every laugh comes from a real one, as a check on a model needs."""
        super().__init__(bank, seed, made_share=0)
        if not unaltered:
            self.sounds = SpontaneousSounds(bank, seed, made_share=0.4)

    def lesson(self, index: int) -> Lesson:
        rng = np.random.default_rng([self.seed, 2, index])
        kind = fx.pick(rng, list(KINDS), list(KINDS.values()))
        target = np.zeros(FRAMES, np.float32)
        # Each window is brought to one level, so a pause's faint sounds are heard at full strength.
        if kind == "backdrop":
            return Lesson(damaged(rng, self._backdrop(rng)), target)
        if kind == "long laugh":
            return Lesson(damaged(rng, self._long_laugh(rng)), target + 1)
        mixture = self.mixture(index, WINDOW / RATE)
        if kind == "noises alone":
            return Lesson(damaged(rng, mixture.other), target)
        rest = mixture.other + mixture.speech * (kind == "scene")
        # A stage microphone hears the audience far below the speaker.
        laughter = mixture.laughter * fx.gain(fx.pick(rng, (0, rng.uniform(-10, 0)), (3, 1)))
        for start, end in mixture.laughs:
            span = slice(fx.length_of(start), fx.length_of(end))
            drowned = np.linalg.norm(laughter[span]) < fx.gain(DROWNED_DB) * np.linalg.norm(
                rest[span]
            )
            target[round(span.start / FRAME) : round(span.stop / FRAME)] = np.nan if drowned else 1
        return Lesson(damaged(rng, rest + laughter), target)

    def _backdrop(self, rng: Generator) -> Samples:
        """Music, weather, a murmur or mere noise, with nothing in front of it."""
        sound = fx.at_level(fx.noise(rng, WINDOW), rng.uniform(-40, -10))
        if rng.random() < 0.8:
            sound += fx.at_level(self.sounds.bed(rng, WINDOW))
        return fx.through_microphone(rng, sound)

    def _long_laugh(self, rng: Generator) -> Samples:
        """Wave upon wave, so that the window holds nothing else to compare it with."""
        sound, place = fx.at_level(fx.noise(rng, WINDOW), rng.uniform(-45, -20)), -RATE // 2
        while place < WINDOW:
            wave = fx.at_level(self.sounds.audience(rng), rng.normal(0, 2))
            fx.add(sound, wave, place)
            place += len(wave) // 2
        return fx.through_microphone(rng, sound)
