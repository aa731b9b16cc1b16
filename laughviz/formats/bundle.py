"""Read an export's index, which holds the true names of its files' clips and annotators."""

from collections.abc import Sequence
from typing import Any

from laughviz.base.errors import LaughvizError
from laughviz.formats.document import Document, Track
from laughviz.formats.writers.bundle import VERSION
from laughviz.formats.writers.tiers import (
    OVERLAP_TIER,
)


def apply_index(index: Any, holder: Document, documents: Sequence[Document]) -> None:
    """Give the files that an index lists their true names. `holder` takes the clips' details."""
    index = index if isinstance(index, dict) else {}
    files, clips, holder.metadata = parts = [
        index.get(key, 0) for key in ("files", "clips", "metadata")
    ]
    if not all(isinstance(part, dict) for part in parts) or index.get("version") != VERSION:
        raise LaughvizError(
            "it is damaged, or from a later release. Remove it, or upgrade laughviz."
        )
    holder.is_ours = True
    listed = {holder.source.path.parent / path: entry for path, entry in files.items()}
    present = set()
    for document in documents:
        entry = listed.get(document.source.path)
        if isinstance(entry, dict) and "clip" in entry:
            present.add(str(entry["clip"]))
            document.is_ours = True
            document.clips.clear()
            if "annotator" in entry and not document.tracks:
                document.tracks.append(Track())
            document.name_clip(str(entry["clip"]))
            for track in document.tracks:
                own = entry.get("annotator", OVERLAP_TIER.sub("", track.tier or ""))
                track.annotator, track.tier = str(own), None
    # A clip whose files were removed stays out; one that never had any stays in.
    removed = {
        str(entry.get("clip")) for entry in files.values() if isinstance(entry, dict)
    } - present
    holder.clips = {
        name: about
        for name, about in clips.items()
        if name not in removed and isinstance(about, dict)
    }
