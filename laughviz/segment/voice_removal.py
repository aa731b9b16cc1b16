"""The two ways to take the voice out of a recording, and the choice between them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import numpy as np
import torch
from safetensors.torch import load_file

from laughviz.audio.container import probe
from laughviz.audio.decode import read_blocks
from laughviz.base.arrays import Samples
from laughviz.base.errors import LaughvizError
from laughviz.base.progress import Progress, quietly
from laughviz.segment import separator
from laughviz.segment.base import RATE, WEIGHTS
from laughviz.segment.energy import Levels, loud_db

SHIPPED = WEIGHTS / "separator.safetensors"
CHOICES = ("auto", "channels", "network")
# The channels' difference against their mean: a centred sound lies under the first figure, and a
# wide one over the second.
CENTRED_DB, WIDE_DB = -22.0, -10.0
WIDE_SHARE = 0.7
BLOCK_SECONDS = 20
# Covers what the network hears around a frame, in whole frames of every stage.
MARGIN = 51_200


def checked(choice: str) -> str:
    if choice.lower() not in CHOICES:
        raise LaughvizError(f"There is no voice removal {choice!r}. Choose {', '.join(CHOICES)}.")
    return choice.lower()


def load_separator(device: torch.device) -> separator.Separator:
    network = separator.Separator()
    network.load_state_dict(load_file(SHIPPED))
    return network.requires_grad_(False).eval().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def in_context(blocks: Iterable[Samples]) -> Iterator[tuple[Samples, slice]]:
    """Each block with up to MARGIN samples of its neighbours, and where it lies among them."""
    rest = iter(blocks)
    block = next(rest, None)
    before = np.zeros((2, 0), dtype=np.float32)
    while block is not None:
        following = next(rest, None)
        after = block[:, :0] if following is None else following[:, :MARGIN]
        own = slice(before.shape[1], before.shape[1] + block.shape[1])
        yield np.concatenate([before, block, after], axis=1), own
        before, block = block[:, -MARGIN:], following


def is_mono(levels: Levels) -> bool:
    """Whether the channels differ by no more than rounding."""
    return loud_db(levels.difference) < loud_db(levels.original) - 45


def choose(levels: Levels) -> tuple[str, str]:
    """The way that suits a recording, and why, as a clause."""
    if is_mono(levels):
        return "network", "the recording is mono, or its two channels are the same"
    width = levels.difference - levels.original
    heard = levels.original > loud_db(levels.original) - 20
    # The network says which frames are speech; the channels say where that speech stands.
    removed = levels.original - levels.separated
    speech, other = width[heard & (removed > 10)], width[heard & (removed < 3)]
    if not len(speech):
        return "network", "there is no speech to show where the centre is"
    if np.percentile(speech, 75) > CENTRED_DB:
        return "network", "the speech is not centred between the channels"
    if not len(other) or np.mean(other > WIDE_DB) < WIDE_SHARE:
        return "network", "subtraction would also take whatever is centred like the speech"
    return "channels", "the speech is centred in true stereo, and other sounds are wide"


def write_without_voice(source: Path, way: str, out: Path, progress: Progress = quietly) -> None:
    """Write the track that `channels` or `network` leaves, as 16 kHz FLAC, to listen to."""
    network, duration = load_separator(torch.device("cpu")), probe(source).duration
    blocks = read_blocks(source, rate=RATE, channels=2, block_seconds=BLOCK_SECONDS)
    with av.open(str(out), "w", format="flac") as output:  # soundfile would hide a full disk
        track = output.add_stream("flac", rate=RATE, layout="mono")
        for step, (window, own) in enumerate(in_context(blocks), 1):
            left, right = torch.from_numpy(window)
            if way == "channels":
                sound = (left - right) / 2
            else:
                masked = network.without_voice(separator.spectrum((left + right) / 2))
                sound = separator.waveform(masked, len(left))
            frame = av.AudioFrame.from_ndarray(sound[None, own].clamp(-1, 1).numpy(), "flt", "mono")
            frame.rate = RATE
            output.mux(track.encode(frame))
            progress(min(1.0, step * BLOCK_SECONDS / duration))
        output.mux(track.encode(None))
