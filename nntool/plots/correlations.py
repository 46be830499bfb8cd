"""Correlations through time, which show structure that a dynamic network has left in its errors."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from nntool.data import Cell, nncorr
from nntool.data.arrays import check_finite, shape_text
from nntool.data.sequences import as_columns
from nntool.objective import Array
from nntool.plots import style
from nntool.plots.arguments import PlotData, as_position, as_series, only_options
from nntool.plots.figures import Place, drawing
from nntool.plots.legends import legend_above

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_LAG = 20
_LARGEST = 1e140  # sums of products must not overflow


def ploterrcorr(e: PlotData, *options: str | int, outputIndex: int = 0, ax: Place = None) -> Figure:
    """Plot the autocorrelation of errors at lags up to 20. The bar at lag 0 is the mean squared error.

    Parameters
    ----------
    e : sequence
        Targets minus outputs. Concurrent sequences are pooled, and NaN is left out.
    *options : names and values
        The keyword below, in MATLAB's form.
    outputIndex : int
        The output element to show, from 0.
    ax : Axes or SubFigure, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import con2seq, ploterrcorr
    >>> ploterrcorr(con2seq([0.1, -0.3, 0.2, 0.1])).axes[0].get_title()
    'Autocorrelation of Error 1'
    """
    [outputIndex] = only_options(options, outputIndex=outputIndex)
    row, errors = _element(e, "errors", outputIndex, "outputIndex")
    lags, products = _correlation(errors, errors)
    limit = 2 * products[len(lags) // 2] / math.sqrt(_pairs(errors, errors))
    title = f"Autocorrelation of Error {row + 1}"
    return _draw("Error Autocorrelation (ploterrcorr)", ax, lags, products, limit, title)


def plotinerrcorr(
    x: PlotData, e: PlotData, *options: str | int, inputIndex: int = 0, outputIndex: int = 0, ax: Place = None
) -> Figure:
    """Plot the mean of ``e(t) * x(t - lag)`` at lags up to 20: how errors follow an input.

    The input's mean is taken off first. Times the mean error, it would lift every bar past the limits.

    Parameters
    ----------
    x, e : sequences
        The inputs, and targets minus outputs. Concurrent sequences are pooled, and NaN is left out.
    *options : names and values
        The keywords below, in MATLAB's form.
    inputIndex, outputIndex : int
        The elements to show, from 0.
    ax : Axes or SubFigure, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import con2seq, plotinerrcorr
    >>> plotinerrcorr(con2seq([1, 2, 0, 1]), con2seq([0.1, -0.3, 0.2, 0.1])).axes[0].get_title()
    'Correlation between Input 1 and Error 1 = Target 1 - Output 1'
    """
    inputIndex, outputIndex = only_options(options, inputIndex=inputIndex, outputIndex=outputIndex)
    input_row, inputs = _element(x, "inputs", inputIndex, "inputIndex")
    error_row, errors = _element(e, "errors", outputIndex, "outputIndex")
    if inputs.shape != errors.shape:
        raise ValueError(
            f"Expected inputs and errors with the same steps x samples, got {shape_text(inputs[0])} and "
            f"{shape_text(errors[0])}. Pass the shifted inputs that preparets gives."
        )
    lags, products = _correlation(errors, inputs - np.nanmean(inputs))
    limit = 2 * np.nanstd(inputs) * np.nanstd(errors) / math.sqrt(_pairs(errors, inputs))
    n = error_row + 1
    title = f"Correlation between Input {input_row + 1} and Error {n} = Target {n} - Output {n}"
    return _draw("Input-Error Cross-correlation (plotinerrcorr)", ax, lags, products, limit, title)


def _element(data: PlotData, what: str, index: int, option: str) -> tuple[int, Array]:
    """Return a checked position, and that row as 1 x steps x samples."""
    series = as_series(data, what)
    row = as_position(index, len(series), option, f"rows of {what}")
    if np.isnan(series[row]).all():
        raise ValueError(f"Expected {what} to correlate, got no value other than NaN in row {row}.")
    check_finite(as_columns(series[[row]]), what, _LARGEST)
    return row, series[[row]]


def _correlation(later: Array, earlier: Array, scaling: str = "unbiased") -> tuple[Array, Array]:
    most = min(_MOST_LAG, later.shape[1] - 1)
    return np.arange(-most, most + 1.0), nncorr(Cell([later]), Cell([earlier]), most, scaling).ravel()


def _pairs(later: Array, earlier: Array) -> float:
    """Return the N of the limits: the known values, or fewer where gaps leave most without a partner."""
    lags, counts = _correlation(1.0 - np.isnan(later), 1.0 - np.isnan(earlier), "none")
    return max(float(np.mean(counts / (1 - abs(lags) / later.shape[1]))), 1.0)


def _draw(window_name: str, ax: Place, lags: Array, products: Array, limit: float, title: str) -> Figure:
    with drawing(window_name, ax, (8, 4)) as (figure, [axes]):
        bar, *_ = axes.bar(lags, products, 0.45, color=style.BLUE)
        bar.set_label("Correlations")
        thin = style.line_width(0.4)
        zero = axes.axhline(0, color=style.BLACK, linewidth=thin, label="Zero Correlation")
        for y in limit, -limit:
            dotted = axes.axhline(y, color=style.RED, linestyle=":", linewidth=thin, label="Confidence Limit")
        low, high = style.span(products, np.array([limit, -limit]))
        axes.set(xlim=(lags[0] - 1, lags[-1] + 1), ylim=(low - 0.1 * (high - low), high + 0.1 * (high - low)))
        style.whole_ticks(axes.xaxis)
        style.open_frame(axes)
        style.label(axes, title, "Lag", "Correlation")
        legend_above(axes, [bar, zero, dotted], lags, np.fmax(products, limit))
    return figure
