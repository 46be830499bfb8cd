import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import loadmat

import nntool
from nntool import (
    cell2mat,
    con2seq,
    fixunknowns,
    mapminmax,
    mapstd,
    postmnmx,
    poststd,
    premnmx,
    prepca,
    prestd,
    processpca,
    removeconstantrows,
    tramnmx,
    trapca,
    trastd,
)
from nntool.functions.processing import PROCESSES

nan = np.nan
X1 = [[1, 2, 4], [1, 1, 1], [3, 2, 2], [0, 0, 0]]
X2 = [[5, 2, 3], [1, 1, 1], [6, 7, 3], [0, 0, 0]]


def test_mapminmax_gives_the_toolbox_example():
    y, ps = mapminmax(X1)
    assert_allclose(y, [[-1, -1 / 3, 1], [1, 1, 1], [1, -1, -1], [0, 0, 0]])
    assert_allclose(mapminmax("apply", X2, ps), [[5 / 3, -1 / 3, 1 / 3], [1, 1, 1], [7, 9, 1], [0, 0, 0]])
    assert " ".join(ps) == "name xrows xmax xmin xrange yrows ymax ymin yrange gain xoffset no_change"


def test_mapminmax_settings_match_a_saved_network_with_constant_rows(shared):
    options = {"squeeze_me": True, "struct_as_record": False, "mat_dtype": True}
    net = loadmat(shared / "matlab/feedforward_cgb_01.mat", variable_names="net", **options)["net"]
    saved = np.ravel(net.inputs.processSettings)[-1]
    _, ps = mapminmax(np.column_stack([saved.xmin, saved.xmax]))
    assert (saved.xrange == 0).any()
    assert_array_equal(ps.gain[:, 0], saved.gain)
    assert_array_equal(ps.xoffset[:, 0], saved.xoffset)


def test_parameters_come_in_every_form():
    x = [1, 2, 5]
    _, edited = mapminmax(x)
    edited.ymin = 0
    for y, _ in mapminmax(x, 0, 1), mapminmax(x, ymin=0), mapminmax(x, {"ymin": 0}), mapminmax(x, edited):
        assert_array_equal(y, [[0, 0.25, 1]])


def test_mapstd_gives_the_toolbox_example():
    y, _ = mapstd(X1)
    assert_allclose(y[[0, 2]], [[-0.8729, -0.2182, 1.0911], [1.1547, -0.5774, -0.5774]], atol=5e-5)


