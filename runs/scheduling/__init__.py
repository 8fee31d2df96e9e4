"""Cuts campaigns into jobs, runs them on workers, and saves the finished chunks."""
