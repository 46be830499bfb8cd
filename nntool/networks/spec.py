"""A network's structure as immutable plain data, and where each weight lies in the flat vector.

Copies of a network share one `Spec`. A write makes a new one, so whatever is cached on it cannot go stale.
"""

from dataclasses import dataclass, fields
from math import prod
from typing import Any, NamedTuple

from nntool.objective import Array
from nntool.params import Struct
from nntool.runtime.forking import cached_property

Values = tuple[tuple[str, Any], ...]  # the parameters that were assigned; the rest are at their defaults

LARGEST = 10_000_000  # of a layer's or an input's size, and of a delay
MOST_WEIGHTS = 250_000_000  # 2 GB, of which training holds several copies


class Step(NamedTuple):
    """One processing function. Without settings it passes its data through."""

    name: str
    params: Values = ()
    settings: Struct | None = None
    range: Array | None = None  # of its result, rows x 2


class Port(NamedTuple):
    """An input or an output. Size 0 means that it is not configured."""

    name: str
    steps: tuple[Step, ...] = ()
    size: int = 0
    range: Array | None = None
    pending: bool = False  # a step was added that only data can fit
    feedback_output: int | None = None  # for an input: the layer whose output it stands for
    feedback_closed: bool = False  # for an output
    feedback_delay: int = 0  # for an output: how many steps early it comes
    # Pickles hold the fields by position, so new ones go last.
    idle: tuple[tuple[int, Step], ...] = ()  # the steps that this data did not need, and their places
    columns: tuple[str, ...] = ()  # the names of its rows, if it was fitted to a DataFrame

    @property
    def processed_range(self) -> Array | None:
        return next((step.range for step in reversed(self.steps) if step.range is not None), self.range)

    @property
    def processed_size(self) -> int:
        bounds = self.processed_range
        return self.size if bounds is None else len(bounds)

    @property
    def ready(self) -> bool:
        return self.size > 0 and not self.pending


class Layer(NamedTuple):
    name: str = "Layer"
    dimensions: tuple[int, ...] = (0,)
    transfer_fcn: str = "purelin"
    init_fcn: str = "initwb"
    net_input_fcn: str = "netsum"
    topology_fcn: str = ""
    distance_fcn: str = ""
    replaces_softmax: bool = False  # logsig stands in while there is a single row
    positions: tuple[tuple[float, ...], ...] = ()  # by axis, only where the topology is random

    @property
    def size(self) -> int:
        return prod(self.dimensions)


class Weight(NamedTuple):
    """The settings of a weight matrix or a bias."""

    delays: tuple[int, ...] = (0,)
    weight_fcn: str = "dotprod"
    init_fcn: str = ""
    learn: bool = True
    learn_fcn: str = ""
    learn_params: Values = ()
    init_settings: Values = ()  # what init_fcn has taken from the data


class Key(NamedTuple):
    """Names a weight matrix ("IW" or "LW") or a bias ("b")."""

    kind: str
    layer: int
    source: int = 0

    def __str__(self) -> str:
        return f"b[{self.layer}]" if self.kind == "b" else f"{self.kind}[{self.layer}, {self.source}]"


class Block(NamedTuple):
    """A matrix's place in the flat vector, where it lies column by column."""

    span: slice
    shape: tuple[int, int]

    def view(self, weights: Array) -> Array:
        return weights[self.span].reshape(self.shape, order="F")


class Layout(NamedTuple):
    """The learnable blocks in getwb order, then the frozen ones."""

    blocks: dict[Key, Block]
    learnable: int
    size: int


_ORDER = {"b": 0, "IW": 1, "LW": 2}


@dataclass(frozen=True, eq=False)
class Spec:
    """Everything that decides what a network computes, apart from its weights. Never edit the dicts."""

    inputs: tuple[Port, ...]
    layers: tuple[Layer, ...]
    outputs: dict[int, Port]  # by layer, in order
    weights: dict[Key, Weight]  # those connected

    def __reduce__(self) -> tuple[Any, ...]:
        return Spec, tuple(getattr(self, field.name) for field in fields(self))

    @cached_property
    def layout(self) -> Layout:
        """Where each weight lies. A network asks before it allocates, so the limits are checked here."""
        self._check_extents()
        blocks, end, learnable = {}, 0, 0
        for key in sorted(self.weights, key=self._rank):
            weight = self.weights[key]
            shape = self.layers[key.layer].size, self.source_size(key) * len(weight.delays)
            start, end = end, end + shape[0] * shape[1]
            blocks[key] = Block(slice(start, end), shape)
            learnable = end if weight.learn else learnable
        if end > MOST_WEIGHTS:
            key = max(blocks, key=lambda key: prod(blocks[key].shape))
            raise ValueError(
                f"A network has at most {MOST_WEIGHTS:,} weights, but this one would have {end:,}, with "
                f"{key} of {blocks[key].shape}. Use fewer neurons, and check that samples are in columns."
            )
        return Layout(blocks, learnable, end)

    @property
    def ready(self) -> bool:
        """Whether every input and output is configured."""
        return all(port.ready for port in (*self.inputs, *self.outputs.values()))

    def source_size(self, key: Key) -> int:
        if key.kind == "b":
            return 1
        return self.inputs[key.source].processed_size if key.kind == "IW" else self.layers[key.source].size

    def links(self, layer: int) -> list[Key]:
        """Return the weight matrices that enter a layer: from inputs first, each kind by source."""
        return sorted(key for key in self.weights if key.layer == layer and key.kind != "b")

    def depth(self, kind: str) -> int:
        """Return the longest delay among the "IW" or the "LW" weights."""
        delays = (weight.delays for key, weight in self.weights.items() if key.kind == kind)
        return max((max(taps, default=0) for taps in delays), default=0)

    def feedback_input(self, layer: int) -> int | None:
        """Return the input that stands for a layer's output while its loop is open."""
        return next((j for j, port in enumerate(self.inputs) if port.feedback_output == layer), None)

    def _check_extents(self) -> None:
        extents = {
            "layer's size": [layer.size for layer in self.layers],
            "signal's size": [port.size for port in (*self.inputs, *self.outputs.values())],
            "delay": [delay for weight in self.weights.values() for delay in weight.delays],
        }
        for what, values in extents.items():
            if max(values, default=0) > LARGEST:
                raise ValueError(f"A {what} must be at most {LARGEST:,}, but got {max(values):,}.")

    def _rank(self, key: Key) -> tuple[bool, int, int, int]:
        return not self.weights[key].learn, key.layer, _ORDER[key.kind], key.source
