"""Readers of one CSV file. Each gives its numbers as rows x columns."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import Form

NAMES = "abcdefghi"
ROWS = 100_000
folder = cache(TemporaryDirectory)


@cache
def written(kind: str) -> Path:
    path, numbers = (
        Path(folder().name, f"{kind}.csv"),
        np.random.default_rng(0).normal(0, 100, (ROWS, len(NAMES))),
    )
    form, footer = "%.17g" if kind == "17 digits" else "%.4f", "% the end" * (kind == "a comment")
    np.savetxt(path, numbers, form, ",", header=",".join(NAMES), footer=footer, comments="")
    return path


def on_pandas(kind: str) -> Iterator[Form]:
    import pandas

    path = written(kind)
    yield Form("", lambda: pandas.read_csv(path, comment="%" if kind == "a comment" else None))


def ours(kind: str, reader: str) -> Iterator[Form]:
    import nntool

    path = written(kind)
    calls: dict[str, Callable[[], object]] = {
        "readmatrix": lambda: nntool.readmatrix(path),
        "readtable": lambda: nntool.readtable(path),
        "readsamples": lambda: np.transpose(nntool.readsamples(path, dict.fromkeys(NAMES))),
    }
    yield Form("", calls[reader])
