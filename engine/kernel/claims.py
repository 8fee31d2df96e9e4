"""Which sender a node's next adoption is due to."""

from recspread.common.jit import hot, part
from recspread.engine.kernel.draws import Purpose, fold, uniform
from recspread.engine.kernel.machine import bits_of
from recspread.engine.kernel.state import KernelState, key_for, locate


@part
def lot(kernel: KernelState, node: int, source: int, time: float) -> float:
    """The draw that settles a tie."""
    item, user = locate(kernel, node)
    key = fold(key_for(kernel, item, Purpose.TIE), bits_of(time))
    return uniform(fold(key, kernel.edges.user_hash[source]), kernel.edges.user_hash[user])


@hot
def claim(kernel: KernelState, node: int, source: int, time: float) -> bool:
    """Keep the earliest claim on a node. True if this one is earlier than any that is queued."""
    due, holder = kernel.due[node], kernel.source[node]
    wins = is_earlier = time < due
    if time == due:
        wins = lot(kernel, node, source, time) < lot(kernel, node, holder, time)
    kernel.due[node] = time if is_earlier else due
    kernel.source[node] = source if wins else holder
    return bool(is_earlier)
