"""The theory's answers, in the forms that a report, a figure and a study take."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ...experiments.events import next_round
from ...running.threads import one_thread
from ..findings import Assumption, Curve
from . import graphs, sizes
from .conditions import Conditions
from .learning import learning_curve
from .performance import Performance
from .stability import largest_stable_step

if TYPE_CHECKING:
    from ...diffusion.experiment import DiffusionExperiment


def report(experiment: "DiffusionExperiment") -> dict[str, Any]:
    """Everything, ready for JSON. A result that does not apply is None, and `notes` says why."""
    world = experiment.world()
    conditions, performance = Conditions(world), Performance(world)
    notes = []
    if (event := _first_event(experiment)) is not None:
        notes.append(
            f"These results are for the settings before any event. From round {event:,} on, the "
            "learning curve does not apply, nor does anything else that the event changes."
        )
    with one_thread():
        return {
            "model": experiment.model,
            "algorithm": experiment.algorithm,
            "teams": list(world.team_names),
            "agents": [str(label) for label in world.roster.labels],
            "equilibrium": None if world.equilibrium is None else world.equilibrium.tolist(),
            "perron": world.perron.tolist(),
            "weights": world.weights.tolist(),
            "assumptions": [assumption._asdict() for assumption in conditions.all()],
            "condition_7": conditions.condition_7(),
            "lag": graphs.lags(world),
            **_stability(performance),
            **_errors(performance),
            "notes": notes + performance.notes(),
        }


def assumptions(experiment: "DiffusionExperiment") -> list[Assumption]:
    with one_thread():
        return Conditions(experiment.world()).all()


def curves(experiment: "DiffusionExperiment", rounds: np.ndarray) -> list[Curve]:
    """The exact learning curves and Theorem 2's level, up to the first event."""
    event, rounds = _first_event(experiment), np.asarray(rounds, np.int64)
    if event == 0:
        return []
    before = rounds <= (np.inf if event is None else event)
    performance, found = Performance(experiment.world(), sizes.QUICK_STEADY), []

    def add(measure: str, label: str, kind: Any, values: Any) -> None:
        padded = np.full(len(rounds), np.nan)
        padded[before] = values
        if np.any(padded > 1e-26):  # anything less is the rounding of a zero
            found.append(Curve(measure, label, kind, padded))

    with one_thread():
        moments, exact, squares = performance.moments, performance.exact, performance.squares
        if moments and performance.world.affine and performance.size <= sizes.QUICK_SEARCH:
            curve = learning_curve(moments.recursion, rounds[before], exact)
            add("squared_deviation", "exact", "exact", curve.squared_deviation)
            add("fourth_moment", "Gaussian approximation", "exact", curve.fourth_moment)
            add("mean_error", "exact", "exact", curve.mean_error)
        elif exact:
            add("squared_deviation", "exact steady state", "exact", exact.squares.sum())
            add("fourth_moment", "Gaussian approximation", "limit", exact.fourth_moment)
            add("mean_error", "exact steady state", "exact", np.linalg.norm(exact.mean))
        elif near := performance.small_step:
            add("fourth_moment", "Gaussian approximation", "limit", near.fourth_moment)
    if (level := squares["small_step"]) is not None:
        add("squared_deviation", "Theorem 2", "limit", level.sum())
    elif (level := squares["leading_order"]) is not None:
        add("squared_deviation", "if teammates agreed at once", "limit", level.sum())
    return found


def predictions(world: Any) -> dict[str, float]:
    """Steady values by the finest result that applies, and the largest stable step."""
    if _first_event(world.experiment) is not None:
        return {}
    performance, found = Performance(world, sizes.QUICK_STEADY), {}
    with one_thread():
        # It has a name of its own, since a network that mixes slowly may be far above it.
        if (rough := performance.squares["leading_order"]) is not None:
            found["leading_order"] = float(rough.sum())
        if steady := performance.exact or performance.small_step:
            found["squared_deviation"] = float(steady.squares.sum())
            found["fourth_moment"] = steady.fourth_moment
        if performance.exact:
            found["mean_error"] = float(np.linalg.norm(performance.exact.mean))
    if performance.moments and performance.size <= sizes.SEARCH:
        found["largest_stable_step"] = largest_stable_step(performance.world)
    return found


def _first_event(experiment: "DiffusionExperiment") -> int | None:
    first = next_round(experiment.events, 0)
    return first if first is not None and first < experiment.rounds else None


def _stability(performance: Performance) -> dict[str, Any]:
    moments = performance.moments
    searched = moments if performance.size <= sizes.SEARCH else None
    return {
        "stable": performance.stable,
        "step": float(performance.world.team_steps.max()),
        "largest_stable_step": searched and largest_stable_step(performance.world),
        "spectral_radius": moments and moments.lyapunov.radius,
        "rate": searched.rate() if searched and searched.stable else None,
    }


def _errors(performance: Performance) -> dict[str, Any]:
    """The network's error counts every stored copy. An agent's counts its own action alone."""
    world, exact = performance.world, performance.exact
    found: dict[str, Any] = {
        key: dict.fromkeys(performance.squares) for key in ("msd", "team_msd", "agent_msd")
    }
    for name, squares in performance.squares.items():
        if squares is not None:
            agents = np.sum(squares * world.own, axis=1)
            teams = np.bincount(world.team_of, agents) / np.bincount(world.team_of)
            found["msd"][name] = float(squares.sum())
            found["team_msd"][name], found["agent_msd"][name] = teams.tolist(), agents.tolist()
    steady = exact or performance.small_step
    return found | {
        "mean_error": exact and float(np.linalg.norm(exact.mean)),
        "fourth_moment": steady and steady.fourth_moment,
    }
