"""Essentia's Discogs-EffNet, an optional encoder that the user downloads."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from metalcore_model.errors import ModelError
from metalcore_model.features.encoder import Description, Encoder

NAME = "discogs"
HOW_TO_ADD = f"run `beet metalgenre models add {NAME}`"
NOT_ADDED = f"the Discogs encoder has not been added; {HOW_TO_ADD}"
ADDRESS = "https://essentia.upf.edu/models/feature-extractors/discogs-effnet/"
NETWORK_FILE = "discogs-effnet-bsdynamic-1.onnx"
LABELS_FILE = "discogs-effnet-bsdynamic-1.json"
# The hash that several other projects have pinned; its makers publish none.
PUBLISHED_SHA256 = "a280825b334797cf677939db8cd5762c0392aedd0ca6415dbc1cd083f045e43c"
LICENCE = (
    "Discogs-EffNet is by the Music Technology Group of Universitat Pompeu Fabra, "
    "for NON-COMMERCIAL use only. Essentia's documentation names two licences for it: "
    "CC BY-NC-SA 4.0 (https://creativecommons.org/licenses/by-nc-sa/4.0/) and "
    "CC BY-NC-ND 4.0 (https://creativecommons.org/licenses/by-nc-nd/4.0/), "
    "which forbids sharing anything adapted from it."
)

PATCH_FRAMES = 128
PATCH_HOP = 62
LOG_GAIN = 10_000

ANY_METAL = "any metal"
ANY_OTHER = "any other"

# The styles that speak for each subgenre, without their prefix "Rock---". They become
# columns of trained models, so they do not follow changes to the taxonomy.
STYLES_OF = {
    "black metal": (
        "Black Metal",
        "Atmospheric Black Metal",
        "Depressive Black Metal",
        "Viking Metal",
    ),
    "death metal": ("Death Metal", "Technical Death Metal"),
    "deathcore": ("Deathcore",),
    "doom metal": ("Doom Metal", "Funeral Doom Metal"),
    "folk metal": ("Folk Metal",),
    "funk metal": ("Funk Metal",),
    "gothic metal": ("Gothic Metal",),
    "grindcore": ("Grindcore", "Goregrind", "Pornogrind"),
    "heavy metal": ("Heavy Metal", "Speed Metal"),
    "melodic death metal": ("Melodic Death Metal",),
    "metalcore": ("Metalcore",),
    "nu metal": ("Nu Metal",),
    "post-metal": ("Post-Metal",),
    "power metal": ("Power Metal",),
    "progressive metal": ("Progressive Metal",),
    "sludge metal": ("Sludge Metal",),
    "stoner metal": ("Stoner Rock",),
    "thrash metal": ("Thrash",),
}


def group_styles(styles: Sequence[str]) -> dict[str, list[int]]:
    """List the positions of each subgenre's styles, then of the gate's two sides."""
    subgenre_of = {f"Rock---{s}": name for name, own in STYLES_OF.items() for s in own}
    groups: dict[str, list[int]] = {n: [] for n in (*STYLES_OF, ANY_METAL, ANY_OTHER)}
    for position, style in enumerate(styles):
        name = subgenre_of.get(style)
        for group in (name, ANY_METAL) if name else (ANY_OTHER,):
            groups[group].append(position)
    return {name: positions for name, positions in groups.items() if positions}


class DiscogsEncoder(Encoder):
    """An encoder whose version is the hash of its files, so no other will do."""

    def check_serves(self, key: str) -> None:
        if not key.startswith(f"{self.name}-{self.description.version}-"):
            raise ModelError(
                "it was trained on another Discogs network than the one added; "
                f"{HOW_TO_ADD} with the files that its maker used"
            )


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
        """Write the record, whose hash is part of the encoder's version."""
        return json.dumps(asdict(self))

    def file(self, folder: Path) -> Path:
        """Name the file by its content, so that a new record switches networks."""
        return folder / f"{NAME}-{self.sha256[:16]}.onnx"

    def encoder(self, folder: Path) -> Encoder:
        """Make the feature set that runs this network from `folder`."""
        reading = hashlib.sha256(self.to_json().encode()).hexdigest()[:8]
        return DiscogsEncoder(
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
    """Open the encoder in `folder`, provided that its file is still the one added."""
    if folder is None or not record_path(folder).exists():
        raise ModelError(NOT_ADDED)
    try:
        network = Network(**json.loads(record_path(folder).read_bytes()))
        if sha256(network.file(folder)) != network.sha256:
            raise ValueError("its file has changed")
        return network.encoder(folder)
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise ModelError(
            f"the Discogs encoder in {folder} is damaged ({error}); {HOW_TO_ADD} again"
        ) from error


def delete(folder: Path, keep: tuple[Path, ...] = ()) -> None:
    """Delete the networks and the record in `folder`, except the files to `keep`."""
    for file in {*folder.glob(f"{NAME}-*.onnx"), record_path(folder)} - set(keep):
        file.unlink(missing_ok=True)
