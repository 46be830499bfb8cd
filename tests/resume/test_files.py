"""Paths that cannot be written, writes that fail, and files that are damaged or are something else."""

import errno
import os
import warnings

import numpy as np
import pytest

from nntool import lasttrained, load, resume, save, train
from nntool.files import atomic
from nntool.files.container import read_container, write_container
from tests.resume.runs import T, X, bits, case, crash_at, stop_at

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.npz"


@pytest.fixture
def disk(monkeypatch):
    """A disk that reports itself full, once the data is written, while `disk.full` is set."""

    def fsync(descriptor):
        if fsync.full:
            raise OSError(errno.ENOSPC, "No space left on device")

    fsync.full = False
    monkeypatch.setattr(os, "fsync", fsync)
    return fsync


def never(state):
    pytest.fail("Training began.")


@pytest.mark.parametrize(
    ("name", "error"),
    [("absent/run", FileNotFoundError), ("folder.npz", FileExistsError), ("x" * 300, OSError)],
)
def test_a_path_that_cannot_be_written_is_refused_before_training(name, error, tmp_path):
    (tmp_path / "folder.npz").mkdir()
    with pytest.raises(error):
        train(*case("trainlm"), CheckpointFile=tmp_path / name, callback=never)


def test_a_folder_that_takes_no_files_is_refused_before_training(path, monkeypatch):
    def refuse(*arguments, **options):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(atomic.Path, "touch", refuse)  # chmod would not stop root
    with pytest.raises(PermissionError, match=r"Cannot write .*run\.npz: Permission denied"):
        train(*case("trainlm"), CheckpointFile=path, callback=never)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"CheckpointFile": 3}, TypeError),
        ({"CheckpointDelay": -1}, ValueError),
        ({"CheckpointDelay": "1"}, TypeError),
    ],
)
def test_bad_options_are_refused(options, error, path):
    with pytest.raises(error, match=r"(?i)checkpoint"):
        train(*case("trainlm"), **{"CheckpointFile": path} | options, callback=never)


def test_a_delay_without_a_file_is_pointed_out():
    with pytest.warns(UserWarning, match="no effect without a CheckpointFile"):
        train(*case("trainlm"), CheckpointDelay=5)


def test_a_first_write_that_fails_ends_the_run_at_epoch_0(path, disk):
    disk.full = True
    with pytest.raises(OSError, match="No space"):
        train(*case("trainlm"), CheckpointFile=path, callback=crash_at(1))
    assert list(path.parent.iterdir()) == []


def test_a_network_that_no_file_can_hold_is_refused_at_epoch_0(path):
    net, *data = case("trainlm")
    net.userdata = {"lock": object()}
    with pytest.raises(TypeError, match=r"Cannot save net\.userdata\.lock"):
        train(net, *data, CheckpointFile=path, callback=crash_at(1))


def test_a_write_that_fails_in_mid_run_loses_nothing(path, disk):
    unbroken, held = train(*case("traingdx")), []

    def watch(state):
        disk.full = 4 <= state.epoch < 8
        if state.epoch:
            held.append(load(path)["tr"].num_epochs)

    with pytest.warns(UserWarning, match="at epoch 4: .*No space.* still holds epoch 3") as caught:
        net = train(*case("traingdx"), CheckpointFile=path, CheckpointDelay=0, callback=watch)
    assert len(caught) == 1
    assert held == [0, 1, 2, 3, 3, 3, 3, 3, 8, 9, 10, 11]
    assert bits(net) == bits(load(path)["net"]) == bits(unbroken)
    assert list(path.parent.iterdir()) == [path]


def test_a_disk_that_stays_full_leaves_the_result_and_a_good_checkpoint(path, disk):
    unbroken = train(*case("traingdx"))
    options = {"CheckpointDelay": 0, "callback": lambda state: setattr(disk, "full", state.epoch > 3)}
    with pytest.warns(UserWarning, match="still holds epoch 3") as caught:
        net = train(*case("traingdx"), CheckpointFile=path, **options)
    assert str(caught[-1].message).endswith("Save the trained network.")
    with pytest.raises(UserWarning):  # warnings are errors here
        resume(path, X, T)
    assert lasttrained().tr.num_epochs == 4
    disk.full = False
    assert bits(net) == bits(resume(path, X, T)) == bits(unbroken)


