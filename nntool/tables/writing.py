"""A matrix as the bytes of a text file or of a workbook. Text stays text in both."""

import csv
import io
import re
from numbers import Real
from pathlib import Path

import numpy as np

from nntool.data.arrays import as_whole
from nntool.extras import require
from nntool.params import warn
from nntool.tables.cells import Texts, area
from nntool.tables.numerals import spell
from nntool.tables.opening import sheet_name


def as_text(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    is_formula = text.lstrip().startswith(tuple("=+-@")) and not re.fullmatch(r"-[0-9.]*", text)
    return "'" + text if is_formula else text


def text_bytes(rows: Texts, delimiter: str) -> bytes:
    writer = csv.writer(output := io.StringIO(), delimiter=delimiter, lineterminator="\n")
    writer.writerows([as_text(c) if isinstance(c, str) else _spelt(c) for c in row] for row in rows)
    return output.getvalue().encode()


def sheet_bytes(rows: Texts, path: Path, sheet: str | int | None, place: str | None, append: bool) -> bytes:
    """Return the workbook at `path`, or else a new one, with the rows put into one of its sheets."""
    openpyxl = require("openpyxl", "files")
    sheet = (
        sheet if isinstance(sheet, str) else as_whole(1 if sheet is None else sheet, "the sheet", minimum=1)
    )
    try:
        if path.exists():
            book = openpyxl.load_workbook(path, keep_vba=path.suffix.lower() == ".xlsm", rich_text=True)
        else:
            book = openpyxl.Workbook()
            book.active.title = sheet if isinstance(sheet, str) else "Sheet1"
        while isinstance(sheet, int) and len(book.worksheets) < sheet <= 255:
            book.create_sheet(f"Sheet{len(book.worksheets) + 1}")
        name = sheet_name(sheet, [page.title for page in book.worksheets])
        page = book[name] if name else book.create_sheet(sheet)
        down, across = area(place)
        top, left = down.start or 0, across.start or 0
        if append and any(page.values):
            top = page.max_row
        fitting = rows[: down.stop and down.stop - top, : across.stop and across.stop - left]
        if fitting.shape != rows.shape:
            warn(f"Only {fitting.size} of the {rows.size} values fit in the range {place}.")
        # Left to itself, openpyxl takes =1 for a formula, and keeps only 16 digits, of old cells too.
        for cell in (
            cell for old in book.worksheets for row in old for cell in row if type(cell.value) is float
        ):
            cell.value, cell.data_type = repr(cell.value), "n"
        for (row, column), value in np.ndenumerate(fitting):
            cell = page.cell(top + row + 1, left + column + 1)
            cell.value = text = value if isinstance(value, str) else _spelt(value).replace("NaN", "")
            cell.data_type = "s" if isinstance(value, str) or "Inf" in text else "n"
        book.save(output := io.BytesIO())
    except Exception as error:  # a workbook can fail in the zip, XML or Excel layer
        raise ValueError(f"Cannot write sheet {sheet!r} of {path}: {error}") from error
    return output.getvalue()


def _spelt(value: object) -> str:
    if value is not None and not isinstance(value, Real | np.bool_):
        raise TypeError(f"Expected a real number or text in each cell, got {value!r}.")
    text = "" if value is None else str(int(value)) if isinstance(value, int) else spell(float(value))
    return text.replace("nan", "NaN").replace("inf", "Inf")
