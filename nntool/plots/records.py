"""What the plots of training records share: reading a history, and drawing it against epochs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from nntool.data.arrays import as_array
from nntool.functions.measures import MEASURES
from nntool.objective import Array
from nntool.params import Struct
from nntool.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

RunRecord = Struct | Mapping[str, Any]


def check_record(tr: RunRecord, function: str) -> None:
    """Refuse anything but a record, or a dict like one, that holds at least epoch 0."""
    if not (isinstance(tr, Struct | Mapping) and "perf" in tr and history(tr, "perf").size):
        raise TypeError(
            f"Expected a training record for {function}, got {'None' if tr is None else type(tr).__name__}. "
            "Pass tr from net, tr = train(net, x, t), or net.tr."
        )


def history(tr: RunRecord, state: str) -> Array:
    """Return a state's value at each epoch, from epoch 0."""
    return as_array(tr[state], f"tr.{state}").ravel()


def function_name(tr: RunRecord, field: str) -> str:
    """Return the name in a field such as trainFcn, which may hold a user's own function or be absent."""
    return str(getattr(tr[field], "__name__", tr[field])) if field in tr else ""


def measure_label(records: Sequence[RunRecord]) -> str:
    """Return the axis label for the records' performance function, if they have one in common."""
    name, *others = {function_name(tr, "performFcn") for tr in records}
    return f"{MEASURES[name].title} ({name})" if name in MEASURES and not others else "Performance"


def epoch_axis(axes: Axes, epochs: int, logarithmic: bool = False) -> str:
    """Make the x axis run over a number of epochs, and return its label."""
    if logarithmic:
        axes.set_xscale("symlog", linthresh=1, linscale=0.3, subs=range(2, 10))  # straight from 0 to 1
        axes.xaxis.set_major_formatter("{x:.0f}")
    else:
        style.whole_ticks(axes.xaxis)
    axes.set_xlim((0, epochs) if epochs else (-0.5, 0.5))
    return f"{epochs} Epochs"


def plot_history(axes: Axes, values: Array, **line: Any) -> Line2D:
    """Draw a history as a curve, or as a dot if the run ended at epoch 0."""
    if axes.get_yscale() == "log":
        values = style.on_log_axis(axes, values)
    return axes.plot(values, marker="o" if len(values) == 1 else "", **line)[0]
