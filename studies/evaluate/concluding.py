"""Draws an evaluation's findings and caveats from its tables."""

from collections.abc import Iterator

from recspread.common.tables import Tables
from recspread.scenarios.schema.seeding import Seeding
from recspread.studies.evaluate.entrants import Entrant
from recspread.studies.evaluate.findings import EvaluationFindings
from recspread.studies.evaluate.preparing import Setup
from recspread.studies.evaluate.splits import Split
from recspread.studies.evaluate.verdict import (
    describe_reach,
    describe_split,
    has_metric,
    name_the_best,
    overview,
)
from recspread.studies.run.findings import RunFindings
from recspread.studies.shared.findings import Conclusion

FEW_USERS = 30


def conclude(setup: Setup, tables: Tables, run: Conclusion | None) -> Conclusion:
    """Give the findings and notes of the trials, together with those of any run."""
    notes = setup.notes
    notes.include(setup.left_out)
    if run:
        tables = tables | {"summary": run.tables["summary"]}
        notes.include(run.notes)
    findings = _findings(setup, tables, run)
    users = len(setup.split.data.users)
    is_synthetic = setup.data.tastes is not None
    return Conclusion(findings, tables, notes, users, is_synthetic, run.network if run else None)


def _findings(setup: Setup, tables: Tables, run: Conclusion | None) -> EvaluationFindings:
    k, split = setup.settings.k, setup.split
    about_ranking, winner = name_the_best(tables, f"ndcg@{k}")
    sentences = [about_ranking]
    if has_metric(tables["evaluation"], "mae"):
        about_ratings, _ = name_the_best(tables, "mae")
        sentences.append(about_ratings)
    if run:
        assert isinstance(run.findings, RunFindings)
        same_world = setup.seeding.affinity != "own"
        sentences.append(describe_reach(tables["summary"], run.findings.winner, same_world))
    findings = EvaluationFindings(
        verdict=" ".join(sentences),
        winner=winner,
        caveats=list(dict.fromkeys(_caveats(setup, run))),
        overview=overview(tables, k),
        split=split.kind,
        k=k,
        tested_users=len(split.tested),
        items=run.findings.items if run else [],
        catalogue=len(split.data.items),
    )
    if run:  # Only the fields that were set reach the manifest.
        return findings.model_copy(update={"run_verdict": run.findings.verdict})
    return findings


def _caveats(setup: Setup, run: Conclusion | None) -> Iterator[str]:
    yield describe_split(setup.split, setup.settings, setup.data.cold is not None)
    yield from _limits(setup.split, setup.entrants)
    yield from setup.left_out.sentences
    if run:
        yield from _popularity_caveat(setup.seeding)
        yield from run.findings.caveats
    else:
        yield str(setup.why_no_run)
        yield from setup.notes.warnings


def _limits(split: Split, entrants: list[Entrant]) -> Iterator[str]:
    if len(split.tested) < FEW_USERS:
        yield "With so few tested users, the standard errors are rough."
    if len(split.tested) < split.candidates:
        yield "Coverage and Gini are of the sample's lists, and depend on evaluation.max_users."
    if not split.data.features.nnz:
        yield "Diversity needs item features. Add an item table as data.items."
    is_transfer = split.kind == "cold" and split.data.source and split.data.has_ratings
    if is_transfer and all(entrant.strategy.kind != "source_bias" for entrant in entrants):
        yield "Add source_bias as a baseline: a user's generosity alone explains much of MAE."


def _popularity_caveat(seeding: Seeding) -> Iterator[str]:
    if seeding.budget is not None and any(
        strategy.kind == "popularity" for strategy in seeding.named.values()
    ):
        yield "popularity lists the most adopted items; under a budget it picks mainstream users."
