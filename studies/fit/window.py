"""Finds when each item of a log was launched, and how long it was watched.

fit: launches, seeds and the end
--------------------------------

An item launches at its first adoption, unless the scenario states a launch, as in
``items: [{id: song, launch: 0}]``. Those who have it at the launch are its seeds, and are taken as
given. Users whom you seeded later count as outside exposure.

Those who did not adopt are evidence too, so it matters for how long they were watched.

- With ``fit.end: log``, each item was watched until the latest time in the whole log.
- With ``fit.end: horizon``, each item was watched until ``time.horizon``; later rows are left out.
- With ``fit.end: item``, each item was watched until its own last adoption.

By default the whole log is used, whatever the horizon of your campaign. A horizon after the log's
end counts as watched only if the adoptions had died away. If they keep up their pace and then stop
for so long that 20 more would have been expected, the log is taken to break off there, and a caveat
says so.

With dates, time 0 is the start of the log's first day, and all items end on the same date. Where
every item has its own clock that starts at 0, the default takes them all to have been watched for
as long as the longest. If younger items were in fact cut short, their silence passes for decay.
Give real dates if you have them, or a horizon that every item reached. ``end: item`` errs the other
way: it drops each item's final silence, and overstates the rates of small cascades.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from recspread.common.arrays import Numbers
from recspread.common.errors import KeyedError, some
from recspread.inputs.observed import Observed
from recspread.inputs.readers import InputNotes
from recspread.scenarios.schema import Scenario
from recspread.studies.fit.recording import Recording, recording_of
from recspread.studies.fit.settings import base_id, settings_of
from recspread.studies.fit.statistics.contacts import AdoptionHistory

_RECENT_ADOPTIONS = 20


@dataclass(frozen=True)
class Window:
    """A window is a log up to the time ``end``, with only the items that were known by then."""

    items: "pd.Index[str]"
    launch: Numbers
    history: AdoptionHistory
    end: float
    recording: Recording

    @property
    def opening(self) -> float:
        """Give the time at which the first item began to be watched."""
        return float(self.launch.min()) + self.history.start

    def counts(self, times: Numbers) -> Numbers:
        """Count each item's adopters by each time on the log's clock, as items × times."""
        slack = 1e-9 * (self.end - self.opening)  # An age and its launch may not add up exactly.
        return self.counts_by(self.history.age + self.launch[self.history.item] - slack, times)

    def counts_by(self, moments: Numbers, limits: Numbers) -> Numbers:
        """Count each item's adopters whose moment is at most each limit, as items × limits."""
        shape = len(self.items), len(limits) + 1
        cells = self.history.item * np.int64(shape[1]) + limits.searchsorted(moments)
        counts = np.bincount(cells, minlength=math.prod(shape)).reshape(shape)
        return counts.cumsum(axis=1, dtype=np.float64)[:, :-1]


def whole_window(scenario: Scenario, observed: Observed, notes: InputNotes) -> Window:
    """Give the window of all that was watched, and note what had to be assumed about it."""
    times, unit = observed.adoptions["time"].to_numpy(), scenario.time.unit
    recording, horizon = recording_of(scenario, observed.adoptions), scenario.time.end
    last = float(recording.recorded(times).max()) + recording.lead
    end_rule = _end_rule(scenario, times, recording, last, notes)
    is_cut_short = end_rule == "horizon" and horizon < last
    ends_with_log = not is_cut_short and (end_rule == "log" or not last < horizon < math.inf)
    end = last if ends_with_log else recording.boundary(horizon)
    ends_by_item = end_rule == "item"
    window = window_until(scenario, observed, recording, end, ends_by_item)
    if window is None:
        key = "time.horizon" if end < last else "log.file"
        raise KeyedError(
            key,
            f"No time passes between the first launch and the end, {end:g}, so there is nothing "
            "to fit. Give a log with later adoptions, or a later time.horizon.",
        )
    if recording.resolution:
        notes.add(
            f"The times were taken as rounded ({settings_of(scenario).rounding}) to multiples of "
            f"{recording.resolution:.4g} {unit}, and exact ones were drawn. If they are exact, set "
            "fit.resolution to 0."
        )
    _warn_of_stray_times(times[times <= end], unit, notes)
    stated = _launches_by_id(scenario)
    if absent := stated.keys() - {base_id(item, stated) for item in observed.items}:
        notes.warn(f"These items have a launch, but are not in the log: {some(sorted(absent))}.")
    if late := len(times) - len(window.history.age):
        notes.warn(f"Adoptions after the horizon, left out: {late:,}.")
    if ends_by_item:
        notes.add("Each item was taken as watched until its own last adoption.")
    elif ends_with_log:
        notes.add(
            f"Every item was taken as watched until the log's end, at {end:.6g} {unit}s. If it "
            "was watched for longer, set time.horizon, and fit.end to horizon; if for less, "
            "set fit.end to item."
        )
    else:
        sentence = (
            f"Every item was taken as watched until the horizon, {end:.6g} {unit}s; the last "
            f"adoption is at {times.max():.6g}."
        )
        is_mostly_silent = end - last > last - window.opening
        if is_mostly_silent:
            notes.warn(sentence)
        else:
            notes.sentences.append(sentence)
    return window


