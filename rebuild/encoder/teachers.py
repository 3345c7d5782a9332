"""The two published networks whose outputs the encoder learns to imitate.

Only their weights come from outside; docs/model-card.md gives credits and licences.
"""

from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from metalcore_model.errors import ModelError


def _load(path: Path, device: str) -> dict[str, Tensor]:
    try:
        with np.load(path) as arrays:
            return {name: torch.from_numpy(arrays[name]).to(device) for name in arrays}
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise ModelError(f"cannot read the teacher {path}: {error}") from error


def restore_treble(log_mel: Tensor) -> Tensor:
    """Refill bands that a low bit rate removed, from the bands near 4.5 kHz.

    The metal network was trained on full-band audio only, and misjudges the rest.
    """
    level = log_mel.mean(2, keepdim=True)
    band = torch.arange(MetalNetwork.BANDS, device=log_mel.device)
    expected = level[:, 88:96].mean(1, keepdim=True) - 0.085 * (band - 92)[:, None]
    missing = (level < expected - 3.0) & (band >= 100)[:, None]
    donor = 88 + band % 8
    return torch.where(missing, (log_mel - level)[:, donor] + expected, log_mel)


class MetalNetwork:
    """Audio branch of Montgomerie's 20-style classifier; reads exactly 30 s.

    Its logits are in the order of the library's `SHIPPED_ENCODER.styles`.
    """

    RATE, FRAME, HOP, BANDS = 22_050, 2048, 512, 128
    FRAMES = 1292
    POOLS = ((2, 2), (2, 2), (2, 2), (4, 2), (4, 4))
    RANGE = 20.0  # nats below the loudest bin; fixed, so codecs can't shift it

    def __init__(self, path: Path, device: str) -> None:
        self.weights = _load(path, device)
        self.gru = nn.GRU(64, 64, 2, batch_first=True).to(device)
        self.gru.load_state_dict(
            {k: self.weights[f"rnn.gru.{k}"] for k in self.gru.state_dict()}
        )

    def __call__(self, mel: Tensor) -> tuple[Tensor, Tensor]:
        """Mel power [n, 128, 1292] to features [n, 20, 128] and logits [n, 20]."""
        w = self.weights
        log_mel = restore_treble(torch.log(mel + 1e-9))
        depth = log_mel.amax((1, 2), keepdim=True) - log_mel
        x = (depth / self.RANGE).clamp(max=1).flip(1)[:, None]
        x = x.contiguous(memory_format=torch.channels_last)
        for index, pool in enumerate(self.POOLS, 1):
            conv, norm = f"cnn.conv{index}.0.", f"cnn.conv{index}.1."
            x = F.conv2d(x, w[conv + "weight"], w[conv + "bias"], padding=1)
            stats = ("running_mean", "running_var", "weight", "bias")
            mean, variance, gamma, beta = (w[norm + name] for name in stats)
            x = F.batch_norm(x, mean, variance, gamma, beta)
            x = F.max_pool2d(x, pool).relu()
        local = x[:, :, 0].transpose(1, 2)
        state = self.gru(local)[0]
        summary = F.linear(state.flatten(1), w["rnn.fc.weight"], w["rnn.fc.bias"])
        # The last 32 columns served Spotify's track data, which files lack.
        audio_columns = w["final_layer.weight"][:, :64]
        logits = F.linear(summary, audio_columns, w["final_layer.bias"])
        return torch.cat([state, local], 2), logits


class TaggingNetwork:
    """musicnn (Million Song Dataset weights), up to its penultimate layer.

    It hears the same mel spectrogram as our encoder.
    """

    FRAMES = 187

    def __init__(self, path: Path, device: str) -> None:
        self.weights = _load(path, device)

    def _get(self, layer: str, index: int, *names: str) -> list[Tensor]:
        prefix = f"{layer}_{index}" if index else layer
        return [self.weights[f"{prefix}.{name}"] for name in names]

    def _norm(self, x: Tensor, index: int) -> Tensor:
        names = ("moving_mean", "moving_variance", "gamma", "beta")
        mean, variance, gamma, beta = self._get("batch_normalization", index, *names)
        return F.batch_norm(x, mean, variance, gamma, beta, eps=1e-3)

    def _block(self, x: Tensor, index: int) -> Tensor:
        kernel, bias = self._get("conv2d", index, "kernel", "bias")
        span = len(kernel)
        x = F.pad(x, (0, 0, (span - 1) // 2, span // 2))
        x = F.conv2d(x, kernel.permute(3, 2, 0, 1), bias).relu()
        return self._norm(x, index + 1).amax(3)

    def __call__(self, mel: Tensor) -> Tensor:
        """Mel power [n, 187, 96] to features [n, 200]."""
        x = self._norm(torch.log10(1 + 1e4 * mel)[:, None], 0)
        layers = [torch.cat([self._block(x, index) for index in range(5)], 1)]
        for index in (5, 6, 7):
            out = self._block(layers[-1].transpose(1, 2)[:, None], index)
            layers.append(out if index == 5 else out + layers[-1])
        stacked = torch.cat(layers, 1)
        pooled = torch.stack([stacked.amax(2), stacked.mean(2)], 2).flatten(1)
        kernel, bias = self._get("dense", 0, "kernel", "bias")
        return self._norm(pooled, 9) @ kernel + bias


class Teachers:
    """Both networks, from a folder that holds their weights."""

    def __init__(self, folder: Path, device: str) -> None:
        self.metal = MetalNetwork(folder / "metal_crnn.npz", device)
        self.tagging = TaggingNetwork(folder / "musicnn_msd.npz", device)
