"""The settings of a competing-diffusion experiment."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PlainValidator, TypeAdapter, field_validator

from ...agents.errors import InputError
from ...agents.parts import Numbers, Part, Values, suggest
from ...agents.team_games.game import TeamGame
from .. import limits
from ..experiments.events import Id, Situation
from ..experiments.experiment import Experiment
from ..gradient_play.participation import Participation
from ..networks.network import Count, Network, Probability

if TYPE_CHECKING:
    from .engine import DiffusionEngine
    from .world import World

RULES = ("uniform", "metropolis", "relative-degree", "hastings")

_DEFAULTS: Any = Field(default={}, validate_default=True)


def _rule_or_matrix(value: Any) -> Any:
    if not isinstance(value, str):
        return value if value is None else TypeAdapter(Numbers).validate_python(value)
    if value.lower() not in RULES:
        raise InputError(f'unknown rule "{value}". {suggest(value, RULES)}')
    return value.lower()


def _count_or_pairs(value: Any) -> Any:
    if value is None or (isinstance(value, int | float) and value >= 0 and value % 1 == 0):
        return value if value is None else int(value)
    if not isinstance(value, list | tuple) or any(isinstance(pair, int | str) for pair in value):
        raise InputError("it must be a whole number from 0, or pairs of agents such as [[0, 3]].")
    return TypeAdapter(list[tuple[Id, Id]]).validate_python(value)


def _complete(value: Any) -> Any:
    whole = {"kind": "erdos-renyi", "link_probability": 1.0, "directed": False}
    return whole if isinstance(value, str) and value == "complete" else value


Weights = Annotated[Any, PlainValidator(_rule_or_matrix)]
Graph = Annotated[Network, Network.chosen(), BeforeValidator(_complete)]


class TeamSettings(Part):
    """One team. In a matrix, column k holds the weights that its k-th member gives."""

    name: Id | None = None
    size: Count | None = None
    """K_t. It need not be given if a graph, a matrix or `membership` shows it."""
    dimension: int = Field(default=1, ge=1)
    step: float = Field(default=0.01, gt=0)
    weights: Values = None
    """The p_k of equation (1). By default they are whatever the combination matrix makes them."""
    graph: Graph | None = None
    link_probability: Probability = 1.0
    combination: Weights = None
    """A^(t), or the rule that makes it from the graph."""
    inference: Weights = None
    """A matrix with a row for every agent, or a rule. By default it follows `cross.weight`."""


class Cross(Part):
    """The links between teams."""

    links: Annotated[Any, PlainValidator(_count_or_pairs)] = None
    """How many join each two teams, or the pairs of agents. By default one, or the network's."""
    weight: float = Field(default=0.5, gt=0, le=1)
    """The share of its inference that an agent with cross links gives to them."""
    link_probability: Probability = 1.0
    directed: bool = False
    """If true, the first agent of a listed pair hears the second, and not the other way."""


class DiffusionExperiment(Experiment):
    model: str = "competing-diffusion"
    algorithm: Literal[
        "adapt-then-combine", "combine-then-adapt", "no-cooperation", "centralised"
    ] = "adapt-then-combine"
    game: Annotated[TeamGame, TeamGame.chosen()] = _DEFAULTS
    teams: list[TeamSettings] = _DEFAULTS
    cross: Cross = _DEFAULTS
    participation: Annotated[Participation, Participation.chosen()] = _DEFAULTS
    network: Graph | None = None
    """One network of all the agents, in place of each team's own graph."""
    membership: str | None = None
    """The column, of the player table or of the network's nodes, that names each agent's team."""

    @field_validator("teams", mode="before")
    @classmethod
    def _alike(cls, teams: Any) -> Any:
        """One table stands for `count` teams alike, in which `0`, `1`, ... hold exceptions."""
        if isinstance(teams, int):
            raise InputError(f"it must be tables of settings. Did you mean teams.count = {teams}?")
        if not isinstance(teams, Mapping):
            return teams
        shared = {key: v for key, v in teams.items() if not key.isdecimal() and key != "count"}
        shared |= shared.pop("*", {})
        count = teams.get("count", max([2, *(int(key) + 1 for key in teams if key.isdecimal())]))
        if not isinstance(count, int) or not 2 <= count <= limits.DIMENSION:
            raise InputError(f"count must be a whole number from 2 to {limits.DIMENSION}.")
        return [shared | teams.get(str(team), {}) for team in range(count)]

    @field_validator("teams")
    @classmethod
    def _rivals(cls, teams: list[TeamSettings]) -> list[TeamSettings]:
        if len(teams) < 2:
            raise InputError("there must be at least two. Give each its own [[teams]] table.")
        limits.require("their total dimension", sum(t.dimension for t in teams), limits.DIMENSION)
        return teams

    @field_validator("participation")
    @classmethod
    def _afresh(cls, participation: Participation) -> Participation:
        if participation.kind != "independent":
            raise InputError('teammates join each round afresh, so its kind is "independent".')
        return participation

    def world(self) -> "World":
        from .world import World

        return World(Situation(self))

    def engine(self, threads: int = 1) -> "DiffusionEngine":
        from .engine import DiffusionEngine

        return DiffusionEngine(self, threads)
