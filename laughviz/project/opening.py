"""Annotations together with their media, which gives the durations that the files leave out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from laughviz.audio.library import MediaLibrary, match_media
from laughviz.base.outputs import Location
from laughviz.corpus.model import Corpus
from laughviz.corpus.report import LoadReport
from laughviz.formats import load


@dataclass(frozen=True, eq=False)
class Opened:
    """A corpus as read from `paths`. Its media is looked for only once something needs it."""

    as_read: Corpus
    paths: Sequence[Path] = ()
    media_folder: Path | None = None
    trust_media: bool = False  # use even the recordings that contradict their clips

    @cached_property
    def media(self) -> MediaLibrary:
        if not (place := self.media_folder or next(iter(self.paths), None)):
            return MediaLibrary()
        is_folder = bool(self.media_folder) or place.is_dir()
        found = match_media(self.as_read, place if is_folder else place.parent, deep=is_folder)
        return found.trusting() if self.trust_media else found

    @cached_property
    def with_media(self) -> Corpus:
        """The corpus for whoever uses its recordings: the load report covers them."""
        return self.media.fill_durations(self.as_read)

    @property
    def corpus(self) -> Corpus:
        lacks_durations = np.isnan(self.as_read.clips.duration).any()
        return self.with_media if lacks_durations or self.media_folder else self.as_read

    @property
    def later_notes(self) -> LoadReport:
        """What the recordings add to the load report of `corpus`, if that did not need them."""
        return LoadReport(self.with_media.report.notes[len(self.corpus.report) :])


def load_corpus(
    *paths: Location,
    media: Location | None = None,
    trust_media: bool = False,
    **options: Any,
) -> Corpus:
    """Read files, folders and zips as one corpus. The options are those of `Plan.with_options`.

    Unknown durations come from the recordings in `media`, by default the first path's folder. One
    that contradicts its clip's marks or duration is set aside, unless you `trust_media`.
    """
    corpus = load.load_corpus(*paths, **options)
    folder = Path(media) if media else None
    return Opened(corpus, [Path(path) for path in paths], folder, trust_media).corpus
