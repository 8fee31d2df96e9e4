"""Runs one replicate on a SimPy clock, where other processes can watch and steer it.

Your own processes
------------------

Any SimPy process can wait for the spread, read it and change it. Whatever it reads at time t
includes every event up to and including t. ``env.run`` works as well as ``simulation.run``. A
process that loops on timeouts never ends, so give a ``horizon`` or an ``until``.

A change of rate times every pending attempt again, through all earlier changes. Hundreds of changes
take seconds, so change a rate on a schedule rather than at each adoption.

As one of a scenario's ``interventions``, a function gets a ``Simulation`` of all the items in each
replicate, and times are in ``time.unit``. Replicates run in no fixed order and perhaps on other
machines, so keep its state inside it. It needs a finite horizon. Those whom it seeds count as
``seeds``, but not as ``shown``.
"""

import math
import secrets
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from numbers import Real
from typing import Annotated, Any, Self, get_args

import numpy as np
import pandas as pd
import simpy
from pydantic import Field

from recspread.common.errors import InputError, some, suggest
from recspread.common.units import duration
from recspread.engine import chance
from recspread.engine.contagion import Contagion
from recspread.engine.driver import Affinity
from recspread.engine.ids import as_ids
from recspread.engine.log import EventLog
from recspread.engine.model import Item, Model
from recspread.engine.network import Network
from recspread.engine.pacer import ONE_AT_A_TIME, Dispatch, Pacer, delay_towards
from recspread.engine.settings import Duration, Rate, Settings, count_of, how_many
from recspread.engine.steering import Steering
from recspread.engine.watchers import Place, Watchers

ItemLike = Item | Mapping[str, Any] | str | int


class _Setup(Settings):
    horizon: Duration | None = None
    step: Duration | None = None
    seed: Annotated[int, Field(ge=0, lt=2**63)]
    replicate: Annotated[int, Field(ge=0, lt=2**63)]


class _NewRate(Settings):
    value: Rate


