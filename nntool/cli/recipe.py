"""What to learn from a table: the target, the task, and the inputs with their encodings."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Self

import numpy as np

from nntool.networks.model import Network
from nntool.objective import Array
from nntool.tables.cells import quoted
from nntool.tables.numerals import NUMBER, TEXT, spell
from nntool.tables.samples import distinct_labels, locate
from nntool.tables.table import DataTable, find, listing, loosely

MOST_LABELS = 100
MOST_NUMBERED_CLASSES = 10
FEWEST_ROWS_A_CLASS = 5  # on average, for whole numbers to count as classes
_SMALLEST_SERIAL = 10_000
_IDENTIFIER = re.compile(r"(?i:(.*[\W_])?(id|index|row|serial)|no\.?|nr\.?|#)|.*[a-z](ID|Id)")
# These also name quantities, such as a Reynolds number.
_COUNTER = re.compile(
    r"Var1|Unnamed: 0|(?i:sample|specimen|case|subject|patient|record|obs|observation|run"
    r"|.*(number|num|[\W_]no|[\W_]nr|#)\.?)|.*[a-z]No"
)
_DAY, _MONTH = r"\d\d?", r"(\d\d?|[^\W\d]{3,9})"
_DATE = re.compile(
    rf"(\d{{4}}[-/.]{_MONTH}[-/.]{_DAY}|{_DAY}[-/. ]{_MONTH}[-/. ]\d{{4}}|{_DAY}[-/]{_MONTH}[-/]\d\d"
    r"|\d\d\.\d\d\.\d\d)([ T]\d.*)?"
)


@dataclass(frozen=True)
class Recipe:
    """How a table's columns meet a network. A column's entry is its labels, or None for numbers."""

    inputs: dict[str, list[str] | None]
    target: str
    classes: list[str] | None
    names: list[str]  # of all the columns, in the file's order
    has_header: bool
    unlearnt: list[int] = field(default_factory=list)  # positions in `rows`

    @property
    def rows(self) -> list[tuple[str, str | None]]:
        """For each of the network's inputs, its column and its label."""
        unlabelled: list[str | None] = [None]
        return [(name, label) for name, labels in self.inputs.items() for label in labels or unlabelled]

    @property
    def targets(self) -> dict[str, list[str] | None]:
        return {self.target: self.classes}

    def trained_on(self, x: Array) -> Self:
        """Note the labels that no training sample has, whose weights are therefore still random."""
        absent = [i for i, (_, label) in enumerate(self.rows) if label is not None and not x[i].any()]
        return replace(self, unlearnt=absent)

    def to_text(self) -> str:
        """Return the JSON that a network keeps as ``userdata.columns``."""
        return json.dumps(asdict(self))

    @classmethod
    def of(cls, net: Network) -> Self:
        return cls(**json.loads(net.userdata.columns))


def position(table: DataTable, column: str) -> int:
    """Return the position of a column that is given by name, or else by its number from 1."""
    if find(column, table.names) is None and re.fullmatch(r"-?[0-9]+", column):
        if not 1 <= int(column) <= len(table.names):
            raise ValueError(
                f"Expected a column's name, or its number from 1 to {len(table.names)}, got {column}."
            )
        return int(column) - 1
    return locate(table, [column])[0]


def choose_classes(
    table: DataTable, column: int, task: str | None, literal: bool
) -> tuple[list[str] | None, str]:
    """Return the target's classes, or None for regression, and the reason."""
    name = quoted(table.names[column])
    classes: list[str] | None
    if literal or not table.is_numeric(column):
        if task == "regression":
            raise ValueError(f"Regression needs numbers, but {name} holds labels. Leave out --task.")
        classes = _labels(table, column, literal, gaps=False)
        reason = "holds labels"
        count = len(classes)
    else:
        values = _numbers(table, column)
        known = values[~np.isnan(values)]
        distinct = np.unique(known)
        count, whole = len(distinct), bool((distinct % 1 == 0).all())
        reason = f"holds {count} different {'whole ' * whole}numbers"
        few = whole and count <= min(MOST_NUMBERED_CLASSES, len(known) / FEWEST_ROWS_A_CLASS)
        wanted = task == "classification" if task else few
        numbered = _labels(table, column, literal, gaps=False) if wanted else None
        classes = numbered and numbered[:count]  # the words after the numbers are gaps, such as "-"
    if count < 2:
        raise ValueError(f"The target {name} is {'constant' if count else 'empty'}. Choose another --target.")
    if classes and count > min(MOST_LABELS, len(table) / 2):
        raise ValueError(
            f"The target {name} has {count} classes in {len(table)} rows ({listing(classes[:3])}, ...). "
            f"Expected plain numbers, or at most {MOST_LABELS} classes that repeat. Merge rare classes, "
            f"or choose another --target{' or --task' * bool(task)}."
        )
    return classes, f"{name} {reason}"


