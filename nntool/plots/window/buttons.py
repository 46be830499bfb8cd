"""What each plot button draws: a plot function, and its arguments from a run."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

import nntool.plots as plots
from nntool.data.sequences import Cell, as_signals, stack_signals
from nntool.engine.plan import Batch
from nntool.networks.compiled import compiled_form
from nntool.networks.functions import Functions
from nntool.networks.model import Network, state_of, wrap
from nntool.networks.simulation import run as simulate
from nntool.networks.state import State
from nntool.objective import Array
from nntool.plots.window.summary import Summary, summarize_network, with_record

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TITLES = {
    "plotconfusion": "Confusion",
    "ploterrcorr": "Error Autocorrelation",
    "ploterrhist": "Error Histogram",
    "plotfit": "Fit",
    "plotinerrcorr": "Input-Error Correlation",
    "plotperform": "Performance",
    "plotregression": "Regression",
    "plotresponse": "Time-Series Response",
    "plotroc": "ROC",
    "plotsomhits": "SOM Sample Hits",
    "plotsomnc": "SOM Connections",
    "plotsomnd": "SOM Distances",
    "plotsomplanes": "SOM Input Planes",
    "plotsompos": "SOM Weight Positions",
    "plotsomtop": "SOM Topology",
    "plottrainstate": "Training State",
    "plotwb": "Weights and Biases",
}
_OF_RECORD = ("plotperform", "plottrainstate")
_OF_NETWORK = ("plotsomtop", "plotsomnc", "plotsomnd", "plotsomplanes", "plotwb")
_OF_INPUTS = ("plotsomhits", "plotsompos")
_MASKS = {"Training": "trainMask", "Validation": "valMask", "Test": "testMask"}


class RunData(NamedTuple):
    """A run's inputs with their delay states, and its targets, all as rows x steps x samples."""

    raw: Batch
    targets: Array


class Subject(NamedTuple):
    """A network, its record or None, and a function that gives its data, or None if that is gone."""

    net: Network
    tr: Any
    data: Callable[[], RunData | None]

    def summary(self) -> Summary:
        """Return what the window shows."""
        names = state_of(self.net).functions.names if self.tr is None else self.tr
        summary = summarize_network(self.net, names)
        summary = summary._replace(plots=buttons(self.net, self.tr is not None, self.data() is not None))
        return summary if self.tr is None else with_record(summary, self.tr)

    def arguments(self, plot: str) -> tuple[Any, ...]:
        """Return a plot's arguments. They hold none of the user's functions, so they can be pickled."""
        if plot in _OF_RECORD:
            plain = np.ndarray, str, int, float, list
            fields = vars(self.tr).items()
            return (
                {name: value for name, value in fields if isinstance(value, plain) and "Ind" not in name},
            )
        if plot in _OF_NETWORK:
            return (bare(self.net),)
        if (data := self.data()) is None:
            raise ValueError("The run's data is gone. Pass it again: nntraintool(net, x, t).")
        if plot in _OF_INPUTS:
            return bare(self.net), Cell([data.raw.inputs])
        return self._comparison(plot, data)

    def _comparison(self, plot: str, data: RunData) -> tuple[Any, ...]:
        state, x, sets = state_of(self.net), Cell([data.raw.inputs]), self._sets(data.targets)
        outputs = stack_signals(simulate(compiled_form(state.spec), state.weights, data.raw, True, 1).signals)
        y = Cell([outputs])

        def groups(arrange: Callable[[Array], tuple[Any, ...]]) -> tuple[Any, ...]:
            return tuple(item for name, t in sets.items() for item in (*arrange(t), name))

        match plot:
            case "ploterrcorr":
                return (Cell([data.targets - outputs]),)
            case "plotinerrcorr":
                return x, Cell([data.targets - outputs])
            case "ploterrhist":
                return groups(lambda t: (Cell([t - outputs]),))
            case "plotfit":
                return bare(self.net), *groups(lambda t: (x, Cell([t])))
            case "plotresponse":
                return *groups(lambda t: (Cell([t]),)), y
        if len(sets) > 1:
            sets["All"] = data.targets
        return groups(lambda t: (Cell([t]), y))

    def _sets(self, targets: Array) -> dict[str, Array]:
        """Return the targets of each set that has any, with NaN outside it."""
        sets = {}
        for name, field in _MASKS.items() if self.tr is not None else ():
            signals = as_signals(self.tr[field], field)[0] if field in self.tr else []
            if signals and (mask := stack_signals(signals)).shape == targets.shape and (mask == 1).any():
                sets[name] = targets * mask
        return sets or {"All": targets}


def buttons(net: Network, has_record: bool, has_data: bool) -> tuple[tuple[str, bool], ...]:
    """Return the network's plot functions, and whether each has what it needs."""
    return tuple(
        (plot, plot in _OF_NETWORK or (has_record if plot in _OF_RECORD else has_data))
        for plot in state_of(net).functions.names["plotFcns"]
    )


def bare(net: Network) -> Network:
    """Return a copy of what the plots use: no record, no userdata and no function of the user's."""
    state = state_of(net)
    names = {
        key: getattr(value, "__name__", "") if callable(value) else value
        for key, value in state.functions.names.items()
    }
    twin = State(state.spec, Functions(**names))
    twin.weights, twin.blank = state.weights.copy(), state.blank
    return wrap(twin)


def open_plot(plot: str, arguments: tuple[Any, ...]) -> Figure:
    """Draw a button's plot in a window of its own."""
    figure: Figure = getattr(plots, plot)(*arguments)
    reveal(figure)
    return figure


def reveal(figure: Figure) -> bool:
    """Put a figure on the screen at once, if its backend has windows. Return whether it has."""
    has_window = figure.canvas.required_interactive_framework is not None
    if has_window:
        figure.show()
    return has_window
