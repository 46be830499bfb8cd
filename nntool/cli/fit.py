"""Train a network on a spreadsheet, and write the network, a report and a script that repeats the run."""

import re
import secrets
import shlex
import sys
import warnings
from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from nntool.cli.reading import add_reading_arguments, check_free, reading_options
from nntool.cli.recipe import Recipe, choose_classes, choose_inputs, position
from nntool.cli.report import report
from nntool.cli.run import FitSettings
from nntool.cli.scores import Rows, ScoredSet, beats_guessing, classification_scores, regression_scores
from nntool.files.atomic import write_whole
from nntool.files.workspace import save
from nntool.objective import Array
from nntool.optim.table import TRAINERS
from nntool.params import one_of
from nntool.tables.cells import quoted
from nntool.tables.samples import Columns, encode
from nntool.tables.table import DataTable, listing, read_table

OUTPUTS = "net.npz", "report.html", "repeat.py"
FEWEST_ROWS = 10
_SUPERVISED = one_of(*(name for name, trainer in TRAINERS.items() if trainer.supervised))


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--target",
        required=True,
        metavar="COLUMN",
        help="what to predict: a column's name, or its number from 1",
    )
    add("--task", choices=("regression", "classification"), help="overrule the choice made from the target")
    add(
        "--hidden",
        type=int,
        nargs="+",
        default=[10],
        metavar="N",
        help="each hidden layer's size (default: 10)",
    )
    add("--train", metavar="TRAINER", help="default: trainlm for regression, trainscg for classification")
    add(
        "--seed",
        type=int,
        metavar="N",
        help="for the split and the first weights (default: drawn and recorded)",
    )
    add("--out", type=Path, metavar="DIR", help="the folder to write to (default: FILE's name with -fit)")
    add("--force", action="store_true", help=f"replace {', '.join(OUTPUTS)} in that folder")
    for name, meaning in [
        ("--inputs", "use exactly these columns"),
        ("--ignore", "leave these columns out"),
        ("--labels", "take these columns as labels, as they are spelt, even if they hold numbers"),
    ]:
        add(name, nargs="+", action="extend", default=[], metavar="COLUMN", help=meaning)
    add("--fill-missing", action="store_true", help="keep rows that lack an input, by using fixunknowns")
    add_reading_arguments(parser)


def run(arguments: Namespace) -> None:
    options = reading_options(arguments)
    table = read_table(arguments.file, options, verbatim=bool(arguments.labels))
    folder = arguments.out or Path(f"{arguments.file.stem}-fit")
    net_path, report_path, script_path = paths = [folder / name for name in OUTPUTS]
    check_free(paths, [arguments.file], arguments.force)
    if any(map(Path.is_file, net_path.parents)):
        raise NotADirectoryError(
            f"{folder} cannot be a folder, since a file is in the way. Choose another --out."
        )

    recipe, remarks = _recipe(table, arguments)
    if not arguments.labels and (recipe.classes or any(recipe.inputs.values())):  # a label may be spelt 01
        table = read_table(arguments.file, options, verbatim=True)
        recipe, remarks = _recipe(table, arguments)
    x, t, dropped = _samples(table, recipe, arguments.fill_missing)
    remarks += dropped
    print(*remarks, sep="\n", flush=True)
    trainer = _SUPERVISED.check("--train", arguments.train or ("trainscg" if recipe.classes else "trainlm"))
    seed = secrets.randbelow(2**31) if arguments.seed is None else arguments.seed
    job = FitSettings(
        arguments.file, options, recipe, arguments.hidden, trainer, seed, arguments.fill_missing
    )
    with warnings.catch_warnings(record=True, action="always") as caught:
        net = job.train(x, t)
    tr, y = net.tr, net(x)
    sets = {"Training": tr.trainInd, "Validation": tr.valInd, "Test": tr.testInd}
    parts = [ScoredSet(t[:, rows], y[:, rows], name) for name, rows in sets.items() if len(rows)]
    recipe = recipe.trained_on(x[:, tr.trainInd])
    net.userdata.columns = recipe.to_text()
    cautions = [str(warning.message) for warning in caught] + _cautions(recipe, parts)
    scores = (classification_scores if recipe.classes else regression_scores)(parts)
    print(*cautions, f"{trainer}, seed {seed}, {tr.num_epochs} epochs. {tr.stop}", _aligned(scores), sep="\n")

    script = job.script(tr.best_tperf)
    page = report(job, net, parts, scores, remarks + cautions, script)
    folder.mkdir(parents=True, exist_ok=True)
    save(net_path, net=net, tr=tr)
    write_whole(report_path, page.encode())
    write_whole(script_path, script.encode())
    print(f"Wrote {', '.join(map(str, paths))}.\nNext: nntool predict {_argument(str(net_path))} FILE")


def _argument(path: str) -> str:
    """Write a path so that the user's shell passes it on as it is."""
    path = f"./{path}" if path.startswith("-") else path
    if sys.platform != "win32":
        return shlex.quote(path)
    # Only double quotes serve both cmd and PowerShell. Within them, cmd expands %x% and PowerShell $x.
    if re.search(r"%.*%|[$`\u201c-\u201e]", path):
        return "NET"
    return path if re.fullmatch(r"[\w.:\\/-]+", path) else f'"{path}"'


