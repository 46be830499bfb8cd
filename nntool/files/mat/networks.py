"""MATLAB's network objects of every generation, as descriptions.

Whatever `sim` would need and we cannot read is an error. What only training needs is left unset
and noted. The network then has no trainFcn either, so that it cannot train otherwise than it did in MATLAB.
"""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nntool.files.description import GRIDS, PARAMETER_KINDS, Description
from nntool.files.mat.processing import read_settings
from nntool.files.mat.raw import Convert, Fields, entries, fields, is_empty, matrix, scalar, text
from nntool.files.mat.records import read_params
from nntool.files.settings import checked_settings
from nntool.functions.processing import PROCESSES
from nntool.networks import ports
from nntool.networks.functions import default_params
from nntool.networks.model import PLOT_FUNCTIONS, Network
from nntool.networks.properties import parts
from nntool.networks.spec import Step
from nntool.objective import Array
from nntool.params import Struct, spelling

_STOCK_NOTE = "Put your custom"  # how the note in every untouched userdata begins
_STAND_INS = {"performFcn": "mse", "derivFcn": "defaultderiv"}  # of those that cannot be empty
_FROM_DATA = ("posMean", "posBasis", "classShares")  # other initSettings follow from the ranges
_SHAPE_TRAINING = ("divideFcn", "learnFcn", "performFcn", "trainFcn")
_CONNECTIONS = {"IW": "inputConnect", "LW": "layerConnect", "b": "biasConnect"}
_BUILT_IN = {"squaredWeighting": 1, "batch_frag": 0}  # parameters that we lack, and the value that we act on


