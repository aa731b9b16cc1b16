"""A form of any media file that browsers play, on the same clock as the decoded sound."""

import heapq
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from laughviz.audio.cache import derived_file
from laughviz.audio.container import MediaInfo, open_media, picture_of, probe, probe_playable
from laughviz.audio.decode import read_blocks
from laughviz.base.files import writing

if TYPE_CHECKING:
    from av import Packet
    from av.container import InputContainer, OutputContainer

Form = Literal["usual", "encoded", "sound"]
Progress = Callable[[float], object]
Packets = Iterator[tuple[float, "Packet"]]

# Container: its media type, and the audio and video codecs that all browsers play in it.
# MP3 is absent because browsers seek in it by estimate, which can be seconds out, and Ogg because
# older Safari lacks it.
_PLAYABLE = {
    "wav": ("wav", {"pcm_s16le", "pcm_s24le", "pcm_f32le", "pcm_u8"}, set()),
    "flac": ("flac", {"flac"}, set()),
    "mov": ("mp4", {"aac", "mp3"}, {"h264"}),
    "matroska": ("webm", {"vorbis", "opus"}, {"vp8", "vp9", "av1"}),
}
_PLAIN_PIXELS = ("yuv420p", "yuvj420p")
# Browsers differ on when a stream plays that starts later than this, in seconds.
_LATE_SOUND, _LATE_PICTURE = 0.03, 0.09
_LINES = 480  # enough to see a face beside the timeline, and quick to encode
_TICK = Fraction(1, 90_000)
_workers = threading.BoundedSemaphore(2)


def plays_as_is(path: Path) -> bool:
    info = probe_playable(path)
    _, sounds, pictures = _PLAYABLE.get(info.container, ("", set(), set()))
    fits = info.states_length and max(abs(info.origin), info.audio_start) < _LATE_SOUND
    if info.has_video:
        fits &= info.video_codec in pictures and _is_plain_picture(info)
    if info.has_sound:
        fits &= info.audio_codec in sounds and info.channels <= 2 and 8000 <= info.rate <= 96_000
    if info.container == "wav":
        with path.open("rb") as file:
            fits &= file.read(4) == b"RIFF"  # Firefox cannot play RF64
    return fits and (info.container != "matroska" or path.suffix.lower() == ".webm")


def _is_plain_picture(info: MediaInfo) -> bool:
    return info.pixel_format in _PLAIN_PIXELS and info.picture_start < _LATE_PICTURE


def browser_file(
    path: Path, form: Form = "usual", *, progress: Progress | None = None
) -> tuple[Path, str]:
    """A file that browsers play, and its media type: `path` itself, or a copy made once.

    A browser that fails on the usual form can have it all `encoded` anew, or the `sound` alone.
    While a copy is being made, `progress` is called with the share done.
    """
    info = probe_playable(path)
    if form == "sound":
        info = replace(probe(path), video_codec=None)
    family = "video" if info.has_video else "audio"
    if form == "usual" and plays_as_is(path):
        return path, f"{family}/{_PLAYABLE[info.container][0]}"
    rewrap = form == "usual" and _can_rewrap(info)
    suffix = "mp4" if info.has_video or rewrap else "flac"

    def make(target: Path) -> None:
        with _workers:
            _transcode(path, target, info, rewrap, progress)

    return derived_file(path, f"browser-{form}.{suffix}", make), f"{family}/{suffix}"


def _can_rewrap(info: MediaInfo) -> bool:
    """Whether the picture, or with none the sound, can go into an MP4 without being encoded."""
    if info.has_video:
        known = info.video_codec == "h264" and info.container in ("mov", "matroska", "flv")
        return known and _is_plain_picture(info)
    return info.container == info.audio_codec == "mp3" and info.rate >= 16_000


def _transcode(
    path: Path, target: Path, info: MediaInfo, rewrap: bool, progress: Progress | None
) -> None:
    import av

    options = {"movflags": "faststart"} if target.suffix == ".mp4" else {}
    with (
        open_media(path) as source,
        writing(target),  # or a full disk would be taken for damage in the source
        av.open(str(target), "w", options=options) as output,
    ):
        if rewrap and not info.has_video:
            tracks = [_copied(source, source.streams.audio[0].index, output, info)]
        else:
            tracks = [_sound(path, output, info)] if info.has_sound else []
        if info.has_video:
            tracks.append(_picture(source, output, info, rewrap))
        reported = 0.0
        # Merging starts every track, and so adds its stream, before the first packet is written.
        for time, packet in heapq.merge(*tracks, key=lambda timed: timed[0]):
            output.mux(packet)
            if progress and time / info.duration > reported + 0.01:
                progress(reported := min(1.0, time / info.duration))


def _timed(packets: "list[Packet]") -> Packets:
    return ((float((packet.pts or 0) * (packet.time_base or 0)), packet) for packet in packets)


def _copied(
    source: "InputContainer", index: int, output: "OutputContainer", info: MediaInfo
) -> Packets:
    """A stream moved to the new container as it is, which costs next to nothing."""
    stream = output.add_stream_from_template(source.streams[index])
    for packet in source.demux(source.streams[index]):
        if packet.pts is not None and packet.time_base:
            shift = round(info.origin / packet.time_base)
            packet.pts -= shift
            packet.dts = None if packet.dts is None else packet.dts - shift
            packet.stream = stream
            yield from _timed([packet])


def _sound(path: Path, output: "OutputContainer", info: MediaInfo) -> Packets:
    import av

    channels = min(2, info.channels)
    rate = 48_000 if info.has_video else min(48_000, max(8000, info.rate))
    layout = ("mono", "stereo")[channels - 1]
    stream = output.add_stream("aac" if info.has_video else "flac", rate=rate, layout=layout)
    for second, block in enumerate(
        read_blocks(path, rate=rate, channels=channels, block_seconds=1)
    ):
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block), "fltp", layout)
        frame.rate, frame.time_base, frame.pts = rate, Fraction(1, rate), second * rate
        yield from _timed(stream.encode(frame))
    yield from _timed(stream.encode(None))


def _picture(
    source: "InputContainer", output: "OutputContainer", info: MediaInfo, rewrap: bool
) -> Packets:
    picture = picture_of(source)
    assert picture
    if rewrap:
        yield from _copied(source, picture.index, output, info)
        return
    picture.thread_type = "AUTO"
    stream = output.add_stream("libx264", rate=30, options={"preset": "veryfast", "g": "30"})
    stream.pix_fmt, stream.codec_context.time_base = "yuv420p", _TICK
    last = -1
    for frame in source.decode(picture):
        if last < 0:
            scale = min(1.0, _LINES / min(frame.width, frame.height))
            width = frame.width * scale * float(picture.sample_aspect_ratio or 1)
            stream.width = 2 * max(1, round(width / 2))
            stream.height = 2 * max(1, round(frame.height * scale / 2))
            stream.set_display_rotation(frame.rotation)
        time = last * _TICK + 1 / 25 if frame.time is None else frame.time - info.origin
        small = frame.reformat(stream.width, stream.height, "yuv420p")
        # The first frame shows from the start, however late it comes.
        small.pts = last = 0 if last < 0 else max(last + 1, round(time / _TICK))
        small.time_base = _TICK
        yield from _timed(stream.encode(small))
    yield from _timed(stream.encode(None))
