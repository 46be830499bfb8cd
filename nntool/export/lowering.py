"""From a network to a `Listing`."""

import json
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from nntool.engine.graph import stages
from nntool.export.program import Assignment, Constant, Listing, NamedValue, Operand, RowSpan
from nntool.functions.processing import PROCESSES
from nntool.functions.scaling import Scaling
from nntool.networks import ports
from nntool.networks.compiled import compiled_form
from nntool.networks.model import Network, state_of
from nntool.networks.spec import Key, Port
from nntool.params import Struct


def lower(net: Network, first: int = 0) -> Listing:
    """Return one time step of a network. Its inputs, layers and outputs are numbered from `first`."""
    return _Lowering(net, first).program()


class _Lowering:
    def __init__(self, net: Network, first: int) -> None:
        state = state_of(net)
        self.title, self.spec, self.weights, self.first = net.name, state.spec, state.weights, first
        self.compiled = compiled = compiled_form(self.spec)
        self.inputs = self._parts(compiled.input_sizes, "IW")
        self.layers = self._parts(compiled.layer_sizes, "LW")
        self.x = NamedValue("x", sum(compiled.input_sizes))
        self.xi = NamedValue("xi", self.x.rows, compiled.input_depth)
        self.ai = NamedValue("ai", sum(compiled.layer_sizes), compiled.layer_depth)
        self.assignments: list[Assignment] = []
        self.section = "Inputs and their past"
        self.processed: list[NamedValue] = []
        self.activations: dict[int, NamedValue] = {}

    def program(self) -> Listing:
        spec = self.spec
        window = self._emit("window", "join", self.xi, self.x, steps=self.xi.steps + 1)
        for port, part in zip(spec.inputs, self.inputs, strict=True):
            self._begin("Input", part.number, port.name)
            name = f"x{part.number}"
            raw = self._slice(name, window if part.delayed else self.x, part.rows)
            self.processed.append(self._apply(name, port, raw))
        for stage in stages(self.compiled.model.plan):
            for index in stage.layers:
                if index < len(spec.layers) and spec.layers[index].size:
                    self.activations[index] = self._layer(index)
        outputs = []
        for number, (index, port) in enumerate(spec.outputs.items(), self.first):
            self._begin("Output", number, port.name)
            outputs.append(self._reverse(f"y{number}", port, self.activations.get(index)))

        self.section = "Results"
        if self.xi.steps:
            self._emit("xi", "advance", self.xi, self.x, steps=self.xi.steps)
        if self.ai.steps and self.ai.rows:
            layers = self._stack("a", [signal for _, signal in sorted(self.activations.items())])
            self._emit("ai", "advance", self.ai, layers, steps=self.ai.steps)
        y = self._stack("y", outputs)
        parts = self.inputs, self.layers, self._parts(self.compiled.output_sizes)
        return Listing(_quoted(self.title), *parts, self.x, y, self.xi, self.ai, _needed(self.assignments))

    def _layer(self, index: int) -> NamedValue:
        layer, number, blocks = self.spec.layers[index], index + self.first, self.spec.layout.blocks
        self._begin("Layer", number, layer.name)
        terms: list[Operand] = []
        for key in self.spec.links(index):
            if (matrix := blocks[key].view(self.weights)).size:
                name = f"{key.kind}{number}_{key.source + self.first}"
                operands = Constant(name, matrix), self._source(name, key)
                terms.append(
                    self._emit(f"z_{name}", self.spec.weights[key].weight_fcn, *operands, rows=layer.size)
                )
        bias = blocks.get(Key("b", index))
        column = Constant(f"b{number}", self.weights[bias.span] if bias else np.zeros(layer.size))
        if terms:
            terms += [column] if bias else []
            net_input = self._emit(f"n{number}", layer.net_input_fcn, *terms)
        else:
            net_input = self._emit(f"n{number}", "spread", column, rows=layer.size)
        return self._emit(f"a{number}", layer.transfer_fcn, net_input)

    def _source(self, name: str, key: Key) -> NamedValue:
        """Return what a weight matrix acts on: its source at each of its delays."""
        delays = self.spec.weights[key].delays
        if key.kind == "IW":
            history, now = self.processed[key.source], self.xi.steps
        elif delays == (0,):
            history, now = self.activations[key.source], 0
        else:
            history, now = self._slice(f"{name}_past", self.ai, self.layers[key.source].rows), self.ai.steps
            if 0 in delays:
                present = self.activations[key.source]
                history = self._emit(f"{name}_window", "join", history, present, steps=now + 1)
        if not history.steps:
            return history
        lags = Constant(f"{name}_delays", np.array(delays))
        return self._emit(
            f"{name}_taps", "taps", history, lags, now, rows=history.rows * len(delays), steps=0
        )

    def _apply(self, stem: str, port: Port, signal: NamedValue) -> NamedValue:
        for name, settings, affine in _active_steps(stem, port):
            if affine is None and "transform" in settings:
                matrix = Constant(f"{name}_transform", settings.transform)
                signal = self._emit(name, "dotprod", matrix, signal, rows=settings.yrows)
            elif affine is None:
                signal = self._fix_unknowns(name, settings, signal)
            elif settings.yrows < settings.xrows:
                signal = self._select(name, signal, affine.rows)
            else:
                signal = self._emit(name, "scale", signal, *_scaling(name, affine))
        return signal

    def _fix_unknowns(self, name: str, settings: Struct, signal: NamedValue) -> NamedValue:
        unknown, rows = settings.unknown, signal.rows
        gaps = self._select(f"{name}_gaps", signal, unknown)
        means = Constant(f"{name}_means", settings.xmeans.ravel()[unknown])
        parts = [signal, self._emit(f"{name}_filled", "fill", gaps, means)]
        parts.append(self._emit(f"{name}_known", "known", gaps))
        order = np.arange(rows)
        order[unknown] = rows + np.arange(len(unknown))
        order = np.insert(order, unknown + 1, order[unknown] + len(unknown))
        return self._select(name, self._stack(f"{name}_all", parts), order)

    def _reverse(self, stem: str, port: Port, signal: NamedValue | None) -> NamedValue:
        if signal is None:  # every target was constant, so the layer has no neurons
            values = Constant(f"{stem}_values", ports.reverse(port.steps, np.empty((0, 1))).ravel())
            return self._emit(stem, "spread", values, rows=port.size)
        for name, settings, affine in reversed(_active_steps(stem, port)):
            if affine is None and "transform" in settings:
                matrix = Constant(f"{name}_inverse", settings.inverseTransform)
                signal = self._emit(name, "dotprod", matrix, signal, rows=settings.xrows)
            elif affine is None:
                raise ValueError("fixunknowns on an output cannot be exported. Take it off its processFcns.")
            elif settings.yrows < settings.xrows:
                values = Constant(f"{name}_values", settings.constants.ravel())
                removed = self._emit(f"{name}_removed", "spread", values, rows=len(settings.remove))
                order = np.concatenate([settings.keep, settings.remove]).argsort()
                signal = self._select(name, self._stack(f"{name}_all", [signal, removed]), order)
            else:
                signal = self._emit(name, "unscale", signal, *_scaling(name, affine))
        return signal

    def _slice(self, name: str, signal: NamedValue, rows: range) -> NamedValue:
        return signal if len(rows) == signal.rows else self._emit(name, "slice", signal, rows, rows=len(rows))

    def _select(self, name: str, signal: NamedValue, rows: np.ndarray) -> NamedValue:
        return self._emit(name, "select", signal, Constant(f"{name}_rows", rows), rows=len(rows))

    def _stack(self, name: str, signals: list[NamedValue]) -> NamedValue:
        return self._emit(name, "stack", *signals, rows=sum(signal.rows for signal in signals))

    def _emit(self, name: str, operation: str, *operands: Operand, **shape: int) -> NamedValue:
        """Add an assignment. Its target has the shape of the first signal in it, unless `shape` differs."""
        like = next((operand for operand in operands if isinstance(operand, NamedValue)), self.x)
        target = NamedValue(name, shape.get("rows", like.rows), shape.get("steps", like.steps))
        self.assignments.append(Assignment(target, operation, operands, self.section))
        return target

    def _begin(self, kind: str, number: int, name: str) -> None:
        self.section = f"{kind} {number}: {_quoted(name)}"

    def _parts(self, sizes: Sequence[int], kind: str = "") -> list[RowSpan]:
        weights = self.spec.weights.items()
        delayed = {key.source for key, weight in weights if key.kind == kind and any(weight.delays)}
        return [
            RowSpan(index + self.first, range(end - size, end), index in delayed and size > 0)
            for index, (size, end) in enumerate(zip(sizes, accumulate(sizes), strict=True))
        ]


def _active_steps(stem: str, port: Port) -> list[tuple[str, Struct, Scaling | None]]:
    """Return the processing steps that change their data, each with a name of its own."""
    names = [step.name for step in port.steps]
    return [
        (
            f"{stem}_{step.name}{position if names.count(step.name) > 1 else ''}",
            step.settings,
            PROCESSES[step.name].affine(step.settings),
        )
        for position, step in enumerate(port.steps)
        if step.settings is not None and not step.settings.no_change
    ]


def _scaling(name: str, affine: Scaling) -> list[Constant]:
    return [Constant(f"{name}_{field}", getattr(affine, field)) for field in ("offset", "gain", "shift")]


def _needed(assignments: list[Assignment]) -> list[Assignment]:
    """Drop what no result depends on, which a C compiler would warn of."""
    wanted, kept = {"y", "xi", "ai"}, []
    for assignment in reversed(assignments):
        if assignment.target.name in wanted:
            kept.append(assignment)
            wanted |= {signal.name for signal in assignment.signals}
    return kept[::-1]


def _quoted(text: str) -> str:
    """Return a user's text on one ASCII line, closed by a quote so that no backslash can continue it."""
    return json.dumps(text)
