"""The subobjects at the network's two ends: ``net.inputs[j]`` and ``net.outputs[i]``."""

import math
from functools import partial
from typing import Any

import numpy as np

from nntool.data.arrays import as_matrix
from nntool.data.labels import column_names
from nntool.functions.processing import PROCESSES
from nntool.networks import edits, loops, ports
from nntool.networks.checks import RANGES, TEXT, function_name, list_of
from nntool.networks.functions import as_fields
from nntool.networks.properties.live import LiveList, LiveParams, ReadOnlyStruct, read_only
from nntool.networks.properties.parts import Part, live_array, stored
from nntool.networks.properties.reflection import Field
from nntool.networks.spec import Port, Step
from nntool.objective import Array
from nntool.params import COUNT, ParamSet, number, one_of

PROCESS_NAMES = list_of("processing functions", function_name("a processing function", PROCESSES))


def _known(bounds: Array | None, size: int) -> Array:
    return np.tile([-np.inf, np.inf], (size, 1)) if bounds is None else bounds


class Terminal(Part):
    """What inputs and outputs have in common."""

    __slots__ = ()

    @property
    def _floor(self) -> float:
        return -1.0

    def _set_steps(self, steps: list[Step]) -> None:
        self._store(ports.with_steps(self._data, tuple(steps), self._floor))

    def _set_size(self, size: int) -> None:
        if size != self._data.size:
            self._store(ports.resized(self._data, size))

    def _names(self) -> list[str]:
        return [step.name for step in self._data.steps]

    def _set_names(self, names: Any) -> None:
        given = {step.name: step.params for step in self._data.steps}
        checked = PROCESS_NAMES.check(f"{self._path}.processFcns", names)
        self._set_steps([Step(name, given.get(name, ())) for name in checked])

    def _params(self) -> list[ParamSet]:
        return [
            LiveParams.of(ports.parameters(step, self._floor), partial(self._change_params, index, step.name))
            for index, step in enumerate(self._data.steps)
        ]

    def _change_params(self, index: int, name: str, changes: dict[str, Any]) -> None:
        steps = list(self._data.steps)
        if self._names()[index : index + 1] != [name]:
            raise ValueError(
                f"{self._path}.processFcns changed after these parameters were read: read them again."
            )
        steps[index] = Step(name, tuple((dict(steps[index].params) | changes).items()))
        self._set_steps(steps)

    def _set_params(self, values: Any) -> None:
        old = self._data.steps
        if not isinstance(values, list | tuple) or len(values) != len(old):
            raise ValueError(
                f"Expected a list of {len(old)} parameter sets for {self._path}, one per processFcn."
            )
        steps = []
        for step, value in zip(old, values, strict=True):
            fields = as_fields(value, "processParams")
            params = ports.parameters(Step(step.name), self._floor).copy().update(fields)
            unchanged = isinstance(value, LiveParams) and params == ports.parameters(step, self._floor)
            steps.append(step if unchanged else Step(step.name, tuple(params.items())))
        self._set_steps(steps)

    def _set_example(self, data: Any) -> None:
        port = ports.fitted(self._data, as_matrix(data, "example data"), "example data", self._floor)
        self._store(port._replace(columns=column_names(data)))

    def _range(self) -> Array:
        return _known(self._data.range, self._data.size)

    name = stored("name", TEXT, "The signal's label.")
    size = Field("The number of rows; 0 until configured.", lambda port: port._data.size, _set_size, COUNT)
    range = Field(
        "Each row's least and greatest value. Assigning it configures the signal.",
        live_array("range", _range),
        lambda port, bounds: port._store(ports.with_range(port._data, bounds, port._floor)),
        RANGES,
    )
    columnNames = Field(
        "The columns of the DataFrame that it was fitted to, by which later ones are matched.",
        lambda port: port._data.columns,
    )
    processFcns = Field(
        "The processing functions, in the order that takes raw data to the network's own units.",
        lambda port: LiveList(port._names, port._set_names),
        _set_names,
    )
    processParams = Field(
        "The parameters of each processing function.",
        lambda port: LiveList(port._params, port._set_params),
        _set_params,
    )
    processSettings = Field(
        "What each processing function learnt from the data. It follows from processParams and configure.",
        lambda port: tuple(
            ReadOnlyStruct(**dict((step.settings or {}).items())) for step in port._data.steps
        ),
    )
    processedSize = Field("The number of rows after processing.", lambda port: port._data.processed_size)
    processedRange = Field(
        "Each row's least and greatest value after processing.",
        lambda port: read_only(_known(port._data.processed_range, port._data.size)),
    )


class Input(Terminal):
    """``net.inputs[j]``: an input and its processing."""

    __slots__ = ()
    _title = "Neural Network Input"

    @property
    def _path(self) -> str:
        return f"net.inputs[{self._key}]"

    @property
    def _data(self) -> Port:
        return self._state.spec.inputs[self._key]

    def _store(self, data: Port) -> None:
        self._state.restructure(edits.with_input(self._state.spec, self._key, data))

    exampleInput = Field(
        "Assign data to configure the input. Only its range is kept.", Terminal._range, Terminal._set_example
    )
    feedbackOutput = Field(
        "The layer whose past output this input stands for, or None. It follows from feedbackMode.",
        lambda port: port._data.feedback_output,
    )


class Output(Terminal):
    """``net.outputs[i]``: the output of layer i and its processing."""

    __slots__ = ()
    _title = "Neural Network Output"

    @property
    def _path(self) -> str:
        return f"net.outputs[{self._key}]"

    @property
    def _data(self) -> Port:
        return self._state.spec.outputs[self._key]

    @property
    def _floor(self) -> float:
        return edits.output_floor(self._state.spec.layers[self._key])

    def _store(self, data: Port) -> None:
        self._state.restructure(edits.with_output(self._state.spec, self._key, data))

    exampleOutput = Field(
        "Assign targets to configure the output. Only their range is kept.",
        Terminal._range,
        Terminal._set_example,
    )
    feedbackMode = Field(
        "'open' if past targets come in through an input, 'closed' if the output is fed back, or 'none'.",
        lambda port: loops.mode(port._state.spec, port._key),
        lambda port, mode: loops.set_mode(port._state, port._key, mode),
        one_of("none", "open", "closed"),
    )
    feedbackInput = Field(
        "The input that stands for this output in an open loop, or None. It follows from feedbackMode.",
        lambda port: port._state.spec.feedback_input(port._key),
    )
    feedbackDelay = stored(
        "feedback_delay",
        number("a whole number", math.isfinite, whole=True),
        "How many steps early the output comes, after removedelay. It is negative after adddelay.",
    )
