"""Lists the studies. A command, a Python function and a page are made for each entry.

A study is the folder of its name, with three modules that are imported when they are needed:

- ``study.py`` has ``carry_out(loaded, execution)``, which gives a `Conclusion`;
- ``findings.py`` has ``FINDINGS``, the class of what it writes into the manifest;
- ``page.py`` has ``layout(context)``, which gives the sections of its report.

Adding a study
--------------

1. Make the folder ``studies/NAME/`` with an ``__init__.py``, and list it in ``setup.cfg``.
   ``studies/fidelity/`` is the shortest example.
2. Write ``study.py``, with ``study.py``
3. Write ``findings.py``, with ``findings.py``
4. Write ``page.py``, with ``page.py``
5. Describe its tables and the keys of its manifest in ``described.py``.
6. Add a ``Study`` to ``studies/registry.py``. That makes ``recspread NAME`` and
   ``recspread.NAME()``, and lets ``load`` open the result.
7. If the study has settings, add a section to ``Scenario`` in ``scenarios/schema/scenario.py``.
8. Run ``make docs``, and put its tests in ``tests/studies/NAME/``.
"""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType


@dataclass(frozen=True)
class Study:
    name: str
    summary: str
    """One sentence, for the command's help and the function's docstring."""
    takes_log: bool = False
    takes_scheduler: bool = False

    def module(self, name: str) -> ModuleType:
        return import_module(f"recspread.studies.{self.name}.{name}")

    @property
    def unused_options(self) -> set[str]:
        """The options of the command line and the Python functions that this study lacks."""
        is_taken = {"log": self.takes_log, "scheduler": self.takes_scheduler}
        return {option for option in is_taken if not is_taken[option]}


STUDIES = {
    study.name: study
    for study in [
        Study(
            "run",
            "Run a scenario, and give its tables, figures and report.",
            takes_scheduler=True,
        ),
        Study(
            "fidelity",
            "Measure what fixed time steps and mean-field equations get wrong.",
            takes_scheduler=True,
        ),
        Study(
            "fit",
            "Estimate the rates from observed adoptions, and test the forecast.",
            takes_log=True,
        ),
        Study(
            "cascades",
            "Measure the sizes and shapes of cascades, simulated or observed.",
            takes_log=True,
        ),
        Study(
            "evaluate",
            "Measure the recommenders' accuracy and diversity, beside their simulated reach.",
        ),
        Study(
            "experiment",
            "Find what an A/B test of two strategies would measure, and how to split the users.",
        ),
    ]
}