def test_a_change_of_folder_does_not_move_the_checkpoint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other").mkdir()
    net = train(*case("trainlm"), CheckpointFile="run", callback=lambda state: os.chdir(tmp_path / "other"))
    assert bits(load(tmp_path / "run.npz")["net"]) == bits(net)


def test_train_never_overwrites_an_unfinished_run(path):
    unbroken = train(*case("trainlm"), CheckpointFile=path)
    for number in range(3):
        with warnings.catch_warnings(record=True, action="always") as caught, pytest.raises(RuntimeError):
            train(*case("trainlm"), CheckpointFile=path, CheckpointDelay=0, callback=crash_at(number + 2))
        assert [f"run.{number}.npz" in str(warning.message) for warning in caught] == [True] * (number > 0)
    assert [load(path.with_name(f"run{n}.npz"))["tr"].num_epochs for n in (".1", ".2", "")] == [1, 2, 3]
    assert bits(resume(path.with_name("run.1.npz"), X, T)) == bits(unbroken)


@pytest.mark.parametrize(
    "write", [lambda p: save(p, x=X), lambda p: np.savez(p, x=X), lambda p: p.write_text("x")]
)
def test_a_file_of_another_kind_is_neither_overwritten_nor_resumed(write, path):
    write(path)
    before = path.read_bytes()
    with pytest.raises(FileExistsError, match="not a checkpoint"):
        train(*case("trainlm"), CheckpointFile=path, callback=never)
    with pytest.raises(ValueError, match="Cannot load"):
        resume(path, X, T)
    assert path.read_bytes() == before


def test_an_empty_file_may_be_overwritten_and_a_missing_one_is_named(path):
    with pytest.raises(FileNotFoundError, match=r"run\.npz"):
        resume(path, X, T)
    path.touch()
    assert bits(train(*case("trainlm"), CheckpointFile=path)) == bits(load(path)["net"])


def test_only_this_files_stale_drafts_are_deleted(tmp_path):
    own, other = (tmp_path / f"{'[run]' * 9}{number}.npz" for number in (1, 2))
    stale, foreign = atomic._draft(own, "0" * 12), atomic._draft(other, "0" * 12)
    stale.touch()
    foreign.touch()
    train(*case("trainlm"), CheckpointFile=own)
    assert set(tmp_path.iterdir()) == {own, foreign}


def test_a_damaged_file_is_refused_or_gives_the_right_result(path):
    unbroken, draw = train(*case("trainlbfgs")), np.random.default_rng(0)
    train(*case("trainlbfgs"), CheckpointFile=path, callback=stop_at(9))
    whole, refused = path.read_bytes(), 0
    for trial, place in enumerate(draw.integers(len(whole), size=150)):
        flipped = whole[:place] + bytes([whole[place] ^ 1 << trial % 8]) + whole[place + 1 :]
        path.write_bytes(flipped if trial % 5 else whole[:place])
        try:
            assert bits(resume(path, X, T)) == bits(unbroken)  # a zip has bytes that nobody reads
        except ValueError as error:
            assert str(error).startswith("Cannot load")
            refused += 1
    assert refused > 100


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda saved: saved.update(layout=3), "Upgrade nntool"),
        (lambda saved: saved.pop("method"), "damaged"),
        (lambda saved: saved["method"].pop("sy"), "trainer's sy is missing"),
        (lambda saved: saved["method"].update(step=1), "trainer's step"),
        (lambda saved: saved["method"].update(s=np.zeros((10, 2))), "trainer's s .* not fit"),
        (lambda saved: saved["method"].update(w=saved["method"]["w"].astype("f4")), "trainer's w"),
        (lambda saved: saved["method"].update(pairs=1.5), "trainer's pairs"),
        (
            lambda saved: saved.update(stream=(True, ("MT19937", np.ones(624, "u4"), 999, 0, 0.0))),
            "(stream|state position)",
        ),  # NumPy 2.5 refuses it first
        (lambda saved: setattr(saved["net"].tr, "best_epoch", 50), "best epoch"),
        (lambda saved: setattr(saved["net"].tr, "valInd", np.ones(3)), "division"),
    ],
)
def test_a_whole_file_whose_parts_do_not_fit_is_refused(spoil, fault, path):
    train(*case("trainlbfgs"), CheckpointFile=path, callback=stop_at(5))
    saved = read_container(path, "checkpoint")
    spoil(saved)
    write_container(path, "checkpoint", saved)
    with pytest.raises(ValueError, match=f"Cannot load .*{fault}"):
        resume(path, X, T, callback=never)
