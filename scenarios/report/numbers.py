"""Numbers as the page writes them."""

from collections.abc import Callable

import pandas as pd
import yaml

from recspread.engine.wording import amount
from recspread.scenarios.report.blocks import Estimate
from recspread.scenarios.report.subject import Subject
from recspread.scenarios.schema.values import shortest


def plain(value: float) -> str:
    return amount(value).replace("-", "−")


def signed(value: float) -> str:
    return "+" * bool(value > 0) + plain(value)


def share(value: float) -> str:
    return points(value) + "%" * pd.notna(value)


def points(value: float) -> str:
    """A share, or a difference between two, in percentage points."""
    return plain(round(100 * value, 4))


def estimate(
    value: float,
    low: float,
    high: float,
    write: Callable[[float], str] = plain,
    is_strong: bool = False,
) -> Estimate:
    """The interval is left out where there is none, or it is too narrow to write."""
    ends = write(low), write(high)
    return Estimate(write(value), "" if ends[0] == ends[1] else " to ".join(ends), is_strong)


def with_error(value: float, error: float, write: Callable[[float], str]) -> Estimate:
    text = write(float(f"{error:.2g}")).removeprefix("+")
    return Estimate(write(value), f"± {text}" if error > 1e-12 else "")


def with_intervals(subject: Subject) -> str:
    """The end of a caption's first sentence."""
    if subject.result.scenario["replicates"] == 1:
        return "; one replicate gives no intervals"
    splits = int(subject.result.manifest["splits"])
    return ", with 95% intervals" + f" from {splits} hold-out splits" * (splits > 1)


def written(value: object) -> str:
    """A setting, in the shortest form that a scenario could give it."""
    value = shortest(value)
    if isinstance(value, float | str):
        return value if isinstance(value, str) else f"{value:.6g}"
    text = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, sort_keys=False)
    return text.strip()[2:-2] if isinstance(value, dict) else text.strip()[1:-1]
