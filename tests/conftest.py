import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def corpora():
    folder = os.environ.get("STREAMDOWN_CORPORA")
    if not folder:
        pytest.skip("set STREAMDOWN_CORPORA to the folder of public corpora")
    return Path(folder)
