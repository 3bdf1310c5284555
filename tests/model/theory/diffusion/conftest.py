import numpy as np
import pytest

from netgames.model.experiments.loading import load
from netgames.model.running import threads

PAIR = np.array([[0.8, 0.4], [0.2, 0.6]])
CHAIN = np.array([[0.5, 0.25, 0], [0.5, 0.5, 0.5], [0, 0.25, 0.5]])


def _teams(matrices, steps, cross=0.5, dimensions=None):
    """The first agent of each team gives the weight `cross` to the first of the next team."""
    firsts = np.cumsum([0, *map(len, matrices)])
    teams = []
    for team, (matrix, step) in enumerate(
        zip(matrices, np.resize(steps, len(matrices)), strict=True)
    ):
        inference = np.zeros((firsts[-1], len(matrix)))
        inference[firsts[team] : firsts[team + 1]] = matrix
        inference[:, 0] *= 1 - cross
        inference[firsts[(team + 1) % len(matrices)], 0] = cross
        dimension = dimensions[team] if dimensions else 1
        teams.append(
            {"dimension": dimension, "step": step, "combination": matrix, "inference": inference}
        )
    return teams


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with threads.one_thread():
        yield


@pytest.fixture(scope="session")
def teams():
    def build(steps, matrices=(PAIR, CHAIN), **options):
        return _teams([np.array(matrix, float) for matrix in matrices], steps, **options)

    return build


@pytest.fixture(scope="session")
def two_teams(cases):
    """The worked example of the theory page, with other steps or settings."""

    def build(step=0.1, **changes):
        steps = dict(zip(("teams.0.step", "teams.1.step"), np.resize(step, 2), strict=True))
        return load(cases / "two-teams.toml", steps).updated(changes)

    return build


@pytest.fixture(scope="session")
def linear(teams):
    """A game with additive noise in which every agent's gradient is its team's rows of H z."""

    def build(jacobian, steps, **options):
        game = {"kind": "quadratic", "jacobian": jacobian, "noise_variance": 1.0}
        settings = {"seed": 1, "game": game, "teams": teams(steps, **options)}
        return load({"model": "competing-diffusion", **settings})

    return build


@pytest.fixture(scope="session")
def random_regression(teams):
    """Teams of the given sizes and dimensions, with random weights, regressors and targets."""

    def build(seed, members, dimensions, step=0.05, **changes):
        rng, agents, dimension = np.random.default_rng(seed), sum(members), sum(dimensions)
        matrices = [rng.dirichlet(np.full(size, 2.0), size).T for size in members]
        factors = np.eye(dimension) + rng.normal(0, 0.3 / dimension, (agents, dimension, dimension))
        game = {
            "kind": "regression",
            "covariance": factors @ factors.transpose(0, 2, 1),
            "target": rng.normal(size=(agents, dimension)),
            "noise_variance": rng.uniform(0.05, 0.2, agents),
        }
        steps = step * rng.uniform(0.6, 1, len(members))
        settings = {"game": game, "teams": teams(steps, matrices, dimensions=dimensions)}
        return load({"model": "competing-diffusion", "seed": seed, **settings}, changes)

    return build
