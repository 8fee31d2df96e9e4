"""Single processor instructions that Numba does not name."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from recspread.engine.kernel.struct import element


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
float_of: Callable[[Any], float] = _instruction(
    types.float64(types.int64), lambda builder, bits: builder.bitcast(bits, ir.DoubleType())
)
opaque: Callable[[Any], Any] = _instruction(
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


prefetch: Callable[[Any, Any], None] = intrinsic(_prefetch)
