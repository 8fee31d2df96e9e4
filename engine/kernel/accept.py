"""Whether an attempt succeeds, judged on the state just before its instant."""

from recspread.engine.kernel.attempts import attempt_time, is_shut, pull, sender_at
from recspread.engine.kernel.claims import claim, lot
from recspread.engine.kernel.clock import first_step, piece_at, step_time
from recspread.engine.kernel.draws import Purpose, fold, stream, uniform
from recspread.engine.kernel.jit import hot, part
from recspread.engine.kernel.queue import push
from recspread.engine.kernel.state import (
    ADOPTION,
    ATTEMPT,
    DETAIL_BITS,
    Cascade,
    Sender,
    Thinning,
    code_of,
    key_for,
    locate,
)


@part
def cross_factor(cascade: Cascade, node: int) -> float:
    """How the other items that the user holds change this one's hazard."""
    item, user = locate(cascade, node)
    factor = 1.0
    for other in range(cascade.items):
        held = other * cascade.edges.stride + user
        if cascade.has_adopted[held] and cascade.state[held] != 0:
            factor *= cascade.thinning.cross_factor[other * cascade.items + item]
    return factor


@part
def cycle_level(thinning: Thinning, time: float) -> float:
    phase = time % thinning.cycle_start[thinning.cycle_rows]
    row = 0
    while thinning.cycle_start[row + 1] <= phase:
        row += 1
    return float(thinning.cycle_level[row])


@hot
def _factor(cascade: Cascade, sender: Sender, edge: int, node: int, time: float) -> float:
    """What multiplies the edge's hazard at ``time``, apart from the number of friends."""
    thinning = cascade.thinning
    factor = cascade.states.susceptible[cascade.state[node]]
    if thinning.crosses:
        factor *= cross_factor(cascade, node)
    if sender.user < cascade.edges.users:
        if thinning.tires:
            factor *= thinning.wear[edge]
        if thinning.cycle_rows:
            factor *= cycle_level(thinning, time + cascade.clocks.slack)
    return float(factor)


@hot
def _friend_factor(cascade: Cascade, sender: Sender, node: int) -> float:
    """Together with `_factor`, this never exceeds the clock's bound."""
    thinning = cascade.thinning
    if thinning.counts_friends and sender.user < cascade.edges.users:
        return float(thinning.friend_factor[thinning.friends[node]])
    return 1.0


@part
def _passes_threshold(cascade: Cascade, sender: Sender, edge: int, node: int) -> bool:
    cascade.thinning.pressure[node] += pull(cascade, edge, node)
    key = key_for(cascade, sender.item, Purpose.THRESHOLD)
    threshold = uniform(key, cascade.edges.user_hash[node - sender.base])
    return bool(cascade.thinning.pressure[node] >= threshold)


@hot
def _chance(cascade: Cascade, sender: Sender, edge: int, node: int, time: float) -> float:
    clocks, bound = cascade.clocks, cascade.thinning.bound[sender.clock]
    if cascade.thinning.has_thresholds:
        return 1.0 if _passes_threshold(cascade, sender, edge, node) else 0.0
    friends = _friend_factor(cascade, sender, node)
    if cascade.edges.timed and cascade.edges.opens[edge] == cascade.edges.closes[edge]:
        time = cascade.edges.opens[edge]
        probability = cascade.probability[sender.item]
    elif clocks.step:
        time = step_time(clocks, first_step(clocks, time) - 1.0)
        probability = cascade.rate[sender.clock] * clocks.step
    else:
        return float(_factor(cascade, sender, edge, node, time) * friends / bound)
    # A probability stops at 1, so the true one and the bound's are clipped apart.
    level = piece_at(clocks, sender.clock, sender.origin, time).level
    probability *= sender.strength * pull(cascade, edge, node) * level
    share = _factor(cascade, sender, edge, node, time) / bound
    chance = min(probability * share, 1.0)
    if friends != 1.0:  # So that k friends together fail as often as g(k) single ones would.
        chance = 1.0 - (1.0 - chance) ** friends
    return float(chance / min(probability, 1.0))


@part
def attempt(cascade: Cascade, sender_node: int, edge: int, time: float) -> None:
    """Accept or refuse an attempt, and queue the edge's next."""
    edges, thinning = cascade.edges, cascade.thinning
    sender = sender_at(cascade, sender_node, time, time)
    node = sender.base + edges.target[edge]
    if cascade.due[node] < time:
        return  # The receiver is out of reach for good.
    if cascade.has_blocks and (cascade.blocked[sender_node] or is_shut(cascade, sender, edge)):
        return  # Lifting the block rebuilds the queue.
    made = thinning.attempts[sender.item * edges.count + edge]
    chance = _chance(cascade, sender, edge, node, time)
    key = stream(fold(sender.key, made), Purpose.ACCEPT)
    if chance == 1.0 or (chance > 0.0 and uniform(key, edges.salt[edge]) < chance):
        if claim(cascade, node, sender.user, time):
            # Items that reach a user in the same instant take turns by lot.
            turn = lot(cascade, node, node - sender.base, time) if thinning.crosses else 0.0
            push(cascade.queue, time, code_of(ADOPTION, int(turn * (1 << DETAIL_BITS)), node))
        if thinning.tires and cascade.source[node] == sender.user:
            thinning.via[node] = edge
    if thinning.has_thresholds or (chance == 0.0 and thinning.lasting):
        return
    time = attempt_time(cascade, sender, edge, made)
    if time <= sender.limit:
        push(cascade.queue, time, code_of(ATTEMPT, edge, sender_node))


@part
def count_friend(cascade: Cascade, node: int, change: int) -> None:
    """Tell a node's neighbours that it has started or stopped sending."""
    edges = cascade.edges
    item, user = locate(cascade, node)
    if user == edges.users or (cascade.has_blocks and cascade.blocked[node]):
        return
    counted = -1
    for edge in range(edges.first[user], edges.first[user + 1]):
        is_cut = cascade.has_blocks and cascade.cut[item * edges.count + edge]
        is_void = edges.weighted and edges.weight[edge] == 0.0
        if edges.target[edge] != counted and not (is_cut or is_void):  # Layers repeat a friend.
            counted = edges.target[edge]
            cascade.thinning.friends[node - user + counted] += change
