"""Large data costs its results' memory and little more."""

import tracemalloc

import numpy as np
import pytest

from nntool import crossentropy, dividerand, minmax, mse, sumsqr
from nntool.functions.processing import PROCESSES
from nntool.params import ParamSet

SAMPLES = 200_000
BLOCKS = 1_500_000  # bytes allowed for the temporaries of a block


@pytest.fixture(scope="module", params=["C", "F"])
def x(request):
    values = np.asarray(np.random.default_rng(0).random((8, SAMPLES)), order=request.param)
    values[0], values[1, ::50] = 1, np.nan
    return values


def extra_bytes(call):
    """Return the peak of memory beyond what the result keeps."""
    tracemalloc.start()
    result = call()
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    del result
    return peak - kept


@pytest.mark.parametrize("name", PROCESSES)
def test_processing(name, x):
    process = PROCESSES[name]
    params = ParamSet(name, process.params)
    assert extra_bytes(lambda: process.fit(x, params)) < BLOCKS
    settings = process.fit(x, params)
    y = process.apply(x, settings)
    assert extra_bytes(lambda: process.apply(x, settings)) < BLOCKS
    assert extra_bytes(lambda: process.reverse(y, settings)) < BLOCKS


def test_measures(x):
    assert extra_bytes(lambda: (minmax(x), sumsqr(x), mse(x, x, x[2]), crossentropy(x, x))) < BLOCKS


def test_random_division_needs_one_draw_a_sample():
    assert extra_bytes(lambda: dividerand(SAMPLES)) < 9 * SAMPLES
