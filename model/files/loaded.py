"""A network as it was read, with an account of what the reading left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

# Each tally's key in the summary, and its words for one and for several.
TALLIES = {
    "self_loops": ("self-loop dropped", "self-loops dropped"),
    "merged_edges": ("repeated edge merged", "repeated edges merged"),
    "zero_weights": ("edge of weight 0 dropped", "edges of weight 0 dropped"),
    "missing_cells": ("cell without a value", "cells without a value"),
    "skipped_lines": ("title or comment line skipped", "title or comment lines skipped"),
    "similar_ids": (
        "id differs from another only in case or a final point",
        "ids differ from others only in case or a final point",
    ),
}


@dataclass(frozen=True, eq=False)
class LoadedNetwork:
    """Players and their links. Row u of `weights` says whom player `ids[u]` senses.

    `weights` has sorted indices, no diagonal and no stored zero, and is symmetric unless
    `directed`. `probabilities` lines up with `weights.data`. `attributes` is indexed by id.
    """

    ids: Sequence[str] = field(repr=False)
    weights: sparse.csr_array
    probabilities: np.ndarray | None = field(repr=False)
    directed: bool
    attributes: pd.DataFrame | None = field(default=None, repr=False)
    tallies: Mapping[str, int] = field(default_factory=dict)

    def summary(self) -> dict[str, Any]:
        """Counts for programs. An undirected edge counts once, and self-loops not at all."""
        copies = 1 if self.directed else 2
        linked = np.diff(self.weights.indptr) > 0
        linked[self.weights.indices] = True
        return {
            "nodes": len(self.ids),
            "edges": self.weights.nnz // copies,
            "directed": self.directed,
            "total_weight": float(self.weights.data.sum()) / copies,
            "has_probabilities": self.probabilities is not None,
            "nodes_without_edges": int((~linked).sum()),
        } | {key: int(self.tallies.get(key, 0)) for key in TALLIES}

    def describe(self) -> str:
        """The summary as one line for people."""
        counts = self.summary()
        isolated = (
            f" ({counts['nodes_without_edges']:,} without edges)"
            if counts["nodes_without_edges"]
            else ""
        )
        line = (
            f"{counts['nodes']:,} nodes{isolated}, {counts['edges']:,} "
            f"{'directed' if self.directed else 'undirected'} edge{'s' * (counts['edges'] != 1)}"
            f"{' with probabilities' * counts['has_probabilities']}, "
            f"total weight {counts['total_weight']:,.12g}"
        )
        notes = [
            f"{count:,} {words[count > 1]}"
            for key, words in TALLIES.items()
            if (count := counts[key])
        ]
        return "; ".join([line, *notes])
