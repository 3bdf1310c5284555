"""The whole report on a gradient-play experiment."""

from typing import Any

import numpy as np

from ...gradient_play.experiment import PlayExperiment
from ...gradient_play.world import World
from ...running.threads import one_thread
from ..findings import plain
from . import scope, stage
from .bounds import Bounds
from .moments import Moments, why_no_moments
from .policy import Policy, require_budget, why_no_policy
from .verdicts import verdicts

_EFFORT = 2.0
_MOST_FOR_MOMENTS = 600


@one_thread()
def report(experiment: PlayExperiment, budget: float = 1.0) -> dict[str, Any]:
    """Ready for JSON. What does not apply is None, and a result or a note says why."""
    require_budget(budget)
    world, last = experiment.world(), scope.horizon(experiment)
    _ = world.rule  # which refuses a rule that does not fit the game
    equilibrium, bounds = world.equilibrium, Bounds(world)
    notes = [*world.population.notes, equilibrium.note]
    if last < experiment.rounds:
        notes.append(
            f"An event changes the game after round {last:,}. All of this is about the game "
            "before it, and none of it applies afterwards."
        )
    regrets = stage.affordable_regrets(world)
    gaps = [] if regrets is None else [stage.nash_gap(bounds, regrets)]
    gaps = sorted(gaps + stage.gaps_at_other_sizes(world), key=lambda row: row["players"])
    return plain(
        {
            "model": experiment.model,
            "players": world.roster.ids,
            "equilibrium": equilibrium.strategies,
            "residual": equilibrium.residual,
            "equilibrium_error": equilibrium.error,
            "uniqueness": equilibrium.uniqueness,
            "assumptions": verdicts(bounds),
            "constants": bounds.constants,
            "results": _results(bounds, last),
            "predictions": _predictions(world, last, notes),
            "regret_floor": _floor(world, regrets),
            "nash_gap": gaps,
            **_policy(world, budget, notes),
            "notes": [note for note in notes if note],
        }
    )


def _results(bounds: Bounds, last: int) -> list[dict[str, Any]]:
    """Each result, with its bound at the last round where it has one."""
    known, chance, at = bounds.constants, f"{1 - bounds.delta:.0%}", f"at round {last:,}"
    rate = bounds.why_no_rate
    if not rate and last <= known["K"]:
        rate = f"It holds only after round K = {known['K']:,}."
    corollary = rate
    if not rate:
        _, offset, exponent = bounds.world.schedule
        if offset or not np.isclose(known["B"] * known["C2"], 2**exponent, rtol=1e-6):
            corollary = 'It needs the steps 2^α/(C₂ k^α): steps.kind = "corollary".'
    unbounded = bounds.why_no_envelope if bounds.envelope.strategy == np.inf else ""
    distance, on_paths = f"E‖s − s̄‖ {at} is at most this.", bounds.why_no_path_rate
    rows = [
        ("Proposition 3.3", bounds.why_no_noise, bounds.noise(),
         "The noise w has mean 0, and E‖w‖² is at most this."),
        ("Theorem 4.2", bounds.why_no_convergence, None,
         "Play converges to the equilibrium almost surely."),
        ("Theorem 4.4 (1)", on_paths, None if on_paths else bounds.world.schedule.exponent - 0.5,
         "‖s − s̄‖ falls almost surely as 1/k^r, for any r below this."),
        ("Theorem 4.4 (2)", rate, bounds.distance(last), distance),
        ("Corollary 4.5", corollary, bounds.distance(last), distance),
        ("Lemma 4.6", unbounded, bounds.aggregate(),
         f"An aggregate strays further than this with probability at most {bounds.delta:g}/(2N)."),
        ("Proposition 4.7", bounds.why_no_gap, bounds.nash_gap(),
         f"In {chance} of rounds or more, no player at the equilibrium can gain more than this."),
        ("Theorem 4.8 (1)", on_paths, bounds.nash_gap(),
         f"In {chance} of rounds or more, regret is at most C₄‖s − s̄‖ plus this."),
        ("Theorem 4.8 (2)", rate, bounds.regret(last),
         f"A player's expected regret {at} is at most this."),
        ("Corollary 4.9 (1)", on_paths, bounds.mean_gap(),
         "On every run, time-averaged regret is in the end at most this."),
        ("Corollary 4.9 (2)", rate, bounds.average_regret(last),
         f"A player's expected time-averaged regret {at} is at most this."),
    ]  # fmt: skip
    usable = "estimated only" if bounds.envelope.estimated else "applies"
    return [
        {
            "name": name,
            "verdict": "does not apply" if reason else usable,
            "value": None if reason else value,
            "detail": reason or statement,
        }
        for name, reason, value, statement in rows
    ]


def _predictions(world: World, last: int, notes: list[str]) -> dict[str, Any] | None:
    if reason := why_no_moments(world, _MOST_FOR_MOMENTS):
        notes.append(f"There is no exact curve or asymptotic covariance. {reason}")
        return None
    moments = Moments(world)
    _, offset, exponent = world.schedule
    most = moments.affordable(_EFFORT)
    if exponent and last > most:  # only a constant step can settle sooner
        notes.append(f"The exact curve is followed for at most {most:,} rounds at this size.")
        most = 0
    path = moments.path(min(last, most))
    reached, limit = len(path.regret) - 1, moments.scaled_limit()
    if most and reached < last and not path.settled:
        reason = path.stopped or "It would take too long to follow further."
        notes.append(f"The exact curve ends at round {reached:,}. {reason}")
    if np.isnan(limit):
        notes.append(
            "There is no asymptotic covariance: with these steps, the slowest error does not die "
            "away as fast as the noise."
        )
    return {
        "round": last,
        "squared_deviation": path.at("squared_deviation", last),
        "regret": path.at("regret", last),
        "covariance_trace": limit,
        "asymptotic_squared_deviation": limit / (last + offset) ** exponent,
    }


def _floor(world: World, regrets: np.ndarray | None) -> dict[str, Any] | None:
    if floor := stage.regret_floor(world):
        return floor._asdict() | {"method": "formula"}
    if regrets is None:
        return None
    error = regrets.mean(axis=1).std(ddof=1) / np.sqrt(len(regrets))
    floor = stage.Floor.of(world, regrets.mean(axis=0))
    return floor._asdict() | {"method": "sampled", "standard_error": error}


def _policy(world: World, budget: float, notes: list[str]) -> dict[str, Any]:
    if reason := why_no_policy(world):
        notes.append(reason)
        return {"intercentrality": None, "policy": None}
    policy = Policy(world)
    found = {"intercentrality": policy.intercentrality, "policy": policy.summary(budget)}
    notes += policy.notes
    return found
