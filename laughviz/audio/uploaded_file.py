"""One upload on disk."""

import os
import re
import shutil
import tempfile
import weakref
from pathlib import Path

from laughviz.audio.cache import forget

# No more is replaced than the system forbids, since the name has to match a clip's.
_RESERVED = '<>:"|?*' if os.name == "nt" else ""
_UNFIT = re.compile(rf"[\x00-\x1f{_RESERVED}\ud800-\udfff]")
_NAME_BYTES = 255


class UploadedFile:
    """A file on disk, deleted along with all that was made from it when this object is."""

    def __init__(self, name: str, size: int) -> None:
        folder = Path(tempfile.mkdtemp(prefix="laughviz-upload-")).resolve()
        steps = [step for step in re.split(r"[/\\]", _UNFIT.sub("_", name)) if step.strip(". ")]
        # A name only has to match a clip's: its last folders and, if very long, its end will do.
        short = [step.encode()[-_NAME_BYTES:].decode(errors="ignore") for step in steps[-3:]]
        self.path, self.size = folder.joinpath(*short or ["unnamed"]), size
        self.discard = weakref.finalize(self, _delete, folder, self.path)


def _delete(folder: Path, path: Path) -> None:
    forget(path)
    shutil.rmtree(folder, ignore_errors=True)
