"""A game whose cost is a Python function."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..compiled import Record, equation
from ..errors import InputError
from ..parts import Values, suggest
from ..roster import Roster
from .callee import Callee, call_gradient, call_value
from .formula import parameter_rows
from .game import Game
from .search import search

_TRIALS = (0.37, 1.9, 0.06, 23.0, -0.71, 410.0)
"""Where a function is tried before the run: some of these should be in any cost's domain."""


class CustomCost(NamedTuple):
    callee: Callee
    player: Any
    convex: bool
    affine: bool
    interpreted: bool

    @equation
    def value(self, s: Any, z: Any) -> Any:
        return call_value(self.callee, self.player, s, z)

    @equation
    def gradient(self, s: Any, z: Any) -> Any:
        return call_gradient(self.callee, self.player, s, z)

    @equation
    def best_response(self, s: Any, z: Any, region: Record) -> Any:
        return search(self, s, z, region)


class Custom(Game):
    """One player's `cost(s, z, ...)`, whose further arguments are named in `parameters`.

    s and z are floats in one dimension, and otherwise arrays. The functions are compiled if Numba
    can compile them, and run as Python if not.
    """

    kind: str = "custom"
    cost: Callable[..., Any]
    gradient: Callable[..., Any] | None = None
    """∇_s of the cost. Without it, central differences are taken."""
    parameters: dict[str, Values] = {}  # noqa: RUF012
    convex: bool = False
    """A promise that the cost is convex in s, which spares the best response a global search."""
    affine: bool = False
    """A promise that the gradient is affine in z, so the mean network gives the equilibrium."""

    def bind(self, roster: Roster) -> CustomCost:
        rows = parameter_rows(roster, self.parameters)
        stated = {"cost": self.cost, "gradient": self.gradient}
        functions = {key: function for key, function in stated.items() if function}
        taken = {key: _arguments(key, function, rows) for key, function in functions.items()}
        for name in rows.keys() - set().union(*taken.values()):
            known = list(inspect.signature(self.cost).parameters)[2:]
            fix = suggest(name, known) if known else f"Write cost(s, z, {name})."
            raise InputError(f'game.parameters: the cost has no argument "{name}". {fix}')
        for key, function in functions.items():
            _try_out(key, function, {name: rows[name][0] for name in taken[key]}, roster.dimension)
        given = [(functions[key], {name: rows[name] for name in taken[key]}) for key in functions]
        callee = Callee(roster.dimension, *given)
        if self.gradient:
            _check_gradient(callee, len(roster), roster.dimension)
        # Players who are all alike share a row, which lets the equilibrium be solved for just one.
        differ = any(np.ptp(each, axis=0).any() for each in rows.values())
        return CustomCost(
            callee, np.arange(len(roster)) * differ, self.convex, self.affine, callee == 0
        )


def _arguments(key: str, function: Callable[..., Any], rows: dict[str, Any]) -> list[str]:
    """The parameters that a function takes."""
    signature = inspect.signature(function)
    taken = [name for name in list(signature.parameters)[2:] if name in rows]
    try:
        signature.bind(0, 0, **dict.fromkeys(taken))
    except TypeError as error:
        raise InputError(
            f"game.{key}: it must take s, z and then only what game.parameters names ({error})."
        ) from None
    return taken


def _points(size: int) -> tuple[np.ndarray, np.ndarray]:
    """Trial values of s and z, a row for each trial."""
    s = np.outer(_TRIALS, 1 + np.sin(np.arange(size)) / 4) / size
    return s, 0.6 * s[:, ::-1]


def _try_out(key: str, function: Callable[..., Any], own: dict[str, Any], size: int) -> None:
    """Refuse a function that fails everywhere or returns the wrong shape, in its own words."""
    wanted, failure = (size,) if key == "gradient" and size > 1 else (), None
    for s, z in zip(*_points(size), strict=True):
        try:
            with np.errstate(all="ignore"):
                result = np.asarray(function(*((s, z) if size > 1 else (s[0], z[0])), **own))
        except Exception as error:
            failure = failure or error
            continue
        if result.shape != wanted or result.dtype.kind not in "iuf":
            need = f"{size} numbers" if wanted else "one number"
            raise InputError(f"game.{key}: it must return {need}, and returned {result}.")
        return
    raise InputError(f"game.{key}: it raised {failure!r} wherever it was tried.") from failure


def _check_gradient(callee: Callee, players: int, size: int) -> None:
    """Refuse a gradient that is not the cost's. One trial may lie on a kink, and is forgiven."""
    s, z = _points(size)
    who = np.linspace(0, players - 1, len(s)).astype(int)
    given, found = (callee.evaluate(task, who, s, z) for task in ("gradient", "differences"))
    noise = 1e-7 * np.abs(callee.evaluate("value", who, s, z)[:, :1])
    with np.errstate(all="ignore"):
        wrong = (np.abs(given - found) > 1e-3 * np.abs(found) + noise + 1e-9).any(axis=1)
    if wrong.sum() > 1:
        at = wrong.argmax()
        s, z, given, found = (np.squeeze(each[at]) for each in (s, z, given, found))
        raise InputError(
            f"game.gradient: at s = {s} and z = {z} it gives {given}, but the cost's slope in s "
            f"is {found}. Correct it, or leave it out."
        )
