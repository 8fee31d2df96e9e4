"""Puts a run's tables in words. Each module answers one question."""
