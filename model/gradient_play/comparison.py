"""Learning rules side by side. One seed gives them the same networks and the same attendance."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ...agents.errors import InputError
from ..experiments.experiment import Experiment
from ..running.results import Result
from .experiment import PlayExperiment

if TYPE_CHECKING:
    import pandas as pd


def rule_variants(experiment: Experiment, kinds: Sequence[str]) -> dict[str, Experiment]:
    """The experiment under each kind of rule. With no kinds, under each that applies."""
    if not isinstance(experiment, PlayExperiment):
        raise InputError("model: learning rules belong to gradient play. Use `sweep` for teams.")
    if not kinds:
        mirror = ["mirror"] * (experiment.strategies.kind == "simplex")
        kinds = ["gradient", "optimistic", "best-response", *mirror, "bandit", experiment.rule.kind]
    variants = {kind: experiment.updated({"rule.kind": kind}) for kind in kinds}
    for variant in variants.values():
        _ = variant.world().rule  # so that a rule that does not fit is refused before any runs
    return dict(variants)


def side_by_side(results: Mapping[str, Result]) -> "pd.DataFrame":
    """Every result's series in one table, with a `rule` column."""
    import pandas as pd

    series = pd.concat({name: result.series for name, result in results.items()}, names=["rule"])
    return series.reset_index(level="rule").reset_index(drop=True)
