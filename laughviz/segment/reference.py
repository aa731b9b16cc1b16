"""The shipped bank of reference events: synthesised laughs, and a tenth of other sounds.

It holds their embeddings from the shipped encoder and from Whisper. Any other BYOL-A has a space
of its own, so the first events also come as coarse log-mel spectrograms, for it to embed.
"""

from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor

from laughviz.base.arrays import Bools, Numbers
from laughviz.segment import byola
from laughviz.segment.base import WEIGHTS
from laughviz.segment.encoders import SHIPPED, ByolAEncoder, Encoder

BANK = WEIGHTS / "reference.safetensors"
STEPS_PER_NEPER = 8


class Reference(NamedTuple):
    embeddings: Numbers
    is_laughter: Bools


def to_bytes(log_mel: Tensor) -> Tensor:
    return (log_mel * STEPS_PER_NEPER).round().clamp(-128, 127).to(torch.int8)


@torch.inference_mode()
def load_reference(encoder: Encoder) -> Reference:
    """The bank in the space of this encoder, which must be loaded."""
    bank = load_file(BANK)
    if not isinstance(encoder, ByolAEncoder):
        embeddings = bank["whisper"]
    elif encoder.path == SHIPPED:
        embeddings = bank["byola"]
    else:
        vectors = encoder.from_log_mel(bank["log_mel"].to(encoder.device) / STEPS_PER_NEPER).cpu()
        # An event's first and last vectors also heard its neighbours in the bank.
        events = vectors.split(bank["vectors"].tolist())
        embeddings = torch.stack([byola.pool(event[1:-1]) for event in events])
    is_laughter = bank["is_laughter"].numpy()[: len(embeddings)]
    return Reference(embeddings.numpy().astype(np.float32), is_laughter)
