"""A situation of competing diffusion as arrays: what the drivers and the theory all work from."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csgraph

from ...agents.errors import InputError
from ...agents.roster import Roster
from ...agents.team_games.game import Lineup
from .. import limits
from ..experiments.events import Situation
from .equilibrium import solve
from .influence import by_team, mean_combination, perron
from .membership import gather
from .wiring import Wiring

if TYPE_CHECKING:
    from .experiment import DiffusionExperiment


class World:
    """K agents, numbered team by team. Each holds a copy of z, the M numbers of all teams' actions.

    Building one checks every setting. Whatever takes time waits until it is asked for.
    """

    def __init__(self, situation: Situation) -> None:
        self.situation = situation
        self.experiment: DiffusionExperiment = situation.experiment  # pyright: ignore
        experiment = self.experiment
        self.members = members = gather(experiment)
        dimensions = tuple(team.dimension for team in members.teams)
        limits.require("The teams' total dimension", size := sum(dimensions), limits.DIMENSION)
        limits.require_memory("The agents' risks", 60 * len(members.roster) * size * (size + 10))
        self.roster = roster = replace(members.roster, dimension=size)
        self.lineup = Lineup(roster, members.team_of, dimensions)
        self.team_names, self.team_of = members.names, members.team_of
        self.owner, self.own = self.lineup.owner, self.lineup.own
        self.team_steps = np.array([team.step for team in members.teams])
        self.start = roster.vectors("start", experiment.start)
        away = np.zeros(len(roster), bool)
        away[[roster.position("leave", agent) for agent in situation.away]] = True
        self.attendance = experiment.participation.bind(roster, away)
        self.learners = self.attendance.presence > 0
        """Which agents ever take part. The others are no part of the game or the deviation."""
        self._wanted = np.concatenate([self._wanted_by(t) for t in range(len(dimensions))])
        self.wiring = Wiring(experiment, members, self._wanted, situation.links)
        self.risks = experiment.game.bind(self.lineup, experiment.seed or 0)
        self.affine, self.regression = self.risks.affine, self.risks.regression
        self.reliable = bool(
            (self.attendance.presence == 1).all() and (self.wiring.edges.chances == 1).all()
        )
        """Whether everyone is always present and every link is always up, as in the paper."""

    def _wanted_by(self, team: int) -> np.ndarray:
        span, stated = self.members.span(team), self.members.teams[team].weights
        mates = Roster(self.roster.ids[span.start : span.stop], 1, self.roster.column)
        key = f"teams.{team}.weights"
        weights = mates.values(key, 1.0 if stated is None else stated, positive=True)
        return weights / weights.sum()

    # Who listens to whom

    @cached_property
    def combination(self) -> Any:
        """The transposes of the A^(t), as one K × K matrix: row k has the weights that k gives."""
        return self.wiring.matrix(self.wiring.combination)

    @cached_property
    def inference(self) -> Any:
        """The same for the weights with which agents average copies of the rivals' actions."""
        return self.wiring.matrix(self.wiring.inference)

    @cached_property
    def _consensus(self) -> tuple[np.ndarray, np.ndarray]:
        mean = mean_combination(self.wiring, self.attendance.presence)
        return perron(mean, self.team_of, self.learners)

    @property
    def perron(self) -> np.ndarray:
        """Each team's Perron vector: of its combination matrix, or of that matrix's mean."""
        return self._consensus[0]

    @cached_property
    def _influence(self) -> np.ndarray:
        return by_team(self.perron * self.attendance.presence, self.team_of)

    @cached_property
    def weights(self) -> np.ndarray:
        """The p_k of the game that the run solves: as stated, or else the agents' influence."""
        stated = np.array([team.weights is not None for team in self.members.teams])[self.team_of]
        if (unheard := stated & self.learners & (self._influence == 0)).any():
            agent = int(unheard.argmax())
            raise InputError(
                f"teams.{self.team_of[agent]}.weights: agent {self.roster.ids[agent]} cannot "
                "count, since some teammates never hear of it. Connect the team."
            )
        return np.where(
            stated, by_team(self._wanted * self.learners, self.team_of), self._influence
        )

    @cached_property
    def steps(self) -> np.ndarray:
        """μ_k = μ p_k / π_k, which makes each agent count as much as its weight says."""
        influence = self._influence
        ratio = np.divide(self.weights, influence, np.ones(len(influence)), where=influence > 0)
        return self.team_steps[self.team_of] * ratio

    # The game

    def gradients(self, z: np.ndarray) -> np.ndarray:
        """Each agent's mean gradient at z, shape (K, M), with zeros outside its own action."""
        return np.where(self.own, self.risks.gradients(z), 0.0)

    def jacobians(self, z: np.ndarray) -> np.ndarray:
        return np.where(self.own[:, :, None], self.risks.jacobians(z), 0.0)

    def noise(self, z: np.ndarray) -> np.ndarray:
        """S_k for each agent."""
        return np.where(self.own[:, :, None] & self.own[:, None], self.risks.noise(z), 0.0)

    @cached_property
    def equilibrium(self) -> np.ndarray | None:
        return solve(self)

    def why_no_equilibrium(self) -> str:
        with np.errstate(all="ignore"):
            if self.affine or np.isfinite(self.gradients(self.start.mean(axis=0))).all():
                return "No single equilibrium was found"
        return "A gradient is undefined at `start`. No equilibrium was found from there"

    def notes(self) -> list[str]:
        """What a user should know before trusting the deviation."""
        notes = [*self.members.notes, self.risks.note]
        if self.equilibrium is None:
            notes.append(f"{self.why_no_equilibrium()}, so no deviation is recorded.")
        if self.experiment.algorithm != "centralised":
            notes += [
                f"Team {name} falls into {camps} parts that never hear each other."
                for name, camps in zip(self.team_names, self._consensus[1], strict=True)
                if camps > 1
            ]
            notes += map(self._unheard, range(len(self.team_names)))
        return [note for note in notes if note]

    def _unheard(self, team: int) -> str:
        wiring, sources = self.wiring, np.flatnonzero((self.team_of == team) & self.learners)
        if not len(sources):
            return f"Nobody in team {self.team_names[team]} takes part."
        live = (wiring.inference > 0) & self.learners[wiring.listeners]
        hops = csgraph.dijkstra(wiring.matrix(1.0 * live).T, indices=sources, min_only=True)
        if not (cut_off := np.isinf(hops) & self.learners).any():
            return ""
        return (
            f"No link brings news of team {self.team_names[team]} to agent "
            f"{self.roster.ids[int(cut_off.argmax())]}, so the run cannot reach the equilibrium."
        )
