"""Measures how far other methods are from the exact process."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.analysis.tally import ADOPTED, FIRST_STATE
from recspread.analysis.uncertainty import interval, mean, standard_error
from recspread.common.arrays import Numbers
from recspread.common.tables import Tables


@dataclass(frozen=True)
class Method:
    """Holds what one method gave.

    ``shares`` is strategies × replicates × measures × times, with the measures of `Tally`.

    ``half_times`` is strategies × replicates. An equation gives the same for each replicate of a
    hold-out.
    """

    name: str
    shares: Numbers
    half_times: Numbers
    seconds: float
    step: float = np.nan
    clipped_share: float = np.nan
    is_equation: bool = False
    is_compared: NDArray[np.bool_] | bool = True
    """This marks the times at which its curves are compared."""

    @property
    def adopted(self) -> Numbers:
        return self.shares[:, :, ADOPTED]


@dataclass(frozen=True)
class Setting:
    """Describes what all the methods were run on."""

    strategies: Sequence[str]
    states: Sequence[str]
    sending: Sequence[int]
    """These are the numbers of the infectious states, whose summed share is the prevalence."""
    times: Numbers
    users: int
    clusters: int
    prior_share: float
    """This share of users start as adopters, having had the item before."""


def bias_tables(methods: Sequence[Method], setting: Setting) -> Tables:
    """Give each method's errors and its curves. The first method is the exact one."""
    exact, rows, curves = methods[0], [], []
    for method in methods:
        label: dict[str, Any] = {"method": method.name, "step": method.step}
        curves.append(_curves(method, exact, setting).assign(**label))
        order = np.argsort(-method.adopted[..., -1].mean(axis=1), kind="stable")
        timing = _timing_bias(method, exact, setting)
        worst = _worst_gap(method, exact, setting)
        rows.append(
            label
            | _reach_bias(method, exact, setting)
            | {"half_time": float(mean(method.half_times.ravel()))}
            | {"half_time_bias": timing["mean"], "half_time_se": timing["se"]}
            | {name: worst.pop(name) for name in ("curve_error", "curve_error_se")}
            | {"order": np.nan, "clipped_share": method.clipped_share, "seconds": method.seconds}
            | {"ranking": " > ".join(setting.strategies[at] for at in order)}
            | {"same_ranking": _keeps_ranking(method, exact, setting.clusters)}
            | worst
            | _prevalence_bias(method, exact, setting)
        )
    table = pd.DataFrame(rows)
    steps = _measurable(table)
    table["order"] = np.log(steps["curve_error"]).diff() / np.log(steps["step"]).diff()
    points = pd.concat(curves)[["method", "step", "state", "time", "mean", "bias", "se"]]
    is_state = points["state"] != "adopted"
    return {
        "fidelity": table,
        "fidelity_curves": points[~is_state].drop(columns="state").reset_index(drop=True),
        "fidelity_states": points[is_state].reset_index(drop=True),
    }


def _curves(method: Method, exact: Method, setting: Setting) -> pd.DataFrame:
    """Give every measure's curve and its bias, averaged over strategies."""
    parts = []
    for at, name in enumerate(["adopted", *setting.states]):
        shares = method.shares[:, :, at].mean(axis=0)
        gaps = shares - exact.shares[:, :, at].mean(axis=0)
        columns = {"state": name, "time": setting.times, "mean": shares.mean(axis=0)}
        columns |= {"bias": gaps.mean(axis=0), "se": standard_error(gaps, setting.clusters)}
        parts.append(pd.DataFrame(columns)[np.broadcast_to(method.is_compared, len(setting.times))])
    return pd.concat(parts)


def _reach_bias(method: Method, exact: Method, setting: Setting) -> dict[str, float]:
    users, share = setting.users, float(method.adopted[..., -1].mean())
    gaps = (method.adopted[..., -1] - exact.adopted[..., -1]).mean(axis=0)
    bias = interval(gaps * users, setting.clusters, (-users, users))
    return (
        {"reach": share * users, "bias": bias["mean"]}
        | {name: bias[name] for name in ("se", "low", "high")}
        | {"reach_share": share, "bias_share": float(gaps.mean())}
    )


