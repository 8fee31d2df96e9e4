"""Calibrate the paper's scenarios, test its claims, and print their tables.

    python benchmarks/paper.py [--platforms N]

It exits with 1 if the bundled scenarios do not hold the calibrated values.
"""

import argparse
import math
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import pandas as pd
import paper_calibration as calibration
import paper_claims as claims

import recspread
from recspread.inputs.synthetic import CITIES, LANGUAGES, platform_with_views
from recspread.scenarios.schema.sources import Synthetic

HORIZONS = "daily", "weekly", "yearly"
WORLDS = "own", "shared"
# Platforms differ far more than replicates do, so the effort goes into more platforms.
REPLICATES = 4

Samples = dict[claims.Claim, list[float]]


def run(name: str, overrides: dict[str, Any]) -> recspread.Result:
    return recspread.run(f"paper-{name}", overrides=overrides | {"keep_events": 0}, threads=1)


def gather(findings: Iterable[tuple[claims.Claim, float]]) -> Samples:
    samples: Samples = defaultdict(list)
    for claim, value in findings:
        samples[claim].append(value)
    return samples


def on_platform(seed: int) -> dict[str, Any]:
    """The seed redraws the users, the songs, the network and the spread."""
    return {"seed": seed, "replicates": REPLICATES}


def spread_findings(seed: int) -> claims.Findings:
    daily, weekly, yearly = (run(name, on_platform(seed)) for name in HORIZONS)
    hubless, sparse = (
        run("daily", on_platform(seed) | {"network": network})
        for network in (
            {"generator": "erdos_renyi", "mean_degree": 6},
            {"generator": "barabasi_albert", "m": 1},
        )
    )
    return chain(claims.horizons(daily, weekly, yearly), claims.network(daily, hubless, sparse))


def compare(world: str, seeds: range) -> list[recspread.Result]:
    return [run("comparison", on_platform(seed) | {"seeding.affinity": world}) for seed in seeds]


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    print(f"## {title}\n", lines[0], "|---" * len(header) + "|", *lines[1:], "", sep="\n")
    sys.stdout.flush()


def estimate(samples: list[float]) -> str:
    """Rounded at the first digit of the margin, and to one decimal at most."""
    mean, low, high = claims.interval(samples)
    decimals = max(0, -math.floor(math.log10(max(high - mean, 0.1))))
    mean_text, low_text, high_text = (f"{value:z.{decimals}f}" for value in (mean, low, high))
    text = mean_text if low_text == high_text else f"{mean_text} ({low_text} to {high_text})"
    return text.replace("-", "−")


def claim_cells(claim: claims.Claim, *worlds: Samples) -> list[str]:
    least, most = claim.holds_in
    rule = f"< {most:g}" if least == -math.inf else f"{least:.3g} to {most:.3g}"
    cells = [claim.section, claim.text, claim.measure, f"> {least:g}" if most == math.inf else rule]
    for samples in worlds:
        cells += [estimate(samples[claim]), claims.verdict(claim, samples[claim])]
    return cells


def print_calibration() -> calibration.Fit:
    fit = calibration.calibrate()
    fits = [("bundled", fit), *calibration.alternatives(fit)]
    header = "Fit", "`beta0`", "Second parameter", "Daily", "Weekly", "Yearly (predicted)"
    print_table("Calibration", header, [calibration.row(*named) for named in fits])
    ceiling = fit.surface.spline.ev(fit.value, fit.surface.most_hazard)
    least, most = calibration.yearly_decays(fit, 0.56, 0.58)
    print(f"The bundled fit levels off at {ceiling:.3f}.")
    print(f"Its yearly plateau is within 0.56–0.58 for any decay from {least:.1f} to {most:.1f}.\n")
    return fit


def print_spread(bundled: list[recspread.Result], seeds: range) -> None:
    findings = chain(claims.plateaus(*bundled), *map(spread_findings, seeds))
    samples = gather(findings)
    header = "Section", "Claim", "Measure", "Rule", "Ours", "Holds"
    print_table("Spread (synthetic data)", header, [claim_cells(c, samples) for c in samples])


def print_ranking(results: dict[str, list[recspread.Result]]) -> None:
    worlds = [
        gather(chain(*(chain(claims.ranking(one), claims.equity(one)) for one in results[world])))
        for world in WORLDS
    ]
    header = "Section", "Claim", "Measure", "Rule", "`own`", "Holds", "`shared`", "Holds"
    print_table("Ranking (synthetic data)", header, [claim_cells(c, *worlds) for c in worlds[0]])
    finals = [
        pd.DataFrame([claims.curves(one, columns="strategy").iloc[-1] for one in results[world]])
        for world in WORLDS
    ]
    rows = [[name, *(estimate(final[name].tolist()) for final in finals)] for name in finals[0]]
    print_table("Final share, % (synthetic data)", ["Strategy", "`own`", "`shared`"], rows)


def print_shape() -> None:
    size = Synthetic()
    data, _, views = platform_with_views(size.users, size.items, size.views, seed=1)
    log = {code: rows for code, (rows, _) in LANGUAGES.items()}
    rows = [
        ["Users", "27,244 in the paper; 30,755 in the log", f"{len(data.users):,}"],
        ["Songs", "359,966", f"{len(data.items):,}"],
        ["Rows, clicked or not", "7,377,418", f"{len(views):,}"],
        ["Click rate, %", "50.4", f"{100 * views['clicked'].mean():.1f}"],
    ]
    for title, published, drawn in (
        ("Rows in language", pd.Series(log), views["language"]),
        ("Users in city", pd.Series(CITIES), data.user_attributes["city"]),
    ):
        top = published.nlargest(4).index
        shares = (100 * part[top] / part.sum() for part in (published, drawn.value_counts()))
        cells = [" / ".join(f"{share:.0f}" for share in part) for part in shares]
        rows.append([f"{title} {' / '.join(top)}, %", *cells])
    print_table("Shape", ["", "KKBox, published", "Synthetic"], rows)


def is_bundled(fit: calibration.Fit, result: recspread.Result) -> bool:
    model = result.scenario["model"]
    never = model["never"]["default"]
    return bool(abs(model["beta0"] - fit.beta0) < 0.02 and abs(never - fit.value) < 0.001)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--platforms", type=int, default=10, help="synthetic platforms to draw")
    seeds = range(1, 1 + parser.parse_args().platforms)
    if len(seeds) < 2:
        parser.error("An interval needs at least 2 platforms.")
    fit = print_calibration()
    bundled = [run(name, {}) for name in HORIZONS]
    if not all(is_bundled(fit, result) for result in bundled):
        sys.exit(f"Set beta0: {fit.beta0:.2f} and never: {fit.value:.3f} in paper-*.yaml.")
    print_spread(bundled, seeds)
    print_ranking({world: compare(world, seeds) for world in WORLDS})
    print_shape()


if __name__ == "__main__":
    main()
