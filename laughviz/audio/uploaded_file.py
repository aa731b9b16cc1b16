"""Uploads on disk: where they lie, and how they go."""

import os
import re
import secrets
import shutil
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock

from laughviz.audio.cache import forget

# No more is replaced than the system forbids, since the name has to match a clip's.
_RESERVED = '<>:"|?*' if os.name == "nt" else ""
_UNFIT = re.compile(rf"[\x00-\x1f{_RESERVED}\ud800-\udfff]")
_NAME_BYTES = 255
_PREFIX = "laughviz-uploads-"


class UploadFolder:
    """A private folder for this process's uploads, locked for as long as it has any."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
        lock = FileLock(self.path / "lock", thread_local=False)
        lock.acquire()
        self.discard = weakref.finalize(self, _delete, self.path, lock)


class UploadedFile:
    """A file on disk, deleted along with all that was made from it when this object is."""

    def __init__(self, name: str, size: int, home: UploadFolder) -> None:
        self.home, folder = home, home.path / secrets.token_hex(8)
        steps = [step for step in re.split(r"[/\\]", _UNFIT.sub("_", name)) if step.strip(". ")]
        # A name only has to match a clip's: its last folders and, if very long, its end will do.
        short = [step.encode()[-_NAME_BYTES:].decode(errors="ignore") for step in steps[-3:]]
        self.path, self.size = folder.joinpath(*short or ["unnamed"]), size
        self.discard = weakref.finalize(self, _delete, folder)


def discard_abandoned_uploads() -> None:
    """Delete the uploads of servers that were killed: the system has released their locks."""
    for lock in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/lock"):
        with suppress(OSError):  # its server is running, or is another user's
            if not lock.parent.is_symlink():
                _delete(lock.parent, FileLock(lock).acquire(blocking=False).lock)


def _delete(folder: Path, lock: BaseFileLock | None = None) -> None:
    for path in folder.rglob("*"):
        forget(path)
    if lock:
        lock.release()  # Windows deletes no file that is open
    shutil.rmtree(folder, ignore_errors=True)
