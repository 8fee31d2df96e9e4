"""Defines the command line. Heavy imports wait inside the commands, so that help is instant.

Output and exit status
----------------------

Answers go to standard output and progress to standard error, both as plain text when piped. Bad
input exits with 2 and one message that names the file and the line or key. Ctrl-C exits with 130.
An error that recspread did not foresee exits with 1 and one message; ``RECSPREAD_TRACEBACK=1``
shows where it arose.

The kernel is compiled when a kind of model first needs it. It is cached in your user cache folder,
or in ``NUMBA_CACHE_DIR``. If that is full or damaged, it is compiled again.
"""

import gc
import inspect
import io
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from recspread.common.errors import InputError, needs_extra, suggest
from recspread.scenarios import bundled
from recspread.studies.registry import STUDIES, Study
from recspread.text import printable, wrapped

if TYPE_CHECKING:
    from recspread.progress import RichProgress
    from recspread.scenarios.loading import Loaded

Value = TypeVar("Value")

app = typer.Typer(
    help="Exact simulation of how recommended content spreads through a network.\n\n"
    "Start with: recspread run demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Source = Annotated[str, typer.Argument(metavar="SCENARIO", help="A YAML file or a bundled name.")]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The result folder. [default: results/NAME]")
]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a key, such as model.beta0=0.2/day."),
]
Log = Annotated[str | None, typer.Option(metavar="FILE", help="Adoptions: item, user, time.")]
Threads = Annotated[int | None, typer.Option(metavar="N", help="[default: all cores]")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on a Dask cluster.")]
Force = Annotated[bool, typer.Option("--force", help="Replace an earlier result in the folder.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"recspread {version('recspread')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def _add_command(study: Study) -> None:
    def command(
        scenario: Source,
        log: Log = None,
        out: Out = None,
        sets: Set = None,
        threads: Threads = None,
        scheduler: Scheduler = None,
        force: Force = False,
    ) -> None:
        from recspread import terminal
        from recspread.runs.scheduling.execution import Execution
        from recspread.studies.conducting import conduct
        from recspread.studies.shared.destination import destination

        # Threads leave compiled code often, and would wait 5 ms each time for one in Python.
        sys.setswitchinterval(0.00005)
        loaded, progress = _open(scenario, sets, log), terminal.progress()
        with ExitStack() as held:
            place = held.enter_context(destination(study.name, loaded, out, force))
            execution = Execution(progress, threads, scheduler, place.journal)

            def release() -> str:
                is_saved = place.journal.has_work
                held.close()
                return " Run the same command to go on from here." if is_saved else ""

            result = _interruptible(lambda: conduct(study, loaded, execution), progress, release)
            try:
                terminal.show_answer(result)  # The page may take longer than the study did.
            finally:  # The result is saved even if nobody reads the output.
                place.write(result, progress)
        terminal.show_files(result, place.folder)

    signature = inspect.signature(command)
    wanted = [
        option for name, option in signature.parameters.items() if name not in study.unused_options
    ]
    command.__signature__ = signature.replace(parameters=wanted)  # type: ignore[attr-defined]
    app.command(study.name, help=study.summary)(command)


for registered in STUDIES.values():
    _add_command(registered)


@app.command()
def serve(
    scenario: Source,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535)] = 8000,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    strategy: Annotated[
        str | None, typer.Option(metavar="NAME", help="[default: the first recommender]")
    ] = None,
    state: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where posted interactions are kept.")
    ] = None,
    sets: Set = None,
) -> None:
    """Serve one of the scenario's recommenders over HTTP."""

    with needs_extra(
        "serve", "fastapi fastapi_offline httptools starlette uvicorn", "recspread serve"
    ):
        from recspread.serving import serve

    loaded = _open(scenario, sets)
    serve(loaded, host=host, port=port, strategy=strategy, state=state)


@app.command()
def check(scenario: Source, sets: Set = None) -> None:
    """Read a scenario and its files, and show what a run would do."""
    from recspread import terminal
    from recspread.runs.preview import preview

    loaded, progress = _open(scenario, sets), terminal.progress()
    terminal.show_preview(_interruptible(lambda: preview(loaded, progress), progress))


@app.command()
def split(
    scenario: Source,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new CSV or Parquet file.")] = Path(
        "folds.csv"
    ),
    sets: Set = None,
) -> None:
    """Export the training rows of each hold-out, to fit your own model on."""
    from recspread import splitting
    from recspread.scenarios.loading import parse_overrides

    folds = splitting.split(scenario, out, overrides=parse_overrides(sets or []))
    columns = "user, item, score" + (", split" if "split" in folds else "")
    each = " on each split" if "split" in folds else ""
    text = (
        f"Wrote {len(folds):,} rows to {out}. Fit your model{each}, save a table of {columns}, and "
        "add the strategy {scores: FILE}."
    )
    print(wrapped(printable(text), sys.stdout))


