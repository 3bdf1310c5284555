"""The Mesa model that both papers' models extend: its clock, events, agents and recording."""

import inspect
import math
from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from operator import attrgetter, is_not
from typing import Any, ClassVar

import mesa
import numpy as np
from mesa.agentset import AgentSet
from mesa.experimental.mesa_signals import ObservableSignals
from pydantic import ValidationError

from ...agents.errors import DivergenceError, InputError
from ...agents.parts import explained
from ...agents.staged import StagedAgent
from ..experiments.events import Event, next_round
from ..experiments.experiment import Experiment, refuse_files, seed_from
from ..experiments.loading import Described, load
from .collector import ThinningCollector
from .engine import Engine
from .threads import cores


class Reading:
    """A column of the series, as an attribute of the model."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, model: "RoundsModel | None", owner: type) -> Any:
        return self if model is None else model.readings[self.name]


def _own_value(name: str, agent: mesa.Agent) -> Any:
    """A user's other agents have none of our columns."""
    return getattr(agent, name) if isinstance(agent, StagedAgent) else None


class RoundsModel(mesa.Model):
    """One replica of an experiment, in which a Mesa step is `rounds_per_step` rounds.

    The state catches up with Mesa's clock whenever it is looked at, so an event scheduled at
    `round / rounds_per_step` sees exactly that round.
    """

    name: ClassVar[str]
    """The experiment's `model` key."""
    stock_class: ClassVar[type[StagedAgent]]
    agent_columns: ClassVar[tuple[str, ...]]
    _round: Any = None  # the one that the agents are playing

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "stock_class" in vars(cls):  # remembered so that a patched method is noticed
            methods = inspect.getmembers(cls.stock_class, inspect.isfunction)
            cls._methods_of = attrgetter(*(name for name, _ in methods))
            cls._stock_methods = cls._methods_of(cls.stock_class)
            cls._stock_round = cls.play_round

    def __init__(
        self,
        experiment: Described,
        settings: Mapping[str, Any],
        *,
        agent_class: type[StagedAgent],
        rng: Any,
        rounds_per_step: int,
        by_agent: bool,
        record_agents: bool,
    ) -> None:
        if not isinstance(rounds_per_step, int | np.integer) or rounds_per_step < 1:
            raise InputError(
                f"rounds_per_step: it must be a whole number from 1, and is {rounds_per_step!r}."
            )
        if not (isinstance(agent_class, type) and issubclass(agent_class, self.stock_class)):
            raise InputError(
                f"{self.stock_class.__name__.lower()}_class: it must be a subclass of "
                f"{self.stock_class.__name__}, and is {agent_class!r}."
            )
        changes = {**settings, "replicas": 1} | ({} if rng is None else {"seed": seed_from(rng)})
        self.experiment: Experiment = load(experiment or {"model": self.name}, changes).seeded()
        """The settings, with the seed and every change made so far, which repeat this run."""
        if self.experiment.model != self.name:
            raise InputError(
                f"model: this is a {self.experiment.model} experiment, "
                f"which {type(self).__name__} cannot run."
            )
        super().__init__(rng=self.experiment.seed)
        self._rounds_per_step = int(rounds_per_step)
        self.agent_class = agent_class
        self._engine: Any = self.experiment.engine(cores())
        self._caught_up = self.time
        self._readings: dict[str, float] | None = None
        self._members: list[StagedAgent] | None = None
        self._by_agent = False
        self._waiting: list[Event] = []
        if by_agent or agent_class is not self.stock_class:
            self.by_agent = True
            len(self.members)  # a user's agents may do something when they are made
        self._schedule_next_event()
        every = self.experiment.record_every
        self.datacollector = ThinningCollector(
            stride=every and math.lcm(every, self.rounds_per_step) // self.rounds_per_step,
            model_reporters={name: name for name in ("round", *self._recorded_measures())},
            agent_reporters={
                name: partial(_own_value, name) for name in self.agent_columns if record_agents
            },
        )
        self.datacollector.collect(self)

    def step(self) -> None:
        """Play this step's rounds and record them."""
        self.running = self.running and self.round < self.experiment.rounds
        self.datacollector.collect(self)

    def play_round(self) -> None:
        """Play one round agent by agent, and leave the engine at the next."""
        raise NotImplementedError

    def nodes(self) -> Sequence[Hashable]:
        """The agents' ids, in order."""
        raise NotImplementedError

    @property
    def mid_round(self) -> bool:
        """Whether the agents are between the stages of a round."""
        return self._round is not None

    @property
    def rounds_per_step(self) -> int:
        """It cannot change, since Mesa's time stands for a round."""
        return self._rounds_per_step

    @property
    def by_agent(self) -> bool:
        """Whether each agent's own methods play the rounds, in place of the compiled driver."""
        return self._by_agent

    @by_agent.setter
    def by_agent(self, wanted: bool) -> None:
        self._catch_up()  # the rounds so far belong to the driver so far
        if wanted != self._by_agent:
            # A user's agents have state that we cannot watch, so they never lag behind the clock.
            follow = self.observe if wanted else self.unobserve
            follow("time", ObservableSignals.CHANGED, self._catch_up)
            self._by_agent = wanted

    # The state

    @property
    def engine(self) -> Any:
        """The arrays that hold the state, brought up to the clock."""
        if not self._by_agent and self.time != self._caught_up:
            self._catch_up()
        return self._engine

    def _catch_up(self, *_: Any) -> None:
        if (time := self.time) != self._caught_up:
            self._caught_up = time
            self._play_until(self._round_at(time))

    @property
    def round(self) -> int:
        """How many rounds have been played."""
        return self.engine.round

    @property
    def readings(self) -> dict[str, float]:
        """The present row of the series."""
        engine: Engine = self.engine
        return self._readings or self._advance(engine.round)

    def touch(self) -> None:
        """Note that the state was written to, so that it is measured again."""
        self._readings = None

    def _round_at(self, time: float) -> int:
        """The step that crosses the experiment's last round stops at it."""
        round, last = math.floor(time * self.rounds_per_step + 1e-6), self.experiment.rounds
        return round if round <= last else max(round - self._spare_rounds, last)

    @property
    def _spare_rounds(self) -> int:
        return -self.experiment.rounds % self.rounds_per_step

    def _play_until(self, round: int) -> None:
        if not self._by_agent and self._is_overridden():
            self.by_agent = True
        try:
            while self.by_agent and self._engine.round < round:
                self.play_round()
                self.touch()
                while self._waiting:
                    self._apply(self._waiting.pop(0))
            self._advance(round)
        except DivergenceError:
            self.running = False
            raise

    def _is_overridden(self) -> bool:
        cls = type(self)
        patched = any(map(is_not, cls._methods_of(cls.stock_class), cls._stock_methods))
        return patched or cls.play_round is not cls._stock_round

    def _advance(self, round: int) -> dict[str, float]:
        values = self._engine.advance(np.array([round]))[0, 0].tolist()
        self._readings = dict(zip(self._engine.measures, values, strict=False))
        return self._readings

    def _recorded_measures(self) -> list[str]:
        """There is no deviation to record if there is no equilibrium, and no event to bring one."""
        lasting = not self.experiment.events
        return [
            name for name, value in self.readings.items() if not (lasting and math.isnan(value))
        ]

    # The agents, which are made only when someone asks for them

    @property
    def members(self) -> AgentSet[Any]:
        """The players or teammates in order, even removed ones, without a user's other agents."""
        if self._members is None:
            self._members, self._member_set = [], AgentSet([], random=self.random)
            for index, node in enumerate(self.nodes()):
                self._members.append(self.agent_class(self, index, node))  # the set's hold is weak
                self._member_set.add(self._members[-1])
        return self._member_set

    def member(self, index: int) -> Any:
        """The agent whose state is in this row."""
        len(self.members)
        return (self._members or [])[index]

    def remove_all_agents(self) -> None:
        """As one event, since each event solves for a new equilibrium."""
        self.apply({"leave": [agent.label for agent in self.members]})
        for agent in self.members:
            mesa.Agent.remove(agent)
        super().remove_all_agents()

    @property
    def agents(self) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        len(self.members)
        return super().agents

    @property
    def agents_by_type(self) -> Any:
        len(self.members)
        return super().agents_by_type

    @property
    def agent_types(self) -> list[type]:
        return list(self.agents_by_type)

    def graphml(self, expected: bool = False) -> bytes:
        """The latest round's graph, or the expected one, with each agent's strategy, for Gephi."""
        from ..files import graphml_bytes

        graph = getattr(self, "expected_graph" if expected else "graph", None)
        if graph is None:
            raise InputError(f"A {self.name} experiment has no expected graph to export.")
        graph = graph.copy()
        for agent in self.members:
            values = {name: getattr(agent, name) for name in self.agent_columns}
            graph.add_node(agent.node, **values)
        return graphml_bytes(graph)

    # Events

    def apply(self, change: Mapping[str, Any]) -> None:
        """Make a change now, given as an event's keys, and add it to `self.experiment`.

        One that an agent asks for in the middle of a round waits for the round's end.
        """
        try:
            keys = {**change, "round": self.round}
            event = Event.model_validate(keys, context={"opener": refuse_files})
        except ValidationError as error:
            raise explained(error) from None
        if event.every:
            raise InputError("every: a change made now cannot recur. Add it to the experiment.")
        if self.mid_round:
            self._waiting.append(event)
        else:
            self._apply(event)

    def _apply(self, event: Event) -> None:
        self.engine.apply_due()  # in the order in which a rerun has them
        self.engine.apply(event)
        self.experiment = self.experiment.updated({"events": [*self.experiment.events, event]})
        self.touch()

    def _schedule_next_event(self) -> None:
        due = next_round(self._engine.experiment.events, self._engine.round + 1)
        if due is not None:
            late = self._spare_rounds if due >= self.experiment.rounds else 0
            self.schedule_event(self._apply_due_events, at=(due + late) / self.rounds_per_step)

    def _apply_due_events(self) -> None:
        self.engine.apply_due()
        self.touch()
        self._schedule_next_event()
