"""Delimited text as cells. Its first lines settle its form, and pandas reads the rest if that is regular."""

import csv
import re
import warnings
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import TextIO

import numpy as np

from nntool.extras import require
from nntool.tables.cells import Cells, ReadOptions
from nntool.tables.numerals import GAPS, MISSING, NUMBER, is_number

_DELIMITERS = "\t;,| "
_NAMED = {"tab": "\t", "\\t": "\t", "semi": ";", "comma": ",", "bar": "|", "space": " "}
_QUOTED = r'"(?:[^"]++|"")*+"'  # only at the start of a cell: further in, the mark may mean inches
_REMARK = r"(?:%|#(?!N/A|[A-Z/0]+[!?]))"  # #REF! and its like are cells
_NUMBERS = r"(?:[-+\d.,;eE\s]|(?i:nan|inf))+?(?<![,\s])"
_CODE = re.compile(
    rf"\s*\[?({_NUMBERS})(?: *\])?(?: *[;,](?=\s*%)| *;)?(?:(?:\s+|(?<=[;,])(?=%)){_REMARK} *[^\s,;|].*)?\s*"
)
_HEAD = 100  # lines
_MOST_PADDING = 10**7  # cells


def as_delimiter(given: str) -> str:
    """Return the character that a delimiter's name stands for."""
    if not isinstance(given, str) or len(_NAMED.get(given, given)) != 1 or given in '"\r\n':
        raise ValueError(f"Expected one character or {', '.join(_NAMED)} as the delimiter, got {given!r}.")
    return _NAMED.get(given, given)


def read_delimited(file: TextIO, skipped: int, options: ReadOptions, verbatim: bool) -> Cells:
    """Return a file's cells. Unless they are `verbatim`, numbers and gaps may lose their spelling."""
    source = Path(file.name).name
    titles, head = list(islice(file, skipped)), list(islice(file, _HEAD))
    text = "\n" * len(titles) + "".join(head)
    if "\0" in text and "\N{REPLACEMENT CHARACTER}" in text:
        raise UnicodeError("it holds zero bytes")
    is_simple = "\0" not in text and not any(line.count('"') % 2 for line in titles + head)
    if len(head) == _HEAD and is_simple and not verbatim:
        with suppress(ValueError), open(file.name, encoding=file.encoding, errors=file.errors) as again:
            return _with_rest(_by_line(text, source, options), again, skipped + _HEAD)
    return _by_line(text + file.read(), source, options)


def _likeliest_delimiter(text: str) -> str:
    """Return the delimiter that gives the most rows of one width. Rows of numbers count threefold."""
    text = "\n".join(text.rstrip("\n").rsplit("\n", _HEAD)[-_HEAD:])  # a preamble may be long
    lines = [line for line in _masked(text).split("\n") if line.strip() and line.lstrip()[0] != "%"]
    merits: dict[tuple[str, int], float] = defaultdict(float)
    for delimiter in filter(text.__contains__, _DELIMITERS):
        for line in lines:
            if len(row := _split(_bare(line, delimiter), delimiter)) > 1:
                share = sum(not cell or is_number(cell) for cell in row[:6]) / len(row[:6])
                # Spaces also stand inside the labels and dates of other files.
                merits[delimiter, len(row)] += (1 + 2 * share**2) * (0.8 if delimiter == " " else 1)
    single = [cell for line in lines if set(cell := _bare(line, ",").strip()).isdisjoint(_DELIMITERS)]
    merits["\t", 1] = sum(3 if is_number(cell) else 0.5 for cell in single)
    return max(merits, key=merits.__getitem__)[0]


def _masked(text: str) -> str:
    return re.sub(rf"(?<![^{_DELIMITERS}\n]){_QUOTED}", "0", text) if '"' in text else text


def _split(line: str, delimiter: str) -> list[str]:
    return line.split(None if delimiter == " " else delimiter)


def _bare(line: str, delimiter: str) -> str:
    """Drop what a line has as MATLAB code: brackets, a last semicolon, and a comment after its numbers."""
    if ("%" in line or "#" in line or "[" in line or "]" in line) and (code := _CODE.fullmatch(line)):
        line = code[1]
    return line.rstrip()[:-1] if delimiter != ";" and line.rstrip().endswith(";") else line


