"""Essentia's Discogs-EffNet, an optional encoder that the user downloads."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from metalcore_model.errors import ModelError
from metalcore_model.features.encoder import Description, Encoder

NAME = "discogs"
HOW_TO_ADD = f"run `beet metalgenre models add {NAME}`"
ADDRESS = "https://essentia.upf.edu/models/feature-extractors/discogs-effnet/"
NETWORK_FILE = "discogs-effnet-bsdynamic-1.onnx"
LABELS_FILE = "discogs-effnet-bsdynamic-1.json"
LICENCE = (
    "Discogs-EffNet is by the Music Technology Group of Universitat Pompeu Fabra, "
    "for NON-COMMERCIAL use only. Essentia's documentation gives its licence as "
    "CC BY-NC-SA 4.0 (https://creativecommons.org/licenses/by-nc-sa/4.0/)."
)


PATCH_FRAMES = 128
PATCH_HOP = 62
LOG_GAIN = 10_000


@dataclass(frozen=True)
class Network:
    """What was read from the files when they were added."""

    sha256: str
    mel_input: str
    embedding_output: str
    styles_output: str
    width: int
    groups: dict[str, list[int]]  # a column's name -> the styles that it stands for

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    def file(self, folder: Path) -> Path:
        # Named by content, so that rewriting the record alone switches networks.
        return folder / f"{NAME}-{self.sha256[:16]}.onnx"

    def encoder(self, folder: Path) -> Encoder:
        reading = hashlib.sha256(self.to_json().encode()).hexdigest()[:8]
        return Encoder(
            Description(
                name=NAME,
                version=f"{self.sha256}-{reading}",
                file=self.file(folder),
                mel_input=self.mel_input,
                embedding_output=self.embedding_output,
                styles_output=self.styles_output,
                width=self.width,
                styles=tuple(self.groups),
                # Related styles are given to the same records, so the best of a
                # group speaks for it; their sum would count one sound many times.
                style_groups=tuple(map(tuple, self.groups.values())),
                patch_frames=PATCH_FRAMES,
                patch_hop=PATCH_HOP,
                log_gain=LOG_GAIN,
                sigmoid_styles=True,
            )
        )


def record_path(folder: Path) -> Path:
    return folder / f"{NAME}.json"


def sha256(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def load(folder: Path | None) -> Encoder:
    """The encoder in `folder`, provided that its file is still the one added."""
    if folder is None or not record_path(folder).exists():
        raise ModelError(f"the Discogs encoder has not been added; {HOW_TO_ADD}")
    try:
        network = Network(**json.loads(record_path(folder).read_bytes()))
        if sha256(network.file(folder)) != network.sha256:
            raise ValueError("its file has changed")
        return network.encoder(folder)
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise ModelError(
            f"the Discogs encoder in {folder} is damaged ({error}); {HOW_TO_ADD} again"
        ) from error
