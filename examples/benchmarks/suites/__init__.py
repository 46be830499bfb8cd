"""The suites, in the order of the report.

A suite is a module whose docstring is its title and its introduction in the report. `CASES` maps each
case's name to a function that takes a `harness.Bench` and yields rows. An optional `summary(rows)` yields
further rows from those.
"""

import importlib
from types import ModuleType

NAMES = (
    "gradient",
    "cg",
    "lm",
    "recurrent",
    "defaults",
    "lbfgs",
    "radial",
    "maps",
    "calls",
    "tables",
    "startup",
    "growth",
)


def load(name: str) -> ModuleType:
    return importlib.import_module(f"suites.{name}")
