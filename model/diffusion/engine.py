"""The compiled driver of competing diffusion: every replica's state, and how to advance it."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ...agents.errors import InputError
from ...agents.vectors import padded, padded_size
from .. import limits
from ..experiments.events import Event, Situation
from ..networks.firing import threshold
from ..running.engine import BLOW_UP, Engine, mean_and_error
from .drivers import Job, Staged, Whole
from .mean_error import Groups
from .rounds import MEASURES, Links, Setup, State
from .world import World

if TYPE_CHECKING:
    import pandas as pd

_LONG_ROUND = 150_000  # in numbers stored: about 300 µs, which repays waking another thread
_CACHED = 500_000  # numbers that are still in cache when they are read back
_MEAN_ERROR = MEASURES.index("mean_error")


class DiffusionEngine(Engine):
    measures = MEASURES
    built = (*Engine.built, "played")

    def start(self) -> None:
        world, replicas = self.world, self.experiment.replicas
        agents = len(world.roster)
        limits.require_memory(
            f"A run of {replicas:,} replicas of {agents:,} agents", 64 * replicas * world.start.size
        )
        views = padded(np.broadcast_to(world.start, (replicas, *world.start.shape)))
        self.state = State(views, np.zeros((replicas, agents), np.uint8))
        self.groups = Groups(replicas)
        self.note_played()

    @cached_property
    def world(self) -> World:
        return World(self.situation)

    @property
    def views(self) -> np.ndarray:
        """Every copy of z, live, with the shape (replicas, K, M)."""
        return self.state.views[..., : len(self.world.owner)]

    @property
    def target(self) -> np.ndarray:
        """z*, or NaN if there is none."""
        return self.setup.target[0, : len(self.world.owner)]

    @cached_property
    def setup(self) -> Setup:
        return _setup(self.world)

    @cached_property
    def driver(self) -> Whole | Staged:
        risks = self.world.risks
        parts = self.setup, risks.draws, self.state, self.keys
        shared = len(self.keys) < self.threads and self.world.start.size > _LONG_ROUND
        return (
            Staged(*parts) if shared and not risks.interpreted else Whole(*parts, risks.interpreted)
        )

    def advance(self, stops: np.ndarray) -> np.ndarray:
        """With several replicas, `mean_error` holds the products from which it is estimated."""
        if self.failure:
            raise self.failure
        if len(self.keys) == 1:
            return self._play(stops, np.empty((1, len(stops), 0, 0)))
        groups, parts = len(self.groups.spans), []
        most = max(_CACHED // (groups * self.own.views.size), 1)
        for some in np.split(stops, range(most, len(stops), most)):
            errors = np.zeros((groups, len(some), *self.own.views.shape))
            parts.append(self._play(some, errors))
            parts[-1][..., _MEAN_ERROR] = self.groups.products(errors)
        return np.concatenate(parts, axis=1)

    def _play(self, stops: np.ndarray, errors: np.ndarray) -> np.ndarray:
        out = np.empty((len(self.keys), len(stops), len(MEASURES)))
        job = Job(self.groups.spans, self.round, stops, out, errors)
        if failures := self.driver.advance(job, self.threads):
            self.fail(min(failures)[0])
        if stops[-1] > self.round:
            self.round = int(stops[-1])
            self.note_played()
        return out

    def summarise(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        means, errors = mean_and_error(values)
        if len(values) > 1:
            means[:, _MEAN_ERROR], errors[:, _MEAN_ERROR] = self.groups.norm(
                values[..., _MEAN_ERROR]
            )
        return means, errors

    def fail(self, round: int) -> None:
        """Say why the run diverged, and stop it."""
        advice = "Try a smaller teams.step. `netgames theory` gives the largest stable one."
        if not np.isfinite(self.state.views).all():
            advice = "A gradient was undefined. Try another start, or a smaller teams.step."
        self.diverge(round, advice)

    def notes(self) -> list[str]:
        from ..theory.diffusion.stability import step_warning

        notes = [*self.world.notes(), step_warning(self.world)]
        if self.world.risks.interpreted:
            notes.append("Numba cannot compile this gradient, so it runs slowly, as Python.")
        return [note for note in notes if note]

    # Changes

    def check(self, situation: Situation, event: Event) -> None:
        if event.hold or event.release:
            raise InputError("hold: only a player of gradient play can be held. Use leave.")
        world, before = World(situation), self.world
        if world.roster.labels != before.roster.labels or not np.array_equal(world.own, before.own):
            raise InputError("the agents, teams and dimensions are fixed. Use leave and rejoin.")
        for agent in event.rejoin:
            world.roster.position("rejoin", agent)
        self._checked = world, _setup(world)

    def change(self, situation: Situation, event: Event) -> None:
        self.world, self.setup = self._checked
        vars(self).pop("driver", None)

    # What was played

    def note_played(self) -> None:
        """Remember the links of the latest round, which an event may be about to replace."""
        self._played_in, self.played = self.situation, (self.world, self.setup)

    @cached_property
    def played(self) -> tuple[World, Setup]:
        return (world := World(self._played_in)), _setup(world)

    def agents(self) -> "pd.DataFrame":
        import pandas as pd

        world, target = self.world, self.target
        columns: dict[str, Any] = {
            "id": world.roster.labels,
            "team": np.array(world.team_names, object)[world.team_of],
            "weight": world.weights,
        }
        widest = max(world.lineup.dimensions)

        def add(name: str, values: np.ndarray, suffix: str = "") -> None:
            """Each agent's own components, which leaves blanks for the teams that have fewer."""
            table = np.full((len(world.roster), widest), np.nan)
            table[np.arange(widest) < world.own.sum(axis=1)[:, None]] = values[world.own]
            for part in range(widest):
                columns[f"{name}_{part}{suffix}" if widest > 1 else name + suffix] = table[:, part]

        for values, suffix in zip(mean_and_error(self.views), ("", "_se"), strict=True):
            add("strategy", values, suffix)
        if world.equilibrium is not None:
            add("equilibrium", np.broadcast_to(target, world.own.shape))
            squares = (np.square(self.views - target) * world.own).sum(axis=2)
            columns["squared_deviation"], columns["squared_deviation_se"] = mean_and_error(squares)
        return pd.DataFrame(columns, copy=False)


