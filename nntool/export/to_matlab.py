"""A `Listing` as a function file for MATLAB (R2016b on) and Octave, which needs no toolbox."""

from string import Template

from nntool.export import text
from nntool.export.program import Assignment, Constant, Listing, Piece, RowSpan

FIRST = 1

_FORMS = {
    "slice": "{0}({1}, :)",
    "select": "{0}({1} + 1, :)",
    "stack": "vertcat({all})",
    "netsum": "{all}",
    "netprod": "{all}",
    "spread": "repmat({0}, 1, size(x, 2))",
    "scale": "({0} - {1}) .* {2} + {3}",
    "unscale": "({0} - {3}) ./ {2} + {1}",
    "fill": "fill_gaps({0}, {1})",
    "known": "double(~isnan({0}))",
    "join": "[{0}, {1}]",
    "advance": "[{0}(:, Q + 1:end), {1}]",
    "taps": "taps({0}, {2} - {1}, Q)",
    "dotprod": "{0} * {1}",
    "normprod": "{0} * normalised({1})",
    "dist": "distances({0}, {1})",
    "negdist": "-distances({0}, {1})",
    "purelin": "{0}",
    "tansig": "tanh({0})",
    "logsig": "1 ./ (1 + exp(-{0}))",
    "poslin": "clipped({0}, 0, Inf)",
    "satlin": "clipped({0}, 0, 1)",
    "satlins": "clipped({0}, -1, 1)",
    "hardlim": "sign(sign({0}) + 1)",
    "hardlims": "2 * sign(sign({0}) + 1) - 1",
    "radbas": "exp(-{0} .^ 2)",
    "radbasn": "soft_maximum(-{0} .^ 2)",
    "tribas": "clipped(1 - abs({0}), 0, 1)",
    "softmax": "soft_maximum({0})",
    "compet": "winners({0})",
    "elliotsig": "{0} ./ (1 + abs({0}))",
    "elliot2sig": "{0} .* abs({0}) ./ (1 + {0} .^ 2)",
    "netinv": "1 ./ {0}",
}

_HELPERS = {
    "fill_gaps": """\
function x = fill_gaps(x, means)
    means = repmat(means, 1, size(x, 2));
    x(isnan(x)) = means(isnan(x));
end""",
    "taps": """\
function p = taps(history, steps, Q)
    p = cell2mat(arrayfun(@(k) {history(:, k * Q + (1:Q))}, steps));
end""",
    "normalised": """\
function p = normalised(p)
    total = sum(p, 1);
    p = p ./ (total + (total == 0));
end""",
    "distances": """\
function z = distances(weights, p)
    z = zeros(size(weights, 1), size(p, 2));
    for i = 1:size(weights, 1)
        z(i, :) = sqrt(sum((p - weights(i, :)') .^ 2, 1));
    end
end""",
    "clipped": """\
function n = clipped(n, low, high)
    n(n < low) = low;
    n(n > high) = high;
end""",
    "soft_maximum": """\
function a = soft_maximum(n)
    a = exp(n - max(n, [], 1));
    a = a ./ sum(a, 1);
end""",
    "winners": """\
function a = winners(n)
    [~, best] = max(n, [], 1);
    a = double((1:size(n, 1))' == best);
    a(:, any(isnan(n), 1)) = NaN;
end""",
    "stacked_states": """\
function states = stacked_states(given, sizes, delays, Q, what)
    states = zeros(sum(sizes), delays * Q);
    if isempty(given), return; end
    if ~iscell(given) || ~isequal(size(given), [numel(sizes), delays])
        error('Expected %s as a %d x %d cell.', what, numel(sizes), delays);
    end
    for entry = find(~cellfun('isempty', given(:)))'
        [i, k] = ind2sub(size(given), entry);
        place = sum(sizes(1:i - 1)) + (1:sizes(i));
        states(place, (k - 1) * Q + (1:Q)) = checked(given{i, k}, sizes(i), Q, what);
    end
end""",
    "as_cell": """\
function entries = as_cell(matrix, sizes, steps, Q)
    entries = cell(numel(sizes), steps);
    if ~isempty(entries), entries = mat2cell(matrix, sizes, repmat(Q, 1, steps)); end
end""",
    "checked": """\
function x = checked(x, height, width, what)
    if ~isequal(size(x), [height, width])
        error('Expected %s of %d x %d, with samples in columns, got %s.', ...
            what, height, width, mat2str(size(x)));
    end
    x = double(x);
end""",
}