def _worst_gap(method: Method, exact: Method, setting: Setting) -> dict[str, Any]:
    """Find the largest gap in any one strategy's curves, since opposite errors cancel in a mean."""
    sizes, errors = np.zeros((2, len(setting.strategies), *method.shares.shape[2:]))
    for row, measure in np.ndindex(sizes.shape[:2]):
        gaps = method.shares[row, :, measure] - exact.shares[row, :, measure]
        gaps = np.where(method.is_compared, gaps, 0.0)
        sizes[row, measure] = np.abs(gaps.mean(axis=0))
        errors[row, measure] = standard_error(gaps, setting.clusters)
    worst = np.unravel_index(sizes.round(12).argmax(), sizes.shape)
    return {
        "curve_error": sizes[worst],
        "curve_error_se": errors[worst],
        "worst_curve": ["adopted", *setting.states][worst[1]],
        "curve_error_bound": (sizes + 2 * errors).max(),
    }


def _prevalence_bias(method: Method, exact: Method, setting: Setting) -> dict[str, float]:
    """Compare the highest and the last point of the mean curves of prevalence."""
    sending = FIRST_STATE + np.array(setting.sending)
    own = method.shares[:, :, sending].sum(axis=2).mean(axis=0)
    true = exact.shares[:, :, sending].sum(axis=2).mean(axis=0)
    peaks = own.mean(axis=0).argmax(), true.mean(axis=0).argmax()
    found = {}
    for name, (at, true_at) in {"peak": peaks, "final": (-1, -1)}.items():
        bias = interval(own[:, at] - true[:, true_at], setting.clusters)
        found[f"{name}_prevalence"] = float(own[:, at].mean())
        found |= {f"{name}_bias": bias["mean"], f"{name}_se": bias["se"]}
    return found


def _timing_bias(method: Method, exact: Method, setting: Setting) -> dict[str, float]:
    """Compare the half times.

    An equation has no cascades to pair, so its curve is set against the exact mean curve.
    """
    if not method.is_equation:
        return interval(mean(method.half_times - exact.half_times), setting.clusters)
    own = half_time(setting.times, method.adopted.mean(axis=(0, 1)), 0.0, setting.prior_share)
    true = half_time(setting.times, exact.adopted.mean(axis=(0, 1)), 0.0, setting.prior_share)
    return {"mean": own - true, "se": np.nan}


def _keeps_ranking(method: Method, exact: Method, clusters: int) -> bool:
    """Say whether every pair that the exact process clearly orders is in the same order."""
    reach, other = exact.adopted[..., -1], method.adopted[..., -1].mean(axis=1)
    return not any(
        other[first] <= other[second]
        and interval(reach[first] - reach[second], clusters)["low"] > 0
        for first, second in np.ndindex(len(reach), len(reach))
    )


def _measurable(table: pd.DataFrame) -> pd.DataFrame:
    """Return the steps, longest first, whose error stands out from the noise.

    Noise alone makes the largest of many gaps about three standard errors.
    """
    return table[table["step"].notna() & (table["curve_error"] > 6 * table["curve_error_se"])]


def observed_order(table: pd.DataFrame) -> float | None:
    """Return the slope of log error on log step, over the three shortest measurable steps."""
    steps = _measurable(table).tail(3)
    if len(steps) < 2:
        return None
    return float(np.polyfit(np.log(steps["step"]), np.log(steps["curve_error"]), 1)[0])


def loses_lasting_spread(table: pd.DataFrame, users: int) -> "pd.Series[bool]":
    """Say which methods lose over half of a spread that lasts, however few users it holds."""
    lasting = float(table["final_prevalence"].iloc[0])
    return (table["final_prevalence"] < lasting / 2) & (lasting * users >= 1)


def largest_step(table: pd.DataFrame, is_safe: "pd.Series[bool]") -> float | None:
    """Return the longest step that is safe, as all shorter ones are."""
    shortest_first = table["step"].dropna().iloc[::-1]
    within = is_safe[shortest_first.index].cummin()
    return float(shortest_first[within].max()) if within.any() else None


def half_time(times: Numbers, shares: Numbers, launch: float, prior_share: float) -> float:
    """Return how long after the launch a smooth curve has made half its gain on the prior share."""
    if shares[-1] <= prior_share + 1e-12:
        return np.nan
    after, half = times >= launch, (shares[-1] + prior_share) / 2
    return float(np.interp(half, shares[after], times[after]) - launch)
