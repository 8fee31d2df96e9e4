"""Which sender a node's next adoption is due to."""

from recspread.engine.kernel.draws import Purpose, fold, uniform
from recspread.engine.kernel.jit import hot, part
from recspread.engine.kernel.machine import bits_of
from recspread.engine.kernel.state import Cascade, key_for, locate


@part
def lot(cascade: Cascade, node: int, source: int, time: float) -> float:
    """The draw that settles a tie."""
    item, user = locate(cascade, node)
    key = fold(key_for(cascade, item, Purpose.TIE), bits_of(time))
    return uniform(fold(key, cascade.edges.user_hash[source]), cascade.edges.user_hash[user])


@hot
def claim(cascade: Cascade, node: int, source: int, time: float) -> bool:
    """Keep the earliest claim on a node. True if this one is earlier than any that is queued."""
    due, holder = cascade.due[node], cascade.source[node]
    wins = is_earlier = time < due
    if time == due:
        wins = lot(cascade, node, source, time) < lot(cascade, node, holder, time)
    cascade.due[node] = time if is_earlier else due
    cascade.source[node] = source if wins else holder
    return bool(is_earlier)
