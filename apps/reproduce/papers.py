"""Run the experiments of both papers, and write the report."""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from . import convergence, diffusion, regret, report
from .exhibits import Exhibit
from .players import Players
from .teams import Teams

_TEAM_EXHIBITS = (diffusion.figure_1, diffusion.slopes, diffusion.every_agent)
_PLAYER_EXHIBITS = (
    convergence.perturbation,
    convergence.almost_sure_convergence,
    convergence.almost_sure_rate,
    convergence.mean_square_rate,
    convergence.power_steps,
    regret.concentration,
    regret.nash_gap,
    regret.instant_regret,
    regret.average_regret,
)
STAGES = 2 * (len(_TEAM_EXHIBITS) + len(_PLAYER_EXHIBITS))
"""Each figure is simulated, and then drawn."""


def reproduce(
    folder: Path,
    seed: int = 1,
    quick: bool = False,
    overwrite: bool = False,
    progress: Callable[[int], object] = lambda done: None,
) -> pd.DataFrame:
    """Write the report in `folder`, and give its table of claims."""
    report.require_free(folder, overwrite)
    done = count(1)

    def made(exhibit: Callable[[Any], Exhibit], runs: Teams | Players) -> Exhibit:
        result = exhibit(runs)
        progress(next(done))
        return result

    teams, players = Teams(seed, quick), Players(seed, quick)
    papers = [
        report.Paper(
            "competing-diffusion",
            "Stability and Performance Analysis of Diffusion Learning for Two-Network Competing "
            "Problems",
            "Vladyslav Shashkov, Flávio R. M. Pavan, Haoyuan Cai and Ali H. Sayed",
            teams.describe(),
            teams.settings,
            [made(exhibit, teams) for exhibit in _TEAM_EXHIBITS],
        ),
        report.Paper(
            "gradient-play",
            "Learning in Time-Varying Monotone Network Games with Dynamic Populations",
            "Feras Al Taha, Kiran Rokade and Francesca Parise",
            players.describe(),
            players.settings,
            [made(exhibit, players) for exhibit in _PLAYER_EXHIBITS],
        ),
    ]
    command = f"netgames reproduce --seed {seed}{' --quick' * quick}"
    report.write(papers, folder, command, lambda: progress(next(done)))
    return report.claims_table(papers)
