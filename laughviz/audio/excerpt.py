"""A few seconds of a recording as a small file, to embed in a page that is sent to someone."""

import io
from pathlib import Path

from laughviz.audio.decode import read_audio

_RATE = 32_000


def mp3_excerpt(path: Path, start: float, end: float) -> bytes:
    """In mono. It is encoded anew, so none of the recording's tags travel with it."""
    import soundfile

    file = io.BytesIO()
    sound = read_audio(path, rate=_RATE, start=start, end=end)[0].clip(-1, 1)
    # A constant 64 kbit/s, which bounds its size.
    soundfile.write(
        file, sound, _RATE, format="MP3", bitrate_mode="CONSTANT", compression_level=0.89
    )
    return file.getvalue()
