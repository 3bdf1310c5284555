"""The Mesa agent of competing diffusion."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .errors import InputError
from .staged import StagedAgent

if TYPE_CHECKING:
    from .team import Team


class Teammate(StagedAgent):
    """An agent who learns its team's action with its teammates, and infers the rivals' actions.

    Subclass it and override any stage: the model then runs agent by agent.
    """

    def join(self) -> None:
        """Take part in this round. In the paper everyone always does."""
        self.present = self.model.this_round.drawn[self.index]

    def adapt(self) -> None:
        """The bracket of equation (3): a stochastic gradient step on its own risk."""
        if self.present:
            self.strategy = self.strategy - self.step_size * self.gradient()

    def combine(self) -> None:
        """The sum of equation (3): average the actions that it and its teammates now show."""
        self.strategy = self._average("combination", self.model.shown)[self._own]

    def infer(self) -> None:
        """Equation (4): average what it and its neighbours held for the rivals a round ago."""
        self.estimate = self._average("inference", self.model.previous)[~self._own]

    def gradient(self) -> Any:
        """This round's stochastic gradient, at its own action and its estimate of the rivals'."""
        return _plain(self.model.this_round.sample(self.index)[self._own])

    def _average(self, weights: str, views: dict[Any, np.ndarray]) -> np.ndarray:
        """Whatever weight it does not give to a neighbour, it gives to itself."""
        mine, links = views[self.node], self.model.graph.edges(self.node, data=weights)
        return sum((weight * (views[other] - mine) for _, other, weight in links), start=mine)

    @property
    def view(self) -> np.ndarray:
        """Its copy of z, as a live array: every team's action in turn, its own team's included."""
        return self.model.engine.views[0, self.index]

    @property
    def strategy(self) -> Any:
        """x_k, its own team's action: a float in one dimension, and otherwise a live array."""
        return _plain(self.view[self.model.engine.world.lineup.block(self._team)])

    @strategy.setter
    def strategy(self, value: Any) -> None:
        self._write("strategy", self._own, value)

    @property
    def estimate(self) -> Any:
        """y′_k, what it takes the other teams' actions to be, one after another."""
        return _plain(self.view[~self._own])

    @estimate.setter
    def estimate(self, value: Any) -> None:
        self._write("estimate", ~self._own, value)

    @property
    def present(self) -> bool:
        """Whether it joined the latest round."""
        return bool(self.model.engine.own.present[self.index])

    @present.setter
    def present(self, value: bool) -> None:
        self.model.engine.own.present[self.index] = bool(value)

    @property
    def step_size(self) -> float:
        """μ_k."""
        return self.model.engine.setup.steps[self.index]

    @property
    def squared_deviation(self) -> float:
        """‖x_k − x*‖², whose mean is the agent's MSD."""
        error = (self.view - self.model.engine.target)[self._own]
        return float(error @ error)

    @property
    def team(self) -> "Team":
        return self.model.teams[self._team]

    @property
    def team_name(self) -> str:
        return self.model.engine.world.team_names[self._team]

    @property
    def _team(self) -> int:
        return self.model.engine.world.team_of[self.index]

    @property
    def _own(self) -> np.ndarray:
        return self.model.engine.world.own[self.index]

    def _write(self, name: str, components: np.ndarray, value: Any) -> None:
        try:
            self.view[components] = value
        except (ValueError, TypeError):
            raise InputError(f"{name}: it must be one number, or {components.sum()}.") from None
        self.model.touch()


def _plain(vector: np.ndarray) -> Any:
    return vector[0] if len(vector) == 1 else vector
