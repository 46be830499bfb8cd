"""`save` and `load`, and the calls that save one matrix as a table."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nntool.files.atomic import PathLike, write_whole
from nntool.files.container import CHECKPOINT, WORKSPACE, open_container, write_container
from nntool.files.mat.reader import read_mat
from nntool.files.mat.writer import write_mat
from nntool.params import one_of, suggest, warn
from nntool.tables.delimited import as_delimiter
from nntool.tables.opening import WORKBOOKS
from nntool.tables.readers import readmatrix
from nntool.tables.writing import sheet_bytes, text_bytes

_LISTED = 12


def save(path: PathLike, /, *unnamed: Any, **variables: Any) -> None:
    """Write variables to a file. If that fails, an existing file is left as it was.

    Parameters
    ----------
    path : str or Path
        ``.npz`` is added if it has no extension. ``.mat`` writes a file for MATLAB; any other extension
        writes nntool's own format, which keeps everything bit for bit.
    *unnamed
        Refused: every variable needs a name.
    **variables
        Networks, records, sequences, arrays, numbers and text, also inside structs, dicts and lists.

    Examples
    --------
    >>> import tempfile
    >>> from nntool import feedforwardnet, load, save
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(f"{folder}/lab", net=feedforwardnet(7), note="untrained")
    ...     list(load(f"{folder}/lab"))
    ['net', 'note']
    """
    if unnamed or not variables or not isinstance(path, str | os.PathLike):
        raise TypeError('Expected a path and then variables as keywords: save("lab", net=net, tr=tr).')
    path = Path(path)
    if path.suffix.lower() == ".mat":
        write_mat(path, variables)
    else:
        write_container(with_extension(path), WORKSPACE, variables)


def load(path: PathLike, *names: str) -> dict[str, Any]:
    """Return the variables in a file that `save` or MATLAB wrote, as a dict.

    MATLAB's indices are moved to count from 0. What cannot be read from a ``.mat`` file is named in a
    warning, and raises an error when it is used; the rest loads. A checkpoint of `train` gives its best
    network so far as ``net``, and the record as ``tr``. A text file of numbers gives its matrix, under the
    file's name.

    Parameters
    ----------
    path : str or Path
        Without an extension, ``.npz`` is tried and then ``.mat``.
    *names : str
        The variables to return. The default is all.

    Examples
    --------
    >>> import tempfile
    >>> from nntool import feedforwardnet, load, save
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(f"{folder}/lab", net=feedforwardnet(7))
    ...     net = load(f"{folder}/lab")["net"]
    >>> net.layers[0].size
    7
    """
    found = _existing(Path(path))
    with open(found, "rb") as file:
        start = file.read(6)
    if start == b"MATLAB" or (found.suffix.lower() == ".mat" and not start.startswith(b"PK")):
        variables, faults = read_mat(found)
    elif start.startswith(b"PK\3") or found.suffix.lower() == ".npz" or not start.strip(b"PK\0"):
        variables, faults = _read_own(found), {}
    else:  # MATLAB makes a variable's name of the file's
        name = re.sub(r"^(?![A-Za-z])", "X", re.sub(r"\W", "_", found.stem, flags=re.ASCII))
        variables, faults = {name: readmatrix(found)}, {}
        if np.isnan(variables[name]).all():
            raise ValueError(f"{found} holds neither saved variables nor numbers. For words, use readtable.")
    for name in names:
        if name not in variables:
            raise KeyError(f"{found} has no variable {name!r}. {suggest(name, variables)}")
    if notes := [note for name in names or variables for note in faults.get(name, ())]:
        more = [f"... and {len(notes) - _LISTED} more."] * (len(notes) > _LISTED)
        warn("\n".join([f"Not all of {found} could be used:", *notes[:_LISTED], *more]))
    return {name: variables[name] for name in names or variables}


def writematrix(
    A: ArrayLike,
    filename: PathLike = "matrix.txt",
    *,
    Delimiter: str = ",",
    Sheet: str | int | None = None,
    Range: str | None = None,
    WriteMode: str = "overwrite",
) -> None:
    """Write numbers or text to a text file or an xlsx workbook. If that fails, the old file stays whole.

    Parameters
    ----------
    A : array_like
        A matrix. A vector makes one row.
    filename : str or Path
        A text file is replaced. A workbook keeps its other cells and sheets.
    Delimiter : str
        For text: a character, "tab" or "space".
    Sheet, Range : optional
        For a workbook: a sheet's name or number from 1, which is added if need be, and a place such as "B2".
    WriteMode : {"overwrite", "append"}
        "append" writes below what the file or sheet holds.

    Examples
    --------
    >>> import tempfile
    >>> from nntool import readmatrix, writematrix
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     writematrix([[1, 2.5]], f"{folder}/y.csv")
    ...     readmatrix(f"{folder}/y.csv")
    array([[1. , 2.5]])
    """
    rows, path = np.atleast_2d(np.array(A, object)), Path(filename)
    if rows.ndim > 2:
        raise ValueError(f"Expected a matrix to write, got {rows.ndim} dimensions. Reshape it first.")
    append = one_of("overwrite", "append").check("WriteMode", WriteMode) == "append"
    if path.suffix.lower() == ".xlsx" or (path.suffix.lower() == ".xlsm" and path.exists()):
        write_whole(path, sheet_bytes(rows, path, Sheet, Range, append))
    elif path.suffix.lower() in WORKBOOKS or Sheet not in (None, 1) or Range not in (None, "A1"):
        raise ValueError(f"Sheets can be written only as xlsx, not to {path.name}. End the name in .xlsx.")
    else:
        path = path if path.suffix else path.with_suffix(".txt")
        old = path.read_bytes() if append and path.exists() else b""
        write_whole(path, old + b"\n" * (old[-1:] not in b"\r\n") + text_bytes(rows, as_delimiter(Delimiter)))


def xlswrite(filename: PathLike, A: ArrayLike, sheet: str | int = 1, xlRange: str | None = None) -> None:
    """Write numbers or text to a workbook, as `writematrix` does.

    Parameters
    ----------
    filename, A, sheet, xlRange
        As for `writematrix`. A name without an extension gets ``.xlsx``. A sheet with a colon is the range.

    Examples
    --------
    >>> import tempfile
    >>> from nntool import xlsread, xlswrite
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     xlswrite(f"{folder}/y", [["load", "wear"], [1, 2.5]], "Runs", "B2")
    ...     xlsread(f"{folder}/y", "Runs")
    array([[1. , 2.5]])
    """
    if xlRange is None and isinstance(sheet, str) and ":" in sheet:
        xlRange, sheet = str(sheet), 1
    path = Path(filename)
    writematrix(A, path if path.suffix else path.with_suffix(".xlsx"), Sheet=sheet, Range=xlRange)


def with_extension(path: PathLike) -> Path:
    """Add ``.npz`` to a name that has no extension."""
    path = Path(path)
    return path if path.suffix else path.with_suffix(".npz")


def _read_own(path: Path) -> dict[str, Any]:
    with open_container(path) as container:
        if container.kind != CHECKPOINT:
            return container.values(WORKSPACE)
        net = container.read("net")
        return {"net": net, "tr": net.tr}


def _existing(path: Path) -> Path:
    choices = [path] if path.suffix else [path.with_suffix(".npz"), path.with_suffix(".mat"), path]
    for choice in choices:
        if choice.exists():
            return choice
    raise FileNotFoundError(f"There is no file {' or '.join(map(str, choices))}.")
