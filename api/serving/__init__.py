"""Serves a recommender over HTTP."""

from recspread.serving.server import serve

__all__ = ["serve"]
