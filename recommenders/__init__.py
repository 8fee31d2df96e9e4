"""Interactions in; scores out."""
