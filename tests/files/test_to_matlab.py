"""The .mat files that we write, and what `load` makes of parts that we lack."""

import numpy as np
import pytest
from scipy import sparse
from scipy.io import loadmat, savemat

import nntool as nn
from nntool import load, save
from nntool.files.mat.raw import is_bare_struct
from nntool.params import Struct
from tests.files.kinds import KINDS, T, X, build
from tests.files.matlab import manifest, workspace

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def reloaded(folder, value):
    save(folder / "file.mat", value=value)
    return load(folder / "file.mat")["value"]


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_network_comes_back(kind, tmp_path):
    net, inputs = build(kind)
    if kind == "pending":
        with pytest.raises(ValueError, match=r"inputs\[0\] has a processing function that only data can fit"):
            reloaded(tmp_path, net)
        return
    twin = reloaded(tmp_path, net)
    assert repr(twin) == repr(net)
    assert (twin.trainParam, twin.divideParam, twin.userdata) == (
        net.trainParam,
        net.divideParam,
        net.userdata,
    )
    np.testing.assert_array_equal(nn.getwb(twin), nn.getwb(net))
    if inputs:
        np.testing.assert_array_equal(twin(*inputs), net(*inputs))


@pytest.mark.parametrize("kind", ["unconfigured", "feedforwardnet"])
def test_training_goes_on_alike(kind, tmp_path):
    net, results = build(kind)[0], []
    for start in net, reloaded(tmp_path, net):
        nn.rng(9)
        start.trainParam.epochs = 2
        results.append(nn.getwb(nn.train(nn.revert(start), X, T)))
    np.testing.assert_array_equal(*results)


# Left out: users' own values, copies of the training data, and a cache whose contents vary by release.
UNCOMPARED = ("userdata", "exampleInput", "exampleOutput", "initSettings.range")
IRREGULAR = {
    "newff_lm_01.mat": {"net.trainParam"},  # an nnetParam object, where we write its struct
    "narx_closed_03.mat": {"net.revert.IW", "net.revert.LW", "net.revert.b"},  # those of the open loop
    "newrbe_01.mat": {"net.efficiency", "net.gradientFcn", "net.trainParam"},  # never trained
}


def form(raw, where):
    if not getattr(raw, "size", 0):
        return getattr(raw, "classname", "empty")
    names = raw.dtype.names
    if names and where.endswith("processSettings"):
        names = sorted(names)  # MATLAB's own files have them in two orders
    return raw.shape, names or raw.dtype


def differences(ours, theirs, where):
    """Yield each place where two of mat-io's values differ in fields, class, shape or value."""
    if where.endswith(UNCOMPARED) or form(ours, where) == form(theirs, where) == "empty":
        return
    if form(ours, where) != form(theirs, where):
        yield where
    elif theirs.dtype.names:
        for name in theirs.dtype.names:
            yield from differences(ours[0, 0][name], theirs[0, 0][name], f"{where}.{name}")
    elif theirs.dtype == object:
        for a, b in zip(ours.flat, theirs.flat, strict=True):
            yield from differences(a, b, where)
    elif not np.array_equal(ours, theirs, equal_nan=theirs.dtype == float):
        yield where


def test_the_object_is_matlabs_field_by_field(shared, matio, tmp_path):
    found = {}
    for name, entry in manifest(shared).items():
        if entry.get("network_version") == "8" and "." not in (variable := entry["net"]):
            save(tmp_path / name, net=workspace(shared, name)[variable])
            ours = matio.load_from_mat(tmp_path / name)["net"]
            theirs = matio.load_from_mat(shared / "matlab" / name, variable_names=[variable])[variable]
            assert ours.classname == "network"
            found[name] = set(differences(ours, theirs, "net"))
    assert len(found) == 21
    assert {name: places for name, places in found.items() if places} == IRREGULAR


def test_the_record_is_matlabs_field_by_field(shared, matio, tmp_path):
    name = "feedforward_lm_01.mat"
    save(tmp_path / name, tr=workspace(shared, name)["tr"])
    ours, theirs = (matio.load_from_mat(folder / name)["tr"] for folder in (tmp_path, shared / "matlab"))
    assert list(differences(ours, theirs, "tr")) == []


@pytest.mark.parametrize("kind", ["cascadeforwardnet", "narxnet", "fitnet"])
def test_a_record_comes_back(kind, tmp_path):
    tr = build(kind)[0].tr
    assert reloaded(tmp_path, tr) == tr


def test_settings_come_back_with_their_indices(tmp_path):
    x = np.vstack([np.ones(20), X])
    y, settings = nn.removeconstantrows(x)
    twin = reloaded(tmp_path, settings)
    assert loadmat(tmp_path / "file.mat")["value"][0, 0]["keep"].tolist() == [[2, 3, 4]]
    np.testing.assert_array_equal(nn.removeconstantrows("reverse", y, twin), x)


def test_byte_order_does_not_matter(tmp_path):
    assert reloaded(tmp_path, np.array([1, 2], ">i4")).tolist() == [[1, 2]]


