"""A `Listing` without delays as an ONNX model. Samples are rows there, as runtimes expect."""

from typing import Any

import numpy as np

from nntool.export.program import Constant, Listing, NamedValue, Operand
from nntool.extras import require

_OPSET, _IR_VERSION = 18, 8  # stated, because the newest that onnx knows is often too new for a runtime


class _Graph:
    """Collects nodes. Calling it adds one, and returns the name of its result."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self.onnx, self.dtype = require("onnx", "onnx"), dtype
        self.element = self.onnx.helper.np_dtype_to_tensor_dtype(dtype)
        self.nodes: list[Any] = []
        self.tensors: list[Any] = []

    def __call__(self, operator: str, *inputs: Any, result: str = "", **attributes: Any) -> str:
        names = [item if isinstance(item, str) else self.tensor(item) for item in inputs]
        result = result or f"{operator}_{len(self.nodes)}"
        self.nodes.append(self.onnx.helper.make_node(operator, names, [result], **attributes))
        return result

    def tensor(self, values: Any, name: str = "") -> str:
        array = np.asarray(values)
        array = array.astype(self.dtype if array.dtype.kind == "f" else np.int64)
        self.tensors.append(self.onnx.numpy_helper.from_array(array, name or f"value_{len(self.tensors)}"))
        return str(self.tensors[-1].name)


def _fold(g: _Graph, operator: str, first: str, *others: str) -> str:
    for other in others:
        first = g(operator, first, other)
    return first


def _spread(g: _Graph, row: str) -> str:
    return g("Expand", row, g("Concat", g("Shape", "x", end=1), [1], axis=0))


def _normprod(g: _Graph, weights: str, p: str) -> str:
    total = g("ReduceSum", p, [1])
    return g("MatMul", g("Div", p, g("Where", g("Equal", total, 0.0), 1.0, total)), weights)


def _dist(g: _Graph, weights: str, p: str) -> str:
    gaps = g("Sub", g("Unsqueeze", p, [2]), weights)
    return g("Sqrt", g("ReduceSum", g("Mul", gaps, gaps), [1], keepdims=0))


# Runtimes differ on NaN in Relu, Clip and ArgMax. A comparison with NaN is false everywhere.
def _floor(g: _Graph, n: str, low: float) -> str:
    return g("Where", g("Less", n, low), low, n)


def _clip(g: _Graph, n: str, low: float) -> str:
    return g("Where", g("Greater", n, 1.0), 1.0, _floor(g, n, low))


def _hard_limit(g: _Graph, n: str, low: float) -> str:
    return g("Where", g("GreaterOrEqual", n, 0.0), 1.0, g("Where", g("Less", n, 0.0), low, n))


def _nan_in_sample(g: _Graph, n: str) -> str:
    return g("ReduceSum", g("Where", g("IsNaN", n), n, 0.0), [1])


def _compet(g: _Graph, n: str) -> str:
    positions = g("Range", 0, g("Gather", g("Shape", n), 1), 1)
    winners = g("Cast", g("Equal", positions, g("ArgMax", n, axis=1)), to=g.element)
    return g("Add", winners, _nan_in_sample(g, n))


def _minus_square(g: _Graph, n: str) -> str:
    return g("Neg", g("Mul", n, n))


# Each takes the graph and the operands, and returns the name of its result.
_OPERATIONS: dict[str, Any] = {
    "slice": lambda g, s, rows: g("Slice", s, [rows.start], [rows.stop], [1]),
    "select": lambda g, s, rows: g("Gather", s, rows, axis=1),
    "stack": lambda g, *signals: g("Concat", *signals, axis=1),
    "netsum": lambda g, *terms: _fold(g, "Add", *terms),
    "netprod": lambda g, *terms: _fold(g, "Mul", *terms),
    "spread": _spread,
    "scale": lambda g, s, offset, gain, shift: g("Add", g("Mul", g("Sub", s, offset), gain), shift),
    "unscale": lambda g, s, offset, gain, shift: g("Add", g("Div", g("Sub", s, shift), gain), offset),
    "fill": lambda g, s, means: g("Where", g("IsNaN", s), means, s),
    "known": lambda g, s: g("Cast", g("Not", g("IsNaN", s)), to=g.element),
    "dotprod": lambda g, weights, p: g("MatMul", p, weights),
    "normprod": _normprod,
    "dist": _dist,
    "negdist": lambda g, weights, p: g("Neg", _dist(g, weights, p)),
    "purelin": lambda g, n: n,
    "tansig": lambda g, n: g("Tanh", n),
    "logsig": lambda g, n: g("Sigmoid", n),
    "poslin": lambda g, n: _floor(g, n, 0.0),
    "satlin": lambda g, n: _clip(g, n, 0.0),
    "satlins": lambda g, n: _clip(g, n, -1.0),
    "hardlim": lambda g, n: _hard_limit(g, n, 0.0),
    "hardlims": lambda g, n: _hard_limit(g, n, -1.0),
    "radbas": lambda g, n: g("Exp", _minus_square(g, n)),
    "radbasn": lambda g, n: g("Softmax", _minus_square(g, n)),
    "tribas": lambda g, n: _floor(g, g("Sub", 1.0, g("Abs", n)), 0.0),
    "softmax": lambda g, n: g("Softmax", n),
    "compet": _compet,
    "elliotsig": lambda g, n: g("Div", n, g("Add", 1.0, g("Abs", n))),
    "elliot2sig": lambda g, n: g("Div", g("Mul", n, g("Abs", n)), g("Add", 1.0, g("Mul", n, n))),
    "netinv": lambda g, n: g("Reciprocal", n),
}


def render(program: Listing, dtype: np.dtype[Any]) -> bytes:
    """Return the model file's contents."""
    g = _Graph(dtype)
    names = {constant.name: g.tensor(constant.values.T, constant.name) for constant in program.constants}
    names["x"] = "x"

    def value(operand: Operand) -> Any:
        return names[operand.name] if isinstance(operand, NamedValue | Constant) else operand

    for target, operation, operands, _ in program.assignments:
        names[target.name] = _OPERATIONS[operation](g, *map(value, operands))
    g("Identity", names["y"], result="y")

    helper = g.onnx.helper
    x, y = (
        helper.make_tensor_value_info(s.name, g.element, ["samples", s.rows]) for s in (program.x, program.y)
    )
    model = helper.make_model(
        helper.make_graph(g.nodes, "network", [x], [y], g.tensors, doc_string=f"The network {program.title}"),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="nntool",
    )
    return bytes(model.SerializeToString())
