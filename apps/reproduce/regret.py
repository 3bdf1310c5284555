"""The gradient-play paper on regret: Lemma 4.6 to Corollary 4.9."""

from functools import partial

import numpy as np

from ...model.theory.gradient_play.bounds import DELTA
from .claims import Claim, Estimate
from .exhibits import Exhibit, Line, Panel
from .players import ALMOST_SURE, COROLLARY, Players


def concentration(players: Players) -> Exhibit:
    """Lemma 4.6."""
    sizes, first = players.sizes, players.sizes[0]
    strays = [players.stage(size).stray for size in sizes]
    bound = np.array([players.bounds(size=size).aggregate() for size in sizes])
    worst = Estimate.stack([Estimate.quantile(s.max(axis=1), 1 - DELTA / 2) for s in strays])
    one, allowed = strays[0][:, 0], DELTA / (2 * first)
    levels = np.linspace(0, np.sort(one)[-20], 14)
    tail = Estimate.stack([Estimate.share(one > level) for level in levels])
    tail_lines = [
        Line("simulated", levels, tail, "points", 0),
        Line(
            "what the lemma allows",
            [0, bound[0], bound[0], 1.1 * bound[0]],
            [1, 1, allowed, allowed],
            "bound",
        ),
    ]
    size_lines = [
        Line(f"{1 - DELTA / 2:.0%} quantile, worst player", sizes, worst, "points", 0),
        Line(r"bound $C_\delta$", sizes, bound, "bound"),
    ]
    result, stray = "Lemma 4.6", r"$|z_i - E\,z_i|$"
    beyond = f"A player's aggregate strays beyond C_δ with probability ≤ δ/(2N), at N = {first}"
    everyone = "So the worst player's 1 − δ/2 quantile is ≤ C_δ"
    return Exhibit(
        "lemma-4-6",
        f"{result}: the local aggregate concentrates",
        "Players stand at the equilibrium while networks and populations are drawn. The larger "
        "the population, the closer each local aggregate stays to its mean.",
        [
            Panel(f"One player of {first}", "$t$", f"chance that {stray} > $t$", tail_lines, "y"),
            Panel("All players", "players $N$", stray, size_lines, ticks=sizes),
        ],
        [
            Claim(result, beyond, allowed, Estimate.share(one > bound[0])),
            Claim.tightest(result, everyone, bound, worst, N=sizes),
        ],
    )


def nash_gap(players: Players) -> Exhibit:
    """Proposition 4.7."""
    sizes = players.sizes
    regrets = [players.stage(size).regret for size in sizes]
    gaps = Estimate.stack([Estimate.quantile(r.max(axis=1), 1 - DELTA) for r in regrets])
    means = Estimate.stack([Estimate.mean(regret.mean(axis=1)) for regret in regrets])
    bound = np.array([players.bounds(size=size).nash_gap() for size in sizes])
    floor = np.array([players.regret_floor(size) for size in sizes])
    gap_lines = [
        Line(f"{1 - DELTA:.0%} quantile", sizes, gaps, "points", 0),
        Line(r"bound $\bar\epsilon_{N,\delta}$", sizes, bound, "bound"),
    ]
    floor_lines = [
        Line("simulated", sizes, means, "points", 0),
        Line(r"regret floor, $a^2\,\mathrm{Var}\,z_i / 2q$", sizes, floor, "exact"),
    ]
    result = "Proposition 4.7"
    statement = "With probability 1 − δ, no player can gain more than ε̄ in the stage game"
    sharp = f"Mean regret at the equilibrium is the regret floor, at N = {sizes[-1]}"
    return Exhibit(
        "proposition-4-7",
        f"{result}: the equilibrium is nearly Nash in each stage game",
        "The gap is the most that any player could gain in one round by a best response. The "
        "bound shrinks about as 1/√N, and the gap itself faster.",
        [
            Panel("The ε-Nash gap", "players $N$", "largest regret", gap_lines, ticks=sizes),
            Panel("The mean player", "players $N$", "mean regret", floor_lines, ticks=sizes),
        ],
        [
            Claim.tightest(result, statement, bound, gaps, N=sizes),
            Claim("Sharp prediction", sharp, floor[-1], means.at(-1), floor[-1] / 20),
        ],
    )


