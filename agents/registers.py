"""`Vector`: a short vector that compiled code holds in registers.

An array expression allocates its result, which costs more than a player's whole turn. A `Vector`
has its length in its type and is passed by value, so `s - step * gradient` allocates nothing.
"""

# pyright: reportAttributeAccessIssue=false, reportCallIssue=false

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    overload,
    register_model,
    type_callable,
)

SCRATCH = 512

UNARY = [operator.neg, abs, np.abs, np.exp, np.log, np.sign, np.sqrt, np.tanh]
BINARY = [
    *(operator.add, operator.sub, operator.mul, operator.truediv, operator.pow),
    *(operator.iadd, operator.isub, operator.imul, operator.itruediv),
    *(np.maximum, np.minimum),
]


class Vector(types.Type):
    def __init__(self, size: int) -> None:
        super().__init__(f"Vector({size})")
        self.size = size
        self.parts = types.UniTuple(types.float64, size)


@register_model(Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, manager.lookup(vector.parts).get_value_type())


def _componentwise(function: Callable[..., Any], *patterns: tuple[Any, ...]) -> None:
    """Teach Numba to apply `function` to each component, with numbers standing for all of them."""

    def result(*operands: Any) -> Vector | None:
        sizes = {operand.size for operand in operands if isinstance(operand, Vector)}
        if len(sizes) == 1 and all(isinstance(each, Vector | types.Number) for each in operands):
            return Vector(sizes.pop())
        return None

    def lower(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        size = signature.return_type.size
        columns = [
            cgutils.unpack_tuple(builder, value, size)
            if isinstance(kind, Vector)
            else [context.cast(builder, value, kind, types.float64)] * size
            for value, kind in zip(operands, signature.args, strict=True)
        ]
        scalar = context.get_function(function, types.float64(*[types.float64] * len(operands)))
        results = [scalar(builder, parts) for parts in zip(*columns, strict=True)]
        return cgutils.pack_array(builder, results)

    unary = len(patterns[0]) == 1
    type_callable(function)(lambda _: (lambda x: result(x)) if unary else lambda x, y: result(x, y))
    for pattern in patterns:
        lower_builtin(function, *pattern)(lower)


for _function in UNARY:
    _componentwise(_function, (Vector,))
for _function in BINARY:
    _componentwise(_function, (Vector, Vector), (Vector, types.Number), (types.Number, Vector))


def _unchanged(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """A `Vector` and a tuple of floats have the same layout."""
    return arguments[0]


@intrinsic
def _to_tuple(context: Any, vector: Any) -> Any:
    return vector.parts(vector), _unchanged


@intrinsic
def _from_tuple(context: Any, parts: Any) -> Any:
    vector = Vector(len(parts))
    return vector(vector.parts), _unchanged


@intrinsic
def _load(context: Any, values: Any, index: Any, form: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(values)(context, builder, arguments[0]).data
        first = builder.gep(data, [builder.mul(arguments[1], arguments[1].type(len(form)))])
        parts = [builder.load(cgutils.gep_inbounds(builder, first, c)) for c in range(len(form))]
        return cgutils.pack_array(builder, parts)

    if values.layout == "C" and values.dtype == types.float64:
        return Vector(len(form))(values, types.intp, form), lower
    return None


@intrinsic
def _rebuild(context: Any, record: Any, fields: Any) -> Any:
    result = types.BaseTuple.from_types(list(fields), record.instance_class)

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = cgutils.unpack_tuple(builder, arguments[1], len(fields))
        rebuilt = context.make_tuple(builder, result, values)
        context.nrt.incref(builder, result, rebuilt)
        return rebuilt

    return result(record, fields), lower


@intrinsic
def _scratch(context: Any, kind: Any) -> Any:
    result = types.Array(kind.instance_type, 1, "C")

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        item = context.get_data_type(result.dtype)
        data, size = cgutils.alloca_once(builder, item, SCRATCH), context.get_abi_sizeof(item)
        data.align = 64
        array, intp = context.make_array(result)(context, builder), cgutils.intp_t
        layout = {"shape": [intp(SCRATCH)], "strides": [intp(size)], "itemsize": intp(size)}
        context.populate_array(array, data=data, meminfo=None, **layout)
        return array._getvalue()

    return result(kind), lower


@overload(len, strict=False)
def _length(vector: Any) -> Any:
    return (lambda vector: len(_to_tuple(vector))) if isinstance(vector, Vector) else None


@overload(operator.getitem, strict=False)
def _item(vector: Any, index: Any) -> Any:
    return (lambda vector, index: _to_tuple(vector)[index]) if isinstance(vector, Vector) else None


from_tuple: Any = _from_tuple
"""`from_tuple(parts)`: the `Vector` with these components."""
load: Any = _load
"""`load(values, index, form)`: a row of a C-ordered array, as a `Vector` as long as `form`."""
rebuild: Any = _rebuild
"""`rebuild(record, fields)`: a record of the same class, whose fields may have other types."""
scratch: Any = _scratch
"""`scratch(dtype)`: a work array of length `SCRATCH` on the stack, where nothing can alias it."""
