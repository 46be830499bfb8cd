"""The report of a fit: one HTML page that holds its own plots, and runs and fetches nothing."""

from __future__ import annotations

import base64
import io
import warnings
from collections.abc import Iterator
from html import escape
from typing import TYPE_CHECKING

from nntool.cli.run import FitSettings
from nntool.cli.scores import Rows, ScoredSet, class_scores
from nntool.networks.model import Network
from nntool.objective import Array
from nntool.plots import (
    plotconfusion,
    ploterrhist,
    plotperform,
    plotregression,
    plotroc,
    plottrainstate,
    view,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_NAMED_CLASSES = 40  # the plots have no room to name more

_PAGE = """\
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; color: #1c2430; background: white; max-width: 66rem;
       margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }}
h1 {{ font-size: 1.6rem }}
h2 {{ font-size: 1.2rem; margin-top: 2rem; border-bottom: 1px solid #ccd2da }}
.table, pre {{ overflow-x: auto }}
table {{ border-collapse: collapse; margin: 0.8rem 0 }}
th, td {{ padding: 0.25rem 0.9rem; text-align: left; vertical-align: top; border-bottom: 1px solid #e3e7ec }}
.figures :is(td, th):not(:first-child) {{ text-align: right; font-variant-numeric: tabular-nums }}
.held-out tr:last-child {{ font-weight: bold; background: #eef4fb }}
.plots {{ display: grid; grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%), 1fr)); gap: 1rem }}
img {{ max-width: 100%; margin: auto }}
pre {{ background: #f4f6f8; padding: 1rem; font-size: 0.85rem }}
</style>
</head>
<body>
<h1>{title}</h1>
<p>{summary}</p>
{notes}
<h2>Results</h2>
<p>The test rows played no part in fitting the weights or in stopping, so they show what to expect
of new data of the same kind.</p>
{scores}
<div class="plots">{results}</div>
<h2>Columns</h2>
{columns}
<h2>Training</h2>
<p>{training}</p>
<div class="plots">{progress}</div>
{diagram}
<h2>To repeat this run</h2>
<pre>{script}</pre>
</body>
</html>
"""


def report(
    run: FitSettings, net: Network, parts: list[ScoredSet], scores: Rows, remarks: list[str], script: str
) -> str:
    """Return the page. The first of the remarks sums the run up."""
    recipe, tr = run.recipe, net.tr
    summary, *notes = remarks
    tables = _table(scores, "figures held-out")
    if recipe.classes:
        names = recipe.classes
        if len(names) > _MOST_NAMED_CLASSES:
            names = [f"{number}. {name}" for number, name in enumerate(names, 1)]
        tables += _table(class_scores(parts[0], parts[-1], names), "figures")
    training = (
        f"{run.trainer} ran for {tr.num_epochs} epochs from seed {run.seed}, and the weights of epoch "
        f"{tr.best_epoch} were kept. {tr.stop}"
    )
    if not recipe.classes:
        training += " The errors below are those of the target scaled to run from -1 to 1."
    with warnings.catch_warnings():  # the browser sets the text, and has fonts for more scripts
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        results = "\n".join(map(_image, _result_plots(parts, recipe.classes)))
    return _PAGE.format(
        title=_text(f"{recipe.target} from {run.file.name}"),
        summary=_text(summary),
        notes=f"<ul>{''.join(f'<li>{_text(note)}</li>' for note in notes)}</ul>" if notes else "",
        scores=tables,
        results=results,
        columns=_table([["Column", "Role", "Encoding"], *_column_rows(run)]),
        training=_text(training),
        progress=_image(plotperform(tr)) + _image(plottrainstate(tr)),
        diagram=_image(view(net)),
        script=escape(script),
    )


def _column_rows(run: FitSettings) -> Iterator[list[str]]:
    used = run.recipe.inputs | run.recipe.targets
    for name in run.recipe.names:
        if name not in used:
            yield [name, "unused", ""]
            continue
        labels = ", ".join(label or "(empty)" for label in used[name] or [])
        yield [
            name,
            "target" if name == run.recipe.target else "input",
            f"labels: {labels}" if labels else "number",
        ]


def _result_plots(parts: list[ScoredSet], classes: list[str] | None) -> list[Figure]:
    if classes is None:
        errors: list[Array | str] = [item for t, y, name in parts for item in (t - y, name)]
        return [plotregression(*parts[-1]), ploterrhist(*errors)]
    names = [_printable(name).strip() for name in classes] if len(classes) <= _MOST_NAMED_CLASSES else None
    return [plot(*parts[-1], classNames=names) for plot in (plotconfusion, plotroc)]


def _image(figure: Figure) -> str:
    """Embed a figure, whose text is left to the browser."""
    from matplotlib import pyplot

    drawing = io.BytesIO()
    with pyplot.rc_context({"svg.fonttype": "none", "svg.hashsalt": "nntool"}):
        figure.savefig(drawing, format="svg", metadata={"Date": None})
    pyplot.close(figure)
    data = base64.b64encode(drawing.getvalue()).decode()
    return f'<img alt="{_text(str(figure.get_label()))}" src="data:image/svg+xml;base64,{data}">'


def _table(rows: Rows, style: str = "") -> str:
    lines = [
        f"<tr>{''.join(f'<{tag}>{_text(cell)}</{tag}>' for cell in row)}</tr>"
        for tag, row in zip(["th"] + ["td"] * (len(rows) - 1), rows, strict=True)
    ]
    return f'<div class="table"><table class="{style}">\n' + "\n".join(lines) + "\n</table></div>"


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _text(text: str) -> str:
    return escape(_printable(text))
