"""Every link between agents, with its combination and inference weights."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from math import lcm
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from ...agents.errors import InputError
from .. import limits
from .membership import Edges, Members
from .weights import by_rule, left_stochastic, normalised

if TYPE_CHECKING:
    from .experiment import DiffusionExperiment


class Wiring:
    """The links in order of listener, among which is each agent's link to itself.

    `combination` and `inference` hold the weight that the listener gives on each link.
    """

    def __init__(
        self,
        experiment: "DiffusionExperiment",
        members: Members,
        wanted: np.ndarray,
        edits: Mapping[tuple[str, str], float],
    ) -> None:
        """`wanted` is the weights p_k for the Hastings rule, and `edits` what events have done."""
        self._experiment, self._members, self._wanted = experiment, members, wanted
        self.size = len(members.roster)
        self._matrices = dict(self._given_matrices())
        self.edges, self._added = self._edited(Edges.joined(list(self._planned())), edits)
        self.listeners, self.sources = self.edges[:2]
        self.starts = np.searchsorted(self.listeners, np.arange(self.size + 1))
        self.cross = members.team_of[self.listeners] != members.team_of[self.sources]
        self.combination, self.inference = np.zeros((2, len(self.sources)))
        for team in range(len(members.teams)):
            self._weigh(team)

    def matrix(self, weights: np.ndarray) -> Any:
        """A number for each link, as a K × K matrix with a row for each listener."""
        matrix = sparse.csr_array((weights, self.sources, self.starts), (self.size,) * 2, copy=True)
        matrix.eliminate_zeros()
        return matrix

    # Which links there are

    def _given_matrices(self) -> Iterator[tuple[tuple[int, str], np.ndarray]]:
        for number, team in enumerate(self._members.teams):
            size = len(self._members.span(number))
            for name, rows in (("combination", size), ("inference", self.size)):
                if isinstance(given := getattr(team, name), np.ndarray):
                    yield (
                        (number, name),
                        left_stochastic(f"teams.{number}.{name}", given, rows, size),
                    )

    def _planned(self) -> Iterator[Edges]:
        """A link that comes twice keeps the probability that it first comes with."""
        experiment, members, team_of = self._experiment, self._members, self._members.team_of
        own, everyone = members.edges, np.arange(self.size)
        yield Edges.of(everyone, everyone, 1.0, False)
        inside = team_of[own.listeners] == team_of[own.sources]
        ruled = ~self._has("combination")[team_of[own.listeners]]
        yield self._thinned(own.where(inside & ruled))
        from_network = experiment.network is not None and experiment.cross.links is None
        cross = own.where(~inside) if from_network else self._cross_links()
        yield self._thinned(cross.where(~self._has("inference")[team_of[cross.listeners]]))
        for (team, name), matrix in self._matrices.items():
            (sources, listeners), first = np.nonzero(matrix), members.span(team).start
            sources += first if name == "combination" else 0
            yield self._thinned(Edges.of(first + listeners, sources, 1.0, False))

    def _has(self, name: str) -> np.ndarray:
        return np.array([(t, name) in self._matrices for t in range(len(self._members.teams))])

    def _thinned(self, edges: Edges) -> Edges:
        """With the link probability of the team, or of the cross links."""
        teams = self._members.team_of[edges.listeners]
        within = np.array([team.link_probability for team in self._members.teams])[teams]
        inside = teams == self._members.team_of[edges.sources]
        factor = np.where(inside, within, self._experiment.cross.link_probability)
        return edges._replace(chances=edges.chances * factor)

    def _cross_links(self) -> Edges:
        cross, members = self._experiment.cross, self._members
        if cross.links is not None and self._has("inference").all():
            raise InputError("cross.links: the teams' inference matrices already give these links.")
        if isinstance(cross.links, list):
            ends = [[members.roster.position("cross.links", id) for id in p] for p in cross.links]
            for (u, v), pair in zip(ends, cross.links, strict=True):
                if members.team_of[u] == members.team_of[v]:
                    raise InputError(f'cross.links: "{pair[0]}" and "{pair[1]}" are teammates.')
            pairs = np.array(ends, int).reshape(-1, 2)
        else:
            spans = map(members.span, range(len(members.teams)))
            count = 1 if cross.links is None else cross.links
            pairs = np.concatenate([_paired(a, b, count) for a, b in combinations(spans, 2)])
        if not (cross.directed and isinstance(cross.links, list)):
            pairs = np.concatenate([pairs, pairs[:, ::-1]])
        return Edges.of(pairs[:, 0], pairs[:, 1], 1.0, cross.directed)

    def _edited(
        self, edges: Edges, edits: Mapping[tuple[str, str], float]
    ) -> tuple[Edges, np.ndarray]:
        """The links that events leave, in order, and which of them an event added."""
        changes, position = {}, self._members.roster.position
        for ends, weight in edits.items():
            u, v = (position("links", id) for id in ends)
            one_way = edges.directed[(edges.listeners == u) & (edges.sources == v)].any()
            changes |= dict.fromkeys([(u, v)] if one_way else [(u, v), (v, u)], float(weight != 0))
        changes = {ends: chance for ends, chance in changes.items() if ends[0] != ends[1]}
        ends = np.array(list(changes), int).reshape(-1, 2)
        edges = Edges.joined([Edges.of(*ends.T, list(changes.values()), False), edges])
        _, first = np.unique(edges.listeners * self.size + edges.sources, return_index=True)
        first = first[edges.chances[first] > 0]
        return edges.where(first), first < len(changes)

    # Their weights

    def _weigh(self, number: int) -> None:
        team, span = self._members.teams[number], self._members.span(number)
        links = slice(self.starts[span.start], self.starts[span.stop])
        listeners, cross = self.listeners[links] - span.start, self.cross[links]
        combination = self._weights(number, "combination", links, ~self.cross)
        if team.inference is None:
            rivals = np.bincount(listeners, cross)[listeners]
            share = self._experiment.cross.weight * (rivals > 0)
            inference = np.where(cross, share / np.maximum(rivals, 1), (1 - share) * combination)
        else:
            inference = self._weights(number, "inference", links, np.ones_like(self.cross))
        self.combination[links], self.inference[links] = combination, inference

    def _weights(self, number: int, name: str, links: slice, usable: np.ndarray) -> np.ndarray:
        """One team's weights on its `links`, of which only the `usable` ones get any."""
        team, first = self._members.teams[number], self._members.span(number).start
        if (matrix := self._matrices.get((number, name))) is None:
            rule = getattr(team, name) or ("hastings" if team.weights is not None else None)
            graph = self.listeners, self.sources, usable
            return by_rule(f"teams.{number}.{name}", rule, *graph, links, self._wanted)
        listeners, sources, usable = self.listeners[links], self.sources[links], usable[links]
        rows = np.where(usable, sources - first * (name == "combination"), 0)
        weights = matrix[rows, listeners - first]
        fair_share = 1 / np.bincount(listeners, usable)[listeners]
        weights = np.where(self._added[links] & (weights == 0), fair_share, weights)
        return normalised(weights * usable, listeners, sources)


def _paired(first: range, second: range, count: int) -> np.ndarray:
    """So many different pairs, spread as evenly as they can be over the members of two teams."""
    if count > (most := len(first) * len(second)):
        raise InputError(
            f"cross.links: teams of {len(first)} and {len(second)} can have at most {most}."
        )
    limits.require_memory("The cross links", 400 * count)
    index = np.arange(count)
    shifted = index + index // lcm(len(first), len(second))
    return np.column_stack([first.start + index % len(first), second.start + shifted % len(second)])
