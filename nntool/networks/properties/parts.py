"""The network's subobjects: layers, weights and biases. Each is a window on its network's state."""

from collections.abc import Callable
from typing import Any

import numpy as np

from nntool.functions.transfer import TRANSFERS
from nntool.networks import edits, spec
from nntool.networks.checks import DELAYS, SIZES, TEXT, function_name
from nntool.networks.compiled import NET_INPUTS, WEIGHTINGS
from nntool.networks.functions import as_fields, default_params
from nntool.networks.initialization import LAYER_INITS, WEIGHT_INITS
from nntool.networks.learning import LEARNING_RULES
from nntool.networks.properties.live import LiveArray, LiveParams, ReadOnlyStruct, read_only
from nntool.networks.properties.reflection import Field, Properties
from nntool.networks.prototypes import FITTED_INITS
from nntool.networks.state import State
from nntool.networks.topology import DISTANCES, TOPOLOGIES, distances_of, positions_of
from nntool.params import COUNT, FLAG, ParamSet, Rule, Struct

TRANSFER = function_name("a transfer function", TRANSFERS)
LEARNING_RULE = function_name("a learning function", LEARNING_RULES, optional=True)
TOPOLOGY = function_name("a topology", TOPOLOGIES, optional=True)
DISTANCE = function_name("a distance function", DISTANCES, optional=True)


class Part(Properties):
    """A subobject. `_data` is its entry in the network's structure, and `_store` replaces that entry."""

    __slots__ = ("_key", "_state")
    _state: State
    _key: Any

    def __init__(self, state: State, key: Any) -> None:
        object.__setattr__(self, "_state", state)
        object.__setattr__(self, "_key", key)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._state, self._key)

    @property
    def _data(self) -> Any:
        raise NotImplementedError

    def _store(self, data: Any) -> None:
        raise NotImplementedError

    def _edit(self, **changes: Any) -> None:
        self._store(self._data._replace(**changes))

    userdata = Field(
        "A place for your own values.",
        lambda part: part._state.userdata.setdefault(part._path, Struct()),
        lambda part, value: part._state.userdata.__setitem__(part._path, value),
    )


def stored(attribute: str, rule: Rule, doc: str) -> Field:
    """Return a property that is kept as it is in the part's entry."""
    return Field(
        doc,
        lambda part: getattr(part._data, attribute),
        lambda part, value: part._edit(**{attribute: value}),
        rule,
    )


