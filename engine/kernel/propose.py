"""From a new sender to queued events, a batch of edges at a time.

One edge after another, the processor spends its time waiting: for a logarithm, then for memory,
then on a branch it guessed wrong. So edges are held back for as long as none of them can be the
next event, and then go through each stage together.
"""

import math

from recspread.common.jit import hot, part
from recspread.engine.kernel.attempts import attempt_time, pull, sender_at, strength_of
from recspread.engine.kernel.claims import claim
from recspread.engine.kernel.clock import decaying_span
from recspread.engine.kernel.draws import at_least, exponential, uniform
from recspread.engine.kernel.machine import prefetch
from recspread.engine.kernel.maths import later
from recspread.engine.kernel.queue import push
from recspread.engine.kernel.state import ADOPTION, ATTEMPT, KernelState, Proposals, Sender, code_of

MOST_CACHED_USERS = 100_000


@hot
def propose(kernel: KernelState, node: int, since: float, now: float) -> None:
    """Note which edges may fire, of a node that has been infectious from ``since``.

    A wait is at least the uniform draw over the peak hazard. That rules many edges out, in a loop
    with no logarithm and no branch, and tells how long the rest can be held back.
    """
    if kernel.has_blocks and kernel.blocked[node]:
        return
    edges, clocks, proposals = kernel.edges, kernel.clocks, kernel.proposals
    sender = sender_at(kernel, node, since, now)
    slowness, window = 0.0, sender.limit - since
    is_at_peak = sender.end == math.inf and clocks.decay[sender.clock] >= 0.0
    if is_at_peak and not (
        edges.timed or kernel.thinning.has_thresholds or kernel.states.has_delay
    ):
        slowness = (1.0 - 1e-9) / (kernel.rate[sender.clock] * sender.strength * sender.level)
        if sender.stretch == 0.0:  # Decay leaves only so much hazard in all.
            window = min(window, 1.0 / clocks.decay[sender.clock] + clocks.step)

    # A queued adoption rules out more than the state does, but takes more room in the cache.
    reads_due = edges.stride <= MOST_CACHED_USERS and not kernel.thinning.active
    idle_due = kernel.states.idle_due
    place, size, shortest, latest = proposals.senders, proposals.size, math.inf, since + window
    for edge in range(edges.first[sender.user], edges.first[sender.user + 1]):
        receiver = sender.base + edges.target[edge]
        least = at_least(sender.key, edges.salt[edge], slowness)
        if edges.weighted or kernel.has_affinity:
            least /= pull(kernel, edge, receiver)
        due = kernel.due[receiver] if reads_due else idle_due[kernel.state[receiver]]
        proposals.candidate[size] = place << 32 | edge
        size += since + least <= (latest if latest < due else due)
        shortest = least if least < shortest else shortest  # Unlike min, this skips 0 / 0.
    proposals.sender[place] = sender
    proposals.senders, proposals.size = place + 1, size
    proposals.soonest = min(proposals.soonest, since + shortest)
    is_plain = sender.clock == 0 and sender.end == math.inf and not sender.stretch and since == now
    proposals.are_mixed |= not is_plain or kernel.states.has_delay


@hot
def _candidate(proposals: Proposals, at: int) -> tuple[Sender, int]:
    return proposals.sender[proposals.candidate[at] >> 32], proposals.candidate[at] & 0xFFFFFFFF


@hot
def _wait_in_lanes(kernel: KernelState) -> None:
    """The waits of `attempt_time`, bit for bit, for first attempts within one piece of a clock."""
    proposals = kernel.proposals
    waits, rates, levels = proposals.time, proposals.rate, proposals.level
    for at in range(proposals.size):
        sender, edge = _candidate(proposals, at)
        prefetch(kernel.due, kernel.edges.target[edge])
        prefetch(kernel.source, kernel.edges.target[edge])
        waits[at], levels[at] = uniform(sender.key, kernel.edges.salt[edge]), sender.level
        rates[at] = kernel.rate[0] * strength_of(kernel, sender, edge)
    for at in range(proposals.size):
        waits[at] = exponential(waits[at]) / rates[at] / levels[at]
    decay = kernel.clocks.decay[0]
    if decay > 0.0:
        for at in range(proposals.size):
            waits[at] = decaying_span(decay, waits[at])


@part
def release(kernel: KernelState) -> None:
    """Time the proposals and queue them: as attempts if they can be refused, else as adoptions."""
    proposals, thins = kernel.proposals, kernel.thinning.active
    in_lanes = not (proposals.are_mixed or thins or kernel.clocks.step or kernel.edges.timed)
    if in_lanes:
        _wait_in_lanes(kernel)
    else:
        for at in range(proposals.size):
            sender, edge = _candidate(proposals, at)
            prefetch(kernel.due, sender.base + kernel.edges.target[edge])
            prefetch(kernel.source, sender.base + kernel.edges.target[edge])
            proposals.time[at] = attempt_time(kernel, sender, edge, 0)

    kept = 0
    for at in range(proposals.size):
        sender, edge = _candidate(proposals, at)
        time, node = proposals.time[at], sender.base + kernel.edges.target[edge]
        if in_lanes:
            time = later(sender.start + time, sender.start)
        proposals.time[kept] = time
        if thins:
            proposals.candidate[kept] = code_of(ATTEMPT, edge, sender.base + sender.user)
            kept += time <= sender.limit
        else:
            proposals.candidate[kept] = code_of(ADOPTION, 0, node)
            kept += claim(kernel, node, sender.user, time if time <= sender.limit else math.nan)
    for at in range(kept):
        push(kernel.queue, proposals.time[at], proposals.candidate[at])
    kernel.work_left -= proposals.size
    proposals.senders, proposals.size, proposals.soonest = 0, 0, math.inf
    proposals.are_mixed = False
