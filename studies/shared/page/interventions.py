"""Describes a scenario's interventions in words, and marks them on its curves."""

from collections.abc import Iterator
from typing import Any

from matplotlib.axes import Axes

from recspread.analysis.figures.palette import MUTED
from recspread.common.errors import some
from recspread.common.wording import count
from recspread.studies.shared.findings import Findings
from recspread.studies.shared.page.context import ReportContext
from recspread.studies.shared.privacy.settings import LeftOut


def described(context: ReportContext[Findings]) -> list[str]:
    """Return a sentence for each intervention."""
    return [
        "A SimPy process, passed from Python."
        if "process" in rule
        else f"{_trigger(rule, context)}: {'; '.join(_actions(rule))}."
        for rule in context.result.scenario["interventions"]
    ]


def set_times(context: ReportContext[Findings]) -> list[float]:
    return sorted({rule["at"] for rule in context.result.scenario["interventions"] if "at" in rule})


def mark(context: ReportContext[Findings], ax: Axes) -> str:
    """Draw the interventions with a set time, and return a sentence for the caption."""
    times = [time for time in set_times(context) if time <= ax.dataLim.x1]
    for time in times:
        ax.axvline(time, color=MUTED, linestyle=":", linewidth=1)
    return " A dotted line marks an intervention at a set time." if times else ""


def _trigger(rule: dict[str, Any], context: ReportContext[Findings]) -> str:
    if "at" in rule:
        text = f"At {context.unit} {rule['at']:,.6g}"
    else:
        when = rule["when"]
        item = f"“{context.item(when['item'])}”" if "item" in when else "the item"
        text = f"When {item} has reached {_users(when['reach'])}"
    return text + (f", for “{context.item(rule['item'])}”" if "item" in rule else "")


def _actions(rule: dict[str, Any]) -> Iterator[str]:
    for rate, value in rule.get("set", {}).items():
        yield f"set {rate} to {value:.6g}"
    for rate, factor in rule.get("scale", {}).items():
        yield f"multiply {rate} by {factor:.6g}"
    if rule.get("revive"):
        yield "make the item new again"
    for key, verb in (("block", "block"), ("unblock", "unblock"), ("seed", "show the item to")):
        if key in rule:
            yield f"{verb} {' and '.join(_selected(rule[key]))}"


def _selected(selection: dict[str, Any]) -> Iterator[str]:
    if "users" in selection:
        yield _listed(selection["users"])
    if "random" in selection:
        yield f"a random {_users(selection['random'])}"
    if "degree" in selection:
        yield f"the best connected {_users(selection['degree'])}"
    if "edges" in selection:
        yield count(len(selection["edges"]), "edge")


def _listed(users: list[str]) -> str:
    if not users:
        return "nobody"
    return count(len(users), "listed user") if isinstance(users, LeftOut) else some(users)


def _users(how_many: int | str) -> str:
    return f"{how_many} of users" if isinstance(how_many, str) else count(how_many, "user")
