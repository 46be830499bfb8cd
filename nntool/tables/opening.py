"""The one place that opens a file, as text or as a workbook."""

import os
import warnings
from pathlib import Path

import numpy as np

from nntool.data.arrays import as_whole
from nntool.extras import require
from nntool.params import spelling
from nntool.tables.cells import ALL, Cells, ReadOptions, area, extent, quoted
from nntool.tables.delimited import read_delimited
from nntool.tables.numerals import NUMBER

FileName = str | os.PathLike[str]
WORKBOOKS = ".xlsx", ".xls", ".xlsm", ".xlsb", ".ods"
_WORKBOOK_STARTS = b"PK\3\4", b"\xd0\xcf\x11\xe0"
_ENCODINGS = (
    'Save it as CSV UTF-8 or xlsx, or name its encoding (--encoding): Encoding="gbk" for Chinese, "cp1251" '
    'for Cyrillic, "cp1252" for western Europe, "cp1254" for Turkish, or "utf-16" for Excel\'s Unicode text.'
)


def read_cells(
    filename: FileName, options: ReadOptions, verbatim: bool = False, worded: bool = False
) -> Cells:
    """Read the part of a file that the options ask for.

    `verbatim` keeps how each number is spelt. Unless the caller is `worded`, the text need not be UTF-8.
    """
    if options.DecimalSeparator not in (None, ".", ","):
        raise ValueError(f'Expected "." or "," as the decimal separator, got {options.DecimalSeparator!r}.')
    skipped = as_whole(options.NumHeaderLines or 0, "the number of lines to skip")
    rows, columns = area(options.Range)
    choices = (Path(f"{os.fspath(filename)}{suffix}") for suffix in ("", *WORKBOOKS, ".csv", ".txt", ".dat"))
    path = next(filter(Path.is_file, choices), Path(filename))
    with path.open("rb") as file:
        start = file.read(4)
    # Instruments write plain text under the name .xls, and web pages too.
    if start in _WORKBOOK_STARTS or (path.suffix.lower() in WORKBOOKS and start.startswith(b"<")):
        cells = _read_sheet(path, options)
    elif options.Sheet not in (None, 1):
        raise ValueError(f"{path.name} is read as text, which has no sheet {options.Sheet!r}. Name no sheet.")
    else:
        errors = "strict" if worded or options.Encoding else "replace"
        try:
            with path.open(encoding=options.Encoding or "utf-8", errors=errors) as file:
                cells = read_delimited(file, skipped, options, verbatim)
        except (UnicodeError, LookupError) as error:
            raise ValueError(f"{path.name} cannot be read as text ({error}). {_ENCODINGS}") from None
    wanted = (cells.lines > max(rows.start or 0, skipped)) & (cells.lines <= (rows.stop or np.inf))
    cells = cells.part(wanted, columns)
    if not cells.kinds.any():
        where = " in that range" if options.Range else " below the skipped lines" * bool(skipped)
        raise ValueError(f"{cells.source} holds no data{where}.")
    if not cells.delimiter and columns.start is None:  # a sheet starts at its first used column
        cells = cells.part(ALL, extent(cells.kinds.any(0)))
    return cells


def sheet_name(sheet: str | int | None, names: list[str]) -> str | None:
    """Return the name of a sheet that is given by name or by its number from 1, if there is one."""
    numbered = {str(i): name for i, name in enumerate(names, 1)}
    return spelling(sheet, names) or numbered.get("1" if sheet is None else str(sheet).removesuffix(".0"))


def _read_sheet(path: Path, options: ReadOptions) -> Cells:
    calamine = require("python_calamine", "files")
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            book = calamine.CalamineWorkbook.from_filelike(file)
            names = [s.name for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
            name = sheet_name(options.Sheet, names)
            rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False) if name else []
    except calamine.CalamineError as error:
        raise ValueError(f"{path.name} cannot be read as a workbook ({error}). Save it as xlsx.") from None
    choices = ", ".join(f"{i} {quoted(name)}" for i, name in enumerate(names, 1))
    if name is None:
        raise ValueError(f"{path.name} has no sheet {options.Sheet!r}. Give a name or number: {choices}.")
    source = f"{path.name}, sheet {quoted(name)}" if len(names) > 1 else path.name
    cells = Cells.of(np.array(rows or [[]], object), source, "", options.DecimalSeparator)
    if options.Sheet is None and len(names) > 1 and not (cells.kinds >= NUMBER).any():
        raise ValueError(f"{source} holds no numbers. Choose a Sheet (--sheet): {choices}.")
    return cells
