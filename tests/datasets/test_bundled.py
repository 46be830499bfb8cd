import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nntool
from nntool.datasets.bundled import TABLES


def words(path, separator=","):
    lines = path.read_text().splitlines()
    return np.array([line.split(separator) for line in lines if line.strip() and line[0] not in "%@"])


def test_bodyfat_has_the_published_checksums():
    x, t = nntool.bodyfat_dataset()
    assert x.sum() == pytest.approx(208026.25, abs=1e-6)
    assert t.sum() == pytest.approx(4826.0, abs=1e-6)
    assert x[2, 41] == 29.5


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("iris", [50, 50, 50]),
        ("wine", [59, 71, 48]),
        ("glass", [163, 51]),
        ("ecoli", [143, 77, 2, 2, 35, 20, 5, 52]),
    ],
)
def test_classes_are_one_hot_with_the_published_counts(name, counts):
    _, t = getattr(nntool, f"{name}_dataset")()
    assert t.sum(axis=1).tolist() == counts
    assert_array_equal(t.sum(axis=0), 1)


@pytest.mark.parametrize(
    ("name", "file", "separator", "inputs", "label"),
    [
        ("iris", "iris.data", ",", slice(0, 4), 4),
        ("wine", "wine.data", ",", slice(1, 14), 0),
        ("ecoli", "ecoli.data", None, slice(1, 8), 8),
    ],
)
def test_classified_sets_equal_independent_copies(shared, name, file, separator, inputs, label):
    x, t = getattr(nntool, f"{name}_dataset")()
    table = words(shared / "data" / file, separator)
    assert_array_equal(x.T, table[:, inputs].astype(float))
    labels = list(dict.fromkeys(table[:, label]))
    assert t.argmax(axis=0).tolist() == [labels.index(word) for word in table[:, label]]


def test_other_sets_equal_independent_copies(shared):
    folder = shared / "data"
    assert_array_equal(
        np.vstack(nntool.bodyfat_dataset()).T, words(folder / "bodyfat.arff")[:, 1:].astype(float)
    )

    abalone = words(folder / "abalone.data")
    abalone[:, 0] = ["IFM".index(sex) for sex in abalone[:, 0]]
    assert_array_equal(np.vstack(nntool.abalone_dataset()).T, abalone.astype(float))

    glass = words(folder / "glass.data").astype(float)
    x, t = nntool.glass_dataset()
    assert_array_equal(x.T, glass[:, 1:10])
    assert_array_equal(t[0], glass[:, 10] <= 3)

    spect = np.vstack([words(folder / "SPECT.train"), words(folder / "SPECT.test")]).astype(float)
    assert_array_equal(np.vstack(nntool.spect_dataset()[::-1]).T, spect)

    rounded_to_one_decimal = words(folder / "concrete.csv")[1:].astype(float)
    assert_allclose(np.vstack(nntool.concrete_dataset()).T, rounded_to_one_decimal, rtol=0, atol=0.05 + 1e-9)


def test_sunspots_agree_with_an_older_edition_but_for_its_revised_months(shared):
    older = words(shared / "data" / "monthly-sunspots.csv")[1:, 1].astype(float)
    ours = np.asarray(nntool.sunspot_dataset())[0, : older.size]
    assert np.count_nonzero(ours != older) == 132
    assert np.corrcoef(ours, older)[0, 1] > 0.9999


def test_laser_is_in_time_order():
    series = np.asarray(nntool.laser_dataset())[0]
    correlations = [np.corrcoef(series[:-lag], series[lag:])[0, 1] for lag in range(2, 12)]
    assert 2 + np.argmax(correlations) in (7, 8)  # the period of its pulses
    assert max(correlations) > 0.6
    assert (series.min(), series.max()) == (2, 255)


def test_each_call_returns_its_own_arrays():
    x, _ = nntool.iris_dataset()
    x[:] = 0
    assert nntool.iris_dataset(nargout=1).min() > 0


@pytest.mark.parametrize("path", sorted(TABLES.iterdir()), ids=lambda path: path.stem)
def test_every_table_states_its_terms_and_origin(path):
    header = "".join(line for line in path.read_text().splitlines() if line.startswith("#"))
    assert "Terms:" in header
    assert "Taken from" in header
