"""Sound files in MATLAB's rarer forms load whole, and nothing in a network is skipped."""

import struct
import warnings
import zlib

import numpy as np
import pytest
from scipy.io import savemat
from scipy.io.matlab import MatlabObject

import nntool as nn
from nntool.files.mat import writer
from nntool.files.mat.objects import CellRows, network_fields
from tests.files.kinds import CLASSES, T, X, build

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture
def edited(tmp_path, monkeypatch):
    """Return a function that saves a network with its fields edited, and loads it."""

    def reloaded(net, edit):
        edit(fields := network_fields(net, "net"))
        monkeypatch.setattr(writer, "network_fields", lambda *_: fields)
        nn.save(tmp_path / "net.mat", net=net)
        return nn.load(tmp_path / "net.mat")["net"]

    return reloaded


def row(*entries):
    return CellRows([list(entries)], len(entries))


def ports(fields):
    return fields["inputs"][0][0], fields["outputs"][0][-1]


def test_every_saved_run_loads(shared, matio):
    paths = sorted((shared / "matlab" / "runs").glob("*.mat"))
    assert paths
    for path in paths:
        if path.stem == "recurrent_linear_02":  # it holds other toolboxes' objects too
            nn.load(path, "net")
        else:
            nn.load(path)


def test_matlabs_unterminated_file_gives_its_outputs(shared):
    with warnings.catch_warnings(action="ignore"):  # its training parameters need mat-io
        saved = nn.load(shared / "matlab" / "runs" / "unterminated_zlib_01.mat")
    np.testing.assert_allclose(saved["net"](saved["inputAll"].T), saved["outputs"], rtol=0, atol=1e-12)


@pytest.mark.parametrize("missing", [0, 8, 8192])
def test_a_variable_with_no_end_marker_loads_if_it_is_complete(missing, tmp_path):
    path, x = tmp_path / "x.mat", np.arange(2041.0)[None]
    savemat(path, {"x": x})
    header, variable = path.read_bytes()[:128], path.read_bytes()[128:]
    assert len(variable) == 2 * 8192
    stream = zlib.compressobj()
    data = stream.compress(variable[: len(variable) - missing]) + stream.flush(zlib.Z_SYNC_FLUSH)
    path.write_bytes(header + struct.pack("<II", 15, len(data)) + data)
    if missing:
        with pytest.raises(ValueError, match="declares more data than it holds"):
            nn.load(path)
    else:
        np.testing.assert_array_equal(nn.load(path)["x"], x)


def test_settings_that_are_wrapped_with_their_function_still_scale(edited):
    def wrap(fields):
        for port in ports(fields):
            pairs = zip(port["processFcns"][0], port["processSettings"][0], strict=True)
            port["processSettings"] = row(*({"fcn": name, "values": values} for name, values in pairs))

    net, _ = build("feedforwardnet")
    np.testing.assert_array_equal(edited(net, wrap)(X), net(X))


def test_a_layers_size_wins_over_its_dimensions(edited):
    net, _ = build("feedforwardnet")
    twin = edited(net, lambda fields: fields["layers"][1][0].update(dimensions=1))
    assert twin.layers[1].size == len(T)
    np.testing.assert_array_equal(twin(X), net(X))


def test_lvqoutputs_gives_the_classes_their_shares(edited):
    def add(fields):
        settings = {"no_change": True, "xrows": 2, "yrows": 2, "classRatios": np.array([[0.75], [0.25]])}
        ports(fields)[1].update(
            processFcns=row("lvqoutputs"), processParams=row({}), processSettings=row(settings)
        )
        fields["layerWeights"][1][0]["initSettings"] = {}

    net = nn.configure(nn.lvqnet(8), X, CLASSES)
    twin = edited(net, add)
    np.testing.assert_array_equal(twin(X), net(X))
    assert nn.init(twin).LW[1, 0].sum(axis=1).tolist() == [6, 2]


def test_an_autoencoder_is_refused_by_name(tmp_path):
    savemat(tmp_path / "a.mat", {"a": MatlabObject(np.zeros((1, 1), [("HiddenSize", float)]), "Autoencoder")})
    with pytest.warns(UserWarning, match="a could not be read: it is an Autoencoder, which nntool does not"):
        nn.load(tmp_path / "a.mat")


def last_setting(value):
    return lambda fields: ports(fields)[0]["processSettings"][0].__setitem__(-1, value)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (last_setting({}), r"inputs\[0\]\.processSettings\[\d\] lacks 'y?m\w+', which mapminmax needs"),
        (last_setting({"other": {"xrows": 3}}), "which mapminmax needs"),
        (last_setting(None), "which mapminmax needs"),
        (last_setting(["mapminmax", {"xrows": 3}]), "expected one struct, got a cell array"),
        (lambda fields: ports(fields)[1].update(processSettings=row()), "and 0 processSettings"),
        (lambda fields: ports(fields)[1].update(processFcns=row()), "has 0 processFcns"),
        (lambda fields: fields["layers"][0][0].update(transferParam=2.0), "expected one struct"),
        (lambda fields: fields["biases"][0].__setitem__(0, None), "does not agree with biasConnect"),
        (lambda fields: fields["IW"][1].__setitem__(0, np.ones((2, 3))), "where inputConnect has no"),
        (lambda fields: fields["b"][1].__setitem__(0, np.ones((2, 2))), r"b\[1\] must be 2 x 1"),
    ],
)
def test_what_cannot_be_read_is_an_error(edited, edit, message):
    with pytest.warns(UserWarning, match=message):
        net = edited(build("feedforwardnet")[0], edit)
    with pytest.raises(ValueError, match=message):
        net(X)


@pytest.mark.parametrize(
    "change",
    [{"performParam": {"squaredWeighting": False}}, {"trainParam": {"EPOCHS": -1}}, {"divideParam": 0.7}],
)
def test_a_parameter_that_cannot_be_obeyed_stops_training(edited, change):
    net, _ = build("feedforwardnet")
    with pytest.warns(UserWarning, match=next(iter(change))):
        twin = edited(net, lambda fields: fields.update(change))
    assert twin.trainFcn == ""
    np.testing.assert_array_equal(twin(X), net(X))


def test_a_plot_that_we_lack_is_named(edited):
    with pytest.warns(UserWarning, match="plotFcns has 'myplot'"):
        edited(build("feedforwardnet")[0], lambda fields: fields.update(plotFcns=row("myplot")))
