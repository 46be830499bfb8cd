"""The latest training, which `lasttrained` gives however it ended."""

from collections.abc import Callable
from typing import NamedTuple

from nntool.networks.model import Network
from nntool.objective import Array
from nntool.params import Struct
from nntool.plots.window.buttons import RunData
from nntool.training.log import Log
from nntool.training.remedies import NO_REMEDY, Remedy
from nntool.training.task import Origin, Task

COUNTS = ("epochs", "fevals", "gevals")
COSTS = (*COUNTS, "time")


class Attempt(NamedTuple):
    """One pass through the epochs."""

    remedy: Remedy
    log: Log

    def cost(self) -> dict[str, float]:
        return {"epochs": self.log.epochs - 1} | {name: self.log.last(name) for name in COSTS[1:]}


class Training:
    """One call of `train` or `resume`. Any thread may read it, during the call or after.

    Attributes
    ----------
    attempt : Attempt
        The one that is under way, or in the end the one that is kept.
    rival : Attempt or None
        The best of the earlier ones.
    discarded : dict
        The cost of every attempt but `attempt`.
    start : array or None
        The first weights, for as long as another attempt may follow.
    data : callable
        Returns the data for plots, or None once large data has been freed.
    """

    def __init__(self, origin: Origin, log: Log, start: Array | None = None) -> None:
        self.origin, self.attempt, self.start = origin, Attempt(NO_REMEDY, log), start
        self.rival: Attempt | None = None
        self.discarded: dict[str, float] = dict.fromkeys(COSTS, 0)
        self.data: Callable[[], RunData | None] = lambda: None

    @classmethod
    def of(cls, task: Task) -> "Training":
        """Return a run that has yet to begin."""
        return cls(task.origin(), Log(task.trainer.method, task.start), task.start)

    @property
    def log(self) -> Log:
        return self.attempt.log

    @property
    def stop(self) -> str:
        """Why the run ended, or "" while it goes on."""
        return self.log.stop

    def network(self, attempt: Attempt | None = None) -> Network:
        """Return a new network with the best weights and the record so far."""
        remedy, log = attempt or self.attempt
        counts = Struct(**{name: self.discarded[name] for name in COUNTS})
        return self.origin.result(log.outcome(), remedy=str(remedy), discarded=counts)


_last: Training | None = None


def make_last(run: Training) -> None:
    """Make a run the last one."""
    global _last
    _last = run


def last_run() -> Training | None:
    """Return the run that began its epochs, or ended, most recently in this process."""
    return _last


def lasttrained() -> Network:
    """Return the best network of the latest training, even one that Ctrl-C or an error ended.

    Its record is ``net.tr``, whose ``stop`` is "User stop." after Ctrl-C. While the training goes on, the
    result is the best so far. The runs of `compare` do not count.

    Examples
    --------
    >>> from nntool import feedforwardnet, lasttrained, simplefit_dataset, train
    >>> def press_ctrl_c(state):
    ...     if state.epoch == 3:
    ...         raise KeyboardInterrupt
    >>> try:
    ...     net = train(feedforwardnet(5), *simplefit_dataset(), callback=press_ctrl_c)
    ... except KeyboardInterrupt:
    ...     net = lasttrained()
    >>> net.tr.stop, net.tr.num_epochs
    ('User stop.', 3)
    """
    if _last is None:
        raise RuntimeError("There is no trained network yet: this process has not run train or resume.")
    return _last.network()
