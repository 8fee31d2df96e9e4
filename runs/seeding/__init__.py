"""Builds strategies, and turns their scores into the users who are shown an item."""