def test_mapstd_matches_numpy_over_many_blocks_with_gaps():
    x = np.random.default_rng(0).normal(1e6, [[1], [1e-3]], (2, 40_000))
    x[0, ::7] = nan
    _, ps = mapstd(x, 5, 2)
    assert_allclose(ps.xmean[:, 0], np.nanmean(x, axis=1), rtol=1e-14)
    assert_allclose(ps.xstd[:, 0], np.nanstd(x, axis=1, ddof=1), rtol=1e-9)
    assert_allclose(mapstd("apply", ps.xmean + ps.xstd, ps), 7, rtol=1e-6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("process", [mapminmax, mapstd])
def test_rows_with_no_spread_are_left_alone(process):
    x = [[0.1, 0.1, 0.1], [nan, nan, nan], [nan, 4, nan]]
    y, ps = process(x)
    assert_allclose(y, x)
    assert ps.no_change


def test_removeconstantrows_gives_the_toolbox_examples():
    y, ps = removeconstantrows(X1)
    assert_array_equal(y, [[1, 2, 4], [3, 2, 2]])
    assert (ps.keep.tolist(), ps.remove.tolist()) == ([0, 2], [1, 3])
    assert_array_equal(removeconstantrows("apply", X2, ps), [[5, 2, 3], [6, 7, 3]])
    assert_array_equal(removeconstantrows([[1, 1, 1, nan], [1, 1, 1, 2]], nargout=1), [[1, 1, 1, 2]])
    assert removeconstantrows(X1, 1)[1].keep.tolist() == [0]


def test_fixunknowns_gives_the_toolbox_example():
    x = [[1, 2, 3, 4], [4, nan, 6, 5], [nan, 2, 3, nan]]
    y, ps = fixunknowns(x)
    assert_array_equal(y, [[1, 2, 3, 4], [4, 5, 6, 5], [1, 0, 1, 1], [2.5, 2, 3, 2.5], [0, 1, 1, 0]])
    assert_array_equal(fixunknowns("reverse", y, ps), x)


@pytest.mark.parametrize("shape", [(4, 30_000), (9, 5)])
def test_processpca_matches_a_direct_decomposition(shape):
    generator = np.random.default_rng(1)
    x = generator.normal(size=(shape[0], shape[0])) @ generator.normal(size=shape)
    strengths = np.linalg.svd(x, compute_uv=False)
    y, ps = processpca(np.column_stack([x, np.full(len(x), nan)]))
    assert_allclose(y[:, :-1] @ y[:, :-1].T, np.diag(strengths**2), atol=1e-12 * strengths[0] ** 2)
    assert_allclose(processpca("reverse", y[:, :-1], ps), x, atol=1e-11)
    shares = strengths**2 / (strengths**2).sum()
    assert len(processpca(x, (shares[1] + shares[2]) / 2, nargout=1)) == 2


@pytest.mark.parametrize("name", PROCESSES)
@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(seed=st.integers(0, 999), rows=st.integers(1, 5), samples=st.integers(2, 8))
def test_reverse_undoes_apply_and_the_affine_form_agrees(name, seed, rows, samples):
    x = np.random.default_rng(seed).integers(1, 4, (rows, samples)).astype(float)
    x.flags.writeable = False
    function = getattr(nntool, name)
    y, ps = function(x)
    assert not np.shares_memory(x, y)
    assert_allclose(function("reverse", y, ps), x, atol=1e-12)
    assert function("apply", con2seq(x), ps) == con2seq(y)
    if (affine := PROCESSES[name].affine(ps)) is not None:
        assert_allclose((x[affine.rows].T - affine.offset) * affine.gain + affine.shift, y.T)


@pytest.mark.parametrize("name", PROCESSES)
@pytest.mark.parametrize(("x", "words"), [([1, np.inf], "infinity"), ([], "at least one sample")])
def test_unusable_data_is_refused(name, x, words):
    with pytest.raises(ValueError, match=words):
        getattr(nntool, name)(x)


def test_wrong_calls_say_what_is_wrong():
    _, ps = mapminmax(X1)
    for error, words, args in [
        (ValueError, "4 rows, got 3 x 4.*transpose", ("apply", np.transpose(X1), ps)),
        (ValueError, "infinity", ("reverse", np.full((4, 1), np.inf), ps)),
        (ValueError, "Did you mean 'reverse'", ("revers", X1, ps)),
        (TypeError, "those of mapstd", ("apply", X1, mapstd(X1)[1])),
        (TypeError, "settings", ("apply", X1)),
        (ValueError, "ymin below ymax", (X1, 1, 0)),
        (TypeError, "at most", (X1, 0, 1, 2)),
    ]:
        with pytest.raises(error, match=words):
            mapminmax(*args)
    with pytest.warns(UserWarning, match="3 x 1 data, which is one sample"):
        mapminmax([[1], [2], [3]])


def test_premnmx_and_mapminmax_agree_and_do_not_clip():
    pn, low, high = premnmx([1, 2, 4])
    y, ps = mapminmax([1, 2, 4])
    assert_allclose([pn, y], [[[-1, -1 / 3, 1]]] * 2)
    assert_allclose([tramnmx(7, low, high), mapminmax("apply", 7, ps)], 3)
    assert_allclose([postmnmx(3, low, high), mapminmax("reverse", 3, ps)], 7)


@pytest.mark.parametrize(("fit", "apply", "undo"), [(premnmx, tramnmx, postmnmx), (prestd, trastd, poststd)])
def test_older_scalings_carry_targets_too(fit, apply, undo):
    results = fit(X1, [4, 5, 7])
    assert_array_equal(apply(X1, *results[1:3]), results[0])
    p, t = undo(*results)
    assert_allclose(p, X1)
    assert_allclose(t, [[4, 5, 7]])


def test_trapca_repeats_prepca():
    centred = prestd([[1, 2, 3, 5], [2, 4, 6, 10], [0, 3, 1, 1]], nargout=1)
    components, matrix = prepca(centred, 0.001)
    assert components.shape == (2, 4)
    assert_allclose(cell2mat(trapca(con2seq(centred), matrix)), components)
