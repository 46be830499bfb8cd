"""The cases that the manifest of MATLAB's files lists."""

import json
import warnings
from functools import cache, reduce

import numpy as np
import pytest

import nntool as nn
from nntool.files.mat.variables import has_matio


@cache
def manifest(shared):
    return {entry["name"]: entry for entry in json.loads((shared / "matlab" / "manifest.json").read_bytes())}


@cache
def workspace(shared, name):
    if not has_matio():
        pytest.skip("several of MATLAB's files need mat-io")
    with warnings.catch_warnings(action="ignore"):
        variables = nn.load(shared / "matlab" / name)
    data = manifest(shared)[name].get("data_file")
    return variables | (workspace(shared, data) if data else {})


def cases(shared, *needs):
    """Yield the file's name, the case and its variables, for each case with those keys."""
    for name, entry in manifest(shared).items():
        yield from (
            (name, case, workspace(shared, name)) for case in entry["cases"] if set(needs) <= case.keys()
        )


def value(variables, expression):
    if expression is None:
        return None
    if expression.startswith("onehot:"):
        return nn.ind2vec(value(variables, expression.removeprefix("onehot:")).ravel())
    first, *fields = expression.removesuffix("'").split(".")
    found = reduce(getattr, fields, variables[first])
    return np.transpose(found) if expression.endswith("'") else found


def arguments(variables, case):
    """Return x, xi and ai."""
    if isinstance(case["inputs"], list):
        series = nn.Cell([value(variables, name)[:, :, None] for name in case["inputs"]])
        depth = value(variables, case["net"]).numInputDelays
        return series[:, depth:], series[:, :depth], None
    return [value(variables, case.get(key)) for key in ("inputs", "Xi", "Ai")]
