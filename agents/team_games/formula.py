"""A team game whose risks are typed as formulas."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from pydantic import Field

from ..compiled import Record, record_class
from ..errors import InputError
from ..formulas import calculus, parse
from ..formulas.source import to_equation, write
from ..formulas.terms import ZERO, Term, substitute, variable
from ..games.formula import PARAMETERS
from ..parts import Values
from ..vectors import assemble, row
from .game import Lineup, Risks
from .quadratic import AdditiveRisks, NoisyGame, QuadraticRisks, additive_noise


class TeamFormula(NoisyGame):
    """A cost for each team, in the teams' actions x, y, z, x4, x5, ... and per-agent parameters."""

    kind: str = "formula"
    costs: list[str]
    parameters: dict[str, Values] = Field(default={}, max_length=PARAMETERS)

    def bind(self, lineup: Lineup, seed: int) -> Risks:
        roster, names = lineup.roster, sorted(self.parameters)
        values = [roster.values(f"game.parameters.{n}", self.parameters[n]) for n in names]
        slopes, variance = self._slopes(lineup, names), self.variance(lineup)
        risks = FormulaRisks(slopes, values, variance)
        if calculus.degree(slopes, risks.components) > 1:
            return risks
        origin = np.zeros(len(slopes))
        jacobian, offset = (
            np.where(lineup.own[:, :, None], risks.jacobians(origin), 0),
            np.where(lineup.own, -risks.gradients(origin), 0),
        )
        return QuadraticRisks(jacobian, offset, variance)

    def _slopes(self, lineup: Lineup, parameters: list[str]) -> list[Term]:
        """Each team's gradient in turn, in terms of the stacked z and then the parameters."""
        teams = len(lineup.dimensions)
        if len(self.costs) != teams:
            raise InputError(f"game.costs: give one formula for each of the {teams} teams.")
        actions = [*"xyz", *(f"x{number}" for number in range(4, teams + 1))][:teams]
        if bad := [name for name in parameters if name in actions or not name.isidentifier()]:
            raise InputError(f'game.parameters: "{bad[0]}" cannot name one. Use another word.')
        sizes = {a: n if n > 1 else None for a, n in zip(actions, lineup.dimensions, strict=True)}
        places = [variable(0, component) for component in range(len(lineup.owner))]
        places += [variable(1 + position, None) for position in range(len(parameters))]
        slopes = []
        for team, (action, text) in enumerate(zip(actions, self.costs, strict=True)):
            try:
                cost = parse(text, sizes | dict.fromkeys(parameters))
            except InputError as error:
                raise InputError(f"game.costs.{team}: {error}") from None
            if not cost.degree(action):
                raise InputError(f"game.costs.{team}: it must depend on the team's own {action}.")
            variables = [term for terms in cost.variables.values() for term in terms]
            stacked = substitute(cost.term, dict(zip(variables, places, strict=True)))
            slopes += calculus.gradient(stacked, places[lineup.block(team)])
        return slopes


class FormulaRisks(AdditiveRisks):
    def __init__(
        self, slopes: list[Term], parameters: list[np.ndarray], variance: np.ndarray
    ) -> None:
        super().__init__(variance, len(slopes))
        self.slopes, self.parameters = slopes, parameters
        self.components = [variable(0, component) for component in range(len(slopes))]
        source = write([*slopes, *[ZERO] * (self.draws - len(slopes))], 1 + len(parameters))
        self._gradient = gradient = to_equation(source)

        def sample(self: Record, views: np.ndarray, normals: np.ndarray, k: int, form: Any) -> Any:
            z = row(views, k, form)
            mean = assemble(gradient(z, *row(self, k)[1:]), z)
            return mean + additive_noise(self.spread, normals, k, form)

        fields = ("spread", *(f"parameter_{index}" for index in range(len(parameters))))
        made = record_class("TeamFormula", fields, {"sample": sample}, source)
        self.record = made(np.sqrt(variance), *parameters)

    def gradients(self, z: np.ndarray) -> np.ndarray:
        return self._table(self._gradient(z, *self.parameters)[: len(z)])

    def jacobians(self, z: np.ndarray) -> np.ndarray:
        return self._table(self._jacobian(z, *self.parameters)).reshape(-1, len(z), len(z))

    @cached_property
    def _jacobian(self) -> Callable[..., Any]:
        terms = [t for slope in self.slopes for t in calculus.gradient(slope, self.components)]
        return to_equation(write(terms, 1 + len(self.parameters)))

    def _table(self, columns: Sequence[Any]) -> np.ndarray:
        return np.column_stack([np.broadcast_to(column, len(self.variance)) for column in columns])
