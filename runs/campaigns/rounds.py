"""Runs the closed loop, in which recommenders learn from the spread and recommend again.

Rounds
------

```yaml
time: {horizon: 8 weeks, bin: week}
network: {generator: barabasi_albert}
data: {synthetic: {users: 500, items: 100}}
model: {beta0: 0.01/day, outside: 0.001/day}
items: {top: 30}
seeding:
  strategies: [collaborative, popularity]
  lists: 1
  rounds: {every: week, active: 50%}
```

Rounds are a SimPy process. The first is at time 0, and the last just before the horizon or at
``until``.

1. The recommender learns every first adoption so far, from a round, a friend or outside. Each
   enters the interactions with its time and the mean rating of their adoptions. Refusals are not
   learnt.
2. A share ``active`` of the users come by. They are drawn anew in each round, and are the same for
   all strategies.
3. Under ``lists``, each of them is shown their best items. Under ``budget``, each item is shown to
   its best users among them. Either way the number is for one round, and ties are drawn by lot.
4. Those who accept adopt at once, and count as seeds.

Only launched items of the campaign are shown. Nobody is shown an item that they have, or the same
item twice. So given enough rounds, every strategy shows everyone everything, and only the order
differs: keep rounds × ``active`` × ``lists`` well below the number of items if you want to compare
final reach.

Affinities do not change during a run. What a user consumes can narrow, but what they like cannot.

A recommender with an ``update`` method learns incrementally. Any other is fitted again in each
round. Each replicate has its own ``copy.deepcopy`` of it. Listed users and seed files keep their
own times. ``optimal``, ``affinity: own`` and ``horizon: end`` are refused.

``seeds.csv`` has a row for each showing, which can be millions. ``keep_events: 0`` leaves them out.

A strategy may change hands. The one that takes over first learns all that has happened so far.

```yaml
seeding:
  strategies:
    - name: switch
      schedule: [collaborative, {kind: popularity, from: 4 weeks}, {kind: none, from: 6 weeks}]
  lists: 1
  rounds: week
```
"""

import copy
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import simpy
from numpy.typing import NDArray

from recspread.common.arrays import Users
from recspread.common.errors import InputError
from recspread.common.jit import entry
from recspread.common.shortlists import Shortlists, consider
from recspread.common.units import DAYS
from recspread.engine import chance
from recspread.engine.contagion import Contagion
from recspread.engine.kernel.draws import Purpose, fold, uniform
from recspread.recommenders import Interactions, Recommender
from recspread.recommenders.protocol import not_finite, score_table, update
from recspread.runs.campaigns.launches import Launch
from recspread.runs.campaigns.replicate import Replicate
from recspread.runs.campaigns.worlds import World
from recspread.runs.seeding.audiences import accepts
from recspread.runs.seeding.strategies import Listing, Ranking, Schedule, explaining


@dataclass(frozen=True)
class FittedPhase:
    """From ``start``, users are ranked by a fitted recommender, by fixed scores, or not at all."""

    start: float
    ranker: Recommender | NDArray[np.float64] | None


@dataclass(frozen=True)
class FittedRounds:
    """Holds one strategy's rounds in one world. Replicates share it, so it never changes."""

    name: str
    phases: list[FittedPhase]
    times: NDArray[np.float64]
    active: float
    budget: int | None
    lists: int | None
    always_accept: bool
    training: Interactions | None
    days_per_unit: float

    @cached_property
    def first_day(self) -> float:
        """Return the day of the last interaction, since the run follows on from the data."""
        pairs = self.training.pairs if self.training else None
        return float(pairs["time"].max()) if pairs is not None and "time" in pairs else 0.0

    @property
    def runs_users_code(self) -> bool:
        return False  # A recommender works once a round, not at every event.

    def start(self, replicate: Replicate) -> None:
        replicate.simulation.env.process(self._recommending(replicate))

    def _recommending(self, replicate: Replicate) -> Generator[simpy.Event, None, None]:
        simulation = replicate.simulation
        platform = Platform(self, replicate.launches, simulation.contagion, replicate.key)
        for number, time in enumerate(self.times.tolist()):
            yield simulation.at(time)
            replicate.heartbeat()
            platform.observe(*replicate.new_adoptions())
            replicate.seed(*platform.show(number))