def test_plain_values(tmp_path):
    net, _ = build("feedforwardnet")
    sequence = nn.cell([X, X], [T, T])
    given = {"n": 3, "flag": True, "text": "größe", "none": None, "row": [1, 2], "s": sequence, "e": Struct()}
    given["n" * 63] = np.array([[1, 2]], np.int16)
    back = reloaded(
        tmp_path, given | {"mixed": ["a", {"net": net}], "z": np.array([1j, 2]), "ai": nn.cell(2, 0)}
    )
    assert (back.n, back.flag, back.text, back.none.shape, back.row.tolist()) == (
        3,
        True,
        "größe",
        (0, 0),
        [[1, 2]],
    )
    assert (back.s, back.e, back.mixed[0], back.z.tolist(), back.ai.shape) == (
        sequence,
        Struct(),
        "a",
        [[1j, 2]],
        (2, 0),
    )
    np.testing.assert_array_equal(back["n" * 63], given["n" * 63], strict=True)
    np.testing.assert_array_equal(back.mixed[1].net(X), net(X))


@pytest.mark.parametrize("variables", [{"_x": 1}, {"s": {"two words": 1}}, {"s": {1: 2}}, {"n": 2**53 + 1}])
def test_what_matlab_cannot_hold_is_refused(variables, tmp_path):
    with pytest.raises(ValueError, match=f"Cannot save {next(iter(variables))}.* for MATLAB"):
        save(tmp_path / "lab.mat", **variables)


def test_a_file_that_cannot_be_read_is_not_overwritten(tmp_path):
    path = tmp_path / "lab.mat"
    save(path, x=X)
    path.write_bytes(cut := path.read_bytes()[:-9])
    with pytest.raises(FileExistsError, match="cut short"):
        save(path, x=X)
    assert path.read_bytes() == cut


def test_other_shapes_of_matlab_data(tmp_path):
    grid = np.array([["a", 1.0], [X, "d"]], object)
    people = np.array([(1.0,), (2.0,)], [("age", object)])
    old_record = {"epoch": [0.0, 1, 2], "perf": [3.0, 2, 1], "vperf": [3.0, 1, 2]}
    large = sparse.coo_matrix((20_000, 20_000))
    variables = {"grid": grid, "people": people, "tr": old_record, "eye": sparse.eye(2), "large": large}
    savemat(tmp_path / "lab.mat", variables)
    with pytest.warns(UserWarning, match="large could not be read: a sparse matrix"):
        found = load(tmp_path / "lab")
    assert (found["grid"][0], found["people"]) == (["a", 1], [Struct(age=1), Struct(age=2)])
    assert (found["tr"].best_epoch, found["tr"].states) == (1, ["epoch", "perf", "vperf"])
    np.testing.assert_array_equal(found["eye"], np.eye(2))


def _writable(raw):
    """Return what loadmat gave, with its structs of no fields in the form that savemat takes."""
    if is_bare_struct(raw := np.asanyarray(raw)):
        return {}
    for cells in [raw] if raw.dtype == object else [raw[name] for name in raw.dtype.names or ()]:
        for index, item in np.ndenumerate(cells):
            cells[index] = _writable(item)
    return raw


def with_field(folder, field, value):
    """Write a file whose network has one field, such as layers.transferFcn, changed in the first part."""
    path, (net, _) = folder / "lab.mat", build("feedforwardnet")
    save(path, net=net, x=X)
    saved = loadmat(path, mat_dtype=True)
    *parts, name = field.split(".")
    owner = saved["net"]
    for part in parts:
        owner = owner[0, 0][part]
        owner = owner if owner.dtype.names else owner[0, 0]
    owner[name][0, 0] = np.array([value]) if isinstance(value, str) else value
    savemat(path, {"net": _writable(saved["net"]), "x": X})
    return path, net


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("layers.transferFcn", "mytransfer", r"net\.layers\[0\]\.transferFcn .*'mytransfer'"),
        ("inputWeights.weightFcn", "convwf", r"net\.inputWeights\[0, 0\]\.weightFcn .*'convwf'"),
        ("inputs.processFcns", np.array([["removerows"]], object), "removerows"),
        ("layers.transferParam", np.array([[(np.ones((1, 1)),)]], [("alpha", object)]), "'tansig' alpha"),
    ],
)
def test_a_part_that_we_cannot_run_is_named_and_the_rest_loads(field, value, message, tmp_path):
    path, _ = with_field(tmp_path, field, value)
    with pytest.warns(UserWarning, match=message):
        found = load(path)
    np.testing.assert_array_equal(found["x"], X)
    for use in (lambda net: net(X), lambda net: nn.sim(net, X), lambda net: nn.train(net, X, T), nn.view):
        with pytest.raises(ValueError, match=message):
            use(found["net"])
    with pytest.raises(AttributeError, match=message):
        found["net"].IW  # noqa: B018
    assert list(load(path, "x")) == ["x"]


@pytest.mark.parametrize("field", ["trainFcn", "performFcn", "divideFcn", "inputWeights.learnFcn"])
def test_a_network_whose_training_we_lack_simulates_but_does_not_train_otherwise(field, tmp_path):
    path, original = with_field(tmp_path, field, "myown")
    with pytest.warns(UserWarning, match=f"{field.split('.')[-1]} is 'myown'"):
        net = load(path)["net"]
    np.testing.assert_array_equal(net(X), original(X))
    with pytest.raises(ValueError, match="no training function"):
        nn.train(net, X, T)
    with pytest.raises(FileExistsError, match="myown"):
        save(path, net=net)
