"""The observers that show a long run by themselves: in a window, or under a notebook's cell."""

import sys
from time import perf_counter
from typing import Any, ClassVar

import numpy as np

from nntool.networks.model import state_of
from nntool.params import Struct
from nntool.plots.window.buttons import Subject, buttons
from nntool.plots.window.sketch import readings, sketch
from nntool.plots.window.summary import Summary, sampled_epochs, summarize_network, with_progress
from nntool.training.last_run import Training
from nntool.training.progress import Observer
from nntool.training.window.process import WINDOW_PROCESS, has_display, in_foreground

DELAY = 0.5  # seconds; a shorter run opens nothing
_STOP_INTERVAL = 0.1
_FRAME_INTERVAL = 0.25
_REST = 50  # times as long as a notebook's frame took


class _Watcher(Observer):
    """Reads a run from its log, at a cost that does not grow with the run."""

    def __init__(self, run: Training) -> None:
        self.run = run
        resumed_at = run.log.row(run.log.epochs - 1)[0] if run.log.epochs else 0
        self.due = self._opens = resumed_at + DELAY
        self._network: Summary | None = None

    def summary(self, stop: str = "") -> Summary:
        net, log = self.run.origin.net, self.run.log
        if self._network is None:
            self._network = summarize_network(net, state_of(net).functions.names)
        stop, best = log.stop or stop, log.best[0]
        epochs = np.union1d(sampled_epochs(log.epochs), [best])
        table = np.array([log.row(epoch) for epoch in epochs.tolist()])
        series = dict(zip(log.columns, table.T, strict=True), epoch=epochs)
        summary = with_progress(self._network, series, net.trainParam, stop, best)
        return summary._replace(plots=buttons(net, True, self.run.data() is not None))


class Window(_Watcher):
    """Opens the window, and passes on its Stop button. `WindowProcess`'s thread does the rest."""

    _opened = _stopped = False

    def update(self, state: Struct) -> bool:
        WINDOW_PROCESS.source = self
        if not self._opened and state.time >= self._opens:
            self._opened = True
            WINDOW_PROCESS.open()
        self.due = state.time + _STOP_INTERVAL
        return self._stopped and not state.stop

    def stop(self) -> None:
        self._stopped = True

    def arguments(self, plot: str) -> tuple[Any, ...]:
        return subject_of(self.run).arguments(plot)


class NotebookPlot(_Watcher):
    """A live plot under the cell. The long runs of one cell take turns in the same one."""

    _outputs: ClassVar[dict[str, Any]] = {}  # by the request that ran the cell
    _shown = False

    def update(self, state: Struct) -> bool:
        if not state.stop:
            began = perf_counter()
            self._show(self.summary())
            self.due = state.time + max(_FRAME_INTERVAL, _REST * (perf_counter() - began))
        self._shown |= state.time >= self._opens
        return False

    def close(self) -> None:
        if self._shown:
            self._show(self.summary("Interrupted."))

    def _show(self, summary: Summary) -> None:
        from IPython.display import display

        picture = {"image/svg+xml": sketch(summary), "text/plain": f"{summary.status} {readings(summary)}"}
        cell = getattr(_shell(), "parent_header", {}).get("msg_id", "")
        if cell in self._outputs:
            self._outputs[cell].update(picture, raw=True)
        else:
            self._outputs.clear()
            self._outputs[cell] = display(picture, raw=True, display_id=True)


def watchers_for(run: Training) -> list[Observer]:
    """Return the observer that shows a run, if it is wanted and could be seen."""
    if not (run.origin.net.trainParam.showWindow and in_foreground()):
        return []
    # Spyder's console is a kernel too, but cannot replace a picture.
    if hasattr(_shell(), "kernel") and "spyder_kernels" not in sys.modules:
        return [NotebookPlot(run)]
    return [Window(run)] if has_display() else []


def subject_of(run: Training) -> Subject:
    """Return what the plot buttons need of a run."""
    net = run.network()
    return Subject(net, net.tr, run.data)


def _shell() -> Any:
    return getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
