"""Train the detector's head on Whisper's features of synthetic mixtures."""

from pathlib import Path

import click
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from laughviz.segment.head import Head
from laughviz.segment.training.bank import Bank
from laughviz.segment.training.effects import pick
from laughviz.segment.training.lessons import FRAMES, Lessons
from laughviz.segment.weights_file import save_weights
from laughviz.segment.whisper import LAYERS, WIDTH, WhisperEncoder, load_whisper

BATCH = 16
LEARNING_RATE, WEIGHT_DECAY = 2e-3, 0.05
# Crowds are layered from a fixed stock of voices, so a new stock is made this often.
MIXTURES_A_STOCK = 500


@torch.no_grad()
def examples(
    encoder: WhisperEncoder, bank: Bank, count: int, seed: int, *, unaltered: bool = False
) -> tuple[Tensor, Tensor]:
    """Features `(count, FRAMES, LAYERS, WIDTH)`, and the frames' targets."""
    features = torch.empty(count, FRAMES, LAYERS, WIDTH, dtype=torch.bfloat16)
    targets = torch.empty(count, FRAMES)
    rng = np.random.default_rng(seed)
    for index in range(count):
        stock, place = divmod(index, MIXTURES_A_STOCK)
        if place == 0:
            click.echo(f"Making mixture {index:,} of {count:,}", err=True)
            lessons = Lessons(bank, 1000 * seed + stock, unaltered=unaltered)
        lesson = lessons.lesson(place)
        # Some are heard in pieces, as a short clip would be.
        pieces = torch.from_numpy(lesson.audio).view(pick(rng, (1, 2, 5), (17, 2, 1)), -1)
        with torch.autocast("cpu"):
            features[index] = encoder(pieces, coarse=True).flatten(0, 1)
        targets[index] = torch.from_numpy(lesson.target)
    return features, targets


def train(features: Tensor, targets: Tensor, epochs: int, seed: int) -> Head:
    torch.manual_seed(seed)
    head = Head()
    sample = features[:400, ::10].flatten(0, 1).float()
    head.mean, head.deviation = sample.mean(0), sample.std(0)
    batches = -(-len(features) // BATCH)
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, total_steps=epochs * batches, pct_start=0.15
    )
    for epoch in range(epochs):
        total = 0.0
        for batch in torch.randperm(len(features)).split(BATCH):
            with torch.autocast("cpu"):
                logits = head(features[batch])
            softened = (0.005 + 0.98 * targets[batch]).expand_as(logits)
            fair = ~softened.isnan()
            loss = functional.binary_cross_entropy_with_logits(logits[fair], softened[fair])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.item()
        click.echo(f"Epoch {epoch + 1} of {epochs}: loss {total / batches:.4f}", err=True)
    return head.eval()


@torch.no_grad()
def average_precision(head: Head, features: Tensor, targets: Tensor) -> float:
    from sklearn.metrics import average_precision_score

    curves = torch.cat([head.probability(batch.float()) for batch in features.split(BATCH)])
    fair = ~targets.isnan()
    return float(average_precision_score(targets[fair], curves[fair]))


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--mixtures", default=5000, show_default=True, type=click.IntRange(1))
@click.option("--epochs", default=8, show_default=True, type=click.IntRange(1))
@click.option("--seed", default=0, show_default=True, type=click.IntRange(0))
@click.option("--hold-out", is_flag=True, help="Leave some voices out, and measure on those.")
def command(folder: Path, out: Path, mixtures: int, epochs: int, seed: int, hold_out: bool) -> None:
    """Train the detector's head. A mixture lasts 10 s, and takes 0.8 MB of memory."""
    bank, encoder = Bank.load(folder), load_whisper(torch.device("cpu"))
    learn, check = bank.split() if hold_out else (bank, None)
    head = train(*examples(encoder, learn, mixtures, seed), epochs, seed)
    save_weights(head.state_dict(), out)
    if check:
        unheard = examples(encoder, check, max(BATCH, mixtures // 10), seed + 1, unaltered=True)
        precision = average_precision(head, *unheard)
        click.echo(f"Frame average precision on held-out voices: {precision:.3f}")
