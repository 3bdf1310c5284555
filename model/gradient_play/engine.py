"""The compiled driver of gradient play: every replica's state, and the means to advance it."""

from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from numba.core.errors import NumbaError

from ...agents.draws import SENDERS, derive
from ...agents.errors import InputError
from ...agents.rules.turn import Turn
from ...agents.vectors import row
from .. import limits
from ..experiments.events import Event, Situation
from ..networks.firing import Links
from ..running.engine import BLOW_UP, Engine, mean_and_error
from ..spells import UNKNOWN
from .drivers import Staged, Whole
from .rounds import MEASURES, Setup, State
from .world import World

if TYPE_CHECKING:
    import pandas as pd

_LONG_ROUND = 2_500_000  # in pairs hashed: about 200 µs, which repays waking another thread


class PlayEngine(Engine):
    measures = MEASURES
    built = (*Engine.built, "_played_world")

    def start(self) -> None:
        world, replicas = self.world, self.experiment.replicas
        shape, players = world.start.shape, len(world.roster)
        links = world.law.listed.weights.nnz if world.experiment.network.mean_outage else 0
        numbers = world.start.size * (6 + _slots(world)) + 6 * players + 5 * len(MEASURES)
        limits.require_memory(
            f"A run of {replicas:,} replicas of {players:,} players",
            replicas * (8 * numbers + links),
        )

        def zeros(*shape: int, kind: type = float) -> np.ndarray:
            return np.zeros((replicas, *shape), kind)

        self.state = State(
            strategy=zeros(*shape) + world.start,
            average=zeros(*shape) + world.start,
            memory=zeros(players, _slots(world), *shape[1:]),
            updates=zeros(players, kind=np.int64),
            present=zeros(players, kind=np.uint8) + UNKNOWN,
            shown=zeros(*shape),
            aggregate=zeros(*shape),
            regret=zeros(players),
            regret_sum=zeros(players),
            attended=zeros(players),
            attended_regret_sum=zeros(players),
            link_memory=zeros(links, kind=np.uint8) + UNKNOWN,
        )
        self.interpreted = getattr(world.cost, "interpreted", False)
        self.averaged_from = 0
        self._played = self.situation, self.state.link_memory
        self._played_world = world
        _require_runnable(world)

    @cached_property
    def world(self) -> World:
        return World(self.situation)

    @cached_property
    def setup(self) -> Setup:
        world, rule = self.world, self.world.experiment.rule
        target = world.equilibrium.strategies
        size = max(1.0, np.abs(world.start).max(), 0 if target is None else np.abs(target).max())
        form = (0.0,) * world.roster.dimension
        theirs = any(not type(part).__module__.startswith("netgames.") for part in rule.members())
        return Setup(
            cost=world.cost,
            region=world.region,
            rule=world.rule,
            attendance=world.attendance,
            scale=world.scale,
            learners=world.learners,
            target=np.full_like(world.start, np.nan)
            if target is None
            else np.array(target, order="C"),
            schedule=world.schedule,
            restarted=self.situation.restarted,
            averaging=rule.average,
            averaged_from=self.averaged_from,
            ceiling=min(float(BLOW_UP * size), 1e150) ** 2,
            form=form,
            own_form=None if theirs or getattr(world.cost, "needs_arrays", False) else form,
        )

    @cached_property
    def driver(self) -> Whole | Staged:
        world = self.world
        parts = self.setup, world.sampler, self.state, self.keys
        work = min(len(world.roster) ** 2, 15 * world.law.expected_links) + 50 * len(world.roster)
        try:
            if work < _LONG_ROUND and not self.interpreted:
                return Whole(*parts)
            return Staged(*parts, self.interpreted)
        except NumbaError:
            if self.setup.own_form is not None:
                raise
            self._require_a_move()
            self.interpreted = True  # a user's rule that Numba cannot compile still runs
            return Staged(*parts, self.interpreted)

    def _require_a_move(self) -> None:
        """An `update` that returns nothing is the commonest reason why one does not compile."""
        state = self.own
        for i, (cost, region, rule) in enumerate(self.world.players):
            known = 0, cost, region, state.memory[i].copy(), self.keys[0], i, None
            s = state.strategy[i].copy()
            if rule.update(Turn(s, 0.0 * s, self.world.schedule.size(0), 1.0, *known)) is None:
                raise InputError("rule: its `update` must return the player's next strategy.")

    def advance(self, stops: np.ndarray) -> np.ndarray:
        if self.failure:
            raise self.failure
        out = np.empty((len(self.keys), len(stops), len(MEASURES)))
        if failures := self.driver.advance(self.round, stops, out, self.threads):
            self.fail(*min(failures))
        if stops[-1] > self.round:
            self.round = int(stops[-1])
            self.note_played()
        return out

    def fail(self, round: int, replica: int) -> None:
        """Say why the run diverged, and stop it."""
        state = row(self.state, replica)  # pyright: ignore[reportArgumentType]
        advice = 'Try smaller steps (steps.kind = "constant", steps.scale) or bound the strategies.'
        if not np.isfinite(state.regret).all():
            advice = (
                "A cost was undefined or had no minimum. Bound the strategies (strategies.low and "
                "strategies.high) to where it is well defined, or try smaller steps."
            )
        elif self.world.conditioning.monotonicity <= 0:
            advice = "The game is not monotone: weaken the coupling or bound the strategies."
        self.diverge(round, advice)

    def notes(self) -> list[str]:
        notes = [*self.world.population.notes, self.world.equilibrium.note]
        if self.driver and self.interpreted:
            notes.append("Numba cannot compile this cost or rule, so it runs slowly, as Python.")
        return [note for note in notes if note]

    # Changes

    def check(self, situation: Situation, event: Event) -> None:
        for key in ("leave", "rejoin", "hold", "release", "cut", "add"):
            named = getattr(event, key)
            for player in chain(*named) if key in ("cut", "add") else named:
                self.world.roster.position(key, player)
        world = World(situation, self.world)
        if world.start.shape != self.world.start.shape or (
            world.roster.ids is not self.world.roster.ids
            and world.roster.labels != self.world.roster.labels
        ):
            raise InputError("the players and their dimension are fixed. Use leave and rejoin.")
        _require_runnable(world)
        self._checked = world

    def change(self, situation: Situation, event: Event) -> None:
        before, world, state = self.world, self._checked, self.state
        if world.experiment.strategies is not before.experiment.strategies or event.hold:
            for strategies in state.strategy:
                strategies[:] = world.project(strategies)
                strategies[world.held] = world.start[world.held]
        if world.experiment.rule is not before.experiment.rule:
            shape = (*state.memory.shape[:2], _slots(world), *state.memory.shape[3:])
            state = state._replace(memory=np.zeros(shape), updates=np.zeros_like(state.updates))
        if world.sampler is not before.sampler:
            carry = getattr(world.sampler, "carry", lambda _, memory: memory[:, :0].copy())
            state = state._replace(link_memory=carry(before.sampler, state.link_memory))
        if world.experiment.rule.average and not before.experiment.rule.average:
            state.average[:], self.averaged_from = state.strategy, self.round
        if event.restart_steps:
            self.averaged_from = self.round
        # Those who return start afresh, and do not first sit out a spell of absence.
        state.present[(state.present == 0) & before.away & ~world.away] = UNKNOWN
        self.state, self.world = state, world
        self.interpreted = getattr(world.cost, "interpreted", False)
        if self.round == 0:
            self._played, self._played_world = (situation, state.link_memory), world
        for name in ("setup", "driver", "own"):
            vars(self).pop(name, None)

    def assign(self, index: int, strategy: Any, checked: bool = True) -> None:
        """Set one player's strategy in the first replica. Unchecked, NaN is left to diverge."""
        if checked or np.shape(strategy) != self.own.strategy.shape[1:]:
            strategy = self.world.roster.point("strategy", strategy)
        self.own.strategy[index] = strategy

    # What was played

    def note_played(self) -> None:
        """Remember the network of the latest round, which an event may be about to replace."""
        self._played, self._played_world = (self.situation, self.state.link_memory), self.world

    @cached_property
    def _played_world(self) -> World:
        return World(self._played[0], self.world)

    def links(self, most: int | None = None) -> tuple[Links, bool]:
        """The first replica's links in the latest round, or a sample, and if they are directed.

        Before any round has been played, they are the links of the first.
        """
        world = self._played_world
        key = derive(derive(self.keys[0], max(self.round - 1, 0)), SENDERS)
        return world.sampler.links(key, self._played[1][0], most), world.law.directed

    def agents(self) -> "pd.DataFrame":
        import pandas as pd

        state, world, played = self.state, self.world, max(self.round, 1)
        columns: dict[str, Any] = {"id": world.roster.labels}

        def add(name: str, values: np.ndarray, suffix: str = "") -> None:
            if values.ndim == 1:
                columns[name + suffix] = values
            for part in range(values.shape[1] if values.ndim == 2 else 0):
                columns[f"{name}_{part}{suffix}"] = values[:, part]

        def add_mean(name: str, samples: np.ndarray) -> None:
            for values, suffix in zip(mean_and_error(samples), ("", "_se"), strict=True):
                add(name, values, suffix)

        add_mean("strategy", state.strategy)
        if self.setup.averaging:
            add_mean("average_strategy", state.average)
        if (target := world.equilibrium.strategies) is not None:
            add("equilibrium", np.where(world.learners, target.T, np.nan).T)
        add_mean("average_regret", state.regret_sum / played)
        add_mean("attended_regret", state.attended_regret_sum / np.maximum(state.attended, 1))
        add_mean("attendance", state.attended / played)
        return pd.DataFrame(columns, copy=False)


def _slots(world: World) -> int:
    return max(rule.slots for rule in world.experiment.rule.members())


def _require_runnable(world: World) -> None:
    """Work out now whatever can still turn a setting down."""
    _ = world.sampler, world.rule, world.schedule
