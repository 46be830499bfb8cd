"""Columns as a network's samples: a row for each column of numbers, and a row of 0 and 1 for each label."""

from collections.abc import Collection, Mapping

import numpy as np
from numpy.typing import NDArray

from nntool.extras import require
from nntool.objective import Array
from nntool.tables.cells import Texts, quoted
from nntool.tables.numerals import PLACEHOLDER, meaning
from nntool.tables.table import IF_UNNAMED, DataTable, find, listing

# For each column by name, its labels, or None if it holds numbers.
Columns = Mapping[str, list[str] | None]
Places = NDArray[np.intp]


def encode(table: DataTable, columns: Columns, allow_unseen: bool = False) -> Array:
    """Return the named columns with samples in columns. A gap, or an allowed unseen label, gives NaN."""
    places = locate(table, list(columns))
    blocks = [
        table.numbers(place) if labels is None else _one_hot(table, place, list(labels), allow_unseen)
        for place, labels in zip(places, columns.values(), strict=True)
    ]
    return np.vstack(blocks)


def locate(table: DataTable, names: list[str]) -> list[int]:
    """Return the positions of named columns, or say which are absent."""
    places = {name: find(name, table.names) for name in names}
    # With both T and t wanted, a file's T cannot stand in for its missing t.
    taken = {place for name, place in places.items() if name in table.names}
    found = {
        name: at for name, at in places.items() if at is not None and (name in table.names or at not in taken)
    }
    if absent := [name for name in names if name not in found]:
        have = f"Its columns are {listing(table.names)}."
        if not table.has_header:
            have = (
                f"No line of names was found, so its columns are Var1 to Var{len(table.names)}. "
                "Add one, or pass ReadVariableNames=True (--header) if the first line is one."
            )
        elif absent[0].startswith("Var"):
            have += f" {IF_UNNAMED}"
        raise ValueError(f"{table.body.source} has no column {listing(absent)}. {have}")
    return [found[name] for name in names]


def distinct_labels(
    table: DataTable, column: int, known: Collection[str] = ()
) -> tuple[Places, Texts, Places]:
    """Return each row's code, and for each code its label and the row where that first occurs."""
    codes, labels = require("pandas", "files").factorize(table.labels(column, known))
    return codes, labels, np.unique(codes, return_index=True)[1]


def _one_hot(table: DataTable, column: int, labels: list[str], allow_unseen: bool) -> Array:
    codes, texts, first_rows = distinct_labels(table, column, labels)
    values = np.array([meaning(label)[1] for label in labels])
    patterns = np.full((len(labels), len(texts)), np.nan)
    for code, (text, row) in enumerate(zip(texts, first_rows, strict=True)):
        place = find(text, labels)
        [equal] = np.nonzero(values == table.body.values[row, column])
        if place is None and len(equal) == 1:  # 2.0 is the label 2
            place = equal[0]
        is_gap = not text or (table.body.kinds[row, column] == PLACEHOLDER and not np.isnan(values).any())
        if place is not None:
            patterns[:, code] = np.arange(len(labels)) == place
        elif not (is_gap or allow_unseen):
            raise ValueError(
                f"{table.body.place(row)}: {quoted(text)} is not among the labels of "
                f"{quoted(table.names[column])}, which are {listing(labels)}. Correct it, or fit again with "
                "rows that have it. In nntool predict, --allow-unseen leaves such rows without a prediction."
            )
    return patterns[:, codes]
