"""Self-supervised training of the BYOL-A encoder: two views of a sound must predict each other."""

import copy
import math
from collections.abc import Callable
from contextlib import AbstractContextManager

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import get_ema_multi_avg_fn

from laughviz.segment.byola import ByolA, pool

CROP_FRAMES = 96
TARGET_DECAY = 0.99
MIXUP_RATIO = 0.4
CROP_SCALES = (0.6, 1.5)


def half_precision(device: torch.device) -> AbstractContextManager[object]:
    """bfloat16 where the hardware has it, which trains about twice as fast."""
    native = {"cpu": torch.cpu._is_avx512_bf16_supported, "cuda": torch.cuda.is_bf16_supported}
    enabled = native.get(device.type, bool)()
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)


def view(crops: Tensor, others: Tensor) -> Tensor:
    """Log-mel crops with a little of `others` mixed in, then stretched and shifted at random."""
    count = len(crops)
    share = MIXUP_RATIO * torch.rand(count, 1, 1, device=crops.device)
    mixed = torch.log((1 - share) * crops.exp() + share * others.exp())
    # The window may be wider than the crop, but never higher: the canvas grows only in time.
    scale = torch.empty(count, 2, device=crops.device).uniform_(*CROP_SCALES)
    canvas = torch.tensor([CROP_SCALES[1], 1.0], device=crops.device)
    scale = torch.minimum(scale, canvas)
    shift = (canvas - scale) * (2 * torch.rand_like(scale) - 1)
    affine = torch.cat([torch.diag_embed(scale), shift[:, :, None]], dim=2)
    grid = functional.affine_grid(affine, list(mixed[:, None].shape), align_corners=False)
    return functional.grid_sample(
        mixed[:, None], grid, padding_mode="reflection", align_corners=False
    )[:, 0]


def _head(inputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, 4096), nn.BatchNorm1d(4096), nn.ReLU(), nn.Linear(4096, 256)
    )


class _Projected(nn.Module):
    def __init__(self, encoder: ByolA) -> None:
        super().__init__()
        self.encoder, self.projector = encoder, _head(encoder.width)

    def forward(self, log_mels: Tensor) -> Tensor:
        return self.projector(pool(self.encoder(log_mels)))


def steps_per_epoch(log_mel: Tensor, batch: int) -> int:
    """An epoch draws about as many crops as would cover the audio once."""
    return math.ceil(log_mel.shape[1] / CROP_FRAMES / batch)


def train_byol(
    encoder: ByolA,
    log_mel: Tensor,
    *,
    steps: int,
    batch: int,
    learning_rate: float,
    seed: int,
    device: torch.device,
    after_step: Callable[[int, float], object],
) -> ByolA:
    """Train on random crops of one long (mels, frames); `after_step` is told the step and loss."""
    torch.manual_seed(seed)
    online = _Projected(encoder).to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    target = copy.deepcopy(online).requires_grad_(False)
    predictor = _head(256).to(device)
    learnt = [*online.parameters(), *predictor.parameters()]
    optimiser = torch.optim.Adam(learnt, lr=learning_rate, fused=True)
    follow = get_ema_multi_avg_fn(TARGET_DECAY)
    all_crops = log_mel.unfold(1, CROP_FRAMES, 1).transpose(0, 1)

    for step in range(steps):
        crops, *others = (
            all_crops[torch.randint(len(all_crops), (batch,))].to(device, torch.float32)
            for _ in range(3)
        )
        views = torch.cat([view(crops, other) for other in others])
        with half_precision(device):
            predicted, wanted = predictor(online(views)), target(views).roll(batch, dims=0)
        loss = 2 - 2 * functional.cosine_similarity(predicted.float(), wanted.float()).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        follow(list(target.parameters()), list(online.parameters()), step)
        after_step(step + 1, loss.item())
    return encoder.eval()
