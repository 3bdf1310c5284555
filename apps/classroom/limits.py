"""What one visitor may ask of a server that a whole class shares."""

from typing import Any

from ...agents.errors import InputError
from ...model import limits

PLAYERS = 5_000  # that the app draws
CROWD = 300  # agents, past which neighbours are listed only in a pause
UPLOAD_BYTES = 5_000_000  # once unpacked
UPLOAD_PLAYERS = 2_000
LINKS = 200_000  # of an upload, or of a network with bursts or edits
EVENTS = 500  # in one run
ROUNDS = limits.ROUNDS
TEXT = 500  # characters in a typed setting
VISITORS = 200

FRAME_SECONDS = 0.012  # of play between two pictures
BUILD_SECONDS = 2.0  # of processor time to set up a typed cost or an upload
ROUND_SECONDS = 0.02
JOB_SECONDS = 60  # of processor time that a worker gives to compiling, theory or a figure


def require_drawable(agents: int) -> None:
    if agents > PLAYERS:
        raise InputError(
            f"The app draws up to {PLAYERS:,} agents, and this experiment has {agents:,}. "
            "Use `netgames run`."
        )


def require_few_links(experiment: Any, purpose: str) -> None:
    """Bursts and edits need a random network's links to be stored one by one."""
    if experiment.model == "gradient-play":
        count = experiment.world().law.row_sums(0, 0).sum()
        if count > LINKS:
            raise InputError(
                f"{purpose} suit up to {LINKS:,} possible links, and this network has "
                f"{count:,.0f}. Choose fewer players."
            )
