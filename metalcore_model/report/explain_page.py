"""The page of `explain --html`."""

import base64
from collections.abc import Sequence

import av
import numpy as np

from metalcore_model.arrays import Floats
from metalcore_model.formats import time_marks
from metalcore_model.report.explanation import Explanation
from metalcore_model.report.rendering import render

DYNAMIC_RANGE_DB = 60
# From quiet to loud. It brightens all the way, so it reads in grey too.
_HEAT = np.array(
    [(8, 6, 20), (52, 18, 96), (148, 42, 118), (236, 98, 70), (253, 236, 170)]
)


def explain_page(
    explanations: Sequence[Explanation], model: str, notes: Sequence[str] = ()
) -> str:
    """One section for each track. `notes` are sentences that hold for them all."""
    return render(
        "explain.html",
        styles=["explain.css"],
        explanations=explanations,
        model=model,
        notes=notes,
        spectrogram_url=_spectrogram_url,
        time_marks=time_marks,
    )


def _spectrogram_url(decibels: Floats) -> str:
    """A PNG of [..., mel bands] as a data URL, with the low bands at the bottom."""
    picture = decibels.reshape(-1, decibels.shape[-1]).T[::-1]
    loudest = max(float(np.percentile(picture, 99.5)), -DYNAMIC_RANGE_DB / 2)
    level = (picture - loudest).round() / DYNAMIC_RANGE_DB + 1
    stops = np.linspace(0, 1, len(_HEAT))
    pixels = np.stack([np.interp(level, stops, channel) for channel in _HEAT.T], -1)
    frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels, np.uint8), "rgb24")
    encoder = av.CodecContext.create("png", "w")
    encoder.width, encoder.height, encoder.pix_fmt = frame.width, frame.height, "rgb24"
    (packet,) = [*encoder.encode(frame), *encoder.encode(None)]
    return f"data:image/png;base64,{base64.b64encode(bytes(packet)).decode()}"
