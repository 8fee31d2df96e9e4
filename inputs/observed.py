"""A scenario's log section, on the scenario's clock and over its users."""

from dataclasses import dataclass, replace

import pandas as pd

from recspread.common.errors import KeyedError, some
from recspread.engine.ids import in_order, positions
from recspread.inputs.assembly import Inputs
from recspread.inputs.data import numbered
from recspread.inputs.readers import InputNotes
from recspread.inputs.readers.logs import ADOPTIONS, EXPOSURES, elapsed, read_events
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.table_format import TableFormat


@dataclass(frozen=True)
class Observed:
    """In the tables, ``item`` is a position in ``items``, and ``user`` and ``source`` in the
    network of ``inputs``, which includes everyone in the log. A missing source is -1.

    ``adoptions`` has each user's first adoption of each item, sorted by item, time and user.
    """

    inputs: Inputs
    items: "pd.Index[str]"
    adoptions: pd.DataFrame
    exposures: pd.DataFrame | None
    origin: pd.Timestamp | None
    """The date of time 0, if the log has dates."""


def read_logs(scenario: Scenario, notes: InputNotes, *, with_senders: bool) -> list[pd.DataFrame]:
    """The adoptions, and then any exposures. Without senders, neither those nor the sources."""
    scenario.require("log")
    log = scenario.log
    assert log is not None
    clock = log.time_unit, scenario.time.unit
    columns = numbered(log.columns)
    adoptions = read_events(log.file, ADOPTIONS, notes, columns, log, *clock, log.min_rating)
    if not with_senders:
        return [adoptions.drop(columns="source", errors="ignore")]
    tables = [_with_real_senders(adoptions, notes) if "source" in adoptions else adoptions]
    if log.exposures is not None:
        form = TableFormat(dates=log.dates)
        tables.append(read_events(log.exposures, EXPOSURES, notes, None, form, *clock))
    return tables


def _with_real_senders(adoptions: pd.DataFrame, notes: InputNotes) -> pd.DataFrame:
    """A column called source may hold channels, or ids that the seeds' blanks made floats of."""
    sources, users = adoptions["source"], adoptions["user"].unique()
    if sources.isna().all() or sources.isin(users).any():
        return adoptions
    if (whole := sources.str.removesuffix(".0")).isin(users).any():
        notes.add("Sources such as '6.0' were taken to name users such as '6'.")
        return adoptions.assign(source=whole)
    notes.warn(
        f"The log's source column was not used, since it names no adopter: "
        f"{some(sources.dropna().unique(), 3)}."
    )
    return adoptions.drop(columns="source")


def load_observed(scenario: Scenario, inputs: Inputs, *, with_senders: bool = True) -> Observed:
    notes = inputs.notes
    tables = read_logs(scenario, notes, with_senders=with_senders)
    if len({table["time"].dtype.kind for table in tables}) > 1:
        raise KeyedError("log.exposures", "One log has dates, and the other plain numbers.")
    origin = None
    if tables[0]["time"].dtype.kind == "M":
        origin = min(table["time"].min() for table in tables).normalize()
        notes.add(f"Time 0 is the start of the log's first day, {origin:%Y-%m-%d}.")
    if len(tables) > 1:
        tables[1] = _comparable(tables[1], tables[0], notes)

    people = [
        table[role].dropna() for table in tables for role in ("user", "source") if role in table
    ]
    inputs = _including(inputs, in_order(*people))
    items = in_order(*(table["item"] for table in tables))

    def located(table: pd.DataFrame) -> pd.DataFrame:
        times = elapsed(table["time"], origin, scenario.time.unit) if origin else table["time"]
        columns = {"item": positions(items, table["item"], "")}
        columns["user"] = inputs.network.find(table["user"])
        rows = pd.DataFrame(columns).assign(time=times)
        if "source" in table:
            rows["source"] = inputs.network.find_senders(table["source"])
        return rows.sort_values(["item", "time", *rows.columns.drop(["item", "time"])])

    adoptions, *exposures = (located(table).reset_index(drop=True) for table in tables)
    firsts = adoptions.drop_duplicates(["item", "user"], ignore_index=True)
    if later := len(adoptions) - len(firsts):
        notes.add(f"Rows after a user's first for an item, left out: {later:,}.")
    return Observed(inputs, items, firsts, exposures[0] if exposures else None, origin)


def _comparable(
    exposures: pd.DataFrame, adoptions: pd.DataFrame, notes: InputNotes
) -> pd.DataFrame:
    """Without repeated rows, and no finer than the adoptions, or a day's would all seem late."""
    if (is_repeat := exposures.duplicated()).any():
        notes.add(f"Exposures that repeat a row exactly, left out: {is_repeat.sum():,}.")
        exposures = exposures[~is_repeat].reset_index(drop=True)
    if _are_days(adoptions["time"]) and not _are_days(exposures["time"]):
        notes.add("Adoptions have no time of day, so that of exposures was dropped.")
        return exposures.assign(time=exposures["time"].dt.normalize())
    return exposures


def _are_days(times: pd.Series) -> bool:
    return times.dtype.kind == "M" and times.eq(times.dt.normalize()).all().item()


def _including(inputs: Inputs, users: "pd.Index[str]") -> Inputs:
    known, network = inputs.network.users, inputs.network.including(users)
    strangers = len(network.users) - len(known)
    if strangers == len(users):
        raise KeyedError(
            "log.file",
            f"No user of the log ({some(users, 3)}) is in the network ({some(known, 3)}).",
        )
    if strangers:
        say = inputs.notes.warn if strangers > 0.1 * len(users) else inputs.notes.sentences.append
        say(
            f"Users of the log who are not in the network, kept as isolated: {strangers:,} of "
            f"{len(users):,}, such as {some(network.users.difference(known), 3)}. The network "
            f"has {some(known, 3)}."
        )
    return replace(inputs, network=network, data=inputs.data and inputs.data.over(network.users))
