"""Says which models the solver can take, and for which of them one solution serves all rates.

The solver and the loop
-----------------------

The event loop runs any model, event by event in the order of time. Where an edge's wait depends on
nothing that happens elsewhere, adoption times are shortest paths, and a solver finds them several
times faster from the same draws. A run uses the solver by itself wherever it is exact:

- It takes ``si`` with any hazard shape on either clock.
- It takes ``sir`` and ``seir`` with any waits and any shape, except a table that rises on the
  launch's
  clock.
- It takes ``ic``, ``wc`` and ``lt`` with any shape and any step.

Weights, layers, affinities, ``never`` and groups are all allowed. The loop runs the other kinds,
and anything with ``delay``, ``initial``, waits that differ by user, ``outside``, ``friends``,
``fatigue``, ``cross_effect``, ``repeat``, timed edges, ``time.step`` in continuous kinds, seeds
after the launch, interventions, rounds or the cocoon.

Both give the same counts. Under ``si`` they round times differently, so a ``half_time`` can differ
in its last digits from one worked out from the ``events`` table.
"""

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
