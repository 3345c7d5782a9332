"""What runs inside a worker process.

Heavy imports wait until `prepare` has run: the main process imports this module too,
and numpy reads its thread count only once.
"""

from __future__ import annotations

import multiprocessing
import os
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from metalcore_model.errors import AudioError, TooLittleSoundError

if TYPE_CHECKING:
    from metalcore_model.analysis.cache import Outcome
    from metalcore_model.features import FeatureSet

_THREAD_COUNTS = (
    "MKL_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def prepare() -> None:
    """Keep to one core, and never outlive the main process."""
    os.environ.update(dict.fromkeys(_THREAD_COUNTS, "1"))
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def extract(path: str, sets: Sequence[FeatureSet]) -> list[Outcome]:
    """One outcome for each set."""
    return [_extract_one(path, feature_set) for feature_set in sets]


def _extract_one(path: str, feature_set: FeatureSet) -> Outcome:
    import numpy as np

    from metalcore_model.audio import AudioFile

    # Opened afresh, because a decoder's noise generator would otherwise make one
    # set's values depend on which sets came before it.
    with AudioFile(path) as audio:
        try:
            vector = np.asarray(feature_set.extract(audio), np.float32)
        except TooLittleSoundError as error:
            if audio.damaged:
                raise AudioError("too damaged to decode") from error
            return error
    if not np.isfinite(vector).all():
        raise AudioError(f"its {feature_set.name} features are not finite")
    return vector
