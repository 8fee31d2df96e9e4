"""Turns a scenario's strategies into rankings of users or lists of them.

Strategies
----------

```yaml
time: {horizon: 2 weeks}
network: {generator: barabasi_albert}
data: {synthetic: {users: 500, items: 100}}
model: {beta0: 0.1/day, decay: 0.1/day}
items: {top: 4}
seeding: {strategies: [popularity, collaborative, content, random], budget: 2%}
```

- ``collaborative``, ``content``, ``als`` and the other recommenders rank users by their score for
  the item, and need data.
- ``emcdr``, ``cmf`` and the other cross-domain recommenders do the same with help from a second
  domain, and need ``data.source``.
- Under ``budget``, ``popularity`` ranks users by the summed popularity of their items, since the
  item's own is the same for everyone; under ``lists`` it goes by the item's.
- ``degree`` ranks users by how many users they can reach directly.
- ``pagerank`` ranks users by PageRank against the flow of content, so that a user is credited with
  their audience.
- ``kcore`` ranks users by the densest core that they belong to, and then by degree.
- ``optimal`` chooses the set that reaches most, and needs a ``budget``.
- Under ``random`` all users tie, and under ``none`` nobody is shown anything.
- ``{schedule: […]}`` uses one kind after another, and needs ``rounds``.
- ``{scores: ours.csv}`` ranks users by your own model's scores.
- ``{users: [ann, bob]}`` shows every item to these users.
- ``{file: shown.csv}`` follows a table of ``item, user[, time]`` from your own system.

``seeding.users`` and ``seeding.file`` are short for one such strategy. A file's times count from
time 0, and may not come before the item's launch. Without times, users are shown the item at its
launch.

``name`` sets what the results call a strategy. Repeated names are numbered: ``random``,
``random 2``.

```yaml
seeding:
  strategies:
    - collaborative
    - {kind: collaborative, name: narrow, options: {neighbours: 10, group_weight: 0}}
  budget: 10
```

Adding a strategy
-----------------

A strategy that ranks users by their place in the network is a function in ``CENTRALITIES``, in
``engine/centrality.py``. If igraph computes it, that call is a job in ``engine/igraph_jobs.py``, as
for ``kcore``. Any other strategy that needs no interactions is a branch of ``load_strategies`` in
``runs/seeding/strategies.py``, with its name in ``OTHER_KINDS`` in ``scenarios/schema/seeding.py``.
For both kinds, name it in the docstring of ``Kind.kind`` there, describe it for the report in
``_KINDS`` in ``studies/shared/page/seeding.py``, and run ``make docs``.

A strategy that learns from interactions is a recommender:

1. Write a class with ``fit`` and ``score`` in ``recommenders/``, or derive it from ``Scorer``, set
   ``self.data`` in ``fit``, and write ``scores``. Its options are annotated keyword arguments.
   Raise ``ValueError`` for an option or data that it cannot use.
2. Name it in ``BUILT_IN`` in ``recommenders/catalogue.py``. It is then a strategy for ``run``,
   rounds, ``evaluate`` and ``serve``.
3. Give it ``scores`` and ``update``. ``tests/recommenders/test_live.py`` requires both of every
   built-in one. It also requires that negative and infinite options are refused, and that no dense
   users × items table is kept.
4. Name it in ``KINDS`` in ``test_contract.py``, test its formula against a dense one, describe any
   new option in ``recommenders/described.py``, and run ``make docs``.

One that lives in another package needs no change here: it is a plug-in.
"""

import itertools
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.common.errors import InputError, about
from recspread.common.units import duration, time_unit
from recspread.engine import chance
from recspread.engine.centrality import CENTRALITIES
from recspread.engine.ids import hashes
from recspread.engine.kernel.draws import Purpose
from recspread.engine.model import Item
from recspread.inputs.assembly import Inputs
from recspread.inputs.readers import read_seeds
from recspread.recommenders import Interactions, Recommender
from recspread.recommenders.catalogue import is_built_in
from recspread.recommenders.protocol import item_scores, not_finite
from recspread.runs.seeding.building import instance_of, recommender_of
from recspread.runs.seeding.score_tables import ScoreTable, load_score_table
from recspread.scenarios.schema.seeding import NONE, Kind, Seeding, Strategy

Scores = Callable[[str], NDArray[np.float64]]
"""This takes an item's id, and gives a score for each user."""


@dataclass(frozen=True)
class Listing:
    """Lists users. ``rows`` has ``user`` as a position, and perhaps ``item`` and ``time``."""

    rows: pd.DataFrame

    def for_item(self, item: Item) -> pd.DataFrame:
        """Return the item's rows, with each user once, at their earliest ``time``."""
        rows = self.rows[self.rows["item"] == item.id] if "item" in self.rows else self.rows
        rows = rows.assign(time=rows.get("time", item.launch)).fillna({"time": item.launch})
        if (rows["time"] < item.launch).any():
            raise InputError(f"Item {item.id!r} is shown before its launch at {item.launch:g}.")
        return rows.sort_values(["user", "time"]).drop_duplicates("user")


