"""Learns the least that a second domain can tell: who is generous with their ratings."""

import numpy as np

from recspread.recommenders.bias import Bias
from recspread.recommenders.cross_domain.embedding import source_of
from recspread.recommenders.interactions import Interactions, reciprocal


class SourceBias(Bias):
    """Adds the item's bias to the user's, which is drawn towards their bias in the source.

    A cold user has only the latter. The domains' scales may differ, so it is multiplied by its
    least-squares slope among the users in both.
    """

    def fit(self, data: Interactions) -> None:
        source = Bias(damping=self.damping)
        source.fit(source_of(data))
        has_rated = np.diff(source.data.ratings.indptr) > 0
        self._source_bias = np.where(has_rated, source.user_bias, 0.0)
        super().fit(data)

    def _learn(self, data: Interactions, sweeps: int) -> None:
        super()._learn(data, sweeps)
        counts = np.diff(data.ratings.indptr)
        own_share = counts * reciprocal(counts + self.damping)
        # Damping has shrunk each bias by this share, which would flatten the slope.
        expected = own_share * self._source_bias
        slope = (expected @ self.user_bias) / ((expected @ expected) or 1.0)
        self.user_bias += (1.0 - own_share) * slope * self._source_bias
