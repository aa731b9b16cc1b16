"""Measure the sound of every event: its loudness, and its attack and decay."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from laughviz.audio.clips import clip_media, clips_with_media
from laughviz.audio.envelope import HOP, envelope, loudness, shape_of
from laughviz.audio.library import MediaLibrary
from laughviz.base.arrays import Bools, Floats, Numbers
from laughviz.base.errors import LaughvizError
from laughviz.base.progress import Progress, quietly
from laughviz.corpus.model import ReadOnlyArrays
from laughviz.stats.events import Events

# Where each event's envelope is sampled, in seconds from its peak.
PROFILE_TIMES = np.linspace(-1, 1, 101)


@dataclass(frozen=True, eq=False)
class Acoustics(ReadOnlyArrays):
    """One row for each event that could be heard. Shapes are NaN where the sound has none."""

    events: Events
    loudness: Floats  # mean RMS, where 1 is full scale
    attack: Floats
    decay: Floats
    profile: Numbers  # the envelope at PROFILE_TIMES, as a share of the peak
    unheard: int  # events left out: no media, beyond the sample of clips, or past the media's end
    failures: Mapping[str, str]  # by clip, why its file could not be read
    synthetic: bool  # whether any of the sound was

    @property
    def clips(self) -> int:
        return len(np.unique(self.events.clip))

    @property
    def shaped(self) -> Bools:
        """The events whose shapes are compared: those that two or more annotators marked."""
        return self.events.has_spreads & ~np.isnan(self.attack)


def audible_clips(events: Events, library: MediaLibrary | None = None) -> list[int]:
    """The selection's clips that have both an event and a sound."""
    selection = events.selection
    heard = {selection.clips.index[name] for name in clips_with_media(selection, library)}
    return [clip for clip in np.unique(events.clip).tolist() if clip in heard]


def measure_events(
    events: Events,
    library: MediaLibrary | None = None,
    *,
    most_clips: int | None = None,
    progress: Progress = quietly,
) -> Acoustics:
    """Listen to the events' clips, or to an evenly spaced `most_clips` of them.

    Envelopes are cached on disk, so only a file's first measurement decodes it.
    """
    clips = audible_clips(events, library)
    if most_clips is not None and most_clips < len(clips):
        clips = [clips[i * len(clips) // most_clips] for i in range(most_clips)]
    level, attack, decay = np.full((3, len(events)), np.nan)
    profile = np.full((len(events), len(PROFILE_TIMES)), np.nan, np.float32)
    failures, synthetic = {}, False
    for done, clip in enumerate(clips):
        progress(done / len(clips))
        name = events.selection.clips.names[clip]
        try:
            media = clip_media(events.selection, name, library)
            assert media
            levels = np.asarray(envelope(media.path))
        except LaughvizError as error:
            failures[name] = error.brief
            continue
        synthetic |= media.synthetic
        for event in events.in_clip(clip):
            span = events.onset[event], events.offset[event]
            level[event] = loudness(levels, *span)
            if shape := shape_of(levels, *span):
                attack[event], decay[event] = shape.attack, shape.decay
                profile[event] = _profile(levels, shape.peak_time)
    heard = ~np.isnan(level)
    columns = level[heard], attack[heard], decay[heard], profile[heard]
    return Acoustics(events.take(heard), *columns, int((~heard).sum()), failures, synthetic)


def _profile(levels: Numbers, peak_time: float) -> Numbers:
    frames = np.round((peak_time + PROFILE_TIMES) / HOP).astype(int)
    inside = (frames >= 0) & (frames < len(levels))
    shares = levels.take(frames, mode="clip") / levels[round(peak_time / HOP)]
    return np.where(inside, shares, np.nan)
