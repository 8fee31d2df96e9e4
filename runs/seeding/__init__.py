"""Strategies, and how their scores become the users who are shown an item."""