def _setup(world: World) -> Setup:
    algorithm, wiring, target = world.experiment.algorithm, world.wiring, world.equilibrium
    centralised = algorithm == "centralised"
    alone = 1.0 * (wiring.listeners == wiring.sources)
    size = max(1.0, np.abs(world.start).max(), 0 if target is None else np.abs(target).max())
    attendance = world.attendance
    if centralised:  # it has full information, so only those who have left are missing
        attendance = attendance._replace(chances=np.ceil(attendance.chances))
    return Setup(
        risk=world.risks.record,
        links=Links(
            starts=wiring.starts.astype(np.uint64),
            sources=wiring.sources.astype(np.uint32),
            combination=alone if algorithm == "no-cooperation" else wiring.combination,
            inference=wiring.inference,
            thresholds=threshold(wiring.edges.chances),
            directed=wiring.edges.directed,
        ),
        attendance=attendance,
        reliable=world.reliable,
        team_of=world.team_of.astype(np.uint32),
        blocks=padded(np.arange(len(world.team_names))[:, None] == world.owner),
        steps=world.team_steps[world.team_of] if centralised else world.steps,
        weights=world.weights,
        learners=world.learners,
        target=padded(np.full((1, len(world.owner)), np.nan if target is None else target)),
        combine_first=algorithm == "combine-then-adapt",
        centralised=centralised,
        ceiling=min(float(BLOW_UP * size), 1e70) ** 2,
        form=(0.0,) * padded_size(len(world.owner)),
    )
