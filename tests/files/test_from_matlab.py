"""Files that MATLAB wrote."""

import matplotlib.pyplot as plt
import numpy as np
import pytest

import nntool as nn
from nntool.files.mat.reader import Unreadable
from nntool.files.mat.variables import import_matio
from nntool.record import Record
from tests.files.kinds import contents
from tests.files.matlab import arguments, cases, manifest, value, workspace

pytestmark = [pytest.mark.usefixtures("matio"), pytest.mark.filterwarnings("ignore:mat_to_duration")]


def raw(shared, name, variable):
    return import_matio().load_from_mat(shared / "matlab" / name, variable_names=[variable])[variable]


def test_every_file_loads_with_its_networks(shared):
    for name, entry in manifest(shared).items():
        variables = workspace(shared, name)
        unread = {key for key, found in variables.items() if isinstance(found, Unreadable)}
        assert not unread or name == "recurrent_linear_01.mat"
        if "net" in entry:
            net = value(variables, entry["net"])
            assert (net.trainFcn, net.performFcn) == (entry["trainFcn"], entry["performFcn"] or "mse"), name


def test_every_saved_output_is_reproduced(shared):
    count = 0
    for name, case, variables in cases(shared, "outputs"):
        net = value(variables, case["net"])
        y = nn.sim(net, *arguments(variables, case))
        np.testing.assert_allclose(y, value(variables, case["outputs"]), rtol=0, atol=1e-9, err_msg=name)
        if "performance" in case and not case.get("two_term_crossentropy"):
            performance = nn.perform(net, value(variables, case["targets"]), y)
            assert performance == pytest.approx(variables[case["performance"]], rel=1e-9), name
        count += 1
    assert count == 21


def test_revert_gives_the_weights_of_epoch_0(shared):
    for name, case, variables in cases(shared, "replay_epochs"):
        if not case.get("two_term_crossentropy"):
            net, tr = nn.revert(value(variables, case["net"])), value(variables, case["tr"])
            t = np.asarray(value(variables, case["targets"])) * np.asarray(tr.trainMask)
            y = np.asarray(net(*arguments(variables, case)))
            assert nn.perform(net, t, y) == pytest.approx(tr.perf[0], rel=1e-9), name


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_network_runs_survives_saving_and_trains_on(shared, tmp_path):
    random = np.random.default_rng(0)
    for name, case, variables in cases(shared):
        net = value(variables, case["net"]).copy()
        nn.save(tmp_path / "net", net=net)
        assert contents(nn.load(tmp_path / "net")["net"]) == contents(net), name
        ranges = [np.nan_to_num(port.range, posinf=1, neginf=0) for port in net.inputs]
        steps = (6, 1) if net.numInputDelays or net.numLayerDelays else (1, 6)
        x = nn.Cell([random.uniform(*bounds.T[:, :, None, None], (len(bounds), *steps)) for bounds in ranges])
        y = net(x)
        assert np.isfinite(y).all(), name
        if net.trainFcn and net.numWeightElements < 1000:
            net.divideFcn, net.trainParam.epochs = "dividetrain", 1
            t = nn.Cell([signal[:, ::-1, ::-1] for signal in y.signals])
            unsupervised = net.trainFcn in ("trainru", "trainbu")
            assert np.isfinite(nn.getwb(nn.train(net, x, None if unsupervised else t))).all(), name


def test_training_goes_on_from_matlabs_weights(shared):
    saved = workspace(shared, "feedforward_lm_01.mat")
    net = saved["net"].copy()
    net.trainParam.epochs = 2
    tr = nn.train(net, saved["p"], saved["t"]).tr
    assert tr.perf[0] == pytest.approx(saved["tr"].best_perf, rel=1e-9)
    assert tr.perf[-1] < tr.perf[0]


@pytest.mark.parametrize(
    ("name", "variable"), [("fitnet_lm_01.mat", "train"), ("narx_open_02.mat", "trainE")]
)
def test_a_record_counts_from_0_and_makes_matlabs_masks(shared, name, variable):
    tr, saved = workspace(shared, name)[variable], raw(shared, name, variable)[0, 0]
    assert isinstance(tr, Record)
    assert tr.perf.shape == (tr.num_epochs + 1,)
    assert tr.vperf[tr.best_epoch] == tr.best_vperf
    for subset in "train", "val", "test":
        np.testing.assert_array_equal(tr[f"{subset}Ind"] + 1, saved[f"{subset}Ind"][0])
        np.testing.assert_array_equal(tr[f"{subset}Mask"], np.block(saved[f"{subset}Mask"].tolist()))


def test_a_networks_indices_count_from_0(shared):
    net, saved = (
        workspace(shared, "feedforward_lm_01.mat")["net"],
        raw(shared, "feedforward_lm_01.mat", "net"),
    )
    np.testing.assert_array_equal(net.divideParam.testInd + 1, saved[0, 0]["divideParam"][0, 0]["testInd"][0])
    narx = workspace(shared, "narx_open_03.mat")["netbest"]
    assert (narx.outputs[1].feedbackInput, narx.inputs[1].feedbackOutput) == (1, 1)
    assert narx.inputWeights[0, 1].delays.tolist() == [1, 2]


def test_closing_matlabs_open_loop_gives_matlabs_closed_one(shared):
    ours = nn.closeloop(workspace(shared, "narx_open_03.mat")["netbest"])
    theirs = workspace(shared, "narx_closed_03.mat")["netcbest"]
    assert theirs.outputs[1].feedbackMode == "closed"
    np.testing.assert_array_equal(nn.getwb(ours), nn.getwb(theirs))


def test_what_the_app_exports_plots(shared):
    exported = workspace(shared, "patternnet_app_01.mat")["net"]
    tr = exported.TrainingResults
    assert tr.trainParam.showWindow is True
    figures = [nn.plotperform(tr), nn.plottrainstate(tr), nn.view(exported.Network)]
    assert figures[0].axes[0].get_title().endswith("5.0316e-07 at epoch 39")
    for figure in figures:
        plt.close(figure)


def test_other_objects_are_named_and_protect_their_file(shared, tmp_path):
    path = tmp_path / "work.mat"
    path.write_bytes(original := (shared / "matlab" / "recurrent_linear_01.mat").read_bytes())
    with pytest.warns(UserWarning, match="data1 could not be read: it is of MATLAB's class iddata"):
        variables = nn.load(path)
    with pytest.raises(FileExistsError, match="class tf"):
        nn.save(path, net=variables["net"])
    with pytest.raises(TypeError, match=r"Cannot save H: .* class tf"):
        nn.save(tmp_path / "all", H=variables["H"])
    assert path.read_bytes() == original
