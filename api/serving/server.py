"""From a scenario to a running server."""

import gc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from recspread import terminal
from recspread.engine.centrality import CENTRALITIES
from recspread.engine.errors import InputError, KeyedError, about, some, suggest
from recspread.recommenders import Recommender
from recspread.scenarios import bundled
from recspread.scenarios.data import load_data
from recspread.scenarios.loading import Loaded, Origin
from recspread.scenarios.progress import Progress
from recspread.scenarios.readers import Reading
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.seeding import Strategy
from recspread.scenarios.strategies import recommender_of
from recspread.serving import listening
from recspread.serving.desk import Desk
from recspread.serving.model import Model
from recspread.serving.routes import build_app
from recspread.serving.scale import Scale
from recspread.serving.state import Identity, State, open_state
from recspread.text import printable


def serve(
    loaded: Loaded,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    strategy: str | None = None,
    state: Path | None = None,
) -> None:
    """Serve until Ctrl-C or SIGTERM. Call it from the main thread."""
    progress = terminal.progress()
    with loaded.origin.located():
        loaded.scenario.require("data", "seeding.strategies")
        name, recommender, others = _choose(loaded.scenario, strategy)
    with (
        listening.listen(host, port) as listener,
        open_state(state or _usual_state(loaded.origin)) as kept,
    ):
        with loaded.origin.located():
            model = _fitted(loaded.scenario, name, recommender, kept, progress)
        gc.freeze()  # Scanning what lives for good would stall requests.
        url = listening.url_of(listener)
        if not listening.is_private(listener):
            progress.warn(f"There is no password: whoever can reach {url} can read and post.")

        def announce() -> None:
            _say(f"State: {kept.path} (posted so far: {model.posted:,})")
            if others and strategy is None:
                _say(f"Others, for --strategy: {some(others)}")
            _say(f"Serving {name} at {url} (try it at /docs; Ctrl-C stops it)")

        with ThreadPoolExecutor(1) as thread:
            app = build_app(Desk(model, kept, thread, progress.warn), name)
            listening.run(app, listener, host, announce)
    _say("Stopped.")


def _say(line: str) -> None:
    print(printable(line), flush=True)


def _choose(scenario: Scenario, wanted: str | None) -> tuple[str, Recommender, list[str]]:
    """The name, its recommender, and the other names that could be served."""
    assert scenario.seeding is not None
    named = scenario.seeding.named
    names = [name for name, strategy in named.items() if _is_recommender(strategy)]
    if not names:
        raise KeyedError("seeding.strategies", "None is a recommender. Add one, such as als.")
    name = names[0] if wanted is None else wanted
    if name not in names:
        raise InputError(
            f"--strategy: {name!r} is not a recommender in seeding.strategies. "
            + suggest(name, names)
        )
    with about(f"seeding.strategies.{list(named).index(name)}"):
        return name, recommender_of(named[name]), [other for other in names if other != name]


def _is_recommender(strategy: Strategy) -> bool:
    return strategy.ranks and strategy.kind not in ("random", "optimal", *CENTRALITIES)


def _usual_state(origin: Origin) -> Path:
    """Beside the scenario's file, so that it is found again from any folder."""
    file = Path(origin.file or "").expanduser()
    is_own = file.is_file() and file.resolve() not in bundled.scenarios().values()
    return (file.parent if is_own else Path()) / f"{origin.name}.state.sqlite"


def _fitted(
    scenario: Scenario, name: str, recommender: Recommender, state: State, progress: Progress
) -> Model:
    source, reading = scenario.data, Reading()
    assert source is not None
    with progress.stage("Generating data" if source.synthetic else "Reading data"):
        data = load_data(source, scenario.seed, reading)
    if not data.has_log:
        raise KeyedError("data.path", "A recommender learns from interactions, so this is needed.")
    for warning in reading.warnings:
        progress.warn(warning)
    log = data.interactions
    state.bind(Identity.of(source, log), progress.warn)
    model, posted = Model(recommender, log, Scale.of(log, source.min_rating)), state.interactions()
    with progress.stage("Fitting"):
        if hasattr(recommender, "update") and type(recommender).__module__.startswith("recspread."):
            model.rehearse()
        try:
            model.fit(posted)
            model.warm_up()
        except ValueError as error:
            raise InputError(f"Strategy {name} cannot be served: {error}") from error
    if left_out := len(posted) - model.posted:
        progress.warn(
            f"Posted rows whose item or rating no longer fits the data: {left_out:,}. "
            "They stay in the state file, unused."
        )
    return model
