"""Typed and own costs on one core, beside the built-in linear-quadratic game."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from netgames.agents import Custom, Formula, LinearQuadratic
from netgames.model import GradientPlay

from .timing import Row, best_seconds, one_core, show


def cost(s: float, z: float) -> float:
    return s * s / 2 + (0.5 * z - 1) * s


def gradient(s: float, z: float) -> float:
    return s + 0.5 * z - 1


GAMES: dict[str, tuple[Any, float | None]] = {
    "the same cost, typed": (Formula(cost="s^2/2 + (a*z - 1)*s", parameters={"a": 0.5}), 2),
    "typed, with tanh(z)": (Formula(cost="s^2/2 - s*tanh(1 - z)"), None),
    "typed, with log(1 + s + z)": (Formula(cost="s^2/2 - log(1 + s + z)"), None),
    "a convex Python function": (Custom(cost=cost, gradient=gradient, convex=True), None),
    "a Python function alone": (cost, None),
}


def measure() -> Iterator[Row]:
    one_core()
    for players, rounds in ((20, 10_000), (1000, 200)):
        experiment = {"network": {"players": players}, "strategies": {"low": 0, "high": 5}}
        built = partial(GradientPlay, experiment, rng=1, rounds=10**6, rounds_per_step=rounds)
        built_in = built(game=LinearQuadratic())
        for name, (game, target) in GAMES.items():
            ours, theirs = best_seconds(built(game=game).step, built_in.step, repeats=4)
            yield Row(
                f"{players:,} players, {name}",
                f"{ours / theirs:.2f}× the built-in game's time ({show(ours / rounds)} a round)",
                f"at most {target}×" if target else "",
                ours <= target * theirs if target else None,
            )
