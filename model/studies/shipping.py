"""A job as bytes for another process, with any rules and games that the user has defined."""

import io
import pickle
from typing import Any

import cloudpickle
from threadpoolctl import threadpool_limits

from ...agents.compiled import equation
from ...agents.errors import InputError
from .code import is_theirs, their_kinds
from .job import VERSION, Job, explain


class _Packer(cloudpickle.Pickler):
    """Notes the user's equations, which Numba must be told of again where they arrive."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.equations: list[Any] = []

    def reducer_override(self, obj: Any) -> Any:
        if type(obj) is type(equation) and hasattr(obj, "is_equation") and is_theirs(obj):
            self.equations.append(obj)
        return super().reducer_override(obj)


def pack(job: Job) -> bytes:
    kinds = list(their_kinds(job).values())
    file = io.BytesIO()
    pickle.dump(VERSION, file)
    packer = _Packer(file)
    try:
        packer.dump((kinds, job, packer.equations))  # the list has filled by the time it is reached
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"The experiment cannot be sent to a worker ({explain(error)}). Use one worker."
        ) from None
    return file.getvalue()


def unpack(packed: bytes) -> Job:
    """The job, in a process that from now on is set up to run it."""
    file = io.BytesIO(packed)
    if (theirs := pickle.load(file)) != VERSION:
        raise InputError(f"A worker has netgames {VERSION}. Install {theirs} on every worker.")
    kinds, job, equations = pickle.load(file)
    _kinds.extend(kinds)
    for function in equations:
        del function.is_equation
        equation(function)
    serial_algebra()
    return job


_kinds: list[type] = []  # a class registers its kind only while something refers to it


def serial_algebra() -> threadpool_limits:
    """Keep BLAS to one thread, since the last digits of its sums depend on how many it has."""
    import scipy.linalg  # noqa: F401  # SciPy has its own BLAS, which is limited only once loaded

    return threadpool_limits(1)
