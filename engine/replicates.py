"""Runs replicates, and picks between the solver, SimPy's clock and the bare loop.

Which replicates run on SimPy
-----------------------------

- The first ``keep_events`` replicates, by default one for each strategy and item, have each
  infection and transition scheduled as a SimPy event of its own. Those of one instant, such as a
  round of ``ic``, share an event. After 20,000 events the run goes on in stretches. The table
  ``events`` comes from these runs.
- With ``dispatch: each``, all replicates run in that way, with no stretches.
- With interventions, rounds, the cocoon or items that interact, SimPy runs the processes of every
  replicate, and the loop runs in stretches between them.
- If a run keeps no events and uses the solver, SimPy follows one cascade for its first 500 events
  after the seeds.
- All other replicates run on the solver or the bare loop.

Where the solver is used, it gives the counts of all replicates, and each one that SimPy ran checks
it: the same users must enter the same states at the same times, to a relative 10⁻⁹. Otherwise the
run stops and writes no result. The terminal says how many cascades were checked.
"""

from collections.abc import Callable, Generator, Iterator, Sequence

import numpy as np
import simpy

from recspread.engine import chance, reference
from recspread.engine.clocks import SameClock
from recspread.engine.driver import Driver, Seeds
from recspread.engine.log import EventLog
from recspread.engine.model import Item
from recspread.engine.points import Point, Reading
from recspread.engine.simulation import Simulation
from recspread.engine.solution import Solution
from recspread.engine.solvable import is_solvable

SINGLE_EVENTS = 20_000
"""SimPy schedules this many events of a kept replicate one by one, and the rest in stretches."""
_WATCHED_USERS = 1_000_000  # The logs of a stretch wait in memory until they are checked.


class Watcher:
    """Says which replicates run on SimPy's clock, and takes part in those. By default none."""

    watched = 0
    """This many of the first replicates are each a `Simulation`."""
    steers = False
    """Processes take part in them, so only the loop can tell what happens."""
    spot_checks = False
    """If none is watched, SimPy still follows the start of the first, to check the solver."""
    checked = 0
    """The engine counts here the cascades in which SimPy confirmed the solver."""

    def __init__(self, heartbeat: Callable[[], None] = lambda: None) -> None:
        self.heartbeat = heartbeat
        """This is called between stretches of work, and may raise to stop it."""

    def single_events(self, replicate: int) -> float:
        """Say how many of a replicate's events SimPy is to schedule one by one."""
        return SINGLE_EVENTS

    def before(self, simulation: Simulation, point: int, replicate: int) -> None:
        """Add any processes to a replicate that is about to run."""

    def after(self, simulation: Simulation, point: int, replicate: int) -> None:
        """Read a replicate that has run. Its logs are in time order, and name the sources."""


def run_replicates(
    points: Sequence[Point], keys: chance.Words, watcher: Watcher
) -> Iterator[list[Reading]]:
    """Run a replicate of every point for each key, and give their logs, some replicates at a time.

    Each log is valid until the next are asked for. Several points must be fit for one `Solution`.
    Where the solver applies, it gives every replicate's log, and SimPy checks the watched ones.
    So what is watched changes no result.
    """
    contagion, items = points[0].contagion, points[0].items
    runs_alone = len(items) == 1 and not watcher.steers
    if runs_alone and is_solvable(contagion) and not items[0].has_later_seeds:
        yield from _solved(points, keys, watcher)
        return
    (point,) = points
    watched = watcher.watched if runs_alone else len(keys)
    for replicate in range(watched):
        logs = _watch(point, 0, keys, replicate, watcher)
        yield [Reading(together, log, {0: SameClock()}) for together, log in logs]
        del logs
    if watched < len(keys):
        (seeded,) = items
        driver = Driver(contagion, [seeded.item], [seeded.affinity], watcher.heartbeat)
        for log in driver.run(keys[watched:], seeded.seeds.between(watched, len(keys))):
            yield [Reading([seeded.item], log, {0: SameClock()})]


def _solved(
    points: Sequence[Point], keys: chance.Words, watcher: Watcher
) -> Iterator[list[Reading]]:
    watched_at_once = int(np.clip(_WATCHED_USERS // points[0].contagion.edges.users, 1, 64))
    solution, done = None, 0
    while done < len(keys):
        # Watching is slow, so it goes in short stretches, after each of which the caller may stop.
        watched = range(done, min(2 * done + 1, done + watched_at_once, watcher.watched))
        # SimPy goes first, so that a large network's first kernel is gone before the solver's.
        references = {
            (at, replicate): _watch(point, at, keys, replicate, watcher)[0][1]
            for replicate in watched
            for at, point in enumerate(points)
        }
        solution = solution or Solution(points, watcher.heartbeat)
        for readings in solution.run(keys, done, watched.stop if watched else len(keys)):
            for reading in readings if watched else ():
                _check_watched(reading, done, references, watcher)
            if done == watcher.watched == 0 and watcher.spot_checks:
                _spot_check(points, keys, readings[-1], watcher)
            done += readings[0].log.replicates
            yield readings


def _check_watched(
    reading: Reading, first: int, references: dict[tuple[int, int], EventLog], watcher: Watcher
) -> None:
    for offset in range(reading.log.replicates):
        for at, clock in reading.clocks.items():
            solved = reading.log.replicate(offset)
            reference.check(solved, references.pop((at, first + offset)), clock)
            watcher.checked += 1


def _spot_check(
    points: Sequence[Point], keys: chance.Words, reading: Reading, watcher: Watcher
) -> None:
    at = max(reading.clocks, key=lambda point: reading.clocks[point].end)
    clock, solved = reading.clocks[at], reading.log.replicate(0)
    end = reference.spot_check_end(solved, clock)
    simulation = _simulation(points[at], keys, 0, SINGLE_EVENTS, watcher.heartbeat)
    ((_, log),) = simulation.follow(clock.from_log(end).item() if end < clock.end else None).logs()
    reference.check(solved, log, clock, end)
    watcher.checked += 1


def _watch(
    point: Point, at: int, keys: chance.Words, replicate: int, watcher: Watcher
) -> list[tuple[Sequence[Item], EventLog]]:
    """Run one replicate on SimPy's clock. Only its logs outlive this, since a kernel is large."""
    singly = watcher.single_events(replicate)
    simulation = _simulation(point, keys, replicate, singly, watcher.heartbeat)
    watcher.before(simulation, at, replicate)
    watcher.after(simulation.follow(), at, replicate)
    return simulation.logs()


def _simulation(
    point: Point, keys: chance.Words, replicate: int, singly: float, heartbeat: Callable[[], None]
) -> Simulation:
    affinities = {seeded.item.id: seeded.affinity for seeded in point.items}
    simulation = Simulation.of(point.contagion, affinities, keys[replicate], singly, heartbeat)
    for position, seeded in enumerate(point.items):
        simulation.env.process(_seeding(simulation, position, seeded.seeds, replicate))
    return simulation


def _seeding(
    simulation: Simulation, item: int, seeds: Seeds, replicate: int
) -> Generator[simpy.Event, None, None]:
    own = slice(seeds.first[replicate], seeds.first[replicate + 1])
    order = np.argsort(seeds.time[own], kind="stable")
    moments, starts = np.unique(seeds.time[own][order], return_index=True)
    groups = np.split(seeds.node[own][order], starts)[1:]
    for moment, users in zip(moments.tolist(), groups, strict=True):
        yield simulation.at(moment)
        simulation.seed_positions(users, item)
