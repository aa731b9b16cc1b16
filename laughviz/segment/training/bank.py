"""The real recordings that training starts from, and their split by speaker or source."""

import csv
import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import soundfile
from numpy.random import Generator

from laughviz.base.arrays import Samples
from laughviz.base.errors import LaughvizError
from laughviz.segment.base import RATE
from laughviz.segment.training.effects import pick, trimmed

HELD_OUT_SHARE = 0.2
# Listed as laughter, but its spectrogram and Whisper's transcript of it show spoken words.
MISFILED = {"laugh/hedgewars_Russian_pl.ogg"}


@dataclass(frozen=True, eq=False)
class Recording:
    name: str
    kind: str
    group: str
    samples: Samples


class Bank:
    """Recordings by `kind`: speech, individual and audience laughter, music, dog and so on."""

    def __init__(self, recordings: list[Recording]) -> None:
        self.recordings = recordings
        self._groups: dict[str, dict[str, list[Samples]]] = defaultdict(lambda: defaultdict(list))
        for recording in recordings:
            self._groups[recording.kind][recording.group].append(recording.samples)

    @classmethod
    def load(cls, folder: Path) -> "Bank":
        """Read the 16 kHz mono files that `manifest.csv` lists by path, kind and group."""
        recordings = []
        with (folder / "manifest.csv").open(encoding="utf-8", newline="") as manifest:
            for row in csv.DictReader(manifest):
                if row["path"] in MISFILED:
                    continue
                samples, rate = soundfile.read(folder / row["path"], dtype="float32")
                if rate != RATE or samples.ndim != 1:
                    raise LaughvizError(f"{folder / row['path']}: convert it to 16 kHz mono.")
                sound = trimmed(samples, 40)
                recordings.append(Recording(row["path"], row["kind"], row["group"], sound))
        return cls(recordings)

    def split(self) -> "tuple[Bank, Bank]":
        """A bank to learn from and a bank to check on, which share no group."""
        held: set[str] = set()
        for groups in self._groups.values():
            order = sorted(groups, key=lambda name: (len(groups[name]), zlib.crc32(name.encode())))
            # The largest group of each kind stays, so that there is something to learn from.
            held.update(order[:-1][: max(2, round(HELD_OUT_SHARE * len(order)))])
        return (
            Bank([each for each in self.recordings if each.group not in held]),
            Bank([each for each in self.recordings if each.group in held]),
        )

    def has(self, kind: str) -> bool:
        return kind in self._groups

    def draw(self, rng: Generator, kind: str) -> Samples:
        """A recording of this kind. A large group is likelier, but less than in proportion."""
        groups = list(self._groups[kind].values())
        return pick(rng, pick(rng, groups, [len(group) ** 0.5 for group in groups]))
