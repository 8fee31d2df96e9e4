"""A simulation's tables of events and exposures, as a history."""

import pandas as pd

from recspread.engine.compartments import Compartments
from recspread.engine.ids import positions
from recspread.engine.network import Network
from recspread.studies.cascades.statistics.history import History, whole


def simulated_history(
    network: Network,
    scheme: Compartments,
    runs: pd.DataFrame,
    events: pd.DataFrame,
    exposures: pd.DataFrame | None,
) -> History:
    """From one strategy's rows of a result. Where users adopt again, the first time counts."""
    runs = runs[["item", "replicate"]].reset_index(drop=True)
    items, replicates = pd.Index(runs["item"].unique()), runs["replicate"].nunique()

    def located(table: pd.DataFrame) -> pd.DataFrame:
        source = network.find_senders(table["source"])
        run = whole(positions(items, table["item"], "")) * replicates + whole(table["replicate"])
        columns = {"run": run, "time": table["time"].to_numpy(), "source": source}
        return pd.DataFrame(columns | {"user": network.find(table["user"])})

    # Only an adoption or a seed can be a user's first step into one of these states.
    holding = events["state"].isin([scheme.on_adoption, *scheme.infectious])
    adoptions = located(events[holding]).sort_values(["run", "time", "user"])
    adoptions = adoptions.drop_duplicates(["run", "user"], ignore_index=True)
    exposures = None if exposures is None else located(exposures)
    return History(network, runs, adoptions, exposures, is_simulated=True)
