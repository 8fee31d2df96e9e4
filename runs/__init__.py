"""Decides who is shown what, and runs the replicates on threads or a cluster."""
