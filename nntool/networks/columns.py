"""The column names that a network keeps from the frames that it was fitted to."""

from collections.abc import Collection
from dataclasses import replace
from itertools import islice

import numpy as np

from nntool.data.labels import Data, Names, by_index, by_name, column_names, weights_beside
from nntool.networks.spec import Port, Spec


def names_of(ports: Collection[Port]) -> Names:
    """Return the names of the ports' stacked rows, if all of them have names."""
    each = [port.columns for port in ports]
    return sum(each, ()) if all(each) else ()


def matched(spec: Spec, x: Data, t: Data) -> tuple[Data, Data]:
    """Put inputs and targets in the network's order of columns."""
    return by_name(x, names_of(spec.inputs), "inputs"), by_name(t, names_of(spec.outputs.values()), "targets")


def matched_sets(spec: Spec, sets: list[tuple[Data, Data] | None]) -> list[tuple[Data, Data] | None]:
    """Put sets that are to be joined in one order of columns, and pair the rows of each."""
    x, t = sets[0] or (None, None)
    inputs = names_of(spec.inputs) or column_names(x)
    targets = names_of(spec.outputs.values()) or column_names(t)
    return [
        pair
        and (
            by_name(pair[0], inputs, "inputs"),
            by_index(by_name(pair[1], targets, "targets"), pair[0], "targets"),
        )
        for pair in sets
    ]


def matched_weights(spec: Spec, ew: Data, x: Data, t: Data) -> Data:
    """Put error weights in the order that the targets end up in."""
    names = names_of(spec.outputs.values())
    reordered = names and column_names(t) not in ((), names)
    if reordered and isinstance(ew, np.ndarray | list) and np.ndim(ew) == 2 and len(ew) > 1:
        raise ValueError(
            "The targets' columns are in another order than the network's, so plain error weights for "
            f"each are ambiguous. Pass both in the network's order: {list(names)}."
        )
    return weights_beside(ew, names, x, t)


def named(spec: Spec, x: Data, t: Data) -> Spec:
    """Give the ports the column names of their data, where it has any."""
    inputs, outputs = _named(spec.inputs, x), _named(spec.outputs.values(), t)
    if inputs is None and outputs is None:
        return spec
    return replace(
        spec,
        inputs=inputs or spec.inputs,
        outputs=dict(zip(spec.outputs, outputs, strict=True)) if outputs else spec.outputs,
    )


def _named(ports: Collection[Port], data: Data) -> tuple[Port, ...] | None:
    """Deal the names out by the ports' sizes, or return None if that changes nothing."""
    names = column_names(data)
    if not names or names == names_of(ports) or len(names) != sum(port.size for port in ports):
        return None
    rest = iter(names)
    return tuple(port._replace(columns=tuple(islice(rest, port.size))) for port in ports)
