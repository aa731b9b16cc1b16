"""A compact densely connected network that takes one speaking voice out of a mixture.

Dense blocks over time and frequency find a voice's harmonics, a dilated dense block over time
follows it for about 2.5 s, and the output is a mask that keeps everything else. The input is
measured against its own local level, so the mask does not depend on the recording's gain.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from laughviz.segment.spectra import local_level, mel_filters

FFT = 640
HOP = 320
BANDS = 96
LEVEL_FRAMES = 151
DILATIONS = (1, 2, 4, 8, 16, 32)
# A frame's mask depends on no audio further away than this.
CONTEXT_FRAMES = LEVEL_FRAMES // 2 + sum(DILATIONS) + 8


def spectrum(samples: Tensor) -> Tensor:
    """Complex (..., bins, frames); frame i is centred on sample i * HOP."""
    window = torch.hann_window(FFT, device=samples.device)
    return torch.stft(samples, FFT, HOP, window=window, pad_mode="constant", return_complex=True)


def waveform(bins: Tensor, length: int) -> Tensor:
    window = torch.hann_window(FFT, device=bins.device)
    return torch.istft(bins, FFT, HOP, window=window, length=length)


def _unit(inputs: int, outputs: int, kernel: tuple[int, int], **layout: object) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, bias=False, **layout)  # type: ignore[arg-type]
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class DenseBlock(nn.Module):
    """Each layer sees the block's input and the output of every layer before it."""

    def __init__(self, inputs: int, growth: int, height: int, dilations: tuple[int, ...]) -> None:
        super().__init__()
        self.outputs = inputs + growth * len(dilations)
        self.layers = nn.ModuleList(
            _unit(
                inputs + growth * depth,
                growth,
                (height, 3),
                padding=(height // 2, step),
                dilation=(1, step),
            )
            for depth, step in enumerate(dilations)
        )

    def forward(self, maps: Tensor) -> Tensor:
        for layer in self.layers:
            maps = torch.cat([maps, layer(maps)], dim=1)
        return maps


class Separator(nn.Module):
    filters: Tensor
    spread: Tensor

    def __init__(self) -> None:
        super().__init__()
        filters = mel_filters(FFT, BANDS, 50, 7200)
        self.register_buffer("filters", filters, persistent=False)
        # Bins outside every band follow the nearest one.
        spread = filters.T.clone()
        outside = spread.sum(dim=1) == 0
        is_low = torch.arange(len(spread)) < len(spread) // 2
        spread[outside & is_low, 0] = spread[outside & ~is_low, -1] = 1
        self.register_buffer("spread", spread / spread.sum(dim=1, keepdim=True), persistent=False)

        self.fine = nn.Sequential(
            _unit(1, 16, (6, 3), stride=(2, 1), padding=(2, 1)), DenseBlock(16, 16, 3, (1,))
        )
        self.coarse = nn.Sequential(
            _unit(32, 32, (2, 1), stride=(2, 1)),
            DenseBlock(32, 16, 3, (1, 2)),
            _unit(64, 32, (3, 1), stride=(3, 1)),
        )
        over_time = DenseBlock(128, 48, 1, DILATIONS)
        self.over_time = nn.Sequential(_unit(32 * BANDS // 12, 128, (1, 1)), over_time)
        self.outline = nn.Sequential(
            _unit(over_time.outputs, 128, (1, 1)), nn.Conv2d(128, BANDS, 1)
        )
        self.detail = nn.Conv2d(32, 2, 1)

    def forward(self, power: Tensor) -> Tensor:
        """The share of each band's amplitude to keep, from band powers (batch, bands, frames)."""
        batch, _, frames = power.shape
        relative = power / local_level(power, LEVEL_FRAMES)
        image = (torch.log(relative + 1e-5) / 3 + 1)[:, None]
        fine = self.fine(image.contiguous(memory_format=torch.channels_last))
        columns = self.coarse(fine).reshape(batch, -1, 1, frames)
        outline = self.outline(self.over_time(columns))[:, :, 0]
        detail = self.detail(fine).transpose(1, 2).reshape(batch, BANDS, frames)
        return functional.sigmoid((outline + detail).float())

    def without_voice(self, bins: Tensor) -> Tensor:
        """The same complex (bins, frames) with the voice masked out."""
        power = self.filters @ (bins.real**2 + bins.imag**2)
        return bins * (self.spread @ self(power[None])[0])
