"""Scenario files, their inputs, and running them into a result."""
