"""A resumed run is the unbroken run."""

import shutil
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nntool as nn
from nntool import getwb, load, rand, resume, rng, train
from nntool.data.fingerprint import fingerprint
from nntool.files.container import read_container
from nntool.optim.table import TRAINERS
from tests.resume.runs import CASES, EPOCHS, T, X, bits, case, crash_at, stop_at

FIXTURE = Path(__file__).with_name("layout1.npz")
pytestmark = pytest.mark.filterwarnings("error", "ignore:The network did not learn")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.npz"


def test_every_trainer_has_a_case():
    assert TRAINERS.keys() <= CASES.keys()


@pytest.mark.parametrize("name", CASES)
def test_a_run_broken_after_every_epoch_is_the_unbroken_run(name, path):
    one_attempt = {"max_fail": 20} if name in ("layrecnet", "frozen, weighted, with gaps") else {}
    unbroken, next_draw = train(*case(name, **one_attempt)), rand()
    assert unbroken.tr.num_epochs > 3
    net, *data = case(name, **one_attempt)
    net, pieces = train(net, *data, CheckpointFile=path, callback=lambda state: True), 0
    while pieces < unbroken.tr.num_epochs:
        rng("shuffle")
        net, pieces = resume(path, *data, callback=lambda state: True), pieces + 1
        assert net.tr.num_epochs == pieces
    net.tr.stop = unbroken.tr.stop
    assert bits(net) == bits(unbroken)
    assert rand() == next_draw


@pytest.mark.parametrize("name", ["trainlm", "trainbfg", "trainr", "selforgmap"])
def test_checkpoints_do_not_change_a_run_and_a_crash_loses_nothing(name, path):
    unbroken = train(*case(name))
    assert bits(train(*case(name), CheckpointFile=path, CheckpointDelay=0)) == bits(unbroken)
    net, *data = case(name)
    with pytest.raises(RuntimeError):
        train(net, *data, CheckpointFile=path, CheckpointDelay=0, callback=crash_at(4))
    seen = []
    net = resume(path, *data, callback=lambda state: seen.append(state.epoch))
    assert bits(net) == bits(unbroken)
    assert seen == list(range(4, unbroken.tr.num_epochs + 1))
    assert (np.diff(net.tr.time) > 0).all()


def test_validation_checks_go_on_counting(path):
    unbroken = train(*case("trainlm", epochs=1000))
    assert unbroken.tr.stop == "Validation stop."
    train(*case("trainlm", epochs=1000), CheckpointFile=path, callback=lambda state: state.val_fail == 5)
    assert bits(resume(path, X, T)) == bits(unbroken)


def test_the_time_limit_counts_the_time_before_the_break(path, monkeypatch):
    ticks = iter(range(10**6))
    for module in "loop", "stopwatch":
        monkeypatch.setattr(f"nntool.training.{module}.perf_counter", lambda: next(ticks))
    params = {"time": 8, "showWindow": False}
    unbroken = train(*case("traingd", **params))
    train(*case("traingd", **params), CheckpointFile=path, callback=stop_at(3))
    assert resume(path, X, T).tr == unbroken.tr
    assert unbroken.tr.stop == "Maximum time elapsed."


def test_a_finished_run_is_given_back_with_all_results(path):
    results = train(*case("trainlm"), CheckpointFile=path, nargout=4)
    again = resume(path, X, T, nargout=4, callback=crash_at(results[1].num_epochs + 1))
    assert again[1] == results[1]
    assert_array_equal(again[2:], results[2:])


def test_a_callbacks_stop_at_the_last_epoch_adds_no_epoch(path):
    train(*case("traingd"), CheckpointFile=path, callback=stop_at(EPOCHS))
    assert resume(path, X, T).tr.num_epochs == EPOCHS


def test_a_callback_may_draw_from_the_stream(path):
    unbroken = train(*case("trainr"), callback=lambda state: rand())
    train(*case("trainr"), CheckpointFile=path, callback=lambda state: rand() >= 0 and state.epoch == 5)
    assert bits(resume(path, X, T, callback=lambda state: rand())) == bits(unbroken)


