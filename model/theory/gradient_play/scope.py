"""The ways in which an experiment can leave the paper's model. Each gives a sentence, or none."""

from ....agents.errors import InputError
from ....agents.rules.gradient import Gradient
from ....agents.steps import Schedule
from ...experiments.events import next_round
from ...experiments.experiment import Experiment
from ...gradient_play.participation import Independent, PoissonClocks
from ...gradient_play.world import World


def horizon(experiment: Experiment) -> int:
    """The last round before an event changes the game."""
    first = next_round(experiment.events, 0)
    return experiment.rounds if first is None else min(first, experiment.rounds)


def absentees(world: World) -> str:
    return "" if world.learners.all() else "Some players never attend."


def memory(world: World) -> str:
    """Why rounds are not independent draws in which all who are present move."""
    participation = world.experiment.participation
    if isinstance(participation, PoissonClocks):
        return "Players move one at a time, on Poisson clocks."
    if not isinstance(participation, Independent):
        return f"Attendance is {participation.kind.title()}, so rounds are not independent."
    if world.experiment.network.mean_outage:
        return "Links fail in bursts, so rounds are not independent."
    return absentees(world)


def other_dynamics(world: World) -> str:
    """Why what is measured does not follow equation (7)."""
    rule = world.experiment.rule
    if others := [member.kind for member in rule.members() if type(member) is not Gradient]:
        return f'Players learn by the rule "{others[0]}", and not by gradient play.'
    if rule.average:
        return "Deviation is measured at the average of the iterates."
    if not horizon(world.experiment):
        return "An event changes the game before the first round."
    return memory(world) or ("" if schedule(world) else "The step sizes are undefined.")


def schedule(world: World) -> Schedule | None:
    """None if the steps need a μ that the game lacks, which stops a run but not its theory."""
    try:
        return world.schedule
    except InputError:
        return None
