"""Estimates the model's rates from what was observed, working on arrays alone."""
