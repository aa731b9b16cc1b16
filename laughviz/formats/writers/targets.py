"""Frame-level soft targets for training, as NPZ or CSV."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from laughviz.base import seal
from laughviz.base.arrays import Ints, Numbers
from laughviz.formats.writers.spreadsheet import TARGETS, rows_to_csv

VERSION = 1


@dataclass(frozen=True, eq=False)
class SoftTargets:
    """All clips' frames end to end: clip `i` has those from `offsets[i]` up to `offsets[i + 1]`."""

    clips: Sequence[str]
    annotators: Ints  # how many looked at each clip
    offsets: Ints
    votes: Numbers  # how many of them mark each frame
    frame: float
    simulated: bool = False

    def to_npz(self) -> bytes:
        """Plain arrays, which load without pickle. Names are data, never the archive's members."""
        people = np.repeat(self.annotators.astype(np.float32), np.diff(self.offsets))
        buffer = io.BytesIO()
        np.savez_compressed(
            buffer,
            version=VERSION,
            clips=np.array(self.clips, dtype=str),
            annotators=self.annotators,
            offsets=self.offsets,
            targets=self.votes.astype(np.float32) / people,
            frame_seconds=self.frame,
            simulated=self.simulated,
        )
        with zipfile.ZipFile(buffer, "a") as archive:
            archive.comment = seal.BLANK.encode()
        return buffer.getvalue()

    def to_csv(self) -> bytes:
        header = ["clip", "frame", "start", "target", "annotators", *["simulated"] * self.simulated]
        return rows_to_csv(header, self._rows(), TARGETS)

    def _rows(self) -> Iterator[tuple[object, ...]]:
        flag = ["true"] * self.simulated
        for row, (name, people) in enumerate(
            zip(self.clips, self.annotators.tolist(), strict=True)
        ):
            for frame, votes in enumerate(
                self.votes[self.offsets[row] : self.offsets[row + 1]].tolist()
            ):
                yield (
                    name,
                    frame,
                    round(frame * self.frame, 6),
                    round(votes / people, 6),
                    people,
                    *flag,
                )
