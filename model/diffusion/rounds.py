"""A round of Algorithm 1 on the compiled driver, in three stages over spans of agents.

`draw` makes the round's noise and attendance. Two halves of `exchange` follow, of which one adapts
and one combines. A stage needs all of the one before it, and within a stage spans are independent.
"""

from typing import Any, NamedTuple

import numpy as np

from ...agents.compiled import Record, equation
from ...agents.draws import BLOCK, SAMPLES, SENDERS, Key, derive, fill_normals
from ...agents.vectors import choose, padded, put, row, total
from ..gradient_play.participation import Attendance
from ..networks.firing import link_draw

MEASURES = ("deviation", "squared_deviation", "fourth_moment", "mean_error", "present")


class Links(NamedTuple):
    """The links in order of listener, as `Wiring` has them."""

    starts: np.ndarray
    sources: np.ndarray
    combination: np.ndarray
    inference: np.ndarray
    thresholds: np.ndarray
    directed: np.ndarray


class Setup(NamedTuple):
    """What stays fixed between events."""

    risk: Record
    links: Links
    attendance: Attendance
    reliable: bool
    team_of: np.ndarray
    blocks: np.ndarray
    """For each team, 1 in the components of its own action."""
    steps: np.ndarray
    weights: np.ndarray
    learners: np.ndarray
    target: np.ndarray
    """z*, as one row."""
    combine_first: bool
    centralised: bool
    ceiling: float
    """Squared actions this large mean that the run has diverged."""
    form: tuple[float, ...]


class State(NamedTuple):
    """What changes. Each array is by replica and then by agent, or by agent in one replica."""

    views: np.ndarray
    """Each agent's copy of z. Like every vector here, it is `padded`."""
    present: np.ndarray


class Work(NamedTuple):
    """What lives for one round."""

    noise: np.ndarray
    normals: np.ndarray
    """The same numbers, with a row for each agent."""
    draft: np.ndarray
    inferred: np.ndarray
    combination: np.ndarray
    inference: np.ndarray

    @classmethod
    def of(cls, setup: Setup, draws: int) -> "Work":
        agents, links = len(setup.steps), setup.links
        noise = padded(np.zeros(agents * draws + BLOCK))
        views = padded(np.zeros((2, agents, len(setup.form))))
        weights = [w if setup.reliable else w.copy() for w in (links.combination, links.inference)]
        return cls(noise, noise[: agents * draws].reshape(agents, draws), *views, *weights)


@equation
def draw(setup: Setup, state: State, work: Work, key: Key, first: int, last: int) -> None:
    width = work.normals.shape[1]
    fill_normals(derive(key, SAMPLES), work.noise, first * width, last * width)
    for k in range(first, last):
        state.present[np.uint64(k)] = setup.reliable or setup.attendance.joins(key, k, 0)


@equation
def reweigh(links: Links, present: np.ndarray, work: Work, key: Key, first: int, last: int) -> None:
    """The round's weights, renormalised over the neighbours present on a link that is up."""
    key = derive(key, SENDERS)
    for k in range(first, last):
        combining = inferring = 0.0
        for link in range(links.starts[k], links.starts[k + 1]):
            other = links.sources[link]
            up = link_draw(key, k, other, links.directed[link]) > links.thresholds[link]
            heard = 1.0 if other == k else 1.0 * (up & (present[k] & present[other] == 1))
            work.combination[link] = heard * links.combination[link]
            work.inference[link] = heard * links.inference[link]
            combining += work.combination[link]
            inferring += work.inference[link]
        for link in range(links.starts[k], links.starts[k + 1]):
            alone = 1.0 * (links.sources[link] == k)
            work.combination[link] = work.combination[link] / combining if combining else alone
            work.inference[link] = work.inference[link] / inferring if inferring else alone


