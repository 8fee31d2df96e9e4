"""Makes logs with a known amount of word of mouth, beside things that can pass for it.

The logs come from a plain Dijkstra search that shares no code with the engine.
"""

import heapq
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

END = 100.0
FADES = {"launch": 0.03, "adoption": 0.25}


@dataclass(frozen=True)
class World:
    users: int = 1000
    items: int = 30
    reach: float = 0.12
    """The hazard from outside that the average user meets in all."""
    interest: float = 0.0
    """Outside interest changes at this rate."""
    appeal: float = 0.0
    """The standard deviation of the logarithm of an item's appeal."""
    taste: float = 0.0
    """The same for a community's taste for an item."""
    activity: float = 0.0
    """A user's activity is their degree to this power."""
    clock: str = "launch"
    strength: float = 0.0
    """The hazard that one edge carries in all, over that which a user meets from outside."""
    is_rounded: bool = False


CONFOUNDED = World(interest=-0.03, appeal=0.8, taste=1.0, activity=1.0)
ONE_ITEM = World(users=300, items=1, reach=1.7)
WITHOUT = {
    "independent times, one item": ONE_ITEM,
    "the same, rounded": replace(ONE_ITEM, is_rounded=True),
    "independent times, 30 items": World(),
    "fading interest, unequal items": World(interest=-0.05, appeal=1.0),
    "rising interest, unequal items": World(interest=0.04, appeal=1.0),
    "shared tastes": World(taste=1.0),
    "strong shared tastes, many adopters": World(taste=1.5, reach=0.5),
    "activity that rises with degree": World(activity=1.0),
    "the same, many adopters of one item": World(activity=1.0, items=1, reach=1.0),
    "all of these": CONFOUNDED,
    "all of these, rounded": replace(CONFOUNDED, is_rounded=True),
}
WITH = {
    "from the launch": World(interest=-0.03, appeal=0.8, strength=0.75),
    "from the adoption": World(interest=-0.03, appeal=0.8, strength=0.3, clock="adoption"),
    "from the launch, confounded": replace(CONFOUNDED, strength=0.3),
    "from the adoption, confounded": replace(CONFOUNDED, strength=0.12, clock="adoption"),
}


def friendships(random, users):
    """Give pairs, mostly within communities of 50, among users of unequal sociability."""
    sociability = random.lognormal(0, 0.7, users)
    ends = sociability.cumsum()
    source = ends.searchsorted(random.uniform(0, ends[-1], 4 * users))
    bounds = np.append(0, ends[49::50])
    near = random.uniform(bounds[source // 50], bounds[source // 50 + 1])
    far = random.uniform(0, ends[-1], len(source))
    target = ends.searchsorted(np.where(random.random(len(source)) < 0.8, near, far))
    pairs = np.unique(np.sort([source, target], axis=0), axis=1)
    return pairs[:, pairs[0] != pairs[1]]


def outside_times(random, world, readiness):
    share = random.exponential(size=world.users) / (world.reach * readiness + 1e-300)
    if not world.interest:
        return share * END
    times = np.log1p(share.clip(max=1) * np.expm1(world.interest * END)) / world.interest
    return np.where(share < 1, times, np.inf)


def spread(random, world, times, readiness, friends):
    """Let adopters win their friends. Give the adopters with their times, and who was so won."""
    decay, adopted, won = FADES[world.clock], {}, set()
    waiting = [(time, user, False) for user, time in enumerate(times) if time < END]
    heapq.heapify(waiting)
    while waiting:
        time, user, is_won = heapq.heappop(waiting)
        if user in adopted:
            continue
        adopted[user] = time
        won |= {user} if is_won else set()
        left = world.strength * world.reach * np.exp(-decay * time * (world.clock == "launch"))
        for friend in friends[user] if left else ():
            share = random.exponential() / (left * readiness[friend])
            if share < 1 and (later := time - np.log1p(-share) / decay) < END:
                heapq.heappush(waiting, (later, friend, True))
    return adopted, won


def simulate(world, seed):
    """Give a scenario with a log, and the share of its adoptions that friends caused."""
    random = np.random.default_rng(seed)
    source, target = friendships(random, world.users)
    friends = [[] for _ in range(world.users)]
    for one, other in zip(source.tolist(), target.tolist(), strict=True):
        friends[one].append(other)
        friends[other].append(one)
    activity = np.array([len(own) for own in friends], float) ** world.activity
    rows, caused = [], 0
    for item in range(world.items):
        taste = random.lognormal(-(world.taste**2) / 2, world.taste, world.users // 50).repeat(50)
        readiness = taste * activity / activity.mean() + 1e-12
        appeal = random.lognormal(-(world.appeal**2) / 2, world.appeal)
        times = outside_times(random, world, appeal * readiness)
        adopted, won = spread(random, world, times, readiness, friends)
        rows += [(item, user, time) for user, time in adopted.items()]
        caused += len(won)
    log = pd.DataFrame(rows, columns=["item", "user", "time"])
    if world.is_rounded:
        log["time"] = np.floor(log["time"] / 6) * 6
    network = pd.DataFrame({"source": source, "target": target})
    return {"network": network, "log": {"file": log}}, caused / len(log)
