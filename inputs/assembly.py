"""The network and the data, over one set of users."""

import copy
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from recspread.common.errors import InputError, KeyedError, about, some, suggest
from recspread.common.progress import Progress
from recspread.common.units import DAYS
from recspread.engine import igraph_process
from recspread.engine.by_user import PerUser
from recspread.engine.network import Network
from recspread.engine.people import Attributes
from recspread.inputs.data import Data, load_data
from recspread.inputs.memo import Memo
from recspread.inputs.networks import is_made_from_data, load_network
from recspread.inputs.readers import InputNotes
from recspread.inputs.readers.ids import check_same_spelling
from recspread.inputs.readers.numbers import NotNumbersError, numbers_in
from recspread.recommenders import Interactions
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.cocoon import Clusters
from recspread.scenarios.schema.scenario import plain


@dataclass(frozen=True)
class Inputs:
    network: Network
    data: Data | None
    notes: InputNotes
    clusters: Callable[[], pd.Series] | None = None
    """Finds the attribute ``user.cluster``, if it is asked for."""
    rebuild: Callable[[Interactions], Network] | None = None
    """If the network is made from the data: the same from a part of it."""
    built_for: Hashable = None
    """The identity of the world whose training data that was."""
    memo: Memo = field(default_factory=Memo)

    @property
    def past(self) -> Data | None:
        """The data, if it has interactions."""
        return self.data if self.data and self.data.has_interactions else None

    @cached_property
    def user_attributes(self) -> pd.DataFrame:
        attributes = self.network.attributes.rename(columns=lambda name: str(name).lower())
        attributes = attributes.reindex(self.network.users)
        if self.data is None:
            return attributes
        return attributes.assign(
            **{str(n): c for n, c in self.data.interactions.user_attributes.items()}
        )

    def item_names(self, items: list[str]) -> dict[str, str]:
        """Give the names that were loaded. Where two would be the same, each keeps its id too."""
        if self.data is None or "name" not in self.data.interactions.item_attributes:
            return {}
        names = self.data.interactions.item_attributes["name"].reindex(items).dropna()
        is_taken = names.duplicated(keep=False) | (names.isin(items) & (names != names.index))
        return {
            str(item): f"{name} ({item})" if taken else name
            for (item, name), taken in zip(names.items(), is_taken, strict=True)
        }

    def attribute(self, name: str, kind: str) -> pd.Series:
        """The values, by id, of a name such as ``user.city``."""
        table = self.user_attributes
        if kind == "item":
            table = self.data.interactions.item_attributes if self.data else pd.DataFrame()
        column = name.lower().removeprefix(f"{kind}.")
        if column not in table and (kind, column) == ("user", "cluster") and self.clusters:
            return self.clusters()
        if column not in table:
            known = [f"{kind}.{column}" for column in table]
            raise InputError(f"There is no {kind} attribute {name!r}. {suggest(name, known)}")
        return table[column]

    @property
    def attributes(self) -> Attributes:
        return Attributes(self.network.users, partial(self.attribute, kind="user"), _as_numbers)

    def per_user(self, numbers: PerUser, usual: float, most: float) -> NDArray[np.float64]:
        values = self.attributes.numbers(numbers, usual)
        if not ((values >= 0) & (values <= most)).all():
            raise InputError(f"Each user's number must be between 0 and {most:,g}.")
        return values


def _as_numbers(texts: pd.Series, name: str) -> pd.Series:
    try:
        return numbers_in(texts, name)
    except NotNumbersError as error:
        raise InputError(f"{error}: give `values`.") from None


def inputs_key(scenario: Scenario) -> str:
    """Equal for scenarios whose inputs are the same."""
    sources = plain([scenario.network, scenario.data, scenario.clusters], other=id)
    is_random = any(word in str(sources) for word in ("generator", "synthetic", "'cold'"))
    is_random |= "cluster" in str(plain([scenario.group_by, scenario.model], other=id)).lower()
    repeats = scenario.network is not None and scenario.network.repeat is not None
    return repr(
        [sources, scenario.time.unit, scenario.seed * is_random, repeats and scenario.time.end]
    )


