"""A form of any media file that browsers play, on the same clock as the decoded sound."""

import heapq
import threading
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from laughviz.audio.cache import derived_file
from laughviz.audio.container import MediaInfo, open_media, picture_of, probe_playable
from laughviz.audio.decode import read_blocks

if TYPE_CHECKING:
    from av import Packet
    from av.container import InputContainer, OutputContainer

Progress = Callable[[float], object]
Packets = Iterator[tuple[float, "Packet"]]

# Container: its media type, and the audio and video codecs that all browsers play in it.
# MP3 is absent because browsers seek in it by estimate, which can be seconds out.
_PLAYABLE = {
    "wav": ("wav", {"pcm_s16le", "pcm_s24le", "pcm_f32le", "pcm_u8"}, set()),
    "flac": ("flac", {"flac"}, set()),
    "ogg": ("ogg", {"vorbis", "opus"}, set()),
    "mov": ("mp4", {"aac", "mp3"}, {"h264"}),
    "matroska": ("webm", {"vorbis", "opus"}, {"vp8", "vp9", "av1"}),
}
_PLAIN_PIXELS = ("yuv420p", "yuvj420p")
_LINES = 480  # enough to see a face beside the timeline, and quick to encode
_TICK = Fraction(1, 90_000)
_workers = threading.BoundedSemaphore(2)


def plays_as_is(path: Path) -> bool:
    info = probe_playable(path)
    _, sounds, pictures = _PLAYABLE.get(info.container, ("", set(), set()))
    if info.has_video:
        fits = info.video_codec in pictures and info.pixel_format in _PLAIN_PIXELS
    else:
        fits = info.audio_start < 0.03  # or the browser's clock would begin where the sound does
    if info.has_sound:
        fits &= info.audio_codec in sounds and info.channels <= 2 and 8000 <= info.rate <= 96_000
    is_webm = info.container != "matroska" or path.suffix.lower() == ".webm"
    return fits and is_webm and abs(info.origin) < 0.03


def browser_file(path: Path, *, progress: Progress | None = None) -> tuple[Path, str]:
    """A file that browsers play, and its media type: `path` itself, or a copy made once.

    While a copy is being made, `progress` is called with the share done.
    """
    info = probe_playable(path)
    family = "video" if info.has_video else "audio"
    if plays_as_is(path):
        return path, f"{family}/{_PLAYABLE[info.container][0]}"
    form = "mp4" if info.has_video or _sound_copies(info) else "flac"

    def make(target: Path) -> None:
        with _workers:
            _transcode(path, target, info, progress)

    return derived_file(path, f"browser.{form}", make), f"{family}/{form}"


def _sound_copies(info: MediaInfo) -> bool:
    return info.container == info.audio_codec == "mp3" and info.rate >= 16_000


def _transcode(path: Path, target: Path, info: MediaInfo, progress: Progress | None) -> None:
    import av

    options = {"movflags": "faststart"} if target.suffix == ".mp4" else {}
    with open_media(path) as source, av.open(str(target), "w", options=options) as output:
        if _sound_copies(info):
            tracks = [_copied(source, source.streams.audio[0].index, output, info)]
        else:
            tracks = [_sound(path, output, info)] if info.has_sound else []
        if info.has_video:
            tracks.append(_picture(source, output, info))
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


def _picture(source: "InputContainer", output: "OutputContainer", info: MediaInfo) -> Packets:
    picture = picture_of(source)
    assert picture
    ordinary = info.video_codec == "h264" and info.pixel_format in _PLAIN_PIXELS
    if ordinary and info.container in ("mov", "matroska", "flv"):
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
        small.pts = last = max(last + 1, round(time / _TICK))
        small.time_base = _TICK
        yield from _timed(stream.encode(small))
    yield from _timed(stream.encode(None))