_CELLS = """\
function [Y, Xf, Af] = $name(X, Xi, Ai)
% The network $title, written by nntool's genFunction.
%
% X and Y are cells of signals x time steps, each entry a matrix of rows x samples.
% A plain matrix is one time step.
% Xi and Ai are cells of the past inputs and layer outputs, oldest first. They are zeros by default.
% Pass Xf and Af in their place to go on where a call ended.
    input_sizes = $input_sizes;
    layer_sizes = $layer_sizes;
    output_sizes = $output_sizes;
    if nargin < 2, Xi = {}; end
    if nargin < 3, Ai = {}; end
    was_cell = iscell(X);
    if ~was_cell, X = {X}; end
    steps = size(X, 2);
$start
    xi = stacked_states(Xi, input_sizes, $input_delays, Q, 'Xi');
    ai = stacked_states(Ai, layer_sizes, $layer_delays, Q, 'Ai');
    $call
    Y = y;
    if was_cell, Y = as_cell(y, output_sizes, steps, Q); end
    Xf = as_cell(xi, input_sizes, $input_delays, Q);
    Af = as_cell(ai, layer_sizes, $layer_delays, Q);
end"""

_WITH_INPUT = """\
    Q = size(X{1}, 2);
    x = checked(cell2mat(X), sum(input_sizes), steps * Q, 'inputs');"""
_WITHOUT_INPUT = """\
    Q = 1;
    if iscell(Ai), Q = max([1; cellfun('size', Ai(:), 2)]); end
    x = zeros(0, steps * Q);"""

_MATRIX_ONLY = """\
function [$results] = $name($arguments)
% The network $title, written by nntool's genFunction.
%
$sizes
$statements
end"""

_STATIC = """\
function y = run_network(x)
$constants

$body
end"""

_SERIES = """\
function [outputs, xi, ai] = run_network(inputs, xi, ai, Q)
$constants

    outputs = zeros($outputs, size(inputs, 2));
    for start = 1:Q:size(inputs, 2)
        x = inputs(:, start:start + Q - 1);

$body
        outputs(:, start:start + Q - 1) = y;
    end
end"""

_KEYWORDS = """break case catch classdef continue do else elseif end endfor endfunction endif endswitch
endwhile for function global if otherwise parfor persistent return spmd switch try until while
nargin Inf NaN isempty"""
RESERVED = {*_KEYWORDS.split()} | text.called_names(
    [*_FORMS.values(), *_HELPERS.values(), _CELLS, _WITH_INPUT, _WITHOUT_INPUT, _SERIES]
)


def render(program: Listing, name: str, matrix_only: bool) -> str:
    """Return the function file's text."""
    call = "[y, xi, ai] = run_network(x, xi, ai, Q);" if program.dynamic else "y = run_network(x);"
    core = Template(_SERIES if program.dynamic else _STATIC).substitute(
        outputs=program.y.rows,
        constants=text.indented("\n".join(map(_constant, program.constants))),
        body=text.indented(text.body(program, "%", _statement), 1 + program.dynamic),
    )
    functions = [(_matrix_only if matrix_only else _cells)(program, name, call), core]
    return "\n\n".join(functions + text.used_helpers("".join(functions), _HELPERS)) + "\n"


def _cells(program: Listing, name: str, call: str) -> str:
    return Template(_CELLS).substitute(
        text.sizes(program),
        name=name,
        title=program.title,
        input_sizes=_sizes(program.inputs),
        layer_sizes=_sizes(program.layers),
        output_sizes=_sizes(program.outputs),
        start=_WITH_INPUT if program.inputs else _WITHOUT_INPUT,
        call=call,
    )


def _matrix_only(program: Listing, name: str, call: str) -> str:
    arguments, results = program.matrix_arguments, program.matrix_results
    statements = [f"x = zeros({program.x.rows}, {'size(x1, 2)' if program.inputs else 'steps'});"]
    if program.dynamic:
        statements += [f"{s.name} = zeros({s.rows}, {s.steps});" for s in (program.xi, program.ai)]
        statements.append("Q = 1;")
    for piece in arguments:
        size = f"{len(piece.rows)}, {piece.stack.steps or 'size(x, 2)'}"
        statements.append(f"{_rows(piece)} = checked({piece.name}, {size}, '{piece.name}');")
    statements += [call, *(f"{piece.name} = {_rows(piece)};" for piece in results)]
    return Template(_MATRIX_ONLY).substitute(
        name=name,
        title=program.title,
        arguments=", ".join(["steps"] * (not program.inputs) + [piece.name for piece in arguments]),
        results=", ".join(piece.name for piece in results),
        sizes="\n".join(f"% {line}" for line in text.matrix_list(program)),
        statements=text.indented("\n".join(statements)),
    )


def _sizes(parts: list[RowSpan]) -> str:
    return str([len(part.rows) for part in parts])


def _rows(piece: Piece) -> str:
    return f"{piece.stack.name}({_span(piece.rows)}, :)"


def _span(rows: range) -> str:
    return f"{rows.start + 1}:{rows.stop}"


def _statement(assignment: Assignment) -> str:
    return f"{assignment.target.name} = {text.expression(assignment, _FORMS, ' .* ', _span)};"


def _constant(constant: Constant) -> str:
    name, values = constant
    rows = [
        f" ...\n{text.INDENT}".join(text.number_lines(row, "NaN", "Inf"))
        for row in values.reshape(-1, values.shape[-1])
    ]
    if values.ndim == 1:
        return f"{name} = [{rows[0]}]';"
    return "\n".join([f"{name} = [", *(f"{text.INDENT}{row};" for row in rows), "];"])
