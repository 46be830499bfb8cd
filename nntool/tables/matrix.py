"""A file's cells as one block of numbers."""

import numpy as np

from nntool.params import warn
from nntool.tables.cells import Cells, ReadOptions, area, extent
from nntool.tables.numerals import NUMBER, TEXT
from nntool.tables.outline import Outline


def numeric_rows(cells: Cells, options: ReadOptions, trim: bool = False) -> Cells:
    """Return the data with every column in its place, or `trim` outer rows and columns without a number."""
    outline, (down, across) = Outline(cells), area(options.Range)
    rows, empty = outline.is_data, outline.filled == 0
    if not outline.has_number.any() and (trim or outline.words.any()):
        return cells.part(slice(0), slice(0))
    if trim:
        kept = extent(outline.has_number & (rows | (not cells.delimiter)))
        rows[:], rows[kept] = False, True
    elif down.stop:  # a range's empty rows are gaps, so that two ranges stay aligned
        start = extent(~empty[: outline.first]).stop
        rows[start:] |= empty[start:]
    if cells.delimiter and not outline.is_column:
        rows &= ~empty | (cells.fields > 1)  # a blank line is no row
    outline.check_even(named=False)
    used = cells.kinds[extent(rows)].any(0) | cells.kinds[outline.headings].any(0) | bool(across.stop)
    block = cells.part(rows, extent(outline.numbers[rows].any(0)) if trim else slice(extent(used).stop))
    if (unclear := cells.kinds > NUMBER).any():
        for row, column in np.argwhere(unclear & outline.numeric & rows[:, None])[:1]:
            raise ValueError(cells.complaint(row, column))
    for note in outline.left_out(len(rows)):
        warn(note)
    for row in np.flatnonzero(rows & empty)[:1]:
        warn(f"{cells.place(row)} is empty, and is read as a row of NaN.")
    if (total := outline.total(options)) is not None:
        warn(f"{cells.cite(total)} looks like totals. It is kept, unless a Range ends above it.")
    elif (words := block.kinds == TEXT).any() and (words := words & (block.kinds == NUMBER).any(0)).any():
        warn(f"{block.complaint(*np.argwhere(words)[0])} Such cells, {words.sum()} in all, are read as NaN.")
    return block
