"""A file's cells with what each stands for, and the options that say how to read them."""

import re
from dataclasses import dataclass, replace
from typing import Self
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from nntool.extras import require
from nntool.objective import Array
from nntool.tables.numerals import AMBIGUOUS, FORMATTED, NUMBER, decimal_mark, meanings, spell

Mask = NDArray[np.bool_]
Texts = NDArray[np.object_]
Selection = int | np.intp | slice | Mask | np.bool_ | NDArray[np.intp]

ALL = slice(None)
_RANGE = re.compile(r"([A-Z]{0,3})([1-9]\d*)?(?::([A-Z]{0,3})([1-9]\d*)?)?")
_SHOWN = 60


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file, under the names that MATLAB's readers use. None leaves the choice to the file."""

    Sheet: str | int | None = None
    Range: str | None = None
    NumHeaderLines: int | None = None
    ReadVariableNames: bool | None = None
    Delimiter: str | None = None
    DecimalSeparator: str | None = None
    Encoding: str | None = None


@dataclass(frozen=True)
class Cells:
    """Arrays of rows x columns: each cell's kind, its value, and the place of its text among `words`."""

    source: str
    delimiter: str  # empty for a worksheet
    mark: str | None
    words: Texts  # the first is "", as is that of a number that came without its text
    codes: NDArray[np.int32]
    kinds: NDArray[np.int8]
    values: Array
    lines: NDArray[np.intp]  # each row's number in the file, from 1
    fields: NDArray[np.intp]  # how many cells each row had before it was padded

    @classmethod
    def of(cls, given: Texts, source: str, delimiter: str, mark: str | None) -> Self:
        """Interpret rows x columns of texts and floats, each distinct one once."""
        codes, distinct = require("pandas", "files").factorize(np.append("", given.ravel("F")))
        codes, stored = codes[1:].clip(0).reshape(given.shape, order="F"), np.zeros(len(distinct), bool)
        if set(map(type, texts := distinct.tolist())) != {str}:
            stored[:] = [type(cell) in (int, float) for cell in texts]
            texts = list(map(str, distinct[~stored]))
        texts, words = list(map(str.strip, texts)), np.full(len(distinct), "", object)
        words[~stored] = texts if all(map(str.isascii, texts)) else [normalize("NFC", text) for text in texts]
        mark = mark or decimal_mark(texts, delimiter)
        kinds, values = np.full(len(words), NUMBER, np.int8), np.where(stored, distinct, 0).astype(float)
        kinds[~stored], values[~stored] = meanings(texts, mark).T
        lines, fields = np.arange(len(given)) + 1, np.full(len(given), given.shape[1])
        return cls(source, delimiter, mark, words, codes, kinds[codes], values[codes], lines, fields)

    def part(self, rows: slice | Mask, columns: slice = ALL) -> Self:
        """Return some rows, and a run of columns. Rows that lie together are not copied."""
        if not isinstance(rows, slice) and rows[extent(rows)].all():
            rows = extent(rows)
        first, stop, _ = columns.indices(self.kinds.shape[1])
        arrays = {name: getattr(self, name)[rows, columns] for name in ("codes", "kinds", "values")}
        fields = self.fields[rows].clip(first, stop) - first
        return replace(self, **arrays, lines=self.lines[rows], fields=fields)

    def text(self, rows: Selection = ALL, columns: Selection = ALL) -> Texts:
        """Return the trimmed text of several cells."""
        text = self.words[self.codes[rows, columns]]
        unspelt = (text == "") & (self.kinds[rows, columns] == NUMBER)
        text[unspelt] = list(map(spell, self.values[rows, columns][unspelt]))
        return text

    def place(self, row: int | np.intp) -> str:
        """Say where a row is, to begin a message."""
        return f"{self.source}, {'line' if self.delimiter else 'row'} {self.lines[row]}"

    def cite(self, row: int | np.intp, remark: str = "") -> str:
        """Say where a row is, and quote it."""
        line = (self.delimiter or ", ").join(filter(None, self.text(row)))
        return f"{self.place(row)}: {remark}{quoted(line)}"

    def rows_with(self, pattern: re.Pattern[str], rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """Return those of some rows that have a matching cell."""
        if not (
            found := {word for word in self.words.tolist() if word[-1:] > "9" and pattern.fullmatch(word)}
        ):
            return rows[:0]
        return rows[np.array([word in found for word in self.words])[self.codes[rows]].any(1)]

    def complaint(self, row: int, column: int) -> str:
        """Say why a cell cannot be taken as a number, and what to do."""
        start, kind = f"{self.place(row)}: {quoted(self.text(row)[column])}", self.kinds[row, column]
        if kind == FORMATTED:
            return f"{start} is not a plain number. Give its column the format General, and save as UTF-8."
        if kind != AMBIGUOUS:
            return f"{start} stands in a column of numbers. Correct it, or empty the cell."
        problem = f"does not fit the mark {self.mark!r}" if self.mark else "could hold thousands or decimals"
        return f'{start} {problem}. Write numbers one way, and give DecimalSeparator (--decimal) "," or ".".'


def area(text: str | None) -> tuple[slice, slice]:
    """Return the rows and columns of a range such as "B2:F100", from 0. An open end is None."""
    corners = _RANGE.fullmatch(str(text or "").upper().replace("$", "").replace("..", ":"))
    if not corners:
        raise ValueError(f'Expected a range such as "B2:F100", "B:F", "2:100" or "B2", got {text!r}.')
    left, right = (sum((ord(c) - 64) * 26**i for i, c in enumerate((corners[n] or "")[::-1])) for n in (1, 3))
    top, bottom = (int(corners[n] or 0) for n in (2, 4))
    return slice(top - 1 if top else None, bottom or None), slice(left - 1 if left else None, right or None)


def extent(used: Mask | np.bool_) -> slice:
    """Return the run from the first true entry to the last."""
    return slice(int(used.argmax()), used.size - int(np.flip(used).argmax())) if used.any() else slice(0, 0)


def quoted(text: str) -> str:
    """Quote a user's text for a message: short, on one line, and without control codes."""
    return repr(text if len(text) <= _SHOWN else text[:_SHOWN] + "...")
