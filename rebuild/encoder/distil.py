"""Training the encoder to imitate its teachers.

No subgenre label is used, so labelled clips stay fit for cross-validation.
"""

import logging
import random

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from metalcore_model.features import MEL_BANDS, SHIPPED_ENCODER
from rebuild.encoder.batches import PATCHES, Windows, random_eq
from rebuild.encoder.network import PATCH_FRAMES, WIDTH, Network

TEMPERATURE = 2.0
# (width, share of the loss): metal recurrent state, metal convolutions, musicnn
TARGETS = ((64, 1.5), (64, 1.0), (200, 1.75))
STEPS_PER_REPORT = 1000

log = logging.getLogger(__name__)


class Bank:
    """Windows drawn once and reused: the teachers cost far more than the encoder."""

    def __init__(self, windows: Windows, batches: int, batch_size: int) -> None:
        self.batch_size = batch_size
        size = batches * batch_size

        def empty(*shape: int) -> Tensor:
            return torch.empty(size, *shape, dtype=torch.float16, device=windows.device)

        self.log_mel = empty(PATCHES * PATCH_FRAMES, MEL_BANDS)
        self.features = empty(PATCHES, sum(width for width, _ in TARGETS))
        self.logits = empty(len(SHIPPED_ENCODER.styles))
        for start in range(0, size, batch_size):
            rows = slice(start, start + batch_size)
            mel, self.features[rows], self.logits[rows] = windows.draw(batch_size)
            self.log_mel[rows] = torch.log(mel + 1e-9)
        sample = self.features[:8192].float()
        self.features.sub_(sample.mean((0, 1))).div_(sample.std((0, 1)) + 0.02)

    def batch(self) -> tuple[Tensor, Tensor, Tensor]:
        """A batch's worth of patches, cut into excerpts of one random length."""
        length = random.choice((2, 4, 5, PATCHES))
        first = random.randint(0, PATCHES - length)
        rows = torch.randint(len(self.logits), (self.batch_size * PATCHES // length,))
        frames = slice(first * PATCH_FRAMES, (first + length) * PATCH_FRAMES)
        mel = self.log_mel[rows, frames].float().exp()
        features = self.features[rows, first : first + length]
        return mel, features.float(), self.logits[rows].float()


def degrade(mel: Tensor) -> Tensor:
    """Colour and low-pass what the encoder hears; the teachers heard it clean."""
    rows, device = len(mel), str(mel.device)
    chance, place = torch.rand(2, rows, 1, device=device)
    cutoff = torch.where(chance < 0.2, 84 + 12 * place, MEL_BANDS)
    passed = torch.where(torch.arange(MEL_BANDS, device=device) > cutoff, 1e-4, 1)
    return mel * (passed * random_eq(rows, MEL_BANDS, 1.2, device) ** 2)[:, None]


def train(bank: Bank, steps: int, device: str) -> Network:
    encoder = Network()
    imitate = nn.Linear(WIDTH, bank.features.shape[2])
    model = nn.ModuleList([encoder, imitate]).to(device)
    nn.utils.convert_conv2d_weight_memory_format(model, torch.channels_last)
    weights = torch.cat([torch.full((n,), share / n) for n, share in TARGETS]).to(
        device
    )
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1, fused=True)
    cycle = max(steps, 100)  # a shorter one would have no room to warm up
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 3e-3, cycle, pct_start=0.05
    )
    for step in range(1, steps + 1):
        mel, features, logits = bank.batch()
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            embedding, styles = encoder(degrade(mel))
            guess = imitate(embedding)
        feature_loss = ((guess.float() - features) ** 2 * weights).sum(2).mean()
        style_loss = F.kl_div(
            (styles.float().mean(1) / TEMPERATURE).log_softmax(1),
            (logits / TEMPERATURE).softmax(1),
            reduction="batchmean",
        )
        optimiser.zero_grad()
        (feature_loss + TEMPERATURE**2 * style_loss).backward()
        optimiser.step()
        schedule.step()
        if step in (1, steps) or step % STEPS_PER_REPORT == 0:
            losses = feature_loss.item(), style_loss.item()
            log.info("step %d: features %.3f, styles %.3f", step, *losses)
    return encoder.cpu().eval()
