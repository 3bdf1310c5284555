"""How much each agent's risk counts in the game that its team really plays.

With a fixed combination matrix it is the Perron vector π. When agents and links come and go, the
round's matrix A_i is drawn afresh, and for small steps the team's centroid under the Perron vector
π̄ of E A_i moves along Σ_k π̄_k P̄_k ∇J_k. So agent k counts in proportion to π̄_k P̄_k.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from .wiring import Wiring

_SPACING = 0.25  # of the trapezoid rule, whose error is about exp(−π² / spacing)


def mean_combination(wiring: Wiring, presence: np.ndarray) -> Any:
    """E A_i, with a row for each listener, when weights are renormalised over those heard."""
    listeners, weights = wiring.listeners, wiring.combination
    itself = listeners == wiring.sources
    heard = np.where(itself, 1.0, wiring.edges.chances * presence[wiring.sources])
    if np.isin(heard, (0, 1)).all():
        totals = np.bincount(listeners, weights * heard)[listeners]
        mean = weights * heard / np.where(totals > 0, totals, 1)
    else:
        mean = _mean_weights(listeners, weights, heard)
    mean *= presence[listeners] * ~itself
    return wiring.matrix(np.where(itself, 1 - np.bincount(listeners, mean)[listeners], mean))


def _mean_weights(listeners: np.ndarray, weights: np.ndarray, heard: np.ndarray) -> np.ndarray:
    """The mean of a_l X_l / Σ_j a_j X_j, for independent X that are 1 if a neighbour is heard.

    Since 1 / D = ∫ exp(−t D) dt, it is one integral of a product over the neighbours. Links in a
    row that are alike, as most are on a dense graph, share their work.
    """
    differs = [np.diff(column, prepend=-1) != 0 for column in (listeners, weights, heard)]
    firsts = np.flatnonzero(np.any(differs, axis=0))
    counts = np.diff(firsts, append=len(weights))
    listeners, weights, heard = listeners[firsts], weights[firsts], heard[firsts]
    mean = np.zeros(len(firsts))
    for u in np.arange(-3.5, np.log(40 / weights[weights > 0].min()), _SPACING):
        t = np.exp(u - np.exp(-u))  # which hurries through the small t, where little happens
        up = heard * np.exp(-np.minimum(t * weights, 600))
        factors = up + (1 - heard)
        product = np.exp(np.bincount(listeners, counts * np.log(factors)))
        mean += t * (1 + np.exp(-u)) * up / factors * product[listeners]
    return np.repeat(_SPACING * weights * mean, counts)


def perron(matrix: Any, team_of: np.ndarray, active: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The Perron vectors of the teams' active agents, and how many camps each team falls into.

    A camp is a group that listens to nobody outside it. A connected team has one. If there are
    several, they count by their sizes.
    """
    count, group = csgraph.connected_components(matrix, connection="strong")
    links = matrix.tocoo()
    is_camp = np.bincount(group, active, count) > 0
    is_camp[group[links.row[group[links.row] != group[links.col]]]] = False
    vector = is_camp[group].astype(float)
    uneven = np.bincount(group, np.abs(matrix.T @ vector - vector) > 1e-14, count) > 0
    for camp in np.flatnonzero(is_camp & uneven):
        agents = np.flatnonzero(group == camp)
        vector[agents] = len(agents) * _stationary(matrix[agents][:, agents])
    team_of_group = np.zeros(count, int)
    team_of_group[group] = team_of
    return by_team(vector, team_of), np.bincount(team_of_group, is_camp).astype(int)


def by_team(weights: np.ndarray, team_of: np.ndarray) -> np.ndarray:
    """Weights scaled to sum to 1 in each team that has any."""
    totals = np.bincount(team_of, weights)[team_of]
    return weights / np.where(totals > 0, totals, 1)


def _stationary(matrix: Any) -> np.ndarray:
    """Factoring suits small graphs and long thin ones. On the others, iteration is quick."""
    from scipy.sparse import linalg

    size = matrix.shape[0]
    balance = sparse.csc_array(sparse.eye_array(size) - matrix.T)
    vector: Any = np.ones(size)
    unsolved = True
    if size > 1000:
        change, unsolved = linalg.lgmres(balance, -balance @ vector, rtol=1e-12, maxiter=30)
        vector += change
    if unsolved:
        vector[0] = 1.0
        vector[1:] = linalg.spsolve(balance[1:, 1:], -balance[1:, [0]].toarray().ravel())
    return vector / vector.sum()
