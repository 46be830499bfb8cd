"""A `Listing` as a Python module that needs only NumPy."""

import keyword
from string import Template

from nntool.export import text
from nntool.export.program import Assignment, Constant, Listing, Piece

FIRST = 0

_FORMS = {
    "slice": "{0}[{1}]",
    "select": "{0}[{1}]",
    "stack": "np.vstack([{all}])",
    "netsum": "{all}",
    "netprod": "{all}",
    "spread": "np.tile({0}, x.shape[1])",
    "scale": "({0} - {1}) * {2} + {3}",
    "unscale": "({0} - {3}) / {2} + {1}",
    "fill": "np.where(np.isnan({0}), {1}, {0})",
    "known": "1.0 - np.isnan({0})",
    "join": "np.hstack([{0}, {1}])",
    "advance": "np.hstack([{0}[:, x.shape[1] :], {1}])",
    "taps": "_taps({0}, {2} - {1}, x.shape[1])",
    "dotprod": "{0} @ {1}",
    "normprod": "{0} @ _normalised({1})",
    "dist": "_dist({0}, {1})",
    "negdist": "-_dist({0}, {1})",
    "purelin": "{0}",
    "tansig": "np.tanh({0})",
    "logsig": "1 / (1 + np.exp(-{0}))",
    "poslin": "np.maximum({0}, 0)",
    "satlin": "np.clip({0}, 0, 1)",
    "satlins": "np.clip({0}, -1, 1)",
    "hardlim": "np.heaviside({0}, 1)",
    "hardlims": "2 * np.heaviside({0}, 1) - 1",
    "radbas": "np.exp(-{0} * {0})",
    "radbasn": "_softmax(-{0} * {0})",
    "tribas": "np.maximum(1 - np.abs({0}), 0)",
    "softmax": "_softmax({0})",
    "compet": "_compet({0})",
    "elliotsig": "{0} / (1 + np.abs({0}))",
    "elliot2sig": "{0} * np.abs({0}) / (1 + {0} * {0})",
    "netinv": "1 / {0}",
}

_HELPERS = {
    "_taps": """\
def _taps(history, steps, samples):
    return np.vstack([history[:, step * samples : (step + 1) * samples] for step in steps])""",
    "_normalised": """\
def _normalised(p):
    total = p.sum(axis=0)
    return p / np.where(total == 0, 1, total)""",
    "_dist": """\
def _dist(weights, p):
    return np.array([np.linalg.norm(p - row[:, None], axis=0) for row in weights])""",
    "_softmax": """\
def _softmax(n):
    powers = np.exp(n - n.max(axis=0))
    return powers / powers.sum(axis=0)""",
    "_compet": """\
def _compet(n):
    winners = np.arange(len(n))[:, None] == n.argmax(axis=0)
    return np.where(np.isnan(n).any(axis=0), np.nan, winners)""",
    "_states": """\
def _states(data, shape, what):
    if data is None or 0 in np.shape(data):
        return np.zeros(shape)
    states = _read(data, shape[0], what)
    if np.atleast_3d(states).shape != shape:
        raise ValueError(f"Expected {what} of shape {shape} (rows, delays, series), got {states.shape}.")
    return states""",
    "_read": """\
def _read(data, rows, what):
    array = np.asarray(data, dtype=float)
    if hasattr(data, "columns"):  # a DataFrame has its samples in rows
        array = array.T
    elif hasattr(data, "signals") and data.samples > 1:  # an nntool sequence of several series
        array = array.reshape(len(array), data.steps, data.samples)
    elif array.ndim < 2:
        array = array.reshape((-1, 1) if array.size == rows else (1, array.size))
    if len(array) != rows or array.ndim > 3:
        raise ValueError(f"Expected {what} of {rows} rows, with samples in columns, got shape {array.shape}.")
    return array""",
}

_STATIC = '''\
def $name(x):
    """Return the outputs, $outputs x samples, for the inputs x, $inputs x samples."""
    x = _read(x, $inputs, "x")
    return _step(x.reshape($inputs, -1)).reshape($outputs, *x.shape[1:])'''

_SERIES = '''\
def $name($first, xi=None, ai=None, *, nargout=1):
    """Run a time series. Return y, $outputs x steps, or the first `nargout` of y, xf and af.

    $about
    xi, $inputs x $input_delays, and ai, $neurons x $layer_delays, are the past inputs and layer outputs,
    oldest first and zeros by default. Pass xf and af in their place to go on where a call ended.
    For several series at once, give each array a third axis.
    """
$start
    _, steps, samples = np.atleast_3d(x).shape
    xi = _states(xi, ($inputs, $input_delays, samples), "xi").reshape($inputs, $input_delays * samples)
    ai = _states(ai, ($neurons, $layer_delays, samples), "ai").reshape($neurons, $layer_delays * samples)
    y = np.empty(($outputs, steps, samples))
    for step in range(steps):
        y[:, step], xi, ai = _step(np.atleast_3d(x)[:, step], xi, ai)
    series = x.shape[2:]
    y = y.reshape($outputs, steps, *series)
    xf, af = xi.reshape($inputs, $input_delays, *series), ai.reshape($neurons, $layer_delays, *series)
    return y if nargout == 1 else (y, xf, af)[:nargout]'''

