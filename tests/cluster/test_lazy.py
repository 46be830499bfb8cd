"""`sim` and `configure` on Dask arrays, which need no cluster."""

import dask.array as da
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from nntool import (
    compare,
    configure,
    feedforwardnet,
    getwb,
    lvqnet,
    mapstd,
    processpca,
    revert,
    rng,
    selforgmap,
    sim,
    timedelaynet,
    train,
)
from nntool.data import fingerprint
from nntool.functions.blockwise import LAZY_FITS
from nntool.functions.processing import PROCESSES
from nntool.networks.ports import _FIT_BY_RANGE
from nntool.params import ParamSet
from tests.cluster.common import assert_same_training, moved, problem, remote, seeded


def configured(*functions):
    net = feedforwardnet(3)
    net.inputs[0].processFcns = list(functions)
    return configure(net, *problem())


def test_every_processing_function_can_be_fitted_without_gathering():
    assert {*LAZY_FITS, *_FIT_BY_RANGE} == PROCESSES.keys()


@settings(derandomize=True, deadline=None, database=None, max_examples=25)
@given(st.integers(0, 1000), st.integers(3, 40), st.sampled_from([1e-150, 1.0, 1e200]))
def test_fits_by_blocks_give_the_settings_of_the_whole(seed, chunk, scale):
    random = np.random.default_rng(seed)
    x = (random.normal(size=(5, 30)) + random.normal(size=(5, 1)) * 100) * scale
    x[1, random.random(30) < 0.7], x[2], x[3] = np.nan, 0.1, np.nan
    for name, data in ("mapstd", x), ("fixunknowns", x), ("processpca", x[[0, 1, 4]]):
        params = ParamSet(name, PROCESSES[name].params)
        got, expected = (
            LAZY_FITS[name](da.from_array(data, (2, chunk)), params),
            PROCESSES[name].fit(data, params),
        )
        assert got.keys() == expected.keys()
        for field in set(expected) - {"name"}:
            assert_allclose(got[field], expected[field], rtol=1e-9, err_msg=f"{name}: {field}")


@pytest.mark.parametrize("net", [feedforwardnet(3), lvqnet(4), selforgmap([2, 2])])
def test_configure_takes_dask_arrays(net):
    x, t = problem()
    data = [x] if net.numLayers == 1 else [x, np.array([t[0] > 2, t[0] <= 2])]
    rng(0)
    expected = configure(net, *data)
    rng(0)
    assert_array_equal(getwb(configure(net, *(da.from_array(d, 50) for d in data))), getwb(expected))


@pytest.mark.parametrize("chunks", [(3, 50), (2, 50), ((3,), (0, 119, 1))])
def test_sim_maps_over_the_blocks(chunks):
    net, (x, _) = configured("processpca", "mapminmax"), problem()
    x[0, 7] = np.nan
    expected, y = net(x), sim(net, da.from_array(x, chunks))
    net.IW[0, 0][:] = 0
    assert isinstance(y, da.Array)
    assert y.shape == (2, 120)
    assert_allclose(y.compute(), expected, rtol=1e-12)


@pytest.mark.parametrize("kind", [bytes, bytearray])
@pytest.mark.parametrize("functions", [[], ["mapminmax"], ["processpca"]])
def test_what_travels_may_arrive_unaligned_or_read_only(kind, functions):
    net, (x, t) = configured(*functions), problem()
    assert_array_equal(moved(net(da.from_array(x, -1)), kind).compute(), net(x))
    assert_array_equal(net(da.from_array(x, -1).map_blocks(moved, kind)).compute(), net(x))
    assert_array_equal(moved(net, kind)(x), net(x))
    assert_array_equal(revert(moved(net, kind))(x), net(x))
    assert_same_training(seeded(*moved((net, x, t), kind)), seeded(net, x, t), rtol=0)


def test_sim_computes_nothing_until_asked():
    y = configured()(remote(problem()[0]))
    with pytest.raises(AssertionError, match="computed by the caller"):
        y.compute()


@pytest.mark.slow
def test_sim_on_a_cluster(client):
    net, (x, _) = configured("mapstd"), problem()
    assert_allclose(client.compute(net(remote(x))).result(), net(x), rtol=1e-12)


def test_without_a_client_a_small_array_is_gathered_and_a_large_one_refused():
    (x, t), net = problem(), feedforwardnet(3)
    assert_same_training(seeded(net, da.from_array(x, 50), da.from_array(t, 7)), seeded(net, x, t), rtol=0)
    large = da.zeros((100, 10**9), chunks=(100, 10**8))
    for function in train, compare:
        with pytest.raises(MemoryError, match=r"745\.1 GiB.*useParallel=client"):
            function(net, large, large[0])


def test_a_fingerprint_sees_every_value_and_no_layout(monkeypatch):
    monkeypatch.setattr(fingerprint, "_PIECE", 100)
    x = problem()[0]
    alike = x, np.asfortranarray(x), da.from_array(x, (2, 50)), da.from_array(x, 7)
    assert len(set(map(fingerprint.fingerprint, alike))) == 1
    others = x, x.reshape(6, 60), x[::-1], np.where(x == x[-1, -1], 0, x)
    assert len(set(map(fingerprint.fingerprint, others))) == 4


def test_refusals():
    net, x = configured(), da.from_array(problem()[0], 50)
    for data, message in [
        (x.T, "pass the transpose"),
        (x[None], "Dask array of 1 x 3 x 120"),
        (x[:, :0], "Dask array of 3 x 0"),
        (x[:, x[0] > 0], "compute_chunk_sizes"),
    ]:
        with pytest.raises(ValueError, match=message):
            net(data)
    with pytest.raises(TypeError, match="got a Dask Delayed"):
        net(x.to_delayed()[0, 0])
    with pytest.raises(TypeError, match="real numbers"):
        net(x * 1j).compute()
    with pytest.raises(ValueError, match="finite inputs"):
        net(x * np.inf).compute()
    with pytest.raises(ValueError, match="without delays"):
        configure(timedelaynet(), *problem())(x)


@pytest.mark.parametrize("seed", range(8))
def test_rounding_does_not_choose_the_sign_of_a_principal_direction(seed):
    x = mapstd(np.random.default_rng(seed).normal(size=(2, 50)))[0]
    assert_allclose(processpca(x)[1].transform[:, 0], 0.5**0.5)
