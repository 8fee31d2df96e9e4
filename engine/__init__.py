"""This folder holds networks, models and the exact simulation that turns them into events."""
