"""What the training window says of a run, as plain values that can go to another process."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from nntool.functions.division import DIVISIONS
from nntool.functions.measures import MEASURES
from nntool.networks.model import Network
from nntool.objective import Array
from nntool.optim import method as stops
from nntool.optim.table import TRAINERS
from nntool.plots.diagram import network_layout
from nntool.plots.layout import DiagramLayout
from nntool.plots.performance import SETS
from nntool.plots.records import function_name, history

MOST_POINTS = 400  # of a curve, about one to a pixel
_DECADES_TO_ZERO = 10  # the length of a logarithmic bar whose limit is 0


class Limit(NamedTuple):
    """A state of a run, the parameter that bounds it, and the reason given when it gets there."""

    label: str
    state: str
    parameter: str
    stop: str


LIMITS = (
    Limit("Epoch", "epoch", "epochs", stops.MAX_EPOCH),
    Limit("Time", "time", "time", stops.MAX_TIME),
    Limit("Performance", "perf", "goal", stops.GOAL_MET),
    Limit("Gradient", "gradient", "min_grad", stops.MIN_GRADIENT),
    Limit("Mu", "mu", "mu_max", stops.MAX_MU),
    Limit("Validation Checks", "val_fail", "max_fail", stops.VALIDATION_STOP),
)
_LOGARITHMIC = ("perf", "gradient", "mu")
_ALGORITHMS: tuple[tuple[str, str, Mapping[str, Any]], ...] = (
    ("Data Division", "divideFcn", DIVISIONS),
    ("Training", "trainFcn", TRAINERS),
    ("Performance", "performFcn", MEASURES),
)


class Gauge(NamedTuple):
    """A progress bar: its captions, how full it is from 0 to 1, and whether it ended the run."""

    label: str
    start: str
    value: str
    limit: str
    share: float
    fired: bool


class Summary(NamedTuple):
    """Everything that the window shows. The default is a window with no network.

    Attributes
    ----------
    algorithms : tuple
        Each one's role, title and function.
    curves : tuple
        Each set's state, such as ``"vperf"``, and its values at `epochs`.
    best : tuple or None
        The epoch whose weights are kept, and its performance.
    plots : tuple
        Each button's function, and whether it can be drawn.
    """

    diagram: DiagramLayout | None = None
    algorithms: tuple[tuple[str, str, str], ...] = ()
    gauges: tuple[Gauge, ...] = ()
    epochs: Array = np.zeros(1)
    curves: tuple[tuple[str, Array], ...] = ()
    best: tuple[int, float] | None = None
    plots: tuple[tuple[str, bool], ...] = ()
    status: str = "No network has been trained yet."
    running: bool = False


def sampled_epochs(count: int) -> Any:
    """Return the epochs to draw out of `count`: all, or evenly spaced from the first to the last."""
    return np.linspace(0, count - 1, min(count, MOST_POINTS)).round().astype(int)


def summarize_network(net: Network, names: Any) -> Summary:
    """Return the window of a network before training. `names` holds its functions, such as trainFcn."""
    rows = []
    for role, field, table in _ALGORITHMS:
        name = function_name(names, field)
        rows.append((role, table[name].title if name in table else "Custom" if name else "None", name))
    rows.append(("Calculations", "Numba", ""))
    return Summary(network_layout(net), tuple(rows), status="This network has no training record.")


def with_progress(
    summary: Summary, series: Mapping[str, Array], params: Any, stop: str, best: int
) -> Summary:
    """Add histories at the epochs in ``series["epoch"]``, among them `best`. A run with no `stop` goes on."""
    gauges = tuple(
        _gauge(limit, series[limit.state], params[limit.parameter], stop)
        for limit in LIMITS
        if limit.state in series and limit.parameter in params
    )
    curves = {state: series[state] for state in SETS if state in series and not np.isnan(series[state]).all()}
    judged = curves.get("vperf", series["perf"])
    return summary._replace(
        best=(best, float(judged[np.searchsorted(series["epoch"], best)])),
        gauges=tuple(g for g in gauges if "vperf" in curves or g.label != LIMITS[-1].label),
        epochs=series["epoch"],
        curves=tuple(curves.items()),
        status=stop or "Training neural network...",
        running=not stop,
    )


def with_record(summary: Summary, tr: Any) -> Summary:
    """Add a run that has ended."""
    count = len(history(tr, "perf"))
    best = int(tr["best_epoch"]) if "best_epoch" in tr else count - 1
    epochs = np.union1d(sampled_epochs(count), [best])
    states = {*SETS, *(limit.state for limit in LIMITS)}
    series = {state: history(tr, state)[epochs] for state in states if state in tr} | {"epoch": epochs}
    params = tr["trainParam"] if "trainParam" in tr else {}  # noqa: SIM401
    return with_progress(
        summary, series, params, ("stop" in tr and tr["stop"]) or "Training has ended.", best
    )


def _gauge(limit: Limit, values: Array, bound: float, stop: str) -> Gauge:
    start, value = float(values[0]), float(values[-1])
    if limit.state == "val_fail":
        bound = bound or math.inf
    if limit.state in _LOGARITHMIC:
        texts = [f"{number:.3g}" for number in (start, value, bound)]
        with np.errstate(all="ignore"):
            length = np.log10(np.divide(bound, start)) if bound else -_DECADES_TO_ZERO
            share = np.log10(np.divide(value, start)) / length
    else:
        write = _clock if limit.state == "time" else "{:.0f}".format
        texts = ["" if limit.state == "time" else "0", write(value), write(bound) if bound < math.inf else ""]
        share = value / bound if bound else 1
    if limit.state == "epoch":
        texts[1] += " iteration" if value == 1 else " iterations"
    fired = stop == limit.stop
    full = 1.0 if fired else min(float(share), 1.0) if share > 0 else 0.0
    return Gauge(limit.label, texts[0], texts[1], texts[2], full, fired)


def _clock(seconds: float) -> str:
    minutes, whole = divmod(int(np.nan_to_num(seconds)), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{whole:02}"
