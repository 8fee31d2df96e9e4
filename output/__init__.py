"""A result, its folder, and the frame of its page."""
