"""The oldest way to validate, ``train(net, P, T, [], [], VV, TV)``, whose sets `dividevec` makes."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import numpy as np

from nntool.data.arithmetic import gsubtract
from nntool.data.parts import catsamples, numsamples
from nntool.data.results import first_results, result_count
from nntool.networks.checks import is_empty
from nntool.networks.columns import matched_sets, named
from nntool.networks.evaluation import sim
from nntool.networks.model import Network, state_of, wrap
from nntool.params import Struct

Arguments = ParamSpec("Arguments")

_CURRENT = 6  # net, x, t, xi, ai, ew


def taking_validation_structs(train: Callable[Arguments, Any]) -> Callable[Arguments, Any]:
    """Let `train` take a validation and a test set after the delay states."""

    @wraps(train)
    def either_form(*args: Any, **options: Any) -> Any:
        if len(args) < _CURRENT:
            return train(*args, **options)
        if any(isinstance(value, str) for value in args[_CURRENT:]):
            raise TypeError('Expected at most six arguments by position. Options are keywords: useGPU="no".')
        if len(args) == _CURRENT + 1 or (len(args) == _CURRENT and _is_set(args[-1])):
            return _train_beside(train, *args, **options)
        return train(*args, **options)

    return either_form


def _train_beside(
    train: Callable[..., Any], net: Network, x: Any, t: Any, xi: Any, ai: Any, VV: Any, TV: Any = None,
    /, *, nargout: int = 1, **options: Any,
) -> Any:  # fmt: skip
    """Join the sets, and divide them again by position. The network keeps its own division."""
    count = result_count(nargout, 6)
    if not (is_empty(xi) and is_empty(ai)) or options.get("CheckpointFile") or options.get("ew") is not None:
        raise ValueError(
            "Validation and test structs go with no delay states, error weights or checkpoints. "
            'Join the data with catsamples and set net.divideFcn = "divideind" instead.'
        )
    sets = matched_sets(state_of(net).spec, [(x, t), _read_set(VV, "VV"), _read_set(TV, "TV")])
    sizes = [numsamples(pair[0]) if pair else 0 for pair in sets]
    if sizes != (targets := [numsamples(pair[1]) if pair else 0 for pair in sets]):
        raise ValueError(
            f"Expected a target for each input, got sets of {sizes} inputs and {targets} targets."
        )
    joined = (catsamples(*parts) for parts in zip(*filter(None, sets), strict=True))
    positions = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:2])

    divided = wrap(state_of(net).copy())
    divided.divideFcn, divided.divideMode = "divideind", "sample"
    divided.divideParam = dict(zip(("trainInd", "valInd", "testInd"), positions, strict=True))
    trained = train(divided, *joined, **options)
    x, t = sets[0] or (x, t)
    state_of(trained).restructure(named(state_of(trained).spec, x, t))
    trained.divideFcn, trained.divideMode = net.divideFcn, net.divideMode
    trained.divideParam = net.divideParam
    if count <= 2:
        return first_results(count, trained, trained.tr)
    y, xf, af = sim(trained, x, nargout=3)
    return first_results(count, trained, trained.tr, y, gsubtract(t, y), xf, af)


def _is_set(value: Any) -> bool:
    return (isinstance(value, dict | Struct) and len(value) > 0) or hasattr(value, "P")


def _read_set(value: Any, name: str) -> tuple[Any, Any] | None:
    """Return a set's inputs and targets, or None if it has no samples."""
    if is_empty(value):
        return None
    fields = Struct(**(value if isinstance(value, dict) else vars(value) if _is_set(value) else {}))
    if (
        "P" not in fields
        or "T" not in fields
        or not all(is_empty(fields[f]) for f in ("Pi", "Ai") if f in fields)
    ):
        raise TypeError(
            f'Expected {name} as dividevec gives it, or as {{"P": inputs, "T": targets}}, '
            f"got {list(fields) or type(value).__name__}."
        )
    return None if is_empty(fields.P) else (fields.P, fields.T)
