"""Users' text, made safe to print."""


def printable(text: object) -> str:
    """With control codes spelt out, so that an id cannot steer the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))
