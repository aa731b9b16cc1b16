"""The default method: Whisper's frozen encoder, and a small head that gives a probability curve."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from laughviz.audio.container import probe
from laughviz.base.arrays import Samples
from laughviz.base.progress import Progress, quietly
from laughviz.segment.base import RATE, WEIGHTS, Segmenter
from laughviz.segment.curve import CurveAnalysis, Rule, mono_blocks, windows
from laughviz.segment.head import Head
from laughviz.segment.hub import HubFile
from laughviz.segment.whisper import FRAME_SAMPLES, WHISPER, WhisperEncoder, load_whisper

SHIPPED = WEIGHTS / "detector.safetensors"
FRAME = 2 * FRAME_SAMPLES
# Attention costs the square of a window's length, and 10 s is context enough.
WINDOW, HOP = 10 * RATE, 225 * FRAME
RULE = Rule(threshold=0.5, close_gaps_under=0.3, shortest=0.3, edge_share=0.4)
# Each window is brought to one level, which must not make something of the last bit's flicker.
SILENT_PEAK = 2 / 2**15


class Detector(Segmenter):
    def __init__(self, *, device: str = "auto", weights: Path = SHIPPED) -> None:
        super().__init__(device=device)
        self.weights = weights
        self._networks: tuple[WhisperEncoder, Head] | None = None

    def downloads(self) -> list[HubFile]:
        return WHISPER.missing()

    def load(self, progress: Progress = quietly) -> None:
        if self._networks is None:
            head = Head()
            head.load_state_dict(load_file(self.weights))
            self._networks = load_whisper(self.device, progress), head.eval().to(self.device)

    def analyse(self, path: Path, progress: Progress = quietly) -> CurveAnalysis:
        return self.analyse_blocks(mono_blocks(path, progress), probe(path).duration)

    def analyse_blocks(self, blocks: Iterable[Samples], duration: float) -> CurveAnalysis:
        """The same for 16 kHz mono sound that lasts at most `duration` seconds."""
        total, weight = np.zeros((2, -(-round(duration * RATE) // FRAME)), np.float32)
        for first, samples in windows(blocks, WINDOW, HOP, align=FRAME):
            curve = self._curve(samples)
            # Where windows overlap, the one with more context around a frame counts for more.
            context = np.arange(1, len(curve) + 1, dtype=np.float32)
            context = np.minimum(context, context[::-1]) ** 2
            span = slice(first // FRAME, first // FRAME + len(curve))
            total[span] += curve * context
            weight[span] += context
        return CurveAnalysis(duration, FRAME / RATE, total / weight.clip(1), RULE)

    @torch.inference_mode()
    def _curve(self, samples: Samples) -> Samples:
        self.load()
        assert self._networks
        encoder, head = self._networks
        whole = np.pad(samples, (0, -len(samples) % FRAME), mode="edge")
        heard = np.ptp(whole.reshape(-1, FRAME), axis=1) > 2 * SILENT_PEAK
        if not heard.any():
            return np.zeros(len(heard), np.float32)
        features = encoder(torch.from_numpy(whole)[None].to(self.device), coarse=True)
        # The silent gaps within a laugh are part of it, so only a longer silence counts as none.
        near_sound = np.convolve(heard, np.ones(7))[3:-3] > 0
        return head.probability(features)[0].cpu().numpy() * near_sound