def load_inputs(scenario: Scenario, progress: Progress, data: Data | None = None) -> Inputs:
    """``data`` is the scenario's, if that has been read already."""
    assert scenario.network is not None
    if data is None and scenario.data is not None:
        if scenario.network.generator and not is_made_from_data(scenario.network):
            igraph_process.start_early()
        data = load_data(scenario.data, scenario.seed, progress)
    notes = copy.deepcopy(data.notes) if data else InputNotes()
    own = data if is_made_from_data(scenario.network) else None
    with progress.stage("Building the network"):
        network = load_network(scenario.network, data, scenario.time.unit, scenario.seed, notes)
        network = _repeated(network, scenario)
        if data is not None:
            if scenario.network.ids is None and scenario.data and scenario.data.ids is None:
                check_same_spelling(network.users, data.interactions.users, "network")
                check_same_spelling(data.interactions.users, network.users, "data")
            everyone = network.including(data.interactions.users)
            _check_overlap(network, data, len(everyone.users), notes)
            network, data = everyone, data.over(everyone.users)
    notes.hashes()  # Now, while the files still hold what was read.
    pa.default_memory_pool().release_unused()  # The files' text can outweigh the network.
    clusters = cache(partial(_clusters, data, scenario)) if data and data.has_interactions else None
    rebuild = partial(_rebuilt, scenario, own) if own else None
    return Inputs(network, data, notes, clusters, rebuild)


def _rebuilt(scenario: Scenario, own: Data, training: Interactions) -> Network:
    """``own`` is the data before the network's other users joined it."""
    assert scenario.network is not None
    data = replace(own, interactions=training.over(own.interactions.users), cold=None)
    network = load_network(scenario.network, data, scenario.time.unit, scenario.seed, InputNotes())
    return _repeated(network, scenario).including(training.users)


def _repeated(network: Network, scenario: Scenario) -> Network:
    if scenario.network is None or scenario.network.repeat is None:
        return network
    with about("network.repeat"):
        return network.repeated(scenario.network.repeat, until=scenario.time.end)


def _clusters(data: Data, scenario: Scenario) -> pd.Series:
    """From all the data, so recommenders never see them. A user with no history has none."""
    from recspread.recommenders.clusters import user_clusters

    settings, interactions = scenario.clusters or Clusters(), data.interactions
    half_life = settings.half_life and settings.half_life * float(DAYS[scenario.time.unit])
    try:
        found = user_clusters(
            interactions, count=settings.count, half_life=half_life, seed=scenario.seed
        )
    except ValueError as error:
        raise InputError(f"The users cannot be clustered: {error}") from error
    return pd.Series(found + 1, interactions.users).astype("str").where(found >= 0)


def _check_overlap(network: Network, data: Data, everyone: int, notes: InputNotes) -> None:
    linked, logged = network.users, data.interactions.users
    shared = len(linked) + len(logged) - everyone
    examples = f"The network has ids such as {some(linked, 3)}; the data, {some(logged, 3)}."
    if data.tastes is not None and everyone > len(logged):
        raise KeyedError(
            "data.synthetic", "Synthetic users can only be put on a generated network."
        )
    if len(logged) and not shared:
        raise KeyedError("data", f"The network and the data share no user. {examples}")
    if shared < max(min(len(linked), len(logged)) / 2, len(logged) / 20):
        notes.warn(f"The network and the data share only {shared:,} users. {examples}")
    if shared < len(logged):
        notes.add(f"Users with no friends, kept as isolated: {len(logged) - shared:,}.")
    if shared < len(linked) and data.has_interactions:
        notes.add(f"Users with no history, kept as cold: {len(linked) - shared:,}.")