class NetworkReader:
    """Describes one network. `lacking` then names the settings that had to be left out."""

    def __init__(self, raw: Any, where: str, convert: Convert) -> None:
        self._saved, self._where, self._convert = fields(raw), where, convert
        self._initial = fields(self._saved.get("revert", self._saved.get("revertProps")))
        self.lacking: list[str] = []
        self._trainable = True
        self._class_shares: dict[int, Array] = {}

    def describe(self) -> Description:
        saved, where = self._saved, self._where
        self._check_connections()
        inputs = [
            self._input(fields(raw), f"{where}.inputs[{j}]") for j, raw in enumerate(entries(saved["inputs"]))
        ]
        layers = [
            self._layer(fields(raw), f"{where}.layers[{i}]") for i, raw in enumerate(entries(saved["layers"]))
        ]
        outputs = [
            None if is_empty(raw) else self._output(fields(raw), i, f"{where}.outputs[{i}]")
            for i, raw in enumerate(entries(saved["outputs"]))
        ]
        description: Description = {"inputs": inputs, "layers": layers, "outputs": outputs, "tr": None}
        self._initialized = not is_empty(self._initial.get("b")) and all(
            port["size"] for port in inputs + outputs if port
        )
        for kind, name in GRIDS.items():
            description[name] = self._grid(kind, self._learner)
            description[kind] = self._grid(kind, self._values)
        return (
            description
            | self._functions()
            | {"revert": self._revert(), "userdata": self._userdata(saved, where)}
        )

    def _check_connections(self) -> None:
        """Refuse a part that is connected and absent, or present and not connected."""
        saved = self._saved
        lists = {"outputs": "outputConnect"} | {GRIDS[kind]: name for kind, name in _CONNECTIONS.items()}
        for name, connect in lists.items():
            if not np.array_equal(_filled(saved[name]), matrix(saved[connect]).ravel() != 0):
                raise ValueError(f"{self._where}.{name} does not agree with {connect}.")
        for kind, connect in _CONNECTIONS.items():
            if (_filled(saved[kind]) > _filled(saved[GRIDS[kind]])).any():
                raise ValueError(f"{self._where}.{kind} holds values where {connect} has no connection.")

    def _grid(self, kind: str, entry: Callable[[str, int, int], Any]) -> list[list[Any]]:
        return [
            [None if is_empty(raw) else entry(kind, i, j) for j, raw in enumerate(row)]
            for i, row in enumerate(self._saved[GRIDS[kind]])
        ]

    def _values(self, kind: str, i: int, j: int) -> Array:
        values = matrix(self._saved[kind][i, j])
        if values.size:
            return values
        size = matrix(fields(self._saved[GRIDS[kind]][i, j])["size"]).astype(int).ravel().tolist()
        return values.reshape((*size, 1)[:2])

    def _revert(self) -> Description | None:
        """Return the initial weights, unless the structure has changed since they were drawn."""
        saved = self._initial
        for kind in GRIDS:
            now, then = self._saved[kind], saved.get(kind, np.empty((0, 0)))
            if now.shape != then.shape or list(map(_extent, now.flat)) != list(map(_extent, then.flat)):
                return None

        def initial(kind: str, i: int, j: int) -> Array:
            return matrix(saved[kind][i, j]).reshape(self._values(kind, i, j).shape)

        return {kind: self._grid(kind, initial) for kind in GRIDS}

    def _functions(self) -> Description:
        saved, where = self._saved, self._where
        delayed = scalar(saved["numInputDelays"]) or scalar(saved["numLayerDelays"])
        plots = [text(raw) for raw in entries(saved.get("plotFcns"))]
        self.lacking += [
            f"{where}.plotFcns has {name!r}, which nntool does not have."
            for name in plots
            if name not in PLOT_FUNCTIONS
        ]
        chosen: Description = {
            "name": text(saved.get("name")),
            "sampleTime": scalar(saved.get("sampleTime"), 1.0),
            "divideMode": text(saved.get("divideMode")) or ("sampletime" if delayed else "sample"),
            "plotFcns": [name for name in plots if name in PLOT_FUNCTIONS],
        }
        for name in "adaptFcn", "derivFcn", "divideFcn", "initFcn", "performFcn", "trainFcn":
            chosen[name] = self._optional(Network, name, saved, where, _STAND_INS.get(name, ""))
        for kind in PARAMETER_KINDS:
            chosen[f"{kind}Param"] = self._params(kind, chosen[f"{kind}Fcn"], saved, where)
        # MATLAB does not note which its user set, so all count as theirs, and it trains as it did there.
        chosen["assignedParams"] = [f"trainParam.{name}" for name in chosen["trainParam"]]
        return chosen if self._trainable else chosen | {"trainFcn": "", "trainParam": {}}

    def _optional(self, owner: Any, name: str, saved: Fields, where: str, stand_in: str = "") -> str:
        """Return a function that `sim` does not need, or `stand_in` if we lack it."""
        function = text(saved.get(name)) or stand_in
        try:
            return getattr(owner, name).rule.convert(function)
        except ValueError:
            self.lacking.append(f"{where}.{name} is {function!r}, which nntool does not have.")
            self._trainable &= name not in _SHAPE_TRAINING
            return stand_in

    def _params(self, kind: str, function: str, saved: Fields, where: str) -> dict[str, Any]:
        params = default_params(kind, function)
        if function.lower() != text(saved.get(f"{kind}Fcn")).lower():
            return {}
        place, errors = f"{where}.{kind}Param", list[Exception]()
        try:
            given = read_params(saved.get(f"{kind}Param"), place, self._convert)
        except ValueError as error:
            given, errors = {}, [error]
        for name, value in given.items():
            try:
                params.update({name: value}, quiet=True)
            except (AttributeError, TypeError, ValueError) as error:
                # Any other name is obsolete or misspelt, so it does not change MATLAB's result either.
                if spelling(name, params) or (name in _BUILT_IN and value != _BUILT_IN[name]):
                    errors.append(error)
        self.lacking += [f"{place}: {error}" for error in errors]
        self._trainable &= kind == "adapt" or not errors
        return dict(params.items())

    def _userdata(self, saved: Fields, where: str) -> Any:
        if "userdata" not in saved:
            return Struct()
        value = self._convert(saved["userdata"], f"{where}.userdata")
        note = vars(value).get("note") if isinstance(value, Struct) else None
        if isinstance(note, str) and (not note or note.startswith(_STOCK_NOTE)):
            value = Struct(**{name: item for name, item in value.items() if name != "note"})
        return value

    def _layer(self, saved: Fields, where: str) -> Description:
        _refuse_parameters(saved, where, "transferParam", "netInputParam", "distanceParam")
        size, dimensions = scalar(saved["size"]), matrix(saved["dimensions"]).ravel().tolist()
        return {
            "name": text(saved.get("name")) or "Layer",
            "dimensions": dimensions if prod(dimensions) == size else [size],  # R2008b left them behind
            "transferFcn": text(saved["transferFcn"]),
            "netInputFcn": text(saved["netInputFcn"]),
            "initFcn": self._optional(parts.Layer, "initFcn", saved, where, "initwb"),
            "topologyFcn": self._optional(parts.Layer, "topologyFcn", saved, where),
            "distanceFcn": self._optional(parts.Layer, "distanceFcn", saved, where),
            "positions": matrix(saved["positions"]) if text(saved["topologyFcn"]) == "randtop" else None,
            "replacesSoftmax": False,
            "userdata": self._userdata(saved, where),
        }

    def _learner(self, kind: str, i: int, j: int) -> Description:
        saved = fields(self._saved[GRIDS[kind]][i, j])
        where = f"{self._where}.{GRIDS[kind]}[{i if kind == 'b' else f'{i}, {j}'}]"
        rule = self._optional(parts.Weight, "learnFcn", saved, where)
        learner: Description = {
            "initFcn": self._optional(parts.Weight, "initFcn", saved, where),
            "initSettings": {
                name: matrix(value)
                for name, value in fields(saved.get("initSettings")).items()
                if name in _FROM_DATA
            },
            "learn": scalar(saved["learn"]),
            "learnFcn": rule,
            "learnParam": self._params("learn", rule, saved, where),
            "awaitsInit": not (self._initialized or self._values(kind, i, j).any()),
            "userdata": self._userdata(saved, where),
        }
        if kind == "b":
            return learner
        if learner["initFcn"] == "initlvq" and i in self._class_shares:
            learner["initSettings"] = {"classShares": self._class_shares[i]}
        _refuse_parameters(saved, where, "weightParam")
        return learner | {"delays": matrix(saved["delays"]).ravel(), "weightFcn": text(saved["weightFcn"])}

    def _input(self, saved: Fields, where: str) -> Description:
        layer = scalar(saved.get("feedbackOutput"))
        return self._port(saved, "Input", where) | {
            "feedbackOutput": None if layer is None else int(layer) - 1
        }

    def _output(self, saved: Fields, layer: int, where: str) -> Description:
        names = [text(raw) for raw in entries(saved.get("processFcns"))]
        if "lvqoutputs" in names:  # it changes no data, and keeps for initlvq what our weight itself keeps
            k = names.index("lvqoutputs")
            if scalar(saved["size"]):
                settings = fields(entries(saved["processSettings"])[k])
                self._class_shares[layer] = matrix(settings["classRatios"]).reshape(-1, 1)
            chain = ("processFcns", "processParams", "processSettings")
            saved = saved | {name: np.delete(saved[name], k) for name in chain if not is_empty(saved[name])}
        return self._port(saved, "Output", where) | {
            "feedbackMode": text(saved.get("feedbackMode")) or "none",
            "feedbackDelay": scalar(saved.get("feedbackDelay"), 0),
        }

    def _port(self, saved: Fields, name: str, where: str) -> Description:
        size, bounds = int(scalar(saved["size"])), matrix(saved.get("range"))
        names = [text(raw) for raw in entries(saved.get("processFcns"))]
        if missing := [name for name in names if name not in PROCESSES]:
            raise ValueError(f"{where}.processFcns has {missing[0]!r}, which nntool does not have.")
        known = bounds if np.isfinite(bounds).any() else None
        steps = _steps(names, saved, size, known, where)
        given = [read_params(raw, where, self._convert) for raw in entries(saved.get("processParams"))]
        return {
            "name": text(saved.get("name")) or name,
            "size": size,
            "range": known,
            "processFcns": names,
            "processParams": [
                {param.name: params[param.name] for param in PROCESSES[name].params if param.name in params}
                for name, params in zip(names, given, strict=True)
            ],
            "processSettings": [step.settings and vars(step.settings) for step in steps],
            "processedRanges": [step.range for step in steps],
            "awaitsData": False,
            "userdata": self._userdata(saved, where),
        }


