"""Puts users into their starting states, at each item's launch."""

from recspread.common.jit import part
from recspread.engine.kernel.draws import Purpose, stream, uniform
from recspread.engine.kernel.queue import push
from recspread.engine.kernel.state import TIMER, KernelState, code_of


@part
def queue_starts(kernel: KernelState, item: int) -> None:
    """Queue a move for each user who starts elsewhere. Its detail is their state.

    Drawn states are dealt like cards from a pack, so each has just its count, for all items alike.
    """
    start, users = kernel.start, kernel.edges.users
    key = stream(kernel.replicate_key, Purpose.START)
    for state in range(kernel.states.count):
        start.left[state] = start.count[state]
    for user in range(users):
        if start.is_drawn:
            card, state = int(uniform(key, kernel.edges.user_hash[user]) * (users - user)), 0
            while card >= start.left[state]:
                card, state = card - start.left[state], state + 1
            start.left[state] -= 1
        else:
            state = start.state[user]
        if state:
            node = item * kernel.edges.stride + user
            push(kernel.queue, kernel.launch[item], code_of(TIMER, state, node))
