"""The best use of a budget, as posed by Galeotti, Golub and Goyal.

A planner adds x_i to each player's benefit b_i, at a cost of Σ ‖x_i‖², so as to maximise welfare
at the equilibrium that follows.
"""

from typing import Any, NamedTuple

import numpy as np

from ...gradient_play.expected.jacobian import solve_linear
from ...gradient_play.expected.newton import root
from .envelope import room
from .welfare import Welfare

_LEAST = -28.0  # the logarithm of a relative shift that rounding can still resolve


class Plan(NamedTuple):
    incentives: np.ndarray
    strategies: np.ndarray
    welfare: float
    proved: bool = False
    """Whether no affordable plan meets a constraint. If not, this is the best that was found."""


def best_plan(welfare: Welfare, s: np.ndarray, inverse: np.ndarray, budget: float) -> Plan:
    """`inverse` is that of the Jacobian, by which x moves an equilibrium inside the sets."""
    game, radius = welfare.game, np.sqrt(budget)
    nothing = Plan(np.zeros_like(s), s, welfare(s), proved=budget == 0)
    if budget == 0:
        return nothing
    response = inverse * np.outer(game.learners, game.learners)
    curvature = response + response.T - welfare.hessian(response.T) @ response
    x = _best_in_ball(curvature, s * game.learners + welfare.gradient(s) @ response, radius)
    reach = radius * np.linalg.norm(response, axis=1)
    if not hasattr(game.region, "total") and (room(game.region, s) > reach)[game.learners].all():
        return _judged(welfare, x, s + x @ response.T)._replace(proved=True)
    even = radius * np.ones_like(s) * game.learners / np.sqrt(len(s) * game.learners.sum())
    starts = (_tried(welfare, start, s) for start in (x, even)[: 1 + (s.size <= 500)])
    plans = [_improved(welfare, plan, radius) for plan in starts if plan]
    return max([nothing, *plans], key=lambda plan: plan.welfare)


def _best_in_ball(curvature: np.ndarray, slope: np.ndarray, radius: float) -> np.ndarray:
    """Maximise slope · x + xᵀ curvature x / 2 over ‖x‖ ≤ radius: the trust-region problem.

    The answer is (λ − curvature)⁻¹ slope, for the least λ ≥ 0 past the spectrum that fits the ball.
    """
    from scipy.optimize import brentq

    values, vectors = np.linalg.eigh(curvature)
    shares, gaps = slope @ vectors, max(values[-1], 0) - values
    most = np.linalg.norm(shares) / radius + np.abs(values).max()

    def excess(logarithm: float) -> float:
        return float(np.linalg.norm(shares / (gaps + most * np.exp(logarithm))) - radius)

    tight = excess(_LEAST) > 0
    logarithm: Any = brentq(excess, _LEAST, 1, xtol=1e-14) if tight else _LEAST
    x = shares / (gaps + most * np.exp(logarithm))
    if not tight and values[-1] > 0:  # the slope has nothing along the best direction
        x[:, -1] = 0
        x[0, -1] = np.sqrt(max(radius**2 - np.vdot(x, x), 0))
    return x @ vectors.T


def _judged(welfare: Welfare, x: np.ndarray, s: np.ndarray) -> Plan:
    return Plan(x, s, welfare(s) + float(np.vdot(x, s)))


def _tried(welfare: Welfare, x: np.ndarray, near: np.ndarray) -> Plan | None:
    s = root(welfare.game.subsidised(x), near)
    return None if s is None else _judged(welfare, x, s)


def _improved(welfare: Welfare, plan: Plan, radius: float) -> Plan:
    """Projected gradient ascent, with the equilibrium solved afresh at each trial."""
    length, slope = radius, _slope(welfare, plan)
    for _ in range(int(np.clip(1e4 / slope.size, 25, 200))):
        if not (steepness := np.linalg.norm(slope)) > 0:
            break
        x = plan.incentives + length * slope / steepness
        x *= radius / max(float(np.linalg.norm(x)), radius)
        if np.linalg.norm(x - plan.incentives) < 1e-7 * radius:
            break
        trial = _tried(welfare, x, plan.strategies)
        if trial and trial.welfare > plan.welfare:
            plan, slope, length = trial, _slope(welfare, trial), min(2 * length, 8 * radius)
        else:
            length /= 4
    return plan


def _slope(welfare: Welfare, plan: Plan) -> np.ndarray:
    """∂ welfare / ∂x, by differentiating s = Π[s − F̃(s) / q] on the face where it lies."""
    x, s, game = plan.incentives, plan.strategies, welfare.game
    jacobian = game.constant_jacobian
    q = jacobian.curvature
    point = s - game.tangent(game.field(s) - x) / q
    face = game.face(point, game.project(point))

    def adjoint(v: np.ndarray) -> np.ndarray:
        return v - face(v) + jacobian.map.transposed(face(v) / q)

    return s * game.learners + face(solve_linear(adjoint, welfare.gradient(s) + x, 1e-9)) / q
