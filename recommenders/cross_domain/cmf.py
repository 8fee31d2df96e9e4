"""Implements collective matrix factorisation (Singh and Gordon, 2008)."""

from typing import Annotated

import numpy as np
from pydantic import Field
from pydantic.dataclasses import dataclass
from scipy import sparse

from recspread.common.arrays import Numbers, Positions
from recspread.recommenders.cross_domain.embedding import Space, source_of, typical
from recspread.recommenders.cross_domain.factorising import Factorising
from recspread.recommenders.cross_domain.feedback import Feedback, random_start
from recspread.recommenders.options import (
    Positive,
)
from recspread.recommenders.ridge import solve_rows


@dataclass(kw_only=True, eq=False)
class Cmf(Factorising):
    """One vector for each user serves both domains. The source has ``source_share`` of the loss.

    The penalty draws users to their mean, so that a short history leans on what is popular.
    """

    penalty: Positive = 38.0
    source_share: Annotated[float, Field(gt=0, lt=1)] = 0.5

    def _learn(self, rng: np.random.Generator) -> Space:
        self._theirs, ours = self._loss(source_of(self.data)), self._loss(self.data)
        users = random_start(len(self.data.users), self.factors, rng)
        for _ in range(self.iterations):
            self._their_items, items = self._theirs.best_items(users), ours.best_items(users)
            self._centre = typical(users, self._theirs.knows | ours.knows)
            users = self._best_for_both(self._theirs, ours, items)
        return Space(users, items)

    def _place(self, users: Positions) -> Numbers:
        theirs, ours = self._theirs.among(users), self._loss(self.data).among(users)
        return self._best_for_both(theirs, ours, self.space.items)

    def _best_for_both(self, theirs: Feedback, ours: Feedback, items: Numbers) -> Numbers:
        """Solve both domains' regressions as one. A domain's share also weighs its penalty."""
        targets, factors, penalties = [], [], np.zeros(len(ours.knows))
        for loss, vectors, share in (
            (theirs, self._their_items, self.source_share),
            (ours, items, 1.0 - self.source_share),
        ):
            own_targets, own_factors = loss.as_plain_regression(vectors)
            targets.append(share**0.5 * own_targets)
            factors.append(share**0.5 * own_factors)
            penalties += share * loss.penalty * loss.knows
        both = sparse.hstack(targets, format="csr")
        return solve_rows(both, np.vstack(factors), penalties, prior=self._centre)