@dataclass(frozen=True)
class Ranking:
    """Scores users once ``fit`` has the training data. Random rankings differ by ``stream``."""

    fit: Callable[[Interactions | None], Scores]
    identity: Hashable
    """This is equal for rankings that give the same scores after the same fit."""
    stream: int = 0
    is_foreign: bool = False
    """Its code is not ours, so it may have changed since a run was cut short."""
    recommender: Recommender | None = None
    """This is what ``fit`` fits, if the ranking learns at all."""
    table: ScoreTable | None = None
    """These are its scores, if they were learnt elsewhere."""

    def scores_on(self, training: Interactions | None, split: int) -> Scores:
        """Fit on one split's training data, or look up the scores that were learnt on it."""
        return self.fit(training) if self.table is None else partial(self.table.scores, split=split)

    @property
    def is_random(self) -> bool:
        return self.stream > 0


@dataclass(frozen=True)
class Optimal:
    """Knows the model and the true affinities, so it is a ceiling rather than a contestant."""

    epsilon: float = 0.1

    def __post_init__(self) -> None:
        if not 0.01 <= self.epsilon <= 0.5:
            raise ValueError("epsilon must be from 0.01 to 0.5.")


@dataclass(frozen=True)
class Schedule:
    phases: dict[float, Ranking | Listing]
    """Each phase's key is the time from which it is in charge."""

    @property
    def rankings(self) -> list[Ranking]:
        return [phase for phase in self.phases.values() if isinstance(phase, Ranking)]

    @property
    def stream(self) -> int:
        return max((ranking.stream for ranking in self.rankings), default=0)

    @property
    def is_foreign(self) -> bool:
        return any(ranking.is_foreign for ranking in self.rankings)


Chooser = Listing | Ranking | Optimal | Schedule
NOBODY = Listing(pd.DataFrame({"user": np.empty(0, np.int32)}))


def load_strategies(seeding: Seeding, inputs: Inputs, unit: str) -> dict[str, Chooser]:
    strategies: dict[str, Chooser] = {}
    streams, has_budget = itertools.count(1), seeding.budget is not None

    def ranking(name: str, method: Kind) -> Ranking | Listing:
        if method.kind == NONE:
            return NOBODY
        if method.kind == "random":
            return _fixed("random", lambda: np.zeros(len(inputs.network.users)), next(streams))
        if method.kind in CENTRALITIES:
            return _fixed(method.kind, partial(CENTRALITIES[method.kind], inputs.network))
        recommender = recommender_of(method, has_budget)
        if inputs.past is None:
            raise InputError(f"{name} learns from interactions, so it needs data.")
        identity = type(recommender), repr(method.options), id(method.recommender)
        is_foreign = not is_built_in(recommender)
        fit = _Fitter(name, recommender)
        return Ranking(fit, identity, is_foreign=is_foreign, recommender=recommender)

    for at, (name, strategy) in enumerate(seeding.named.items()):
        with about(f"seeding.strategies.{at}" if seeding.strategies else f"seeding.{name}"):
            if strategy.users is not None or strategy.file is not None:
                strategies[name] = _listing(strategy, inputs, unit)
            elif strategy.scores is not None:
                table = load_score_table(name, strategy.scores, inputs)
                strategies[name] = Ranking(table.unsplit, table, table=table)
            elif strategy.kind == "optimal":
                strategies[name] = instance_of(Optimal, strategy.options or {})
            elif strategy.schedule:
                schedule = Schedule({0.0: NOBODY})
                strategies[name] = schedule
                for number, phase in enumerate(strategy.schedule):
                    with about(f"schedule.{number}"):
                        schedule.phases[phase.start] = ranking(name, phase)
            else:
                strategies[name] = ranking(name, strategy)
    return strategies


def score_tables(strategies: dict[str, Chooser]) -> list[ScoreTable]:
    return [own.table for own in strategies.values() if isinstance(own, Ranking) and own.table]


def random_scores(inputs: Inputs, seed: int, stream: int) -> Scores:
    """Return the scores of a random strategy, for when they are to be the affinities."""
    users = inputs.network.user_hashes
    return lambda item: chance.draws(
        chance.keys(seed, Purpose.SCORE, stream, hashes(item))[0], users
    )


def _fixed(kind: str, make: Callable[[], NDArray[np.float64]], stream: int = 0) -> Ranking:
    """Make a ranking whose scores depend neither on the training data nor on the item."""
    scores = cache(make)

    def fit(data: Interactions | None) -> Scores:
        return lambda item: scores()

    return Ranking(fit, kind, stream)


def _listing(strategy: Strategy, inputs: Inputs, unit: str) -> Listing:
    if strategy.file is None:
        return Listing(pd.DataFrame({"user": inputs.network.find(strategy.users)}))
    file = read_seeds(strategy.file)
    inputs.notes.include(file)
    rows = file.seeds.assign(user=inputs.network.find(file.seeds["user"]))
    if "time" in rows:
        with time_unit(unit):
            times = {text: float(duration(text)) for text in rows["time"].dropna().unique()}
            rows["time"] = rows["time"].map(times).astype(float)
    return Listing(rows)


@contextmanager
def explaining(name: str) -> Iterator[None]:
    """Name the strategy in any ValueError, with which a recommender objects to its data."""
    try:
        yield
    except ValueError as error:
        raise InputError(f"Strategy {name}: {error}") from error


@dataclass(frozen=True)
class _Fitter:
    name: str
    recommender: Recommender

    def __call__(self, data: Interactions | None) -> Scores:
        assert data is not None
        with explaining(self.name):
            self.recommender.fit(data)

        def score(item: str) -> NDArray[np.float64]:
            with explaining(self.name):
                scores = item_scores(self.recommender, data.column(item), data.users)
                if not np.isfinite(scores).all():
                    raise not_finite(item)
            return scores

        return score
