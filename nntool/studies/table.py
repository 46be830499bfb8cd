"""A table of named columns, for a terminal, a notebook, pandas or a spreadsheet."""

import csv
import html
import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from nntool.extras import require
from nntool.files.atomic import write_whole
from nntool.params import suggest

_LONGEST_TEXT = 40


class Table:
    """Rows of values. ``table["time"]`` is a column, as an array, and NaN marks a missing value."""

    def __init__(self, columns: Sequence[str], rows: Sequence[Sequence[Any]], title: str = "") -> None:
        self.columns, self.rows, self.title = tuple(columns), rows, title

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Any:
        return iter(self.rows)

    def __getitem__(self, column: str) -> Any:
        if column not in self.columns:
            raise KeyError(f"There is no column {column!r}. {suggest(column, self.columns)}")
        index = self.columns.index(column)
        values = [math.nan if row[index] is None else row[index] for row in self.rows]
        return np.array(values, dtype=object if any(isinstance(v, str) for v in values) else None)

    def to_dataframe(self) -> Any:
        """Return the table as a pandas DataFrame."""
        return require("pandas", "files").DataFrame({column: self[column] for column in self.columns})

    def to_csv(self, path: Any = None) -> str | None:
        """Write the table to a file, or return its text.

        Text that does not start with a letter gets an apostrophe in front, so that a spreadsheet takes it for
        neither a formula nor a date.
        """
        buffer = io.StringIO()
        width = len(self.columns)
        csv.writer(buffer).writerows(map(_for_spreadsheet, row[:width]) for row in (self.columns, *self.rows))
        if path is None:
            return buffer.getvalue()
        write_whole(path, buffer.getvalue().encode("utf-8-sig"))
        return None

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return self.html()

    def text(self, hidden: Sequence[str] = (), most: int | None = None) -> str:
        """Return the table for a terminal, without the `hidden` columns and with at `most` so many rows."""
        columns = [
            [f"{text:{'<' if is_text else '>'}{max(map(len, texts))}}" for text in texts]
            for texts, is_text in self._shown(hidden, most)
        ]
        lines = ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]
        return "\n".join(filter(None, [self.title, *lines]))

    def html(self, hidden: Sequence[str] = (), most: int | None = None) -> str:
        """Return the same for a notebook."""
        columns = [
            [
                f'<{tag} style="text-align:{"left" if is_text else "right"}">{html.escape(text)}</{tag}>'
                for tag, text in zip(["th"] + ["td"] * len(texts), texts, strict=False)
            ]
            for texts, is_text in self._shown(hidden, most)
        ]
        rows = "".join(f"<tr>{''.join(line)}</tr>" for line in zip(*columns, strict=True))
        # The classes keep a notebook from reading dollar signs in a name as mathematics.
        caption = f"<caption>{html.escape(self.title)}</caption>"
        return f'<table class="tex2jax_ignore mathjax_ignore">{caption}{rows}</table>'

    def _shown(self, hidden: Sequence[str], most: int | None) -> list[tuple[list[str], bool]]:
        """Return the texts of each column that has a value, its name first, and whether it holds words."""
        shown = []
        for index, column in enumerate(self.columns):
            values = [row[index] for row in self.rows]
            if column in hidden or (values and all(map(_is_missing, values))):
                continue
            is_text = any(isinstance(value, str) for value in values)
            if most is not None and len(values) > most:
                values = [*values[: most // 4], "...", *values[-(most // 4) :]]
            shown.append(([column, *map(_text, values)], is_text))
        return shown


def one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _is_missing(value: Any) -> bool:
    return value is None or value != value


def _text(value: Any) -> str:
    if _is_missing(value):
        return "-"
    if isinstance(value, str):
        return one_line(value if len(value) <= _LONGEST_TEXT else value[: _LONGEST_TEXT - 3] + "...")
    return f"{value:.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:.4g}"


def _for_spreadsheet(value: Any) -> Any:
    if isinstance(value, str):
        return value if value[:1].isalpha() else "'" + value
    return "" if _is_missing(value) else value
