"""The few operations that let one equation serve numbers, vectors and whole populations.

A strategy is a float in one dimension and an array otherwise. Theory passes every player at once,
with components down axis 0 and players along axis 1. Compiled code passes a `Vector`, which lives
in registers. Equations that keep to arithmetic, indexing, the NumPy functions that `registers`
lists and the helpers below work on all of them.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from .compiled import OPTIONS, Record, equation
from .registers import Vector, from_tuple, load, rebuild, select, store, summed


def total(x: Any) -> Any:
    """The sum of the components."""
    return x.sum(axis=0) if isinstance(x, np.ndarray) else x


def largest(x: Any) -> Any:
    """The largest component."""
    return x.max(axis=0) if isinstance(x, np.ndarray) else x


def dimension(x: Any) -> int:
    """The number of components."""
    return len(x) if isinstance(x, np.ndarray) else 1


def component(x: Any, index: int) -> Any:
    """One component. A number is its own every component."""
    return x[index] if isinstance(x, np.ndarray) else x


def assemble(components: tuple[Any, ...], like: Any) -> Any:
    """A vector of the same sort as `like`, from a tuple of floats."""
    if not isinstance(like, np.ndarray):
        return components[0]
    return np.array([np.broadcast_to(part, like.shape[1:]) for part in components], dtype=float)


@equation
def dot(x: Any, y: Any) -> Any:
    return total(x * y)


def choose(mask: Any, chosen: Any, other: Any) -> Any:
    """The components of `chosen` where the mask is not zero, and of `other` elsewhere."""
    return np.where(mask, chosen, other)


def transform(matrices: np.ndarray, vectors: np.ndarray, index: int, form: Any) -> Any:
    """Σ_j x_j M[j], for one agent's matrix M and vector x. A row stands for a diagonal matrix."""
    matrix, x = matrices[index], vectors[index, : len(form)]
    return x * matrix if matrix.ndim == 1 else x @ matrix


def row(values: Any, index: Any, form: Any = None) -> Any:
    """One player's entry of an array, or of every array in a record.

    A `form`, which is a tuple of n zeros, asks for the first n numbers of a row: in compiled code,
    as a `Vector`.
    """
    if isinstance(values, np.ndarray):
        return values[index, : len(form)] if form and values.ndim == 2 else values[index]
    if isinstance(values, tuple):
        return values._make([row(field, index) for field in values])  # pyright: ignore
    return values


def put(values: np.ndarray, index: int, value: Any) -> None:
    """Store one player's number or vector."""
    values[index] = value


def padded_size(size: int) -> int:
    """The length, always even, at which a vector fills whole SIMD registers."""
    return max(size + -size % 4 * (size > 2), 2)


def padded(values: np.ndarray, axes: int = 1) -> np.ndarray:
    """A copy that begins on a cache line, with its last axes filled out with zeros."""
    shape = (*values.shape[:-axes], *map(padded_size, values.shape[-axes:]))
    room = np.zeros(np.prod(shape) + 8)
    result = room[-room.ctypes.data % 64 // 8 :][: np.prod(shape)].reshape(shape)
    result[tuple(map(slice, values.shape))] = values
    return result


def everyone(record: Record) -> Record:
    """A record laid out so that its equations take all players at once, as (n, N) arrays."""
    return record._make(field.T if isinstance(field, np.ndarray) else field for field in record)


# What each helper means in compiled code, where the choice is made by type.

_IN_A_ROW = {"__name__": __name__, "rebuild": rebuild, "row": row}


@overload(total, jit_options=OPTIONS, strict=False)
def _total(x: Any) -> Any:
    def scanned(x: Any) -> float:
        result = x[0] + 0.0
        for index in range(1, len(x)):
            result += x[index]
        return result

    if isinstance(x, Vector):
        return lambda x: summed(x)
    return (lambda x: x) if isinstance(x, types.Number | types.Boolean) else scanned


@overload(largest, jit_options=OPTIONS, strict=False)
def _largest(x: Any) -> Any:
    def scanned(x: Any) -> float:
        result = x[0]
        for index in range(1, len(x)):
            result = max(result, x[index])
        return result

    return (lambda x: x) if isinstance(x, types.Number) else scanned


@overload(dimension, jit_options=OPTIONS, strict=False)
def _dimension(x: Any) -> Any:
    return (lambda x: 1) if isinstance(x, types.Number) else (lambda x: len(x))


@overload(component, jit_options=OPTIONS, strict=False)
def _component(x: Any, index: Any) -> Any:
    return (lambda x, index: x) if isinstance(x, types.Number) else (lambda x, index: x[index])


@overload(assemble, jit_options=OPTIONS, strict=False)
def _assemble(components: Any, like: Any) -> Any:
    if isinstance(like, types.Number):
        return lambda components, like: components[0]
    if isinstance(like, Vector):
        return lambda components, like: from_tuple(components)
    return lambda components, like: np.array(components)


@overload(choose, jit_options=OPTIONS, strict=False)
def _choose(mask: Any, chosen: Any, other: Any) -> Any:
    return lambda mask, chosen, other: select(mask, chosen, other)


@overload(transform, jit_options=OPTIONS, strict=False)
def _transform(matrices: Any, vectors: Any, index: Any, form: Any) -> Any:
    def diagonal(matrices: Any, vectors: Any, index: int, form: Any) -> Any:
        return row(matrices, index, form) * row(vectors, index, form)

    def by_rows(matrices: Any, vectors: Any, index: int, form: Any) -> Any:
        matrix, x = row(matrices, index), row(vectors, index)
        even, odd = x[0] * row(matrix, 0, form), x[1] * row(matrix, 1, form)
        for j in range(2, len(form), 2):  # two sums, so that neither waits for the other
            even, odd = (
                even + x[j] * row(matrix, j, form),
                odd + x[j + 1] * row(matrix, j + 1, form),
            )
        return even + odd

    return diagonal if matrices.ndim == 2 else by_rows


@overload(row, jit_options=OPTIONS, strict=False)
def _row(values: Any, index: Any, form: Any = None) -> Any:
    if isinstance(values, types.BaseNamedTuple):
        # Numba has no comprehension over a tuple, and recursion takes seconds to compile.
        rows = "".join(f"row(values[{field}], index, form), " for field in range(len(values)))
        return eval(f"lambda values, index, form=None: rebuild(values, ({rows}))", _IN_A_ROW)
    if not isinstance(values, types.Array):
        return lambda values, index, form=None: values
    if values.ndim == 2 and isinstance(form, types.UniTuple):
        return lambda values, index, form=None: load(values, index, form)
    return lambda values, index, form=None: values[np.uint64(index)]


@overload(put, jit_options=OPTIONS, strict=False)
def _put(values: Any, index: Any, value: Any) -> Any:
    def whole(values: Any, index: int, value: Any) -> None:
        values[np.uint64(index)] = value

    def by_component(values: Any, index: int, value: Any) -> None:
        for part in range(len(value)):
            values[np.uint64(index), part] = value[part]

    if isinstance(value, Vector):
        return lambda values, index, value: store(values, index, value)
    return whole if isinstance(value, types.Number | types.Boolean) else by_component
