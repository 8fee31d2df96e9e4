"""Every measure of one history's cascades."""

from dataclasses import dataclass

import pandas as pd

from recspread.common.tables import Tables
from recspread.studies.cascades.statistics import links as linking
from recspread.studies.cascades.statistics.friends import adopting_friends
from recspread.studies.cascades.statistics.giant import giant_table
from recspread.studies.cascades.statistics.history import History, whole
from recspread.studies.cascades.statistics.response import (
    by_friends,
    by_recommendations,
    by_repeats,
)
from recspread.studies.cascades.statistics.shapes import shape_table
from recspread.studies.cascades.statistics.sizes import TailFit, fit_tail, size_table, tail_table
from recspread.studies.cascades.statistics.structure import cascade_of, cascade_table, link_table
from recspread.studies.cascades.statistics.success import (
    item_totals,
    regression_table,
    success_table,
)
from recspread.studies.cascades.statistics.traits import Traits
from recspread.studies.cascades.statistics.watching import judge_sensors


@dataclass(frozen=True)
class Measured:
    tables: Tables
    evidence: str
    """Where the links came from: ``exposures``, ``sources`` or ``friends``."""
    impossible: int
    """How many links were left out because the sender did not have the item first."""
    tail: TailFit | None
    sensors_differ: bool
    """The chosen sensors and the best connected differ beyond noise in what they notice."""


def measure(history: History, traits: Traits, window: float, sensors: int) -> Measured:
    """The history needs at least one adoption."""
    friends = adopting_friends(history)
    curves, success = [by_friends(friends)], {}
    if history.exposures is not None:
        judged = linking.judged_exposures(history, window)
        evidence, claimed = "exposures", linking.recommended_links(history, judged)
        curves += [by_recommendations(judged), by_repeats(history, judged)]
        totals = item_totals(history, judged)
        success["success"] = success_table(totals, traits.categories)
        success["regression"] = regression_table(totals, traits.predictors)
    elif "source" in history.adoptions:
        evidence, claimed = "sources", linking.named_links(history)
    else:
        evidence, claimed = "friends", linking.inferred_links(history, friends, window)

    links = linking.possible_links(history, claimed)
    cascade = cascade_of(history, links)
    cascades = cascade_table(history, links, cascade)
    tail = fit_tail(sizes := whole(cascades["size"]))
    tables = {
        "cascades": cascades,
        "links": link_table(history, links, cascade),
        "sizes": size_table(sizes, tail),
        "power_law": tail_table(tail),
        "shapes": shape_table(cascades, links, cascade),
        "adoption": pd.concat(curves, ignore_index=True),
        "giant": giant_table(history, links),
    }
    sensors_differ = False
    if sensors:
        tables["sensors"], sensors_differ = judge_sensors(
            history, links, cascades, cascade, sensors
        )
    return Measured(tables | success, evidence, len(claimed) - len(links), tail, sensors_differ)
