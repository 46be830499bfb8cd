"""The finished runs of a study, kept so that it can go on after an interruption."""

import hashlib
import json
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from nntool.data.arrays import as_matrix
from nntool.data.fingerprint import fingerprint
from nntool.data.labels import column_names
from nntool.data.random import own_stream
from nntool.data.sequences import Cell
from nntool.networks.columns import names_of
from nntool.networks.configuration import init
from nntool.networks.model import state_of
from nntool.networks.ports import all_steps
from nntool.networks.spec import Port
from nntool.params import Struct
from nntool.studies.candidates import Name
from nntool.studies.choice import Merit
from nntool.studies.design import Design, RunKey, assigned_weights
from nntool.studies.runs import COLUMNS, Run

_HEADER = b'{"nntool": "compare", "version": 1}\n'


class Journal:
    """A study's runs so far, each added to the file at `path` if there is one.

    `marks` has a digest for each name, of its network and the data, which tells whether an earlier run fits.
    """

    def __init__(self, design: Design, jobs: list[RunKey], path: Path | None) -> None:
        self.jobs, self.path, self.marks = jobs, path, _marks(design)
        self.runs: dict[RunKey, Run] = {}
        if path is not None:
            self._read(path)

    def adopt(self, run: Run, mark: str, source: str) -> None:
        """Take over an earlier run. One that failed is tried again."""
        if self.marks.get(run.name, mark) != mark:
            raise ValueError(
                f"The runs of {run.name!r} in {source} were made with another network, other parameters or "
                f"other data. Give the candidate a new name, or go on without {source}."
            )
        if not run.failed:
            self.runs[run.job] = run

    def add(self, run: Run) -> None:
        self.runs[run.job] = run
        if self.path is not None:
            # A row starts its own line, so that one cut short by a crash spoils no other.
            with self.path.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps([self.marks[run.name], *run[: len(COLUMNS)], run.merit]))

    def finished(self) -> list[Run]:
        return [self.runs[job] for job in self.jobs if job in self.runs]

    def _read(self, path: Path) -> None:
        with path.open("a+b") as file:
            if not file.tell():
                file.write(_HEADER)
            file.seek(0)
            if file.read(len(_HEADER)) != _HEADER:
                raise ValueError(f"{path} exists and is not a checkpoint of compare. Choose another name.")
            for line in file:
                try:
                    mark, *row = json.loads(line)
                except (ValueError, TypeError):
                    continue  # its run is made again
                merit = Merit(*row.pop()) if len(row) == len(COLUMNS) + 1 else Merit()  # it is optional
                if len(row) == len(COLUMNS):
                    self.adopt(Run(*row)._replace(merit=merit), mark, str(path))


def _marks(design: Design) -> dict[Name, str]:
    data = hashlib.sha256()
    x, t = (as_matrix(part, "data") if column_names(part) else part for part in (design.x, design.t))
    _feed(data, [x, t, design.ew, design.folds, design.lead])
    if not design.remedies:
        _feed(data, "no remedies")
    marks = {}
    for name, net in design.nets.items():
        with own_stream(0), warnings.catch_warnings(action="ignore"):
            state = state_of(init(net))  # only the weights that init keeps matter
        digest, spec = data.copy(), state.spec
        params = [state.functions.params(kind) for kind in ("train", "divide", "perform")]
        _feed(digest, [spec.inputs, spec.layers, spec.outputs, spec.weights, state.weights])
        _feed(digest, [state.functions.names, params])
        if assigned := assigned_weights(net):
            _feed(digest, assigned)
        for ports, frame in (spec.inputs, design.x), (spec.outputs.values(), design.t):
            if (names := names_of(ports)) and column_names(frame) not in ((), names):
                _feed(digest, [names, column_names(frame)])  # it reads the data in another order
        marks[name] = digest.hexdigest()[:16]
    return marks


def _feed(digest: Any, value: Any) -> None:
    if isinstance(value, Cell):
        _feed(digest, value.signals)
    elif isinstance(value, Port):
        # A port's mark is part of the file's layout, which has the idle steps in place and no names.
        fields = value._replace(steps=tuple(all_steps(value)))._asdict()
        _feed(digest, [item for field, item in fields.items() if field not in ("idle", "columns")])
    elif isinstance(value, Mapping | Struct):
        _feed(digest, sorted(value.items(), key=lambda item: str(item[0])))
    elif isinstance(value, list | tuple):
        digest.update(b"[%d" % len(value))
        for item in value:
            _feed(digest, item)
    elif isinstance(value, np.ndarray):
        digest.update(fingerprint(np.atleast_1d(value)))
    elif callable(value):
        _feed(digest, getattr(value, "__qualname__", type(value).__qualname__))
    else:
        digest.update(f"{value!r},".encode())