@app.command("list")
def list_bundled() -> None:
    """List the bundled scenarios."""
    import yaml

    width = max(map(len, bundled.scenarios()))
    for name, path in bundled.scenarios().items():
        description = yaml.safe_load(path.read_bytes())["description"]
        print(wrapped(f"{name:{width}}  {description}", sys.stdout, indent=width + 2))


@app.command()
def init(
    name: Annotated[str, typer.Argument(help="A bundled scenario to copy, or any new name.")],
    template: Annotated[
        str | None, typer.Option("--from", metavar="BUNDLED", help="What to copy. [default: demo]")
    ] = None,
) -> None:
    """Write NAME.yaml, a scenario to edit."""
    known = bundled.scenarios()
    path = Path(name if name.endswith((".yaml", ".yml")) else f"{name}.yaml")
    template = template or (path.stem if path.stem in known else "demo")
    if template not in known:
        raise InputError(f"{template!r} is not a bundled scenario. {suggest(template, known)}")
    try:
        with path.open("xb") as stream:
            stream.write(known[template].read_bytes())
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Choose another name."
        ) from None
    print(f"Wrote {path}. Edit it, then: recspread run {path}")


@app.command()
def schema() -> None:
    """Print the JSON Schema of scenario files, for editors."""
    import json

    from recspread.scenarios.schema import Scenario

    print(json.dumps(Scenario.model_json_schema(), indent=2))


def _open(scenario: str, sets: list[str] | None, log: str | None = None) -> "Loaded":
    from recspread.scenarios.loading import parse_overrides
    from recspread.studies.shared.replaying import open_scenario

    return open_scenario(scenario, parse_overrides(sets or []), log)


def _import_igraph_alone() -> None:
    """Import igraph without pyplot, which takes longer than a small run and is never used."""
    if "matplotlib" not in sys.modules:
        sys.modules["matplotlib"] = None  # type: ignore[assignment]
        try:
            import igraph  # noqa: F401
        finally:
            del sys.modules["matplotlib"]


def _interruptible(
    work: Callable[[], Value], progress: "RichProgress", release: Callable[[], str] = lambda: ""
) -> Value:
    """Do work that is safe to kill in a thread, since compiled code does not hear Ctrl-C.

    ``release`` is called before the process ends, and may give a hint for the user.
    """
    _import_igraph_alone()
    try:
        return ThreadPoolExecutor(1).submit(work).result()
    except KeyboardInterrupt:
        progress.stop()
        _print_error(f"Interrupted.{release()}")
        os._exit(130)


def _print_error(message: str) -> None:
    print(wrapped(printable(message), sys.stderr), file=sys.stderr, flush=True)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A pipe on Windows cannot take "λ".
    gc.set_threshold(1_000_000)  # By default the libraries' objects are scanned over and over.
    try:
        app(prog_name="recspread")
    except InputError as error:
        _print_error(f"Error: {error}")
        sys.exit(2)
    except MemoryError:
        _print_error("Error: Out of memory. Use a smaller network, or fewer --threads.")
        sys.exit(2)
    except Exception as error:
        if os.environ.get("RECSPREAD_TRACEBACK"):
            raise
        _print_error(
            f"Error: recspread did not expect this {type(error).__name__}: {error}. To see where "
            "it arose, as for a bug report, run again with RECSPREAD_TRACEBACK=1."
        )
        sys.exit(1)
    finally:
        gc.freeze()
