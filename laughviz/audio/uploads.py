"""Uploaded media, kept in private folders that last only as long as a library that uses them."""

import os
import re
import shutil
import tempfile
import threading
import weakref
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from laughviz.audio.cache import forget
from laughviz.audio.library import MediaLibrary, match_media
from laughviz.base import limits
from laughviz.base.errors import LaughvizError
from laughviz.corpus.model import Corpus

# No more is replaced than the system forbids, since the name has to match a clip's.
_RESERVED = '<>:"|?*' if os.name == "nt" else ""
_UNFIT = re.compile(rf"[\x00-\x1f{_RESERVED}\ud800-\udfff]")
_NAME_BYTES = 255
_lock = threading.Lock()
_alive: "weakref.WeakSet[UploadedFile]" = weakref.WeakSet()


class UploadedFile:
    """A file on disk, deleted along with all that was made from it when this object is."""

    def __init__(self, name: str, size: int) -> None:
        folder = Path(tempfile.mkdtemp(prefix="laughviz-upload-")).resolve()
        steps = [step for step in re.split(r"[/\\]", _UNFIT.sub("_", name)) if step.strip(". ")]
        # A name only has to match a clip's: its last folders and, if very long, its end will do.
        short = [step.encode()[-_NAME_BYTES:].decode(errors="ignore") for step in steps[-3:]]
        self.path, self.size = folder.joinpath(*short or ["unnamed"]), size
        self.discard = weakref.finalize(self, _delete, folder, self.path)


def keep_uploads(files: Sequence[tuple[str, BinaryIO]]) -> list[UploadedFile]:
    """Store (name, content) pairs, if the server has room for them."""
    sizes = [content.seek(0, 2) for _, content in files]
    with _lock:
        stored = sum(kept.size for kept in _alive if kept.discard.alive)
        if sum(sizes) + stored > limits.MAX_SERVER_UPLOAD_BYTES:
            raise LaughvizError("The server has no room for more media now. Try fewer files.")
        fresh = [UploadedFile(name, size) for (name, _), size in zip(files, sizes, strict=True)]
        _alive.update(fresh)
    for upload, (name, content) in zip(fresh, files, strict=True):
        content.seek(0)
        try:
            upload.path.parent.mkdir(parents=True, exist_ok=True)
            with upload.path.open("wb") as target:
                shutil.copyfileobj(content, target)
        except OSError as error:
            raise LaughvizError(f"{name} cannot be stored: {error.strerror}.") from None
    return fresh


def with_uploads(
    library: MediaLibrary, corpus: Corpus, files: Sequence[tuple[str, BinaryIO]]
) -> tuple[MediaLibrary, list[str]]:
    """Add (name, content) pairs to a library, and say why any were not kept."""
    sizes = [content.seek(0, 2) for _, content in files]
    if len(files) + len(library.uploads) > limits.MAX_MEDIA_UPLOADS:
        raise LaughvizError(f"A corpus takes {limits.MAX_MEDIA_UPLOADS:,} uploads. Use a folder.")
    if sum(sizes) + sum(kept.size for kept in library.uploads) > limits.MAX_MEDIA_UPLOAD_BYTES:
        raise LaughvizError(
            f"A corpus takes {limits.MAX_MEDIA_UPLOAD_BYTES / 2**30:g} GB of uploaded media. "
            "Upload fewer clips or only their sound, or use a folder."
        )
    fresh = keep_uploads(files)
    matched = match_media(corpus, [upload.path for upload in fresh])
    heard = matched.checked()
    refused = [heard.missing[clip] for clip in matched.files if clip not in heard.files]
    refused += [f"{path.name} was not kept: name it after one clip." for path in matched.unused]
    paths = {**library.files, **heard.files}
    used = set(paths.values())
    return replace(
        library,
        files=paths,
        missing={
            c: why for c, why in {**heard.missing, **library.missing}.items() if c not in paths
        },
        untimed=heard.untimed,
        uploads=tuple(upload for upload in (*library.uploads, *fresh) if upload.path in used),
    ), list(dict.fromkeys(refused))


def discard_uploads() -> None:
    """Delete every upload now: a server that a signal stops runs no exit handlers."""
    with _lock:
        for upload in list(_alive):
            upload.discard()


def _delete(folder: Path, path: Path) -> None:
    forget(path)
    shutil.rmtree(folder, ignore_errors=True)
