import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# The same examples on every run, so that a commit passes or fails by its own changes.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("STREAMDOWN_EXAMPLES", "100")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    folder = os.environ.get("STREAMDOWN_CORPORA")
    if not folder:
        pytest.skip("set STREAMDOWN_CORPORA to the folder of public corpora")
    return Path(folder)
