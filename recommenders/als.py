"""Factorises the adoptions by alternating least squares, with the ``implicit`` library."""

import warnings

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeInt, PositiveInt, validate_call
from scipy import sparse

from recspread.common.arrays import Positions
from recspread.recommenders.factors import Factors, noise_level
from recspread.recommenders.interactions import Interactions
from recspread.recommenders.options import (
    AtLeastOne,
    Positive,
)
from recspread.recommenders.protocol import Scorer
from recspread.recommenders.threads import one_blas_thread

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "IProgress not found")  # Its progress bar is never shown.
    from implicit.cpu.als import AlternatingLeastSquares

# On one thread of its own, implicit has no workers for those of BLAS to compete with.
warnings.filterwarnings("ignore", ".* is configured to use", RuntimeWarning, "implicit")


class Als(Scorer):
    """Fits 1 to each adoption, with weight ``confidence``, and 0 to every other pair."""

    @validate_call
    def __init__(
        self,
        *,
        factors: PositiveInt = 32,
        penalty: Positive | None = None,
        confidence: AtLeastOne = 4.0,
        iterations: PositiveInt = 10,
        seed: NonNegativeInt = 0,
    ) -> None:
        self.factors, self.penalty, self.confidence = factors, penalty, confidence
        self.iterations, self.seed = iterations, seed

    def fit(self, data: Interactions) -> None:
        penalty = self.penalty or noise_level(data.matrix)
        model = AlternatingLeastSquares(
            factors=self.factors,
            regularization=penalty,
            alpha=self.confidence,
            iterations=self.iterations,
            num_threads=1,
            random_state=self.seed,
        )
        with one_blas_thread():
            model.fit(sparse.csr_matrix(data.matrix, dtype=np.float32), show_progress=False)
        self.data = data
        self._factors = Factors(
            data.matrix, model.user_factors, model.item_factors, self.confidence, penalty
        )

    def update(self, data: Interactions, users: Positions, items: Positions) -> None:
        if self._factors.is_outgrown_by(data.matrix):
            self.fit(data)
        else:
            self.data = data
            self._factors.update(data.matrix, users, items, data.by_item)

    def scores(self, users: Positions, items: Positions) -> NDArray[np.float32]:
        return self._factors.scores(users, items)
