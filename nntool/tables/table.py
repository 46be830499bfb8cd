"""A file's cells as named columns, each of numbers or of labels."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from nntool.objective import Array
from nntool.tables.cells import Cells, Mask, ReadOptions, Texts, extent, quoted
from nntool.tables.numerals import MISSING, NUMBER, TEXT
from nntool.tables.opening import FileName, read_cells
from nntool.tables.outline import Outline

IF_UNNAMED = "If its first line is data, pass ReadVariableNames=False (--no-header)."
_LISTED = 12
_CITED = 5


@dataclass(frozen=True)
class DataTable:
    """The data rows of a file, the names of their columns, and notes on the lines that were left out."""

    body: Cells
    names: list[str]
    has_header: bool
    notes: list[str]

    def __len__(self) -> int:
        return len(self.body.lines)

    def count(self, rows: Mask | np.bool_) -> str:
        """Say how many rows a mask marks, and where the first ones are."""
        lines = self.body.lines[rows]
        plural, more = "s" * (len(lines) > 1), ", ..." * (len(lines) > _CITED)
        return f"{len(lines)} row{plural} (line{plural} {', '.join(map(str, lines[:_CITED]))}{more})"

    def is_numeric(self, column: int) -> bool:
        """Whether a column has at least as many numbers as words."""
        kinds = self.body.kinds[:, column]
        return bool(np.count_nonzero(kinds >= NUMBER) >= np.count_nonzero(kinds == TEXT))

    def first_flaw(self, column: int) -> int | None:
        """Return the first row whose cell is neither a number nor a gap."""
        kinds = self.body.kinds[:, column]
        flawed = (kinds >= TEXT) & (kinds != NUMBER)
        return int(flawed.argmax()) if flawed.any() else None

    def numbers(self, column: int) -> Array:
        """Return a column's finite numbers, with NaN for gaps. Anything else is refused."""
        values, name = self.body.values[:, column], quoted(self.names[column])
        if (row := self.first_flaw(column)) is not None:
            raise ValueError(f"{self.body.complaint(row, column)} The column is {name}.")
        for row in np.flatnonzero(np.isinf(values))[:1]:
            raise ValueError(f"{self.body.place(row)}: {name} is infinite. Correct it, or empty the cell.")
        return values

    def labels(self, column: int, known: Collection[str] = ()) -> Texts:
        """Return a column's texts, with "" for gaps. A known label, such as NA for a region, is no gap."""
        texts, gaps = self.body.text(columns=column), self.body.kinds[:, column] <= MISSING
        gaps[gaps] = [text not in known for text in texts[gaps]]
        return np.where(gaps, "", texts)


def read_table(filename: FileName, options: ReadOptions, verbatim: bool = False) -> DataTable:
    """Read a file as a table. What cannot be told apart is refused, with the line and the remedy."""
    cells = read_cells(filename, options, verbatim, worded=True)
    outline = Outline(cells)
    header, titles = outline.header(options) or (-1, np.full(cells.kinds.shape[1], ""))
    outline.is_data[: header + 1] = False
    outline.check_even(named=header < 0 and options.ReadVariableNames is None)
    columns = extent(cells.kinds[extent(outline.is_data)].any(0) | (titles != ""))
    rows = outline.is_data & ((outline.filled > 0) | outline.is_column)
    if not rows.any():
        raise ValueError(f"{cells.source} holds no data below its column names. {IF_UNNAMED}")
    first = int(rows.argmax()) if header < 0 else header
    if (total := outline.total(options)) is not None:
        raise ValueError(
            f"{cells.cite(total)} looks like totals, not a sample. Delete such rows, or say which lines to "
            f'read, as in Range="{cells.lines[first]}:{cells.lines[total] - 1}" (--range). '
            f'If it is a sample, Range="{cells.lines[first]}:{cells.lines[rows][-1]}" reads them all.'
        )
    names = unique_names(titles[columns])
    return DataTable(cells.part(rows, columns), names, header >= 0, outline.left_out(first))


def unique_names(titles: Iterable[str]) -> list[str]:
    """Name columns as MATLAB does: Var3 where there is no name, and x_1 for a second x."""
    names: dict[str, None] = {}
    for number, title in enumerate(titles, 1):
        name = stem = " ".join(title.split()) or f"Var{number}"
        repeats = 0
        while name in names:
            repeats += 1
            name = f"{stem}_{repeats}"
        names[name] = None
    return list(names)


def loosely(text: str) -> str:
    """Return what is left of a name or label without its letter case, spacing and final full stop."""
    return re.sub(r"\s+", " ", unicodedata.normalize("NFKC", text)).casefold().strip().removesuffix(".")


def find(text: str, choices: list[str]) -> int | None:
    """Return the position of a name or label, or else of the only one that it loosely matches."""
    if text in choices:
        return choices.index(text)
    key = loosely(text)
    alike = [i for i, choice in enumerate(choices) if loosely(choice) == key]
    return alike[0] if len(alike) == 1 else None


def listing(texts: list[str]) -> str:
    """List names or labels in a message."""
    more = f" and {len(texts) - _LISTED} more" if len(texts) > _LISTED else ""
    return ", ".join(map(quoted, texts[:_LISTED])) + more
