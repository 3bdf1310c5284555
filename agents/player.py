"""The Mesa agent of gradient play."""

from typing import Any

import numpy as np

from .compiled import Record
from .own_cost import OwnCost
from .rules.turn import regret
from .staged import StagedAgent


class Player(StagedAgent):
    """A player who joins a round at random, senses its neighbours and updates its strategy.

    Subclass it and override any method: the model then runs agent by agent. A new `cost` brings
    its own gradient, best response and regret, which are worked out numerically.
    """

    def join(self) -> None:
        """Take part with the probability P̄_ii."""
        self.present = self.model.this_round.drawn[self.index]

    def sense(self) -> None:
        """Equation (2): z_i = Σ_j G_ij P_jj s_j / N, over its edges in `model.graph`."""
        shown = self.model.shown
        total = sum([weight * shown[other] for other, weight in self.model.neighbours(self.node)])
        self.aggregate = total * self.model.engine.world.scale[self.index]

    def reflect(self) -> None:
        """Equation (26): the cost of this round beyond that of the best response."""
        self.regret = regret(*self._problem(), self.strategy, self.aggregate)

    def update(self) -> None:
        """Equation (7), or another learning rule. An absent player keeps its strategy."""
        round = self.model.this_round
        if round.moves(self.index):
            rule = self.model.engine.world.players[self.index].rule
            self.strategy = rule.update(round.turn(self))

    def cost(self, strategy: Any = None) -> float:
        """J_i at the aggregate last sensed, for its own strategy or another."""
        cost = self.model.engine.world.players[self.index].cost
        s = self.strategy if strategy is None else np.asarray(strategy, dtype=float)[()]
        return cost.value(s, self.aggregate)

    _game_cost = cost

    def gradient(self) -> Any:
        """∇J_i at its strategy and the aggregate last sensed."""
        return self._problem()[0].gradient(self.strategy, self.aggregate)

    def best_response(self) -> Any:
        """The strategy that would have cost least at the aggregate last sensed."""
        cost, region = self._problem()
        return cost.best_response(self.strategy, self.aggregate, region)

    def _problem(self) -> tuple[Record, Record]:
        """What it minimises, and over which set."""
        cost, region, _ = self.model.engine.world.players[self.index]
        return cost if self.cost == self._game_cost else OwnCost(self.cost), region

    @property
    def strategy(self) -> Any:
        """s_i: a float in one dimension, and otherwise a live array."""
        strategies = self.model.engine.own.strategy
        if strategies.ndim > 1:
            self.model.touch()  # the caller may write to a component
        return strategies[self.index]

    @strategy.setter
    def strategy(self, value: Any) -> None:
        self.model.engine.assign(self.index, value, checked=not self.model.mid_round)
        self.model.touch()

    @property
    def present(self) -> bool:
        """Whether it joined the latest round."""
        return self.model.engine.own.present.item(self.index) == 1

    @present.setter
    def present(self, value: bool) -> None:
        self.model.engine.own.present[self.index] = bool(value)
        self.model.touch()

    @property
    def aggregate(self) -> Any:
        """z_i, as sensed in the latest round."""
        return self.model.engine.own.aggregate[self.index]

    @aggregate.setter
    def aggregate(self, value: Any) -> None:
        self.model.engine.own.aggregate[self.index] = value

    @property
    def regret(self) -> float:
        """Its regret in the latest round, whether it took part or not."""
        return self.model.engine.own.regret[self.index]

    @regret.setter
    def regret(self, value: float) -> None:
        self.model.engine.own.regret[self.index] = value

    @property
    def average_regret(self) -> float:
        """Its regret averaged over every round so far."""
        return self.model.engine.own.regret_sum[self.index] / max(self.model.round, 1)
