"""MATLAB's readers of spreadsheets and delimited text, and one that prepares a table for a network."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from nntool.data.arrays import as_flag, as_whole
from nntool.data.results import first_results, result_count
from nntool.extras import require
from nntool.objective import Array
from nntool.params import Struct, spelling, suggest, warn
from nntool.tables.cells import ReadOptions, Texts, area, extent, quoted
from nntool.tables.matrix import numeric_rows
from nntool.tables.numerals import AMBIGUOUS, EMPTY, NUMBER, TEXT, meaning
from nntool.tables.opening import FileName, read_cells
from nntool.tables.samples import Columns, encode
from nntool.tables.table import DataTable, read_table

if TYPE_CHECKING:
    from pandas import DataFrame

Option = str | int | None


def readmatrix(filename: FileName, **options: Option) -> Array:
    """Read the numbers of a text file or workbook, with each column in its place. Words and gaps are NaN.

    Parameters
    ----------
    filename, **options
        As for `readtable`, without ``ReadVariableNames``.

    Examples
    --------
    >>> import tempfile
    >>> from nntool import readmatrix, writematrix
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     writematrix([["day", "load"], ["2024-05-01", 1.5]], f"{folder}/runs.csv")
    ...     readmatrix(f"{folder}/runs.csv")
    array([[nan, 1.5]])
    """
    chosen = _checked(options, without="ReadVariableNames")
    return numeric_rows(read_cells(filename, chosen), chosen).values


def xlsread(
    filename: FileName,
    sheet: Option = None,
    xlRange: str | None = None,
    *,
    nargout: int = 1,
    **options: Option,
) -> Array | tuple[Array | Texts, ...]:
    """Read a worksheet's numbers, less the outer rows and columns that hold none.

    Parameters
    ----------
    filename, sheet, xlRange, **options
        As for `readmatrix`. A sheet with a colon is taken as the range.
    nargout : int
        The number of results, from ``num, txt, raw``. Numbers are "" in `txt`, and gaps NaN in `raw`.

    Examples
    --------
    >>> import tempfile
    >>> from nntool import xlsread, xlswrite
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     xlswrite(f"{folder}/runs.xlsx", [["oil", "load"], ["dry", 1.5], ["wet", 2.5]])
    ...     xlsread(f"{folder}/runs", "A1:B2")
    array([[1.5]])
    """
    count = result_count(nargout, 3)
    if xlRange is None and isinstance(sheet, str) and ":" in sheet:
        sheet, xlRange = None, sheet
    given = {"Sheet": None if sheet == "" else sheet, "Range": xlRange or None}
    chosen = _checked(given | options, without="ReadVariableNames")
    cells = read_cells(filename, chosen, verbatim=count > 1, worded=count > 1)
    results = [numeric_rows(cells, chosen, trim=True).values]
    if count > 1:
        txt = np.where(cells.kinds == NUMBER, "", cells.words[cells.codes])
        results += [_trimmed(txt), np.where(txt != "", txt, cells.values)]
    return first_results(count, *results)


def dlmread(filename: FileName, delimiter: str = "", R1: int | str | Sequence[int] = 0, C1: int = 0) -> Array:
    """Read delimited text that holds only numbers. As in MATLAB, empty and absent cells are 0.

    Parameters
    ----------
    filename, delimiter, R1, C1
        `R1` and `C1` are the first row and column, from 0. `R1` may also be ``[R1, C1, R2, C2]`` or "A1..B7".

    Examples
    --------
    >>> import tempfile
    >>> from nntool import dlmread, writematrix
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     writematrix([[1, 2], [None, 4]], f"{folder}/runs.txt", Delimiter="tab")
    ...     dlmread(f"{folder}/runs.txt", "tab", 1)
    array([[0., 4.]])
    """
    if isinstance(R1, str):
        rows, columns = area(R1)
    else:
        corners = [as_whole(n, "a row or column") for n in np.ravel(R1 if np.ndim(R1) else [R1, C1])]
        if len(corners) not in (2, 4):
            raise ValueError(f"Expected a range as [R1, C1, R2, C2], got {R1!r}.")
        rows, columns = (slice(corners[i], corners[i + 2] + 1 if corners[2:] else None) for i in (0, 1))
    cells = read_cells(filename, ReadOptions(NumHeaderLines=rows.start, Delimiter=delimiter or None), True)
    used = (cells.kinds.any(1) | (cells.fields > 1)) & (cells.lines <= (rows.stop or np.inf))
    cells = cells.part(used, slice(columns.start, columns.stop or extent(cells.kinds.any(0)).stop))
    for row, column in np.argwhere((cells.kinds >= TEXT) & (cells.kinds != NUMBER))[:1]:
        raise ValueError(f"{cells.complaint(row, column)} To pass over names, give R1, or use readmatrix.")
    return np.where(cells.kinds == EMPTY, 0.0, cells.values)


def csvread(filename: FileName, R1: int = 0, C1: int = 0, span: str | Sequence[int] | None = None) -> Array:
    """Read comma-separated numbers.

    Parameters
    ----------
    filename, R1, C1, span
        As for `dlmread`. `span` is a range, which overrules `R1` and `C1`.

    Examples
    --------
    >>> import tempfile
    >>> from nntool import csvread, writematrix
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     writematrix([["load", "wear"], [3, 4]], f"{folder}/runs.csv")
    ...     csvread(f"{folder}/runs.csv", 1, 0)
    array([[3., 4.]])
    """
    return dlmread(filename, ",", R1 if span is None else span, C1)


def importdata(filename: FileName, delimiterIn: str = "", headerlinesIn: int = 0) -> Array | Struct:
    """Read a file's numbers as a matrix or, if it has text too, as a struct of ``data`` and ``textdata``.

    Parameters
    ----------
    filename, delimiterIn, headerlinesIn
        A text file or workbook, its delimiter, and how many lines stand above the numbers.

    Examples
    --------
    >>> import tempfile
    >>> from nntool import importdata, writematrix
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     writematrix([["load", "wear"], [3, 4]], f"{folder}/runs.csv")
    ...     importdata(f"{folder}/runs.csv").colheaders
    ['load', 'wear']
    """
    cells = read_cells(filename, ReadOptions(Delimiter=delimiterIn or None), verbatim=True)
    skipped = min(as_whole(headerlinesIn, "headerlinesIn"), cells.lines[cells.kinds.any(1)][-1] - 1)
    block = numeric_rows(cells.part(cells.lines > skipped), ReadOptions())
    columns, inside = extent((block.kinds == NUMBER).any(0)), np.isin(cells.lines, block.lines)
    text = np.where(inside[:, None] & (cells.kinds != TEXT), "", cells.words[cells.codes])
    fields: dict[str, ArrayLike] = {"data": block.values[:, columns], "textdata": _trimmed(text)}
    names = _trimmed(text[: inside.argmax()])[-1:].ravel()
    if columns.start == 0 and np.count_nonzero(names) == columns.stop:
        fields["colheaders"] = names.tolist()
    elif columns.start == 1 and not names.size:
        fields["rowheaders"] = text[inside, 0].tolist()
    return Struct(**fields) if np.size(fields["textdata"]) else block.values


def readtable(filename: FileName, **options: Option) -> "DataFrame":
    """Read a text file or workbook as a DataFrame, with columns of floats or of text.

    Titles, empty rows and notes are left out. Columns without a name are called Var1, Var2 and so on.

    Parameters
    ----------
    filename : str or path
        The file. Its extension may be left out.
    **options
        ``Sheet``: a name, or a number from 1. ``Range``: such as "B2:F100", "B:F" or "2:100".
        ``NumHeaderLines``: how many lines to skip at the top. ``ReadVariableNames``: whether a line holds
        names. ``Delimiter``: a character, "tab" or "space". ``DecimalSeparator``: "." or ",".
        ``Encoding``: that of a text file, UTF-8 by default.

    Examples
    --------
    >>> import tempfile
    >>> from nntool import readtable, writematrix
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     writematrix([["oil", "load"], ["dry", 1.5]], f"{folder}/runs.csv")
    ...     readtable(f"{folder}/runs.csv").to_dict("list")
    {'oil': ['dry'], 'load': [1.5]}
    """
    table = _read(filename, options)
    worded = [column for column in range(len(table.names)) if table.first_flaw(column) is not None]
    if (table.body.kinds[:, worded] == NUMBER).any():  # as text, 007 is not 7
        table = read_table(filename, _checked(options), verbatim=True)
    columns = {name: _series(table, column) for column, name in enumerate(table.names)}
    return require("pandas", "files").DataFrame(columns)


def readsamples(filename: FileName, *groups: Columns, **options: Option) -> Array | tuple[Array, ...]:
    """Read named columns of a file as matrices for a network, with samples in columns: one matrix a group.

    Parameters
    ----------
    filename, **options
        As for `readtable`.
    *groups : dict
        For each column by name, None to take its numbers, or a list of its labels, which gives one row of
        0 and 1 for each. A gap gives NaN, unless "" is among the labels.

    Examples
    --------
    >>> import tempfile
    >>> from nntool import readsamples, writematrix
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     writematrix([["oil", "wear"], ["dry", 20], ["wet", 11]], f"{folder}/runs.csv")
    ...     x, t = readsamples(f"{folder}/runs.csv", {"oil": ["dry", "wet"]}, {"wear": None})
    >>> x.tolist(), t.tolist()
    ([[1.0, 0.0], [0.0, 1.0]], [[20.0, 11.0]])
    """
    if not groups or not all(isinstance(group, dict) and group for group in groups):
        raise TypeError('Expected dicts of columns after the file, as {"load": None, "oil": ["dry", "wet"]}.')
    labels = (label for group in groups for known in group.values() for label in known or ())
    table = _read(filename, options, verbatim=any(meaning(label)[0] not in (TEXT, EMPTY) for label in labels))
    return first_results(len(groups), *(encode(table, group) for group in groups))


def _checked(options: Mapping[str, Option], without: str = "") -> ReadOptions:
    known, checked = [name for name in ReadOptions.__annotations__ if name != without], {}
    for name, value in options.items():
        if not (key := spelling(name, known)):
            raise TypeError(f"There is no option {name!r}. {suggest(name, known)}")
        checked[key] = as_flag(value, key) if key == "ReadVariableNames" and value is not None else value
    return ReadOptions(**checked)  # type: ignore[arg-type]


def _read(filename: FileName, options: Mapping[str, Option], verbatim: bool = False) -> DataTable:
    table = read_table(filename, _checked(options), verbatim)
    for note in table.notes:
        warn(note)
    return table


def _series(table: DataTable, column: int) -> Array | Texts:
    if table.is_numeric(column):
        if (row := table.first_flaw(column)) is None:
            return table.body.values[:, column]
        complaint = table.body.complaint(row, column)
        if table.body.kinds[row, column] == AMBIGUOUS:
            raise ValueError(complaint)
        warn(f"{complaint} Until then, {quoted(table.names[column])} is read as text.")
    labels = table.labels(column)
    return np.where(labels == "", np.nan, labels)


def _trimmed(text: Texts) -> Texts:
    return text[extent((text != "").any(1)), extent((text != "").any(0))]
