"""Finds what an A/B test would measure when users pass items on across its arms."""
