"""Recommenders, tested on held-out interactions."""
