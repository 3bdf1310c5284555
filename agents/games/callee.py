"""Call a user's Python functions from the kernels.

They are compiled on their own, and a kernel calls them through an address. So one cached kernel
serves every function, and each run sees the present values of a function's global variables,
which Numba freezes when it compiles.
"""

import warnings
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Self

import numba
import numpy as np
from numba import types
from numba.core.errors import NumbaWarning
from numba.extending import intrinsic, is_jitted, overload
from numba.np.numpy_support import carray

from ..compiled import OPTIONS, equation
from ..formulas.source import define
from ..registers import Vector, load, scratch
from ..vectors import component, dimension

type Given = tuple[Callable[..., Any], Mapping[str, np.ndarray]]
"""A function, and the rows of each parameter that it takes."""

_VALUE, _GRADIENT, _DIFFERENCES = range(3)
_TASKS = {"value": _VALUE, "gradient": _GRADIENT, "differences": _DIFFERENCES}
_FLOATS = types.CPointer(types.float64)
ENTRY = types.void(types.intp, types.intp, types.CPointer(types.intp), _FLOATS, _FLOATS)
INNER: Any = {
    "error_model": "numpy",
    "boundscheck": True,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
"""For a function that only compiled code calls. Its wrappers would take longer to build than it."""

# Numba cannot unpack keywords, so the call is written out. Copies let a function change s and z.
_CALL = """
def function(s, z, player):
    try:
        return shaped(theirs({arguments}))
    except Outside:
        return undefined
"""


class Callee(int):
    """A cost and its gradient. Compiled code sees their address, which is 0 if they have none."""

    fill: Callable[..., None]
    size: int

    def __new__(cls, size: int, cost: Given, gradient: Given | None = None) -> Self:
        try:
            with warnings.catch_warnings(action="ignore", category=NumbaWarning):
                entry: Any = _entry(_filler(size, cost, gradient, compiled=True), size)
        except Exception:  # Numba has many ways to turn a function down
            self = super().__new__(cls, 0)
            self.fill = np.errstate(all="ignore")(_filler(size, cost, gradient, compiled=False))
        else:
            self = super().__new__(cls, entry.address)
            self.fill = partial(_through, entry)
        self.size = size
        return self

    def evaluate(self, task: str, players: Any, s: Any, z: Any) -> np.ndarray:
        """The task for each row of s and z. A value is in the first column of its row."""
        s, z = (np.array(each, float, order="C").reshape(-1, self.size) for each in (s, z))
        self.fill(_TASKS[task], np.full(len(s), players, np.intp), s, z)
        return s


def _filler(size: int, cost: Given, gradient: Given | None, *, compiled: bool) -> Any:
    """The function that replaces each row of s with the answer to a task."""
    prepare: Any = numba.njit(**INNER) if compiled else lambda f: f

    def wrapped(given: Given, vector: bool) -> Any:
        function, parameters = given
        own = "{}.copy()" if size > 1 else "{}[0]"
        arguments = [own.format("s"), own.format("z")]
        arguments += [f"{name}=rows_{name}[player]" for name in parameters]
        return prepare(
            define(
                _CALL.format(arguments=", ".join(arguments)),
                theirs=function if is_jitted(function) else prepare(function),
                shaped=prepare(lambda x: np.asarray(x) + 0.0) if vector else float,
                undefined=np.full(size, np.nan) if vector else np.nan,
                Outside=Exception if compiled else (ArithmeticError, ValueError),
                **{f"rows_{name}": rows for name, rows in parameters.items()},
            )
        )

    value = wrapped(cost, False)
    differences = prepare(differenced(value))
    slope = wrapped(gradient, size > 1) if gradient else differences

    @prepare
    def fill(task: int, players: np.ndarray, s: np.ndarray, z: np.ndarray) -> None:
        for i in range(len(players)):
            if task == _VALUE:
                s[i, 0] = value(s[i], z[i], players[i])
            elif task == _GRADIENT:
                _store(s[i], slope(s[i], z[i], players[i]))
            else:
                _store(s[i], differences(s[i], z[i], players[i]))

    return fill


def differenced(value: Callable[..., float]) -> Callable[..., np.ndarray]:
    """The gradient of `value(s, z, player)` in the array s, for Python or for Numba."""

    def differences(s: np.ndarray, z: Any, player: int) -> np.ndarray:
        """Central differences, or one-sided at the edge of the cost's domain."""
        slopes = np.empty(len(s))
        for part in range(len(s)):
            here = s[part]
            step = 1e-5 * (abs(here) + 0.1)
            s[part] = here + step
            above = value(s, z, player)
            s[part] = here - step
            below = value(s, z, player)
            s[part] = here
            slopes[part] = (above - below) / (2 * step)
            if not abs(slopes[part]) < np.inf:
                middle = value(s, z, player)
                slopes[part] = (above - middle if abs(above) < np.inf else middle - below) / step
        return slopes

    return differences


@equation
def _store(row: np.ndarray, vector: Any) -> None:
    for part in range(len(row)):
        row[part] = component(vector, part)


def _entry(fill: Any, size: int) -> Any:
    @numba.cfunc(ENTRY)
    def entry(task: int, count: int, players: Any, s: Any, z: Any) -> None:
        shape = count, size
        fill(task, carray(players, count), carray(s, shape), carray(z, shape))

    return entry


def _through(entry: Any, task: int, *arrays: np.ndarray) -> None:
    kinds = entry.ctypes.argtypes[2:]
    entry.ctypes(
        task, len(arrays[0]), *(a.ctypes.data_as(k) for a, k in zip(arrays, kinds, strict=True))
    )


def call_value(callee: Callee, player: Any, s: Any, z: Any) -> Any:
    """J for one player, or for many with their components down axis 0."""
    values = _by_player(callee, "value", player, s, z)[:, 0]
    return values if np.ndim(player) else values[0]


def call_gradient(callee: Callee, player: Any, s: Any, z: Any) -> Any:
    """∇_s J, shaped like s."""
    return _by_player(callee, "gradient", player, s, z).T.reshape(np.shape(s))[()]


def _by_player(callee: Callee, task: str, player: Any, s: Any, z: Any) -> np.ndarray:
    return callee.evaluate(task, player, np.transpose(s), np.full(np.shape(s), z).T)


# The same in compiled code.


@overload(call_value, jit_options=OPTIONS, strict=False)
def _call_value(callee: Any, player: Any, s: Any, z: Any) -> Any:
    def call(callee: int, player: int, s: Any, z: Any) -> float:
        own = scratch(np.float64)
        _call(callee, _VALUE, player, s, z, own)
        return own[0]

    return call


@overload(call_gradient, jit_options=OPTIONS, strict=False)
def _call_gradient(callee: Any, player: Any, s: Any, z: Any) -> Any:
    if isinstance(s, Vector):
        form = (0.0,) * s.size
        read = equation(lambda own, s: load(own, 0, form))
    elif isinstance(s, types.Number):
        read = equation(lambda own, s: own[0])
    else:
        read = equation(lambda own, s: own[: len(s)].copy())

    def call(callee: int, player: int, s: Any, z: Any) -> Any:
        own = scratch(np.float64)
        _call(callee, _GRADIENT, player, s, z, own)
        return read(own, s)

    return call


@equation
def _call(callee: int, task: int, player: int, s: Any, z: Any, own: np.ndarray) -> None:
    players, sensed = scratch(np.intp), scratch(np.float64)
    players[0] = player
    for part in range(dimension(s)):
        own[part], sensed[part] = component(s, part), component(z, part)
    jump(callee, task, 1, players, own, sensed)  # pyright: ignore[reportCallIssue]


@intrinsic
def jump(context: Any, address: Any, task: Any, count: Any, players: Any, s: Any, z: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        arrays = zip(signature.args[3:], arguments[3:], strict=True)
        data = [context.make_array(kind)(context, builder, value).data for kind, value in arrays]
        kind = context.get_function_pointer_type(types.ExternalFunctionPointer(ENTRY, id))
        builder.call(builder.inttoptr(arguments[0], kind), [*arguments[1:3], *data])
        return context.get_dummy_value()

    return types.void(types.intp, types.intp, types.intp, players, s, z), lower
