"""The base of the methods that lower a squared error, on adoptions or on ratings."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from recspread.common.arrays import Numbers, Positions
from recspread.recommenders.bias import Bias
from recspread.recommenders.cross_domain.baseline import SourceBias
from recspread.recommenders.cross_domain.embedding import Embedding, Space, dots
from recspread.recommenders.cross_domain.feedback import Feedback
from recspread.recommenders.interactions import Interactions
from recspread.recommenders.options import one_of, positive, whole


@dataclass(kw_only=True, eq=False)
class Factorising(Embedding):
    """Scores come from a fit to ``feedback``, and ``predict`` from a fit to the ratings.

    An adoption weighs ``1 + confidence`` and any other pair 1. Ratings are fitted on top of
    `SourceBias`, with ``rating_penalty`` in place of ``penalty``.
    """

    feedback: Literal["adoptions", "ratings"] = "adoptions"
    confidence: float = 8.0
    penalty: float = 30.0
    rating_penalty: float = 9.0
    iterations: int = 8

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of(["adoptions", "ratings"], feedback=self.feedback)
        positive(
            confidence=self.confidence, penalty=self.penalty, rating_penalty=self.rating_penalty
        )
        whole(1, iterations=self.iterations)

    def fit(self, data: Interactions) -> None:
        self._rater: Factorising | None = None
        self._bias: Bias | None = None
        if self.feedback == "ratings":
            if not data.has_ratings:
                raise ValueError("The data has no ratings. Leave out the option `feedback`.")
            self._bias = SourceBias()
            self._bias.fit(data)
        super().fit(data)

    def update(self, data: Interactions, users: Positions, items: Positions) -> None:
        for part in self._bias, self._rater:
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
        if self._rater is None:
            rater = replace(self, feedback="ratings")
            rater.fit(self.data)
            self._rater = rater
        return self._rater.predict(users, items)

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

    def _history(self, domain: Interactions) -> Positions:
        return domain.activity if self._bias is None else np.diff(domain.ratings.indptr)

    def _own(self, users: Positions) -> Numbers:
        return self._loss(self.data).among(users).best_users(self.space.items)
