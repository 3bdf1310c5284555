"""A Dask cluster as a pool. The job travels through the scheduler, so no disk is shared."""

import logging
import time
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import Any

from ...agents.errors import InputError
from .job import Job, Outcome
from .shipping import pack, unpack

try:
    import distributed
    from distributed.client import ClosedClientError
except ImportError:
    raise InputError('A cluster needs Dask: pip install "netgames[cluster]".') from None

_CONNECT_SECONDS = 10


class _Delivery(distributed.WorkerPlugin):
    """The scheduler gives a plugin to every worker, those that join later included."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed

    @cached_property
    def job(self) -> Job:
        return unpack(self.packed)


def run_points(name: str, points: Sequence[str]) -> list[Outcome]:
    return distributed.get_worker().plugins[name].job.run(points, threads=1)  # pyright: ignore


class Cluster:
    def __init__(self, client: distributed.Client, name: str) -> None:
        self.client, self.name = client, name
        self.threads, self.counted = -1, -float("inf")
        self.futures: set[Any] = set()

    def room(self) -> int:
        """A backlog hides the network's delay, and lets an adaptive cluster see a need to grow."""
        if time.monotonic() - self.counted > 2:
            with _connected():
                threads = sum(self.client.nthreads().values())  # pyright: ignore
            if threads == 0 != self.threads:
                logging.getLogger(__name__).warning("Waiting for workers to join the cluster.")
            self.threads, self.counted = threads, time.monotonic()
        return 2 * self.threads + 2

    def submit(self, points: Sequence[str]) -> Any:
        with _connected():
            future = self.client.submit(run_points, self.name, tuple(points), pure=False)
        self.futures.add(future)
        return future

    def collect(self, future: Any) -> list[Outcome] | None:
        self.futures.remove(future)
        with _connected():
            try:
                return future.result()
            except distributed.KilledWorker:
                return None
            finally:
                future.release()


@contextmanager
def cluster(job: Job, scheduler: Any) -> Iterator[Cluster]:
    """`scheduler` is an address, a Dask cluster or a client. Only our own client is closed."""
    with ExitStack() as stack:
        client = scheduler
        if not isinstance(scheduler, distributed.Client):
            try:
                client = distributed.Client(
                    scheduler, timeout=_CONNECT_SECONDS, set_as_default=False
                )
            except (OSError, ValueError, TypeError) as error:
                raise InputError(
                    f"scheduler: cannot reach {scheduler} ({error}). Give the address that "
                    "`dask scheduler` prints, such as tcp://HOST:8786."
                ) from None
            stack.enter_context(client)
        pool = Cluster(client, f"netgames-{uuid.uuid4().hex}")
        stack.callback(_withdraw, pool)
        with _connected():
            client.register_plugin(_Delivery(pack(job)), name=pool.name)
        yield pool


def _withdraw(pool: Cluster) -> None:
    for future in pool.futures:
        future.release()
    if pool.client.status == "running":
        with suppress(OSError, KeyError, ValueError):  # there may be nothing left to tidy
            pool.client.unregister_worker_plugin(pool.name)


@contextmanager
def _connected() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"The cluster lacks a package ({error}). Install netgames on its scheduler and workers."
        ) from None
    except (OSError, CancelledError, ClosedClientError) as error:
        raise InputError("The scheduler was lost. Run the study again to resume it.") from error
