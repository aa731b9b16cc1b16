"""Annotations together with their media, which gives the durations that the files leave out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from laughviz.audio.library import MediaLibrary, match_media
from laughviz.corpus.model import Corpus
from laughviz.formats import load


@dataclass(frozen=True, eq=False)
class Opened:
    """A corpus as read from `paths`. Its media is looked for only once something needs it."""

    as_read: Corpus
    paths: Sequence[Path] = ()
    media_folder: Path | None = None

    @cached_property
    def media(self) -> MediaLibrary:
        if self.media_folder:
            return match_media(self.as_read, self.media_folder)
        if not self.paths:
            return MediaLibrary()
        first = self.paths[0]
        return match_media(
            self.as_read, first if first.is_dir() else first.parent, deep=first.is_dir()
        )

    @cached_property
    def corpus(self) -> Corpus:
        lacks_durations = np.isnan(self.as_read.clips.duration).any()
        return self.media.fill_durations(self.as_read) if lacks_durations else self.as_read


def load_corpus(
    *paths: str | PathLike[str], media: str | PathLike[str] | None = None, **options: Any
) -> Corpus:
    """Read files, folders and zips as one corpus. The options are those of `ReadOptions`.

    Unknown durations come from the recordings in `media`, by default the first path's folder.
    """
    corpus = load.load_corpus(*paths, **options)
    return Opened(corpus, [Path(path) for path in paths], Path(media) if media else None).corpus
