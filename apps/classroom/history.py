"""The record behind the charts, which stays small however long the run."""

from collections import deque
from collections.abc import Sequence

import numpy as np

MOST_ROWS = 1200


class History:
    """Rows of (round, measures, traces, targets). They thin out with time since the last event."""

    def __init__(self, measures: Sequence[str], traces: int) -> None:
        self.measures = ("round", *measures)
        self._table = np.empty((MOST_ROWS, len(self.measures) + 2 * traces))
        self._count = 0
        self._kept = 0
        """The rows that stay. One more may follow, which is there only for being the latest."""
        self._marks: deque[int] = deque([0], maxlen=100)
        self.due = 0
        """The next round to keep."""

    def add(self, row: np.ndarray) -> None:
        round = int(row[0])
        if self._count and round == self.rounds[-1]:
            return
        self._table[self._kept] = row
        self._count = self._kept + 1
        if round >= self.due:
            self._keep()
            self.due = round + max((round - self._marks[-1]) // 100, 1)

    def mark(self, round: int) -> None:
        """Keep this round and those after it, since an event is about to change things."""
        self._keep()
        self._marks.append(round)
        self.due = round + 1

    def _keep(self) -> None:
        self._kept = self._count
        if self._kept == MOST_ROWS:  # drop the rows that crowd their neighbours most
            rounds = self.rounds
            room = (rounds[2:] - rounds[:-2]) / rounds[2:]
            dropped = 1 + 2 * np.argsort(room[::2])[: MOST_ROWS // 4]
            rest = np.delete(self._table, dropped, axis=0)
            self._table[: len(rest)] = rest
            self._count = self._kept = len(rest)

    @property
    def rounds(self) -> np.ndarray:
        return self._table[: self._count, 0]

    def column(self, measure: str) -> np.ndarray:
        return self._table[: self._count, self.measures.index(measure)]

    def smoothed(self, measure: str) -> np.ndarray:
        """The mean of the rows around each. The window widens with time, and spans no event.

        A line that has long ceased to turn has no noise to remove, and its mean would only bend it.
        """
        values, rows = np.nan_to_num(self.column(measure)), np.arange(self._count)
        edges = np.r_[0, self.rounds.searchsorted(self._marks, "right"), self._count]
        spell = edges.searchsorted(rows, "right")
        reach = (rows - edges[spell - 1]) // 15
        starts, ends = rows - reach, np.minimum(rows + reach + 1, edges[spell])
        # Differences of running sums would lose the small values that follow large ones.
        sums = np.add.reduceat(np.append(values, 0), np.column_stack([starts, ends]).ravel())
        turns = np.r_[0, 0, np.cumsum(np.diff(np.sign(np.diff(values))) != 0)]
        is_noisy = turns[ends - 1] > turns[(edges[spell - 1] + rows) // 2]
        return np.where(is_noisy, sums[::2] / (ends - starts), values)

    def traces(self) -> list[np.ndarray]:
        """The followed strategies and their targets, each with a column for each strategy."""
        return np.hsplit(self._table[: self._count, len(self.measures) :], 2)
