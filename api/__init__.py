"""Exact simulation of how recommended content spreads through a network."""
