"""The settings of a gradient-play experiment."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from ...agents.games.game import Game
from ...agents.rules.rule import Rule
from ...agents.sets import StrategySet
from ...agents.steps import Steps
from ..experiments.events import Situation
from ..experiments.experiment import Experiment
from ..networks.network import Network
from .participation import Participation

if TYPE_CHECKING:
    from .engine import PlayEngine
    from .world import World

_DEFAULTS = Field(default={}, validate_default=True)


class PlayExperiment(Experiment):
    model: str = "gradient-play"
    game: Annotated[Game, Game.chosen()] = _DEFAULTS  # pyright: ignore
    strategies: Annotated[StrategySet, StrategySet.chosen()] = _DEFAULTS  # pyright: ignore
    network: Annotated[Network, Network.chosen()] = _DEFAULTS  # pyright: ignore
    participation: Annotated[Participation, Participation.chosen()] = _DEFAULTS  # pyright: ignore
    steps: Annotated[Steps, Steps.chosen()] = _DEFAULTS  # pyright: ignore
    rule: Annotated[Rule, Rule.chosen()] = _DEFAULTS  # pyright: ignore

    def world(self) -> "World":
        from .world import World

        return World(Situation(self))

    def engine(self, threads: int = 1) -> "PlayEngine":
        from .engine import PlayEngine

        return PlayEngine(self, threads)
