"""The detector's trained part: a few small frame classifiers on Whisper's layers, averaged.

Each sees only some layers and learns alone: the second layer is best for audiences, and the upper
two for one person's laugh.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from laughviz.segment.whisper import LAYERS, WIDTH

# The layers that each member sees, counted from 0.
VIEWS = ((1,), (1, 2, 3), (2, 3))
CHANNELS = 64
DILATIONS = (1, 2, 4, 8, 16, 1)
FEATURE_DROPOUT, LAYER_DROPOUT, CHANNEL_DROPOUT = 0.2, 0.2, 0.1


class Member(nn.Module):
    def __init__(self, view: tuple[int, ...]) -> None:
        super().__init__()
        self.view = slice(view[0], view[-1] + 1)
        self.project = nn.Linear(len(view) * WIDTH, CHANNELS)
        self.over_time = nn.ModuleList(
            nn.Conv1d(CHANNELS, CHANNELS, 3, padding=step, dilation=step) for step in DILATIONS
        )
        self.decide = nn.Conv1d(CHANNELS, 1, 1)

    def forward(self, features: Tensor) -> Tensor:
        seen = features[:, :, self.view]
        if self.training:
            # A feature is hidden for a whole mixture, or its neighbours in time would stand in.
            kept = functional.dropout(torch.ones_like(seen[:, :1]), FEATURE_DROPOUT)
            seen = seen * (kept * functional.dropout(torch.ones_like(kept[..., :1]), LAYER_DROPOUT))
        hidden = functional.gelu(self.project(seen.flatten(2))).transpose(1, 2)
        for convolution in self.over_time:
            thinned = functional.dropout1d(hidden, CHANNEL_DROPOUT, self.training)
            hidden = hidden + functional.gelu(convolution(thinned))
        return self.decide(hidden)[:, 0]


class Head(nn.Module):
    """Features `(batch, frames, LAYERS, WIDTH)` to logits `(members, batch, frames)`."""

    mean: Tensor
    deviation: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(LAYERS, WIDTH))
        self.register_buffer("deviation", torch.ones(LAYERS, WIDTH))
        self.members = nn.ModuleList(Member(view) for view in VIEWS)

    def forward(self, features: Tensor) -> Tensor:
        standard = (features - self.mean.to(features.dtype)) / self.deviation.to(features.dtype)
        return torch.stack([member(standard) for member in self.members]).float()

    def probability(self, features: Tensor) -> Tensor:
        return self(features).mean(0).sigmoid()
