"""Interactions in; scores out."""

from recspread.recommenders.collaborative import Collaborative
from recspread.recommenders.content import Content
from recspread.recommenders.interactions import Interactions
from recspread.recommenders.popularity import Mainstream, Popularity
from recspread.recommenders.protocol import Recommender

__all__ = ["Collaborative", "Content", "Interactions", "Mainstream", "Popularity", "Recommender"]
