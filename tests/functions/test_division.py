import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from nntool import cell, divideblock, divideind, divideint, dividerand, dividetrain, dividevec, rand, rng
from nntool.functions.division import DIVISIONS
from nntool.params import ParamSet, Struct

BY_RATIO = [dividerand, divideblock, divideint]


@pytest.mark.parametrize("divide", BY_RATIO)
@pytest.mark.parametrize(
    ("training", "held"), [(20, 5), (21, 5), (31, 6), (30, 7), (104, 23), (176, 38), (534, 114), (720, 155)]
)
def test_sizes_are_matlabs(divide, training, held):
    assert list(map(len, divide(training + 2 * held))) == [training, held, held]


def test_the_body_fat_split_is_matlabs():
    rng("default")
    rand(1, 13 * 10 + 10 + 1)  # the initial weights of feedforwardnet(10)
    _, validation, test = dividerand(252)
    assert (validation[:6] + 1).tolist() == [20, 32, 37, 42, 44, 48]
    assert (test[:6] + 1).tolist() == [12, 13, 17, 26, 27, 50]


@pytest.mark.parametrize("divide", BY_RATIO)
@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(count=st.integers(0, 60), ratios=st.tuples(*[st.integers(0, 4)] * 3).filter(any))
def test_sets_are_sorted_and_share_out_every_sample(divide, count, ratios):
    split = divide(count, *ratios)
    assert sorted(np.concatenate(split)) == list(range(count))
    for positions, ratio in zip(split, ratios, strict=True):
        assert (np.diff(positions) > 0).all()
        assert abs(len(positions) - count * ratio / sum(ratios)) <= 1


def test_interleaving_keeps_the_ratios_all_along():
    for positions, ratio in zip(divideint(200), (0.7, 0.15, 0.15), strict=True):
        ends = np.arange(201)
        assert np.abs(np.searchsorted(positions, ends) - ratio * ends).max() <= 1


def test_dividetrain_holds_nothing_out():
    assert [positions.tolist() for positions in dividetrain(41)] == [list(range(41)), [], []]


def test_older_scripts_divide_the_data_itself():
    p = np.arange(40.0).reshape(2, 20)
    *inputs, train, validation, test = dividerand(p, 0.6, 0.2, 0.2, nargout=6)
    assert [part.shape for part in inputs] == [(2, 12), (2, 4), (2, 4)]
    for x, t in zip(inputs, divideind(-p[0], train, validation, test), strict=True):
        assert_array_equal(t, -x[:1])
    assert divideblock(cell([[1, 2, 3], [4, 5, 6]]), 1, 1, 1)[2] == cell([3, 6])


def test_parameters_may_come_as_a_struct():
    assert list(map(len, divideblock(10, Struct(trainRatio=0.5, valRatio=0.5, testRatio=0)))) == [5, 5, 0]


def test_networks_get_sorted_lists_from_positions_or_masks():
    params = ParamSet("divideind", DIVISIONS["divideind"].params)
    params.trainInd, params.testInd = [3.0, 0.0, 3.0], np.arange(5) == 4
    assert [positions.tolist() for positions in DIVISIONS["divideind"].divide(5, params)] == [[0, 3], [], [4]]


def test_matlab_indices_are_noticed():
    with pytest.warns(UserWarning, match="start at 1"):
        divideind(10, range(1, 6), [6, 7])
    with pytest.raises(IndexError, match="take 1 off"):
        divideind(10, range(1, 9), [9], [10])


@pytest.mark.parametrize("args", [(10, 0, 0, 0), (10, -1), (10, np.nan), (10, 1, np.inf), (2.5,), (-1,)])
def test_bad_numbers_are_refused(args):
    with pytest.raises(ValueError, match=r"Ratio|count"):
        dividerand(*args)


def test_dividevec_keeps_inputs_with_their_targets():
    p = np.arange(20.0)
    sets = dividevec(p, -p, 0.2, 0.1)
    assert [part.indices.size for part in sets] == [14, 4, 2]
    for part in sets:
        assert_array_equal([part.P[0], -part.T[0]], [part.indices] * 2)
    with pytest.raises(ValueError, match="valPercent"):
        dividevec(p, p, 20, 10)
