"""Solve the variational inequality (5) by Newton's method, with proximal steps as a safeguard."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .jacobian import solve_linear

if TYPE_CHECKING:
    from .game import ExpectedGame

_TOLERANCE = 2e-15
_ROUNDING = 1e-12
"""A relative error that is accepted once Newton's method can reduce it no further."""
_NOISE = 1e-7
"""The same where no step helps at all, as with a gradient that comes from differences."""


class _Point(NamedTuple):
    x: np.ndarray
    s: np.ndarray
    error: np.ndarray
    size: float
    scale: float


def residual(game: "ExpectedGame", s: np.ndarray) -> float:
    """max |s − Π[s − F̃(s)]|, which is zero exactly at an equilibrium."""
    return float(np.abs(s - game.project(s - game.field(s))).max())


def root(game: "ExpectedGame", start: np.ndarray) -> np.ndarray | None:
    """An equilibrium reached from `start`, or None.

    Where Newton's method stalls, it is given F̃(s) + pull (s − centre) instead, which is better
    behaved. Recentring on each such solution is the proximal point method, which converges in any
    monotone game, and the pull is weakened as it succeeds.
    """
    force = game.field(start)
    # The nudge tells the first step which constraints are being pressed against.
    x, centre, pull = start - 1e-9 * force, start, 0.0
    far = 1e9 * (np.abs(start).max() + np.abs(force).max())
    # Counted, so that the answer never depends on the machine.
    for _ in range(int(np.clip(3e6 / start.size, 12, 80))):
        point = _newton(game, x, centre, pull)
        if point is None:
            if pull > 1e6:
                break
            pull = 8 * pull or 0.25
        elif pull == 0:
            return point.s
        elif point.scale > far:
            break
        else:
            x, centre, pull = point.x, point.s, pull / 4 if pull > 1e-7 else 0.0
    return None


def _newton(game: "ExpectedGame", x: np.ndarray, centre: np.ndarray, pull: float) -> _Point | None:
    """A zero of Robinson's normal map γ F̃(Π x) + x − Π x, which asks F̃ only inside the sets."""
    jacobian = game.jacobian(centre)
    steepness = np.maximum(jacobian.curvature, 0.1 * jacobian.slope)
    gamma = 1 / np.maximum(steepness, 1e-6 * steepness.max() or 1.0)

    def at(x: np.ndarray) -> _Point:
        s = game.project(x)
        error = gamma * game.field(s) + (x - s)
        if pull:
            error += pull * (s - centre)
        return _Point(x, s, error, float(np.linalg.norm(error)), float(np.linalg.norm(x)))

    point = at(x)
    tolerance, floor = (1e-8 if pull else _TOLERANCE), 1e-3 * min(point.size, point.scale)
    for count in range(40):
        wanted = tolerance * (point.scale + floor)
        if point.size <= wanted:
            return point
        if not np.isfinite(point.size):
            return None
        if count:
            jacobian = game.jacobian(point.s)
        face, times = game.face(point.x, point.s), jacobian.map.times

        def derivative(v: np.ndarray, face=face, times=times) -> np.ndarray:  # noqa: ANN001
            moved = face(v)
            return gamma * times(moved) + (v + (pull - 1) * moved)

        # The first solves are rough, since they may be on the wrong face.
        rough = 1e-2 if count == 0 else min(1e-2, point.size / (point.scale or 1.0))
        step = solve_linear(derivative, point.error, max(rough, 0.3 * wanted / point.size))
        settled = point.size <= _ROUNDING * (point.scale + floor)
        for share in (1, 1 / 2, 1 / 4, 1 / 16, 1 / 64):
            trial = at(point.x - share * step)
            if settled and not trial.size < point.size / 2:
                return point
            if trial.size < (1 - share / 100) * point.size:
                point = trial
                break
        else:
            return point if point.size <= _NOISE * (point.scale + floor) else None
    return None
