"""`train` and `resume`: a network and its data in, a trained network out."""

from collections.abc import Callable
from typing import Any

from nntool.files.atomic import PathLike
from nntool.networks.model import Network
from nntool.params import Struct, warn
from nntool.training.checkpoint import DELAY, Checkpoint, Saver
from nntool.training.request import Data, Request, check_resources
from nntool.training.stages import carry_out
from nntool.training.validation_structs import taking_validation_structs


@taking_validation_structs
def train(
    net: Network,
    x: Any,
    t: Any = None,
    xi: Any = None,
    ai: Any = None,
    ew: Any = None,
    *,
    callback: Callable[[Struct], Any] | None = None,
    nargout: int = 1,
    useParallel: Any = "no",
    useGPU: str = "no",
    showResources: str = "no",
    reduction: int = 1,
    CheckpointFile: PathLike | None = None,
    CheckpointDelay: float = DELAY,
) -> Any:
    """Train a network with its ``trainFcn``, and return a copy that has the best epoch's weights.

    A network that is not yet configured is first fitted to the data and initialised. Any other goes on from
    its current weights. The result holds the record as ``net.tr``, and also unpacks as ``net, tr``.
    After Ctrl-C or an error, `lasttrained` gives the best network so far.

    Parameters
    ----------
    net : Network
        It is left unchanged.
    x, t : matrix or sequence
        Inputs and targets, with samples in columns. NaN targets are ignored, and samples with NaN inputs are
        left out with a warning. The unsupervised trainers take no targets.
    xi, ai : sequence, optional
        The initial states of the input and layer delays, as `preparets` returns them. The default is zeros.
    ew : matrix or sequence, optional
        Error weights, which broadcast to the targets. Older scripts put a validation and a test set here, as
        `dividevec` gives them: ``train(net, P, T, None, None, VV, TV)``. They replace the usual division.
    callback : callable, optional
        Called at every epoch with a struct of that epoch's entries in the record, its ``weights`` and its
        ``net``. Returning True ends the run.
    nargout : int
        The number of results, from ``net, tr, y, e, xf, af``.
    useParallel : "yes", "no" or a distributed.Client
        A client shares the samples or sequences between its workers, and then `x` and `t` may be Dask arrays
        that are never gathered. Otherwise a large job is spread over this machine's cores.
    useGPU : "yes" or "no"
        Training runs on the CPU, so "yes" gives a warning and "only" an error.
    showResources : "yes" or "no"
        Whether to print where training runs.
    reduction : int
        Accepted, and not needed: data is always worked through in small tiles.
    CheckpointFile : str or Path, optional
        Where to save the run, so that `resume` can go on with it and `load` gives its best network so far.
        ``.npz`` is added if it has no extension.
    CheckpointDelay : float
        The least number of seconds between two checkpoints. The first and last epochs are always saved.

    Examples
    --------
    >>> from nntool import bodyfat_dataset, feedforwardnet, rng, train
    >>> rng("default")
    >>> net, tr = train(feedforwardnet(10), *bodyfat_dataset())
    >>> tr.stop, tr.best_epoch, round(tr.best_vperf, 4)
    ('Validation stop.', 9, 26.6393)
    """
    client = check_resources(useParallel, useGPU, showResources, reduction)
    saver = None if CheckpointFile in (None, "") else Saver(CheckpointFile, CheckpointDelay)
    if saver is None and CheckpointDelay != DELAY:
        warn("CheckpointDelay has no effect without a CheckpointFile.")
    return carry_out(Request(net, Data(x, t, xi, ai, ew), client, callback, nargout, saver))


def resume(
    path: PathLike,
    x: Any,
    t: Any = None,
    xi: Any = None,
    ai: Any = None,
    ew: Any = None,
    *,
    callback: Callable[[Struct], Any] | None = None,
    nargout: int = 1,
    useParallel: Any = "no",
    CheckpointFile: PathLike | None = None,
    CheckpointDelay: float | None = None,
    trainFcn: Callable[..., Any] | None = None,
    searchFcn: Callable[..., Any] | None = None,
) -> Any:
    """Go on with a training from its checkpoint, and return what the unbroken `train` would have returned.

    The weights and the record, but for its times, are the same bit for bit. The random stream is set to where
    the run had it.

    Parameters
    ----------
    path : str or Path
        The ``CheckpointFile`` of `train`.
    x, t, xi, ai, ew
        The data that `train` was given. Any other is refused.
    callback, nargout, useParallel
        As for `train`.
    CheckpointFile, CheckpointDelay : optional
        Where and how often to save from now on. The defaults are `path` and the run's own delay.
    trainFcn, searchFcn : callable, optional
        Your own functions, if the run used them. A file holds only their names.

    Examples
    --------
    >>> import tempfile
    >>> from nntool import bodyfat_dataset, feedforwardnet, resume, rng, train
    >>> rng("default")
    >>> x, t = bodyfat_dataset()
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = f"{folder}/run"
    ...     _ = train(feedforwardnet(10), x, t, CheckpointFile=path, callback=lambda state: state.epoch == 4)
    ...     net, tr = resume(path, x, t)
    >>> tr.stop, tr.best_epoch, round(tr.best_vperf, 4)
    ('Validation stop.', 9, 26.6393)
    """
    client = check_resources(useParallel, "no", "no", 1)
    saved = Checkpoint(path, {"trainFcn": trainFcn, "searchFcn": searchFcn})
    saver = Saver(CheckpointFile or path, saved.delay if CheckpointDelay is None else CheckpointDelay, saved)
    return carry_out(Request(saved.net, Data(x, t, xi, ai, ew), client, callback, nargout, saver, saved))