def window_until(
    scenario: Scenario,
    observed: Observed,
    recording: Recording,
    end: float,
    ends_by_item: bool = False,
) -> Window | None:
    """Cut the log at ``end``, or give None if no item was watched by then.

    With ``ends_by_item``, each item is watched only until its own last adoption.
    """
    rows = observed.adoptions
    rows = rows[recording.middle(rows["time"].to_numpy()) <= end]
    firsts = rows.groupby("item")["time"].min()
    launches = _stated_launches(scenario, observed.items[firsts.index]).set_axis(firsts.index)
    launch = recording.recorded(np.array(launches.fillna(firsts), np.float64))
    start = recording.lead
    is_known = launch + start <= end
    if not (launch + start < end).any():
        return None
    known_items, launch = firsts.index[is_known], launch[is_known]
    rows = rows[rows["item"].isin(known_items)]
    item = known_items.searchsorted(rows["item"].to_numpy())
    age = (recording.middle(rows["time"].to_numpy()) - launch[item]).clip(min=start)
    ends = (end - launch).clip(min=start)
    if ends_by_item:
        lasts = pd.Series(age).groupby(item).max().to_numpy()
        ends = np.where(lasts > start, lasts + recording.resolution / 2, start)
    history = AdoptionHistory(item, rows["user"].to_numpy(), age, start, ends, recording.resolution)
    return Window(observed.items[known_items], launch, history, end, recording)


def _end_rule(
    scenario: Scenario, times: Numbers, recording: Recording, last: float, notes: InputNotes
) -> str:
    """Give `fit.end`, or choose it from the log.

    A horizon is often that of the scenario's runs, and says nothing of the log.
    """
    end_rule, horizon = settings_of(scenario).end, scenario.time.end
    if end_rule == "horizon":
        scenario.require("time.horizon")
    if end_rule is None and horizon < last:
        notes.add(
            "The whole log was fitted, though it goes on beyond time.horizon. To leave the later "
            "rows out, set fit.end to horizon."
        )
        return "log"
    if (
        end_rule is None
        and last < horizon < math.inf
        and _breaks_off(times, recording, horizon - last)
    ):
        notes.warn(
            "The log breaks off before the horizon, so it was taken to end there. If nobody "
            "adopted from then until the horizon, set fit.end to horizon."
        )
        return "log"
    return end_rule or "horizon"


def _breaks_off(times: Numbers, recording: Recording, silence: float) -> bool:
    """Say whether adoptions kept their pace until a silence that is too long for that pace."""
    if len(times) < 2 * _RECENT_ADOPTIONS:
        return False
    ages = np.sort(times.max() - times) + recording.resolution / 2
    stretch = max(ages[_RECENT_ADOPTIONS], 3 * recording.resolution)
    earlier = min(stretch, ages[-1] - stretch)
    latest, both = ages.searchsorted([stretch, stretch + earlier], "right")
    is_steady = earlier > 0 and latest / stretch > 0.4 * (both - latest) / earlier
    longest_pause = np.diff(ages[:latest]).max()  # Bursts are not a steady pace.
    return bool(
        is_steady and silence > max(_RECENT_ADOPTIONS * stretch / latest, 3 * longest_pause)
    )


def _warn_of_stray_times(times: Numbers, unit: str, notes: InputNotes) -> None:
    """Warn of a few rows far from the rest.

    A mistyped year and a real straggler look alike, and either outweighs all other rows.
    """
    times = np.sort(times)
    gaps = np.diff(times)
    if len(gaps) < 20:
        return
    at = int(gaps.argmax())
    strays = min(at + 1, len(gaps) - at)
    other_gaps = gaps.sum() - gaps[at]
    if strays <= len(times) / 20 and 0 < 3 * other_gaps < gaps[at]:
        notes.warn(
            f"Nobody adopts from {unit} {times[at]:.6g} to {times[at + 1]:.6g}, which is most of "
            f"the log's time, and the fit takes that silence as real. Check the times on its far "
            f"side (rows: {strays:,}), or end the log sooner with time.horizon and fit.end."
        )


def _launches_by_id(scenario: Scenario) -> dict[str, float]:
    listed = (scenario.items and scenario.items.ids) or []
    return {item.id: item.launch for item in listed if "launch" in item.model_fields_set}


def _stated_launches(scenario: Scenario, items: "pd.Index[str]") -> "pd.Series[float]":
    stated = _launches_by_id(scenario)
    return pd.Series([stated.get(base_id(item, stated) or "") for item in items], dtype=float)
