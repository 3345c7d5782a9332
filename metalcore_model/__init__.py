"""Metal subgenre recognition from audio, without beets.

>>> from metalcore_model import classify
>>> classify("samples/Muldjord - Chaos God.ogg").subgenre
'death metal'
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from metalcore_model.api import (
        Basis,
        Status,
        Verdict,
        classify,
        classify_band,
        classify_many,
        load_model,
    )

__all__ = [
    "Basis",
    "Status",
    "Verdict",
    "classify",
    "classify_band",
    "classify_many",
    "load_model",
]


def __getattr__(name: str) -> Any:
    # Lazy, because workers and queries import this package for one small module.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from metalcore_model import api

    return getattr(api, name)
