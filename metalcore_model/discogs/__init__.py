"""Essentia's Discogs-EffNet, an optional encoder that the user downloads."""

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
