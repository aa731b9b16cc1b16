"""Uploaded media, kept in private folders that last only as long as a library that uses them."""

import shutil
import threading
import weakref
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from laughviz.audio.library import MediaLibrary, match_media
from laughviz.audio.uploaded_file import UploadedFile, UploadFolder
from laughviz.base import limits
from laughviz.base.errors import LaughvizError
from laughviz.corpus.model import Corpus

_lock = threading.RLock()  # a signal's handler takes it too
_alive: "weakref.WeakSet[UploadedFile]" = weakref.WeakSet()


def keep_uploads(files: Sequence[tuple[str, BinaryIO]]) -> list[UploadedFile]:
    """Store (name, content) pairs, if the server has room for them."""
    sizes = [content.seek(0, 2) for _, content in files]
    try:
        with _lock:
            stored = sum(kept.size for kept in _alive if kept.discard.alive)
            if sum(sizes) + stored > limits.MAX_SERVER_UPLOAD_BYTES:
                raise LaughvizError("The server has no room for more media now. Try fewer files.")
            home = (
                next((kept.home for kept in _alive if kept.discard.alive), None) or UploadFolder()
            )
            named = zip(files, sizes, strict=True)
            fresh = [UploadedFile(name, size, home) for (name, _), size in named]
            _alive.update(fresh)
        for upload, (_, content) in zip(fresh, files, strict=True):
            content.seek(0)
            upload.path.parent.mkdir(parents=True, exist_ok=True)
            with upload.path.open("wb") as target:
                shutil.copyfileobj(content, target)
    except OSError as error:
        raise LaughvizError(f"The uploads cannot be stored: {error.strerror}.") from None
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
    return _overlaid(library, replace(heard, uploads=tuple(fresh))), list(dict.fromkeys(refused))


def with_folder(library: MediaLibrary, corpus: Corpus, folder: Path) -> MediaLibrary:
    """A folder's files in place of the last folder's. The uploads stay, and come first."""
    found = match_media(corpus, folder)
    if not (found.files or found.contradictions or found.unused):
        raise LaughvizError(f"{folder.name} holds no audio or video files. Give another folder.")
    paths = {upload.path for upload in library.uploads}
    files = {clip: path for clip, path in library.files.items() if path in paths}
    doubts = {clip: doubt for clip, doubt in library.contradictions.items() if doubt.path in paths}
    return _overlaid(found, replace(library, files=files, contradictions=doubts))


def _overlaid(under: MediaLibrary, over: MediaLibrary) -> MediaLibrary:
    """Both libraries' files; where both have one for a clip, that of `over`."""
    files = {**under.files, **over.files}
    doubts = {clip: doubt for clip, doubt in under.contradictions.items() if clip not in over.files}
    doubts |= over.contradictions
    reasons = {clip: f"{doubt.why}." for clip, doubt in doubts.items()}
    used = {*files.values(), *(doubt.path for doubt in doubts.values())}
    return replace(
        under,
        files=files,
        missing={**over.missing, **under.missing, **reasons},
        untimed=under.untimed | over.untimed,
        contradictions=doubts,
        uploads=tuple(upload for upload in (*under.uploads, *over.uploads) if upload.path in used),
    )


def namesake(corpus: Corpus, path: Path) -> tuple[str, str] | None:
    """The clip named like a file that was not given as media, and any reason to doubt the match.

    Such a file may be anything, so only the clip's own duration can bear its name out.
    """
    if corpus.simulated:  # its marks belong to no real recording, whatever that is called
        return None
    found = match_media(corpus, [path])
    for clip in found.set_aside:
        return clip, found.missing[clip]
    for clip in found.files:
        unproven = f"{path.name} is named like clip {clip!r}, but may be another recording."
        return clip, unproven if clip in found.untimed else ""
    return None


def discard_uploads() -> None:
    """Delete every upload now: a server that a signal stops runs no exit handlers."""
    with _lock:
        for upload in list(_alive):
            upload.discard()
            upload.home.discard()
