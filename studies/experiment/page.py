"""Shows what each design of an A/B test would measure, beside the true effect."""

from collections.abc import Iterator
from typing import Any

from recspread.analysis.comparison import LEVEL
from recspread.analysis.figures.experiment import MOST_DOTS, plot_experiment
from recspread.output.page.blocks import Block, Cell, NumberCell, Table
from recspread.output.page.numbers import estimate, plain, points, share, signed
from recspread.scenarios.schema.experiment import Experiment
from recspread.studies.experiment.findings import ExperimentFindings
from recspread.studies.experiment.summary import ends
from recspread.studies.shared.page.assumptions import assumptions_section
from recspread.studies.shared.page.context import Layout, ReportContext
from recspread.studies.shared.page.gallery import blank_axes
from recspread.studies.shared.page.network import network_section
from recspread.studies.shared.page.terms import meanings

_TERMS = {
    "Arm": "the users who get one of the two strategies in a test: the treatment or the control.",
    "Design": "how the arms are drawn: user by user, or by clusters, which keep friends together.",
    "Points": "percentage points of the users who adopt an item.",
    "Bias": "what a test measures on average, minus the true effect of a launch to everyone.",
    "Power": f"the share of tests that find the effect: significant at {LEVEL:.0%}, and naming "
    "the right winner.",
}
_MEASUREMENTS = {
    "True effect": "the difference between giving everyone the treatment and everyone the control.",
    "Measured": "the difference between the arms, averaged over the tests.",
    "Spill-over": "the part of the bias that comes from the arms affecting each other. The rest is "
    "chance, or comes from clusters of unequal size.",
    "Spread": "the standard deviation of one test's measurement.",
}
_UNITS = {
    "Units": "the users or clusters that are put in an arm at random.",
    "Weigh as": "the number of units of equal size that would give as much evidence.",
    "Edges within a unit": "the share of links between friends that can never cross the arms.",
    "False alarms": "the share of tests that are significant when both arms get the same "
    f"strategy, with a 95% interval. It should be near {LEVEL:.0%}.",
}


def measurements_section(context: ReportContext[ExperimentFindings]) -> Iterator[Block]:
    table, trials = context.result.experiment, context.result.experiment_trials
    caption = (
        "Each dot is one simulated test, filled if it is significant, which means that chance can "
        "hardly explain what it measured. The bar is the mean of all tests. "
        "Its distance from the true effect is the bias."
    )
    if context.result.scenario["replicates"] > MOST_DOTS:
        caption += f" The first {MOST_DOTS} tests of each design are drawn."
    axes = blank_axes(height=1.3 + 0.9 * len(table))
    yield context.gallery.add("experiment", plot_experiment(trials, axes), caption)
    yield Table(
        ["Assign by", "True effect", "Measured", "Bias", "Spill-over", "Spread", "Power"],
        [_measurements(row) for row in table.to_dict("records")],
        "Effects are in percentage points of users, averaged over the items, with 95% intervals.",
        terms=_MEASUREMENTS | {name: _TERMS[name] for name in ("Bias", "Power")},
    )


def designs_section(context: ReportContext[ExperimentFindings]) -> Iterator[Block]:
    settings = Experiment.model_validate(context.result.scenario.get("experiment", {}))
    findings = context.findings
    yield (
        f"Each replicate draws new arms: {share(settings.treated)} get “{findings.treatment}”, and "
        f"the others “{findings.control}”. Users are shown what their strategy would show them in "
        "a full launch, and pass items on to friends in either arm. A user's outcome is the share "
        "of the items that they newly adopt, and a two-sided t test compares the arms' means."
    )
    if "cluster" in settings.assign:
        clusters = "the network's communities, as the Leiden method finds them"
        if settings.clusters:
            clusters = f"the groups of {settings.clusters}"
        yield (
            f"The clusters are {clusters}. Their test counts each cluster as one piece of "
            "evidence, and allows for unequal sizes."
        )
    yield Table(
        ["Assign by", "Units", "Weigh as", "Edges within a unit", "False alarms"],
        [_units(row) for row in context.result.experiment.to_dict("records")],
        terms=_UNITS,
    )


def _measurements(row: Any) -> list[Cell]:
    names = "true_effect", "measured_effect", "bias", "spillover"
    effects = [estimate(row[name], *ends(row, name), _signed_points) for name in names]
    return [row["assign"], *effects, points(row["spread"]), _rate(row, "power")]


def _units(row: Any) -> list[Cell]:
    counts = plain(row["units"]), plain(row["effective_units"])
    return [row["assign"], *counts, share(row["edges_within"]), _rate(row, "false_alarms")]


def _rate(row: Any, name: str) -> NumberCell:
    return estimate(row[name], *ends(row, name), share)


def _signed_points(effect: float) -> str:
    return signed(round(100 * effect, 6))


def layout(context: ReportContext[ExperimentFindings]) -> Layout:
    return Layout(
        {
            "What a test would measure": measurements_section(context),
            "Designs": designs_section(context),
            "Network": network_section(context),
            "Assumptions": assumptions_section(context),
        },
        study="Design of an A/B test",
        question="What would a test of these two strategies measure, when friends talk?",
        terms=_TERMS | meanings("Item", "Strategy", "Replicate", "95% interval"),
    )
