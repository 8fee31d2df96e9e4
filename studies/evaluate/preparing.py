"""Reads and splits the data, and settles which recommenders an evaluation tests."""

from dataclasses import dataclass

from recspread.common.errors import KeyedError
from recspread.common.progress import Progress
from recspread.inputs.data import Data, load_data
from recspread.inputs.readers import InputNotes
from recspread.runs.campaigns.planning import NEEDED
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.evaluation import Evaluation
from recspread.scenarios.schema.seeding import Seeding
from recspread.studies.evaluate.entrants import Entrant, entrants_of, has_neighbours, variants
from recspread.studies.evaluate.splits import Split, split_log

USUAL_NEIGHBOURS = [5, 10, 25, 50, 100]
MOST_ROWS_FOR_NEIGHBOURS = 2_000_000


@dataclass(frozen=True)
class Setup:
    """This holds all that is settled before any recommender is fitted."""

    settings: Evaluation
    seeding: Seeding
    data: Data
    split: Split
    entrants: list[Entrant]
    notes: InputNotes
    left_out: InputNotes
    """These say which strategies and variants are not tested."""
    why_no_run: str | None


def set_up(scenario: Scenario, progress: Progress) -> Setup:
    scenario.require("data", "seeding")
    settings, seeding = scenario.evaluation or Evaluation(), scenario.seeding
    assert seeding is not None
    notes, left_out = InputNotes(), InputNotes()
    entrants = entrants_of(seeding, left_out)
    data = _read_interactions(scenario, progress)
    notes.include(data.notes)
    split = split_log(data, settings, scenario.seed, notes)
    entrants += variants(entrants, _neighbours_to_try(settings, split, entrants, left_out))
    why_no_run = _why_no_run(scenario, seeding, settings)
    return Setup(settings, seeding, data, split, entrants, notes, left_out, why_no_run)


def _read_interactions(scenario: Scenario, progress: Progress) -> Data:
    source = scenario.data
    assert source is not None
    if source.path is None and source.synthetic is None:
        raise KeyedError("data", "Recommenders are tested on interactions. Give data.path.")
    return load_data(source, scenario.seed, progress)


def _neighbours_to_try(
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
