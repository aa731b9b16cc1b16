"""Small media files, made on the spot."""

from fractions import Fraction

import av
import numpy as np
import soundfile

# File suffix: audio codec, video codec.
CODECS = {
    "wav": ("pcm_s16le", None),
    "flac": ("flac", None),
    "mp3": ("libmp3lame", None),
    "ogg": ("libopus", None),
    "m4a": ("aac", None),
    "mp4": ("aac", "libx264"),
    "webm": ("libopus", "libvpx"),
    "mkv": ("flac", "libx264"),
    "mov": ("pcm_s16le", "mpeg4"),
    "avi": ("pcm_s16le", "mpeg4"),
    "aiff": ("pcm_s16be", None),
    "ts": ("aac", "libx264"),
}


def click(at, seconds, rate=48_000, channels=1):
    """Faint noise, with a 4 ms burst at a known time."""
    samples = np.random.default_rng(0).normal(0, 0.002, round(seconds * rate))
    burst = np.arange(round(0.004 * rate))
    samples[round(at * rate) + burst] = 0.9 * np.sin(2 * np.pi * 1500 * burst / rate)
    return np.tile(samples, (channels, 1)).astype(np.float32)


def click_time(samples, rate):
    return np.argmax(np.abs(samples[0]) > 0.3) / rate


def write_wav(path, seconds=1.0):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, click(seconds / 2, seconds, 8000).T, 8000, format="WAV")
    return path


def write_media(
    path, samples, rate=48_000, *, delay=0.0, gap=None, codecs=None, options=None, picture=(0, None)
):
    """Encode samples (or None, for no sound) that begin at `delay`; `gap` is a span left out.

    `picture` is when that starts and ends; by default it ends with the sound.
    """
    audio_codec, video_codec = codecs or CODECS[path.suffix[1:]]
    seconds = 1 if samples is None else delay + samples.shape[1] / rate
    with av.open(path, "w", options=options or {}) as output:
        if video_codec:
            video = output.add_stream(video_codec, rate=10, width=64, height=48, pix_fmt="yuv420p")
        if samples is not None:
            layout = {1: "mono", 2: "stereo", 6: "5.1", 8: "7.1"}[len(samples)]
            audio = output.add_stream(audio_codec, rate=rate, layout=layout)
            interleaved = np.ascontiguousarray(samples.T).reshape(1, -1)
            frame = av.AudioFrame.from_ndarray(interleaved, format="flt", layout=layout)
            frame.rate, frame.time_base, frame.pts = rate, Fraction(1, rate), round(delay * rate)
            pieces = av.AudioResampler("flt", frame_size=1024)
            for piece in [*pieces.resample(frame), *pieces.resample(None), None]:
                for packet in audio.encode(piece):
                    if not (gap and gap[0] <= packet.pts * packet.time_base < gap[1]):
                        output.mux(packet)
        if video_codec:
            for index in range(round(picture[0] * 10), round((picture[1] or seconds) * 10)):
                pixels = np.full((48, 64, 3), index * 5 % 256, np.uint8)
                image = av.VideoFrame.from_ndarray(pixels, format="rgb24")
                image.pts = index
                output.mux(video.encode(image))
            output.mux(video.encode(None))
    return path


def planted(path, seconds, *sounds):
    """A tone whose level rises to each (peak time, attack, decay, height) and falls, in lines."""
    time = np.arange(round(seconds * 16_000)) / 16_000
    level = sum(
        np.interp(time, [peak - 2 * attack, peak, peak + 2 * decay], [0, height, 0])
        for peak, attack, decay, height in sounds
    )
    soundfile.write(path, level * np.sin(2 * np.pi * 400 * time), 16_000)
    return path