_WITH_INPUT = {"first": "x", "about": "x is $inputs x steps.", "start": '    x = _read(x, $inputs, "x")'}
_WITHOUT_INPUT = {
    "first": "steps",
    "about": "The network has no input, and runs for a number of steps.",
    "start": """\
    series = () if ai is None or 0 in np.shape(ai) else _read(ai, $neurons, "ai").shape[2:]
    x = np.empty((0, getattr(steps, "steps", steps), *series))""",
}

_MATRIX_ONLY = '''\
def $name($arguments, *, nargout=$count):
    """Return the first `nargout` of $names.

$sizes
    """
$stacking
    $call
    results = [$results]
    return results[0] if nargout == 1 else tuple(results[:nargout])'''

_HEADER = '''\
"""A neural network as a stand-alone function, written by nntool's genFunction."""

import numpy as np

# The constants of $title
$constants'''

_STEP = """\
@np.errstate(over="ignore", divide="ignore", invalid="ignore")
def _step($arguments):
$body
    return $results"""

RESERVED = {*keyword.kwlist, "np", "numpy", "float"} | text.called_names(
    [*_HELPERS.values(), _SERIES, _MATRIX_ONLY, *_WITHOUT_INPUT.values()]
)


def render(program: Listing, name: str, matrix_only: bool) -> str:
    """Return the module's text."""
    steps_through_time = program.dynamic or not program.inputs
    entry = _STATIC
    if steps_through_time:
        entry = Template(_SERIES).safe_substitute(_WITH_INPUT if program.inputs else _WITHOUT_INPUT)
    functions = [Template(entry).substitute(text.sizes(program), name="_run" if matrix_only else name)]
    if matrix_only:
        functions.insert(0, _matrix_only(program, name, steps_through_time))
    states = ", xi, ai" if steps_through_time else ""
    body = text.indented(text.body(program, "#", _statement))
    functions.append(Template(_STEP).substitute(arguments=f"x{states}", body=body, results=f"y{states}"))
    functions += text.used_helpers("".join(functions), _HELPERS)
    constants = "\n".join(map(_constant, program.constants))
    header = Template(_HEADER).substitute(title=program.title, constants=constants)
    return "\n\n\n".join([header, *functions]) + "\n"


def _matrix_only(program: Listing, name: str, steps_through_time: bool) -> str:
    arguments, results = program.matrix_arguments, program.matrix_results
    first = "x" if program.inputs else "steps"
    inputs = [_read(piece) for piece in arguments if piece.stack is program.x]
    stacking = [f"x = np.concatenate([{', '.join(inputs)}])"] if inputs else []
    if steps_through_time:
        stacking += [f"{s.name} = np.zeros(({s.rows}, {s.steps}))" for s in (program.xi, program.ai)]
        for piece in arguments[len(inputs) :]:
            shape = len(piece.rows), piece.stack.steps, 1
            states = f'_states({piece.name}, {shape}, "{piece.name}")'
            stacking.append(f"{_rows(piece)} = np.atleast_3d({states})[:, :, 0]")
    return Template(_MATRIX_ONLY).substitute(
        name=name,
        arguments=", ".join([first] * (not inputs) + [piece.name for piece in arguments]),
        count=len(program.outputs),
        names=", ".join(piece.name for piece in results),
        sizes=text.indented("\n".join(text.matrix_list(program))),
        stacking=text.indented("\n".join(stacking)),
        call=f"y, xi, ai = _run({first}, xi, ai, nargout=3)" if steps_through_time else "y = _run(x)",
        results=", ".join(map(_rows, results)),
    )


def _read(piece: Piece) -> str:
    return f'_read({piece.name}, {len(piece.rows)}, "{piece.name}")'


def _rows(piece: Piece) -> str:
    return f"{piece.stack.name}[{_span(piece.rows)}]"


def _span(rows: range) -> str:
    return f"{rows.start}:{rows.stop}"


def _statement(assignment: Assignment) -> str:
    return f"{assignment.target.name} = {text.expression(assignment, _FORMS, ' * ', _span)}"


def _constant(constant: Constant) -> str:
    name, values = constant
    if values.ndim == 2:
        rows = ("[" + "\n ".join(text.number_lines(row, "np.nan", "np.inf")) + "]," for row in values)
        return f"{name} = np.array([\n" + text.indented("\n".join(rows)) + "\n])"
    numbers = f"\n{text.INDENT}".join(text.number_lines(values, "np.nan", "np.inf"))
    return f"{name} = np.array([{numbers}])" + ("[:, None]" if values.dtype.kind == "f" else "")
