"""What is kept, and what the user is told, when Ctrl-C or an error ends a call of `train` or `resume`."""

from types import TracebackType
from typing import Self

import numpy as np

from nntool.networks.model import Network, state_of, wrap
from nntool.optim.method import USER_STOP
from nntool.params import Struct
from nntool.training.checkpoint import Saver
from nntool.training.last_run import Training, make_last
from nntool.training.log import Log
from nntool.training.task import Origin, trainer_of


class Recovery:
    """Leaves `run` to `lasttrained` however the block ends, unless an error comes before `accept`.

    Attributes
    ----------
    run : Run or None
        The run, as soon as there is one.
    """

    def __init__(self, net: Network, saver: Saver | None, run: Training | None) -> None:
        self._net, self._saver, self.run = net, saver, run
        self._accepted = False

    def accept(self) -> None:
        """Make the run the last one, now that nothing in its input can be refused."""
        assert self.run
        self._accepted = True
        make_last(self.run)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if isinstance(error, KeyboardInterrupt):
            self.run = self.run or _unstarted(self._net)
            self.run.log.stop = USER_STOP
            self.accept()
            _explain(error, self.run, self._saver)
        elif self.run and self._accepted:
            if kind and not self.run.stop:
                self.run.log.stop = f"Stopped by {kind.__name__}."
            make_last(self.run)  # again, in case another has begun since


def _unstarted(net: Network) -> Training:
    """Return a run that ended before it had read its data: the network as it was given."""
    trainer, nowhere = trainer_of(net), np.empty(0, np.intp)
    layout = Struct(rows=[0], steps=1, samples=0, cell=False)
    origin = Origin(wrap(state_of(net).copy()), trainer.name, (nowhere,) * 3, layout)
    return Training(origin, Log(trainer.method, np.empty(0)))


def _explain(interruption: KeyboardInterrupt, run: Training, saver: Saver | None) -> None:
    when = f"after epoch {run.log.epochs - 1}" if run.log.epochs else "before its first epoch"
    message = f"Training stopped {when}. The best network so far is at lasttrained()."
    if saver and saver.epoch is not None:
        message += f" To go on from epoch {saver.epoch}, call resume({str(saver.path)!r}, x, t)."
    if interruption.args:
        interruption.add_note(message)
    else:
        interruption.args = (message,)
