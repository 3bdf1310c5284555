"""The rules that every format shares: direction, repeated edges, self-loops and missing weights."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse

from ...agents.errors import InputError
from .. import limits
from .loaded import LoadedNetwork
from .options import ReadOptions

# What a source says of its edges. "ordered" is a matrix, where (u, v) never implies (v, u), but
# which may turn out symmetric. "unstated" is a plain list, where it may.
Direction = Literal["directed", "undirected", "ordered", "unstated"]
_COLUMNS = ("sources", "targets", "weights", "probabilities")


@dataclass(frozen=True)
class Links:
    """Edge records as a source gives them, with their ends as positions in `ids`.

    NaN marks a missing value, and `place` says where in the source a record is.
    """

    name: str
    ids: list[str]
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray | None = None
    probabilities: np.ndarray | None = None
    direction: Direction = "unstated"
    attributes: pd.DataFrame | None = None
    tallies: dict[str, int] = field(default_factory=dict)
    place: Callable[[int], str] | None = None

    def columns(self) -> dict[str, np.ndarray]:
        """The fields that have an entry for each record."""
        return {key: values for key in _COLUMNS if (values := getattr(self, key)) is not None}

    def where(self, keep: np.ndarray) -> Self:
        if keep.all():
            return self
        return replace(self, place=None, **{k: v[keep] for k, v in self.columns().items()})

    def reversed(self) -> Self:
        return replace(self, sources=self.targets, targets=self.sources)

    def mirrored(self, which: np.ndarray | None = None) -> Self:
        """These records, and then all of them, or those that `which` marks, turned round."""
        back = self if which is None else self.where(which & (self.sources != self.targets))
        turned = back.reversed().columns()
        joined = {key: np.concatenate([own, turned[key]]) for key, own in self.columns().items()}
        return replace(self, **joined)

    def locate(self, record: int) -> str:
        start, end = self.ids[self.sources[record]], self.ids[self.targets[record]]
        where = self.name if self.place is None else self.place(record)
        return f"{where}: the edge from {start!r} to {end!r}"

    def matrix(self, values: np.ndarray) -> sparse.csr_array:
        """A value for each of these records, which must be merged. The arrays are not copied."""
        size = len(self.ids)
        starts = self.sources.searchsorted(np.arange(size + 1, dtype=self.sources.dtype))
        return sparse.csr_array((values, self.targets, starts.astype(np.int32)), (size, size))


def require_players(name: str, count: int, size_limit: int) -> None:
    """Refuse a number of nodes that a few bytes can claim, before an id is made for each."""
    limits.require(f"The number of nodes in {name}", count, min(limits.PLAYERS, size_limit))
    limits.require_memory(f"The {count:,} nodes of {name}", 100 * count)


def assemble(links: Links, options: ReadOptions) -> LoadedNetwork:
    """Turn edge records into the network that they mean."""
    limits.require(f"The number of nodes in {links.name}", len(links.ids), limits.PLAYERS)
    limits.require(f"The number of edges in {links.name}", len(links.sources), limits.LINKS)
    limits.require_memory(f"The edges of {links.name}", 80 * len(links.sources))
    tallies = Counter(links.tallies)
    links = _clean(links, options, tallies)
    if links.direction == "undirected":
        ends = links.sources, links.targets
        links = replace(links, sources=np.minimum(*ends), targets=np.maximum(*ends))
    elif options.reverse:
        links = links.reversed()

    records = len(links.sources)
    links = _merge(links)
    tallies["merged_edges"] += records - len(links.sources)

    symmetric = _is_symmetric(links)
    directed = options.directed
    if directed is None:
        directed = links.direction == "directed" or (not symmetric and _is_one_way(links))
    if links.direction == "undirected" or not (directed or symmetric):
        forward, backward = _reciprocated(links)
        tallies["merged_edges"] += len(forward) // 2
        links = _merge(_share_weights(links, forward, backward, options).mirrored())

    if links.weights is not None and not links.weights.all():
        tallies["zero_weights"] += int((links.weights == 0).sum()) // (1 if directed else 2)
        links = links.where(links.weights != 0)
    if not len(links.sources):
        raise InputError(f"{links.name} has no edge between two different nodes.")
    weights = links.matrix(np.ones(len(links.sources)) if links.weights is None else links.weights)
    return LoadedNetwork(
        links.ids, weights, links.probabilities, directed, links.attributes, dict(tallies)
    )


def _clean(links: Links, options: ReadOptions, tallies: Counter[str]) -> Links:
    """Drop the self-loops, settle missing values, and refuse impossible ones."""
    keep = links.sources != links.targets
    tallies["self_loops"] += len(keep) - int(np.count_nonzero(keep))
    filled = {}
    for key, noun in ("weights", "weight"), ("probabilities", "probability"):
        if (values := getattr(links, key)) is None:
            continue
        wrong = keep & (np.isinf(values) if key == "weights" else (values < 0) | (values > 1))
        if wrong.any():
            record = int(wrong.argmax())
            rule = "be finite" if key == "weights" else "lie between 0 and 1"
            raise InputError(
                f"{links.locate(record)} has {noun} {values[record]:g}, which must {rule}."
            )
        if not (absent := keep & np.isnan(values)).any():
            continue
        if options.missing == "error":
            raise InputError(
                f"{links.locate(int(absent.argmax()))} has no {noun}. Fill it in, or set "
                'missing = "zero" to read a gap as no link or missing = "one" to read it as 1.'
            )
        tallies["missing_cells"] += int(absent.sum())
        filled[key] = np.where(absent, float(options.missing == "one"), values)
        if options.missing != "one":
            keep &= ~absent
    return replace(links, **filled).where(keep)


def _merge(links: Links) -> Links:
    """One record for each ordered pair, sorted. Weights add up; probabilities must agree."""
    u, v, shape = links.sources, links.targets, (len(links.ids), len(links.ids))
    if (u[:-1] <= u[1:]).all() and ((u[:-1] < u[1:]) | (v[:-1] < v[1:])).all():
        return links
    values = np.ones(len(u), bool) if links.weights is None else links.weights
    merged = sparse.coo_array((values, (u, v)), shape).tocsr().tocoo(copy=False)
    probabilities = None
    if links.probabilities is not None:
        pairs = np.ravel_multi_index((merged.row, merged.col), shape)
        slots = pairs.searchsorted(np.ravel_multi_index((u, v), shape))
        probabilities = np.empty(len(pairs))
        probabilities[slots] = links.probabilities
        if (clash := probabilities[slots] != links.probabilities).any():
            raise InputError(
                f"{links.locate(int(clash.argmax()))} is given two different probabilities. Keep "
                "one, or set directed = true if they belong to its two directions."
            )
    return replace(
        links,
        sources=merged.row,
        targets=merged.col,
        weights=None if links.weights is None else merged.data,
        probabilities=probabilities,
        place=None,
    )


def _is_symmetric(links: Links) -> bool:
    """Whether merged records are the same when turned round."""
    if links.sources.sum() != links.targets.sum():  # settles most networks without a transpose
        return False
    turned = _merge(links.reversed()).columns()
    return all(np.array_equal(own, turned[key]) for key, own in links.columns().items())


def _is_one_way(links: Links) -> bool:
    """Whether merged records that are not symmetric leave out directions on purpose."""
    if links.direction == "unstated":
        return len(_reciprocated(links)[0]) > 0
    return links.direction == "ordered"


def _reciprocated(links: Links) -> tuple[np.ndarray, np.ndarray]:
    """The merged records whose reverse is a record too, and the position of that reverse."""
    numbered = links.matrix(np.arange(1, len(links.sources) + 1, dtype=np.int32))
    backward = numbered.T.tocsr().multiply(numbered.astype(bool)).data - 1
    # Reversal permutes these records, and they come in the order of the records that they mirror.
    return np.sort(backward), backward


def _share_weights(
    links: Links, forward: np.ndarray, backward: np.ndarray, options: ReadOptions
) -> Links:
    """Weigh the two directions of each pair so that their sum is the undirected weight."""
    if links.weights is None or not len(forward):
        return links
    rule = options.both_ways or ("mean" if links.direction == "ordered" else "sum")
    differs = links.weights[forward] != links.weights[backward]
    if links.direction == "ordered" and options.both_ways is None and differs.any():
        raise InputError(
            f"{links.locate(int(forward[differs.argmax()]))} has another weight than its reverse. "
            'To make them one undirected edge, set both_ways = "sum" or both_ways = "mean".'
        )
    weights = links.weights.copy()
    weights[forward] /= 2 if rule == "mean" else 1
    return replace(links, weights=weights)