def choose_inputs(
    table: DataTable, columns: Sequence[int], literal: Sequence[int], insisted: bool
) -> tuple[dict[str, list[str] | None], dict[str, str]]:
    """Return the inputs with their labels, and the columns that are left out with the reasons."""
    inputs: dict[str, list[str] | None] = {}
    left_out = {}
    for column in columns:
        name = table.names[column]
        is_text = column in literal or not table.is_numeric(column)
        if insisted or column in literal:
            flaw = None
        elif is_text:
            flaw = _flaw_of_text(table, column)
        else:
            flaw = _flaw_of_numbers(table, column, alone=len(columns) == 1)
        if flaw:
            left_out[name] = flaw
            continue
        labels = inputs[name] = _labels(table, column, column in literal, gaps=True) if is_text else None
        if labels is None:
            _numbers(table, column)
        elif len(labels) > MOST_LABELS:
            raise ValueError(
                f"Expected at most {MOST_LABELS} labels in {quoted(name)}, got {len(labels)}. Leave it out."
            )
    if not inputs:
        reasons = "".join(f" {quoted(name)} {flaw}." for name, flaw in left_out.items())
        raise ValueError(
            f"No column is left as an input.{reasons} Check the file, or name some with --inputs."
        )
    return inputs, left_out


def _numbers(table: DataTable, column: int) -> Array:
    try:
        return table.numbers(column)
    except ValueError as error:
        if (row := table.first_flaw(column)) is None or table.body.kinds[row, column] != TEXT:
            raise
        raise ValueError(f"{error} If it holds labels, name it after --labels.") from None


def _flaw_of_text(table: DataTable, column: int) -> str | None:
    codes, labels, _ = distinct_labels(table, column)
    known = [label for label in labels if label]
    if len(labels) == 1:
        return "is constant"
    if known and all(map(_DATE.fullmatch, known)):
        return f"holds dates, such as {quoted(known[0])}"
    if len(known) > min(MOST_LABELS, max(len(codes) / 2, 2)):
        return f"has {len(known)} different texts, such as {quoted(known[0])}: too many for labels"
    return None


def _flaw_of_numbers(table: DataTable, column: int, alone: bool) -> str | None:
    values, name = table.body.values[:, column], table.names[column]
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) < 2 and table.first_flaw(column) is None:
        if len(distinct) and np.isnan(values).any():
            return "is constant but for its gaps. If those mean something, name it after --labels"
        return "is constant" if len(distinct) else "is empty"
    unique = len(distinct) >= 0.9 * len(values) and (distinct == distinct.round()).all()
    if alone or not unique:
        return None
    counts_rows = np.ptp(distinct) < 1.5 * len(values)  # in any order, and with some rows deleted
    serial = name == "Var1" and distinct[0] >= _SMALLEST_SERIAL
    is_identifier = _IDENTIFIER.fullmatch(name) or serial or (counts_rows and _COUNTER.fullmatch(name))
    return "looks like an identifier" if is_identifier else None


def _labels(table: DataTable, column: int, literal: bool, gaps: bool) -> list[str]:
    """Return a column's labels in order: numbers first, and then words.

    Unless they are `literal`, a number is one label however it is spelt, and NA and its like are gaps.
    """
    _, texts, rows = distinct_labels(table, column, set(table.body.text(columns=column)) if literal else ())
    numbers: dict[tuple[float, str], str] = {}
    words: dict[str, str] = {}
    for text, row in zip(texts, rows, strict=True):
        if table.body.kinds[row, column] == NUMBER:
            value = table.body.values[row, column]
            label = text.removesuffix(".0") if literal or text.isalnum() else spell(value)
            numbers.setdefault((value, label if literal else ""), label)
        elif text or gaps:
            twin = words.setdefault(text if literal else loosely(text), text)
            if twin != text:
                raise ValueError(
                    f"{table.body.place(row)}: {quoted(text)} is nearly the label {quoted(twin)}. "
                    "Spell them alike, or keep them apart by naming "
                    f"{quoted(table.names[column])} after --labels."
                )
    return [numbers[key] for key in sorted(numbers)] + sorted(words.values())
