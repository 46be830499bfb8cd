import copy
import pickle
import pydoc
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nntool as nn
from tests.networks.reference import static_reference

EDITS = [
    "net.IW[0, 0][1, 2] = 5",
    "net.lw[1] *= 2",
    "net.b[1] = [1, 2]",
    "net.b = [np.ones(4), np.ones(2)]",
    "net.layers[0].transferfcn = nn.logsig",
    "net.layers[1].transferFcn = 'logsig'",
    "net.biasConnect[0] = 0",
    "net.inputConnect[1][0] = 1; net.IW[1, 0] = np.ones((2, 3))",
    "net.outputConnect[0, 0] = 1",
    "net.input.processFcns = []",
    "net.input.processFcns.remove('mapminmax')",
    "del net.output.processFcns[0]",
    "net.input.processParams[0].ymin = 0",
    "net.output.processParams[0] = {'ymax': 0.5}",
    "net.input.range[0, 1] = 100",
    "net.inputWeights[0, 0].weightFcn = 'dist'",
    "net.inputWeights[0, 0].weightFcn = 'negdist'",
    "net.layerWeights[1, 0].weightFcn = 'normprod'",
    "net.layers[0].netInputFcn = 'netprod'",
]

REFUSALS = [
    ("net.IW[0, 0] = np.ones((3, 4))", ValueError, "Pass its transpose"),
    ("net.IW[0, 0] = np.ones(12)", ValueError, "reshape"),
    ("net.IW[1, 0] = [[1]]", ValueError, "not connected"),
    ("net.IW[1, 1] = 0", IndexError, "take 1 off"),
    ("net.b[2] = 0", IndexError, "take 1 off"),
    ("net.b[1] = [1, np.nan]", ValueError, "finite"),
    ("net.b[1] = ['a', 'b']", TypeError, "text"),
    ("net.b = [np.zeros(4), np.zeros(3)]", ValueError, "2 x 1"),
    ("net.trainParm = {}", AttributeError, "Did you mean 'trainParam'"),
    ("net.trainParam.epoch = 5", AttributeError, "Did you mean 'epochs'"),
    ("net.trainParam = {'epochs': 5, 'mu': -1}", ValueError, "mu must be"),
    ("net.trainFcn = 'trainml'", ValueError, "Did you mean 'trainlm'"),
    ("net.layers[0].transferFcn = 'tansgi'", ValueError, "Did you mean 'tansig'"),
    ("net.layers[0].transferFcn = np.tanh", TypeError, "name of a transfer function"),
    ("net.layers[0].size = 2.5", ValueError, "whole"),
    ("net.layers[0].range[0, 0] = 0", ValueError, "read-only"),
    ("net.layerConnect[0, 0] = 2", ValueError, "0 and 1"),
    ("net.layerConnect[2, 1] = 1", IndexError, "take 1 off"),
    ("net.layerConnect.fill(1)", ValueError, "read-only"),
    ("net.layerConnect = [0, 0, 1, 0]", ValueError, "2 x 2"),
    ("net.numOutputs = 2", AttributeError, "outputConnect"),
    ("net.numLayers = 10**9", ValueError, "0 to 1000"),
    ("net.input.processFcns.append('mapminmx')", ValueError, "Did you mean 'mapminmax'"),
    ("net.input.processParams[0].ymin = 3", ValueError, "ymin below ymax"),
    ("net.input.processSettings[0].ymin = 0", AttributeError, "processParams"),
    ("net.input.processSettings[0].gain[0] = 0", ValueError, "read-only"),
    ("net.inputWeights[0, 0].delays = [-1]", ValueError, "0 or more"),
    ("net.layers[0] = net.layers[1]", TypeError, "assign its properties"),
    ("net.train(1, 2)", AttributeError, r"call train\(net"),
    ("net, tr = net", TypeError, "only a trained network unpacks"),
    ("nn.setwb(net, [1, 2])", ValueError, "26 weights"),
]


@pytest.mark.parametrize("edit", EDITS)
def test_every_edit_reaches_the_next_simulation_and_no_copy(net, data, edit):
    x, twin = data[0], net.copy()
    before = net(x)
    exec(edit, {"net": net, "np": np, "nn": nn})
    assert not np.array_equal(net(x), before)
    assert_allclose(net(x), static_reference(net, x), rtol=1e-10, atol=1e-12)
    assert_array_equal(twin(x), before)


@pytest.mark.parametrize(("edit", "error", "message"), REFUSALS)
def test_a_refused_write_changes_nothing(net, data, edit, error, message):
    before = repr(net), repr(net.trainParam), net(data[0]).tolist()
    with pytest.raises(error, match=message):
        exec(edit, {"net": net, "np": np, "nn": nn})
    assert (repr(net), repr(net.trainParam), net(data[0]).tolist()) == before


