"""Recommenders take interactions and give scores. `catalogue` names them."""

from recspread.recommenders.interactions import Interactions
from recspread.recommenders.protocol import Recommender

__all__ = ["Interactions", "Recommender"]
