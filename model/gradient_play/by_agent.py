"""What the agents need of the engine when their own methods play a round."""

from collections.abc import Hashable
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from ...agents.draws import derive
from ...agents.player import Player
from ...agents.rules.turn import Turn
from ..kernels import kernel
from . import rounds
from .engine import PlayEngine


class _OwnTurn(Turn):
    """A turn that asks the player, so that every rule sees what a subclass has overridden."""

    agent: Player

    def gradient(self) -> Any:
        return self.agent.gradient()

    def paid(self) -> float:
        return self.agent.cost(self.strategy)

    def best_response(self) -> Any:
        return self.agent.best_response()


class Round:
    """One round's draws, which are the very ones that the compiled driver would use."""

    def __init__(self, engine: PlayEngine, number: int) -> None:
        self.engine, self.number = engine, number
        self.key = derive(engine.keys[0], number)
        step, decay, mover, exploration = rounds.timing(engine.setup, self.key, number)
        self.step, self.decay, self.exploration = step, decay, exploration
        self.mover: Any = np.int64(mover)  # NumPy's scalars combine fastest with their own kind

    @cached_property
    def drawn(self) -> list[bool]:
        """Whom chance brings to the round. Once it is over, those who came."""
        return (self.engine.own.present == 1).tolist()

    @cached_property
    def links(self) -> dict[Hashable, tuple[list[Hashable], list[float]]]:
        """For each node, whom it senses and the weights."""
        nodes, (links, _) = self.engine.world.roster.ids, self.engine.links()
        order = np.argsort(links.receivers, kind="stable")
        senders, weights = np.fromiter(nodes, object)[links.senders[order]], links.weights[order]
        spans = pairwise(np.searchsorted(links.receivers[order], range(len(nodes) + 1)).tolist())
        return {
            node: (senders[first:last].tolist(), weights[first:last].tolist())
            for node, (first, last) in zip(nodes, spans, strict=True)
        }

    def open(self) -> None:
        engine, state, setup = self.engine, self.engine.own, self.engine.setup
        if engine.failure:
            raise engine.failure
        everyone: Any = np.arange(len(state.present))
        self.drawn = setup.attendance.joins(self.key, everyone, state.present).tolist()  # pyright: ignore
        if state.link_memory.size:  # links that fail in bursts move on as they are sensed
            arguments = engine.world.sampler, setup.form, state, self.key
            for part in range(engine.world.sampler.parts()):
                kernel(rounds.sense, *arguments, part)(*arguments, part)
        engine.round = self.number + 1
        engine.note_played()

    def moves(self, index: int) -> bool:
        return rounds.moves(self.engine.setup, self.engine.own, self.mover, index)

    def turn(self, player: Player) -> Turn:
        index = player.index
        state, (cost, region, _) = self.engine.own, self.engine.world.players[index]
        s, z, memory = state.strategy[index], state.aggregate[index], state.memory[index]
        known = state.updates[index], cost, region, memory, self.exploration, index, None
        turn = _OwnTurn(s, z, self.step, self.decay, *known)
        turn.agent = player
        return turn

    def close(self) -> None:
        engine, state, setup = self.engine, self.engine.own, self.engine.setup
        everyone = np.arange(len(state.present))
        state.updates[:] += rounds.moves(setup, state, self.mover, everyone)
        if not rounds.is_sound(setup, np.atleast_2d(state.strategy.T), state.regret).all():
            engine.fail(engine.round, 0)
        arguments = setup._replace(cost=None, region=None, rule=None), state, self.number
        kernel(rounds.settle, *arguments, 0, 0)(*arguments, 0, len(everyone))