class Simulation:
    """The spread of one or more items through a network, on a SimPy clock.

    ``network`` is anything that `Network.of` takes. ``model`` has the keys of a scenario's model,
    except for ``receptiveness`` and ``never``, and a key that goes ``by`` an attribute reads the
    graph's node attributes. Times are plain numbers. Rates and durations with a unit, in the model,
    ``horizon``, ``step``, ``run`` and ``at``, are converted to days.

    - ``items`` lists ids, or dicts with an item's keys. They launch now unless told otherwise.
    - ``affinity`` is a number, a mapping by user, or a DataFrame with a column for each item. Users
      who are left out have 1.
    - ``never`` is the chance of never adopting, as a number or a mapping by user.
    - ``horizon`` is the time after which nothing spreads, and ``step`` the length of fixed steps.
    - ``seed`` and ``replicate`` fix the draws, and if one is given the other is 0. Without either,
      each simulation has new luck, and ``random_seed`` is the ``seed`` that repeats it.
    - ``ids=int`` gives users back as integers. In the tables of a run, use ``astype("Int64")``.
    - ``dispatch`` says whether SimPy sees ``each`` event, or a ``batch`` at a time.
    - ``env`` is your own ``simpy.Environment``. By default there is a new one.

    Whatever reads or changes the simulation at time t sees every event up to and including t.
    Where ``item`` is left out, a change applies to all items and a question needs there to be one.
    """

    random_seed: int | None = None
    """Pass this as ``seed`` to repeat the simulation. In a scenario's replicate it is None."""
    _ids: type[str] | type[int] = str

    def __init__(
        self,
        network: Any,
        model: Model | Mapping[str, Any],
        *,
        items: ItemLike | Iterable[ItemLike] = "item",
        affinity: Any = None,
        never: Any = None,
        horizon: float | str = math.inf,
        step: float | str | None = None,
        seed: int | None = None,
        replicate: int | None = None,
        ids: type[str] | type[int] = str,
        dispatch: Dispatch = "each",
        env: simpy.Environment | None = None,
    ) -> None:
        env = simpy.Environment() if env is None else env
        network = Network.of(network)
        end = None if horizon == math.inf else horizon
        if seed is None:
            seed = secrets.randbits(63) if replicate is None else 0
        setup = _Setup.checked(
            {"horizon": end, "step": step, "seed": seed, "replicate": replicate or 0}
        )
        self.random_seed, self._ids = setup.seed, _checked_ids(ids, network)
        listed = [items] if isinstance(items, str | int | Mapping | Item) else items
        launched = [_launched(Item.checked(item), env.now) for item in listed]
        never = None if never is None else network.per_user(never, "never", default=0.0)
        if isinstance(model, Mapping) and "never" in model:
            raise InputError("Pass never= to Simulation, beside the model rather than within it.")
        model, end = Model.checked(model), setup.horizon or math.inf
        contagion = Contagion(network, model, launched, horizon=end, step=setup.step, never=never)
        if isinstance(affinity, pd.DataFrame):
            affinities = _affinities_by_item(network, affinity, contagion.item_ids)
        else:
            shared = None if affinity is None else network.per_user(affinity, "affinity")
            affinities = dict.fromkeys(contagion.item_ids, shared)
        if dispatch not in get_args(Dispatch):
            raise InputError(f"Unknown dispatch. {suggest(str(dispatch), get_args(Dispatch))}")
        key = chance.keys(setup.seed, setup.replicate)[0]
        self._begin(contagion, affinities, key, math.inf if dispatch == "each" else 0, env)

    @classmethod
    def of(
        cls,
        contagion: Contagion,
        affinities: Mapping[str, Affinity],
        key: np.uint64,
        single_events: float,
        heartbeat: Callable[[], None],
    ) -> Self:
        """Start a replicate of those of a campaign's items that are in ``affinities``."""
        simulation = cls.__new__(cls)
        simulation._begin(contagion, affinities, key, single_events, simpy.Environment(), heartbeat)
        return simulation

    def _begin(
        self,
        contagion: Contagion,
        affinities: Mapping[str, Affinity],
        key: np.uint64,
        single_events: float,
        env: simpy.Environment,
        heartbeat: Callable[[], None] = lambda: None,
    ) -> None:
        self.env, self.network, self.contagion = env, contagion.network, contagion
        self._drivers = [
            Steering(contagion, items, [affinities[item.id] for item in items], key, heartbeat)
            for items in contagion.queues(affinities)
        ]
        self._places = {
            item.id: (driver, index)
            for driver in self._drivers
            for index, item in enumerate(driver.items)
        }
        self._order = {item: at for at, item in enumerate(self._places)}
        self._launches = np.array([driver.items[at].launch for driver, at in self._places.values()])
        self._pacer = Pacer(env, self._drivers, single_events)
        self._watchers = Watchers(self._pacer, self._ids)
        self._pacer.catch_up()

    def run(self, until: float | str | None = None) -> Self:
        """Run the environment through ``until``, or the horizon, or until nothing is left to do.

        Unlike ``env.run``, this includes what happens at ``until`` itself.
        """
        until = self.contagion.horizon if until is None else _in_unit(until)
        if until == math.inf:
            self.env.run()
            return self
        self.at(until)
        while self.env.peek() <= until:
            self.env.step()
        return self

    def follow(self, until: float | None = None) -> Self:
        """Run as `run` does, but take turns with other threads while events come one by one."""
        peek, step, pacer = self.env.peek, self.env.step, self._pacer
        end = min(self.contagion.horizon if until is None else until, 1e300)
        if pacer.single_events > 0:
            with ONE_AT_A_TIME:
                while pacer.single_events > 0 and peek() <= end:
                    step()
        return self.run(until)

    # Waiting

    def at(self, time: float | str) -> simpy.Event:
        """Return an event at exactly ``time``, which ``env.timeout(time - env.now)`` can miss."""
        end = _in_unit(time)
        if not self.env.now <= end < math.inf:
            raise InputError(f"Cannot wait until {time}: the time is {self.env.now}.")

        def wait() -> Generator[simpy.Event, None, None]:
            while self.env.now < end:
                yield self.env.timeout(delay_towards(self.env.now, end))

        return self.env.process(wait())

    def adoption(self, user: Any, item: str | None = None) -> simpy.Event:
        """Return an event for the user's first `Adoption`, past or future, which is its value."""
        return self._watchers.adoption(*self._node(user, item))

    def adoptions(self, item: str | None = None) -> simpy.Store:
        """Return a store of every `Adoption` from now on, so that a busy reader misses none."""
        return self._watchers.adoptions(self._chosen(item))

    def change(self, user: Any, to: str | None = None, item: str | None = None) -> simpy.Event:
        """Return an event for the user's next `Change` of state, or the next one ``to`` a state."""
        return self._watchers.change(*self._node(user, item), self._state_number(to))

    def changes(self, to: str | None = None, item: str | None = None) -> simpy.Store:
        """Return a store of every `Change` from now on, or of those ``to`` one state."""
        return self._watchers.changes(self._chosen(item), self._state_number(to))

    def reached(self, users: int | str, item: str | None = None) -> simpy.Event:
        """Return an event for when this many users, or a share such as "10%", have adopted."""
        wanted = how_many(users)
        count = wanted if isinstance(wanted, int) else count_of(wanted, len(self.network.users))
        return self._watchers.goal(self._only(item), count)

    # Reading

    def state(self, user: Any, item: str | None = None) -> str:
        """Give the state that the user is in now."""
        driver, node = self._node(user, item)
        self._pacer.catch_up()
        return str(self.contagion.scheme.states[driver.kernel.state[node]])

    def counts(self, item: str | None = None) -> dict[str, int]:
        """Count the users in each state."""
        driver, index = self._only(item)
        names = self.contagion.scheme.states
        self._pacer.catch_up()
        return dict(zip(names, driver.counts(index).tolist(), strict=True))

    def reach(self, item: str | None = None) -> int:
        """Count the users who have ever adopted, seeds included."""
        driver, index = self._only(item)
        self._pacer.catch_up()
        return int(driver.kernel.reach[index])

    def events(self) -> pd.DataFrame:
        """Return every change of state so far, as ``item, time, user, source, state``."""
        users, states = self.network.users, self.contagion.scheme.states
        tables = [log.table(users, [i.id for i in items], states) for items, log in self.logs()]
        events = pd.concat(tables).sort_values("time", kind="stable", ignore_index=True)
        return events.astype({"user": "int64", "source": "Int64"}) if self._ids is int else events

    def logs(self) -> list[tuple[Sequence[Item], EventLog]]:
        """Return the raw log of each group of items that share a queue."""
        self._pacer.catch_up()
        return [(driver.items, driver.events()) for driver in self._drivers]

    # Changing

    def seed(self, users: Any, item: str | None = None) -> None:
        """Make these users adopt now, whatever their affinity, if susceptible and not blocked."""
        if self.env.now > self.contagion.horizon:
            raise InputError(f"Nobody can be seeded after the horizon, {self.contagion.horizon:g}.")
        chosen = [self._order[driver.items[index].id] for driver, index in self._chosen(item)]
        self.seed_positions(self.network.find(users), np.array(chosen)[:, None])

    def seed_positions(self, users: Any, items: Any) -> None:
        """Seed pairs of a position in ``network.users`` and a position among the items."""
        users, items = (part.ravel() for part in np.broadcast_arrays(users, items))
        if len(users) and not 0 <= users.min() <= users.max() < len(self.network.users):
            raise InputError("A position is outside the network.")
        unlaunched = items[self._launches[items] > self.env.now]
        if len(unlaunched):
            at = unlaunched[0]
            raise InputError(
                f"Item {list(self._order)[at]!r} cannot be seeded at {self.env.now:g}: "
                f"it launches at {self._launches[at]:g}."
            )
        self._pacer.catch_up()
        if len(self._drivers) == 1:
            self._drivers[0].seed(users + items * self._drivers[0].stride, self.env.now)
        else:
            for at in np.unique(items):
                self._drivers[at].seed(users[items == at], self.env.now)
        self._pacer.catch_up()

    def scale(self, rate: str, factor: float, item: str | None = None) -> None:
        """Multiply ``beta0``, ``outside`` or the speed of a transition from now on."""
        if not (isinstance(factor, Real) and 0 <= float(factor) < math.inf):
            raise InputError(
                f"A rate can be scaled by a finite factor of 0 or more, not {factor!r}."
            )
        self._change(item, lambda driver, at: driver.rates.scale(at, rate, factor, self.env.now))

    def set(self, rate: str, value: float | str, item: str | None = None) -> None:
        """Give ``beta0``, ``outside`` or a transition this rate from now on, whatever it had."""
        wanted = _NewRate.checked({"value": value}).value
        self._change(item, lambda driver, at: driver.rates.set(at, rate, wanted, self.env.now))

    def revive(self, item: str | None = None) -> None:
        """Make an item new again: its age counts from now."""
        self._change(item, lambda driver, index: driver.rates.revive(index, self.env.now))

    def block(self, users: Any = (), edges: Iterable[Any] = (), item: str | None = None) -> None:
        """Stop these users from adopting or sending, and these pairs from passing anything on."""
        self._set_blocks(users, edges, item, blocked=True)

    def unblock(self, users: Any = (), edges: Iterable[Any] = (), item: str | None = None) -> None:
        """Lift the block on these users and these pairs."""
        self._set_blocks(users, edges, item, blocked=False)

    def _set_blocks(
        self, users: Any, edges: Iterable[Any], item: str | None, blocked: bool
    ) -> None:
        positions, arcs = self.network.find(users), self.network.find_arcs(edges)
        self._change(
            item, lambda driver, at: driver.block(at, positions, arcs, blocked, self.env.now)
        )

    def _change(self, item: str | None, change: Callable[[Steering, int], bool]) -> None:
        """Apply ``change`` to the chosen items. It returns whether their queue must be rebuilt."""
        self._pacer.catch_up()
        changed = [driver for driver, index in self._chosen(item) if change(driver, index)]
        for driver in dict.fromkeys(changed):
            driver.rebuild(self.env.now)
        self._pacer.catch_up()

    def _chosen(self, item: Any) -> list[Place]:
        if item is None:
            return list(self._places.values())
        if str(item) not in self._places:
            raise InputError(f"There is no item {item!r}. {suggest(str(item), self._places)}")
        return [self._places[str(item)]]

    def _state_number(self, name: str | None) -> int | None:
        states = self.contagion.scheme.states
        if name is not None and name not in states:
            raise InputError(f"There is no state {name!r}. {suggest(str(name), states)}")
        return None if name is None else states.index(name)

    def _only(self, item: str | None) -> Place:
        if len(places := self._chosen(item)) > 1:
            raise InputError("There are several items: say which with item=.")
        return places[0]

    def _node(self, user: Any, item: str | None) -> tuple[Steering, int]:
        driver, index = self._only(item)
        return driver, index * driver.stride + self.network.find([user]).item()


def _checked_ids(ids: type[str] | type[int], network: Network) -> type[str] | type[int]:
    if ids not in (str, int):
        raise InputError("ids is either str or int.")
    if ids is int and not (are_whole := network.users.str.fullmatch(r"0|-?[1-9]\d{0,17}")).all():
        raise InputError(f"These ids are not integers: {some(network.users[~are_whole], 3)}.")
    return ids


def _in_unit(time: float | str) -> float:
    return float(time if isinstance(time, Real) else duration(str(time)))


def _launched(item: Item, now: float) -> Item:
    """Return the item with its launch, which is ``now`` unless it has one of its own."""
    if "launch" not in item.model_fields_set:
        return Item.checked({**dict(item), "launch": now})
    if item.launch < now:
        raise InputError(f"Item {item.id!r} launches before the environment's time, {now:g}.")
    return item


def _affinities_by_item(
    network: Network, table: pd.DataFrame, items: list[str]
) -> dict[str, Affinity]:
    table = table.set_axis(as_ids(table.columns), axis="columns")
    if set(table.columns) != set(items):
        raise InputError("The affinity table needs one column for each item, named by its id.")
    return {item: network.per_user(table[item], "affinity") for item in items}
