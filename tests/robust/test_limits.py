"""Input past a stated limit is refused before memory is spent on it, and damaged MAT files crash nothing."""

import os
import re
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

import nntool as nn
from tests.files.test_safety import damaged, header, rewrite
from tests.robust.common import apart, may_refuse

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and RLIMIT_AS"),
]
h5py = pytest.importorskip("h5py")
mat_files = pytest.importorskip("tests.robust.mat_files")  # it needs mat-io
ROOM = 100_000_000  # bytes


def cap_memory(room=ROOM):
    import resource

    used = int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    resource.setrlimit(resource.RLIMIT_AS, (used + room, used + room))
    with pytest.raises(MemoryError):
        np.empty(2 * room, np.uint8)


def plenty(rows, samples):
    """Return data that takes no memory until it is copied or packed."""
    return np.broadcast_to(np.linspace(0, 1, samples), (rows, samples))


def train_on_400_megabytes(trainer, size):
    nn.train(nn.feedforwardnet(size, trainer), plenty(100, 500_000), plenty(1, 500_000))


def remember(steps):
    nn.feedforwardnet(2, "trainlbfgs").trainParam.memory = steps


PAST_THE_LIMITS = [
    ("at most 10,000 weights", lambda: train_on_400_megabytes("trainlm", 99)),
    ("at most 10,000 weights", lambda: train_on_400_megabytes("trainbr", 99)),
    ("at most 10,000 weights", lambda: train_on_400_megabytes("trainlm", 1_000_000)),
    ("at most 16,384 weights", lambda: train_on_400_megabytes("trainbfg", 161)),
    ("from 1 to 10,000", lambda: remember(10_001)),
    ("at most 10,000 samples", lambda: nn.newrbe(plenty(2, 10_001), plenty(1, 10_001))),
    ("at most 10,000 samples", lambda: nn.newrb(plenty(2, 10_001), plenty(1, 10_001))),
    ("at most 10,000 neurons", lambda: nn.selforgmap([101, 100])),
    ("from 0 to 1000", lambda: nn.network(1, 1001)),
    ("from 0 to 1000", lambda: nn.network(10**9, 1)),
    ("size must be at most 10,000,000", lambda: nn.feedforwardnet(10_000_001)),
    ("size must be at most 10,000,000", lambda: nn.competlayer(10**30)),
    ("size must be at most 10,000,000", lambda: nn.newlin([0, 1], 10**9)),
    ("size must be at most 10,000,000", lambda: setattr(nn.feedforwardnet(2).input, "size", 10**9)),
    ("delay must be at most 10,000,000", lambda: nn.layrecnet([10_000_001], 2)),
    ("delay must be at most 10,000,000", lambda: nn.adddelay(nn.timedelaynet([1], 2), 10**30)),
    ("at most 250,000,000 weights", lambda: nn.newhop(np.ones((16_384, 2)))),
    ("at most 250,000,000 weights", lambda: nn.feedforwardnet([16_000, 16_000])),
    ("at most 250,000,000 weights", lambda: train_on_400_megabytes("trainscg", 3_000_000)),
]


def refusal(call, *arguments):
    with may_refuse() as outcome:
        call(*arguments)
    return str(outcome.error)


def refusals():
    nn.train(nn.feedforwardnet(2), plenty(1, 9), plenty(1, 9))
    cap_memory()
    return [refusal(call) for _, call in PAST_THE_LIMITS]


def test_sizes_past_the_limits_are_refused_under_a_memory_cap():
    for (expected, _), message in zip(PAST_THE_LIMITS, apart(refusals).result, strict=True):
        assert expected in message


def endless_limits():
    nets = [nn.feedforwardnet(2), nn.feedforwardnet(2, "trainscg"), nn.perceptron(), nn.competlayer(2)]
    x, t = [[0, 1, 2, 3]], [0, 0, 1, 1]
    for net in nets:
        nn.train(net, x, t, callback=lambda state: state.epoch)
    cap_memory()
    for net in nets:
        net.trainParam.epochs = 10**30
    return [nn.train(net, x, t, callback=lambda state: state.epoch == 1).tr.num_epochs for net in nets]


def test_epochs_need_no_limit():
    assert apart(endless_limits).result == [1] * 4


def file_refusals(folder):
    paths = mat_files.write_overstated(Path(folder))
    nn.save(ours := Path(folder, "ours.npz"), x=np.ones(3))
    rewrite(ours, lambda _, members: members.update({"0.npy": header(mat_files.HUGE)}))
    cap_memory()
    return [refusal(nn.load, path) for path in [ours, *paths]]


def test_sizes_that_a_file_only_declares_are_refused_under_a_memory_cap(tmp_path):
    messages = apart(file_refusals, str(tmp_path)).result
    assert len(messages) == 27
    for message in messages:
        assert re.match("Cannot load .*: .*(declares|unknown type|deep within)", message)


def load_faulty_hdf5(folder):
    warnings.simplefilter("ignore")
    mat_files.write_sound(path := Path(folder, "lab.mat"), "v7.3")
    with h5py.File(path, "r+") as file:
        file["thin/jc"][1:] = 10**9, 0, 0
    sparse, data = str(nn.load(path)["thin"]), bytearray(path.read_bytes())
    entry = data.index(b"GCOL") + 16
    data[entry : entry + 16] = bytes(16)
    path.write_bytes(data)
    heap = refusal(nn.load, path)
    mat_files.write_sound(path, "v7.3")
    with h5py.File(path, "r+") as file:
        file["other"] = h5py.ExternalLink("other.mat", "x")
    return sparse, heap, refusal(nn.load, path)


def test_what_hdf5_and_scipy_would_follow_blindly_is_checked(tmp_path):
    sparse, heap, link = apart(load_faulty_hdf5, str(tmp_path)).result
    assert "columns are damaged" in sparse
    assert "declares 0 bytes" in heap
    assert "other refers to data elsewhere" in link


def load_damaged_copies(path, version, copies, seed=0):
    """Return how many were refused. Without checksums, the rest may hold other numbers."""
    warnings.simplefilter("ignore")
    mat_files.write_sound(path, version)
    assert nn.load(path)["thin"].tolist() == np.eye(4, 3).tolist()
    sound, random, refused = Path(path).read_bytes(), np.random.default_rng(seed), 0
    cap_memory(10 * ROOM)  # a sparse matrix may take 800 MB
    for _ in range(copies):
        Path(path).write_bytes(damaged(sound, random))
        with may_refuse() as outcome:
            nn.load(path)
        assert not isinstance(outcome.error, MemoryError)
        refused += outcome.error is not None
    return refused


@pytest.mark.parametrize(("version", "copies"), [("4", 300), ("v7", 1500), ("v7.3", 200)])
def test_damaged_files_without_checksums_crash_nothing(version, copies, tmp_path):
    assert copies / 3 < apart(load_damaged_copies, str(tmp_path / "lab.mat"), version, copies).result < copies
