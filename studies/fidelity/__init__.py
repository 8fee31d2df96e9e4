"""Measures what fixed steps and mean-field equations get wrong."""
