"""The largest jobs that netgames accepts, and the check that a job fits in memory."""

import psutil

from ..agents.errors import InputError

PLAYERS = 50_000_000
LINKS = 1_000_000_000
ROUNDS = 1_000_000_000
REPLICAS = 10_000_000
DIMENSION = 256  # of all teams' actions together
BYTES = 4_000_000_000  # of one input file, once unpacked
COLUMNS = 50_000  # of one table; a larger network is a list of edges


def require(what: str, amount: float, limit: int) -> None:
    """Refuse an amount that is past its stated limit."""
    if amount > limit:
        raise InputError(f"{what} is {amount:,.0f}, and the limit is {limit:,}.")


def require_memory(what: str, size: float) -> None:
    """Refuse, before anything is allocated, a job that needs `size` bytes and cannot have them."""
    if size > 1e8 and size > (free := psutil.virtual_memory().available):
        raise InputError(
            f"{what} would need {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free."
        )