def _steps(names: list[str], saved: Fields, rows: int, bounds: Array | None, where: str) -> list[Step]:
    """Return the fitted steps. MATLAB keeps the range after the last alone, so the others are worked out."""
    all_settings = [fields(raw) for raw in entries(saved.get("processSettings"))]
    if not rows:
        return [Step(name) for name in names]
    if len(all_settings) != len(names):
        raise ValueError(f"{where} has {len(names)} processFcns, and {len(all_settings)} processSettings.")
    steps = []
    for k, (name, raw) in enumerate(zip(names, all_settings, strict=True)):
        if scalar(raw.get("xrows")) == 0:  # not yet fitted
            steps.append(Step(name))
            continue
        place = f"{where}.processSettings[{k}]"
        try:
            settings = checked_settings(name, vars(read_settings(name, raw)), rows, place)
        except KeyError as error:
            raise ValueError(f"{place} lacks {error}, which {name} needs.") from None
        rows = settings.yrows
        if bounds is not None and (name in ports.KEEP_ORDER or settings.no_change):
            bounds = PROCESSES[name].apply(bounds, settings)
        else:
            bounds = np.tile([-np.inf, np.inf], (rows, 1))
        if k == len(names) - 1 and (last := matrix(saved.get("processedRange"))).shape == bounds.shape:
            bounds = last
        steps.append(Step(name, (), settings, bounds))
    return steps


def _refuse_parameters(saved: Fields, where: str, *names: str) -> None:
    for name in names:
        if given := fields(saved.get(name)):
            function = text(saved[name.replace("Param", "Fcn")])
            raise ValueError(
                f"{where}.{name} gives {function!r} {', '.join(given)}, which nntool cannot run."
            )


def _filled(cells: Any) -> NDArray[np.bool_]:
    return np.array([not is_empty(raw) for raw in entries(cells)], bool)


def _extent(raw: Any) -> tuple[int, ...]:
    return () if is_empty(raw) else raw.shape
