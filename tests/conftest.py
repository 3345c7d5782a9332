import pytest
from hypothesis import settings

from tests.beet import Beet

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50)
settings.load_profile("quick")


@pytest.fixture
def beet(tmp_path):
    return Beet(tmp_path / "beets")
