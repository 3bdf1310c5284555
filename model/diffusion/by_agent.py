"""What the agents need of the engine when their own methods play a round."""

import numpy as np

from ...agents.draws import derive
from ...agents.vectors import row
from ..kernels import kernel
from . import rounds
from .engine import DiffusionEngine
from .rounds import Setup, State, Work


class Round:
    """One round's draws, which are the very ones that the compiled driver would use."""

    def __init__(self, engine: DiffusionEngine, number: int) -> None:
        self.engine, self.number, setup = engine, number, engine.setup
        self.work = Work.of(setup, engine.world.risks.draws)
        chance = State(engine.own.views, np.zeros_like(engine.own.present))
        arguments = setup._replace(risk=None), chance, self.work, derive(engine.keys[0], number)
        kernel(rounds.draw, *arguments, 0, 0)(*arguments, 0, len(chance.present))
        self.drawn: list[int] = chance.present.tolist()
        """Whom chance brings to the round."""

    def open(self) -> None:
        if self.engine.failure:
            raise self.engine.failure
        self.engine.round = self.number + 1
        self.engine.note_played()

    def sample(self, index: int) -> np.ndarray:
        """An agent's stochastic gradient at its present view."""
        setup, views = self.engine.setup, self.engine.own.views
        return setup.risk.sample(views, self.work.normals, index, setup.form)[
            : len(self.engine.target)
        ]

    def close(self) -> None:
        setup, views = self.engine.setup, self.engine.own.views
        if setup.centralised:
            rounds.pool(setup, views.copy(), views, 0, len(views))
        if not np.square(views).sum(axis=1).mean() < setup.ceiling:
            self.engine.fail(self.engine.round)


def weights_played(engine: DiffusionEngine, setup: Setup) -> tuple[np.ndarray, np.ndarray]:
    """The combination and inference weights of the first replica's latest round."""
    work = Work.of(setup, 0)
    if not setup.reliable and engine.round:
        key, present = derive(engine.keys[0], engine.round - 1), row(engine.state.present, 0)
        arguments = setup.links, present, work, key
        kernel(rounds.reweigh, *arguments, 0, 0)(*arguments, 0, len(present))
    return work.combination, work.inference
