"""What competing diffusion needs from a game."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from ..compiled import Record
from ..parts import Family
from ..roster import Roster


@dataclass(frozen=True, eq=False)
class Lineup:
    """The K agents, team by team, and the M components of z, which stacks the teams' actions."""

    roster: Roster
    team_of: np.ndarray
    """Each agent's team."""
    dimensions: tuple[int, ...]
    """M_t for each team."""

    @cached_property
    def owner(self) -> np.ndarray:
        """The team that chooses each component."""
        return np.repeat(np.arange(len(self.dimensions)), self.dimensions)

    @cached_property
    def own(self) -> np.ndarray:
        """Whether each component is part of each agent's own action, with the shape (K, M)."""
        return self.team_of[:, None] == self.owner

    def block(self, team: int) -> slice:
        """Where a team's action lies in z."""
        return slice(sum(self.dimensions[:team]), sum(self.dimensions[: team + 1]))


class Risks(ABC):
    """Every agent's risk. Of a gradient, only the agent's own components mean anything."""

    record: Record
    """It has the equation `sample(views, normals, k, form)`: agent k's stochastic gradient at row k
    of `views`, made from row k of `normals`. Its vectors are `padded`."""
    draws: int
    """How many standard normal variates a stochastic gradient takes."""
    affine = False
    """Whether the mean gradient is affine, with noise that is additive or the regression game's."""
    interpreted = False
    regression: Any = None
    equilibrium: np.ndarray | None = None
    """One that the user has stated."""
    note = ""

    @abstractmethod
    def gradients(self, z: np.ndarray) -> np.ndarray:
        """∇J_k(z) for each agent, with the shape (K, M)."""

    @abstractmethod
    def jacobians(self, z: np.ndarray) -> np.ndarray:
        """The derivatives of those gradients, with the shape (K, M, M)."""

    @abstractmethod
    def noise(self, z: np.ndarray) -> np.ndarray:
        """S_k, the covariance of each agent's gradient noise at z, with the shape (K, M, M)."""


class TeamGame(Family):
    """A risk J_k(z) for each agent. A team minimises the weighted sum of its members' risks."""

    default_kind: ClassVar[str] = "regression"

    @classmethod
    def adopt(cls, value: Any) -> Any:
        """A function alone stands for the stochastic gradient."""
        if callable(value) and not isinstance(value, type):
            value = {"kind": "stochastic-gradient", "gradient": value}
        return super().adopt(value)

    def bind(self, lineup: Lineup, seed: int) -> Risks:
        """`seed` fixes any parameters that are drawn."""
        raise NotImplementedError
