import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nntool import compet, dist, dotprod, negdist, netprod, netsum, normprod, radbasn, softmax
from nntool.functions.transfer import TRANSFERS
from nntool.kernels.codes import Transfer

FORMULAS = {
    "purelin": lambda n: n,
    "tansig": lambda n: 2 / (1 + math.exp(-2 * n)) - 1,
    "logsig": lambda n: (1 + math.tanh(n / 2)) / 2,
    "poslin": lambda n: max(n, 0),
    "satlin": lambda n: min(max(n, 0), 1),
    "satlins": lambda n: min(max(n, -1), 1),
    "hardlim": lambda n: int(n >= 0),
    "hardlims": lambda n: 1 if n >= 0 else -1,
    "radbas": lambda n: math.exp(-n * n),
    "tribas": lambda n: max(1 - abs(n), 0),
    "elliotsig": lambda n: n / (1 + abs(n)),
    "elliot2sig": lambda n: n * abs(n) / (1 + n * n),
    "netinv": lambda n: 1 / n if n else math.inf,
}


@pytest.mark.parametrize("name", FORMULAS)
def test_values_match_the_formula(name):
    inputs = [-3, -1, -0.25, 0, 0.25, 1, 3]
    assert_allclose(TRANSFERS[name].function(inputs), [[FORMULAS[name](n) for n in inputs]], rtol=1e-14)


def test_column_functions_keep_samples_apart():
    n = np.array([[0, 1], [1, 1], [-0.5, 0]])
    assert_allclose(softmax(n), np.exp(n) / np.exp(n).sum(axis=0))
    assert_allclose(radbasn(n), np.exp(-(n**2)) / np.exp(-(n**2)).sum(axis=0))
    assert_array_equal(compet(n), [[0, 1], [1, 0], [0, 0]])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", TRANSFERS)
def test_large_inputs_stay_in_range_and_nan_stays_nan(name):
    transfer = TRANSFERS[name]
    n = np.array([[1e100, -1e100, 900, np.nan], [-1e100, -900, 900, np.nan]])
    a = transfer.function(n)
    low, high = transfer.output_range
    assert ((low <= a[:, :3]) & (a[:, :3] <= high)).all()
    assert np.isnan(a[:, 3]).all()
    assert not np.shares_memory(a, n)


def test_each_kernel_has_one_function():
    assert sorted(transfer.code for transfer in TRANSFERS.values()) == list(Transfer)


def test_weight_functions():
    w, p = np.array([[1, 2], [0, -1], [4, 4]]), np.array([[1, 4], [2, 6]])
    assert_array_equal(dotprod(w, p), [[5, 16], [-2, -6], [12, 40]])
    assert_allclose(normprod(w, p), [[5 / 3, 1.6], [-2 / 3, -0.6], [4, 4]])
    assert_allclose(dist(w, p) ** 2, [[0, 25], [10, 65], [13, 4]])
    assert_array_equal(negdist(w, p), -dist(w, p))
    assert_array_equal(dist(p), [[0, 5], [5, 0]])
    with pytest.raises(ValueError, match="2 rows for 3 x 2 weights, got 3 x 2"):
        dist(w, w)


def test_net_input_functions():
    z, b = np.array([[1, 2], [3, 4]]), np.array([[2], [-1]])
    assert_array_equal(netsum([z, z, b]), [[4, 6], [5, 7]])
    assert_array_equal(netprod(z, b), [[2, 4], [-3, -4]])
    with pytest.raises(ValueError, match="2 x 2, 1 x 2"):
        netsum(z, b.T)
