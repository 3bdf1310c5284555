"""A round of gradient play on the compiled driver, in three stages over spans of players.

`announce` draws who is present, `sense` sums over the round's links, and `respond` charges regret
and moves. A stage needs all of the one before it, and within a stage spans are independent.
"""

from typing import Any, NamedTuple

import numpy as np

from ...agents.compiled import Record, equation
from ...agents.draws import EXPLORATION, SENDERS, Key, derive
from ...agents.rules.turn import Turn, regret
from ...agents.steps import Schedule
from ...agents.vectors import dot, put, row
from .participation import Attendance

MEASURES = (
    "deviation",
    "squared_deviation",
    "regret",
    "max_regret",
    "average_regret",
    "attended_regret",
    "present",
)


class Setup(NamedTuple):
    """What stays fixed between events."""

    cost: Record
    region: Record
    rule: Record
    attendance: Attendance
    scale: np.ndarray
    learners: np.ndarray
    target: np.ndarray
    schedule: Schedule
    restarted: int
    averaging: bool
    averaged_from: int
    ceiling: float
    """A squared strategy this large means that the run has diverged."""
    form: tuple[float, ...]
    own_form: tuple[float, ...] | None
    """None if the game or the rule needs arrays, and cannot take `Vector`s."""


class State(NamedTuple):
    """What changes. Each array is by replica and then by player, or by player in one replica."""

    strategy: np.ndarray
    average: np.ndarray
    memory: np.ndarray
    updates: np.ndarray
    present: np.ndarray
    shown: np.ndarray
    """P_jj s_j: what the others can sense."""
    aggregate: np.ndarray
    regret: np.ndarray
    regret_sum: np.ndarray
    attended: np.ndarray
    attended_regret_sum: np.ndarray
    link_memory: np.ndarray


@equation
def announce(
    attendance: Attendance, form: Any, state: State, key: Key, first: int, last: int
) -> None:
    for i in range(np.uint64(first), np.uint64(last)):
        present = attendance.joins(key, np.int64(i), state.present[i])
        state.present[i] = present
        put(state.shown, i, row(state.strategy, i, form) * (1.0 if present else 0.0))


@equation
def sense(sampler: Record, form: Any, state: State, key: Key, part: int) -> None:
    links = derive(key, SENDERS)
    sampler.deliver(links, part, state.shown, state.aggregate, state.link_memory, form)


@equation
def respond(setup: Setup, state: State, key: Key, round: int, first: int, last: int) -> bool:
    """Equations (26) and (7). Returns whether all is still finite."""
    form, sound = setup.own_form, True
    step, decay, mover, exploration = timing(setup, key, round)
    for i in range(np.uint64(first), np.uint64(last)):
        cost, region = row(setup.cost, i, form), row(setup.region, i, form)
        s, z = row(state.strategy, i, form), setup.scale[i] * row(state.aggregate, i, form)
        put(state.aggregate, i, z)
        state.regret[i] = regret(cost, region, s, z)
        if moves(setup, state, mover, i):
            known = state.updates[i], cost, region, state.memory[i], exploration, np.int64(i), form
            s = row(setup.rule, i).update(Turn(s, z, step, decay, *known))
            put(state.strategy, i, s)
            state.updates[i] += 1
        sound &= is_sound(setup, s, state.regret[i])
    settle(setup, state, round, first, last)
    return sound


@equation
def timing(setup: Setup, key: Key, round: int) -> tuple[float, float, int, Key]:
    """What all turns of a round share: τ^k, τ^k / τ^0, whose clock rings, and a key to explore."""
    step = setup.schedule.size(round - setup.restarted)
    return (
        step,
        step / setup.schedule.size(0),
        setup.attendance.mover(key),
        derive(key, EXPLORATION),
    )


@equation
def moves(setup: Setup, state: State, mover: int, i: Any) -> Any:
    return (state.present[i] == 1) & setup.learners[i] & ((mover < 0) | (mover == np.int64(i)))


@equation
def is_sound(setup: Setup, s: Any, regret: Any) -> Any:
    return (dot(s, s) < setup.ceiling) & (regret < np.inf)


@equation
def settle(setup: Setup, state: State, round: int, first: int, last: int) -> None:
    """Add the round to the running sums."""
    for i in range(np.uint64(first), np.uint64(last)):
        state.regret_sum[i] += state.regret[i]
        state.attended_regret_sum[i] += state.regret[i] * state.present[i]
        state.attended[i] += state.present[i]
    if setup.averaging:
        form, share = setup.form, 1.0 / (round - setup.averaged_from + 1)
        for i in range(np.uint64(first), np.uint64(last)):
            average = row(state.average, i, form)
            put(state.average, i, average + share * (row(state.strategy, i, form) - average))


@equation
def tally(setup: Setup, state: State, first: int, last: int) -> tuple[float, ...]:
    """The sums, and last the maximum, that the measures are made from."""
    iterate = state.average if setup.averaging else state.strategy
    squares = now = ever = attended_regret = attended = present = worst = 0.0
    for i in range(np.uint64(first), np.uint64(last)):
        error = row(iterate, i, setup.form) - row(setup.target, i, setup.form)
        squares += dot(error, error) * setup.learners[i]
        now += state.regret[i]
        ever += state.regret_sum[i]
        attended_regret += state.attended_regret_sum[i]
        attended += state.attended[i]
        present += state.present[i] == 1
        worst = max(worst, state.regret[i])
    return squares, now, ever, attended_regret, attended, present, worst


@equation
def measures(tallies: Any, players: int, round: int) -> tuple[float, ...]:
    squares, now, ever, attended_regret, attended, present, worst = tallies
    average, when_present = ever / (players * max(round, 1)), attended_regret / max(attended, 1.0)
    return np.sqrt(squares), squares, now / players, worst, average, when_present, present


@equation
def play(
    setup: Setup,
    sampler: Record,
    states: State,
    keys: np.ndarray,
    replicas: tuple[int, int],
    start: int,
    stops: np.ndarray,
    out: np.ndarray,
) -> tuple[int, int]:
    """Take some replicas from round `start` to each stop, and measure there.

    Returns the earliest (round, replica) that diverged, or a round of -1.
    """
    players, failure = len(setup.scale), (-1, 0)
    for replica in range(replicas[0], replicas[1]):
        state, round, sound = row(states, replica), start, True
        for stop in range(len(stops)):
            while sound and round < stops[stop]:
                key = derive(keys[replica], round)
                announce(setup.attendance, setup.form, state, key, 0, players)
                for part in range(sampler.parts()):
                    sense(sampler, setup.form, state, key, part)
                sound = respond(setup, state, key, round, 0, players)
                round += 1
            put(out[replica], stop, measures(tally(setup, state, 0, players), players, round))
        if not sound and not 0 <= failure[0] <= round:
            failure = round, replica
    return failure