def _by_line(text: str, source: str, options: ReadOptions) -> Cells:
    text = text.replace("\ufeff", "").replace("\0", "").rstrip("\x1a")
    delimiter = _likeliest_delimiter(text) if options.Delimiter is None else as_delimiter(options.Delimiter)
    if '" ' in text and delimiter != " ":  # every quoted cell is matched, so no match starts inside one
        other = f"[^{re.escape(delimiter)}\n]"
        text = re.sub(rf"(?<!{other})( *+{_QUOTED})(?: ++(?!{other}))?", r"\1", text)
    lines = text.removesuffix("\n").split("\n")
    # #1 may be a label, unless other lines start with a number.
    numbered = any(re.match(r"\s*[-+]?[\d.]+([\s,;|]|$)", line) for line in lines[-_HEAD:])
    is_comment = re.compile(rf"\s*({_REMARK}|\];?$)" if numbered else r"\s*(%|#[\s#]|#$)").match
    rows: dict[int, tuple[str, ...]] = {}
    begun = False
    for number, line in (unread := enumerate(lines, 1)):
        if is_comment(line):
            # Words just above the first numbers may be their names, as numpy.savetxt writes them.
            row = _split(re.sub("^[%#] ", "", line) if delimiter in " \t" else line, delimiter)
            below = _split(_bare("".join(lines[number : number + 1]), delimiter), delimiter)
            if begun or len(row) != len(below) or any(map(is_number, row)) >= any(map(is_number, below)):
                continue
        elif '"' in line:
            line = line if line.count('"') % 2 else _bare(line, delimiter)
            line = line.strip().replace("\t", " ") if delimiter == " " else line
            record = (part + "\n" for _, part in chain([(number, line)], unread))
            try:
                row = next(csv.reader(record, delimiter=delimiter, skipinitialspace=True, strict=True))
                if any("\n" in cell and delimiter in (cell[0], cell[-1]) for cell in row):  # two ditto marks
                    raise csv.Error("it runs on into the next row")
            except csv.Error as error:
                raise ValueError(
                    f"{source}, line {number}: a cell opens with a quotation mark but does not end with one "
                    f'({error}). Remove the mark, or quote the whole cell and write inner marks as "".'
                ) from None
        else:
            row = _split(_bare(line, delimiter), delimiter)
        rows[number] = tuple(row) or ("",)
        begun = begun or any(map(is_number, row))
    numbers, fields = np.fromiter(rows, np.intp), np.fromiter(map(len, rows.values()), np.intp)
    if fields.max(initial=0) * len(fields) > _MOST_PADDING + 10 * fields.sum():
        raise ValueError(
            f"{source}, line {numbers[fields.argmax()]}: {fields.max()} cells are far more than the other "
            "lines have. Delete the line, or pass the right Delimiter (--delimiter)."
        )
    # Splitting anew puts a column's texts together in memory, which makes each later pass much quicker.
    columns = ["\0".join(column).split("\0") for column in zip_longest(*rows.values(), fillvalue="")]
    texts = np.array(columns or [[]], object).T
    return replace(Cells.of(texts, source, delimiter, options.DecimalSeparator), lines=numbers, fields=fields)


def _with_rest(head: Cells, file: TextIO, top: int) -> Cells:
    """Add the lines after the first `top`. Raise ValueError if they need to be taken one by one."""
    pandas, delimiter = require("pandas", "files"), head.delimiter
    with warnings.catch_warnings(action="ignore"):  # of mixed columns, and that round_trip is now the default
        frame = pandas.read_csv(
            file.name,
            sep=r"\s+" if delimiter == " " else delimiter,
            decimal=head.mark or "",  # which is refused
            encoding=file.encoding,
            skip_blank_lines=False,
            header=top - 2,  # quicker than skiprows. The head shows that the next line is no wider.
            na_values=["", *GAPS],
            keep_default_na=False,
            float_precision="round_trip",
        )
    frame.columns = range(frame.shape[1])
    frame = frame.iloc[1:]
    (count, width), (start, columns) = frame.shape, head.kinds.shape
    worded = frame.select_dtypes(exclude="number")
    rest = Cells.of(worded.to_numpy(object), head.source, delimiter, head.mark)
    signs = any(map("".join(rest.words.tolist()).__contains__, '%#;]"\n'))
    if signs or (rest.kinds > NUMBER).any() or list(head.fields[head.lines >= top - 1]) != [width, width]:
        raise ValueError("There may be comments, stray quotation marks, or another decimal mark.")
    codes, kinds, values = (np.zeros((start + count, columns), a, "F") for a in (np.int32, np.int8, float))
    codes[:start], kinds[:start], values[:start] = head.codes, head.kinds, head.values
    values[start:, width:] = np.nan
    for column in frame.columns.difference(worded.columns):
        values[start:, column] = frame[column].to_numpy()
        kinds[start:, column] = ~np.isnan(values[start:, column]) * np.int8(NUMBER)
    place = np.s_[start:, list(worded)]
    codes[place], kinds[place], values[place] = rest.codes + len(head.words), rest.kinds, rest.values
    fields = np.full(count, width)
    if (short := np.flatnonzero(kinds[start:, width - 1] == 0)).size:  # pandas fills a short line with gaps
        lines = file.read().split("\n")
        for row in short.tolist():
            fields[row] = len(cells := _split(_masked(lines[top + row]), delimiter))
            if cells and cells[0].strip() in GAPS:  # so that a row of NaN is not an empty one
                kinds[start + row, 0] = MISSING
    numbers, fields = np.append(head.lines, np.arange(count) + top + 1), np.append(head.fields, fields)
    words = np.append(head.words, rest.words)
    return Cells(head.source, delimiter, head.mark, words, codes, kinds, values, numbers, fields)
