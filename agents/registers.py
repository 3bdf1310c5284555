"""`Vector`: a short vector that compiled code holds in SIMD registers.

An array expression allocates its result, which costs more than a player's whole turn. A `Vector`
has its length in its type and is passed by value, so `s - step * gradient` allocates nothing.
"""

# pyright: reportAttributeAccessIssue=false, reportCallIssue=false, reportOptionalCall=false

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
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

_DOUBLE, _LANE, _KEY, intp = ir.DoubleType(), ir.IntType(32), types.uint64, cgutils.intp_t


class Vector(types.Type):
    """Its components are floats, or else keys for drawing several links at once."""

    def __init__(self, size: int, dtype: Any = types.float64) -> None:
        super().__init__(f"Vector({size}, {dtype})")
        self.size, self.dtype = size, dtype


@register_model(Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        component = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(component, vector.size))


def _packed(builder: Any, parts: Sequence[Any]) -> Any:
    vector = ir.VectorType(parts[0].type, len(parts))(ir.Undefined)
    for lane, part in enumerate(parts):
        vector = builder.insert_element(vector, part, _LANE(lane))
    return vector


def _shuffled(builder: Any, vector: Any, lanes: Sequence[int]) -> Any:
    """These lanes of the vector, where the one past its end holds zero."""
    mask = ir.VectorType(_LANE, len(lanes))([_LANE(lane) for lane in lanes])
    return builder.shuffle_vector(vector, vector.type(None), mask)


def _extreme(comparison: str) -> Callable[..., Any]:
    """NumPy's maximum or minimum, which let NaN through."""

    def choose(builder: Any, x: Any, y: Any) -> Any:
        wins = builder.fcmp_ordered(comparison, x, y)
        return builder.select(builder.or_(wins, builder.fcmp_unordered("uno", x, x)), x, y)

    return choose


_INSTRUCTIONS: dict[Any, Callable[..., Any]] = {
    **dict.fromkeys([operator.add, operator.iadd], ir.IRBuilder.fadd),
    **dict.fromkeys([operator.sub, operator.isub], ir.IRBuilder.fsub),
    **dict.fromkeys([operator.mul, operator.imul], ir.IRBuilder.fmul),
    **dict.fromkeys([operator.truediv, operator.itruediv], ir.IRBuilder.fdiv),
    np.maximum: _extreme(">="),
    np.minimum: _extreme("<="),
}
_KEY_INSTRUCTIONS: dict[Any, Callable[..., Any]] = {
    np.multiply: ir.IRBuilder.mul,
    operator.xor: ir.IRBuilder.xor,
    operator.rshift: ir.IRBuilder.lshr,
    operator.gt: lambda builder, x, y: builder.zext(builder.icmp_unsigned(">", x, y), x.type),
}
UNARY = [operator.neg, abs, np.abs, np.exp, np.log, np.sign, np.sqrt, np.tanh]
BINARY = [*_INSTRUCTIONS, operator.pow]