def test_a_matrix_read_earlier_keeps_its_values_when_replaced(net):
    old, bias = net.IW[0, 0], net.b[0]
    values = old.copy()
    net.IW[0, 0] = old + 1
    assert_array_equal(old, values)
    with pytest.raises(ValueError, match="read-only"):
        bias[0] = 0  # it could no longer reach the network


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda net: pickle.loads(pickle.dumps(net))])
def test_copies_are_whole_and_separate(net, data, duplicate):
    net.trainParam.epochs, net.userdata.notes, net.inputWeights[0, 0].learnParam.lr = 7, [1], 0.5
    with pytest.warns(UserWarning, match="lr has no effect on trainlm"):
        net.trainParam.lr = 0.3
    y, twin = net(data[0]), duplicate(net)
    assert_array_equal(twin(data[0]), y)
    assert twin.trainParam == net.trainParam and twin.inputWeights[0, 0].learnParam.lr == 0.5
    twin.IW[0, 0][:] = 0
    twin.trainParam.epochs = 9
    twin.userdata.notes.append(2)
    assert not np.array_equal(twin(data[0]), y)
    assert (net.trainParam.epochs, net.userdata.notes, net(data[0]).tolist()) == (7, [1], y.tolist())
    with pytest.raises(ValueError, match="epochs must be"):
        twin.trainParam.epochs = -1


def test_a_new_function_brings_its_own_defaults(net):
    net.trainParam.epochs = 5
    net.trainFcn = "traingd"
    assert (net.trainParam.epochs, net.trainParam.lr) == (1000, 0.01)
    net.divideFcn = None
    assert net.divideFcn == "" and not net.divideParam
    net.trainFcn = print
    assert net.trainFcn is print and net.trainParam.max_fail == 6


def test_frozen_weights_keep_their_values_and_leave_the_vector(net, data):
    y, full = net(data[0]), nn.getwb(net)
    net.inputWeights[0, 0].learn = False
    assert_array_equal(nn.getwb(net), np.delete(full, range(4, 16)))
    assert_array_equal(net(data[0]), y)
    assert_array_equal(nn.setwb(net, np.zeros(14)).IW[0, 0], net.IW[0, 0])


def test_the_weight_vector_splits_and_joins(net):
    b, iw, lw = nn.separatewb(net, np.arange(26))
    assert_array_equal(iw[0, 0], np.arange(4, 16).reshape(3, 4).T)
    assert_array_equal(nn.formwb(net, b, iw, lw), np.arange(26))
    assert_array_equal(
        nn.formwb(net, list(b), [[iw[0]], [None]], [[None, None], [lw[1], None]]), np.arange(26)
    )


def test_a_network_with_a_record_unpacks(net):
    net.tr = record = object()
    first, second = net
    assert first is net and second is record
    assert nn.init(net).tr is None


def test_maps_have_matlabs_positions():
    layer = nn.network(1, 1).layers[0]
    layer.dimensions, layer.topologyFcn, layer.distanceFcn = [3, 3], "hextop", "linkdist"
    assert layer.size == 9
    assert_allclose(layer.positions, [[0, 1, 2, 0.5, 1.5, 2.5, 0, 1, 2], np.repeat([0, 1, 2], 3) * 0.75**0.5])
    assert_array_equal(layer.distances[0], [0, 1, 2, 1, 2, 3, 2, 2, 3])


def test_display_completion_and_help(net):
    net.name = "<b>mine</b>"
    assert "layers[1]: 'Output', size 2, purelin" in repr(net)
    assert "<b>" not in net._repr_html_() and "&lt;b&gt;mine" in net._repr_html_()
    for part in net, net.input, net.output, net.layers[0], net.biases[0], net.layerWeights[1, 0]:
        assert "userdata" in dir(part) and "userdata" in repr(part) and "userdata" in part._repr_html_()
    assert "weight matrix to layer i" in pydoc.render_doc(net)
    assert "bias" not in repr(nn.network()).split("weight and bias values")[1]


def test_every_property_that_scripts_use_exists(shared):
    names = [line.split("\t")[0] for line in (shared / "toolbox/names.tsv").read_text().splitlines()]
    plain = [name for name in names if re.match(r"net\.(?!(train|divide|perform)Param\.)", name)]
    net = nn.layrecnet(1, [])
    net.layerConnect[0, 0] = 1
    assert len(plain) > 30
    for name in plain:
        assert eval(re.sub(r"\{.*\}", "[0]", name), {"net": net}) is not None
