"""The kernels' disk cache when it is empty, stale, damaged or out of reach."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import nntool
from tests.robust.common import apart, finish, start
from tests.robust.workload import digest

pytestmark = pytest.mark.slow
COMPILING = "compiling kernels"
CALLEE = "from nntool.runtime.compiler import part\n\n@part\ndef callee():\n    return {}\n"
CALLER = """from nntool.kernels.callee import callee
from nntool.runtime.compiler import kernel

@kernel
def caller(x):
    return x[1] + callee()
"""


@pytest.fixture
def install(tmp_path):
    """A copy of the package with nothing cached, and two more kernels that compile in no time."""
    kernels = tmp_path / "nntool" / "kernels"
    shutil.copytree(
        Path(nntool.__file__).parent, kernels.parent, ignore=shutil.ignore_patterns("__pycache__")
    )
    (kernels / "callee.py").write_text(CALLEE.format(100))
    (kernels / "caller.py").write_text(CALLER)
    return tmp_path


def call(*dtypes):
    from nntool.kernels.caller import caller

    return [caller(np.arange(2, dtype=dtype)) for dtype in dtypes]


def outcome(install, **environment):
    """Return what the kernel gives in a new process, and whether that had to compile it."""
    run = apart(
        call, "f8", folder=install, **{"NUMBA_CACHE_DIR": "", "PYTHONDONTWRITEBYTECODE": 1} | environment
    )
    return *run.result, COMPILING in run.stderr


def test_processes_train_on_one_empty_cache(tmp_path):
    processes = [start(digest, "trainbfg", NUMBA_CACHE_DIR=tmp_path) for _ in range(2)]
    first, second = map(finish, processes)
    later = apart(digest, "trainbfg", NUMBA_CACHE_DIR=tmp_path)
    assert first.result == second.result == later.result == digest("trainbfg")
    assert COMPILING in first.stderr + second.stderr
    assert COMPILING not in later.stderr


def test_many_processes_race_to_store_different_signatures(install):
    dtypes, cache = ["f8", "f4", "i8", "i2", "u1", "i4", "u2", "i1"], install / "cache"
    orders = [dtypes[k:] + dtypes[:k] for k in range(len(dtypes))]
    for process in [start(call, *order, folder=install, NUMBA_CACHE_DIR=cache) for order in orders]:
        assert finish(process).result == [101] * len(dtypes)
    later = apart(call, *dtypes, folder=install, NUMBA_CACHE_DIR=cache)
    assert (later.result, COMPILING in later.stderr) == ([101] * len(dtypes), False)
    assert [path.suffix for path in cache.rglob("caller*")] == [".nbc"] * len(dtypes)


def test_a_change_in_a_callee_or_a_damaged_entry_compiles_anew(install):
    assert outcome(install) == (101, True)
    callee = install / "nntool" / "kernels" / "callee.py"
    written = callee.stat()
    callee.write_text(CALLEE.format(200))
    os.utime(callee, ns=(written.st_atime_ns, written.st_mtime_ns))
    assert outcome(install) == (201, True)
    (entry,) = install.rglob("*.nbc")
    entry.write_bytes(entry.read_bytes()[:-20])
    assert [outcome(install), outcome(install)] == [(201, True), (201, False)]


@pytest.mark.skipif(os.name != "posix" or os.uname().sysname != "Linux", reason="needs XDG_CACHE_HOME")
def test_a_read_only_install_caches_in_the_home_folder_or_not_at_all(install):
    blocked = install / "nntool" / "kernels" / "__pycache__"
    blocked.touch()  # a file in the folder's place stops root too, which permissions do not
    home = {"XDG_CACHE_HOME": install / "home"}
    assert [outcome(install, **home), outcome(install, **home)] == [(101, True), (101, False)]
    run = apart(call, "f8", folder=install, NUMBA_CACHE_DIR="", XDG_CACHE_HOME=blocked)
    assert run.result == [101]
    assert "set NUMBA_CACHE_DIR" in run.stderr


def read_past_the_end():
    from nntool.kernels.caller import caller

    return caller(np.zeros(2)[:1])


def test_bounds_checks_are_not_served_from_an_unchecked_cache(install):
    options = {"folder": install, "NUMBA_CACHE_DIR": install / "cache"}
    assert apart(read_past_the_end, **options, NUMBA_BOUNDSCHECK=0).result == 100
    assert "IndexError" in finish(start(read_past_the_end, **options, NUMBA_BOUNDSCHECK=1), 1).stderr
