"""The labels of DataFrames and Series: columns are matched by name, and rows by index.

Other data has no labels, and every function here hands it back as it is.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeAlias

from nntool.data.arrays import is_lazy

Names = tuple[str, ...]
Data: TypeAlias = Any  # whatever a user passed; pandas is optional, so its types cannot be named

_SHOWN = 8


def column_names(data: Data) -> Names:
    """Return a frame's column names as text. The default labels, 0 to n - 1, are positions and not names."""
    if not hasattr(type(data), "columns") or is_lazy(data):
        return ()
    labels = list(data.columns)
    if not (_has_index(data) or all(isinstance(label, str) for label in labels)):
        return ()
    return () if labels == list(range(len(labels))) else tuple(map(str, labels))


def by_name(data: Data, names: Names, what: str) -> Data:
    """Return a frame with its columns in the order of `names`, and refuse one that has other columns."""
    given = column_names(data) if names else ()
    if not given or given == names:
        return data
    labels = list(data.columns)
    return data[[labels[place] for place in _places(given, names, what)]]


def by_shared_name(data: Data, names: Names, what: str) -> Data:
    """Do as `by_name` for outputs or error weights, whose columns may have names all of their own."""
    return data if set(names).isdisjoint(column_names(data)) else by_name(data, names, what)


def sample_by_name(data: Data, names: Names, what: str) -> Data:
    """Do as `by_name`, and also for one row of a frame: a Series whose index holds the names."""
    if len(names) < 2 or not _has_index(data) or data.ndim != 1:
        return by_name(data, names, what)
    return by_name(data.to_frame().T, names, what)


def by_index(data: Data, leader: Data, what: str) -> Data:
    """Return `data` with its rows in the order of the leader's, if both have an index.

    Unequal lengths are left to the checks of shape, which know the likelier causes.
    """
    if not (_has_index(data) and _has_index(leader)):
        return data
    given, wanted = data.index, leader.index
    if len(given) != len(wanted) or given.equals(wanted):
        return data
    if not (given.is_unique and wanted.is_unique):
        fault = "they differ, and a label is repeated"
    elif ((places := given.get_indexer(wanted)) < 0).any():
        fault = f"the {what} lack {_listed(wanted[places < 0].tolist())}"
    else:
        return data.iloc[places]
    raise ValueError(
        f"The rows of the {what} are paired with the other data's by index, but {fault}. "
        "If the rows are in the same order already, call reset_index(drop=True) on both."
    )


def outputs_beside(y: Data, t: Data) -> Data:
    """Return outputs with their columns and rows in the targets' order."""
    return by_index(by_shared_name(y, column_names(t), "outputs"), t, "outputs")


def weights_beside(ew: Data, names: Names, *leaders: Data) -> Data:
    """Return error weights in the order of the targets' `names`, and of the first leader with an index."""
    leader = next(filter(_has_index, leaders), None)
    return by_index(by_shared_name(ew, names, "error weights"), leader, "error weights")


def _has_index(data: Data) -> bool:
    return hasattr(type(data), "iloc") and not is_lazy(data)


def _places(given: Names, names: Names, what: str) -> list[int]:
    have, need = Counter(given), Counter(names)
    faults = {"Missing": need - have, "Extra": have - need}
    if have == need:
        faults = {"Repeated, and in another order": have - Counter(set(given))}
    if any(faults.values()):
        found = " ".join(f"{kind}: {_listed(list(which))}." for kind, which in faults.items() if which)
        raise ValueError(
            f"Expected {what} with the columns {_listed(names)}. {found} "
            "Select or rename the columns or, to go by position, pass frame.to_numpy().T."
        )
    places = {name: place for place, name in enumerate(given)}
    return [places[name] for name in names]


def _listed(labels: Sequence[object]) -> str:
    more = f" and {len(labels) - _SHOWN} more" if len(labels) > _SHOWN else ""
    return ", ".join(map(repr, labels[:_SHOWN])) + more
