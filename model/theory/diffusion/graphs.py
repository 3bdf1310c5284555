"""Assumption 1: whether teammates come to agree, and whether news of each team reaches all."""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra

from ..findings import Assumption
from . import sizes

if TYPE_CHECKING:
    from ...diffusion.world import World


def agreement(world: "World") -> Assumption:
    """Parts (i) and (ii). A matrix that is not stochastic was refused when it was read."""
    name = "Assumption 1 (i, ii): teammates reach agreement"
    if world.experiment.algorithm == "centralised":
        return Assumption(name, "holds", 0.0, "A centralised team agrees in every round.")
    if reason := why_no_agreement(world):
        return Assumption(name, "fails", 1.0, reason)
    if len(world.team_of) > sizes.SPECTRA:
        return Assumption(name, "holds", None, "Every combination matrix is primitive.")
    weights = world.combination.toarray()
    moduli = [np.sort(abs(np.linalg.eigvals(weights[np.ix_(m, m)]))) for m in _members(world)]
    slowest = float(max(team[:-1].max(initial=0) for team in moduli))
    detail = "Every combination matrix is primitive, and this is the largest second eigenvalue."
    return Assumption(name, "holds", slowest, detail)


def inference(world: "World") -> Assumption:
    """Parts (iii) and (iv), in the form that is needed: ρ(A⁽ᵗᵗ⁾) < 1."""
    name = "Assumption 1 (iii, iv): news of each team reaches every rival"
    if world.experiment.algorithm == "centralised":
        return Assumption(name, "holds", 0.0, "A centralised team sees its rivals directly.")
    if reason := why_no_news(world):
        return Assumption(name, "fails", 1.0, reason)
    if len(world.team_of) > sizes.SPECTRA:
        return Assumption(name, "holds", None, "A path leads from each team to every rival.")
    slowest = max(_radius(relay) for _, relay in _relays(world))
    detail = "A path leads from each team to every rival, and old news fades by this factor."
    return Assumption(name, "holds", slowest, detail)


def fixed_weights(world: "World") -> bool:
    """Whether every round has the same weights. A centralised team needs no links or messages."""
    centralised = world.experiment.algorithm == "centralised"
    return world.reliable or (centralised and bool(world.learners.all()))


def why_no_agreement(world: "World") -> str:
    if world.experiment.algorithm == "centralised":
        return ""
    for team, members in zip(world.team_names, _members(world), strict=True):
        if world.experiment.algorithm == "no-cooperation" and len(members) > 1:
            return "Without cooperation, teammates never combine."
        if not _primitive(world.combination[members][:, members] > 0):
            return f"The combination matrix of team {team} is not primitive."
    return ""


def why_no_news(world: "World") -> str:
    if world.experiment.algorithm == "centralised":
        return ""
    speaks_to = (world.inference > 0).T
    for team, members in zip(world.team_names, _members(world), strict=True):
        cut_off = np.isinf(dijkstra(speaks_to, indices=members, unweighted=True, min_only=True))
        if cut_off.any():
            return f"No news of team {team} reaches {cut_off.sum():,} of the agents."
    return ""


def lags(world: "World") -> list[float] | None:
    """τ of each team: how many rounds old its picture of a rival is, on average."""
    agents, teams = len(world.team_of), len(world.team_steps)
    if world.experiment.algorithm == "centralised":
        return [0.0] * teams
    if agents > sizes.SPECTRA or not world.reliable or why_no_news(world):
        return None
    ages = np.zeros(agents)
    for others, relay in _relays(world):
        ages[others] += np.linalg.solve(np.eye(len(relay)) - relay, np.ones(len(relay)))
    return (np.bincount(world.team_of, world.weights * ages) / max(teams - 1, 1)).tolist()


def _members(world: "World") -> list[np.ndarray]:
    return [np.flatnonzero(world.team_of == team) for team in range(len(world.team_steps))]


def _relays(world: "World") -> list[tuple[np.ndarray, np.ndarray]]:
    """For each team, the agents outside it and the weights with which they pass on news of it."""
    weights = world.inference.toarray()
    outsiders = [world.team_of != team for team in range(len(world.team_steps))]
    return [(others, weights[np.ix_(others, others)]) for others in outsiders]


def _primitive(links: Any) -> bool:
    """Strongly connected, with cycles whose lengths share no factor."""
    if connected_components(links, connection="strong")[0] > 1:
        return False
    depth = dijkstra(links, indices=0, unweighted=True).astype(int)
    tails, heads = links.nonzero()
    return np.gcd.reduce(depth[tails] + 1 - depth[heads]) == 1


def _radius(matrix: np.ndarray) -> float:
    return float(np.abs(np.linalg.eigvals(matrix)).max(initial=0))
