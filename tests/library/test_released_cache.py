"""A cache that version 0.1.0 wrote opens whole, and nothing is decoded again."""

import shutil
from contextlib import closing

import pytest

from metalcore_model.analysis import Analyser, FeatureCache
from metalcore_model.features import SHIPPED_ENCODER
from tests import sounds

RELEASE = sounds.FIXTURES / "release_1"
# The first and last value of each vector.
MUSIC = {
    sounds.SAMPLES[0]: [0.6854912638664246, -0.7122153639793396],
    sounds.FIXTURES / "sectoid.ape": [0.6800130605697632, 0.6479045748710632],
    sounds.FIXTURES / "sectoid.mpc": [0.6358726620674133, 0.535811185836792],
}
TOO_SHORT = [RELEASE / "cached_tracks" / f"short{suffix}" for suffix in sounds.FORMATS]
STORED_PATHS = [f"/tmp/music/{path.name}".encode() for path in (*MUSIC, *TOO_SHORT)]


@pytest.fixture
def cache_file(tmp_path, caplog):
    yield shutil.copyfile(RELEASE / "cache.db", tmp_path / "cache.db")
    assert not caplog.get_records("call")


def test_its_audio_is_recognised_in_every_format(cache_file):
    with Analyser(cache_file, 1) as analyser:
        results = list(
            analyser.analyse(map(str, [*MUSIC, *TOO_SHORT]), [SHIPPED_ENCODER])
        )
    assert all(result.cached for result in results)
    music, short = results[: len(MUSIC)], results[len(MUSIC) :]
    assert [each.features[[0, -1]].tolist() for each in music] == list(MUSIC.values())
    assert all("too short" in str(each.error) for each in short)


def test_its_paths_are_known_and_a_first_pruning_drops_nothing(cache_file):
    with closing(FeatureCache(cache_file)) as cache:
        cache.prune(set())
        outcomes = [o for _, o in cache.by_path(STORED_PATHS, SHIPPED_ENCODER.key)]
    assert all(outcome is not None for outcome in outcomes)
    assert sum(not isinstance(o, Exception) for o in outcomes) == len(MUSIC)
