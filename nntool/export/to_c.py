"""A `Listing` as one C99 function of one sample, which allocates nothing and keeps no state of its own."""

from string import Template

from nntool.export import text
from nntool.export.program import Assignment, Constant, Listing, NamedValue, Operand

FIRST = 0

# Row i of the result. A comparison with NaN is false, so NaN passes through each of these.
_ROWS = {
    "slice": "{0}[{1} + i]",
    "select": "{0}[{1}[i]]",
    "spread": "{0}[i]",
    "scale": "({0}[i] - {1}[i]) * {2}[i] + {3}[i]",
    "unscale": "({0}[i] - {3}[i]) / {2}[i] + {1}[i]",
    "fill": "isnan({0}[i]) ? {1}[i] : {0}[i]",
    "known": "isnan({0}[i]) ? 0 : 1",
    "taps": "{0}[{2} - {1}[i / {width}]][i % {width}]",
    "dotprod": "dot({0}[i], {1}, {width})",
    "dist": "distance({0}[i], {1}, {width})",
    "negdist": "-distance({0}[i], {1}, {width})",
    "normprod": "normalised_dot({0}[i], {1}, {width})",
    "purelin": "{0}[i]",
    "tansig": "tanh({0}[i])",
    "logsig": "1 / (1 + exp(-{0}[i]))",
    "poslin": "{0}[i] < 0 ? 0 : {0}[i]",
    "satlin": "{0}[i] < 0 ? 0 : {0}[i] > 1 ? 1 : {0}[i]",
    "satlins": "{0}[i] < -1 ? -1 : {0}[i] > 1 ? 1 : {0}[i]",
    "hardlim": "{0}[i] < 0 ? 0 : {0}[i] >= 0 ? 1 : NAN",
    "hardlims": "{0}[i] < 0 ? -1 : {0}[i] >= 0 ? 1 : NAN",
    "radbas": "exp(-{0}[i] * {0}[i])",
    "radbasn": "-{0}[i] * {0}[i]",
    "tribas": "fabs({0}[i]) > 1 ? 0 : 1 - fabs({0}[i])",
    "softmax": "{0}[i]",
    "compet": "{0}[i]",
    "elliotsig": "{0}[i] / (1 + fabs({0}[i]))",
    "elliot2sig": "{0}[i] * fabs({0}[i]) / (1 + {0}[i] * {0}[i])",
    "netinv": "1 / {0}[i]",
}
_COMBINING = {"netsum": " + ", "netprod": " * "}
_THEN_IN_PLACE = {"radbasn": "soft_maximum", "softmax": "soft_maximum", "compet": "keep_winner"}

# Each helper, with the operations that call it.
_HELPERS = {
    ("dotprod",): """\
static double dot(const double *w, const double *p, int n)
{
    double sum = 0;
    for (int j = 0; j < n; j++) sum += w[j] * p[j];
    return sum;
}""",
    ("normprod",): """\
static double normalised_dot(const double *w, const double *p, int n)
{
    double total = 0, sum = 0;
    for (int j = 0; j < n; j++) total += p[j];
    for (int j = 0; j < n; j++) sum += w[j] * (total == 0 ? p[j] : p[j] / total);
    return sum;
}""",
    ("dist", "negdist"): """\
static double distance(const double *w, const double *p, int n)
{
    double sum = 0;
    for (int j = 0; j < n; j++) sum += (p[j] - w[j]) * (p[j] - w[j]);
    return sqrt(sum);
}""",
    ("softmax", "radbasn"): """\
static void soft_maximum(double *a, int n)
{
    double highest = a[0], sum = 0;
    for (int i = 1; i < n; i++) highest = fmax(highest, a[i]);
    for (int i = 0; i < n; i++) sum += a[i] = exp(a[i] - highest);
    for (int i = 0; i < n; i++) a[i] /= sum;
}""",
    ("compet",): """\
static void keep_winner(double *a, int n)
{
    int best = 0;
    for (int i = 1; i < n; i++) best = a[i] > a[best] || isnan(a[i]) ? i : best;
    const double one = isnan(a[best]) ? NAN : 1;
    for (int i = 0; i < n; i++) a[i] = one * (i == best);
}""",
}

_FILE = """\
// The network $title, written by nntool's genFunction.
//
$about

#include <math.h>
#include <string.h>

$prototype;

$helpers$prototype
{
$constants

$body
}
"""