def test_the_delay_spaces_the_checkpoints_and_outlives_a_break(path):
    with pytest.raises(RuntimeError):
        train(*case("traingd"), CheckpointFile=path, callback=crash_at(5))
    assert load(path)["tr"].num_epochs == 0
    for options, saved in ({}, 0), ({"CheckpointDelay": 0}, 6), ({}, 8):
        with pytest.raises(RuntimeError):
            resume(path, X, T, callback=crash_at(max(saved + 1, 5)), **options)
        assert load(path)["tr"].num_epochs == saved


def test_load_gives_the_best_network_so_far(tmp_path):
    unbroken = train(*case("trainlm", epochs=1000))
    with pytest.raises(RuntimeError):
        train(
            *case("trainlm", epochs=1000), CheckpointFile=tmp_path / "run", CheckpointDelay=0,
            callback=crash_at(unbroken.tr.best_epoch + 3),
        )  # fmt: skip
    saved = load(tmp_path / "run")
    assert list(saved) == ["net", "tr"]
    assert_array_equal(saved["net"](X), unbroken(X))
    assert (saved["tr"].stop, saved["tr"].num_epochs) == ("Not finished.", unbroken.tr.best_epoch + 2)


def noisy_descent(objective, point):
    objective.memory["step"] = 0.5 * objective.memory.get("step", 0) - 0.1 * rand() * point.gradient
    return point.w + objective.memory["step"]


def halving(ray, params):
    return next((d for d in 0.5 ** np.arange(30) if ray.value(d) < ray.value0), 0.0)


@pytest.mark.parametrize(("role", "function"), [("trainFcn", noisy_descent), ("searchFcn", halving)])
def test_a_users_function_is_passed_again(role, function, path):
    def arguments():
        net, *data = case("traincgp")
        setattr(net if role == "trainFcn" else net.trainParam, role, function)
        net.trainParam.update({"epochs": 9, "max_fail": 20})
        return net, *data

    unbroken = train(*arguments())
    train(*arguments(), CheckpointFile=path, callback=stop_at(4))
    assert load(path)["net"](X).shape == T.shape
    with pytest.raises(TypeError, match=f"{role}={function.__name__}"):
        resume(path, X, T)
    with pytest.raises(ValueError, match=f"expected the function {function.__name__}"):
        resume(path, X, T, **{role: stop_at})
    assert bits(resume(path, X, T, **{role: function})) == bits(unbroken)


def nudged(array):
    array = array.copy()
    array[-1, -1] = np.nextafter(array[-1, -1], 9)
    return array


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        ((nudged(X), T), "other inputs. "),
        ((X, nudged(T)), "other targets"),
        ((X[:, ::-1], T[:, ::-1]), "other inputs and targets"),
        ((X[:, :20], T[:, :20]), "other inputs and targets"),
        ((np.tile(X, 2), np.tile(T, 2)), "other inputs and targets"),
        ((X, T, None, None, np.arange(60.0)), "other error weights"),
        ((X[:2], T), "Expected inputs of 3 rows"),
    ],
)
@pytest.mark.parametrize("name", ["trainlm", "trainr"])
def test_other_data_is_refused_and_nothing_changes(name, data, fault, path):
    last = train(*case(name), CheckpointFile=path, callback=stop_at(2))
    before, stream = path.read_bytes(), rng()
    with pytest.raises(ValueError, match=fault):
        resume(path, *data)
    draw = rand()
    rng(stream)
    assert (path.read_bytes(), draw, bits(nn.lasttrained())) == (before, rand(), bits(last))


def test_other_delay_states_are_refused(path):
    net, x, t, xi, ai = case("timedelaynet")
    train(net, x, t, xi, ai, CheckpointFile=path, callback=stop_at(2))
    with pytest.raises(ValueError, match="other input states"):
        resume(path, x, t)


