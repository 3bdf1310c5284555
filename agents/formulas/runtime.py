"""What generated functions need when they run."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload

from ..compiled import OPTIONS


def compiled_as(compiled: Callable[..., Any], *, inline: bool = True) -> Callable[..., Any]:
    """Mark a Python function as an equation for which compiled code runs `compiled` instead."""

    def mark(function: Any) -> Any:
        options = OPTIONS | {"forceinline": inline}
        overload(function, jit_options=options, strict=False)(lambda *_: compiled)
        function.is_equation = True
        return function

    return mark


def subroutine[F: Callable[..., Any]](function: F) -> F:
    """An equation that is too long to be inlined at every call."""
    return compiled_as(function, inline=False)(function)


def _times(x: float, y: float) -> float:
    return 0.0 if (x == 0 and np.isinf(y)) or (y == 0 and np.isinf(x)) else x * y


@compiled_as(_times)
def times(x: Any, y: Any) -> Any:
    """A product in which zero beats infinity, as in the slope of √(s z) in s where z = 0."""
    return np.where(((x == 0) & np.isinf(y)) | ((y == 0) & np.isinf(x)), 0.0, x * y)[()]


def quiet(function: Callable[..., Any], *, inline: bool) -> Callable[..., Any]:
    """An equation that gives NaN outside its domain without a warning, as compiled code does."""

    @compiled_as(function, inline=inline)
    def call(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):
            return function(*arguments)

    return call
