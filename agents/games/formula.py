"""A game whose cost is typed as a formula."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from pydantic import Field, field_validator

from ..compiled import Record, record_class
from ..errors import InputError
from ..formulas import Expression, names, parse
from ..formulas.calculus import degree, diagonal
from ..formulas.convexity import Range, is_convex, ranges
from ..formulas.source import write
from ..formulas.terms import ZERO, Term, substitute
from ..parts import Values
from ..roster import Roster
from ..vectors import assemble, total
from .game import Game
from .linear_quadratic import LinearQuadraticCost
from .search import search

PARAMETERS = 32


class Formula(Game):
    """A cost such as "s^2/2 - b*log(1 + s + z)", in s, z and named per-player parameters."""

    kind: str = "formula"
    cost: str
    parameters: dict[str, Values] = Field(default={}, max_length=PARAMETERS)
    convex: bool = False
    """A promise that the cost is convex in s on the sets, where its form does not prove it."""

    @field_validator("parameters")
    @classmethod
    def _named_freely(cls, parameters: dict[str, Any]) -> dict[str, Any]:
        for name in parameters:
            if name in ("s", "z") or not name.isidentifier():
                raise InputError(
                    f'"{name}" cannot name a parameter. Use a word other than s and z.'
                )
        return parameters

    def bind(self, roster: Roster) -> Record:
        given = parameter_rows(roster, self.parameters)
        size = roster.dimension if roster.dimension > 1 else None
        sizes = {name: size if rows.ndim == 2 else None for name, rows in sorted(given.items())}
        try:
            used = sorted(names(self.cost) & given.keys())
            parse(self.cost, {"s": size, "z": size} | sizes)  # its errors suggest any parameter
            form = _form(parse(self.cost, {"s": size, "z": size} | {n: sizes[n] for n in used}))
        except InputError as error:
            raise InputError(f"game.cost: {error}") from None
        return form.bind([given[name] for name in used], roster, self.convex)


def parameter_rows(roster: Roster, parameters: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """Each parameter with a row for each player: a number if it can be, and otherwise a vector."""

    def rows(key: str, value: Any) -> np.ndarray:
        if np.shape(value) != (roster.dimension,):
            with suppress(InputError):
                return roster.values(key, value)
        return roster.vectors(key, value)

    return {name: rows(f"game.parameters.{name}", value) for name, value in parameters.items()}


class Form:
    """What a cost's formula shows, whatever the values of its parameters."""

    def __init__(self, formula: Expression) -> None:
        if not formula.degree("s"):
            raise InputError("it must depend on the player's own strategy s.")
        self.formula, self.slopes = formula, formula.slopes("s")
        self.s, self.z, *self.parameters = formula.variables.values()
        self.affine = degree(self.slopes, self.z) <= 1
        self.curvatures = diagonal(self.slopes, self.s) if formula.degree("s") <= 2 else None
        """The Hessian's diagonal, if the cost is a quadratic in s with no cross terms."""
        self.classes: dict[str, Any] = {}

    def bind(self, parameters: list[np.ndarray], roster: Roster, convex: bool) -> Record:
        known: dict[Term, Range] = {
            term: (float(column.min()), float(column.max()))
            for terms, rows in zip(self.parameters, parameters, strict=True)
            for term, column in zip(terms, np.atleast_2d(rows.T), strict=True)
        }
        if plain := self._linear_quadratic(parameters, roster):
            return self._class("linear")(*plain, *parameters) if self._has_offset else plain
        if self.curvatures and len(set(self.curvatures)) == 1:
            curvature = self.curvatures[0]
            if ranges(curvature, known)[curvature][0] > 0:
                return self._class("round")(np.ones(len(roster)), *parameters)
        convex = convex or is_convex(self.formula.term, self.s, known)
        return self._class("general")(np.full(len(roster), float(convex)), *parameters)

    @cached_property
    def _has_offset(self) -> bool:
        """Whether there are terms that no choice of s affects."""
        return substitute(self.formula.term, dict.fromkeys(self.s, ZERO)) is not ZERO

    @cached_property
    def _coefficients(self) -> Callable[..., Any] | None:
        """The diagonals of the gradient's slopes in s and z, and then the gradient itself."""
        if not self.curvatures or degree(self.slopes, self.s + self.z) > 1:
            return None
        couplings = diagonal(self.slopes, self.z)
        return couplings and self.formula.function([*self.curvatures, *couplings, *self.slopes])  # pyright: ignore

    def _linear_quadratic(
        self, parameters: list[np.ndarray], roster: Roster
    ) -> LinearQuadraticCost | None:
        if self._coefficients is None:
            return None
        origin = roster.vectors("s", 0.0).T
        found = self._coefficients(origin, origin, *(rows.T for rows in parameters))
        table = np.array([np.broadcast_to(entry, len(roster)) for entry in found])
        q, a, slope = table.reshape(3, roster.dimension, -1)
        alike = all(np.allclose(each, each[0], rtol=1e-14, atol=0) for each in (q, a))
        if not (alike and np.isfinite(table).all() and (q > 0).all()):
            return None
        benefit = np.ascontiguousarray(0.0 - slope.T).reshape(origin.T.shape)
        return LinearQuadraticCost(q[0].copy(), a[0].copy(), benefit)

    def _class(self, shape: str) -> Any:
        """The record class for "linear" gradients, "round" level sets or a "general" cost."""
        if shape in self.classes:
            return self.classes[shape]
        own = LinearQuadraticCost._fields if shape == "linear" else ("convex",)
        fields = (*own, *(f"parameter_{index}" for index in range(len(self.parameters))))
        methods = self._methods(shape, len(own))
        derived = write([*self.slopes, *(self.curvatures or ())], len(self.formula.variables))
        made = record_class("Formula", fields, methods, shape + self.formula.identity + derived)
        made.affine = self.affine
        if shape == "linear":
            made.linear_quadratic = lambda self: LinearQuadraticCost(*self[:3])
        return self.classes.setdefault(shape, made)

    def _methods(self, shape: str, first: int) -> dict[str, Callable[..., Any]]:
        """`first` is the position of the first parameter in the record."""
        cost, slopes = self.formula.value, self.formula.gradient("s")
        curvature = self.formula.function((self.curvatures or [ZERO])[0])
        last = first + len(self.parameters)

        def value(self: Record, s: Any, z: Any) -> Any:
            return cost(s, z, *self[first:last])

        def gradient(self: Record, s: Any, z: Any) -> Any:
            return assemble(slopes(s, z, *self[first:last]), s)

        # In one dimension all players come as a single row, which is taken as it is.
        def single_value(self: Record, s: Any, z: Any) -> Any:
            return total(cost(s, z, *self[first:last]))

        def single_gradient(self: Record, s: Any, z: Any) -> Any:
            return slopes(s, z, *self[first:last])[0] + 0.0 * s

        def nearest(self: Record, s: Any, z: Any, region: Record) -> Any:
            """The level sets are spheres, so the nearest feasible point is the best one."""
            bend = curvature(s, z, *self[first:last])
            return region.project(-self.gradient(0.0 * s, z) / bend)

        def searched(self: Record, s: Any, z: Any, region: Record) -> Any:
            return search(self, s, z, region)

        methods = {"value": value, "gradient": gradient}
        if len(self.s) == 1:
            methods = {"value": single_value, "gradient": single_gradient}
        if shape == "linear":
            plain = LinearQuadraticCost
            return methods | {"gradient": plain.gradient, "best_response": plain.best_response}
        return methods | {"best_response": nearest if shape == "round" else searched}


_form = lru_cache(maxsize=256)(Form)
