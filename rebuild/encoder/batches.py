"""Endless training examples: re-pitched, mixed and equalised windows of music."""

import random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from metalcore_model.features import FRAME, HOP, MEL_BANDS, RATE, mel_filters
from rebuild.encoder import music
from rebuild.encoder.network import PATCH_FRAMES
from rebuild.encoder.teachers import MetalNetwork, TaggingNetwork, Teachers

PATCHES = 10
SECONDS = PATCHES * PATCH_FRAMES * HOP / RATE
WINDOW = round(SECONDS * music.RATE)
MIXED_SHARE = 0.55
LOUDNESS = 0.17  # root mean square
# Reading more or fewer samples into one window shifts pitch and tempo by up to
# 2.5 semitones. Each length has small prime factors, for a fast FFT.
READ_LENGTHS = (640_000, 663_552, 691_200, 720_000, WINDOW, WINDOW, WINDOW,
                759_375, 786_432, 819_200, 850_500)  # fmt: skip


def random_eq(rows: int, bins: int, decibels: float, device: str) -> Tensor:
    """Smooth amplitude curves [rows, bins], with most detail in the bass."""
    knots = torch.randn(rows, 1, 7, device=device) * decibels
    curve = F.interpolate(knots, size=512, mode="linear", align_corners=True)[:, 0]
    position = (torch.linspace(0, 1, bins, device=device) ** 0.4 * 511).long()
    return 10 ** (curve[:, position] / 20)


class MelPower:
    """Slaney mel power [n, bands, frames] from the spectrum of a whole window."""

    def __init__(self, rate: int, hop: int, window: Tensor, bands: int) -> None:
        self.samples, self.hop, self.window = round(SECONDS * rate), hop, window
        filters = mel_filters(rate, len(window), bands)
        self.filters = torch.tensor(filters, device=window.device)

    def __call__(self, spectrum: Tensor) -> Tensor:
        audio = torch.fft.irfft(spectrum, self.samples, norm="forward")
        size = len(self.window)
        stft = torch.stft(
            audio, size, self.hop, window=self.window, return_complex=True
        )
        return self.filters @ stft.abs() ** 2


class Windows:
    """Draws windows from recordings and asks the teachers about each."""

    def __init__(
        self, recordings: list[music.Recording], teachers: Teachers, device: str
    ) -> None:
        clips, odds = zip(*recordings, strict=True)
        self.teachers, self.device = teachers, device
        self.audio = torch.from_numpy(np.concatenate(clips)).to(device)
        self.lengths = torch.tensor([len(clip) for clip in clips], device=device)
        self.offsets = self.lengths.cumsum(0) - self.lengths
        self.odds = torch.tensor(odds, device=device)
        symmetric = torch.hann_window(FRAME, periodic=False, device=device)
        self.mel = MelPower(RATE, HOP, symmetric, MEL_BANDS)
        periodic = torch.hann_window(MetalNetwork.FRAME, device=device)
        self.metal_mel = MelPower(
            MetalNetwork.RATE, MetalNetwork.HOP, periodic, MetalNetwork.BANDS
        )

    def _uniform(self, rows: int) -> Tensor:
        return torch.rand(rows, 1, device=self.device)

    def _spectra(self, rows: int) -> Tensor:
        """Spectra of random windows at unit loudness; short clips loop."""
        count = random.choice(READ_LENGTHS)
        clip = torch.multinomial(self.odds, rows, replacement=True)[:, None]
        length = self.lengths[clip]
        room = torch.where(length > count, length - count, length)
        start = (self._uniform(rows) * room).long()
        index = start + torch.arange(count, device=self.device)
        audio = self.audio[self.offsets[clip] + index % length]
        audio /= audio.std(1, keepdim=True) + 1e-4
        spectrum = torch.fft.rfft(audio, norm="forward")
        return F.pad(spectrum, (0, WINDOW // 2 + 1 - spectrum.shape[1]))

    @torch.no_grad()
    def draw(self, rows: int) -> tuple[Tensor, Tensor, Tensor]:
        """Mel power [n, 1920, 96], teacher features [n, 10, 328], logits [n, 20]."""
        blend = torch.where(self._uniform(rows) < MIXED_SHARE, self._uniform(rows), 0)
        spectrum = self._spectra(rows) + blend * self._spectra(rows)
        spectrum /= (1 + blend**2).sqrt()
        spectrum *= LOUDNESS * random_eq(rows, spectrum.shape[1], 2.0, self.device)
        mel = self.mel(spectrum)[..., : PATCHES * PATCH_FRAMES].transpose(1, 2)
        metal_mel = self.metal_mel(spectrum)[..., : MetalNetwork.FRAMES]
        patches = mel.reshape(-1, PATCH_FRAMES, MEL_BANDS)[:, : TaggingNetwork.FRAMES]
        with torch.autocast(self.device, torch.float16, enabled=self.device == "cuda"):
            steps, logits = self.teachers.metal(metal_mel)
            tags = self.teachers.tagging(patches).reshape(rows, PATCHES, -1)
        features = torch.cat([steps.reshape(rows, PATCHES, 2, -1).mean(2), tags], 2)
        return mel, features.float(), logits.float()
