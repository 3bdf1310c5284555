"""The gradient-play paper on convergence: Proposition 3.3 to Corollary 4.5."""

from functools import partial

import numpy as np

from .claims import Claim, Estimate, slope
from .exhibits import Exhibit, Line, Panel
from .players import ALMOST_SURE, COROLLARY, OFF_EQUILIBRIUM, THETA, Players, Steps

_BETA = 0.6
_DISTANCE = r"$\|s^k - \bar s\|$"
_MEAN_DISTANCE = r"$E\,\|s^k - \bar s\|$"


def perturbation(players: Players) -> Exhibit:
    """Proposition 3.3."""
    sizes = players.sizes
    noises = [players.stage(size, at_equilibrium=False).perturbation for size in sizes]
    means = Estimate.mean(noises[0])
    squares = Estimate.stack([Estimate.mean(np.sum(noise**2, axis=1)) for noise in noises])
    bound = np.array([players.bounds(size=size).noise() for size in sizes])
    worst, index = int(np.abs(means.value).argmax()), np.arange(sizes[0])
    mean_lines = [Line("simulated", index, means, "points", 0), Line("(14)", index, 0.0, "exact")]
    square_lines = [
        Line("simulated", sizes, squares, "points", 0),
        Line("bound $M^2 N$, (15)", sizes, bound, "bound"),
    ]
    result = "Proposition 3.3"
    return Exhibit(
        "proposition-3-3",
        f"{result}: the random network is unbiased noise",
        f"Every player stands at {OFF_EQUILIBRIUM}, away from the equilibrium, while networks and "
        "populations are drawn. The perturbation w of (13) is what one draw adds to the expected "
        "gradient.",
        [
            Panel("The mean is zero", "player $i$", "$E\\,w_i$", mean_lines, ""),
            Panel("The size is bounded", "players $N$", r"$E\,\|w\|^2$", square_lines, ticks=sizes),
        ],
        [
            Claim(result, "E w = 0, for the player furthest from it", 0, means.at(worst), 0.02),
            Claim.tightest(result, "E‖w‖² ≤ M²N", bound, squares, N=sizes),
        ],
    )


def almost_sure_convergence(players: Players) -> Exhibit:
    """Theorem 4.2."""
    rounds, distances = players.distances(ALMOST_SURE)
    paths, targets = players.one_run(ALMOST_SURE, rounds)
    strategies = []
    for colour, player in enumerate((9, 6, 3, 0)):
        name = f"player {player}"
        strategies += [
            Line(name, rounds, paths[:, player], colour=colour),
            Line(f"equilibrium of {name}", rounds, targets[player], "limit", None, r"$\bar s_i$"),
        ]
    runs = Estimate.every_run(distances)
    band = Line(f"median and range of {len(distances)} runs", rounds, runs, colour=0)
    left = runs.at(-1).through(lambda distance: distance / np.linalg.norm(targets))
    statement = f"Every run converges: the share of the distance left at k = {rounds[-1]:,}"
    return Exhibit(
        "theorem-4-2",
        "Theorem 4.2: every run reaches the equilibrium of the expected game",
        f"Steps are 1/k^{1 - THETA:g}. No round's network is the expected one, and yet each "
        "strategy settles at the equilibrium of the expected costs.",
        [
            Panel("One run", "round $k$", "strategy $s_i^k$", strategies, "x"),
            Panel("All runs", "round $k$", _DISTANCE, [band]),
        ],
        [Claim("Theorem 4.2", statement, 0, left, 0.01)],
    )


def almost_sure_rate(players: Players) -> Exhibit:
    """Theorem 4.4, part 1."""
    rounds, distances = players.distances(ALMOST_SURE)
    rate, late = (1 - _BETA) / 2, rounds >= 100
    scaled = Estimate.every_run(distances * rounds**rate)
    slopes = slope(rounds[late], distances[:, late])
    ranks = np.arange(1, len(slopes) + 1)
    scaled_lines = [Line(f"median and range of {len(slopes)} runs", rounds, scaled, colour=0)]
    slope_lines = [
        Line("fitted from round 100 on", ranks, np.sort(slopes), colour=0),
        Line(r"$-(1-\beta)/2$, from (19)", ranks, -rate, "bound"),
    ]
    result, statement = "Theorem 4.4 (1)", "On every run, log‖s − s̄‖ falls with slope ≤ −(1 − β)/2"
    return Exhibit(
        "theorem-4-4-part-1",
        "Theorem 4.4, part 1: the rate on every run",
        f"With θ = {THETA} and β = {_BETA}, the distance must shrink faster than k^−{rate:g}, so "
        "the scaled distance must still go to zero.",
        [
            Panel("Scaled distance", "round $k$", r"$k^{(1-\beta)/2}$" + _DISTANCE, scaled_lines),
            Panel("Each run's rate", "runs, in order", "log-log slope", slope_lines, ""),
        ],
        [Claim(result, statement, -rate, Estimate.every_run(slopes))],
    )