def rounds_of(world: World, name: str) -> FittedRounds | None:
    """Fit a strategy for its rounds, or return None if it shows each item only once."""
    campaign, strategy = world.campaign, world.campaign.strategies[name]
    settings = campaign.seeding.rounds
    if settings is None or not isinstance(strategy, Ranking | Schedule):
        return None
    phases = strategy.phases if isinstance(strategy, Schedule) else {0.0: strategy}
    return FittedRounds(
        name,
        [FittedPhase(start, _ranker(name, part, world.training)) for start, part in phases.items()],
        campaign.round_times,
        settings.active,
        campaign.budget,
        campaign.seeding.lists,
        campaign.always_accepts,
        world.training,
        float(DAYS[campaign.scenario.time.unit]),
    )


def _ranker(
    name: str, part: Ranking | Listing, training: Interactions | None
) -> Recommender | NDArray[np.float64] | None:
    if isinstance(part, Listing):
        return None
    scores = part.fit(training)
    return scores("") if part.recommender is None else _copied(name, part.recommender, training)


def _copied(name: str, recommender: Recommender, training: Interactions | None) -> Recommender:
    try:
        return copy.deepcopy(recommender, {id(training): training})
    except (TypeError, copy.Error) as error:
        raise InputError(
            f"Each replicate updates its own copy of {name}, but copy.deepcopy failed: {error}"
        ) from error


