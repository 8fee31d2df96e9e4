"""Runs every strategy at every point of a scenario, and compares them."""