def mean_square_rate(players: Players) -> Exhibit:
    """Theorem 4.4, part 2."""
    steps = Steps("mean-square", "margin", 4.0)
    rounds, distances = players.distances(steps)
    bound, limit = players.bounds(steps).distance(rounds), players.scaled_limit(steps)
    measured, scaled, late = Estimate.mean(distances), distances**2 * rounds, rounds >= 1000
    rate = Estimate.of_mean(partial(slope, rounds[late]), distances[:, late])
    reached = Estimate.mean(scaled[:, rounds >= rounds[-1] / 10].mean(axis=1))
    bound_lines = [
        Line("simulated", rounds, measured, colour=0),
        Line("bound (22)", rounds, bound, "bound"),
    ]
    sharp_lines = [
        Line("simulated", rounds, Estimate.mean(scaled), colour=0),
        Line("asymptotic covariance, Tr $W$", rounds, limit, "limit"),
    ]
    result = "Theorem 4.4 (2)"
    return Exhibit(
        "theorem-4-4-part-2",
        "Theorem 4.4, part 2: the rate in the mean square",
        "Steps are B/k with B = 4/C₂. The bound has the right slope and is far too high. The "
        "asymptotic covariance, which is not in the paper, gives the level as well.",
        [
            Panel("The bound", "round $k$", _MEAN_DISTANCE, bound_lines),
            Panel("The sharp level", "round $k$", r"$k\,E\,\|s^k - \bar s\|^2$", sharp_lines),
        ],
        [
            Claim.tightest(result, "E‖s − s̄‖ ≤ √(ND/k)", bound, measured, k=rounds),
            Claim(result, "log E‖s − s̄‖ falls with slope −1/2", -0.5, rate, 0.05),
            Claim("Sharp prediction", "k E‖s − s̄‖² → Tr W", limit, reached, limit / 10),
        ],
    )


def power_steps(players: Players) -> Exhibit:
    """Corollary 4.5."""
    lines, claims, exponents, rates = [], [], np.array([1, 0.75, 0.5]), []
    for colour, exponent in enumerate(exponents):
        steps = COROLLARY._replace(value=exponent)
        rounds, distances = players.distances(steps)
        bound, measured = players.bounds(steps).distance(rounds), Estimate.mean(distances)
        name, late = rf"$\alpha$ = {exponent:g}", rounds >= 1000
        lines += [
            Line(name, rounds, measured, colour=colour),
            Line(f"bound for {name}", rounds, bound, "bound", colour, "bounds (25)"),
        ]
        statement = f"E‖s − s̄‖ ≤ √(ND/k^α) for α = {exponent:g}"
        claims.append(Claim.tightest("Corollary 4.5", statement, bound, measured, k=rounds))
        rates.append(Estimate.of_mean(partial(slope, rounds[late]), distances[:, late]))
    rate_lines = [
        Line("fitted from round 1,000 on", exponents, Estimate.stack(rates), "points", 0),
        Line(r"$-\alpha/2$", exponents, -exponents / 2, "exact"),
    ]
    return Exhibit(
        "corollary-4-5",
        "Corollary 4.5: steps that shrink as a power of the round",
        "Steps are B/k^α with B = 2^α/C₂. The bound (25) holds even at α = 1/2, where the steps "
        "are not square-summable and Assumption 2 fails. At α = 1 the first steps are forgotten "
        "slowly, so the fitted slope is still a little steep.",
        [
            Panel("The bounds", "round $k$", _MEAN_DISTANCE, lines),
            Panel("The rates", r"exponent $\alpha$", "log-log slope", rate_lines, ""),
        ],
        claims,
    )
