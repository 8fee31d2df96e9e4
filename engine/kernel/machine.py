"""Single processor instructions that Numba does not name."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from recspread.engine.kernel.struct import apart, element


def _instruction(signature: Any, emit: Callable[[Any, Any], Any]) -> Callable[[Any], Any]:
    def typed(typing_context: Any, value: Any) -> Any:
        return signature, lambda context, builder, _, args: emit(builder, args[0])

    return cast(Callable[[Any], Any], intrinsic(typed))


def _unchanged(builder: Any, word: Any) -> Any:
    nothing = ir.InlineAsm(ir.FunctionType(word.type, [word.type]), "", "=r,0")
    return builder.call(nothing, [word], attrs=("readnone", "nounwind"))


_NEVER_ZERO = ir.IntType(1)(1)

leading_zeros: Callable[[int], int] = _instruction(
    types.int64(types.int64), lambda builder, word: builder.ctlz(word, _NEVER_ZERO)
)
trailing_zeros: Callable[[int], int] = _instruction(
    types.int64(types.int64), lambda builder, word: builder.cttz(word, _NEVER_ZERO)
)
bits_of: Callable[[float], int] = _instruction(
    types.int64(types.float64), lambda builder, time: builder.bitcast(time, ir.IntType(64))
)
float_of: Callable[[int], float] = _instruction(
    types.float64(types.int64), lambda builder, bits: builder.bitcast(bits, ir.DoubleType())
)
opaque: Callable[[int], int] = _instruction(
    types.int64(types.int64),
    _unchanged,
)
"""The same number, hidden from the optimiser. As a loop's counter, it stops the loop from being
unrolled, which for a short row of edges would only add branches that are hard to guess."""


def _prefetch(typing_context: Any, buffer: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # A hint may point anywhere, so its index is never checked.
        address = element(context, builder, signature, args, checked=False)
        address = builder.bitcast(address, cgutils.voidptr_t)
        option = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, option, option, option])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, option(0), option(3), option(1)])  # read, keep, data
        return context.get_dummy_value()

    return types.none(buffer, index), emit


prefetch: Callable[[Any, int], None] = intrinsic(_prefetch)


LANES = 8


def _lanes_at(context: Any, builder: Any, buffer: Any, args: Any, checked: bool) -> Any:
    """The address of `LANES` elements from ``buffer[index]`` on, which are the two arguments."""
    signature = types.none(buffer, types.int64)
    if checked:
        element(
            context, builder, signature, [args[0], builder.add(args[1], args[1].type(LANES - 1))]
        )
    lanes = ir.VectorType(context.get_data_type(buffer.dtype), LANES)
    return builder.bitcast(element(context, builder, signature, args), lanes.as_pointer())


def _copy_lanes(typing_context: Any, target: Any, to: Any, source: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _lanes_at(context, builder, source, args[2:], checked=False)
        # A plain load would read past the source's end, so the last few are masked.
        left = builder.sub(builder.extract_value(args[2], 1), args[3])
        kind = address.type.pointee
        slot = cgutils.alloca_once(builder, kind)
        with builder.if_else(
            builder.icmp_signed(">=", left, left.type(LANES)), likely=True
        ) as ways:
            with ways[0]:
                builder.store(builder.load(address, align=1), slot)
            with ways[1]:
                cgutils.raw_memcpy(
                    builder, slot, address, left, context.get_abi_sizeof(kind.element)
                )
        values = builder.load(slot)
        address = _lanes_at(context, builder, target, args[:2], checked=True)
        apart(builder.store(values, address, align=1), target.name)
        return context.get_dummy_value()

    return types.none(target, types.int64, source, types.int64), emit


def _fill_lanes(typing_context: Any, target: Any, to: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = ir.VectorType(args[2].type, LANES)(None)
        for lane in range(LANES):
            values = builder.insert_element(values, args[2], ir.IntType(32)(lane))
        address = _lanes_at(context, builder, target, args[:2], checked=True)
        apart(builder.store(values, address, align=1), target.name)
        return context.get_dummy_value()

    return types.none(target, types.int64, target.dtype), emit


def _flags_from(typing_context: Any, flags: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = ir.VectorType(ir.IntType(8), 64)
        address = builder.bitcast(element(context, builder, signature, args), word.as_pointer())
        are_set = builder.icmp_unsigned("!=", builder.load(address, align=1), word(None))
        return builder.bitcast(are_set, ir.IntType(64))

    return types.int64(flags, types.int64), emit


flags_from: Callable[[Any, int], int] = intrinsic(_flags_from)
copy_lanes: Callable[[Any, int, Any, int], None] = intrinsic(_copy_lanes)
fill_lanes: Callable[[Any, int, float], None] = intrinsic(_fill_lanes)
