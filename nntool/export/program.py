"""What every printer reads: one time step of a network, as a list of assignments.

A signal has one column per sample. A history holds several time steps side by side, oldest first.
All inputs are stacked in ``x`` and all outputs in ``y``; ``xi`` and ``ai`` are the histories of the
stacked inputs and layers. The operations are the transfer functions, the weight functions, and these:

=================================  ==========================================================
slice(s, range), select(s, rows)   some rows, counted from 0
stack(s...)                        one signal above another
netsum(s...), netprod(s...)        sum and product
spread(column)                     a constant, for every sample
scale(s, offset, gain, shift)      (s - offset) * gain + shift; unscale is its inverse
fill(s, column), known(s)          NaN replaced by a constant; 0 for NaN and 1 otherwise
join(history, s)                   a history with one more step; advance also drops the oldest
taps(history, delays, now)         the steps ``now - delay``, stacked
=================================  ==========================================================
"""

from typing import Any, NamedTuple

from numpy.typing import NDArray


class NamedValue(NamedTuple):
    name: str
    rows: int
    steps: int = 0  # of a history; 0 for the present alone


class Constant(NamedTuple):
    """A matrix of weights, or a vector: a column of numbers, or whole numbers that are rows or delays."""

    name: str
    values: NDArray[Any]


Operand = NamedValue | Constant | range | int


class Assignment(NamedTuple):
    target: NamedValue
    operation: str
    operands: tuple[Operand, ...]
    section: str  # a heading that is safe in a one-line comment

    @property
    def signals(self) -> list[NamedValue]:
        return [operand for operand in self.operands if isinstance(operand, NamedValue)]


class RowSpan(NamedTuple):
    """The rows of one input, output or layer in their stack."""

    number: int
    rows: range
    delayed: bool = False  # some weight reads its past


class Piece(NamedTuple):
    """Some rows of x, y, xi or ai, passed as a matrix of their own."""

    name: str
    stack: NamedValue
    rows: range


class Listing(NamedTuple):
    title: str  # safe in a one-line comment
    inputs: list[RowSpan]
    layers: list[RowSpan]
    outputs: list[RowSpan]
    x: NamedValue
    y: NamedValue
    xi: NamedValue
    ai: NamedValue
    assignments: list[Assignment]

    @property
    def dynamic(self) -> bool:
        return self.xi.steps + self.ai.steps > 0

    @property
    def constants(self) -> list[Constant]:
        operands = (operand for assignment in self.assignments for operand in assignment.operands)
        return list({item.name: item for item in operands if isinstance(item, Constant)}.values())

    @property
    def operations(self) -> set[str]:
        return {assignment.operation for assignment in self.assignments}

    @property
    def matrix_arguments(self) -> list[Piece]:
        """What the MatrixOnly form takes."""
        return _pieces("x", self.x, self.inputs) + self._states("xi", "ai")

    @property
    def matrix_results(self) -> list[Piece]:
        """What the MatrixOnly form returns."""
        return _pieces("y", self.y, self.outputs) + self._states("xf", "af")

    def _states(self, input_stem: str, layer_stem: str) -> list[Piece]:
        inputs, layers = ([part for part in parts if part.delayed] for parts in (self.inputs, self.layers))
        return _pieces(input_stem, self.xi, inputs) + _pieces(layer_stem, self.ai, layers)


def _pieces(stem: str, stack: NamedValue, parts: list[RowSpan]) -> list[Piece]:
    return [Piece(f"{stem}{part.number}", stack, part.rows) for part in parts]
