"""Who is in which team, and the links that the teams' graphs or the one network allow."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...agents.errors import InputError
from ...agents.roster import Roster
from ..experiments.inputs import PlayerTable
from ..networks.generated import Ring
from ..networks.network import Network, Population, numbered

if TYPE_CHECKING:
    from .experiment import DiffusionExperiment, TeamSettings

type Teams = list[TeamSettings]

_USUAL_SIZE = 3


class Edges(NamedTuple):
    """Agent `listeners[e]` hears `sources[e]` with the probability `chances[e]`."""

    listeners: np.ndarray
    sources: np.ndarray
    chances: np.ndarray
    directed: np.ndarray
    """Whether it is up or down independently of its reverse."""

    @classmethod
    def of(cls, listeners: object, sources: object, chances: object, directed: object) -> "Edges":
        columns = zip((listeners, sources, chances, directed), (int, int, float, bool), strict=True)
        return cls(*np.broadcast_arrays(*(np.array(c, kind, ndmin=1) for c, kind in columns)))

    @classmethod
    def joined(cls, parts: Sequence["Edges"]) -> "Edges":
        return cls(*map(np.concatenate, zip(cls.of([], [], [], []), *parts, strict=True)))

    def where(self, chosen: np.ndarray) -> "Edges":
        return Edges(*(column[chosen] for column in self))


@dataclass(frozen=True, eq=False)
class Members:
    """The agents, numbered team by team."""

    roster: Roster
    names: list[str]
    teams: Teams
    team_of: np.ndarray
    edges: Edges
    notes: tuple[str, ...]

    def span(self, team: int) -> range:
        return range(*np.searchsorted(self.team_of, [team, team + 1]))


def gather(experiment: "DiffusionExperiment") -> Members:
    seed, table, teams = experiment.seed or 0, experiment.players, experiment.teams
    if experiment.network is not None:
        return _from_network(experiment, _populated(experiment.network, "network", seed, table))
    roster, names, sizes = None, _names(teams), [_stated_size(team) for team in teams]
    if experiment.membership:
        roster = numbered(None, table)
        teams, names, team_of = _by_column(teams, roster.read("membership", experiment.membership))
        roster, sizes = _in_team_order(roster, teams, team_of), np.bincount(team_of).tolist()
    graphs = [_team_graph(t, teams[t], size, seed) for t, size in enumerate(sizes)]
    sizes = [len(graph.ids) for graph in graphs]
    roster = roster or (numbered(sum(sizes), table) if table else Roster(_ids(graphs, names)))
    edges = [_edges(g, _places(g, roster, sum(sizes[:t]))) for t, g in enumerate(graphs)]
    notes = tuple(f"Team {names[t]}: {note}" for t, g in enumerate(graphs) for note in g.notes)
    team_of = np.repeat(np.arange(len(teams)), sizes)
    return Members(roster, names, teams, team_of, Edges.joined(edges), notes)


def _from_network(experiment: "DiffusionExperiment", whole: Population) -> Members:
    teams, roster = experiment.teams, whole.roster(experiment.players)
    sizes = [team.size or 0 for team in teams]
    if any(team.graph is not None for team in teams):
        raise InputError("teams.graph: [network] already gives every link. Keep one of the two.")
    if experiment.membership:
        teams, names, team_of = _by_column(teams, roster.read("membership", experiment.membership))
    elif all(sizes) and sum(sizes) == len(roster):
        names, team_of = _names(teams), np.repeat(np.arange(len(teams)), sizes)
    elif whole.groups is not None:
        teams, team_of = _one_each(teams, whole.groups.max() + 1), whole.groups
        names = _names(teams)
    else:
        raise InputError(
            f"membership: name the column that gives the team of each of the {len(roster)} agents, "
            "or give the teams sizes that add up to that."
        )
    edges = _edges(whole, np.argsort(np.argsort(team_of, kind="stable")))
    roster = _in_team_order(roster, teams, team_of)
    return Members(roster, names, teams, np.sort(team_of), edges, whole.notes)


def _by_column(teams: Teams, column: np.ndarray) -> tuple[Teams, list[str], np.ndarray]:
    """The teams, their names and each agent's team, from a column of names."""
    found, team_of = np.unique(column, return_inverse=True)
    names = [f"{name:g}" if isinstance(name, float) else str(name) for name in found.tolist()]
    if not any(team.name for team in teams):
        return _one_each(teams, len(names)), names, team_of
    if sorted(stated := _names(teams)) != sorted(names):
        raise InputError(f"teams.name: they must be {', '.join(names[:20])}, one team each.")
    return teams, stated, np.array([stated.index(name) for name in names])[team_of]


