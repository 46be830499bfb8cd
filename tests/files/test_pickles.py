"""A pickle names our classes by module and holds their fields by position, so both must stay readable."""

import pickle
from pathlib import Path

import numpy as np
import pytest

from nntool import closeloop, fitnet, init, load, narxnet, rng, save, sim, train
from tests.files.kinds import contents


@pytest.fixture
def old():
    """What 0.1.0 pickled. Never write this file again."""
    return pickle.loads(Path(__file__).with_name("release1.pickle").read_bytes())


def test_a_network_of_the_first_release_simulates_and_saves(old, tmp_path):
    save(tmp_path / "net", net=old["net"], tr=old["tr"])
    for net in old["net"], load(tmp_path / "net")["net"]:
        np.testing.assert_allclose(sim(net, old["x"]), old["y"], rtol=0, atol=1e-12)
    assert old["study"].rows[0].net.tr.best_perf == old["study"].rows[0].perf


def test_it_trains_as_a_new_one_does(old):
    x, t = old["x"], old["t"]
    new, _ = train(fitnet(2), x, t)
    records = []
    for net in old["net"], new:
        rng(1)
        records.append(train(init(net), x, t).tr)
    np.testing.assert_array_equal(records[0].perf, records[1].perf)


def test_its_feedback_is_whole(old):
    assert contents(closeloop(old["series"])) == contents(closeloop(narxnet([1, 2], [1, 2], 2)))
