from functools import partial

import pytest

from netgames.model import sweep


@pytest.fixture
def small():
    """Ten players whose gradient is s + z / 2 − 1."""
    return {
        "rounds": 40,
        "replicas": 6,
        "seed": 3,
        "game": {"curvature": 1.0, "coupling": 0.5, "benefit": 1.0},
        "network": {"players": 10, "link_probability": 0.5},
        "participation": {"probability": 0.5},
        "steps": {"kind": "constant", "scale": 0.1},
    }


@pytest.fixture
def quick():
    return partial(sweep, workers=1, progress=False)


@pytest.fixture
def played(monkeypatch):
    """The points that are run in this process."""
    from netgames.model.studies.job import Job

    points, outcome = [], Job._outcome

    def counted(self, point, *rest):
        points.append(point)
        return outcome(self, point, *rest)

    monkeypatch.setattr(Job, "_outcome", counted)
    return points
