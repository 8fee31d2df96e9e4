"""Defines a result, writes and opens its folder, and frames its page."""
