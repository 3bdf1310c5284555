"""The base of `Player` and `Teammate`: a Mesa agent that is a live view of one row of the state."""

import inspect
from collections.abc import Hashable
from typing import Any

import mesa


class StagedAgent(mesa.Agent):
    """An agent whose round is a sequence of stages, which all agents take together.

    Its state lives in the model's arrays, at row `index`. `node` is its id in `model.graph`.
    """

    model: Any

    def __init__(self, model: Any, index: int, node: Hashable) -> None:
        super().__init__(model)
        self.index = index
        self.node = node

    @property
    def label(self) -> str:
        """The id as text, as it appears in every output."""
        return str(self.node)

    def __setattr__(self, name: str, value: Any) -> None:
        # Only the agent driver would call a method that is replaced on one agent.
        if callable(value) and (
            name == "__class__" or inspect.isfunction(getattr(type(self), name, None))
        ):
            self.model.by_agent = True
        super().__setattr__(name, value)

    def step(self) -> None:
        """Called on every agent at the end of each round, for a subclass to use."""

    def remove(self) -> None:
        """Leave `model.agents`, and be absent from every later round."""
        self.model.apply({"leave": [self.label]})
        super().remove()
