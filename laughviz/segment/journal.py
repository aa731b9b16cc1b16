"""The record of a run's finished files, from which an interrupted run resumes.

It is JSON Lines beside the output, one line a file, on disk before the next file begins. A line's
key is a digest of the settings and of the file's path, size and time, so a result is reused only
where it would come out the same, and a run with other settings destroys nothing.
"""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from laughviz.audio.container import stamp
from laughviz.base.files import writing
from laughviz.segment.base import WEIGHTS, Laugh
from laughviz.segment.methods import method_names
from laughviz.segment.run import Job

VERSION = 1


class Journal:
    def __init__(self, output: Path, job: Job) -> None:
        self.path = output.with_name(f"{output.name}.resume")
        options = {key: _identity(value) for key, value in job.options.items() if value is not None}
        self._settings = _digest(
            _identity(WEIGHTS),
            method_names(job.method),
            job.threshold,
            options,
            [stamp(file) for file in job.fit_on],
        )
        self._keys: dict[Path, str] = {}
        self._done: dict[str, list[Laugh]] = {}
        for line in self.path.read_bytes().splitlines() if self.path.exists() else ():
            # A line that a crash cut short is a file still to do.
            with suppress(ValueError, KeyError, TypeError):
                entry = json.loads(line)
                if entry["version"] == VERSION:
                    self._done[entry["key"]] = [Laugh(*laugh) for laugh in entry["laughs"]]

    def recall(self, file: Path) -> list[Laugh] | None:
        return self._done.get(self._key(file))

    def record(self, file: Path, laughs: Sequence[Laugh]) -> None:
        entry = {"version": VERSION, "key": self._key(file), "file": str(file), "laughs": laughs}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with writing(self.path), self.path.open("a", encoding="utf-8") as journal:
            # The line break comes first, to end any line that was cut short.
            journal.write(f"\n{json.dumps(entry, default=float)}")
            journal.flush()
            os.fsync(journal.fileno())

    def _key(self, file: Path) -> str:
        """Taken when first asked for, so a file that changes while it is read is done again."""
        if file not in self._keys:
            self._keys[file] = _digest(self._settings, stamp(file))
        return self._keys[file]


def _identity(option: str | Path) -> object:
    """An option as text, or what changes when the weights that it names do."""
    if not isinstance(option, Path):
        return option
    files = sorted(option.glob("*.safetensors")) if option.is_dir() else [option]
    return [stamp(file) for file in files]


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
