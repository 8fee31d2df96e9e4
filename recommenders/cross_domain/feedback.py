"""Defines one domain's squared error, and the steps that lower it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from recspread.common.arrays import Numbers, Positions
from recspread.recommenders.bias import Bias
from recspread.recommenders.cross_domain.embedding import Space, dots
from recspread.recommenders.interactions import Interactions, with_values
from recspread.recommenders.ridge import solve_rows


@dataclass(frozen=True)
class Feedback:
    """Holds the targets and the weights of this loss:

    ``weight Σ stored (target − p·q)² + background Σ unstored (p·q)² + penalty Σ |vector|²``

    A user with nothing stored is unknown to the domain, and is in neither sum. Counted as a row of
    zeros, they would teach that people like them want nothing.
    """

    targets: sparse.csr_array
    penalty: float
    weight: float = 1.0
    background: float = 0.0

    @classmethod
    def of_adoptions(cls, data: Interactions, penalty: float, confidence: float) -> "Feedback":
        return cls(data.matrix, penalty, weight=1.0 + confidence, background=1.0)

    @classmethod
    def of_ratings(cls, data: Interactions, penalty: float, bias: Bias) -> "Feedback":
        """Fit what the biases leave unexplained. The penalty is in units of its size."""
        ratings = data.ratings.tocoo()
        unexplained = ratings.data - bias.expected(*ratings.coords)
        size = np.sqrt(unexplained @ unexplained / max(1, len(unexplained))) or 1.0
        return cls(with_values(data.ratings, unexplained), penalty * size)

    @property
    def knows(self) -> NDArray[np.bool_]:
        return np.asarray(np.diff(self.targets.indptr) > 0)

    @cached_property
    def _by_item(self) -> sparse.csr_array:
        return self.targets.T.tocsr()

    def among(self, users: Positions) -> "Feedback":
        return replace(self, targets=self.targets[users])

    def best_users(self, items: Numbers, prior: ArrayLike = 0.0, pull: ArrayLike = 0.0) -> Numbers:
        """Solve for the users, with ``pull |p − prior|²`` added. Unknown ones get the prior."""
        best = self._solve(self.targets, items, prior, pull)
        return np.where(self.knows[:, None], best, prior)

    def best_items(self, users: Numbers, prior: ArrayLike = 0.0, pull: ArrayLike = 0.0) -> Numbers:
        return self._solve(self._by_item, users * self.knows[:, None], prior, pull)

    def _solve(
        self, targets: sparse.csr_array, others: Numbers, prior: ArrayLike, pull: ArrayLike
    ) -> Numbers:
        penalty = self.penalty + np.asarray(pull)
        centre = (pull / penalty)[..., None] * np.asarray(prior)
        return solve_rows(
            targets, others, penalty, weights=self.weight, prior=centre, background=self.background
        )

    def factorised(self, factors: int, iterations: int, rng: np.random.Generator) -> Space:
        """Return vectors that lower the loss, by alternating least squares."""
        items = random_start(self.targets.shape[1], factors, rng)
        for _ in range(iterations):
            items = self.best_items(self.best_users(items))
        return Space(self.best_users(items), items)

    def gradient(self, users: Numbers, items: Numbers, gram: Numbers) -> Numbers:
        """Differentiate half the error by known users' vectors. ``gram`` is ``items.T @ items``."""
        rows = np.repeat(np.arange(len(users)), np.diff(self.targets.indptr))
        fitted = dots(users[rows], items[self.targets.indices])
        errors = (self.weight - self.background) * fitted - self.weight * self.targets.data
        return np.asarray(
            with_values(self.targets, errors) @ items + self.background * users @ gram
        )

    def as_plain_regression(self, items: Numbers) -> tuple[sparse.csr_array, Numbers]:
        """Return targets and factors that give the same loss with no weights or background.

        The background is ``|R p|²``, where R is the triangle of the items' QR decomposition. So
        the rows of R stand in for all items, each with a stored target of 0.
        """
        root = np.sqrt(self.weight - self.background)
        targets = self.targets * (self.weight / root)
        if not self.background:
            return targets, root * items
        triangle = np.sqrt(self.background) * np.linalg.qr(items, mode="r")
        # Multiplying by 0 keeps the cells stored, which a table of zeros would not.
        zeros = 0.0 * sparse.csr_array(np.outer(self.knows, np.ones(len(triangle))))
        return sparse.hstack([targets, zeros], format="csr"), np.vstack([root * items, triangle])


def random_start(rows: int, factors: int, rng: np.random.Generator) -> Numbers:
    return rng.normal(scale=0.1, size=(rows, factors))