def _one_each(teams: Teams, count: int) -> Teams:
    """Teams that are all alike stand for any number."""
    if len(teams) == count:
        return teams
    if count < 2 or len({repr(team) for team in teams}) > 1:
        raise InputError(
            f"teams: the experiment describes {len(teams)}, and the agents fall into {count}. "
            "Make them agree."
        )
    return teams[:1] * count


def _in_team_order(roster: Roster, teams: Teams, team_of: np.ndarray) -> Roster:
    for number, size in enumerate(np.bincount(team_of)):
        if (stated := teams[number].size) not in (None, size):
            raise InputError(
                f"teams.{number}.size: it is {stated}, and the team has {size} agents."
            )
    return replace(roster, ids=[roster.ids[row] for row in np.argsort(team_of, kind="stable")])


def _names(teams: Teams) -> list[str]:
    letters = (ascii_uppercase[t % 26] * (t // 26 + 1) for t in range(len(teams)))
    names = [team.name or letter for team, letter in zip(teams, letters, strict=True)]
    if len(set(names)) < len(names):
        raise InputError("teams.name: each team needs its own.")
    return names


def _stated_size(team: "TeamSettings") -> int | None:
    shown = (team.combination, team.inference, team.weights)
    sizes = (given.shape[-1] for given in shown if isinstance(given, np.ndarray) and given.ndim)
    return team.size or next(sizes, None)


def _team_graph(number: int, team: "TeamSettings", size: int | None, seed: int) -> Population:
    graph, key = team.graph or Ring(), f"teams.{number}.graph"
    if getattr(graph, "players", 0) is None and getattr(graph, "sizes", None) is None:
        graph = graph.model_copy(update={"players": size or _USUAL_SIZE})
    population = _populated(graph, key, seed + number * 2**63, None)
    if size not in (None, len(population.ids)):
        raise InputError(f"{key}: it has {len(population.ids)} agents, and the team has {size}.")
    return population


def _populated(graph: Network, key: str, seed: int, table: PlayerTable | None) -> Population:
    if graph.mean_outage is not None or graph.random_weights:
        raise InputError(f"{key}: mean_outage and random weights belong to gradient play.")
    try:
        return graph.populate(seed, table)
    except InputError as error:
        raise InputError(str(error).replace("network", key, 1)) from None


def _is_numbered(graph: Population) -> bool:
    return all(str(id) == str(place) for place, id in enumerate(graph.ids))


def _ids(graphs: list[Population], names: list[str]) -> Sequence[Hashable]:
    """The graphs' own ids if no two clash. Otherwise 0, 1, 2, ... run on, or get a team's name."""
    ids = [id for graph in graphs for id in graph.ids]
    if len(set(map(str, ids))) == len(ids):
        return ids
    if all(map(_is_numbered, graphs)):
        return range(len(ids))
    return [f"{name}.{id}" for graph, name in zip(graphs, names, strict=True) for id in graph.ids]


def _places(graph: Population, roster: Roster, first: int) -> np.ndarray:
    """The rows of a team graph's nodes: by id if a player table names them, and else in order."""
    rows = range(first, first + len(graph.ids))
    labels = {roster.labels[row]: row for row in rows}
    if labels.keys() == set(map(str, graph.ids)) and not isinstance(graph.ids, range):
        return np.array([labels[str(id)] for id in graph.ids])
    if roster.column is not None and not _is_numbered(graph):
        stray = next(id for id in graph.ids if str(id) not in labels)
        raise InputError(f'teams.graph: the player table does not put "{stray}" in that team.')
    return np.array(rows)


def _edges(graph: Population, places: np.ndarray) -> Edges:
    chances = graph.law.listed.matrix(1, 0).tocoo()
    return Edges.of(places[chances.row], places[chances.col], chances.data, graph.law.directed)
