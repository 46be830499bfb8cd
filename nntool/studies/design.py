"""What a study holds fixed: its networks, data and folds, and from them each run's start and split."""

from typing import Any, NamedTuple

import numpy as np

from nntool.data.arrays import as_matrix, is_lazy
from nntool.data.labels import by_index, column_names, weights_beside
from nntool.data.random import rng
from nntool.data.sequences import Cell, as_columns, as_signals, stack_signals
from nntool.families.radial import with_names
from nntool.functions.division import without_test
from nntool.networks import loops
from nntool.networks.columns import matched, matched_weights
from nntool.networks.configuration import configure, init
from nntool.networks.model import Network, state_of
from nntool.networks.series import preparets, steps_for_delays
from nntool.networks.signals import check_all_finite, read_pair
from nntool.networks.spec import Key
from nntool.objective import Array
from nntool.studies.candidates import Name
from nntool.studies.folds import Folds, deal, read_folds
from nntool.training.subsets import divide, fix_split, subset


class RunKey(NamedTuple):
    """Names one run."""

    name: Name
    seed: int
    fold: int | None


class Design(NamedTuple):
    """All that a run needs besides its `RunKey`. It travels to the workers."""

    nets: dict[Name, Network]
    x: Any
    t: Any
    ew: Any
    folds: Folds | None
    lead: int  # the time steps that fill the longest delays of any network
    remedies: bool = True  # whether a run that does not learn is made again

    def start(self, job: RunKey) -> tuple[Any, ...]:
        """Return a run's arguments for `train`, and leave the random stream where its division begins."""
        net = self.nets[job.name].copy()
        x, t, *_ = self.aligned(net)
        rng(job.seed)
        if job.fold is not None:
            net = self._for_fold(net, x, t, job)
        else:
            net = init(net) if _is_fitted(net) else configure(net, x, t)
        for key, values in assigned_weights(self.nets[job.name]).items():
            if state_of(net).spec.layout.blocks[key].shape == values.shape:
                state_of(net).assign(key, values)
        rng(job.seed)  # again, so that the split does not depend on how many weights were drawn
        return net, *self.aligned(net)  # anew, since a closed loop's states depend on the scaling

    def aligned(self, net: Network) -> tuple[Any, ...]:
        """Return x, t, xi, ai and ew, with the same time steps as targets whatever the network's delays."""
        spec = state_of(net).spec
        if not isinstance(self.t, Cell):
            return *matched(spec, self.x, self.t), None, None, matched_weights(spec, self.ew, self.x, self.t)
        if len(self.t.signals) != len(spec.outputs):
            raise ValueError(f"Expected {len(spec.outputs)} signals of targets, got {len(self.t.signals)}.")
        first, steps = self.lead - steps_for_delays(spec), self.t.steps
        x, t, ew = (
            data[:, first:] if first and isinstance(data, Cell) and data.steps == steps else data
            for data in (self.x, self.t, self.ew)
        )
        free = sum(port.feedback_output is None for port in spec.inputs)
        if not free:
            x = None  # a NAR network, beside others that have an input
        elif len(_signals(x)) > free:
            raise ValueError(
                f"Expected {free} signal(s) of inputs, got {len(x.signals)}. "
                "Pass the whole series, not the results of preparets."
            )
        plain: list[Any] = []
        fed_back: list[Any] = []
        for layer, signal in zip(spec.outputs, t.signals, strict=True):
            (plain if loops.mode(spec, layer) == "none" else fed_back).append(signal)
        xs, xi, ai, ts, ews = preparets(net, x, Cell(plain), Cell(fed_back), ew, nargout=5)
        return xs, ts, xi, ai, ews

    def _for_fold(self, net: Network, x: Any, t: Any, job: RunKey) -> Network:
        """Make a fold the test set, and fit the network to the other folds alone."""
        assert self.folds is not None
        if net.divideFcn == "divideind":
            raise ValueError("divideind's lists cannot be combined with folds. Leave one of them out.")
        mode, targets = net.divideMode, stack_signals(_signals(t))
        held_out = deal(self.folds, targets, mode) == job.fold
        rest, shares = np.flatnonzero(~held_out), net.divideParam.copy()
        if "testRatio" in shares:
            shares = without_test(shares)
        train, validation, _ = divide(net.divideFcn, shares, "sample", (1, 1, len(rest)))
        fix_split(net, (rest[train], rest[validation], np.flatnonzero(held_out)))
        columns = subset(rest, mode, targets.shape).columns
        rng(job.seed)
        if assigned_weights(net) and _is_fitted(net):
            return init(net)  # under another scaling, the same weights would be another start
        others = (Cell([as_columns(s)[:, None, columns] for s in _signals(data)], 1) for data in (x, t))
        return with_names(configure(net, *others), x, t)


def assigned_weights(net: Network) -> dict[Key, Array]:
    """Return the blocks whose values a user chose, which every run starts from."""
    state = state_of(net)
    blocks = state.spec.layout.blocks
    return {
        key: block.view(state.weights)
        for key, block in blocks.items()
        if block.view(state.weights).size and state.is_assigned(key)
    }


def make_design(nets: dict[Name, Network], x: Any, t: Any, ew: Any, folds: Any) -> Design:
    """Check what is wrong for every network alike. What suits only some becomes their failed runs."""
    if t is None:
        raise TypeError("Expected inputs and targets, got no targets. A series with no input takes x = None.")
    t, ew = by_index(t, x, "targets"), weights_beside(ew, column_names(t), x, t)
    x, t = (  # a frame is kept for its names, which each network matches in its own order
        data if data is None or isinstance(data, Cell) or column_names(data) else as_matrix(data, what)
        for data, what in ((x, "inputs"), (t, "targets"))
    )
    ew = as_matrix(ew, "error weights") if is_lazy(ew) else ew
    inputs, targets = read_pair(x, t, [0] * len(_signals(x)), [0] * len(_signals(t)))
    check_all_finite(inputs, "inputs")
    check_all_finite(targets, "targets")
    lead = max(steps_for_delays(state_of(net).spec) for net in nets.values())
    if targets.was_cell and targets.steps <= lead:
        raise ValueError(f"Expected more than {lead} time steps to fill the delays, got {targets.steps}.")
    for name, net in nets.items():
        if any(port.feedback_delay for port in state_of(net).spec.outputs.values()):
            raise ValueError(f"{name!r} has shifted outputs. Compare it before removedelay or adddelay.")
        if net.divideMode == "sample" and targets.samples == 1 < targets.steps:
            net.divideMode = "time"  # a static network on one series, which has no samples to divide
    return Design(
        nets, x, t, ew, None if folds is None else read_folds(folds, targets.steps * targets.samples), lead
    )


def _signals(data: Any) -> list[Any]:
    return as_signals(data, "data")[0]


def _is_fitted(net: Network) -> bool:
    """Tell whether `train` would keep the network's scaling: sizes set by hand count once it has weights."""
    state = state_of(net)
    ports = *state.spec.inputs, *state.spec.outputs.values()
    has_weights = bool(state.weights.any() or assigned_weights(net))
    return state.spec.ready and (has_weights or all(port.range is not None for port in ports))
