"""Holds the base of the methods that lower a squared error, on adoptions or on ratings."""

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import PositiveInt
from pydantic.dataclasses import dataclass

from recspread.common.arrays import Numbers, Positions
from recspread.recommenders.bias import Bias
from recspread.recommenders.cross_domain.baseline import SourceBias
from recspread.recommenders.cross_domain.embedding import Embedding, Space, dots
from recspread.recommenders.cross_domain.feedback import Feedback
from recspread.recommenders.interactions import Interactions
from recspread.recommenders.options import (
    Positive,
)


@dataclass(kw_only=True, eq=False)
class Factorising(Embedding):
    """Scores come from a fit to ``feedback``, and ``predict`` from a fit to the ratings.

    An adoption weighs ``1 + confidence`` and any other pair 1. Ratings are fitted on top of
    `SourceBias`, with ``rating_penalty`` in place of ``penalty``.
    """

    feedback: Literal["adoptions", "ratings"] = "adoptions"
    confidence: Positive = 8.0
    penalty: Positive = 30.0
    rating_penalty: Positive = 9.0
    iterations: PositiveInt = 8

    def fit(self, data: Interactions) -> None:
        self._rating_model: Factorising | None = None
        self._bias: Bias | None = None
        if self.feedback == "ratings":
            if not data.has_ratings:
                raise ValueError("The data has no ratings. Leave out the option `feedback`.")
            self._bias = SourceBias()
            self._bias.fit(data)
        super().fit(data)

    def update(self, data: Interactions, users: Positions, items: Positions) -> None:
        for part in self._bias, self._rating_model:
            if part is not None:
                part.update(data, users, items)
        super().update(data, users, items)

    def scores(self, users: Positions, items: Positions) -> Numbers:
        table = super().scores(users, items)
        return table if self._bias is None else table + self._bias.scores(users, items)

    def predict(self, users: Positions, items: Positions) -> Numbers:
        """The fit to the ratings waits for the first call, since rankings have no use for it."""
        matches = dots(self.space.users[users], self.space.items[items])
        if self._bias is not None:
            return np.asarray(
                np.clip(self._bias.expected(users, items) + matches, *self._bias.scale)
            )
        if not self.data.has_ratings:
            return matches.clip(0.0, 1.0)
        if self._rating_model is None:
            rating_model = replace(self, feedback="ratings")
            rating_model.fit(self.data)
            self._rating_model = rating_model
        return self._rating_model.predict(users, items)

    def _loss(self, domain: Interactions) -> Feedback:
        if self._bias is None or not domain.has_ratings:
            return Feedback.of_adoptions(domain, self.penalty, self.confidence)
        bias = self._bias
        if domain is not self.data:
            bias = Bias()
            bias.fit(domain)
        return Feedback.of_ratings(domain, self.rating_penalty, bias)

    def _embed(self, domain: Interactions, rng: np.random.Generator) -> Space:
        return self._loss(domain).factorised(self.factors, self.iterations, rng)

    def _history_sizes(self, domain: Interactions) -> Positions:
        return domain.activity if self._bias is None else np.diff(domain.ratings.indptr)

    def _own_vectors(self, users: Positions) -> Numbers:
        return self._loss(self.data).among(users).best_users(self.space.items)
