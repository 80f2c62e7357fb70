"""A numba type for 32 floats that move together. LLVM finds no vectors of its own in DTW's recurrence.

It is lowered to whatever vectors the processor has. Arrays are contiguous float32, and a place counts elements from
the start. Places are not checked, so an array needs room for all the lanes.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import extending, types

LANES = 32
_VECTOR, _FAST = ir.VectorType(ir.FloatType(), LANES), ("fast",)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")
extending.register_model(_Lanes)(partial(extending.models.PrimitiveModel, be_type=_VECTOR))


def _operation(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a function that emits LLVM code callable from kernels. An array, given as None, arrives as its address."""

    def decorate(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return emit(builder, *(
                context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
                for kind, value in zip(signature.args, values, strict=True)
            ))  # fmt: skip

        def typed(*given: Any) -> Any:
            return result(*(fixed or kind for fixed, kind in zip(parameters, given, strict=True))), generate

        by_count = lambda _, a: typed(a), lambda _, a, b: typed(a, b), lambda _, a, b, c: typed(a, b, c)
        return extending.intrinsic(by_count[len(parameters) - 1])

    return decorate


def _at(builder: Any, array: Any, place: Any) -> Any:
    return builder.bitcast(builder.gep(array, [place]), _VECTOR.as_pointer())


def _picked(builder: Any, lanes: Any, value: Any, picks: list[int]) -> Any:
    """A pick of `LANES` is the value."""
    extra = builder.insert_element(_VECTOR(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(lanes, extra, ir.VectorType(ir.IntType(32), LANES)(picks))


@_operation(_lanes, None, types.intp)
def load(builder: Any, array: Any, place: Any) -> Any:
    return builder.load(_at(builder, array, place), align=4)


@_operation(types.void, None, types.intp, _lanes)
def store(builder: Any, array: Any, place: Any, lanes: Any) -> Any:
    builder.store(lanes, _at(builder, array, place), align=4)


@_operation(_lanes, types.float32)
def spread(builder: Any, value: Any) -> Any:
    return _picked(builder, _VECTOR(ir.Undefined), value, [LANES] * LANES)


@_operation(_lanes, _lanes, types.float32)
def shifted(builder: Any, lanes: Any, first: Any) -> Any:
    """Each value moves up a lane, and `first` comes in."""
    return _picked(builder, lanes, first, [LANES, *range(LANES - 1)])


@_operation(_lanes, types.intp, _lanes, _lanes)
def by_bit(builder: Any, bit: Any, with_bit: Any, without: Any) -> Any:
    """Choose by whether a lane's number has the bit."""
    numbers = ir.VectorType(ir.IntType(32), LANES)
    bits = builder.insert_element(numbers(ir.Undefined), builder.trunc(bit, numbers.element), numbers.element(0))
    bits = builder.and_(builder.shuffle_vector(bits, bits, numbers(None)), numbers(list(range(LANES))))
    return builder.select(builder.icmp_unsigned("!=", bits, numbers(None)), with_bit, without)


@_operation(_lanes, _lanes, _lanes)
def least(builder: Any, one: Any, other: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", one, other, flags=_FAST), one, other, flags=_FAST)


@_operation(_lanes, _lanes, _lanes)
def plus(builder: Any, one: Any, other: Any) -> Any:
    return builder.fadd(one, other, flags=_FAST)


@_operation(_lanes, _lanes, _lanes, _lanes)
def plus_squared_gap(builder: Any, total: Any, one: Any, other: Any) -> Any:
    gap = builder.fsub(one, other, flags=_FAST)
    return builder.fadd(total, builder.fmul(gap, gap, flags=_FAST), flags=_FAST)
