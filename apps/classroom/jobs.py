"""What a worker process does for a visitor."""

import io
import pickle
import time
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...agents.errors import DivergenceError, InputError
from ...model.experiments.events import Situation
from ...model.experiments.experiment import Experiment
from ...model.sources import Source
from ...model.theory import analysis
from ...model.theory.findings import Assumption, Curve
from . import limits
from .run import Run, build

if TYPE_CHECKING:
    from ...model.running.results import Result


def rehearse(experiment: Experiment, timed: bool = False) -> None:
    """Leave on disk every kernel that a run and its events need. If `timed`, refuse a slow run."""
    plain = experiment.updated({"events": []})
    run = Run(build(plain))
    for event in sorted(experiment.events, key=lambda event: event.round):
        run.apply({k: v for k, v in event.given().items() if k not in ("every", "until")})
        run.look()
    if not timed:
        return
    began = time.process_time()
    run = Run(build(plain))
    built = time.process_time()
    try:
        run.play(3)
    except DivergenceError:
        return  # the visitor should see that happen
    if (
        built - began > limits.BUILD_SECONDS
        or time.process_time() - built > 3 * limits.ROUND_SECONDS
    ):
        raise InputError("That is too slow for a shared page. Try fewer players or a simpler cost.")


def inspect_upload(source: Source, options: dict[str, Any]) -> str:
    """Read an upload within a visitor's limits, and say what it holds."""
    from ...model.files import read_network
    from ...model.limits import require

    loaded = read_network(source, size_limit=limits.UPLOAD_BYTES, **options)
    require("The number of players in an upload", len(loaded.ids), limits.UPLOAD_PLAYERS)
    require("The number of links in an upload", loaded.weights.nnz, limits.LINKS)
    return f"{source.name}: {loaded.describe()}."


class Findings(NamedTuple):
    assumptions: list[Assumption]
    rounds: np.ndarray
    curves: list[Curve]
    notes: list[str]


def study(experiment: Experiment, horizon: int) -> Findings:
    """What theory says of a run of up to `horizon` rounds with no event."""
    return _study(pickle.dumps(experiment.updated({"events": [], "rounds": horizon})))


@lru_cache(maxsize=32)  # a class opens the same lesson
def _study(pickled: bytes) -> Findings:
    experiment = pickle.loads(pickled)
    rounds = np.unique(np.append(0, np.geomspace(1, experiment.rounds, 300).round())).astype(int)
    curves = analysis.curves(experiment, rounds)
    return Findings(analysis.assumptions(experiment), rounds, curves, _caveats(experiment))


def _caveats(experiment: Any) -> list[str]:
    """Why the charts lack an equilibrium or a prediction, if they do."""
    from ...model.theory.diffusion.performance import Performance
    from ...model.theory.gradient_play.moments import why_no_moments

    world = experiment.world()
    if experiment.model == "gradient-play":
        reason = why_no_moments(world, limits.PLAYERS)
        notes = [world.equilibrium.note, reason and f"There is no expected curve. {reason}"]
    else:
        notes = [*experiment.engine().notes(), Performance(world).obstacle]
    return [note for note in notes if note]


def advise(situation: Situation, budget: float) -> dict[str, Any]:
    """The answers to the policy questions, with players who have left or are held as they are."""
    from ...model.gradient_play.world import World
    from ...model.theory.gradient_play.policy import Policy

    policy = Policy(World(situation))
    answers = policy.summary(budget) | {"intercentrality": policy.intercentrality}
    return answers | {"notes": policy.notes}


def draw_figure(result: "Result", title: str) -> bytes:
    from ..figures.series import draw_result

    draw_result(result, image := io.BytesIO(), title)
    return image.getvalue()