@equation
def average(links: Links, weights: np.ndarray, views: np.ndarray, k: int, form: Any) -> Any:
    """Σ_l a_lk z_l, as in equations (3) and (4)."""
    first, last = links.starts[k], links.starts[k + np.uint64(1)]
    result = weights[first] * row(views, links.sources[first], form)
    for link in range(first + np.uint64(1), last):
        result = result + weights[link] * row(views, links.sources[link], form)
    return result


@equation
def exchange(
    setup: Setup, state: State, work: Work, key: Key, half: int, first: int, last: int
) -> bool:
    """The first half leaves its result in the draft, and the second brings it home.

    Inference reads the views in the first half, while they still hold the previous round.
    Returns whether all is still finite.
    """
    links, form = setup.links, setup.form
    source, result = (work.draft, state.views) if half else (state.views, work.draft)
    if half == 0 and not setup.reliable:
        reweigh(links, state.present, work, key, first, last)
    squares = 0.0 * row(setup.blocks, 0, form)
    for k in range(np.uint64(first), np.uint64(last)):
        action = view = row(source, k, form)
        if half != setup.combine_first:
            action = average(links, work.combination, source, k, form)
        elif state.present[k]:
            action = view - setup.steps[k] * setup.risk.sample(source, work.normals, k, form)
        if half:
            view = row(work.inferred, k, form)
        else:
            put(work.inferred, k, average(links, work.inference, source, k, form))
        view = choose(row(setup.blocks, setup.team_of[k], form), action, view)
        put(result, k, view)
        squares = squares + view * view
    if half and setup.centralised:
        pool(setup, work.draft, state.views, first, last)
    return total(squares) < setup.ceiling * (last - first)


@equation
def pool(setup: Setup, adapted: np.ndarray, views: np.ndarray, first: int, last: int) -> None:
    """The centralised baseline: everyone learns every team's weighted mean action at once."""
    form = setup.form
    pooled = zero = 0.0 * row(setup.blocks, 0, form)
    for k in range(len(adapted)):
        own = row(setup.blocks, setup.team_of[k], form)
        pooled = pooled + choose(own, setup.weights[k] * row(adapted, k, form), zero)
    for k in range(first, last):
        if setup.learners[k]:
            put(views, k, pooled)


@equation
def measure(setup: Setup, state: State, out: np.ndarray, errors: np.ndarray) -> None:
    """Fill `out` with the measures, and add z̃ of equation (19a) to `errors` if it has rows."""
    form, agents = setup.form, len(state.views)
    squares, present = 0.0 * row(setup.blocks, 0, form), 0
    for k in range(agents):
        error = row(setup.target, 0, form) - row(state.views, k, form)
        error = error * (1.0 * setup.learners[k])
        squares, present = squares + error * error, present + state.present[k]
        if len(errors):
            put(errors, k, row(errors, k, form) + error)
    square = total(squares)
    out[0] = out[3] = np.sqrt(square)
    out[1], out[2], out[4] = square, square * square, present


@equation
def play(
    setup: Setup,
    work: Work,
    states: State,
    keys: np.ndarray,
    replicas: tuple[int, int],
    start: int,
    stops: np.ndarray,
    out: np.ndarray,
    errors: np.ndarray,
) -> tuple[int, int]:
    """Take some replicas from round `start` to each stop, measure there, and sum their errors.

    Returns the earliest (round, replica) that diverged, or a round of -1.
    """
    agents, failure = len(setup.steps), (-1, 0)
    for replica in range(replicas[0], replicas[1]):
        state, round, sound = row(states, replica), start, True
        for stop in range(len(stops)):
            while sound and round < stops[stop]:
                key = derive(keys[replica], round)
                draw(setup, state, work, key, 0, agents)
                for half in range(2):
                    sound = exchange(setup, state, work, key, half, 0, agents)
                round += 1
            measure(setup, state, out[replica, stop], errors[stop])
        if not sound and not 0 <= failure[0] <= round:
            failure = round, replica
    return failure
