import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# No deadline: a first example may compile a kernel.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def cases():
    """The folder of experiments whose answers were computed independently."""
    return Path(__file__).parent / "cases"


@pytest.fixture(scope="session")
def expected(cases):
    return json.loads((cases / "expected.json").read_text())