def _recipe(table: DataTable, arguments: Namespace) -> tuple[Recipe, list[str]]:
    """Choose the task and the columns, and say what was chosen."""
    target = position(table, arguments.target)
    named, ignored, literal = (
        [position(table, column) for column in columns]
        for columns in (arguments.inputs, arguments.ignore, arguments.labels)
    )
    if target in named:
        raise ValueError(f"{quoted(table.names[target])} is the target. Take it out of --inputs.")
    classes, reason = choose_classes(
        table, target, arguments.task, target in literal and arguments.task != "regression"
    )
    columns = [column for column in named or range(len(table.names)) if column not in (target, *ignored)]
    inputs, left_out = choose_inputs(table, columns, literal, insisted=bool(named))

    task, other = ("Classification", "regression") if classes else ("Regression", "classification")
    summary = (
        f"{task}{', as asked' * bool(arguments.task)}: {reason}{f' ({listing(classes)})' if classes else ''}."
    )
    if not arguments.task and reason.endswith("whole numbers"):
        summary += f" --task {other} overrules this."
    remarks = [summary, f"Read {len(table)} rows of {table.body.source}. Inputs: {listing(list(inputs))}."]
    remarks += _label_remarks(table, inputs)
    if not table.has_header:
        remarks.append(f"The file has no column names, so they are Var1 to Var{len(table.names)}.")
    remarks += [f"Left out {quoted(name)}, which {flaw}." for name, flaw in left_out.items()]
    return Recipe(inputs, table.names[target], classes, table.names, table.has_header), remarks + table.notes


def _label_remarks(table: DataTable, inputs: Columns) -> list[str]:
    labelled = {name: labels for name, labels in inputs.items() if labels}
    counts = ", ".join(f"{quoted(name)} ({len(labels)})" for name, labels in labelled.items())
    remarks = [f"Taken as labels, with an input for each: {counts}."] if labelled else []
    for name, labels in labelled.items():
        if (gaps := table.labels(table.names.index(name), labels) == "").any():
            remarks.append(
                f"{quoted(name)} is empty in {table.count(gaps)}, which counts as a label. "
                "If the cell above is meant, as in merged cells, fill it down."
            )
    return remarks


def _samples(table: DataTable, recipe: Recipe, fill_missing: bool) -> tuple[Array, Array, list[str]]:
    """Return the usable rows as inputs and targets, and say which are not."""
    x, t = encode(table, recipe.inputs), encode(table, recipe.targets)
    no_target = np.isnan(t).any(0)
    no_input = np.isnan(x).any(0) & ~no_target & (not fill_missing)
    remarks = []
    if no_target.any():
        remarks.append(f"Left out {table.count(no_target)} without a target.")
        written = set(table.body.text(no_target, table.names.index(recipe.target))) - {""}
        if recipe.classes and written:
            remarks[0] += f" To take {listing(sorted(written))} as a class, name the target after --labels."
    if no_input.any():
        gaps = {
            name: int(np.isnan(table.numbers(table.names.index(name))).sum())
            for name, labels in recipe.inputs.items()
            if labels is None
        }
        worst = max(gaps, key=gaps.__getitem__)
        lacking = (
            f"{table.count(no_input)} with a missing input, most often {quoted(worst)}. "
            "Pass --fill-missing to keep them, or --ignore that column."
        )
        if 2 * no_input.sum() > (~no_target).sum():
            raise ValueError(f"Most of the data would be lost: {lacking}")
        remarks.append(f"Left out {lacking}")
    usable = ~(no_target | no_input)
    if usable.sum() < FEWEST_ROWS:
        raise ValueError(
            f"Expected at least {FEWEST_ROWS} complete rows to train and test on, got {usable.sum()}."
        )
    if not np.ptp(t[:, usable], axis=1).any():
        raise ValueError(
            f"The target {quoted(recipe.target)} is constant in the complete rows. "
            "Pass --fill-missing to keep the others."
        )
    return x[:, usable], t[:, usable], remarks


def _cautions(recipe: Recipe, parts: list[ScoredSet]) -> list[str]:
    """Say what the network has not learnt."""
    cautions = []
    if absent := [label for i, label in enumerate(recipe.classes or []) if not parts[0].t[i].any()]:
        cautions.append(f"No training row has the class {listing(absent)}, so it was not learnt.")
    unlearnt = [recipe.rows[i] for i in recipe.unlearnt]
    for name in dict(unlearnt):
        labels = listing([label or "" for column, label in unlearnt if column == name])
        cautions.append(f"No training row has {labels} in {quoted(name)}, so such rows get no prediction.")
    if not beats_guessing(parts[0], parts[-1]):
        cautions.append(
            "On the test rows the network does little or no better than a plain guess. "
            "Try more rows, other inputs, fewer --hidden neurons or --train trainbr."
        )
    return cautions


def _aligned(rows: Rows) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows)
    return "\n" + "\n".join(lines) + "\n"
