"""How far other methods are from the exact process."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.analysis.uncertainty import interval, mean, standard_error
from recspread.engine.arrays import Numbers


@dataclass(frozen=True)
class Method:
    """``shares`` is the share who have adopted: strategies × replicates × times.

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
    is_read: NDArray[np.bool_] | bool = True
    """The times at which its curve is compared."""


def bias_tables(
    methods: Sequence[Method], strategies: Sequence[str], times: Numbers, users: int, clusters: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each method's errors, and its curve, averaged over strategies. The first is the exact one."""
    exact, rows, curves = methods[0], [], []
    for method in methods:
        label, curve = {"method": method.name, "step": method.step}, method.shares.mean(axis=(0, 1))
        gaps = (method.shares - exact.shares).mean(axis=0)
        bias, error = gaps.mean(axis=0), standard_error(gaps, clusters)
        points = pd.DataFrame(label | {"time": times, "mean": curve, "bias": bias, "se": error})
        curves.append(points[np.broadcast_to(method.is_read, len(times))])
        reach = interval(gaps[:, -1] * users, clusters)
        timing = _timing_bias(method, exact, times, clusters)
        worst = np.abs(bias * method.is_read).argmax()
        order = np.argsort(-method.shares[..., -1].mean(axis=1), kind="stable")
        rows.append(
            label
            | {"reach": curve[-1] * users, "bias": reach["mean"]}
            | {name: reach[name] for name in ("se", "low", "high")}
            | {"reach_share": curve[-1], "bias_share": bias[-1]}
            | {"half_time": float(mean(method.half_times.ravel()))}
            | {"half_time_bias": timing["mean"], "half_time_se": timing["se"]}
            | {"curve_error": abs(bias[worst]), "curve_error_se": error[worst], "order": np.nan}
            | {"clipped_share": method.clipped_share, "seconds": method.seconds}
            | {"ranking": " > ".join(strategies[at] for at in order)}
            | {"same_ranking": _keeps_ranking(method, exact, clusters)}
        )
    table = pd.DataFrame(rows)
    ladder = _measurable(table)
    table["order"] = np.log(ladder["curve_error"]).diff() / np.log(ladder["step"]).diff()
    return table, pd.concat(curves, ignore_index=True)


def _timing_bias(method: Method, exact: Method, times: Numbers, clusters: int) -> dict[str, float]:
    """An equation has no cascades to pair, so its curve is set against the exact mean curve."""
    if not method.is_equation:
        return interval(mean(method.half_times - exact.half_times), clusters)
    own, true = (half_time(times, m.shares.mean(axis=(0, 1)), 0.0) for m in (method, exact))
    return {"mean": own - true, "se": np.nan}


def _keeps_ranking(method: Method, exact: Method, clusters: int) -> bool:
    """Whether every pair that the exact process clearly orders is in the same order."""
    reach, other = exact.shares[..., -1], method.shares[..., -1].mean(axis=1)
    return not any(
        other[first] <= other[second]
        and interval(reach[first] - reach[second], clusters)["low"] > 0
        for first, second in np.ndindex(len(reach), len(reach))
    )


def _measurable(table: pd.DataFrame) -> pd.DataFrame:
    """The steps, longest first, whose error stands out from the noise."""
    return table[table["step"].notna() & (table["curve_error"] > 3 * table["curve_error_se"])]


def observed_order(table: pd.DataFrame) -> float | None:
    """The slope of log error on log step, over the three shortest steps that can be measured."""
    ladder = _measurable(table).tail(3)
    if len(ladder) < 2:
        return None
    return float(np.polyfit(np.log(ladder["step"]), np.log(ladder["curve_error"]), 1)[0])


def largest_step(table: pd.DataFrame, tolerance: float) -> float | None:
    """The longest step that, like all shorter ones, is two standard errors within tolerance."""
    ladder = table[table["step"].notna()].iloc[::-1]
    within = (ladder["curve_error"] + 2 * ladder["curve_error_se"].fillna(0) <= tolerance).cummin()
    return float(ladder["step"][within].max()) if within.any() else None


def half_time(times: Numbers, shares: Numbers, launch: float) -> float:
    """When a smooth curve has half of its final height, from the launch."""
    after = times >= launch
    return (
        float(np.interp(shares[-1] / 2, shares[after], times[after]) - launch)
        if shares[-1]
        else np.nan
    )
