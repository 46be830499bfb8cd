"""The training method's own states against epochs."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nntool.formatting import format_number
from nntool.plots import style
from nntool.plots.figures import Place, drawing
from nntool.plots.records import RunRecord, check_record, epoch_axis, history, plot_history

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TITLES = {
    "gradient": "Gradient",
    "mu": "Mu",
    "gamk": "Num Parameters",
    "ssX": "Sum Squared Param",
    "val_fail": "Validation Checks",
    "lr": "Learning Rate",
    "a": "Step Size",
}
_LOGARITHMIC = ("gradient", "mu", "a")
# Performance has its own plot, and the rest is bookkeeping.
_LEFT_OUT = ("epoch", "time", "perf", "vperf", "tperf", "resets", "dperf", "tol", "delta")


def plottrainstate(tr: RunRecord, *, ax: Place = None) -> Figure:
    """Plot the gradient, the validation checks and the method's other states, one panel each.

    Parameters
    ----------
    tr : training record
        The record that `train` gives.
    ax : SubFigure, or Axes for each panel, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import bodyfat_dataset, feedforwardnet, plottrainstate, rng, train
    >>> rng("default")
    >>> net, tr = train(feedforwardnet(10), *bodyfat_dataset())
    >>> [axes.get_title() for axes in plottrainstate(tr).axes]
    ['Gradient = 62.2..., at epoch 15', 'Mu = 0.001, at epoch 15', 'Validation Checks = 6, at epoch 15']
    """
    check_record(tr, "plottrainstate")
    own = [state for state in tr["states"] if state not in (*_TITLES, *_LEFT_OUT)] if "states" in tr else []
    series = {state: history(tr, state) for state in (*_TITLES, *own) if state in tr}
    if not series:
        raise ValueError("Expected a record with states such as the gradient, got none. Use plotperform(tr).")
    last = len(history(tr, "perf")) - 1

    size, heights = (6.4, max(4.8, 1.4 * len(series))), [1] * len(series)
    with drawing("Training State (plottrainstate)", ax, size, heights=heights) as (figure, panels):
        epochs = epoch_axis(panels[-1], last)
        for axes, (state, values) in zip(panels, series.items(), strict=True):
            if state == "val_fail":
                [marks] = axes.plot(values, "d", color=style.BLUE, markerfacecolor=style.RED, clip_on=False)
                marks.set(markersize=style.marker_size(1 if last <= 100 else 0.5), in_layout=False)
                axes.set_ylim(0, np.fmax.reduce(values, initial=1))
                style.whole_ticks(axes.yaxis)
            else:
                if state in _LOGARITHMIC:
                    style.log_axis(axes, [values])
                plot_history(axes, values, color=style.BLUE)
            title = f"{_TITLES.get(state, state)} = {format_number(values[-1])}, at epoch {last}"
            style.label(
                axes, title, epochs if axes is panels[-1] else "", state.replace("_", " "), plain=True
            )
    return figure
