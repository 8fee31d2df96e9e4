"""Fits one of a scenario's recommenders, and serves it.

Starting and stopping
---------------------

``recspread serve`` fits one of a scenario's recommenders on all its interactions, and answers over
HTTP. It reads only ``data``, ``seed`` and ``seeding.strategies``, and needs
``pip install '.[serve]'``.

```sh
recspread serve demo --strategy collaborative

curl 'http://127.0.0.1:8000/users/7/recommendations?n=3'
curl http://127.0.0.1:8000/interactions --json '{"user": "ann", "item": "song 12"}'
curl http://127.0.0.1:8000/users/ann/recommendations
```

By default the state file is ``NAME.state.sqlite``, beside the scenario's file, or for a bundled one
in the current folder. ``--port 0`` takes a free port. Ctrl-C or SIGTERM stops the server once it
has answered the requests in hand.

One thread owns the model, so a reader never sees half an update, and a recommender need not be
thread-safe.

A recommender with only ``fit`` and ``score`` is fitted again for each batch of posts, and asked
about every item for each batch of lists. Give it ``update`` and ``scores`` to make it fast. One
with ``update`` is fitted with spare users who have no history. New users take their rows, and when
those run out, requests wait for one new fit.
"""

import gc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from recspread import terminal
from recspread.common.errors import InputError, KeyedError, about, some, suggest
from recspread.common.progress import Progress
from recspread.inputs.data import load_data
from recspread.recommenders import Recommender
from recspread.recommenders.catalogue import is_built_in
from recspread.recommenders.protocol import has_method
from recspread.runs.seeding.building import recommender_of
from recspread.runs.seeding.strategies import explaining
from recspread.scenarios import bundled
from recspread.scenarios.loading import Loaded, Origin
from recspread.scenarios.schema import Scenario
from recspread.serving import listening
from recspread.serving.batching import RequestBatcher
from recspread.serving.model import LiveRecommender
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
        name, recommender, others = _choose_recommender(loaded.scenario, strategy)
    with (
        listening.listen(host, port) as listener,
        open_state(state or _default_state_file(loaded.origin)) as saved,
    ):
        with loaded.origin.located():
            model = _fitted(loaded.scenario, name, recommender, saved, progress)
        gc.freeze()  # Scanning what lives for good would stall requests.
        url = listening.url_of(listener)
        if not listening.is_private(listener):
            progress.warn(f"There is no password: whoever can reach {url} can read and post.")

        def announce() -> None:
            _say(f"State: {saved.path} (posted so far: {model.posted:,})")
            if others and strategy is None:
                _say(f"Others, for --strategy: {some(others)}")
            _say(f"Serving {name} at {url} (try it at /docs; Ctrl-C stops it)")

        with ThreadPoolExecutor(1) as thread:
            app = build_app(RequestBatcher(model, saved, thread, progress.warn), name)
            listening.run(app, listener, host, announce)
    _say("Stopped.")


def _say(line: str) -> None:
    print(printable(line), flush=True)


def _choose_recommender(
    scenario: Scenario, wanted: str | None
) -> tuple[str, Recommender, list[str]]:
    """Return the name to serve, its recommender, and the other names that could be served."""
    assert scenario.seeding is not None
    named = scenario.seeding.named
    names = [name for name, strategy in named.items() if strategy.is_recommender]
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


def _default_state_file(origin: Origin) -> Path:
    """Name a file beside the scenario's own, so that it is found again from any folder."""
    file = Path(origin.file or "").expanduser()
    is_own = file.is_file() and file.resolve() not in bundled.scenarios().values()
    folder = file.parent if is_own else Path()
    return folder / f"{origin.name}.state.sqlite"


def _fitted(
    scenario: Scenario, name: str, recommender: Recommender, state: State, progress: Progress
) -> LiveRecommender:
    """Load the data, and fit the recommender on it and on what was posted before."""
    source = scenario.data
    assert source is not None
    data = load_data(source, scenario.seed, progress)
    if not data.has_interactions:
        raise KeyedError("data.path", "A recommender learns from interactions, so this is needed.")
    if data.tastes is not None:
        progress.say("The data is synthetic, so its users and songs are made up.")
    for warning in data.notes.warnings:
        progress.warn(warning)
    interactions = data.interactions
    state.bind(Identity.of(source, interactions), progress.warn)
    model = LiveRecommender(recommender, interactions, Scale.of(interactions, source.min_rating))
    posted = state.interactions()
    with progress.stage("Fitting"):
        if has_method(recommender, "update") and is_built_in(recommender):
            model.rehearse()
        with explaining(name):
            model.fit(posted)
            model.warm_up()
    if left_out := len(posted) - model.posted:
        progress.warn(
            f"Posted rows whose item or rating no longer fits the data: {left_out:,}. "
            "They stay in the state file, unused."
        )
    return model
