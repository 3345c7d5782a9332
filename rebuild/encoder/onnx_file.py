"""Saving a trained network as an ONNX file that the library can use."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from metalcore_model.errors import ModelError
from metalcore_model.features import HOP, MEL_BANDS, SHIPPED_ENCODER, Encoder, mel_power
from rebuild.encoder.network import PATCH_FRAMES, Network

_ROW_FRAMES = SHIPPED_ENCODER.description.patches_per_row * PATCH_FRAMES


def export(network: Network, path: Path) -> None:
    about = SHIPPED_ENCODER.description
    outputs = [about.embedding_output, about.styles_output]
    axes = {name: {0: "n", 1: "patches"} for name in outputs}
    torch.onnx.export(
        network,
        (torch.rand(2, _ROW_FRAMES, MEL_BANDS),),
        path,
        input_names=[about.mel_input],
        output_names=outputs,
        dynamic_axes={about.mel_input: {0: "n", 1: "frames"}, **axes},
        opset_version=17,
        dynamo=False,
    )


def verify(network: Network, path: Path) -> None:
    """The library, given the file, must describe a sound as the network does."""
    noise = np.random.default_rng(0).standard_normal(_ROW_FRAMES * HOP, np.float32)
    with torch.no_grad():
        outputs = network(torch.from_numpy(mel_power(noise))[None])
    expected = torch.cat(outputs, 2).mean((0, 1)).numpy()
    actual = Encoder(replace(SHIPPED_ENCODER.description, file=path)).describe([noise])
    if not np.allclose(actual, expected, rtol=1e-3, atol=1e-3):
        raise ModelError(f"{path} does not give the trained network's outputs")
