"""Generated Python against sim, and what genFunction does in any language."""

import importlib
import os
import re
import runpy
import sys

import numpy as np
import pandas as pd
import pytest

import nntool as nn
from nntool.export import to_c, to_matlab, to_onnx, to_python
from nntool.functions.transfer import TRANSFERS
from nntool.networks.compiled import WEIGHTINGS
from tests.export.cases import NAMES, STEPS, assert_agrees, case


@pytest.fixture
def generated(tmp_path):
    def make(net, **options):
        return runpy.run_path(nn.genFunction(net, tmp_path / "model", ShowLinks="no", **options))["model"]

    return make


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", NAMES)
def test_python_agrees_with_sim(name, generated):
    net, x, xi, ai, *expected = example = case(name)
    model = generated(net)
    if example.dynamic:
        for arguments in [(x if len(x) else STEPS, xi, ai), example.cells()]:
            for actual, wanted in zip(model(*arguments, nargout=3), expected, strict=True):
                assert_agrees(actual, wanted)
    elif len(x):
        assert_agrees(model(x[:, :, 0]), example.y[:, :, 0])
        assert_agrees(model(example.cells()[0]), example.y)
    else:
        assert_agrees(model(STEPS), example.y[:, :, 0])

    arguments, results = example.matrices()
    actual = generated(net, MatrixOnly="yes")(*arguments, nargout=len(results))
    for got, wanted in zip(actual if len(results) > 1 else [actual], results, strict=True):
        assert_agrees(got, wanted)


def test_a_trained_narx_takes_what_preparets_gives_and_goes_on_from_its_states(generated):
    x, t = nn.simplenarx_dataset()
    nn.rng(0)
    net = nn.narxnet([1, 2], [1, 2], 3)
    net.trainParam.epochs = 3
    xs, xi, ai, ts = nn.preparets(net, x, None, t)
    closed = nn.closeloop(nn.train(net, xs, ts, xi, ai))
    xs, xi, ai, _ = nn.preparets(closed, x, None, t)
    model = generated(closed)
    head, xf, af = model(xs[:, :10], xi, ai, nargout=3)
    assert_agrees(np.hstack([head, model(xs[:, 10:], xf, af)]), nn.cell2mat(closed(xs, xi, ai)))
    assert_agrees(model(xs), nn.cell2mat(closed(xs)))


def test_flat_lists_and_data_frames_are_read_as_sim_reads_them(generated):
    net = case("fitnet").net
    for x in ([1, 2, 3], pd.DataFrame(np.arange(9).reshape(3, 3))):
        assert_agrees(generated(net)(x), net(x))


def test_generated_python_refuses_wrong_shapes(generated):
    with pytest.raises(ValueError, match="x of 3 rows"):
        generated(case("fitnet").net)(np.ones((1, 5)))
    with pytest.raises(ValueError, match="xi of shape"):
        generated(case("timedelay").net)(np.ones((3, 5)), np.ones((3, 1)))


def test_numbers_are_written_exactly(tmp_path):
    net = case("purelin").net.copy()
    values = [0.1 + 0.2, -0.0, 5e-324, -1.7976931348623157e308, 1 / 3]
    net.b[0] = values
    constants = runpy.run_path(nn.genFunction(net, tmp_path / "model"))
    assert constants["b0"].tobytes() == np.array(values).tobytes()
    assert np.array_equal(constants["IW0_0"], net.IW[0, 0])


def test_every_printer_knows_every_function_of_a_layer():
    for table in (to_python._FORMS, to_matlab._FORMS, to_c._ROWS, to_onnx._OPERATIONS):
        assert table.keys() >= {*TRANSFERS, *WEIGHTINGS}


def test_the_default_file_and_what_is_printed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    path = nn.genFunction(case("fitnet").net)
    assert os.listdir() == [path.name] == ["neural_function.py"]
    assert re.findall(r"^(?:import|from) .*", path.read_text(), re.MULTILINE) == ["import numpy as np"]
    assert path.name in capsys.readouterr().out
    nn.genFunction(case("fitnet").net, ShowLinks="no")
    assert capsys.readouterr().out == ""


def test_a_rewritten_module_is_not_read_from_old_bytecode(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    net = case("purelin").net.copy()
    for bias in (1.0, 2.0):
        net.b[0] = [bias] * 5
        os.utime(nn.genFunction(net, tmp_path / "rewritten"), (0, 0))
        assert importlib.import_module("rewritten").b0[0] == bias
        del sys.modules["rewritten"]


@pytest.mark.parametrize(
    "name",
    [
        *("my model.py", "2nd.m", "a-b.c", "a.b.py", "\u00e9.m", "a\n.py", "n" * 64, ".m"),
        *(
            "class.py",
            "numpy.py",
            "len.py",
            "b0.py",
            "int.c",
            "main.c",
            "tanh.c",
            "end.m",
            "size.m",
            "taps.m",
        ),
    ],
)
def test_a_name_that_no_function_can_have_is_refused_with_one_that_works(name, tmp_path):
    net = case("fitnet").net
    with pytest.raises(ValueError, match="takes its file's name") as error:
        nn.genFunction(net, tmp_path / name)
    assert os.listdir(tmp_path) == []
    assert nn.genFunction(net, tmp_path / str(error.value).split()[-1].rstrip(".")).exists()


def test_bad_arguments_leave_an_old_file_whole(tmp_path):
    path, net = tmp_path / "model.c", case("fitnet").net
    path.write_text("old")
    with pytest.raises(ValueError, match="configure"):
        nn.genFunction(nn.fitnet(), path)
    with pytest.raises(TypeError, match="Expected a network"):
        nn.genFunction(path, path)
    with pytest.raises(ValueError, match="MatrixOnly must be"):
        nn.genFunction(net, path, MatrixOnly="maybe")
    with pytest.raises(ValueError, match="exportONNX"):
        nn.genFunction(net, tmp_path / "model.onnx")
    with pytest.raises(ValueError, match="folder"):
        nn.genFunction(net, f"{tmp_path}/")
    assert path.read_text() == "old"


def test_a_failed_write_leaves_an_old_file_whole(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError("No space left on device")

    path = tmp_path / "model.m"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        nn.genFunction(case("fitnet").net, path)
    assert os.listdir(tmp_path) == ["model.m"]
    assert path.read_text() == "old"
