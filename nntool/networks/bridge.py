"""What training needs of a network and its data, in the engine's terms."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from nntool.data.results import result_count
from nntool.data.sequences import as_columns, as_signals, stack_signals
from nntool.engine.plan import Batch, Model
from nntool.networks.columns import matched, named
from nntool.networks.compiled import compiled_form
from nntool.networks.configuration import fit_ports
from nntool.networks.initialization import initialize_blanks, unassigned
from nntool.networks.model import Network, state_of, wrap
from nntool.networks.ports import data_range
from nntool.networks.signals import check_all_finite, read_batch, read_pair, read_signals
from nntool.networks.simulation import run
from nntool.networks.spec import Port
from nntool.objective import Array


class Problem(NamedTuple):
    """A configured copy of a network, with its checked data."""

    net: Network
    model: Model
    weights: Array  # the learnable values, then the frozen ones
    batch: Batch
    targets: Array  # outputs x steps x samples
    output_sizes: list[int]
    was_cell: bool  # the targets were a sequence
    raw: Batch  # the inputs and states as they were given

    def trained(self, w: Array, tr: Any = None) -> Network:
        """Return a new network with the learnable weights `w` and the record `tr`."""
        state = state_of(self.net).copy()
        state.weights[: w.size], state.record = w, tr
        return wrap(state)

    def simulate(self, net: Network, nargout: int = 1) -> Any:
        """Run a network from `trained` on this data: y, or the first `nargout` of y, xf and af."""
        state = state_of(net)
        return run(
            compiled_form(state.spec), state.weights, self.raw, self.was_cell, result_count(nargout, 3)
        )

    def outputs(self, net: Network) -> Array:
        """Return the outputs of a network from `trained`, laid out as `targets`."""
        return stack_signals(as_signals(self.simulate(net), "outputs")[0])

    def output_range(self) -> Array:
        """Return the range of each output row, or of its targets where the network has none."""
        ranges = self.net.output_ranges()
        return data_range(as_columns(self.targets), "targets") if ranges is None else ranges


def prepare(
    net: Network,
    x: Any,
    t: Any,
    xi: Any = None,
    ai: Any = None,
    check_size: Callable[[int], None] | None = None,
    supervised: bool = True,
) -> Problem:
    """Check data against a network, and configure and initialise whatever a copy of it still lacks.

    `check_size` is given the number of learnable weights before any are allocated, and may refuse it.
    Unless `supervised`, `t` is not read and every target is NaN.
    """
    state = state_of(net).copy()
    spec = state.spec
    if not spec.outputs:
        raise ValueError("The network has no output to train. Set net.outputConnect to mark a layer as one.")
    x, t = matched(spec, x, t if supervised else None)
    input_sizes, output_sizes = [p.size for p in spec.inputs], [p.size for p in spec.outputs.values()]
    if supervised:
        inputs, targets = read_pair(x, t, input_sizes, output_sizes)
        check_all_finite(targets, "targets")
    else:
        inputs = read_signals(x, input_sizes, "inputs")
        blank = [np.broadcast_to(np.nan, (size, inputs.steps, inputs.samples or 1)) for size in output_sizes]
        targets = inputs._replace(arrays=blank)

    # Sizes set by hand leave the data unscaled. That is kept once there are weights which rely on it.
    weightless = len(unassigned(state)) == len(spec.weights)

    def unfit(port: Port) -> bool:
        return not port.ready or (weightless and port.range is None)

    new_inputs = [index for index, port in enumerate(spec.inputs) if unfit(port)]
    new_outputs = [index for index, port in spec.outputs.items() if supervised and unfit(port)]
    if new_inputs or new_outputs:
        spec = fit_ports(spec, inputs, targets, new_inputs, new_outputs)
    spec = named(spec, x, t)
    if check_size:
        check_size(spec.layout.learnable)
    if spec is not state.spec:
        state.restructure(spec)
    compiled = compiled_form(state.spec)
    stacked = stack_signals(targets.arrays)
    raw = read_batch(compiled, inputs, xi, ai, targets.samples, stacked if supervised else None)
    initialize_blanks(state)
    state.forget_edits(spec.weights)
    return Problem(
        wrap(state),
        compiled.model,
        compiled.engine_weights(state.weights),
        compiled.engine_batch(raw),
        stacked,
        compiled.output_sizes,
        targets.was_cell,
        raw,
    )
