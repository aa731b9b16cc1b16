"""Continue the encoder's self-supervised training on unlabelled recordings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor

from laughviz.audio.container import probe
from laughviz.audio.decode import read_blocks
from laughviz.base.errors import LaughvizError
from laughviz.base.outputs import write_output
from laughviz.base.progress import Progress, quietly
from laughviz.segment.base import RATE, choose_device
from laughviz.segment.byola import HOP, MELS, ByolA, log_mel
from laughviz.segment.training.byol import steps_per_epoch, train_byol
from laughviz.segment.weights_file import weights_to_bytes

MIN_SECONDS = 10
# Ten hours of spectrogram take 460 MB. Beyond that, blocks are sampled evenly.
MAX_SECONDS = 36_000
BLOCK_SECONDS = 10


@dataclass(frozen=True)
class Recipe:
    epochs: int
    batch: int
    learning_rate: float
    seed: int
    device: str


def read_sounds(paths: Sequence[Path], progress: Progress = quietly) -> Tensor:
    """The recordings as one long (mels, frames), without their digital silence."""
    total = sum(probe(path).duration for path in paths)
    share = MAX_SECONDS / max(total, MAX_SECONDS)
    pieces, owed, read = [torch.zeros(MELS, 0).half()], 0.0, 0.0
    for path in paths:
        for (block,) in read_blocks(path, rate=RATE, block_seconds=BLOCK_SECONDS):
            owed += share
            if owed >= 1:
                owed -= 1
                pieces += [log_mel(torch.from_numpy(block)).half()] if block.any() else []
            read += len(block) / RATE
            progress(min(1.0, read / total))
    sounds = torch.cat(pieces, dim=1)
    if (seconds := sounds.shape[1] * HOP / RATE) < MIN_SECONDS:
        raise LaughvizError(
            f"Adapting needs at least {MIN_SECONDS} s of sound, and these files hold "
            f"{seconds:.1f} s. Give more audio; an hour or more is best."
        )
    return sounds


def adapt(
    encoder: ByolA,
    sounds: Tensor,
    out: Path,
    recipe: Recipe,
    *,
    progress: Progress = quietly,
    after_epoch: Callable[[int, float], object],
) -> None:
    """Train on `read_sounds`' result, and tell `after_epoch` each epoch's number and mean loss.

    `out` is rewritten after every epoch, so an interruption keeps those that were finished.
    """
    per_epoch = steps_per_epoch(sounds, recipe.batch)
    losses: list[float] = []

    def after_step(step: int, loss: float) -> None:
        losses.append(loss)
        progress(step / (per_epoch * recipe.epochs))
        if step % per_epoch:
            return
        if not all(weights.half().isfinite().all() for weights in encoder.parameters()):
            raise LaughvizError("The training diverged. Choose a lower learning rate.")
        write_output(weights_to_bytes(encoder.state_dict()), out, "adapt")
        after_epoch(step // per_epoch, fmean(losses))
        losses.clear()

    train_byol(
        encoder,
        sounds,
        steps=per_epoch * recipe.epochs,
        batch=recipe.batch,
        learning_rate=recipe.learning_rate,
        seed=recipe.seed,
        device=choose_device(recipe.device),
        after_step=after_step,
    )
