"""Drawing performance profiles."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nntool.objective import Array
from nntool.plots import style
from nntool.plots.figures import Place, drawing
from nntool.plots.legends import legend_beside

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Profile(NamedTuple):
    """``rho[m, k]`` is the share of runs that method m solves within ``tau[k]`` times the least cost."""

    tau: Array
    rho: Array
    names: list[Any]


def draw_profiles(profiles: Mapping[str, Profile], ax: Place = None) -> Figure:
    """Draw one panel for each title, with one legend. A name has the same look in every panel."""
    count = len(profiles)
    width, height = (6.4, 4.8) if count == 1 else style.grid_size(count, 3.8, 3.1)
    names = list(dict.fromkeys(name for profile in profiles.values() for name in profile.names))
    lines = {}
    with drawing("Performance Profile (plotprofile)", ax, (width + 1.4, height), count) as (figure, panels):
        for axes, (title, profile) in zip(panels, profiles.items(), strict=True):
            tau = np.append(profile.tau, _factor_axis(axes, profile.tau[-1]))
            for name, rho in zip(profile.names, profile.rho, strict=True):
                place = names.index(name)
                dashes = style.DASHES[place % len(style.DASHES)]  # tied solid curves would hide each other
                look: dict[str, Any] = style.curve_style(place) | {"linestyle": dashes}
                [lines[name]] = axes.step(tau, np.append(rho, rho[-1]), where="post", label=str(name), **look)
            axes.set_ylim(-0.02, 1.02)
            axes.grid(alpha=0.3)
            style.label(axes, title, "Factor τ of the least cost", "Share of runs solved")
        legend_beside(panels[0], list(lines.values()), ax)
    return figure


def _factor_axis(axes: Axes, largest: float) -> float:
    """Make the x axis logarithmic, from 1 to a little past the largest factor, and return its end."""
    from matplotlib.ticker import LogLocator

    end = max(largest**1.05, 2.0)
    axes.set_xscale("log")
    axes.set_xlim(1, end)
    axes.xaxis.set_major_locator(
        LogLocator(subs=(1, 1.5, 2, 3) if end < 5 else (1, 2, 5) if end < 300 else (1,))
    )
    axes.xaxis.set_major_formatter("{x:g}")
    axes.tick_params(axis="x", which="minor", labelbottom=False)
    return end
