"""Interactions in; scores out. `catalogue` names the recommenders."""

from recspread.recommenders.interactions import Interactions
from recspread.recommenders.protocol import Recommender

__all__ = ["Interactions", "Recommender"]
