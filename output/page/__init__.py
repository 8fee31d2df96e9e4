"""The frame of a report, and the blocks that fill it."""
