"""Where the data lies among a file's cells: titles and names above it, notes and totals below it."""

import re

import numpy as np
from numpy.typing import NDArray

from nntool.tables.cells import Cells, ReadOptions, Texts, area, extent
from nntool.tables.numerals import EMPTY, MISSING, NUMBER, TEXT

_UNIT = re.compile(r"[(\[].*[)\]]|[-%]|°.?|\w{1,3}/\w{1,3}|[kmµ]g|[kcmµn]m|ms|[kMG]Pa|kWh?|k?Hz")
_SURE_TOTAL = re.compile(r"(?i)(grand|sub)[ -]?totals?:?|(totals?|sum|mean|average):")
_MEAN = re.compile("mean|average|avg|mittelwert", re.IGNORECASE)
_TOTAL = re.compile(f"{_SURE_TOTAL.pattern}|{_MEAN.pattern}|(.* )?total|totals|sum|summe|gesamt")
_SAMPLED_ROWS = 500
_FEW = 5  # rows


class Outline:
    """What the rows of a file have in common. `is_data` marks those from the first sample to the last."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.numbers, self.words, filled = cells.kinds >= NUMBER, cells.kinds == TEXT, cells.kinds != EMPTY
        self.has_number, self.filled = np.asarray(self.numbers.any(1)), filled.sum(1, np.int32)
        rows = np.flatnonzero(self.has_number if self.has_number.any() else self.filled)
        rows = rows[:: len(rows) // _SAMPLED_ROWS + 1]
        # Prose holds few numbers, and later rows count for more, since titles come first.
        lateness, shares = np.arange(len(rows)) + 1.0, self.numbers[rows].sum(1) / self.filled[rows]
        fields = np.bincount(cells.fields[rows], shares**2 + (1 + lateness / len(rows)) / 100).argmax()
        lateness *= cells.fields[rows] == fields
        used = (filled & (cells.fields == fields)[:, None]).any(0)
        self.width, self.is_column = extent(used).stop, used.sum() == 1
        self.numeric = (lateness @ self.numbers[rows] >= lateness @ self.words[rows]) & used
        self.numeric &= self.numbers.any(0)
        self.uneven = ((cells.fields < self.width) | filled[:, fields:].any(1)) & (self.filled > 0)
        self.strays = self.words[:, self.numeric].sum(1, np.int32)
        self.prose = self.uneven & ((self.strays > 0) | ~self.has_number)
        self.headings = np.zeros(0, np.intp)  # the rows above the data that may be its names
        self.is_data = np.zeros(len(filled), bool)
        self.first = self._first_sample()
        self.is_data[self.first : self._last_sample() + 1] = True

    def _first_sample(self) -> int:
        """Find the first row that is clearly data, and go up from it to the names or to the preamble."""
        if not self.numeric.any():
            return int(np.argmax((2 * self.filled > self.filled.max()) & ~self.uneven))
        fitting = self.numbers[:, self.numeric].sum(1, np.int32)
        titled = (self.strays >= fitting.clip(1)) | (self.words[:, 0] & self.numeric[0])
        clear = fitting * ~(self.uneven | titled)
        top = int(np.argmax(2 * clear > clear.max()))
        lone = (self.filled == 1) & (self.strays > 0) & (self.numeric.sum() > 1)
        # Names stand below any preamble, though a line of prose may part them from the data.
        prose_below = np.cumsum((self.prose * (1 + self.has_number))[:top][::-1])[::-1]
        self.headings = np.flatnonzero(
            ((self.strays > fitting) & ~self.uneven & ~lone)[:top] & (prose_below < 2)
        )
        if self.headings.size:
            start = self.headings[-1] + 1
            units = (self.cells.kinds[start:top, self.numeric] > MISSING).any(1) | (
                self.filled[start:top] == 0
            )
            skipped = ~self.has_number[start:top] & (self.prose[start:top] | units) & ~self.is_column
            return int(start + np.append(skipped, False).argmin())
        # A ragged row of numbers is a damaged sample, unless it is very short or gives the count of rows.
        sizes = (2 * self.filled[:top] < self.width) | (self.cells.values[:top] == len(lone) - top).any(1)
        titles = np.flatnonzero(
            (self.prose | titled | ((self.filled == 0) & ~self.is_column))[:top] | (self.uneven[:top] & sizes)
        )
        first = int(titles[-1]) + 1 if titles.size else 0
        # A single line with a word among its numbers is no preamble, but names or a sample.
        if first and self.has_number[:first].sum() == (self.has_number & ~self.uneven)[first - 1] == 1:
            return first - 1
        return next(row for row in range(first, top + 1) if row == top or not self._is_note(row))

    def _last_sample(self) -> int:
        notes = self.prose | (self.filled == 0) | ((self.strays > 0) & ~self.has_number & ~self.is_column)
        return next((int(row) for row in np.flatnonzero(~notes)[::-1] if not self._is_note(row)), self.first)

    def _is_note(self, row: int | np.intp) -> bool:
        """Whether a row is a lone text that reads as prose, and not as the label of a sample with gaps."""
        if self.filled[row] > 1 or self.is_column or not self.words[row].any():
            return False
        column = self.words[row].argmax()
        text, labels = self.cells.text(row)[column], set(self.cells.text(self.filled > 1, column))
        is_long = len(text.split()) > 1 + max((len(label.split()) for label in labels), default=0)
        is_apart = not self.filled[max(row - 1, 0)]
        return text not in labels and (is_long or is_apart or (":" in text and ":" not in "".join(labels)))

    def left_out(self, header: int) -> list[str]:
        """Name the rows that are not data. Above the header, only those that hold a number are named."""
        rows = np.flatnonzero(~self.is_data & (self.filled > 0))
        rows = rows[(rows > header) | (self.has_number[rows] & (rows < header))][:_FEW]
        return [self.cells.cite(row, "left out ") + ", which is not data." for row in rows]

    def check_even(self, named: bool) -> None:
        """Refuse a row with too few or too many cells, whose values may stand in the wrong columns."""
        cells, above = self.cells, self.first - 1
        for row in np.flatnonzero(self.is_data & self.uneven)[:1]:
            raise ValueError(
                cells.cite(row, f"expected {self.width} cells, got {cells.fields[row]} in ")
                + ". Write NaN for a missing value, quote a cell that holds the delimiter, "
                "and delete a line that is not data or leave it out of the Range (--range)."
            )
        if above < 0 or self.headings.size or self.has_number[above] or not self.uneven[above]:
            return
        # Too few names are how decimal commas show when they are split as delimiters.
        digits = cells.delimiter == "," and re.fullmatch(r"[-\d,]+", ",".join(cells.text(self.first)))
        halves = digits and above == 0 and cells.fields[above] < self.width <= 2 * cells.fields[above]
        if halves or (named and cells.fields[above] > 1):
            raise ValueError(
                f"{cells.cite(above)} has {cells.fields[above]} names for {self.width} columns. If it is a "
                f"title, pass NumHeaderLines={cells.lines[above]} (--skip). Otherwise give each column one "
                'name, quoted if it has spaces. If commas are decimal, pass the Delimiter (--delimiter) ";".'
            )

    def header(self, options: ReadOptions) -> tuple[int, Texts] | None:
        """Return the row of column names and those names, if there are any."""
        wanted, row = options.ReadVariableNames, self.first
        from_top = options.NumHeaderLines is not None or options.Range is not None
        if wanted and from_top:
            row = int(np.argmax(self.filled > 0))
        elif wanted is not False and self.headings.size:
            return self._fullest_heading(from_top)
        elif wanted is None and not self.numeric.any():  # labels come again below, and names do not
            text, words = self.cells.text(), self.cells.kinds[row] > MISSING
            wanted = 2 * (text[row + 1 :] == text[row]).any(0)[words].sum() <= words.sum()
        elif wanted is None and self._could_be_names(row):
            raise ValueError(
                f"{self.cells.cite(row)} could be column names or data. "
                "Pass ReadVariableNames=True or False (--header or --no-header)."
            )
        return (row, self.cells.text(row)) if wanted else None

    def _could_be_names(self, row: int) -> bool:
        """Whether a row of numbers counts the columns from 0, or has a word that fits none of those below."""
        for column in np.flatnonzero(self.words[row]):
            name, *labels = self.cells.text(self.is_data, column)
            if self.numeric[column] or (name not in labels and 0 < _FEW * len(set(labels)) <= len(labels)):
                return True
        values, below = self.cells.values[row, self.numbers[row]], self.cells.values[row + 1 : row + 2]
        return (
            len(values) > 2 and all(values == range(len(values))) and bool((np.modf(below)[0] ** 2 > 0).any())
        )

    def _fullest_heading(self, from_top: bool) -> tuple[int, Texts]:
        """Return the row with the most names, which titles and units have fewer of."""
        rows = {int(row): self.cells.text(row) for row in self.headings}
        for row, lower in list(rows.items()):  # a merged cell spans the names below it, or else both rows
            upper = rows.get(row - 1, lower)
            spanned = (upper == "") & (lower != "") & (np.cumsum(upper != "") > 0)
            if spanned.any() and 2 * len(list(filter(_UNIT.fullmatch, lower))) <= np.count_nonzero(lower):
                rows[row] = np.where(lower == "", rows.pop(row - 1), lower)
        sizes = {row: len(set(names) - {""}) for row, names in rows.items()}
        most = max(sizes.values())
        rivals = [row for row in rows if sizes[row] == most]
        above, below = (rivals[:1] + rivals)[-2:]
        upper_wins = from_top or (above + 1 == below and any(map(_UNIT.fullmatch, rows[below])))
        if above + 1 == below and not (upper_wins or self.is_column):
            raise ValueError(
                f"{self.cells.cite(above)} or the next line could be the column names. Pass "
                f"NumHeaderLines={self.cells.lines[above] - 1} or {self.cells.lines[above]} (--skip)."
            )
        row = above if upper_wins else below
        return row, rows[row]

    @np.errstate(all="ignore")
    def total(self, options: ReadOptions) -> int | None:
        """Return the first row that sums up others, unless the range says which row is the last."""
        if area(options.Range)[0].stop:
            return None
        cells, rows = self.cells, np.flatnonzero(self.is_data & self.has_number)
        if (named := cells.rows_with(_TOTAL, rows)).size:
            for row in cells.rows_with(_SURE_TOTAL, named)[:1]:
                return int(row)
            # Total and average are also labels, so the numbers must bear out every such row.
            terms = np.setdiff1d(rows, named, assume_unique=True)
            groups = zip(named, np.split(terms, np.searchsorted(terms, named)), strict=False)
            if all(self._sums_up(row, group) or self._sums_up(row, terms) for row, group in groups):
                return int(named[0])
        # Without such a label, every number of the last row must be the sum of several.
        for row in rows[_FEW - 1 :][-1:]:
            above, used = cells.values[rows[0] : row], np.flatnonzero(np.nan_to_num(cells.values[row]))
            sums = (np.isclose(np.nansum(above[:, c]), cells.values[row, c], 1e-4, 0) for c in used)
            if len(used) > 1 and all(sums) and np.count_nonzero(above[:, used], 0).min() >= _FEW - 1:
                return int(row)
        return None

    def _sums_up(self, row: int, terms: NDArray[np.intp]) -> bool:
        """Whether a row holds a sum of some others or, if it is so named, mostly their means."""
        values, own = self.cells.values[terms], self.cells.values[row]
        sums, counts = np.nansum(values, 0), np.isfinite(values).sum(0)
        if any(map(_MEAN.fullmatch, self.cells.text(row))):
            return bool(2 * np.isclose(sums / counts, own, 1e-2, 0).sum() > self.numbers[row].sum())
        return bool((np.isclose(sums, own, 1e-2, 0) & (np.count_nonzero(values, 0) > 1)).any())