def live_array(name: str, read: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Return a reader for the array property `name`, whose items can be assigned in place."""
    return lambda owner: LiveArray.of(lambda: read(owner), lambda value: setattr(owner, name, value))


def no_parameters(function: str) -> Field:
    return Field(f"The parameters of {function}, which has none.", lambda part: ReadOnlyStruct())


class Layer(Part):
    """``net.layers[i]``: a layer of neurons."""

    __slots__ = ()
    _title = "Neural Network Layer"

    @property
    def _path(self) -> str:
        return f"net.layers[{self._key}]"

    @property
    def _data(self) -> spec.Layer:
        return self._state.spec.layers[self._key]

    def _store(self, data: spec.Layer) -> None:
        self._state.restructure(edits.with_layer(self._state.spec, self._key, data))

    def _resize(self, size: int) -> None:
        if size != self._data.size:
            self._edit(dimensions=(size,))

    name = stored("name", TEXT, "The layer's label.")
    size = Field("The number of neurons.", lambda layer: layer._data.size, _resize, COUNT)
    dimensions = Field(
        "The neurons along each axis of the layer's map. Their product is the size.",
        live_array("dimensions", lambda layer: np.array(layer._data.dimensions)),
        lambda layer, value: layer._edit(dimensions=value or (0,)),
        SIZES,
    )
    transferFcn = Field(
        "The transfer function, such as 'tansig', 'logsig' or 'purelin'.",
        lambda layer: layer._data.transfer_fcn,
        lambda layer, value: layer._edit(transfer_fcn=value, replaces_softmax=False),
        TRANSFER,
    )
    range = Field(
        "Each neuron's least and greatest output, which follow from transferFcn.",
        lambda layer: read_only(np.tile(TRANSFERS[layer.transferFcn].output_range, (layer.size, 1))),
    )
    initFcn = stored(
        "init_fcn",
        function_name("a layer initialisation", LAYER_INITS),
        "'initnw' for Nguyen-Widrow weights, or 'initwb' to use each weight's and bias's own initFcn.",
    )
    netInputFcn = stored(
        "net_input_fcn",
        function_name("a net input function", NET_INPUTS),
        "How the weighted inputs and the bias combine: 'netsum' or 'netprod'.",
    )
    topologyFcn = stored("topology_fcn", TOPOLOGY, "How the neurons are laid out.")
    distanceFcn = stored("distance_fcn", DISTANCE, "How the distance between neurons is measured.")
    positions = Field(
        "The neurons' places, as columns. They follow from dimensions and topologyFcn.",
        lambda layer: read_only(positions_of(layer._data)),
    )
    distances = Field(
        "The distances between neurons. They follow from positions and distanceFcn.",
        lambda layer: read_only(distances_of(layer._data)),
    )
    transferParam = no_parameters("transferFcn")
    netInputParam = no_parameters("netInputFcn")
    distanceParam = no_parameters("distanceFcn")


class Learnable(Part):
    """What weights and biases have in common."""

    __slots__ = ()

    @property
    def _path(self) -> str:
        kind, layer, source = self._key
        if kind == "b":
            return f"net.biases[{layer}]"
        return f"net.{'input' if kind == 'IW' else 'layer'}Weights[{layer}, {source}]"

    @property
    def _data(self) -> spec.Weight:
        return self._state.spec.weights[self._key]

    def _store(self, data: spec.Weight) -> None:
        self._state.restructure(edits.with_weight(self._state.spec, self._key, data))

    def _learn_params(self) -> ParamSet:
        params = default_params("learn", self._data.learn_fcn).update(
            dict(self._data.learn_params), quiet=True
        )
        return LiveParams.of(
            params, lambda changes: self._keep_params(dict(self._data.learn_params) | changes)
        )

    def _set_learn_params(self, values: Any) -> None:
        self._keep_params(
            default_params("learn", self._data.learn_fcn).update(as_fields(values, "learnParam"))
        )

    def _keep_params(self, values: Any) -> None:
        self._edit(learn_params=tuple(values.items()))

    initFcn = stored(
        "init_fcn",
        function_name("a weight initialisation", [*WEIGHT_INITS, *FITTED_INITS], optional=True),
        "How the values start, when the layer's initFcn is 'initwb'. With '' they are left as they are.",
    )
    learn = stored("learn", FLAG, "Whether training may change the values.")
    learnFcn = Field(
        "The rule that adapt, trainb, trainc and trainr apply. The gradient trainers do not use it.",
        lambda part: part._data.learn_fcn,
        lambda part, value: part._edit(learn_fcn=value, learn_params=()),
        LEARNING_RULE,
    )
    learnParam = Field("The parameters of learnFcn.", _learn_params, _set_learn_params)


class Bias(Learnable):
    """``net.biases[i]``: the settings of a layer's bias. Its values are ``net.b[i]``."""

    __slots__ = ()
    _title = "Neural Network Bias"

    size = Field(
        "The number of values, which is the layer's size.",
        lambda bias: bias._state.spec.layers[bias._key.layer].size,
    )


class Weight(Learnable):
    """``net.inputWeights[i, j]`` or ``net.layerWeights[i, j]``: the settings of a weight matrix."""

    __slots__ = ()
    _title = "Neural Network Weight"

    size = Field(
        "The matrix's shape: neurons, and the source's processed rows times the number of delays.",
        lambda weight: read_only(np.array(weight._state.spec.layout.blocks[weight._key].shape)),
    )
    delays = Field(
        "The lags of the source that the matrix sees, one block of columns each.",
        live_array("delays", lambda weight: np.array(weight._data.delays, dtype=np.intp)),
        lambda weight, value: weight._edit(delays=value),
        DELAYS,
    )
    weightFcn = stored(
        "weight_fcn",
        function_name("a weight function", WEIGHTINGS),
        "How the matrix meets its source: 'dotprod', 'normprod', 'dist' or 'negdist'.",
    )
    weightParam = no_parameters("weightFcn")
    initSettings = Field(
        "What initFcn has taken from the data that configured the network.",
        lambda weight: ReadOnlyStruct(
            **{name: np.array(value) for name, value in weight._data.init_settings}
        ),
    )
