"""Small helpers for notes."""


def count(number: int, noun: str) -> str:
    """``1 row``, ``1,892 rows``."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
