"""The encoder: a mel spectrogram in, one embedding per 3 s patch out."""

import torch
from torch import Tensor, nn

from metalcore_model.features import MEL_BANDS, SHIPPED_ENCODER

PATCH_FRAMES = SHIPPED_ENCODER.description.patch_frames
WIDTH = SHIPPED_ENCODER.description.width

_SHRINKAGE = 16  # of both time and frequency, by four strides of two
_CHANNELS = 192


class Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


def _plane(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU())


def _line(inputs: int, outputs: int, width: int = 1, dilation: int = 1) -> nn.Module:
    padding = width // 2 * dilation
    conv = nn.Conv1d(inputs, outputs, width, 1, padding, dilation, bias=False)
    return nn.Sequential(conv, nn.BatchNorm1d(outputs), nn.ReLU())


class Network(nn.Module):
    """Mel power [n, frames, 96] to embeddings [n, patches, 256] and style logits.

    `frames` is a multiple of 192. Each row is scaled to one loudness first, so
    playback gain does not matter.
    """

    def __init__(self) -> None:
        super().__init__()
        self.bands = nn.BatchNorm1d(MEL_BANDS)
        self.timbre = nn.Sequential(
            _plane(1, 24, 2),
            _plane(24, 48, 2),
            _plane(48, 64, 2),
            Residual(_plane(64, 64)),
            _plane(64, 96, 2),
            Residual(_plane(96, 96)),
        )
        self.rhythm = nn.Sequential(
            _line(96 * MEL_BANDS // _SHRINKAGE, _CHANNELS),
            *(
                Residual(_line(_CHANNELS, _CHANNELS, 3, dilation))
                for dilation in (1, 2, 4)
            ),
        )
        self.embed = _line(2 * _CHANNELS, WIDTH)
        self.styles = nn.Linear(WIDTH, len(SHIPPED_ENCODER.styles))

    def forward(self, mel: Tensor) -> tuple[Tensor, Tensor]:
        level = mel.mean((1, 2), keepdim=True) + 1e-9
        x = self.bands(torch.log10(1 + 2500 * mel / level).transpose(1, 2))
        x = self.rhythm(self.timbre(x[:, None]).flatten(1, 2))
        x = x.reshape(x.shape[0], _CHANNELS, -1, PATCH_FRAMES // _SHRINKAGE)
        embedding = self.embed(torch.cat([x.mean(3), x.amax(3)], 1)).transpose(1, 2)
        return embedding, self.styles(embedding)
