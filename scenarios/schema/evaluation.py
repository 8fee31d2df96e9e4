"""Settings for `recspread evaluate`."""

from recspread.engine.fields import Settings


class Evaluation(Settings):
    """How `recspread evaluate` splits the log. Other commands ignore it."""
