"""The DataCollector that keeps a long run's record small."""

from typing import Any

import mesa

MOST_ROWS = 10_000
MOST_AGENT_RECORDS = 2_000_000


class ThinningCollector(mesa.DataCollector):
    """A DataCollector that keeps the first row, the latest, and every `stride`-th between them.

    Unless `record_every` fixes the stride, it doubles whenever the rows would pass `MOST_ROWS`, or
    the agents' records `MOST_AGENT_RECORDS`.
    """

    def __init__(self, stride: int | None, **reporters: Any) -> None:
        super().__init__(**reporters)
        self.thins = stride is None
        self.stride = stride or 1
        self.collections = 0

    def collect(self, model: mesa.Model) -> None:
        if self.collections and (self.collections - 1) % self.stride:
            self._drop(slice(-1, None))  # it was kept only for being the latest
        agents = len(model.agents) if self.agent_reporters else 1
        most = min(MOST_ROWS, max(MOST_AGENT_RECORDS // max(agents, 1), 10))
        if self.thins and len(self._collection_steps) > most:
            self._drop(slice(1, None, 2))
            self.stride *= 2
        super().collect(model)
        self.collections += 1

    def _drop(self, rows: slice) -> None:
        for time in self._collection_steps[rows]:
            self._agent_records.pop(time, None)
        for column in (self._collection_steps, *self.model_vars.values()):
            del column[rows]
