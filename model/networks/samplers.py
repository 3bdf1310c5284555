"""Choose the cheapest way to draw a law's links.

A sampler is a record with these methods.

- `parts()`: how many independent pieces a round's work comes in.
- `deliver(key, part, shown, sums, memory, form)`: set sums_i = Σ_j G_ij shown_j for one piece.
- `links(key, memory, most)`: the same round's `Links`, or a sample of about `most`, in Python.
"""

import numpy as np

from ...agents.compiled import Record
from .. import limits
from .dense import Dense
from .laws import Affinities, Blocks, Law
from .scattered import Scattered
from .stored import Stored

# What each costs, in pairs hashed.
_JUMP, _TILE, _STORED = 35, 400, 15


def sampler(law: Law, mean_outage: float | None) -> Record:
    size, spread = law.size, 1.0 if law.random_weights else None
    limits.require("The mean number of links in a round", law.expected_links, 100 * limits.LINKS)
    pairs = size * size
    if mean_outage is None and isinstance(law, Blocks):
        if size > 64 and _JUMP * law.expected_links + _TILE * law.table.size < pairs:
            return Scattered.of(law.classes, law.table, None, law.directed, spread)
        limits.require_memory("The link probabilities", 40 * len(law.table) * size)
        return Dense.of(law.table.T[:, law.classes], law.classes, None, law.directed, spread)
    if mean_outage is None and isinstance(law, Affinities):
        if size > 4096 or (size > 64 and 2 * _JUMP * law.expected_links < pairs):
            return _by_affinity(law, spread)
        return Dense.of(law.chances(), np.arange(size), None, law.directed, spread)
    listed = law.listed
    if mean_outage is None and _STORED * listed.weights.nnz > 3 * pairs and size > 64:
        chances, classes = np.full((1, size), np.max(listed.chances)), np.zeros(size, int)
        if np.ndim(listed.chances):
            chances, classes = listed.matrix(1, 0).toarray().T, np.arange(size)
        return Dense.of(chances, classes, listed.weights.toarray().T, law.directed, spread)
    return Stored.of(listed, mean_outage, spread)


def _by_affinity(law: Affinities, spread: float | None) -> Scattered:
    """Class players by powers of two, so that a quarter or more of the links drawn are kept."""
    _, classes = np.unique(np.frexp(np.maximum(law.affinity, 1e-12))[1], return_inverse=True)
    tops = np.zeros(classes.max() + 1)
    np.maximum.at(tops, classes, law.affinity)
    ceilings = np.minimum(np.outer(tops, tops), 1)
    return Scattered.of(classes, ceilings, law.affinity, law.directed, spread)
