"""Compile an equation for given arguments, and keep the machine code on disk.

Numba's own cache misses edits to a callee in another file, and its index is not safe when two
processes add to it at once. So each kernel is cached under its own name, made from its argument
types and the source of everything that it can reach.
"""

# pyright: reportAttributeAccessIssue=false

import hashlib
import inspect
import threading
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

import numba
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..agents import compiled, registers, vectors
from .garbage import uncollected

_compiling = threading.Lock()
_kernels: dict[Any, Any] = {}


def kernel(equation: Callable[..., Any], *examples: Any) -> Callable[..., Any]:
    """`equation` compiled for arguments of exactly the examples' types. It releases the GIL.

    The kernel does not check its arguments' types again, which saves most of the cost of a call:
    keep it beside the records that it was compiled for, and ask anew when they are rebuilt.
    """
    key = equation, _shape_of(examples)
    if key not in _kernels:
        with _compiling:
            _kernels[key] = _compile(equation, tuple(map(numba.typeof, examples)))
    return next(iter(_kernels[key].overloads.values())).entry_point


def _shape_of(value: Any) -> Any:
    """What decides a value's Numba type, far more cheaply than `numba.typeof` finds the type."""
    if isinstance(value, tuple):
        return type(value), *map(_shape_of, value)
    if flags := getattr(value, "flags", None):
        return value.dtype, value.ndim, flags.c_contiguous, flags.f_contiguous, flags.writeable
    return type(value)


def _entry(equation: Callable[..., Any], count: int) -> Any:
    """The equation on borrowed arguments. Inlining spares a second compilation, but bars `*`."""
    names = [f"a{position}" for position in range(count)]
    source = f"lambda {', '.join(names)}: equation({', '.join(f'borrowed({a})' for a in names)})"
    known = {"equation": numba.njit(inline="always")(equation), "borrowed": _borrowed}
    return eval(compile(source, __file__, "eval"), {"__name__": __name__, **known})


@cache
def _compile(equation: Callable[..., Any], signature: tuple[Any, ...]) -> Any:
    records = set(_records(signature))
    files = _files([equation, _entry, *records]) | {
        m.__file__ for m in (compiled, registers, vectors)
    }
    stamp = hashlib.sha256(repr(signature).encode())
    for file in sorted(map(str, files)):
        stamp.update(_digest(file))
    entry = _entry(equation, len(signature))
    entry.__qualname__ = f"{equation.__name__}_{stamp.hexdigest()[:24]}"
    lasting = not any(getattr(record, "is_volatile", False) for record in records)
    with uncollected():
        return numba.njit(signature, cache=lasting, nogil=True, error_model="numpy")(entry)


def _records(kinds: Any) -> Iterator[type]:
    for kind in kinds:
        if isinstance(kind, types.BaseNamedTuple):
            yield kind.instance_class
        if isinstance(kind, types.BaseTuple):
            yield from _records(kind)


def _files(roots: list[Any]) -> set[str]:
    """The source files of our functions and classes that `roots` name, directly or not."""
    files, seen = set(), set()
    while roots:
        item = roots.pop()
        if id(item) in seen:
            continue
        seen.add(id(item))
        if inspect.isclass(item) and issubclass(item, tuple):
            roots += vars(item).values()
        elif inspect.isfunction(item) and (item.__module__ or "").startswith("netgames."):
            files.add(item.__code__.co_filename)
            roots += [item.__globals__.get(name) for name in _names(item.__code__)]
    return {file for file in files if not file.startswith("<")}


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


@cache
def _digest(file: str) -> bytes:
    return hashlib.sha256(Path(file).read_bytes()).digest()


@intrinsic
def _borrowed(context: Any, arguments: Any) -> Any:
    """The same arrays without their owners, so that passing them on counts no references.

    The caller holds them for the whole call, and atomic counts would cost more than a small round.
    """

    def strip(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            array = context.make_array(kind)(context, builder, value)
            array.meminfo = cgutils.get_null_value(array.meminfo.type)
            return array._getvalue()
        for position, field in enumerate(kind.types if isinstance(kind, types.BaseTuple) else ()):
            inner = strip(context, builder, field, builder.extract_value(value, position))
            value = builder.insert_value(value, inner, position)
        return value

    def lower(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        stripped = strip(context, builder, arguments, given[0])
        context.nrt.incref(builder, arguments, stripped)  # for what still has an owner, like text
        return stripped

    return arguments(arguments), lower