def _componentwise(function: Callable[..., Any], *patterns: tuple[Any, ...]) -> None:
    """Teach Numba to apply `function` to each component, with numbers standing for all of them."""

    instruction = (_INSTRUCTIONS | _KEY_INSTRUCTIONS).get(function)
    dtype = _KEY if function in _KEY_INSTRUCTIONS else types.float64

    def result(*operands: Any) -> Vector | None:
        kinds = [operand for operand in operands if not isinstance(operand, types.Number)]
        if not all(isinstance(kind, Vector) and kind.dtype in (dtype, _KEY) for kind in kinds):
            return None
        return Vector(kinds[0].size, dtype) if len({kind.size for kind in kinds}) == 1 else None

    def lower(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        size = signature.return_type.size

        def widened(value: Any, kind: Any) -> Any:
            if isinstance(kind, Vector):
                floats = ir.VectorType(_DOUBLE, size)
                return value if kind.dtype == dtype else builder.uitofp(value, floats)
            number = context.cast(builder, value, kind, dtype)
            return _shuffled(builder, _packed(builder, [number]), [0] * size)

        vectors = list(map(widened, operands, signature.args))
        if instruction:
            return instruction(builder, *vectors)
        scalar = context.get_function(function, types.float64(*[types.float64] * len(operands)))
        lanes = ([builder.extract_element(x, _LANE(c)) for x in vectors] for c in range(size))
        return _packed(builder, [scalar(builder, parts) for parts in lanes])

    unary = len(patterns[0]) == 1
    type_callable(function)(lambda _: (lambda x: result(x)) if unary else lambda x, y: result(x, y))
    for pattern in patterns:
        lower_builtin(function, *pattern)(lower)


for _function in UNARY:
    _componentwise(_function, (Vector,))
for _function in [*BINARY, *_KEY_INSTRUCTIONS]:
    _componentwise(_function, (Vector, Vector), (Vector, types.Number), (types.Number, Vector))


@intrinsic
def _from_tuple(context: Any, parts: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _packed(builder, cgutils.unpack_tuple(builder, arguments[0], len(parts)))

    return Vector(len(parts))(types.UniTuple(types.float64, len(parts))), lower


@intrinsic
def _summed(context: Any, vector: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, size = arguments[0], vector.size
        while size > 1:
            half = 1 << (size - 1).bit_length() - 1
            upper = _shuffled(builder, value, [min(half + lane, size) for lane in range(half)])
            value, size = builder.fadd(_shuffled(builder, value, range(half)), upper), half
        return builder.extract_element(value, _LANE(0))

    return types.float64(vector), lower


@intrinsic
def _select(context: Any, mask: Any, chosen: Any, other: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        compare = builder.icmp_unsigned if mask.dtype == _KEY else builder.fcmp_ordered
        return builder.select(compare("!=", arguments[0], arguments[0].type(None)), *arguments[1:])

    return chosen(mask, chosen, chosen), lower


@intrinsic
def _lane(context: Any, vector: Any, index: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wrapped = builder.urem(builder.add(arguments[1], size := intp(vector.size)), size)
        return builder.extract_element(arguments[0], wrapped)

    return types.float64(vector, types.intp), lower


def _address(context: Any, builder: Any, kind: Any, arguments: Any, size: int) -> Any:
    """Where a `Vector` begins in a row of a C-ordered array. A flat one has rows of its size."""
    array = context.make_array(kind)(context, builder, arguments[0])
    width = builder.extract_value(array.shape, kind.ndim - 1) if kind.ndim > 1 else intp(size)
    first = builder.gep(array.data, [builder.mul(arguments[1], width)])
    return builder.bitcast(first, context.get_value_type(Vector(size, kind.dtype)).as_pointer())


@intrinsic
def _load(context: Any, values: Any, index: Any, form: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, values, arguments, len(form)), align=8)

    if values.layout == "C" and values.dtype in (types.float64, _KEY):
        return Vector(len(form), values.dtype)(values, types.intp, form), lower
    return None


@intrinsic
def _store(context: Any, values: Any, index: Any, vector: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, values, arguments, vector.size), 8)
        return context.get_dummy_value()

    if values.layout == "C" and values.dtype == types.float64:
        return types.none(values, types.intp, vector), lower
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
        array = context.make_array(result)(context, builder)
        layout = {"shape": [intp(SCRATCH)], "strides": [intp(size)], "itemsize": intp(size)}
        context.populate_array(array, data=data, meminfo=None, **layout)
        return array._getvalue()

    return result(kind), lower


@overload(len, strict=False)
def _length(vector: Any) -> Any:
    size = getattr(vector, "size", None)
    return (lambda vector: size) if isinstance(vector, Vector) else None


@overload(operator.getitem, strict=False)
def _item(vector: Any, index: Any) -> Any:
    return (lambda vector, index: _lane(vector, index)) if isinstance(vector, Vector) else None


from_tuple: Any = _from_tuple
"""`from_tuple(parts)`: the `Vector` with these components."""
load: Any = _load
"""`load(values, index, form)`: a row of a C-ordered array, as a `Vector` as long as `form`."""
store: Any = _store
"""`store(values, index, vector)`: write a row of a C-ordered array."""
summed: Any = _summed
"""`summed(vector)`: the sum of the components, half against half."""
select: Any = _select
"""`select(mask, chosen, other)`: `np.where` for three `Vector`s."""
rebuild: Any = _rebuild
"""`rebuild(record, fields)`: a record of the same class, whose fields may have other types."""
scratch: Any = _scratch
"""`scratch(dtype)`: a work array of length `SCRATCH` on the stack, where nothing can alias it."""
