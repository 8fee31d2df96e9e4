"""The evaluation: recommenders' accuracy and diversity, beside their simulated reach."""

from collections.abc import Iterator

from recspread.common.errors import KeyedError
from recspread.common.progress import Progress
from recspread.inputs.data import Data, load_data
from recspread.inputs.readers import InputNotes
from recspread.runs.campaigns.planning import NEEDED
from recspread.runs.scheduling.execution import Execution
from recspread.scenarios.loading import Loaded
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.evaluation import Evaluation
from recspread.scenarios.schema.seeding import Seeding
from recspread.studies.evaluate import verdict as wording
from recspread.studies.evaluate.entrants import Entrant, entrants_of, has_neighbours, variants
from recspread.studies.evaluate.findings import EvaluationFindings
from recspread.studies.evaluate.splits import Split, split_log
from recspread.studies.evaluate.tables import evaluation_tables
from recspread.studies.evaluate.trials import hold_trials
from recspread.studies.run.findings import RunFindings
from recspread.studies.run.study import carry_out as carry_out_run
from recspread.studies.shared.findings import Conclusion

USUAL_NEIGHBOURS = [5, 10, 25, 50, 100]
MOST_ROWS_FOR_NEIGHBOURS = 2_000_000
FEW_USERS = 30


def carry_out(loaded: Loaded, execution: Execution) -> Conclusion:
    scenario, progress, notes = loaded.scenario, execution.progress, InputNotes()
    settings = scenario.evaluation or Evaluation()
    with loaded.origin.located():
        loaded.refuse_sweep()
        scenario.require("data", "seeding")
        seeding, left_out = scenario.seeding, InputNotes()
        assert seeding is not None
        entrants = entrants_of(seeding, left_out)
        data = _read(scenario, progress)
        notes.include(data.notes)
        split = split_log(data, settings, scenario.seed, notes)
        entrants += variants(entrants, _neighbours(settings, split, entrants, left_out))
        # The run goes first, so that a mistake in its settings does not waste the fits.
        obstacle = _why_no_run(scenario, seeding, settings)
        run = None if obstacle else carry_out_run(loaded, execution, data)
        for warning in [] if run else notes.warnings:
            progress.warn(warning)
        length = max([settings.k, *settings.lengths])
        trials = hold_trials(entrants, split, length, scenario.seed, progress)
    with progress.stage("Measuring the lists"):
        tables = evaluation_tables(dict(zip(entrants, trials, strict=True)), split.data, settings)
    answer, winner = wording.contest(tables, f"ndcg@{settings.k}")
    if tables["evaluation"]["metric"].eq("mae").any():
        answer += " " + wording.contest(tables, "mae")[0]
    caveats = [
        wording.protocol(split, settings, data.cold is not None),
        *_limits(split, entrants),
        *left_out.sentences,
    ]
    notes.include(left_out)
    if run is None:
        caveats += [str(obstacle), *notes.warnings]
    else:
        assert isinstance(run.findings, RunFindings)
        summary = tables["summary"] = run.tables["summary"]
        answer += " " + wording.about_reach(summary, run.findings.winner, seeding.affinity != "own")
        caveats += [*_two_meanings(seeding), *run.findings.caveats]
        notes.include(run.notes)
    findings = EvaluationFindings(
        verdict=answer,
        winner=winner,
        caveats=list(dict.fromkeys(caveats)),
        overview=wording.overview(tables, settings.k),
        split=split.kind,
        k=settings.k,
        tested_users=len(split.tested),
        items=run.findings.items if run else [],
        catalogue=len(split.data.items),
    )
    if run:
        findings = findings.model_copy(update={"run_verdict": run.findings.verdict})
    users, network = len(split.data.users), run.network if run else None
    return Conclusion(findings, tables, notes, users, data.tastes is not None, network)


def _read(scenario: Scenario, progress: Progress) -> Data:
    source = scenario.data
    assert source is not None
    if source.path is None and source.synthetic is None:
        raise KeyedError("data", "Recommenders are tested on interactions. Give data.path.")
    return load_data(source, scenario.seed, progress)


def _neighbours(
    settings: Evaluation, split: Split, entrants: list[Entrant], left_out: InputNotes
) -> list[int]:
    applies = any(map(has_neighbours, entrants))
    if settings.neighbours and not applies:
        raise KeyedError("evaluation.neighbours", "No strategy has the option `neighbours`.")
    if settings.neighbours is not None:
        return settings.neighbours
    if applies and len(split.rows) > MOST_ROWS_FOR_NEIGHBOURS:
        left_out.add(
            "On data this large, other numbers of neighbours are tried only if "
            "evaluation.neighbours lists them."
        )
        return []
    return USUAL_NEIGHBOURS


def _why_no_run(scenario: Scenario, seeding: Seeding, settings: Evaluation) -> str | None:
    if not settings.reach:
        return "Reach was not simulated (evaluation.reach)."
    if settings.validation:
        return "Reach was not simulated, since a run would see the test part."
    missing = scenario.lacks(*NEEDED)
    if seeding.budget is None and seeding.lists is None:
        missing.append("seeding.budget or seeding.lists")
    return f"To simulate reach as well, add: {', '.join(missing)}." if missing else None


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


def _two_meanings(seeding: Seeding) -> Iterator[str]:
    if seeding.budget is not None and any(s.kind == "popularity" for s in seeding.named.values()):
        yield "popularity lists the most adopted items; under a budget it picks mainstream users."
