"""Describes the network in a few numbers."""

from collections.abc import Iterator

import numpy as np

from recspread.common.wording import listed
from recspread.engine.network import Network
from recspread.engine.structure import describe
from recspread.output.page.blocks import Block, Facts, Folded, Terms
from recspread.output.page.numbers import plain
from recspread.studies.shared.findings import Findings
from recspread.studies.shared.page.context import ReportContext

MOST_USERS, MOST_EDGES = 50_000, 500_000
_DETAILS = {
    "Density": "the share of all possible edges that exist.",
    "Clustering": "how often two neighbours of a user are neighbours themselves.",
    "Components": "the separate parts of the network, between which nothing can spread.",
    "Largest component": "the users in the largest of those parts.",
    "Largest eigenvalue": "a measure of how well the network carries a spread. Hubs raise it.",
    "Epidemic threshold": "one over the largest eigenvalue. In the plain SIS model, a spread dies "
    "out quickly when beta0 / recovery is below it.",
}


def network_section(
    context: ReportContext[Findings], explains_threshold: bool = False
) -> Iterator[Block]:
    """Describe the network. ``explains_threshold`` is for models whose users recover."""
    if (network := context.result.network) is None:
        return
    yield from context.which_point
    yield _origin(context, network)
    if len(network.users) > MOST_USERS or len(network.edges) > MOST_EDGES:
        yield Facts(_counts(network))
        yield (
            f"Clustering, components and the largest eigenvalue are left out above {MOST_USERS:,} "
            f"users or {MOST_EDGES:,} edges, as they would slow every run. “recspread check” "
            "computes them."
        )
    else:
        facts = _structure(network, explains_threshold)
        yield Facts({name: facts[name] for name in facts if name not in _DETAILS})
        details = {name: facts[name] for name in facts if name in _DETAILS}
        terms = Terms({name: _DETAILS[name] for name in details})
        yield Folded("More on its structure", [Facts(details), terms])


def _origin(context: ReportContext[Findings], network: Network) -> str:
    source = context.result.scenario["network"]
    traits = {"weight": "weighted", "start": "timed", "layer": "layered"}
    kinds = ["directed" if network.directed else "undirected"]
    kinds += [word for column, word in traits.items() if column in network.edges]
    text = f"An edge joins two neighbours, and items pass along it. The edges are {listed(kinds)}."
    graphs = [source, *source.get("layers", {}).values()]
    if generators := [graph["generator"] for graph in graphs if "generator" in graph]:
        text += f" They were generated ({', '.join(generators)}), not observed."
    return text


def _counts(network: Network) -> dict[str, str]:
    is_linked = np.zeros(len(network.users), bool)
    for end in ("source", "target"):
        is_linked[network.edges[end].to_numpy()] = True
    isolated = np.count_nonzero(~is_linked)
    counts = {
        "Users": len(network.users),
        "Edges": len(network.edges),
        "Users with no edge": isolated,
    }
    return {name: f"{value:,}" for name, value in counts.items()}


def _structure(network: Network, has_threshold: bool) -> dict[str, str]:
    structure = describe(network)
    values = {
        "Users": structure.users,
        "Edges": structure.edges,
        "Neighbours per user": structure.mean_degree,
        "Density": structure.density,
        "Clustering": structure.clustering,
        "Components": structure.components,
        "Largest component": structure.largest_component,
        "Users with no edge": structure.isolated,
        "Largest eigenvalue": structure.largest_eigenvalue,
        "Epidemic threshold": structure.threshold if has_threshold else None,
    }
    return {name: plain(value) for name, value in values.items() if value is not None}
