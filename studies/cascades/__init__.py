"""Measures the sizes and shapes of cascades, observed or simulated."""
