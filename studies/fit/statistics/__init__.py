"""Estimating the model's rates from what was observed: statistics on arrays."""