def instant_regret(players: Players) -> Exhibit:
    """Theorem 4.8."""
    rounds, paths = players.regret_rounds, players.regrets(ALMOST_SURE)
    bounds = _path_bound(players, paths.distance)
    expected = Estimate.mean(players.regrets(COROLLARY).worst[:, rounds - 1])
    mean = Estimate.mean(players.regrets(COROLLARY).mean[:, rounds - 1])
    bound = players.bounds(COROLLARY).regret(rounds)
    path_lines = [
        Line("worst player", rounds, Estimate.every_run(paths.worst[:, rounds - 1]), colour=0),
        Line("bound (29)", rounds, Estimate.every_run(bounds[:, rounds - 1]), "bound"),
    ]
    expected_lines = [
        Line("worst player", rounds, expected, colour=0),
        Line("mean player", rounds, mean, colour=2),
        Line("bound (30)", rounds, bound, "bound"),
        Line("regret floor", rounds, players.regret_floor(), "limit"),
    ]
    on_paths = "Regret ≤ C₄‖s − s̄‖ + ε in every round: the largest ratio of the two in a run"
    ratios = Estimate.every_run(np.max(paths.worst / bounds, axis=1))
    on_average = "Expected regret, even of each round's worst player, obeys (30)"
    return Exhibit(
        "theorem-4-8",
        "Theorem 4.8: the regret of a single round",
        "Part 1 takes the steps of Theorem 4.4 (1), and shows the median and range of the runs. "
        "It gives ε the smaller of its two values. Part 2 takes those of Corollary 4.5 with α = 1. "
        "Regret does not vanish, since the best response follows each round's network.",
        [
            Panel("On every run", "round $k$", "regret", path_lines),
            Panel("In expectation", "round $k$", "expected regret", expected_lines),
        ],
        [
            Claim("Theorem 4.8 (1)", on_paths, 1, ratios),
            Claim.tightest("Theorem 4.8 (2)", on_average, bound, expected, k=rounds),
        ],
    )


def average_regret(players: Players) -> Exhibit:
    """Corollary 4.9."""
    rounds, paths = players.regret_rounds, players.regrets(ALMOST_SURE)
    averaged = partial(_time_average, rounds)
    worst, bounds = averaged(paths.worst), averaged(_path_bound(players, paths.distance))
    expected = Estimate.mean(averaged(players.regrets(COROLLARY).worst))
    mean = Estimate.mean(averaged(players.regrets(COROLLARY).mean))
    bound = players.bounds(COROLLARY).average_regret(rounds)
    path_lines = [
        Line("worst player", rounds, Estimate.every_run(worst), colour=0),
        Line("bound (33)", rounds, Estimate.every_run(bounds), "bound"),
    ]
    expected_lines = [
        Line("worst player", rounds, expected, colour=0),
        Line("mean player", rounds, mean, colour=2),
        Line("bound", rounds, bound, "bound"),
        Line("regret floor", rounds, players.regret_floor(), "limit"),
    ]
    on_paths = "Average regret obeys (33) for every T: the largest ratio of the two in a run"
    ratios = Estimate.every_run(np.max(worst / bounds, axis=1))
    on_average = "Expected average regret, even of each round's worst player, obeys its bound"
    return Exhibit(
        "corollary-4-9",
        "Corollary 4.9: regret averaged over time",
        "The runs are those of Theorem 4.8. Following each round's worst player overstates the "
        "regret of any one player, so it is the harder test.",
        [
            Panel("On every run", "rounds $T$", "average regret", path_lines),
            Panel("In expectation", "rounds $T$", "expected average regret", expected_lines),
        ],
        [
            Claim("Corollary 4.9 (1)", on_paths, 1, ratios),
            Claim.tightest("Corollary 4.9 (2)", on_average, bound, expected, T=rounds),
        ],
    )


def _path_bound(players: Players, distance: np.ndarray) -> np.ndarray:
    """(29). Its ε is random, and the smaller of its two values makes the harder test."""
    bounds = players.bounds(ALMOST_SURE)
    return bounds.constants["C4"] * distance + min(bounds.nash_gap(), bounds.worst_gap())


def _time_average(rounds: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.cumsum(values, axis=1)[:, rounds - 1] / rounds
