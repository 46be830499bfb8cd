"""Frames are matched by column name and by index wherever they meet a network."""

import copy
import pickle

import numpy as np
import pytest

import nntool as nn

pd = pytest.importorskip("pandas")

_random = np.random.default_rng(0)
X = pd.DataFrame(_random.random((40, 3)) * [1, 10, 100], columns=["wind", "age", "température"])
T = pd.DataFrame({"up": X.wind + X.age, "down": X.wind * X["température"]})
x, t = X.to_numpy().T, T.to_numpy().T
OTHER_X, OTHER_T = X[sorted(X.columns)], T[sorted(T.columns)]
SHUFFLED = _random.permutation(40)


def brief():
    net = nn.feedforwardnet(3)
    net.trainParam.epochs = 3
    return net


def seeded(function, *args, **options):
    nn.rng(0)
    return function(*args, **options)


MAKERS = {
    "train": lambda x, t: nn.train(brief(), x, t),
    "configure": lambda x, t: nn.configure(brief(), x, t),
    "adapt": lambda x, t: nn.adapt(nn.linearlayer(0, 1e-6), x, t)[0],
    "newff": lambda x, t: nn.newff(x, t, 3),
    "newrb": lambda x, t: nn.newrb(x, t, 0, 30, 5),
    "newrbe": nn.newrbe,
    "newgrnn": nn.newgrnn,
    "newpnn": nn.newpnn,
    "newlind": nn.newlind,
    "compare": lambda x, t: nn.compare(brief(), x, t, seeds=1).best().net,
    "crossval": lambda x, t: nn.crossval(brief(), x, t, 2).best().net,
    "structs": lambda x, t: nn.train(brief(), x, t, None, None, {"P": x, "T": t}),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_a_network_keeps_the_names_and_pairs_the_rows(make):
    net, plain = seeded(make, X, T.iloc[SHUFFLED]), seeded(make, x, t)
    np.testing.assert_allclose(net(OTHER_X), plain(x), rtol=1e-9, atol=1e-9)
    assert nn.perform(net, OTHER_T, t) == 0
    with pytest.raises(ValueError, match=r"Missing: 'age'\. Extra: 'id'"):
        nn.sim(net, X.drop(columns="age").assign(id="text"))


@pytest.mark.parametrize("make", [nn.newlin, nn.newp, lambda x, t: nn.newsom(x, [2, 2])])
def test_the_older_constructors_keep_the_names(make):
    assert make(X, T).inputs[0].columnNames == tuple(X.columns)


@pytest.mark.parametrize("how", ["train", "adapt", "compare", "crossval"])
def test_learning_again_matches_inputs_targets_and_error_weights(how):
    net, ew = seeded(MAKERS["configure"], X, T), T * 0 + _random.random((40, 2))
    learn = {
        "train": nn.train,
        "adapt": lambda *args, ew: nn.adapt(*args, ew=ew)[0],
        "compare": lambda *args, ew: nn.compare(*args, ew=ew, seeds=1).best().net,
        "crossval": lambda *args, ew: nn.crossval(*args, 2, ew=ew).best().net,
    }[how]
    mixed = seeded(learn, net, OTHER_X, OTHER_T.iloc[SHUFFLED], ew=ew.iloc[::-1, ::-1])
    np.testing.assert_allclose(mixed(OTHER_X), seeded(learn, net, x, t, ew=ew.to_numpy().T)(x))


def test_plain_weights_for_reordered_targets_are_refused():
    with pytest.raises(ValueError, match="ambiguous"):
        nn.train(MAKERS["configure"](X, T), X, OTHER_T, ew=[[1], [2]])


@pytest.mark.parametrize("columns", [list(X.columns), ["wind"]])
@pytest.mark.parametrize("suffix", ["npz", "mat"])
def test_names_survive_a_file(tmp_path, suffix, columns):
    if suffix == "mat":
        pytest.importorskip("matio")
    net = MAKERS["train"](X[columns], T)
    net.inputs[0].userdata.unit = "m"
    nn.save(tmp_path / f"net.{suffix}", net=net)
    loaded = nn.load(tmp_path / f"net.{suffix}")["net"]
    assert (loaded.input.columnNames, loaded.output.columnNames) == (tuple(columns), ("up", "down"))
    assert (list(loaded.input.userdata), list(loaded.output.userdata)) == (["unit"], [])
    np.testing.assert_allclose(loaded(X[columns[::-1]]), net(X[columns]))


def test_names_survive_copies_and_edits():
    net = MAKERS["train"](X, T)
    for twin in net.copy(), copy.deepcopy(net), pickle.loads(pickle.dumps(net)), nn.train(net, x, t):
        np.testing.assert_array_equal(twin(OTHER_X), twin(X))
    net.inputs[0].processFcns = ["mapstd"]
    assert nn.train(net, x, t).input.columnNames == tuple(X.columns)


def test_configure_starts_anew():
    net = MAKERS["train"](X, T)
    assert nn.configure(net, X.add_prefix("_"), T).input.columnNames[0] == "_wind"
    assert nn.configure(net, x, t).input.columnNames == nn.unconfigure(net).input.columnNames == ()


def test_one_row_of_a_frame_is_matched_too():
    net = MAKERS["train"](X, T)
    np.testing.assert_allclose(net(OTHER_X.iloc[5]), net(x[:, 5]))


def test_default_labels_go_by_position():
    net, unnamed = MAKERS["train"](X, T), MAKERS["train"](pd.DataFrame(x.T), t)
    np.testing.assert_allclose(net(pd.DataFrame(x.T)), net(x))
    np.testing.assert_allclose(net(pd.Series(x[:, 0])), net(x[:, 0]))
    np.testing.assert_allclose(unnamed(X), unnamed(x))


def test_repeated_names_must_keep_their_order():
    frame = X.set_axis(["a", "a", "b"], axis=1)
    net = MAKERS["train"](frame, T)
    np.testing.assert_allclose(net(frame), net(x))
    with pytest.raises(ValueError, match="Repeated"):
        net(frame.iloc[:, ::-1])


@pytest.mark.parametrize(("index", "fault"), [(range(1, 41), "lack 0"), ([0] * 40, "repeated")])
def test_rows_that_cannot_be_paired_are_refused(index, fault):
    with pytest.raises(ValueError, match=fault):
        nn.train(brief(), X, T.up.set_axis(index))


def test_measures_pair_two_frames():
    y = OTHER_T.iloc[SHUFFLED]
    assert nn.mse(T, y) == nn.perform(brief(), T, y) == nn.mae(T.up, y.up) == 0
    assert nn.mse(T, T.add_suffix("_predicted")) == nn.mse(MAKERS["train"](X, T), OTHER_T, t) == 0
    assert nn.regression(T.up, y.up)[0] == pytest.approx(1)