_ABOUT = {
    "x": "x: the inputs of one sample or time step.",
    "y": "y: receives the outputs.",
    "xi": "xi: the past inputs, oldest first. Each call moves them on a step. Zeros are a usual start.",
    "ai": "ai: the past outputs of all layers, oldest first. Each call moves them on a step.",
}

_KEYWORDS = """auto bool break case char const continue default do double else enum extern false float for
goto if inline int long main register restrict return short signed sizeof static struct switch true
typedef union unsigned void volatile while INFINITY NAN memcpy memmove"""
RESERVED = {*_KEYWORDS.split()} | text.called_names([*_ROWS.values(), *_HELPERS.values()])


def render(program: Listing, name: str, matrix_only: bool) -> str:
    """Return the source file's text. C has no cells, so `matrix_only` changes nothing."""
    states = [state for state in (program.xi, program.ai) if state.steps]
    parameters = [signal for signal in (program.x, program.y, *states) if signal.rows]
    declared = ", ".join(("const " if s is program.x else "") + _declaration(s) for s in parameters)
    read = {signal.name for assignment in program.assignments for signal in assignment.signals}
    unread = ["(void)x;  // no output depends on it"] if program.inputs and "x" not in read else []

    def statement(assignment: Assignment) -> str:
        declaration = [] if assignment.target in parameters else [f"{_declaration(assignment.target)};"]
        return "\n".join(declaration + _statements(assignment))

    return Template(_FILE).substitute(
        title=program.title,
        about="\n".join(f"// {_ABOUT[signal.name]}" for signal in parameters),
        prototype=f"void {name}({declared})",
        helpers="".join(f"{code}\n\n" for users, code in _HELPERS.items() if program.operations & {*users}),
        constants=text.indented("\n".join([*map(_constant, program.constants), *unread])),
        body=text.indented(text.body(program, "//", statement)),
    )


def _statements(assignment: Assignment) -> list[str]:
    target, operation, operands, _ = assignment
    signals = assignment.signals
    if operation in ("join", "advance"):
        (past, present), last = signals, target.steps - 1
        kept = past.name if operation == "join" else f"{past.name} + 1"
        return [
            f"memmove({target.name}, {kept}, {last} * sizeof {past.name}[0]);",
            f"memcpy({target.name}[{last}], {present.name}, sizeof {past.name}[0]);",
        ]

    def spell(operand: Operand) -> str:
        if isinstance(operand, NamedValue | Constant):
            each_step = isinstance(operand, NamedValue) and target.steps
            return f"{operand.name}[k]" if each_step else operand.name
        return str(operand.start if isinstance(operand, range) else operand)

    steps = f"for (int k = 0; k < {target.steps}; k++) " if target.steps else ""

    def loop(rows: int, place: str, value: str) -> str:
        return f"{steps}for (int i = 0; i < {rows}; i++)\n{text.INDENT}{spell(target)}[{place}] = {value};"

    if operation == "stack":
        starts = [sum(signal.rows for signal in signals[:count]) for count in range(len(signals))]
        return [
            loop(signal.rows, f"{start} + i" if start else "i", f"{spell(signal)}[i]")
            for signal, start in zip(signals, starts, strict=True)
        ]
    if operation in _COMBINING:
        value = _COMBINING[operation].join(f"{spell(operand)}[i]" for operand in operands)
    else:
        value = _ROWS[operation].format(*map(spell, operands), width=signals[0].rows if signals else 0)
    statements = [loop(target.rows, "i", value)]
    if operation in _THEN_IN_PLACE:
        statements.append(f"{_THEN_IN_PLACE[operation]}({target.name}, {target.rows});")
    return statements


def _declaration(signal: NamedValue) -> str:
    return f"double {signal.name}{f'[{signal.steps}]' if signal.steps else ''}[{signal.rows}]"


def _constant(constant: Constant) -> str:
    name, values = constant
    kind = "double" if values.dtype.kind == "f" else "int"
    start = f"static const {kind} {name}{''.join(f'[{length}]' for length in values.shape)} = {{"
    if values.ndim == 1:
        return start + f"\n{text.INDENT}".join(text.number_lines(values, "NAN", "INFINITY")) + "};"
    rows = ("{" + "\n ".join(text.number_lines(row, "NAN", "INFINITY")) + "}," for row in values)
    return "\n".join([start, text.indented("\n".join(rows)), "};"])
