"""Write an equation once, and call it from both Python and Numba.

A function marked `@equation` stays an ordinary Python function, and compiled code can call it too.
The same goes for a method of a *record*, a named tuple of numbers and arrays. Numba specialises
on the record's class, so a kernel that says `cost.gradient(s, z)` is compiled once for each game,
with that game's gradient inlined.
"""

import hashlib
from collections import namedtuple
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from numba import types
from numba.core.typing.templates import infer_getattr, make_overload_method_template
from numba.extending import register_jitable

# NumPy's error model turns a division by zero into inf, which the divergence check then reports.
OPTIONS: Any = {"error_model": "numpy", "forceinline": True}

type Record = Any
"""A named tuple whose `@equation` methods compiled code can call."""


def equation[F: Callable[..., Any]](function: F) -> F:
    """Make a function, or a method of a record, callable from compiled code."""
    if hasattr(function, "is_equation"):
        return function
    if function.__code__.co_varnames[:1] == ("self",):
        _expose_method(function)
    function.__dict__["is_equation"] = True
    return register_jitable(**OPTIONS)(function)


@cache
def _expose_method(method: Callable[..., Any]) -> None:
    """Numba's `overload_method` for only the records that have this very function as a method.

    A field of the same name in another record stays visible, and no wrapper has to be compiled.
    """
    alias = f"{method.__name__}_{id(method)}"
    template: Any = make_overload_method_template(types.BaseNamedTuple, alias, method, "never")

    @infer_getattr
    class _Method(template):
        def _resolve(self, record: Any, attribute: str) -> Any:
            has_it = getattr(record.instance_class, attribute, None) is method
            return super()._resolve(record, alias) if has_it else None


def record_class(
    name: str,
    fields: tuple[str, ...],
    methods: Mapping[str, Callable[..., Any]],
    identity: str | None = None,
) -> Any:
    """The record class with these fields and methods.

    `identity` is text that fixes what the methods compute, such as their source. Without one the
    methods are taken for a user's, whose inputs we cannot track: each call then makes a new class,
    and kernels built on it are not kept on disk.
    """
    unique = f"{name}_{hashlib.sha256(repr((fields, identity)).encode()).hexdigest()[:16]}"
    if identity is not None and unique in globals():
        return globals()[unique]
    for method in methods.values():
        _expose_method(equation(method))  # whatever it calls its `self`
    members = {**methods, "__slots__": (), "__module__": __name__, "is_volatile": identity is None}
    made = type(unique, (namedtuple(unique, fields),), members)
    if identity is not None:
        globals()[unique] = made  # Numba's disk cache finds a class again by its module and name.
    return made
