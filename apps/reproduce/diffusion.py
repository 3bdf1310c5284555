"""The competing-diffusion paper: its Fig. 1, and Theorems 1 and 2."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..figures.style import decibels
from .claims import Claim, Estimate, slope
from .exhibits import Exhibit, Line, Panel
from .teams import ROUNDS, SETTLED, Pair, Runs, Teams

STEPS = np.array([0.002, 0.004, 0.008, 0.016])
PAIRS: tuple[Pair, ...] = ((0.004, 0.004), (0.008, 0.008), (0.004, 0.008), (0.008, 0.004))
_EQUAL: list[Pair] = [(step, step) for step in STEPS.tolist()]
_FEW = 10  # runs in the plain mean that shows the false slope
_EXACT_DECIBELS, _THEOREM_DECIBELS = 0.2, 0.3  # Theorem 2 leaves out terms of higher order
_SECOND, _FOURTH, _FIRST = r"$E\,\|\tilde z\|^2$", r"$E\,\|\tilde z\|^4$", r"$\|E\,\tilde z\|$"


def figure_1(teams: Teams) -> Exhibit:
    fourth, first = [], []
    for colour, pair in enumerate(_EQUAL):
        runs, curve, name = teams.runs(pair), teams.theory(pair).curve, rf"$\mu$ = {pair[0]}"
        fourth += [
            Line(name, ROUNDS, Estimate.mean(runs.squares**2), colour=colour),
            Line(f"theory, {name}", ROUNDS, curve.fourth_moment, "exact", None, "Gaussian formula"),
        ]
        first += [
            Line(name, ROUNDS, runs.mean_error, colour=colour),
            Line(f"exact, {name}", ROUNDS, curve.mean_error, "exact", None, "exact"),
        ]
    panels = [
        Panel("Fourth-order moment", "iteration $i$", _FOURTH, fourth, "y"),
        Panel("First-order moment", "iteration $i$", _FIRST, first, "y"),
    ]
    claims = []
    for pair in PAIRS:
        runs, levels, lines = teams.runs(pair), teams.theory(pair).small_step, []
        for team, agent in enumerate(np.searchsorted(teams.team_of, (0, 1))):
            measured = Estimate.mean(runs.agent_squares[..., agent]).through(decibels)
            name, level = f"team {team + 1}", decibels(levels[agent])
            lines += [
                Line(f"first agent of {name}", ROUNDS, measured, colour=team),
                Line(f"Theorem 2, {name}", ROUNDS, level, "limit", None, "Theorem 2"),
            ]
        panels.append(Panel(f"MSD, {_typeset(pair)}", "iteration $i$", "MSD (dB)", lines, ""))
        statement = f"Each agent's MSD is Tr(J P) at μ = {pair}"
        claims.append(
            _match(
                "Theorem 2, corrected", statement, _steady(teams, pair), levels, _THEOREM_DECIBELS
            )
        )
    return Exhibit(
        "figure-1",
        "Fig. 1: the moments settle, at the levels of Theorem 2",
        "Smaller steps settle later and lower. The first moment is corrected for the number of "
        "runs, and left out where they cannot tell it from 0. Theorem 2's levels use the "
        "covariance P that solves P = B P Bᵀ + Y.",
        panels,
        claims,
    )


def slopes(teams: Teams) -> Exhibit:
    """Theorem 1, and the rate of Theorem 2."""
    parts = _second_moment, _fourth_moment, _first_moment, _rate
    panels, claims = zip(*(part(teams) for part in parts), strict=True)
    return Exhibit(
        "theorem-1",
        "Theorem 1: how the moments scale with the step",
        "The first moment is a small bias under large noise. The norm of a plain sample mean "
        "measures mostly that noise, and has a false slope near 1/2. We average each run over time "
        "and subtract the variance that is left. The rate α is measured over the first 2/μ rounds.",
        panels,
        claims,
    )


def every_agent(teams: Teams) -> Exhibit:
    """Theorem 2 for each agent and team, as corrected and as printed."""
    panels, claims, agents = [], [], np.arange(1, len(teams.team_of) + 1)
    shares = np.eye(2)[teams.team_of] / np.bincount(teams.team_of)
    for pair in PAIRS:
        theory, steady = teams.theory(pair), _steady(teams, pair)
        lines = [
            Line("simulated", agents, Estimate.mean(steady).through(decibels), "points", 0),
            Line("exact", agents, decibels(theory.exact), "level"),
            Line("Theorem 2 with $P$", agents, decibels(theory.small_step), "ring", 2),
            Line("(23a) as printed", agents, decibels(theory.printed), "printed", 1),
        ]
        across = "agent (1 and 2 are team 1)"
        panels.append(Panel(_typeset(pair), across, "steady MSD (dB)", lines, "", agents.tolist()))
        statement = f"Each agent's MSD is the exact one at μ = {pair}"
        claims.append(_match("Sharp prediction", statement, steady, theory.exact, _EXACT_DECIBELS))
    steady, theory, at = _steady(teams, PAIRS[0]), teams.theory(PAIRS[0]), f"at μ = {PAIRS[0]}"
    total = teams.runs(PAIRS[0]).squares[:, SETTLED].mean(axis=1, keepdims=True)
    rows: list[tuple[str, str, np.ndarray, np.ndarray]] = [
        ("Theorem 2, corrected", f"Each team's mean MSD matches {at}",
         steady @ shares, theory.small_step @ shares),
        ("Theorem 2 (22a)", f"The network's MSD is Tr X {at}",
         total, theory.moments.small_step.squares.sum(keepdims=True)),
        ("Theorem 2, as printed", f"Each agent's MSD is Tr(J X), with the X of (23a), {at}",
         steady, theory.printed),
    ]  # fmt: skip
    return Exhibit(
        "theorem-2",
        "Theorem 2: the steady error of every agent",
        "The matrix X of (23a) multiplies its factors in another order than the covariance P does. "
        "The two have the same trace, so the network's MSD is right as printed. But X charges the "
        "error of the inferred copies to their owners, so each agent's is not.",
        panels,
        claims + [_match(*row, tolerance=_THEOREM_DECIBELS) for row in rows],
    )


def _second_moment(teams: Teams) -> tuple[Panel, Claim]:
    exact = [teams.theory(pair).moments.exact.squares.sum() for pair in _EQUAL]
    runs = _by_step(teams, lambda runs: runs.squares[:, SETTLED].mean(axis=1))
    panel, fitted = _scaling(_SECOND, exact, np.asarray, runs)
    return panel, Claim("Theorem 1 (21a)", "The slope of log E‖z̃‖² against log μ", 1, fitted, 0.1)


def _fourth_moment(teams: Teams) -> tuple[Panel, Claim]:
    gaussian = [teams.theory(pair).moments.exact.fourth_moment for pair in _EQUAL]
    runs = _by_step(teams, lambda runs: np.mean(runs.squares[:, SETTLED] ** 2, axis=1))
    panel, fitted = _scaling(_FOURTH, gaussian, np.asarray, runs)
    return panel, Claim("Theorem 1 (21b)", "The slope of log E‖z̃‖⁴ against log μ", 2, fitted, 0.1)


def _first_moment(teams: Teams) -> tuple[Panel, Claim]:
    def norm_of_mean(mean: np.ndarray, square: np.ndarray) -> np.ndarray:
        """The plain ‖mean‖² holds the variance over n too, which falls only like μ."""
        unbiased = (teams.count * np.sum(mean**2, axis=-1) - square) / (teams.count - 1)
        return np.sqrt(np.maximum(unbiased, np.finfo(float).tiny))

    exact = [np.linalg.norm(teams.theory(pair).moments.bias) for pair in _EQUAL]
    errors = _by_step(teams, lambda runs: runs.settled_error)
    panel, fitted = _scaling(_FIRST, exact, norm_of_mean, errors, np.sum(errors**2, axis=-1))
    last = _by_step(teams, lambda runs: runs.last_error)
    few = np.linalg.norm(last.reshape(-1, _FEW, *last.shape[1:]).mean(axis=1), axis=-1)
    plain = Line(f"plain mean of {_FEW} runs", STEPS, Estimate.mean(few), "points", 7)
    claim = Claim("Theorem 1 (21c)", "The slope of log ‖E z̃‖ against log μ", 1, fitted, 0.1)
    return panel._replace(lines=[*panel.lines, plain]), claim


def _rate(teams: Teams) -> tuple[Panel, Claim]:
    stops, each = np.searchsorted(ROUNDS, np.rint(2 / STEPS)), np.arange(len(STEPS))
    exact = np.array([teams.theory(pair).curve.squared_deviation for pair in _EQUAL])

    def removed(left: np.ndarray) -> np.ndarray:
        return 1 - (left / exact[:, 0]) ** (1 / ROUNDS[stops])

    runs = _by_step(teams, lambda runs: runs.squares)[:, each, stops]
    panel, fitted = _scaling(r"$1 - \alpha$", removed(exact[each, stops]), removed, runs)
    statement = "The slope of log(1 − α) against log μ, for the rate of convergence α"
    return panel, Claim("Theorem 2", statement, 1, fitted, 0.1)


def _by_step(teams: Teams, measure: Callable[[Runs], np.ndarray]) -> np.ndarray:
    """A row for each run, and a column for each step."""
    return np.stack([measure(teams.runs(pair)) for pair in _EQUAL], axis=1)


def _scaling(
    symbol: str, predicted: Any, statistic: Callable[..., np.ndarray], *samples: np.ndarray
) -> tuple[Panel, Estimate]:
    """A statistic of the samples' means against the step, and its log-log slope."""
    fitted = Estimate.of_mean(lambda *means: slope(STEPS, statistic(*means)), *samples)
    lines = [
        Line("simulated", STEPS, Estimate.of_mean(statistic, *samples), "points", 0),
        Line("theory", STEPS, predicted, "exact"),
    ]
    return Panel(f"Slope {fitted.value:.2f}", r"step $\mu$", symbol, lines, ticks=STEPS), fitted


def _match(
    result: str, statement: str, runs: np.ndarray, predicted: np.ndarray, tolerance: float
) -> Claim:
    """Each column of `runs` against its prediction, judged by the interval that strays furthest."""
    measured, levels = Estimate.mean(runs).through(decibels), decibels(predicted)
    worst = int(np.maximum(measured.high - levels, levels - measured.low).argmax())
    which = f", for the worst of {len(levels)}" * (len(levels) > 1)
    return Claim(result, f"{statement} (dB{which})", levels[worst], measured.at(worst), tolerance)


def _steady(teams: Teams, pair: Pair) -> np.ndarray:
    return teams.runs(pair).agent_squares[:, SETTLED].mean(axis=1)


def _typeset(pair: Pair) -> str:
    return rf"$\mu^{{(1)}}$ = {pair[0]}, $\mu^{{(2)}}$ = {pair[1]}"
