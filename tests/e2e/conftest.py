import os
from pathlib import Path

import pytest


@pytest.fixture
def corpus():
    if "SKILLBAKE_CORPUS" not in os.environ:
        pytest.skip("SKILLBAKE_CORPUS is not set")
    return Path(os.environ["SKILLBAKE_CORPUS"])
