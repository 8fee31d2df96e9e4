"""Lays out the page of a run or a sweep.

The sections of a report
------------------------

A report's title names the study. It opens with the study's question, the verdict and its caveats,
and the terms that they use. Columns are explained below their tables, and detail is folded away,
except in print. With one strategy, or with items that affect each other, it adds the least and most
reached item. Synthetic data is labelled there and on every figure.

- Curves: A chart of the share adopted, with the band from the 5% to the 95% point of the
  replicates, or a still figure for each bin width. A dotted line marks an intervention at a set
  time. The share in each state, if users do more than adopt.
- Strategies: Means with 95% intervals, sorted by reach, and the paired differences. With
  ``affinity: own`` they are not ranked. With ``optimal``, the share of its reach that each gets.
- Cocoon: With rounds or ``cocoon``: its measures over time, and at the end against no recommender.
  With ``cocoon``, it comes first.
- Items: Each item's mean reach under each strategy, if there are several items.
- Groups: The first strategy's widest clear gap; curves with a row for each strategy and a column
  for each grouping; final shares with two standard errors; the best and worst served, their gap,
  and the Gini of exposure and of adoption.
- Network: Size, clustering and components. If users recover, the epidemic threshold.
- Spread: One kept replicate in four phases and as an animation: the first item of the first
  strategy in the Strategies table. If nothing follows the seeds, one picture.
- What the campaign adds: The parts of the reach, any profit, and what really followed a split in
  time.
- Other rates: Sliders for ``beta0`` and ``decay``.
- Other assumptions: Reach under weaker or stronger word of mouth, if the data is real or that
  changes the lead. Its figure is ``sensitivity``.
- Assumptions: The model, interventions and strategies in words, what was read and left out, and the
  settings at their defaults.
- Replay: The command, the scenario as a file to save, input hashes and versions.

Their files in ``figures/`` are ``curves``, ``curves-2`` and so on, ``states``, ``comparison``,
``cocoon``, ``groups``, ``groups-2``, ``equity`` and ``spread``.

A sweep's report has a line for each strategy against one key, heat maps for a full grid of two, and
otherwise dots against each key (``sweep``); with at most 8 points, also their curves. They show
reach, and the final count of senders if users can stop sending. The other commands each have a main
figure named after them.

Network and Spread need the network, which a result opened with ``recspread.load`` does not have.
Spread also needs ``keep_events`` above 0.
"""

from collections.abc import Iterable
from dataclasses import replace

from recspread.common.wording import listed
from recspread.output.page.blocks import Block
from recspread.studies.run.findings import RunFindings
from recspread.studies.run.page.cocoon import cocoon_section
from recspread.studies.run.page.comparison import comparison_section
from recspread.studies.run.page.context import RunContext
from recspread.studies.run.page.curves import curves_section
from recspread.studies.run.page.decision import budgets_section, parts_section, sensitivity_section
from recspread.studies.run.page.groups import groups_section
from recspread.studies.run.page.items import headline, items_section
from recspread.studies.run.page.sliders import sliders_section
from recspread.studies.run.page.spread import spread_section
from recspread.studies.run.page.sweep import sweep_section
from recspread.studies.shared.page.assumptions import assumptions_section, swept_meanings
from recspread.studies.shared.page.context import Layout, ReportContext
from recspread.studies.shared.page.network import network_section
from recspread.studies.shared.page.terms import meanings, state_meanings

_IN_SOME_VERDICTS = ("Takers", "beta0", "Held-out adopters", "Background")


def layout(general: ReportContext[RunFindings]) -> Layout:
    context = RunContext(general.result, general.findings, general.record, general.gallery)
    tables = context.result.tables
    named = {name: context.with_item_names(tables[name]) for name in tables if "by" in tables[name]}
    context = replace(context, result=replace(context.result, tables={**tables, **named}))
    network = network_section(context, explains_threshold=context.findings.sending is not None)
    assumptions = assumptions_section(context)
    terms = meanings("Item", "Strategy", "Reach", "Replicate", "95% interval")
    if (context.findings.splits or 1) > 1:
        terms |= meanings("Hold-out split")
    if "cocoon" in tables:
        terms |= meanings("Entropy")
    terms |= meanings(*_in_the_verdict(context))
    terms |= state_meanings(context)
    if context.findings.swept:
        return Layout(
            {
                "Budgets": budgets_section(context),
                "Sweep": sweep_section(context),
                "Network": network,
                "Assumptions": assumptions,
            },
            study="Sweep of settings",
            question=f"How does the spread change with {listed(context.findings.swept)}?",
            terms={"Point": "one choice of the swept settings, simulated in full."}
            | swept_meanings(context, context.findings.swept)
            | terms,
        )
    sections: dict[str, Iterable[Block]] = {
        "Curves": curves_section(context),
        "Strategies": comparison_section(context),
        "What the campaign adds": parts_section(context),
        "Other rates": sliders_section(context),
        "Other assumptions": sensitivity_section(context),
        "Cocoon": cocoon_section(context),
        "Items": items_section(context),
        "Groups": groups_section(context),
        "Network": network,
        "Spread": spread_section(context),
        "Assumptions": assumptions,
    }
    if _asks_about_tastes(context):
        sections = {"Cocoon": sections["Cocoon"]} | sections
    # The sliders' tables are worked out meanwhile, so every other section is drawn before theirs.
    sections |= {title: list(own) for title, own in sections.items() if title != "Other rates"}
    return Layout(sections, headline(context), "Simulated spread", _question(context), terms)


def _in_the_verdict(context: RunContext) -> list[str]:
    """List the rarer terms that the verdict uses. A swept key has its own explanation."""
    verdict, swept = context.findings.verdict.lower(), " ".join(context.findings.swept)
    return [
        term for term in _IN_SOME_VERDICTS if term.lower() in verdict and term.lower() not in swept
    ]


def _asks_about_tastes(context: RunContext) -> bool:
    return "cocoon" in context.result.scenario and "cocoon" in context.result.tables


def _question(context: RunContext) -> str:
    if _asks_about_tastes(context):
        return "Do the recommendations narrow users' tastes?"
    if "persistence" in context.result.tables:
        return "How far does an item spread, and does the spread last?"
    if len(context.strategies) == 1:
        return "How far and how fast does an item spread?"
    if context.same_world:
        return "Which strategy spreads an item furthest?"
    return "How far does an item spread under each strategy?"
