"""`nntraintool`: the training window on request, as a figure of this process."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from nntool.networks.bridge import prepare
from nntool.networks.model import Network, state_of
from nntool.optim.table import TRAINERS
from nntool.params import same
from nntool.plots.figures import new_figure
from nntool.plots.records import check_record
from nntool.plots.window.buttons import RunData, Subject, open_plot, reveal
from nntool.plots.window.panel import NAME, SIZE, Panel, new_window
from nntool.plots.window.summary import Summary
from nntool.training.last_run import last_run
from nntool.training.window.process import WINDOW_PROCESS
from nntool.training.window.watchers import subject_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def nntraintool(
    net: Any = None, x: Any = None, t: Any = None, xi: Any = None, ai: Any = None
) -> Figure | None:
    """Show the training window of the last run or of a network, and return its figure. Or close the window.

    It holds the diagram, the algorithms, the progress bars, the performance and a button for each of
    ``net.plotFcns``. A button that needs data is grey unless the run is the last one, or the data is given.

    Parameters
    ----------
    net : Network, "show" or "close", optional
        The default is the last run. "close" also closes the window that a long run opened.
    x, t, xi, ai : optional
        The data that the network was trained on, for the plot buttons.

    Examples
    --------
    >>> from nntool import feedforwardnet, nntraintool, simplefit_dataset, train
    >>> net = train(feedforwardnet(5), *simplefit_dataset())
    >>> nntraintool().get_label()
    'Neural Network Training (nntraintool)'
    >>> nntraintool("close")
    """
    command = net.lower() if isinstance(net, str) else "show"
    if command not in ("show", "close"):
        raise ValueError(f'Expected a network, "show" or "close", got {net!r}.')
    net = None if isinstance(net, str) else net
    if (net is None or x is None) and any(part is not None for part in (x, t, xi, ai)):
        raise TypeError("Expected a network and its inputs before any other data: nntraintool(net, x, t).")
    if command == "close":
        WINDOW_PROCESS.close()
        _close_figure()
        return None

    run = last_run()
    subject = subject_of(run) if run else None
    if net is not None:
        subject = _given(net, x, t, xi, ai, subject)
    summary = subject.summary() if subject else Summary()
    _close_figure()
    figure = new_window(lambda: new_figure(NAME, SIZE))
    Panel(figure, lambda plot: subject and open_plot(plot, subject.arguments(plot))).show(summary)
    if reveal(figure) and (run is None or run.stop):
        WINDOW_PROCESS.close()
    return figure


def _given(net: Network, x: Any, t: Any, xi: Any, ai: Any, last: Subject | None) -> Subject:
    """Return a user's network with the data given, or else with the last run's if it came from that run."""
    tr = state_of(net).record
    if tr is not None:
        check_record(tr, "nntraintool")
    if x is None:
        is_last = (
            last and tr is not None and all(f in tr and same(tr[f], last.tr[f]) for f in ("time", "perf"))
        )
        return Subject(net.copy(), tr, last.data if last and is_last else lambda: None)
    trainer = TRAINERS.get(state_of(net).functions.names["trainFcn"])
    problem = prepare(net, x, t, xi, ai, supervised=trainer is None or trainer.supervised)
    layout = tr["targetLayout"] if tr is not None and "targetLayout" in tr else None
    if layout and (layout.steps, layout.samples) != problem.targets.shape[1:]:
        raise ValueError(
            f"Expected the data of the training, {layout.samples} samples at {layout.steps} steps, "
            "got {1} at {0}. For other data, call the plot functions.".format(*problem.targets.shape[1:])
        )
    data = RunData(problem.raw, problem.targets)
    return Subject(problem.net, tr, lambda: data)


def _close_figure() -> None:
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot and pyplot.fignum_exists(NAME):
        pyplot.close(NAME)
