"""This folder holds the frame of a report, and the blocks that fill it."""
