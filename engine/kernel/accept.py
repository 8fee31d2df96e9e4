"""Whether an attempt succeeds, judged on the state just before its instant."""

from recspread.common.jit import hot, part
from recspread.engine.kernel.attempts import attempt_time, is_shut, pull, sender_at
from recspread.engine.kernel.claims import claim, lot
from recspread.engine.kernel.clock import first_step, piece_at, step_time
from recspread.engine.kernel.draws import Purpose, fold, stream, uniform
from recspread.engine.kernel.queue import push
from recspread.engine.kernel.state import (
    ADOPTION,
    ATTEMPT,
    DETAIL_BITS,
    KernelState,
    Sender,
    Thinning,
    code_of,
    key_for,
    locate,
)


@part
def cross_factor(kernel: KernelState, node: int) -> float:
    """How the other items that the user holds change this one's hazard."""
    item, user = locate(kernel, node)
    factor = 1.0
    for other in range(kernel.items):
        held = other * kernel.edges.stride + user
        if kernel.has_adopted[held] and kernel.state[held] != 0:
            factor *= kernel.thinning.cross_factor[other * kernel.items + item]
    return factor


@part
def cycle_level(thinning: Thinning, time: float) -> float:
    phase = time % thinning.cycle_start[thinning.cycle_rows]
    row = 0
    while thinning.cycle_start[row + 1] <= phase:
        row += 1
    return float(thinning.cycle_level[row])


@hot
def _factor(kernel: KernelState, sender: Sender, edge: int, node: int, time: float) -> float:
    """What multiplies the edge's hazard at ``time``, apart from the number of friends."""
    thinning = kernel.thinning
    factor = kernel.states.susceptible[kernel.state[node]]
    if thinning.crosses:
        factor *= cross_factor(kernel, node)
    if sender.user < kernel.edges.users:
        if thinning.tires:
            factor *= thinning.wear[edge]
        if thinning.cycle_rows:
            factor *= cycle_level(thinning, time + kernel.clocks.slack)
    return float(factor)


@hot
def _friend_factor(kernel: KernelState, sender: Sender, node: int) -> float:
    """Together with `_factor`, this never exceeds the clock's bound."""
    thinning = kernel.thinning
    if thinning.counts_friends and sender.user < kernel.edges.users:
        return float(thinning.friend_factor[thinning.friends[node]])
    return 1.0


@hot
def threshold_of(kernel: KernelState, item: int, user: int) -> float:
    return uniform(key_for(kernel, item, Purpose.THRESHOLD), kernel.edges.user_hash[user])


@part
def _passes_threshold(kernel: KernelState, sender: Sender, edge: int, node: int) -> bool:
    kernel.thinning.pressure[node] += pull(kernel, edge, node)
    threshold = threshold_of(kernel, sender.item, node - sender.base)
    return bool(kernel.thinning.pressure[node] >= threshold)


@hot
def _chance(kernel: KernelState, sender: Sender, edge: int, node: int, time: float) -> float:
    clocks, bound = kernel.clocks, kernel.thinning.bound[sender.clock]
    if kernel.thinning.has_thresholds:
        return 1.0 if _passes_threshold(kernel, sender, edge, node) else 0.0
    friends = _friend_factor(kernel, sender, node)
    if kernel.edges.timed and kernel.edges.opens[edge] == kernel.edges.closes[edge]:
        time = kernel.edges.opens[edge]
        probability = kernel.probability[sender.item]
    elif clocks.step:
        time = step_time(clocks, first_step(clocks, time) - 1.0)
        probability = kernel.rate[sender.clock] * clocks.step
    else:
        return float(_factor(kernel, sender, edge, node, time) * friends / bound)
    # A probability stops at 1, so the true one and the bound's are clipped apart.
    level = piece_at(clocks, sender.clock, sender.origin, time).level
    probability *= sender.strength * pull(kernel, edge, node) * level
    share = _factor(kernel, sender, edge, node, time) / bound
    chance = min(probability * share, 1.0)
    if friends != 1.0:  # So that k friends together fail as often as g(k) single ones would.
        chance = 1.0 - (1.0 - chance) ** friends
    return float(chance / min(probability, 1.0))


@part
def attempt(kernel: KernelState, sender_node: int, edge: int, time: float) -> None:
    """Accept or refuse an attempt, and queue the edge's next."""
    edges, thinning = kernel.edges, kernel.thinning
    sender = sender_at(kernel, sender_node, time, time)
    node = sender.base + edges.target[edge]
    if kernel.due[node] < time:
        return  # The receiver is out of reach for good.
    if kernel.has_blocks and (kernel.blocked[sender_node] or is_shut(kernel, sender, edge)):
        return  # Lifting the block rebuilds the queue.
    made = thinning.attempts[sender.item * edges.count + edge]
    chance = _chance(kernel, sender, edge, node, time)
    key = stream(fold(sender.key, made), Purpose.ACCEPT)
    if chance == 1.0 or (chance > 0.0 and uniform(key, edges.salt[edge]) < chance):
        if claim(kernel, node, sender.user, time):
            # Items that reach a user in the same instant take turns by lot.
            turn = lot(kernel, node, node - sender.base, time) if thinning.crosses else 0.0
            push(kernel.queue, time, code_of(ADOPTION, int(turn * (1 << DETAIL_BITS)), node))
        if thinning.tires and kernel.source[node] == sender.user:
            thinning.via[node] = edge
    if thinning.has_thresholds or (chance == 0.0 and thinning.lasting):
        return
    time = attempt_time(kernel, sender, edge, made)
    if time <= sender.limit:
        push(kernel.queue, time, code_of(ATTEMPT, edge, sender_node))


@part
def count_friend(kernel: KernelState, node: int, change: int) -> None:
    """Tell a node's neighbours that it has started or stopped sending."""
    edges = kernel.edges
    item, user = locate(kernel, node)
    if user == edges.users or (kernel.has_blocks and kernel.blocked[node]):
        return
    counted = -1
    for edge in range(edges.first[user], edges.first[user + 1]):
        is_cut = kernel.has_blocks and kernel.cut[item * edges.count + edge]
        is_void = edges.weighted and edges.weight[edge] == 0.0
        if edges.target[edge] != counted and not (is_cut or is_void):  # Layers repeat a friend.
            counted = edges.target[edge]
            kernel.thinning.friends[node - user + counted] += change
