"""What `fit` and `predict` share: the options that say how to read a file, and care for existing files."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterable
from pathlib import Path

from nntool.files.atomic import prepare_to_replace
from nntool.tables.cells import ReadOptions


def add_reading_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="a CSV, text or Excel file with a sample a row"
    )
    add = parser.add_argument_group(
        "reading FILE", "Each is worked out from the file unless given."
    ).add_argument
    add("--sheet", dest="Sheet", metavar="NAME", help="a worksheet's name, or its number from 1")
    add("--range", dest="Range", metavar="CELLS", help="the part to read, such as B2:F100, B:F or 2:100")
    add("--skip", dest="NumHeaderLines", metavar="N", type=int, help="the number of title lines to skip")
    add("--header", dest="ReadVariableNames", action=BooleanOptionalAction, help="whether columns are named")
    add("--delimiter", dest="Delimiter", metavar="CHAR", help="a character, or tab or space")
    add("--decimal", dest="DecimalSeparator", metavar="MARK", help="the decimal mark, a point or a comma")
    add("--encoding", dest="Encoding", metavar="NAME", help="that of a text file (always UTF-8 unless given)")


def reading_options(arguments: Namespace) -> ReadOptions:
    return ReadOptions(**{name: getattr(arguments, name) for name in ReadOptions.__annotations__})


def check_free(outputs: Iterable[Path], inputs: Iterable[Path], force: bool) -> None:
    """Refuse to replace a file without `force`, and an input even with it."""
    for path in filter(Path.exists, outputs):
        if any(map(path.samefile, inputs)):
            raise FileExistsError(f"{path} is an input of this command. Choose another --out.")
        if path.is_dir():
            raise IsADirectoryError(f"{path} is a folder, where a file is to go. Choose another --out.")
        if not force:
            raise FileExistsError(f"{path} exists. Choose another --out, or pass --force to replace it.")
        prepare_to_replace(path)
