"""The network's cell arrays, such as ``net.IW`` and ``net.layers``: indexed from 0, column-major."""

from collections.abc import Callable, Iterator
from typing import Any, Generic, NoReturn, TypeVar

import numpy as np

from nntool.data.arrays import as_array, as_whole, past_end, shape_text
from nntool.networks.spec import Key, Spec
from nntool.networks.state import State
from nntool.objective import Array
from nntool.params import brief

Entry = TypeVar("Entry")

_SHOWN = 12


def grid_shape(spec: Spec, kind: str) -> tuple[int, int]:
    """Return the shape of the cell array that holds the weights of a kind."""
    return len(spec.layers), {"b": 1, "IW": len(spec.inputs), "LW": len(spec.layers)}[kind]


class Grid(Generic[Entry]):
    """Entries reached as ``grid[i, j]``, or with one index that runs down the columns."""

    __slots__ = ("_entry", "_name", "shape")

    def __init__(self, name: str, shape: tuple[int, int], entry: Callable[[int, int], Any]) -> None:
        self._name, self.shape, self._entry = name, shape, entry

    def __len__(self) -> int:
        return self.shape[0] * self.shape[1]

    def __iter__(self) -> Iterator[Any]:
        return (self[position] for position in range(len(self)))

    def __call__(self, *index: Any) -> NoReturn:
        raise TypeError(f"net.{self._name} takes square brackets, with positions that count from 0.")

    def __getitem__(self, index: Any) -> Entry:
        if isinstance(index, slice):
            return [self[position] for position in range(len(self))[index]]  # type: ignore[return-value]
        return self._entry(*self._locate(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        raise TypeError(f"An entry of net.{self._name} cannot be replaced whole: assign its properties.")

    def __repr__(self) -> str:
        rows, columns = self.shape
        lines = [f"{rows}x{columns} cell"]
        for i in range(min(rows, _SHOWN) if columns else 0):
            lines.append("".join(f"{_summary(self[i, j]):>18}" for j in range(min(columns, _SHOWN))))
        return "\n".join(lines + ["    ..."] * (max(self.shape) > _SHOWN))

    def _locate(self, index: Any) -> tuple[int, int]:
        rows, columns = self.shape
        if not isinstance(index, tuple):
            column, row = divmod(self._position(index, rows * columns, "entries"), rows)
            return row, column
        if len(index) != 2:
            raise IndexError(f"net.{self._name} takes one or two indices, got {len(index)}.")
        return self._position(index[0], rows, "rows"), self._position(index[1], columns, "columns")

    def _position(self, index: Any, count: int, what: str) -> int:
        if type(index) is not int:
            index = as_whole(index, f"an index of net.{self._name}", minimum=-count)
        if not -count <= index < count:
            raise past_end(index, count, f"{what} of net.{self._name}")
        return index % count


class WeightGrid(Grid[Array]):
    """``net.IW``, ``net.LW`` or ``net.b``. An unconnected entry is an empty matrix."""

    __slots__ = ("_state",)

    def __init__(self, state: State, kind: str) -> None:
        self._state, self._name = state, kind

    @property
    def shape(self) -> tuple[int, int]:  # type: ignore[override]
        return grid_shape(self._state.spec, self._name)

    def __reduce__(self) -> tuple[Any, ...]:
        return WeightGrid, (self._state, self._name)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        """Join the connected matrices, as MATLAB's cell2mat does."""
        rows, columns = self.shape
        lines = [[self[i, j] for j in range(columns) if self[i, j].size] for i in range(rows)]
        lines = [line for line in lines if line]
        if len({sum(matrix.shape[1] for matrix in line) for line in lines}) > 1:
            raise ValueError(f"The rows of net.{self._name} differ in width. Pick one entry, or use getwb.")
        return np.asarray(np.block(lines) if lines else np.empty((0, 0)), dtype=dtype)

    def copy(self) -> "WeightGrid":
        """Return the same weights, detached from the network."""
        return WeightGrid(self._state.copy(), self._name)

    __copy__ = copy

    def _entry(self, row: int, column: int) -> Array:  # type: ignore[override]
        key = Key(self._name, row, column)
        return self._state.view(key) if key in self._state.spec.weights else np.empty((0, 0))

    def __setitem__(self, index: Any, value: Any) -> None:
        self._assign({Key(self._name, *self._locate(index)): value})

    def assign_all(self, values: Any) -> None:
        """Replace every entry, from another grid, a list of rows, or one list that runs down the columns."""
        rows, columns = self.shape
        if isinstance(values, Grid):
            fits = values.shape == self.shape
        elif not isinstance(values, list | tuple):
            raise TypeError(
                f"Expected a {rows} x {columns} list of matrices for net.{self._name}, got "
                f"{type(values).__name__}. To assign one matrix, index it: net.{self._name}[0] = ..."
            )
        else:
            if len(values) == rows and all(_is_row(row, columns) for row in values):
                values = [row[j] for j in range(columns) for row in values]
            fits = len(values) == len(self)
        if not fits:
            raise ValueError(f"Expected {rows} x {columns} entries for net.{self._name}, got {len(values)}.")
        self._assign({Key(self._name, *self._locate(k)): value for k, value in enumerate(values)})

    def _assign(self, values: dict[Key, Any]) -> None:
        state = self._state
        checked = [(key, _checked(state.spec, key, value)) for key, value in values.items()]
        for key, matrix in checked:
            if matrix.size:
                state.mark_assigned([key])
                state.assign(key, matrix)


def _is_row(row: Any, columns: int) -> bool:
    """Tell a row of a nested list from a matrix that is written as a list of rows."""
    return isinstance(row, list | tuple) and len(row) == columns


def _checked(spec: Spec, key: Key, value: Any) -> Array:
    matrix = np.empty((0, 0)) if value is None else as_array(value, f"net.{key.kind}")
    block = spec.layout.blocks.get(key)
    if block is None:
        if matrix.size:
            raise ValueError(
                f"net.{key} is not connected, so it must stay empty. {_connected(spec, key.kind)}"
            )
        return matrix
    rows, columns = block.shape
    if matrix.shape != block.shape:
        flat = matrix.ndim < 2 and 1 in block.shape
        if matrix.size != rows * columns or not (flat or matrix.size == 0):
            raise ValueError(
                f"Expected {rows} x {columns} values for net.{key}, got {shape_text(matrix) or 'one number'}."
                + _remedy(matrix, rows, columns)
            )
        matrix = matrix.reshape(block.shape)
    if np.count_nonzero(np.isfinite(matrix)) < matrix.size:
        raise ValueError(f"Expected finite values for net.{key}, got {brief(matrix)}.")
    return matrix


def _remedy(matrix: Array, rows: int, columns: int) -> str:
    if rows * columns == 0:
        return " The sizes are not known yet: call net = configure(net, x, t) first."
    if matrix.shape == (columns, rows):
        return " Pass its transpose."
    if matrix.size == rows * columns:
        return f" Use reshape(values, {rows}, {columns}), which fills column by column as MATLAB does."
    return " Rows are neurons; columns are the source's processed rows, once for each delay."


def _connected(spec: Spec, kind: str) -> str:
    keys = [str(key) for key in sorted(spec.weights) if key.kind == kind]
    return f"Connected, counting from 0: {', '.join(keys[:_SHOWN]) or 'none'}."


def _summary(entry: Any) -> str:
    if isinstance(entry, np.ndarray):
        return f"[{entry.shape[0]}x{entry.shape[1]} double]"
    return "[]" if entry is None else f"[{type(entry).__name__}]"
