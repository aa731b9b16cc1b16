"""The encoders that turn sound into vectors: one every 80 ms, pooled over each event later.

Embedding frames rather than events lets a threshold move without running an encoder again.
"""

import os
from abc import ABC, abstractmethod
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from laughviz.base.progress import Progress, quietly
from laughviz.segment import byola, whisper
from laughviz.segment.base import WEIGHTS
from laughviz.segment.hub import HubFile

FRAME_SAMPLES = byola.STRIDE * byola.HOP
SHIPPED = WEIGHTS / "byola.safetensors"
# Counted from 0. Of Whisper's four layers, the second knows audiences best.
WHISPER_LAYER = 1


class Encoder(ABC):
    width: int

    def __init__(self, device: torch.device) -> None:
        self.device = device

    def downloads(self) -> list[HubFile]:
        return []

    @abstractmethod
    def load(self, progress: Progress = quietly) -> None: ...

    @abstractmethod
    def frames(self, samples: Tensor) -> Tensor:
        """(frames, width) for at most 30 s of audio that fills a whole number of frames."""


class ByolAEncoder(Encoder):
    def __init__(self, device: torch.device, path: Path = SHIPPED) -> None:
        super().__init__(device)
        self.path = path

    def load(self, progress: Progress = quietly) -> None:
        self.network = byola.load_byola(self.path).requires_grad_(False).to(self.device)
        self.width = self.network.width

    def frames(self, samples: Tensor) -> Tensor:
        return self.from_log_mel(byola.log_mel(samples))

    def from_log_mel(self, log_mel: Tensor) -> Tensor:
        # Short pieces stay in the processor's cache, which halves the time.
        piece, margin = 64 * byola.STRIDE, byola.STRIDE
        parts = []
        for first in range(0, log_mel.shape[1] - byola.STRIDE + 1, piece):
            before = min(first, margin)
            frames = self.network(log_mel[None, :, first - before : first + piece + margin])[0]
            parts.append(frames[before // byola.STRIDE :][: piece // byola.STRIDE])
        return torch.cat(parts)


class WhisperLayer(Encoder):
    width = whisper.WIDTH

    def downloads(self) -> list[HubFile]:
        return whisper.WHISPER.missing()

    def load(self, progress: Progress = quietly) -> None:
        self.network = whisper.load_whisper(self.device, progress)
        del self.network.layers[WHISPER_LAYER + 1 :]

    def frames(self, samples: Tensor) -> Tensor:
        states = functional.layer_norm(self.network(samples[None])[0, :, -1], [whisper.WIDTH])
        return states.unflatten(0, (-1, FRAME_SAMPLES // whisper.FRAME_SAMPLES)).mean(dim=1)


def choose_encoder(name: str | Path | None, device: torch.device) -> Encoder:
    """The shipped BYOL-A for None or `byola`, Whisper for `whisper`, else a BYOL-A by its path."""
    word = "byola" if name is None else os.fspath(name).lower().replace("-", "")
    if word == "whisper":
        return WhisperLayer(device)
    return ByolAEncoder(device, SHIPPED if word == "byola" else Path(name or "").expanduser())
