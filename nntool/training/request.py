"""The arguments of `train` and `resume`, with the checks that need no look at the data."""

from collections.abc import Callable
from typing import Any, NamedTuple

from nntool.data.arrays import as_whole, is_lazy
from nntool.data.results import result_count
from nntool.kernels.pool import THREADS
from nntool.networks.model import Network
from nntool.networks.options import check_gpu
from nntool.params import YES_OR_NO, Struct
from nntool.training.checkpoint import Checkpoint, Saver
from nntool.training.cluster.client import is_client, seats

_WHERE = YES_OR_NO._replace(description='"yes", "no" or a distributed.Client')


class Data(NamedTuple):
    """The data, as it was given."""

    x: Any
    t: Any
    xi: Any
    ai: Any
    ew: Any


class Request(NamedTuple):
    """One call. `client` is None for this machine, and `resumed` is None for `train`."""

    net: Network
    data: Data
    client: Any
    callback: Callable[[Struct], Any] | None
    nargout: int
    saver: Saver | None
    resumed: Checkpoint | None = None


def check_request(request: Request) -> int:
    """Refuse arguments of the wrong kind, and return the number of results."""
    (x, t, xi, ai, ew), callback = request.data, request.callback
    if isinstance(xi, str) or isinstance(ai, str) or isinstance(ew, str):
        raise TypeError(
            'Expected delay states or error weights, got text. Options are keywords: useGPU="no".'
        )
    if callback is not None and not callable(callback):
        raise TypeError(f"Expected a function of one argument for callback, got {type(callback).__name__}.")
    count = result_count(request.nargout, 6)
    if count > 2 and request.client is not None and (is_lazy(x) or is_lazy(t)):
        raise ValueError(
            "With Dask arrays, train returns net and tr alone. For the outputs, call sim(net, x)."
        )
    return count


def check_resources(useParallel: Any, useGPU: Any, showResources: Any, reduction: Any) -> Any:
    """Refuse a place to compute that cannot be honoured, and report where training runs if asked to.

    Return the Dask client, or None for this machine.
    """
    client = useParallel if is_client(useParallel) else None
    if client is None:
        _WHERE.check("useParallel", useParallel)
    as_whole(reduction, "reduction", minimum=1)
    check_gpu(useGPU)
    if YES_OR_NO.check("showResources", showResources):
        print(f"Computing Resources:\nNumba on {_place(client)}")
    return client


def _place(client: Any) -> str:
    if client is None:
        return f"this machine's CPU, with up to {THREADS} threads"
    addresses = seats(client)
    return f"a Dask cluster of {len(set(addresses))} workers, with {len(addresses)} threads in all"
