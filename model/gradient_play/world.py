"""A situation of gradient play as arrays: what the drivers and the theory all work from."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...agents.compiled import Record
from ...agents.roster import Roster
from ...agents.steps import Schedule
from ...agents.vectors import everyone, row
from .. import limits
from ..experiments.events import Situation
from ..networks.laws import Law
from ..networks.samplers import sampler
from .conditioning import Conditioning, condition
from .equilibrium import Equilibrium, solve
from .expected.game import ExpectedGame

if TYPE_CHECKING:
    from ..networks.network import Population
    from .experiment import PlayExperiment


class PlayerParts(NamedTuple):
    cost: Record
    region: Record
    rule: Record


class World:
    """Building one checks every setting. Whatever takes time waits until it is asked for.

    Per-player vectors have the shape (N,) in one dimension, and (N, n) otherwise.
    """

    def __init__(self, situation: Situation, earlier: "World | None" = None) -> None:
        """`earlier` lends its network, if that has not changed."""
        self.situation = situation
        self.experiment: PlayExperiment = situation.experiment  # pyright: ignore
        experiment = self.experiment
        self.population: Population
        self.roster: Roster
        self.law: Law
        if earlier and _same_network(earlier.situation, situation):
            self.population, self.roster, self.law = earlier.population, earlier.roster, earlier.law
            self.__dict__ |= {k: v for k, v in vars(earlier).items() if k in ("sampler", "scale")}
        else:
            self.population = experiment.network.populate(experiment.seed or 0, experiment.players)
            self.roster = self.population.roster(experiment.players)
            self.law = self._edited(self.population.law)
        if self.roster.dimension != experiment.strategies.dimension:
            self.roster = replace(self.roster, dimension=experiment.strategies.dimension)
        roster = self.roster
        limits.require_memory("The players", 400 * len(roster) * roster.dimension)
        self.cost = experiment.game.bind(roster)
        self.region = experiment.strategies.bind(roster, experiment.game.floor)
        self.away, self.held = self._marked(situation.away), self._marked(situation.held)
        self.attendance = experiment.participation.bind(roster, self.away)
        start = roster.vectors("start", experiment.start)
        for player, strategy in situation.held.items():
            one = Roster([player], roster.dimension)
            start[roster.position("hold", player)] = one.vectors("hold", strategy)[0]
        self.start = self.project(start)
        """s⁰ within the strategy sets, with each held player at the strategy that it is held to."""

    def _marked(self, players: Any) -> np.ndarray:
        marks = np.zeros(len(self.roster), bool)
        marks[[self.roster.position("players", player) for player in players]] = True
        return marks

    def _edited(self, law: Law) -> Law:
        edits = {}
        for ends, weight in self.situation.links.items():
            i, j = (self.roster.position("links", player) for player in ends)
            if i != j:
                edits |= dict.fromkeys([(i, j)] if law.directed else [(i, j), (j, i)], weight)
        return law.listed.edited(edits) if edits else law

    def project(self, profile: np.ndarray) -> np.ndarray:
        """Π_S of a whole strategy profile."""
        projected = everyone(self.region).project(np.atleast_2d(profile.T))
        return np.ascontiguousarray(projected.T).reshape(profile.shape)

    @cached_property
    def learners(self) -> np.ndarray:
        """Which players ever move. The others are no part of the equilibrium or the deviation."""
        return (self.attendance.presence > 0) & ~self.held

    @cached_property
    def scale(self) -> np.ndarray:
        """What each player's sum is multiplied by: 1 / N in equation (2)."""
        size, normalize = len(self.roster), self.experiment.network.normalize
        if normalize != "expected-degree":
            return np.full(size, 1 / size if normalize == "population" else 1.0)
        degrees = self.law.row_sums(1, -1) * self.law.weight_moment(1)
        return 1 / np.where(degrees > 0, degrees, 1)

    @cached_property
    def sampler(self) -> Record:
        return sampler(self.law, self.experiment.network.mean_outage)

    @cached_property
    def rule(self) -> Record:
        return self.experiment.rule.bind(self)

    @cached_property
    def players(self) -> list[PlayerParts]:
        """Each player's own cost, strategy set and rule, for the agents."""
        parts = PlayerParts(self.cost, self.region, self.rule)
        return [row(parts, index) for index in range(len(self.roster))]

    @cached_property
    def expected(self) -> ExpectedGame:
        return ExpectedGame(self)

    @cached_property
    def unreduced(self) -> ExpectedGame:
        """The expected game with every player in it, even if they are all alike."""
        return ExpectedGame(self, reduce=False) if self.expected.paired else self.expected

    @cached_property
    def equilibrium(self) -> Equilibrium:
        return solve(self)

    @cached_property
    def conditioning(self) -> Conditioning:
        return condition(self)

    @cached_property
    def schedule(self) -> Schedule:
        return Schedule(*map(float, self.experiment.steps.schedule(self)))

    # What step sizes and rules may ask

    @property
    def contraction(self) -> float:
        return 2 * self.conditioning.monotonicity * self._rarest

    @property
    def working_contraction(self) -> float:
        return 2 * self.conditioning.slowest_rate * self._rarest

    @property
    def _rarest(self) -> float:
        return float(self.attendance.activity[self.learners].min(initial=1.0))

    @property
    def safe_step(self) -> float:
        factors = (rule.step_factor(self) for rule in self.experiment.rule.members())
        return self.conditioning.safe_step * min(factors)

    @property
    def safe_damping(self) -> float:
        return min(self.conditioning.safe_step * self.conditioning.curvature, 1.0) or 0.5

    @property
    def step_exponent(self) -> float:
        return min(rule.step_exponent for rule in self.experiment.rule.members())


def _same_network(first: Any, second: Any) -> bool:
    return (
        first.experiment.network is second.experiment.network
        and first.experiment.players is second.experiment.players
        and first.links == second.links
    )
