"""Says what a study of cascades could not measure, and why."""

from collections.abc import Iterator, Mapping

from recspread.common.errors import some
from recspread.common.tables import Tables
from recspread.scenarios.schema import Scenario
from recspread.studies.cascades.statistics.measure import Measurements
from recspread.studies.cascades.statistics.sizes import FEWEST_CASCADES, FEWEST_SIZES
from recspread.studies.cascades.statistics.success import SPARE_ITEMS
from recspread.studies.cascades.verdict import describe_tail

_WHEN_EMPTY = {
    "power_law": (
        "No power law was fitted",
        f"a tail of {FEWEST_CASCADES} cascades in {FEWEST_SIZES} different sizes, which does not "
        "fall off abruptly",
    ),
    "regression": (
        "No regression was fitted",
        f"{SPARE_ITEMS} more items than terms, each with a success and every predictor, and "
        "success rates that differ",
    ),
    "sensors": ("No sensors were placed", "links in two items or two replicates"),
}


def measurement_caveats(
    scenario: Scenario, tables: Tables, measured: Mapping[str, Measurements]
) -> list[str]:
    return [
        *_limits_of_the_evidence(scenario, list(measured.values())),
        *_unsupported_tails(measured),
        *_missing_fits(tables),
    ]


def _limits_of_the_evidence(scenario: Scenario, measured: list[Measurements]) -> Iterator[str]:
    evidence = measured[0].evidence
    if evidence == "friends":
        yield (
            "The log does not say who passed an item on, so each adopter is linked to the friend "
            "who adopted last before them. Friends may also adopt alike because they are alike."
        )
    if evidence != "exposures":
        cure = "Give one as log.exposures." if scenario.log else "Add: --set keep_exposures=true"
        yield (
            "Collisions, repeats and success rates cannot be computed without an exposure log. "
            + cure
        )
    if impossible := sum(each.impossible_links for each in measured):
        yield f"Links left out because the sender had not adopted first: {impossible:,}."
    if scenario.network is None:
        yield "Adoption by the number of adopting friends cannot be computed without a network."


def _unsupported_tails(measured: Mapping[str, Measurements]) -> Iterator[str]:
    """Warn of each fit without support, but for the one that the verdict describes."""
    spreading = [name for name, own in measured.items() if len(own.tables["links"])]
    for name in spreading[1:]:
        fit = measured[name].tail
        if fit and not fit.is_supported:
            yield describe_tail(fit, f" under {name}")


def _missing_fits(tables: Tables) -> Iterator[str]:
    strategies = list(tables["cascades"]["strategy"].unique())
    for table, (lack, need) in _WHEN_EMPTY.items():
        if table not in tables:
            continue
        having = set(tables[table]["strategy"])
        missing = [name for name in strategies if name not in having]
        if missing == strategies:
            yield f"{lack}. That needs {need}."
        elif missing:
            yield f"{lack} for {some(missing)}. That needs {need}."
