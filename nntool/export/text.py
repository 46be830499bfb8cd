"""What the printers of source code share."""

import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from itertools import groupby
from typing import Any

from numpy.typing import NDArray

from nntool.export.program import Assignment, Constant, Listing, NamedValue, Operand

INDENT = "    "
_WIDTH = 100
_SEPARATORS = {"stack": ", ", "netsum": " + "}


def number_lines(values: NDArray[Any], nan: str, infinity: str) -> list[str]:
    """Return a vector as lines of numbers and commas. Each number reads back to the same bits."""
    text = ", ".join(map(repr, values.tolist())).replace("nan", nan).replace("inf", infinity)
    return textwrap.wrap(text, _WIDTH, break_on_hyphens=False)


def expression(
    assignment: Assignment, forms: Mapping[str, str], times: str, span: Callable[[range], str]
) -> str:
    """Fill in an operation's form. Its fields are the operands by position, or `all` of them."""

    def spell(operand: Operand) -> str:
        if isinstance(operand, NamedValue | Constant):
            return operand.name
        return span(operand) if isinstance(operand, range) else str(operand)

    operation, operands = assignment.operation, list(map(spell, assignment.operands))
    if operation == "stack" and len(operands) == 1:
        return operands[0]
    return forms[operation].format(*operands, all=_SEPARATORS.get(operation, times).join(operands))


def body(program: Listing, comment: str, statement: Callable[[Assignment], str]) -> str:
    """Return the assignments in paragraphs, each under its heading."""
    return "\n\n".join(
        "\n".join([f"{comment} {section}", *map(statement, assignments)])
        for section, assignments in groupby(program.assignments, lambda assignment: assignment.section)
    )


def indented(text: str, levels: int = 1) -> str:
    return textwrap.indent(text, INDENT * levels)


def used_helpers(code: str, helpers: Mapping[str, str]) -> list[str]:
    """Return the helpers that some code calls, directly or through one listed before them."""
    used: list[str] = []
    for name, source in helpers.items():
        if any(f"{name}(" in text for text in (code, *used)):
            used.append(source)
    return used


def called_names(sources: Iterable[str]) -> set[str]:
    """Return the functions that some code calls, which a generated function must not hide."""
    return set(re.findall(r"(?<![\w.$])(\w+)\(", "\n".join(sources)))


def sizes(program: Listing) -> dict[str, int]:
    """Return the fields that every language's templates use."""
    return {
        "inputs": program.x.rows,
        "outputs": program.y.rows,
        "neurons": program.ai.rows,
        "input_delays": program.xi.steps,
        "layer_delays": program.ai.steps,
    }


def matrix_list(program: Listing) -> list[str]:
    """Describe the arguments and results of the MatrixOnly form, one a line."""
    columns = "steps" if program.dynamic else "samples"
    return [
        f"{name}: {len(rows)} x {f'{stack.steps} delay states, oldest first' if stack.steps else columns}"
        for name, stack, rows in program.matrix_arguments + program.matrix_results
    ]
