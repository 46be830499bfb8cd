"""The documented calls of the functions on data and networks, with one argument spoilt at a time."""

import copy
import doctest
import inspect
import sys

import numpy as np
import pytest

import nntool as nn
from tests.robust.common import may_refuse

pytestmark = pytest.mark.filterwarnings("ignore")

_PACKAGES = (
    "nntool.data.",
    "nntool.functions.",
    "nntool.networks.",
    "nntool.families.",
    "nntool.training.rules.",
)
FUNCTIONS = ["train", "adapt"] + [
    name
    for name in nn.__all__
    if inspect.isfunction(function := getattr(nn, name))
    and function.__module__.startswith(_PACKAGES)
    and function.__name__ == name
    and function.__module__ != "nntool.networks.absent"  # these refuse every call
]
_PLAIN_ENOUGH = "inhomogeneous shape|cannot reshape array|one unknown dimension|data must be finite"
JUNK = [
    None, -1, 0, 2.5, np.nan, np.inf, "x", [], [[1, 2], [3]], {}, 1j, object(), np.empty((2, 0)),
    np.ones((7, 5)), np.ones((2, 2, 2)), nn.con2seq([1, 2, 3]), nn.network(),
]  # fmt: skip


def documented_calls(name, monkeypatch):
    """Return the arguments with which a function's own example calls it."""
    function, calls = getattr(nn, name), []

    def record(*args, **keywords):
        calls.append((copy.deepcopy(args), keywords))
        return function(*args, **keywords)

    monkeypatch.setattr(nn, name, record)
    source = "".join(example.source for example in doctest.DocTestParser().get_examples(function.__doc__))
    exec(source, dict(vars(sys.modules[function.__module__])) | {name: record})
    monkeypatch.setattr(nn, name, function)
    return calls


def spoilt(args):
    for place in range(len(args)):
        for junk in JUNK:
            yield *args[:place], junk, *args[place + 1 :]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_wrong_argument_is_explained(name, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    calls = documented_calls(name, monkeypatch)
    assert calls
    for args, keywords in calls:
        for wrong in spoilt(args):
            with may_refuse(_PLAIN_ENOUGH):
                getattr(nn, name)(*wrong, **keywords)
