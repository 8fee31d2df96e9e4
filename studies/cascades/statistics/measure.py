"""Takes every measure of one history's cascades."""

from dataclasses import dataclass

import pandas as pd

from recspread.common.tables import Tables
from recspread.studies.cascades.statistics.adoption_curves import (
    by_friends,
    by_recommendations,
    by_repeats,
)
from recspread.studies.cascades.statistics.friends import adopting_friends
from recspread.studies.cascades.statistics.giant_component import giant_table
from recspread.studies.cascades.statistics.history import History, as_integers
from recspread.studies.cascades.statistics.judging_sensors import judge_sensors
from recspread.studies.cascades.statistics.links import (
    inferred_links,
    judged_exposures,
    named_links,
    possible_links,
    recommended_links,
)
from recspread.studies.cascades.statistics.shapes import shape_table
from recspread.studies.cascades.statistics.sizes import TailFit, fit_tail, size_table, tail_table
from recspread.studies.cascades.statistics.structure import (
    cascade_table,
    link_table,
    number_cascades,
)
from recspread.studies.cascades.statistics.success import (
    item_totals,
    regression_table,
    success_table,
)
from recspread.studies.cascades.statistics.traits import Traits


@dataclass(frozen=True)
class Measurements:
    tables: Tables
    evidence: str
    """Where the links came from: ``exposures``, ``sources`` or ``friends``."""
    impossible_links: int
    """How many links were left out because the sender did not have the item first."""
    tail: TailFit | None
    sensors_differ: bool
    """The chosen sensors and the best connected differ beyond noise in what they notice."""


def measure(history: History, traits: Traits, window: float, sensors: int) -> Measurements:
    """Link the adopters by the best evidence at hand, and tabulate the cascades that this makes.

    The history needs at least one adoption.
    """
    friends = adopting_friends(history)
    curves, success = [by_friends(friends)], {}
    if history.exposures is not None:
        judged = judged_exposures(history, window)
        evidence, claimed = "exposures", recommended_links(history, judged)
        curves += [by_recommendations(judged), by_repeats(history, judged)]
        totals = item_totals(history, judged)
        success["success"] = success_table(totals, traits.categories)
        success["regression"] = regression_table(totals, traits.predictors)
    elif "source" in history.adoptions:
        evidence, claimed = "sources", named_links(history)
    else:
        evidence, claimed = "friends", inferred_links(history, friends, window)

    links = possible_links(history, claimed)
    cascade_of = number_cascades(history, links)
    cascades = cascade_table(history, links, cascade_of)
    sizes = as_integers(cascades["size"])
    tail = fit_tail(sizes)
    tables = {
        "cascades": cascades,
        "links": link_table(history, links, cascade_of),
        "sizes": size_table(sizes, tail),
        "power_law": tail_table(tail),
        "shapes": shape_table(cascades, links, cascade_of),
        "adoption": pd.concat(curves, ignore_index=True),
        "giant": giant_table(history, links),
    }
    sensors_differ = False
    if sensors:
        tables["sensors"], sensors_differ = judge_sensors(
            history, links, cascades, cascade_of, sensors
        )
    impossible_links = len(claimed) - len(links)
    return Measurements(tables | success, evidence, impossible_links, tail, sensors_differ)
