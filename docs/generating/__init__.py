"""Turns the code's models, docstrings and declarations into sections of the reference."""
