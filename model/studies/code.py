"""The user's own Python in a study: which kinds it uses, and a digest that notices an edit."""

import hashlib
import inspect
import re
from collections.abc import Iterator, Mapping
from functools import partial
from types import CodeType
from typing import Any

import numpy as np

from ...agents.parts import Family
from .job import Job


def is_theirs(thing: Any) -> bool:
    return not (thing.__module__ or "").startswith("netgames.")


def their_kinds(job: Job) -> dict[str, type[Family]]:
    """The user's own rules, games and so on that the study names."""
    named = repr((job.study.options.vary, job.experiment))
    return {
        name: kind
        for family in Family.__subclasses__()
        for name, kind in family.kinds().items()
        if is_theirs(kind) and re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", named)
    }


def fingerprint(code: Any) -> str:
    """Text that changes with a function or class, or with the data and helpers that it names.

    It does not look into other modules, nor into objects other than arrays and containers.
    """
    digest = hashlib.sha256()
    for piece in _pieces(code, set()):
        digest.update(piece)
    return f"Python code {digest.hexdigest()[:16]}"


def _pieces(thing: Any, seen: set[int]) -> Iterator[bytes]:
    thing, inner = getattr(thing, "py_func", thing), []  # Numba keeps the function it compiles
    if isinstance(thing, str | bytes | int | float | np.generic | None):
        yield repr(thing).encode()
    elif isinstance(thing, np.ndarray):
        yield repr(thing.tolist()).encode() if thing.dtype == object else thing.tobytes()
    elif isinstance(thing, set | frozenset):
        inner = sorted(thing, key=repr)
    elif id(thing) not in seen:
        seen = seen | {id(thing)}
        if isinstance(thing, CodeType):
            inner = [thing.co_code, *thing.co_names, *thing.co_consts]
        elif inspect.isfunction(thing):
            inner = [thing.__code__, thing.__defaults__, thing.__kwdefaults__, *_named(thing)]
        elif inspect.isclass(thing):
            inner = [member for member in vars(thing).values() if _is_local(member, thing)]
        elif isinstance(thing, partial):
            inner = [thing.func, thing.args, thing.keywords]
        elif isinstance(thing, list | tuple | Mapping):
            inner = list(thing.items() if isinstance(thing, Mapping) else thing)
    for each in inner:
        yield from _pieces(each, seen)


def _named(function: Any) -> Iterator[Any]:
    """The values of a function's closure and globals, without other modules' code."""
    found = inspect.getclosurevars(function)
    for _, value in sorted({**found.globals, **found.nonlocals}.items()):
        if not callable(value) or _is_local(getattr(value, "py_func", value), function):
            yield value


def _is_local(member: Any, owner: Any) -> bool:
    return inspect.isfunction(member) and member.__module__ == owner.__module__
