"""Says which models the solver can take, and for which of them one solution serves all rates."""

from recspread.engine.contagion import Contagion


def is_solvable(contagion: Contagion) -> bool:
    """Say whether adoption times are shortest paths, given seeds who all start at the launch.

    They are if an edge's wait depends on nothing that happens elsewhere, and if an earlier start
    never makes an edge fire later.
    """
    model = contagion.model
    depends_on_others = model.friends or model.fatigue is not None or model.cross_effect is not None
    if depends_on_others or model.repeat or contagion.has_outside or contagion.edges.timed:
        return False
    if model.extensions:
        return False
    if model.in_rounds:  # Rounds are solved in order, so the hazard may rise.
        return True
    if contagion.step:
        return False
    return model.kind == "si" or (model.kind in ("sir", "seir") and _is_timed_simply(contagion))


def _is_timed_simply(contagion: Contagion) -> bool:
    """Say whether every transition happens, and a sender cannot stop before the hazard's peak."""
    has_every_transition = len(contagion.transitions) == len(contagion.scheme.transitions)
    return has_every_transition and not contagion.model.rises_after_launch


def serves_all_rates(contagion: Contagion) -> bool:
    """Say whether adoption times, counted in cumulative hazard, are the same at any rates.

    All edges then have one time shape, which only changes the clock on which the times are read.
    """
    return contagion.model.has_one_clock and is_solvable(contagion)


def more_seeds_only_hasten(contagion: Contagion) -> bool:
    """Say whether a solution can be continued with more seeds, by improving its times."""
    model = contagion.model
    return model.kind != "lt" and not (model.in_rounds and model.rises_after_launch)
