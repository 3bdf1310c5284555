"""The key player: whose removal lowers total activity most (Ballester, Calvó-Armengol, Zenou)."""

import numpy as np

from ...gradient_play.expected.game import ExpectedGame
from ...gradient_play.expected.newton import root


def intercentrality(
    game: ExpectedGame, s: np.ndarray, inverse: np.ndarray, most_solves: float
) -> np.ndarray | None:
    """The fall in Σ s_j when each player is removed, with the normaliser held fixed.

    With R the `inverse` of the Jacobian, removing i moves the equilibrium by −s_i R[:, i] / R_ii.
    Where a constraint makes that wrong, the game is solved again. It is None if that would take
    more than `most_solves`, and NaN for a player without whom no equilibrium is found.
    """
    size, falls = s.shape[1], np.zeros(s.shape[1])
    slack, doubtful = game.field(s), []
    tolerance = 1e-10 * np.abs(s).max()
    q = game.constant_jacobian.curvature
    for i in np.flatnonzero(game.learners):
        with np.errstate(all="ignore"):
            after = s - np.outer(s[:, i], inverse[:, i] / inverse[i, i])
            # That move leaves the others' gradients as they were.
            errors = np.abs(game.project(after - slack / q) - after).max(axis=0)
        falls[i] = (s - after).sum()
        if not (errors[np.arange(size) != i] <= tolerance).all():
            doubtful.append(i)
    if len(doubtful) > most_solves:
        return None
    for i in doubtful:
        rest = game.without(i)
        after = root(rest, rest.project(s)) if rest.learners.any() else rest.start
        falls[i] = np.nan if after is None else (s - after).sum()
    return falls
