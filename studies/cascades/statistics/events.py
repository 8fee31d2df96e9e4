"""Turns a simulation's tables of events and exposures into a history."""

import pandas as pd

from recspread.engine.compartments import Compartments
from recspread.engine.ids import positions
from recspread.engine.network import Network
from recspread.studies.cascades.statistics.history import History, as_integers


def simulated_history(
    network: Network,
    scheme: Compartments,
    runs: pd.DataFrame,
    events: pd.DataFrame,
    exposures: pd.DataFrame | None,
) -> History:
    """Make a history of one strategy's rows. Where users adopt again, the first time counts."""
    runs = runs[["item", "replicate"]].reset_index(drop=True)
    items, replicates = pd.Index(runs["item"].unique()), runs["replicate"].nunique()

    def with_positions(table: pd.DataFrame) -> pd.DataFrame:
        source = network.find_senders(table["source"])
        run = as_integers(positions(items, table["item"], "")) * replicates + as_integers(
            table["replicate"]
        )
        columns = {"run": run, "time": table["time"].to_numpy(), "source": source}
        return pd.DataFrame(columns | {"user": network.find(table["user"])})

    # Only an adoption or a seed can be a user's first step into one of these states.
    has_item = events["state"].isin(scheme.holders)
    adoptions = with_positions(events[has_item]).sort_values(["run", "time", "user"])
    adoptions = adoptions.drop_duplicates(["run", "user"], ignore_index=True)
    exposures = None if exposures is None else with_positions(exposures)
    return History(network, runs, adoptions, exposures, is_simulated=True)