class Platform:
    """Tracks what the recommenders of one replicate know, and what they may still show to whom.

    Items are positions among the launches.
    """

    def __init__(
        self, rounds: FittedRounds, launches: Sequence[Launch], contagion: Contagion, key: np.uint64
    ) -> None:
        self.rounds, self.key, self.picks = rounds, key, launches[0].picks
        users, ids = contagion.edges.users, [launch.item.id for launch in launches]
        self._users = contagion.network.users
        self._launch = np.array([launch.item.launch for launch in launches])
        self._hashes = (
            contagion.network.user_hashes,
            np.array([contagion.item_hashes[item] for item in ids]),
        )
        self._had = np.zeros((users, len(ids)), bool)
        self._affinity = np.ones((len(ids), users))
        for item, launch in enumerate(launches):
            self._had[launch.history, item] = True
            if launch.likes is not None and not rounds.always_accept:
                self._affinity[item] = launch.likes
        never = None if rounds.always_accept else contagion.never
        self._never = np.zeros(users) if never is None else never
        self._may_be_shown = ~self._had
        self._data = data = rounds.training
        self._columns = np.array([data.column(item) if data else 0 for item in ids])
        self._adoption_batches: list[pd.DataFrame] = []
        self._phase = -1  # No phase has taken over yet.
        self._ranker = rounds.phases[0].ranker
        self._batches_learnt = 0

    def observe(self, items: Users, users: Users, times: NDArray[np.float64]) -> None:
        """Take note of first adoptions."""
        self._may_be_shown[users, items] = False
        if self._data is not None and (is_new := ~self._had[users, items]).any():
            days = self.rounds.first_day + times * self.rounds.days_per_unit
            rows = {"user": users, "item": self._columns[items], "time": days}
            self._adoption_batches.append(
                pd.DataFrame({name: part[is_new] for name, part in rows.items()})
            )

    def show(self, number: int) -> tuple[Users, Users, NDArray[np.bool_]]:
        """Return the items and users that a round pairs, in order of item, and who accepts."""
        with explaining(self.rounds.name):
            items, users = self._pairs(number)
        order = np.argsort(items, kind="stable")
        items, users, accepted = items[order], users[order], np.empty(len(order), bool)
        self._may_be_shown[users, items] = False
        _take_up(items, users, self.key, self._hashes, self._affinity, self._never, accepted)
        return items, users, accepted

    def _pairs(self, number: int) -> tuple[Users, Users]:
        rounds, time = self.rounds, self.rounds.times[number]
        visits = chance.draws(chance.keys(self.key, Purpose.VISIT, number)[0], self._hashes[0])
        is_wanted = (visits < rounds.active) & self._may_be_shown.any(axis=1)
        items = np.flatnonzero(self._launch <= time).astype(np.int32)
        users = np.flatnonzero(is_wanted).astype(np.int32)
        ranker = self._up_to_date(time) if len(users) and len(items) else None
        if ranker is None:
            return np.empty(0, np.int32), np.empty(0, np.int32)
        table: NDArray[np.floating]
        if isinstance(ranker, np.ndarray):
            table = np.broadcast_to(ranker[users, None], (len(users), len(items)))
        else:
            table = score_table(ranker, users, self._columns[items], self._users)
            table = table if table.dtype == np.float32 else table.astype(float, copy=False)
        by_item = rounds.lists is None
        lists = Shortlists.empty(
            len(items if by_item else users), rounds.lists or rounds.budget or 0
        )
        key = chance.keys(self.key, Purpose.PICK, self.picks, number)[0]
        if not _shortlist(
            table, users, items, self._may_be_shown, key, self._hashes, by_item, lists
        ):
            raise not_finite()
        owners, members = np.nonzero(lists.member >= 0)[0], lists.member[lists.member >= 0]
        return (items[owners], members) if by_item else (members, users[owners])

    def _up_to_date(self, time: float) -> Recommender | NDArray[np.float64] | None:
        """Return the ranker in charge, after it has learnt all that happened since it last ran."""
        rounds = self.rounds
        phase = sum(phase.start <= time for phase in rounds.phases) - 1
        if phase != self._phase:
            self._phase, self._ranker = phase, rounds.phases[phase].ranker
            self._data, self._batches_learnt = rounds.training, 0
            if isinstance(self._ranker, Recommender):
                self._ranker = _copied(rounds.name, self._ranker, rounds.training)
        unlearnt = self._adoption_batches[self._batches_learnt :]
        if self._data and isinstance(self._ranker, Recommender) and unlearnt:
            news = pd.concat(unlearnt)
            self._data = self._data.adding(news)
            self._batches_learnt = len(self._adoption_batches)
            update(self._ranker, self._data, news["user"].to_numpy(), news["item"].to_numpy())
        return self._ranker


@entry
def _shortlist(
    table: NDArray[np.floating],
    users: Users,
    items: Users,
    may_be_shown: NDArray[np.bool_],
    key: np.uint64,
    hashes: tuple[chance.Words, chance.Words],
    by_item: bool,
    lists: Shortlists,
) -> bool:
    """Fill ``lists`` with each item's best users, or each user's best items.

    Return whether all scores were finite.
    """
    is_finite, worst = True, lists.score
    for row in range(len(users) if worst.size else 0):
        user = np.uint64(users[row])
        own_key = fold(key, hashes[0][user])
        for column in range(len(items)):
            score, item = table[row, column], np.uint64(items[column])
            owner = column if by_item else row
            is_finite &= np.isfinite(score)
            if (score >= worst[owner, 0]) & may_be_shown[user, item]:
                lot = uniform(own_key, hashes[1][item])
                consider(lists, owner, score, lot, users[row] if by_item else items[column])
    return is_finite


@entry
def _take_up(
    items: Users,
    users: Users,
    key: np.uint64,
    hashes: tuple[chance.Words, chance.Words],
    affinity: NDArray[np.float64],
    never: NDArray[np.float64],
    accepted: NDArray[np.bool_],
) -> None:
    for at in range(len(items)):
        item, user = items[at], users[at]
        likes = affinity[item, user]
        accepted[at] = accepts(key, hashes[1][item], hashes[0][user], likes, never[user])
