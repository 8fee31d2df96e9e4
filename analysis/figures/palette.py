"""Assigns colours that readers with any common colour blindness can tell apart."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle

INK, MUTED, FAINT = "#222222", "#666666", "#e4e4e4"

# Okabe and Ito's set, with an indigo for the yellow that a thin line loses on white. The
# grey is dark because, without red or green cones, the green and the pink look mid grey.
STRATEGIES = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7"),
    *("#e69f00", "#56b4e9", "#332288", "#444444"),
)
# Paul Tol's muted set, so that a group is not taken for a strategy.
GROUPS = (
    *("#332288", "#cc6677", "#44aa99", "#999933", "#88ccee"),
    *("#882255", "#117733", "#aa4499", "#ddcc77", "#222222"),
)
_STATES = ("#cc3311", "#0077bb", "#eeaa33", "#009988", "#332288", "#ee3377", "#33bbee")
_UNTOUCHED = "#b4bec7"


def strategy_colours(strategies: Iterable[str]) -> dict[str, str]:
    """Give built-in strategies their usual colours, and the others what is left, in order."""
    usual = {"collaborative": 0, "popularity": 1, "content": 2, "degree": 3, "random": 7}
    names = list(strategies)
    colours = _assigned([name for name in names if name != "none"], STRATEGIES, usual)
    return {name: colours.get(name, _UNTOUCHED) for name in names}


def state_colours(states: Sequence[str]) -> dict[str, str]:
    """Give each state a colour. The first, where everyone starts, is grey."""
    return {states[0]: _UNTOUCHED} | _assigned(states[1:], _STATES, {"I": 0, "R": 1, "E": 2})


def _assigned(
    names: Iterable[str], palette: Sequence[str], usual: Mapping[str, int]
) -> dict[str, str]:
    names = list(dict.fromkeys(names))
    fixed = {name: palette[usual[name]] for name in names if name in usual}
    free = cycle(colour for colour in palette if colour not in fixed.values())
    return {name: fixed.get(name) or next(free) for name in names}