def test_the_same_values_in_another_form_are_the_same_data(path):
    unbroken = train(*case("trainlm"))
    train(*case("trainlm"), CheckpointFile=path, callback=stop_at(2))
    assert bits(resume(path, np.asfortranarray(X), T.tolist())) == bits(unbroken)


def test_a_run_can_go_on_in_another_file(path, tmp_path):
    train(*case("trainlm"), CheckpointFile=path, callback=stop_at(2))
    before = path.read_bytes()
    net = resume(path, X, T, CheckpointFile=tmp_path / "more")
    assert (path.read_bytes(), bits(load(tmp_path / "more")["net"])) == (before, bits(net))


def test_the_first_layout_still_resumes(path):
    """The file is never written again. It holds epoch 6 of this training, on data that is exact."""
    x = np.arange(-20, 21) / 16
    t = x * x * x - x
    rng(0)
    net = nn.feedforwardnet(3, "trainlbfgs")
    net.trainParam.update({"epochs": 12, "memory": 3, "max_fail": 0})
    unbroken, resumed = train(net, x, t), resume(shutil.copy(FIXTURE, path), x, t)
    assert load(FIXTURE)["tr"].num_epochs == 6
    assert_array_equal(resumed.tr.fevals, unbroken.tr.fevals)
    assert_allclose(resumed.tr.perf, unbroken.tr.perf, rtol=1e-8)  # another processor rounds otherwise
    assert_allclose(getwb(resumed), getwb(unbroken), rtol=1e-8)


def test_a_released_run_of_a_method_that_has_changed_goes_on_by_todays_rules(path):
    """The first release wrote this file at epoch 6 of 40, with another search. Never write it again."""
    x, fixture = np.arange(-20, 21) / 16, FIXTURE.with_name("layout1_traincgb.npz")
    earlier, tr = load(fixture)["tr"], resume(shutil.copy(fixture, path), x, x * x * x - x).tr
    for state in earlier.states:
        assert_array_equal(tr[state][:7], earlier[state])
    assert tr.num_epochs == 40 and (np.diff(tr.perf) < 0).all() and tr.perf[-1] < tr.perf[6] / 5


POINT = "fevals gevals stop w perf gradient"
SEARCH = f"{POINT} g d g0 age restarts multiple fall a dperf delta tol"
SAVED_NAMES = {
    "traingd": f"{POINT} g",
    "traingdm": f"{POINT} g dw",
    "traingda": f"{POINT} g lr",
    "traingdx": f"{POINT} g lr dw",
    "trainrp": f"{POINT} g sizes g0",
    "trainscg": f"{POINT} g d damping curvature epoch restarts",
    "trainlm": f"{POINT} g mu",
    "trainbr": f"{POINT} g mu alpha beta gamk ssX",
    "traincgb": f"{SEARCH} dt yt dtyt since_restart",
    "traindsp": f"{SEARCH} spectral",
    "trainbfg": f"{SEARCH} inverse",
    "trainlbfgs": f"{SEARCH} s y sy pairs scale",
    "trainb": f"{POINT} g memory",
    **dict.fromkeys(["traincgf", "traincgp", "trainoss"], SEARCH),
    **dict.fromkeys(["trainc", "trainr", "trains", "trainbu", "trainru"], f"{POINT} memory"),
}


@pytest.mark.parametrize("name", TRAINERS)
def test_renaming_a_methods_attribute_would_strand_its_checkpoints(name, path):
    train(*case(name, epochs=2), CheckpointFile=path)
    assert set(read_container(path, "checkpoint")["method"]) == set(SAVED_NAMES[name].split())


def test_the_fingerprint_of_large_data_is_part_of_the_layout():
    x = np.arange(3 * 2**21, dtype="<f8").reshape(3, 1, -1)
    pieces = [sha256(piece.tobytes()).digest() for piece in np.split(x, [2**22 // 3], axis=2)]
    assert fingerprint(x) == sha256(b"(3, 1, 2097152)" + b"".join(pieces)).digest()
