"""The two calling conventions that newff and its relatives share: ranges first, and data first."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from nntool.data.arrays import as_array
from nntool.data.sequences import Cell, as_signals
from nntool.families.static import assemble, chain
from nntool.functions.transfer import TRANSFERS
from nntool.networks import edits, ports
from nntool.networks.checks import RANGES, SIZES, is_empty, refuse_set
from nntool.networks.columns import named
from nntool.networks.configuration import fit_ports
from nntool.networks.initialization import initialize
from nntool.networks.model import DIVISION, MEASURE, Network, state_of
from nntool.networks.properties.parts import LEARNING_RULE, TRANSFER
from nntool.networks.properties.terminals import PROCESS_NAMES
from nntool.networks.signals import read_pair
from nntool.networks.spec import Spec, Step
from nntool.params import suggest

Arguments = dict[str, Any]

_FUNCTIONS = ("TF", "BTF", "BLF", "PF")
_DATA_FUNCTIONS = ("IPF", "OPF", "DDF")
_INPUT_PROCESSING = ("fixunknowns", "removeconstantrows", "mapminmax")


def read_arguments(
    function: str, structure: tuple[str, ...], p: Any, args: tuple[Any, ...], keywords: Arguments
) -> Arguments:
    """Name the arguments after P. `structure` lists those before TF. Only a data-first call has "T"."""
    for value in *args, *keywords.values():
        refuse_set(value, f"{function}'s arguments")
    if (
        "T" in keywords
        or keywords.keys() & _DATA_FUNCTIONS
        or not _ranges_first(p, args, len(structure), keywords)
    ):
        names = ("T", *structure, *_FUNCTIONS, *_DATA_FUNCTIONS)
    else:
        names = (*structure, *_FUNCTIONS)
    arguments = name_arguments(function, ("P" if "T" in names else "PR",), names, args, keywords)
    if names[0] == "T" and "T" not in arguments:
        raise TypeError(
            f"Expected {function}(P, T, ...) with data, or {function}(PR, ...) with ranges and sizes."
        )
    return arguments


def name_arguments(
    function: str, first: tuple[str, ...], names: tuple[str, ...], args: tuple[Any, ...], keywords: Arguments
) -> Arguments:
    """Give `names` to the arguments that follow the `first` ones, as Python would."""
    call = f"{function}({', '.join((*first, *names))})"
    if len(args) > len(names):
        raise TypeError(f"Expected at most {call}, got {len(args) + len(first)} arguments.")
    arguments = dict(zip(names, args, strict=False))
    for name in keywords:
        if name in arguments:
            raise TypeError(f"{call} got {name} both by position and by name.")
        if name not in names:
            raise TypeError(f"{call} has no argument {name!r}. {suggest(name, names)}")
    return arguments | keywords


def build(
    p: Any,
    arguments: Arguments,
    connect: Callable[[Spec], Spec] = lambda spec: spec,
    trainer: str = "trainlm",
    **choices: Any,
) -> Network:
    """Return a configured network. `connect` turns a plain chain of layers into the wanted structure."""
    has_data = "T" in arguments
    sizes = SIZES.check("S, the layer sizes,", arguments.get("S"))
    if not (has_data or sizes):
        raise ValueError("Expected the size of every layer, the output layer included, after the ranges.")
    spec = connect(chain(sizes) if has_data else chain(sizes[:-1], "tansig"))
    spec = _with_functions(spec, arguments)
    net = assemble(
        spec,
        "Custom Neural Network",
        _given(arguments, "BTF", trainer),
        performFcn=MEASURE.check("PF", _given(arguments, "PF", "mse")),
        divideFcn=DIVISION.check("DDF", arguments.get("DDF", "dividerand" if has_data else "")),
        **choices,
    )
    state = state_of(net)
    state.restructure(_from_data(spec, p, arguments["T"]) if has_data else _from_ranges(spec, p, sizes[-1]))
    initialize(state)
    return net


def _ranges_first(p: Any, args: tuple[Any, ...], count: int, keywords: Arguments) -> bool:
    """Tell the conventions apart by the place that holds TF in one, and sizes or delays in the other."""
    if len(args) > count and not is_empty(args[count]):
        return _is_names(args[count])
    after = args[count + 1] if len(args) > count + 1 else None
    if _is_names(after) and (not isinstance(after, str) or after in TRANSFERS) and not callable(after):
        return False
    if args and "S" in keywords and count == 1:
        return False
    # With nothing else to go by, the arguments must look like ranges and a short list of whole numbers.
    bounds, _ = as_signals(p, "P")
    ordered = all(part.shape[1:] == (1, 2) and (part[..., 0] <= part[..., 1]).all() for part in bounds)
    if not (args and ordered) or isinstance(args[0], Cell):
        return ordered and not args and "S" in keywords
    second = as_array(args[0], "the second argument")
    return bool(
        (second.ndim < 2 or len(second) == 1) and (second % 1 == 0).all() and (second >= (count == 1)).all()
    )


def _is_names(value: Any) -> bool:
    items = value if isinstance(value, list | tuple | set) or getattr(value, "ndim", 0) == 1 else [value]
    return any(isinstance(item, str) or callable(item) for item in items)


def _given(arguments: Arguments, name: str, default: Any) -> Any:
    return default if is_empty(arguments.get(name)) else arguments[name]


def transfer_names(arguments: Arguments) -> list[Any]:
    """Return TF as a list, with an entry for as many layers as it names."""
    transfers = _given(arguments, "TF", [])
    return [transfers] if isinstance(transfers, str) or not np.iterable(transfers) else list(transfers)


def _with_functions(spec: Spec, arguments: Arguments) -> Spec:
    transfers = transfer_names(arguments)
    if len(transfers) > len(spec.layers):
        raise ValueError(
            f"Expected at most {len(spec.layers)} transfer functions, one per layer, got {len(transfers)}."
        )
    layers = list(spec.layers)
    for index, name in enumerate(transfers):
        if not is_empty(name):
            layers[index] = layers[index]._replace(transfer_fcn=TRANSFER.check("each of TF", name))
    rule = LEARNING_RULE.check("BLF", _given(arguments, "BLF", "learngdm"))

    def steps(name: str, default: tuple[str, ...]) -> tuple[Step, ...]:
        return tuple(
            map(Step, PROCESS_NAMES.check(name, arguments.get(name, default if "T" in arguments else ())))
        )

    on_inputs, on_outputs = steps("IPF", _INPUT_PROCESSING), steps("OPF", _INPUT_PROCESSING[1:])
    return Spec(
        tuple(
            port._replace(steps=on_inputs if port.feedback_output is None else on_outputs)
            for port in spec.inputs
        ),
        tuple(layers),
        {index: port._replace(steps=on_outputs) for index, port in spec.outputs.items()},
        {key: weight._replace(learn_fcn=rule) for key, weight in spec.weights.items()},
    )


def _from_data(spec: Spec, p: Any, t: Any) -> Spec:
    inputs, targets = read_pair(p, t, [0], [0])
    if len(spec.inputs) > 1:  # the second is the fed-back output
        inputs = inputs._replace(arrays=inputs.arrays + targets.arrays)
    return named(fit_ports(spec, inputs, targets, range(len(spec.inputs)), spec.outputs), p, t)


def _from_ranges(spec: Spec, p: Any, output_size: int) -> Spec:
    last = len(spec.layers) - 1
    spec = edits.with_output(spec, last, ports.resized(spec.outputs[last], output_size))
    entries = [part[:, step] for part in as_signals(p, "PR")[0] for step in range(part.shape[1])]
    given = [RANGES.check("PR, the input ranges,", entry) for entry in entries]
    if not 1 <= len(given) <= len(spec.inputs):
        raise ValueError(f"Expected the ranges of {len(spec.inputs)} input signals, got {len(given)}.")
    inputs = [ports.resized(port, output_size) for port in spec.inputs]
    inputs[: len(given)] = (
        ports.with_range(port, bounds, -1.0) for port, bounds in zip(inputs, given, strict=False)
    )
    return replace(spec, inputs=tuple(inputs))
