"""Looks up each user's own waits, threshold and starting state, where a model lets them differ.

Receptiveness
-------------

```yaml
model:
  beta0: 0.05/day
  receptiveness: {by: user.community, values: {1: 2, 3: 0.25}}
  never: 20%
```

``receptiveness`` multiplies a user's affinity for every item, and may exceed 1. ``never`` is the
chance that a user adopts nothing. Those users are drawn in each replicate, and are the same for all
its items and strategies.

Either key takes one number, or numbers ``by`` a user attribute. Without ``values``, the attribute's
column holds each user's number.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.common.arrays import Numbers
from recspread.common.errors import InputError, about, some, suggest
from recspread.engine.by_user import ByUser, RateByUser, Threshold
from recspread.engine.model import Model
from recspread.engine.network import Network
from recspread.engine.settings import share_of


def _plain_numbers(texts: pd.Series, name: str) -> pd.Series:
    numbers = pd.to_numeric(texts, errors="coerce")
    if (is_text := numbers.isna() & texts.notna()).any():
        raise InputError(f"{name} holds {some(texts[is_text], 3)}: give `values`.")
    return numbers


@dataclass(frozen=True)
class Attributes:
    """Gives a user attribute as text by its name, in the order of ``users``, and reads numbers."""

    users: "pd.Index[str]"
    column: Callable[[str], pd.Series]
    as_numbers: Callable[[pd.Series, str], pd.Series] = _plain_numbers

    @classmethod
    def of(cls, network: Network) -> "Attributes":
        def column(name: str) -> pd.Series:
            known = {f"user.{own}".lower(): own for own in network.attributes}
            if (key := "user." + name.lower().removeprefix("user.")) not in known:
                raise InputError(f"There is no user attribute {name!r}. {suggest(name, known)}")
            return network.attributes[known[key]].reindex(network.users)

        return cls(network.users, column)

    def numbers(self, wanted: ByUser, usual: float | None = None) -> Numbers:
        """Give each user's number. Without a ``usual`` one, nobody may lack it."""
        values = pd.Series(np.nan, index=self.users)
        if wanted.by is not None:
            groups = self.column(wanted.by)
            if wanted.values is None:
                values = self.as_numbers(groups, wanted.by)
            elif unknown := set(wanted.values) - set(groups.unique()):
                raise InputError(f"No user has {some(sorted(unknown))} as {wanted.by}.")
            else:
                values = groups.map(wanted.values).astype(float)
        default = usual if wanted.default is None else wanted.default
        if default is None and values.hasnans:
            lacking = some(self.users[values.isna()], 3)
            raise InputError(f"{wanted.by} gives no number for {lacking}. Add a `default`.")
        return np.array(values.fillna(default or 0.0), np.float64)


@dataclass(frozen=True)
class People:
    mean_waits: dict[str, Numbers] = field(default_factory=dict)
    """Each user's mean, for the waits that differ, by name. It is infinite at a rate of 0."""
    thresholds: Numbers | None = None
    counts_friends: bool = False
    """The thresholds are counts, and not shares."""
    states: NDArray[np.int8] | None = None

    @classmethod
    def of(cls, model: Model, attributes: Attributes) -> "People":
        means, thresholds, are_counts, states = {}, None, False, None
        for name, wait in model.waits.items():
            if wait.by_user is not None:
                with about(name if name in Model.model_fields else "compartments"):
                    means[name] = _mean_waits(wait.by_user, attributes)
        if model.threshold and not model.threshold.distribution:
            with about("threshold"):
                thresholds, are_counts = _thresholds(model.threshold, attributes)
        if model.initial and model.initial.by:
            with about("initial"):
                states = _states(attributes.column(model.initial.by), model.scheme.states)
        return cls(means, thresholds, are_counts, states)


def _mean_waits(wanted: ByUser, attributes: Attributes) -> Numbers:
    numbers, are_rates = attributes.numbers(wanted), isinstance(wanted, RateByUser)
    if not (np.isfinite(numbers) & (numbers >= 0 if are_rates else numbers > 0)).all():
        raise InputError("Each user needs a rate of 0 or more, or a mean wait above 0.")
    with np.errstate(divide="ignore"):
        return 1.0 / numbers if are_rates else numbers


def _thresholds(wanted: Threshold, attributes: Attributes) -> tuple[Numbers, bool]:
    """Give each user's threshold, and say whether they are counts."""
    stated = [own for own in (*(wanted.values or {}).values(), wanted.default) if own is not None]
    as_numbers = {own: float(own) if isinstance(own, int) else share_of(own) for own in stated}
    groups = wanted.values
    values = None if groups is None else {name: as_numbers[own] for name, own in groups.items()}
    default = None if wanted.default is None else as_numbers[wanted.default]
    numbers = attributes.numbers(wanted.model_copy(update={"values": values, "default": default}))
    has_shares = (numbers % 1 > 0).any() or any(
        isinstance(own, str) and as_numbers[own] for own in stated
    )
    has_counts = (numbers > 1).any() or any(isinstance(own, int) and own for own in stated)
    if (has_shares and has_counts) or not (numbers >= 0).all():
        raise InputError("Thresholds are either all shares from 0 to 1, or all whole counts.")
    if numbers.any() and not (has_shares or has_counts):
        raise InputError(
            f"In {wanted.by}, 1 may mean one friend or all of them. Add `default: 1` for counts, "
            "or `default: 100%` for shares."
        )
    return numbers, not has_shares


def _states(column: pd.Series, names: list[str]) -> NDArray[np.int8]:
    numbers = (
        column.fillna("").replace("", names[0]).map({name: at for at, name in enumerate(names)})
    )
    if numbers.hasnans:
        unknown = some(column[numbers.isna()].unique(), 3)
        raise InputError(f"The model has no state {unknown}. Its states are {some(names)}.")
    return np.array(numbers, np.int8)
