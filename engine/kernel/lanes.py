"""Moves several elements of a buffer in one instruction, which Numba has no way to ask for."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from recspread.engine.kernel.struct import apart, element

LANES = 8
FLAGS = 64
_INT32 = ir.IntType(32)


def _lanes_at(context: Any, builder: Any, buffer: Any, args: Any, count: int = LANES) -> Any:
    """The address of ``count`` elements from ``buffer[index]`` on, the two in ``args``."""
    lanes = ir.VectorType(context.get_data_type(buffer.dtype), count)
    first = element(context, builder, types.none(buffer, types.int64), args)
    return builder.bitcast(first, lanes.as_pointer())


def _store(context: Any, builder: Any, buffer: Any, args: Any, values: Any) -> Any:
    last = builder.add(args[1], args[1].type(LANES - 1))
    _lanes_at(context, builder, buffer, [args[0], last])  # Only for the check of bounds.
    address = _lanes_at(context, builder, buffer, args)
    apart(builder.store(values, address, align=1), buffer.name)
    return context.get_dummy_value()


def _in_every_lane(builder: Any, value: Any) -> Any:
    values = ir.VectorType(value.type, LANES)(None)
    for lane in range(LANES):
        values = builder.insert_element(values, value, _INT32(lane))
    return values


def _load_the_last(builder: Any, address: Any, left: Any) -> Any:
    """Load only the ``left`` elements that a buffer still has."""
    kind, lefts = address.type.pointee, _in_every_lane(builder, builder.trunc(left, _INT32))
    exists = builder.icmp_signed("<", lefts.type([*range(LANES)]), lefts)
    signature = ir.FunctionType(kind, [address.type, _INT32, exists.type, kind])
    name = f"llvm.masked.load.v{LANES}{kind.element.intrinsic_name}.p0"
    load = cgutils.get_or_insert_function(builder.module, signature, name)
    return builder.call(load, [address, _INT32(1), exists, kind(None)])


def _copy_lanes(typing_context: Any, target: Any, to: Any, source: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _lanes_at(context, builder, source, args[2:])
        size = builder.extract_value(args[2], 1)
        fits = builder.icmp_signed("<=", args[3], builder.sub(size, size.type(LANES)))
        with builder.if_else(fits, likely=True) as (whole, partial):
            with whole:
                _store(context, builder, target, args[:2], builder.load(address, align=1))
            with partial:
                values = _load_the_last(builder, address, builder.sub(size, args[3]))
                _store(context, builder, target, args[:2], values)
        return context.get_dummy_value()

    return types.none(target, types.int64, source, types.int64), emit


def _fill_lanes(typing_context: Any, target: Any, to: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _store(context, builder, target, args[:2], _in_every_lane(builder, args[2]))

    return types.none(target, types.int64, target.dtype), emit


def _flags_from(typing_context: Any, flags: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = builder.load(_lanes_at(context, builder, flags, args, FLAGS), align=1)
        are_set = builder.icmp_unsigned("!=", values, values.type(None))
        return builder.bitcast(are_set, ir.IntType(FLAGS))

    return types.int64(flags, types.int64), emit


copy_lanes: Callable[[Any, int, Any, Any], None] = intrinsic(_copy_lanes)
"""``target[to : to + LANES] = source[start : start + LANES]``, where the source may end sooner."""
fill_lanes: Callable[[Any, int, float], None] = intrinsic(_fill_lanes)
"""``target[to : to + LANES] = value``"""
flags_from: Callable[[Any, int], int] = intrinsic(_flags_from)
"""``flags[start : start + FLAGS]`` as the bits of one word, the first one lowest."""
