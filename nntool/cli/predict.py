"""Apply a network from `nntool fit` to a spreadsheet, and write its rows with the predictions as CSV."""

import csv
import io
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np

from nntool.cli.reading import add_reading_arguments, check_free, reading_options
from nntool.cli.recipe import Recipe
from nntool.files.atomic import write_whole
from nntool.files.workspace import load
from nntool.networks.model import Network
from nntool.objective import Array
from nntool.tables.cells import quoted
from nntool.tables.numerals import NUMBER, spell
from nntool.tables.opening import WORKBOOKS
from nntool.tables.samples import encode
from nntool.tables.table import DataTable, read_table, unique_names
from nntool.tables.writing import as_text


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("net", type=Path, metavar="NET", help="the net.npz that nntool fit wrote")
    add("--out", type=Path, metavar="CSV", help="the file to write (default: standard output)")
    add("--force", action="store_true", help="replace that file if it exists")
    add("--allow-unseen", action="store_true", help="leave a row with a new label unpredicted, and go on")
    add_reading_arguments(parser)


def run(arguments: Namespace) -> None:
    if arguments.out and arguments.out.suffix.lower() in WORKBOOKS:
        raise ValueError(f"The predictions are CSV, but {arguments.out} names a workbook. End --out in .csv.")
    net = _fitted_network(arguments.net)
    recipe = Recipe.of(net)
    table = read_table(arguments.file, reading_options(arguments), verbatim=True)
    check_free([arguments.out] if arguments.out else [], [arguments.net, arguments.file], arguments.force)
    if not table.has_header and not recipe.has_header:
        table = _named_by_position(table, recipe)
    x = encode(table, recipe.inputs, arguments.allow_unseen)
    y = np.where(x[recipe.unlearnt].any(0), np.nan, net(x))

    notes = table.notes + _far_outside(table, recipe, x, net.inputs[0].range)
    if (unknown := np.isnan(y).any(0)).any():
        notes.append(f"No prediction for {table.count(unknown)} with a missing input or an unlearnt label.")
    for note in notes:
        print(note, file=sys.stderr)
    text = _csv(table, _predictions(recipe, y))
    if arguments.out:
        write_whole(arguments.out, text.encode())
    else:
        sys.stdout.buffer.write(text.encode())


def _fitted_network(path: Path) -> Network:
    net = load(path).get("net")
    if not isinstance(net, Network) or "columns" not in net.userdata:
        raise ValueError(
            f"{path} holds no network from nntool fit, so its columns are unknown. Give a fit's net.npz."
        )
    return net


def _named_by_position(table: DataTable, recipe: Recipe) -> DataTable:
    """Without names, a file has the columns of the one that was fitted, with or without the target."""
    count = len(recipe.names)
    if len(table.names) == count:
        return table
    if len(table.names) != count - 1:
        raise ValueError(
            f"Expected the {count} unnamed columns that the network was fitted on, or {count - 1} without "
            f"the target, but {table.body.source} has {len(table.names)}. Give the same ones in that order."
        )
    note = f"{table.body.source} has one column fewer, which is taken to be the target, {recipe.target}."
    return replace(
        table, names=[name for name in recipe.names if name != recipe.target], notes=[*table.notes, note]
    )


def _far_outside(table: DataTable, recipe: Recipe, x: Array, ranges: Array) -> list[str]:
    """Name the inputs that leave their fitted range by over half its width, as other units would."""
    notes = []
    for (name, label), values, (low, high) in zip(recipe.rows, x, ranges, strict=True):
        if label is None and (far := abs(values - (low + high) / 2) > high - low).any():
            notes.append(
                f"{quoted(name)} is far outside the fitted {low:g} to {high:g} in {table.count(far)}, "
                "where the prediction means little."
            )
    return notes


def _predictions(recipe: Recipe, y: Array) -> dict[str, list[str]]:
    numbers = [[repr(value) if value == value else "" for value in row] for row in y.tolist()]
    name = f"predicted {recipe.target}"
    if recipe.classes is None:
        return {name: numbers[0]}
    labels = np.array([*map(as_text, recipe.classes), ""], object)
    chosen = labels[np.where(np.isnan(y).any(0), -1, y.argmax(0))].tolist()
    return {name: chosen} | {
        f"score {label}": row for label, row in zip(recipe.classes, numbers, strict=True)
    }


def _csv(table: DataTable, predictions: dict[str, list[str]]) -> str:
    body = table.body
    cells, numbers = body.text(), body.kinds == NUMBER
    cells[~numbers] = [as_text(text) for text in cells[~numbers]]
    # Plain numbers are copied, so that a long identifier keeps its digits. The rest get a decimal point.
    point = "." if body.mark == "." else ""
    cells[numbers] = [
        text if text.lstrip("+-").replace(point, "").isalnum() else spell(value)
        for text, value in zip(cells[numbers], body.values[numbers].tolist(), strict=True)
    ]
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(map(as_text, unique_names([*table.names, *predictions])))
    writer.writerows(zip(*cells.T, *predictions.values(), strict=True))
    return output.getvalue()
