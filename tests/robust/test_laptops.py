"""What differs on Windows, on Macs and under another Numba, brought about on any system."""

import _thread
import builtins
import os
import subprocess
import sys
import threading
import tomllib
import tracemalloc
from concurrent.futures import Executor, Future

import numpy as np
import pytest
from packaging.requirements import Requirement

import nntool as nn
from nntool.files.atomic import prepare_to_replace
from nntool.studies import blas
from tests.robust.common import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
SYSTEMS = {
    "windows": ("win32", "AMD64"),
    "windows on arm": ("win32", "ARM64"),
    "apple silicon": ("darwin", "arm64"),
    "intel mac": ("darwin", "x86_64"),
    "linux": ("linux", "x86_64"),
    "linux on arm": ("linux", "aarch64"),
}
X, T = nn.simplefit_dataset()


def required(system, python):
    """Return the versions that the core and the extra `files` ask for there, by package."""
    there = dict(
        zip(("sys_platform", "platform_machine"), SYSTEMS[system], strict=True), python_version=python
    )
    listed = map(Requirement, PROJECT["dependencies"] + PROJECT["optional-dependencies"]["files"])
    return {item.name: item.specifier for item in listed if not item.marker or item.marker.evaluate(there)}


@pytest.mark.parametrize("system", SYSTEMS)
def test_only_what_has_a_wheel_is_required_and_numba_is_bounded(system):
    assert ("mat-io" in required(system, "3.13")) == (system in ("windows", "apple silicon", "linux"))
    assert "mat-io" not in required(system, "3.14")
    numba = required(system, "3.13")["numba"]
    assert ("0.62.1" in numba) == (system == "intel mac")
    assert "0.99" not in numba


RENAMED = """
import pkgutil, sys
find = pkgutil.resolve_name
pkgutil.resolve_name = lambda name: find(name + "_renamed" if sys.argv[1] in name else name)
import numpy as np
from nntool.runtime import compiler
from nntool.kernels import memory
from nntool.kernels import products

def first(x):
    return memory.read(memory.address_of(x)) * min(lanes, 1)

if __name__ == "__main__":
    lanes = products._blocking().lanes
    print(compiler.kernel(first)(np.array([7.0])))
"""


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("_lock", "7.0"),
        *(
            pytest.param(name, expected, marks=pytest.mark.slow)
            for name, expected in [
                ("FunctionCache", "7.0"),
                ("dumps", "7.0"),
                ("cpu_target", "7.0"),
                ("cgutils", "nntool needs numba.core.cgutils"),
            ]
        ),
    ],
)
def test_a_renamed_private_interface_does_not_stop_the_import(name, expected, tmp_path):
    (script := tmp_path / "renamed.py").write_text(RENAMED)
    environment = os.environ | {"PYTHONPATH": str(ROOT), "NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, script, name], env=environment, capture_output=True, text=True)
    assert expected in (done.stderr if done.returncode else done.stdout), done.stderr


class Stalled(Executor):
    """Runs nothing. It presses Ctrl-C as Windows does, which sets a flag and wakes no thread."""

    def __init__(self):
        self.future, self.gave_up = Future(), False
        self.timers = [threading.Timer(0.2, _thread.interrupt_main), threading.Timer(20, self.give_up)]

    def submit(self, *arguments):
        for timer in self.timers:
            timer.start()
        return self.future

    def give_up(self):
        self.gave_up = True
        self.future.set_result([])


def test_ctrl_c_ends_compare_while_no_run_does():
    executor = Stalled()
    with pytest.raises(KeyboardInterrupt):
        nn.compare(["trainlm"], X, T, seeds=1, useParallel=executor)
    executor.timers[1].cancel()
    assert not executor.gave_up


def test_compare_runs_where_blas_cannot_be_limited(monkeypatch):
    def performances():
        return [run.perf for run in nn.compare(["trainrp"], X, T, seeds=2, useParallel="no")]

    limited = performances()
    monkeypatch.setattr(blas, "_blas_pools", list)  # as under Accelerate
    assert performances() == limited


def test_a_file_that_another_program_has_open_is_named_and_stays(tmp_path, monkeypatch):
    def refuse(*arguments):
        raise PermissionError(13, "Access is denied", ".hidden.part")

    nn.save(path := tmp_path / "results.npz", old=1)
    with open(path, "rb"), monkeypatch.context() as patch:
        if os.name != "nt":  # there, the open file is enough
            patch.setattr(os, "replace", refuse)
        with pytest.raises(PermissionError, match=r"results\.npz: it is open in another program"):
            nn.save(path, new=2)
    with monkeypatch.context() as patch, pytest.raises(PermissionError, match="open in another program"):
        patch.setattr(builtins, "open", refuse)
        prepare_to_replace(path)
    assert (nn.load(path), list(tmp_path.iterdir())) == ({"old": 1}, [path])


def test_too_large_a_hopfield_network_is_refused_before_its_weights_are_made():
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="at most 250,000,000 weights"):
            nn.newhop(np.ones((16_384, 2)))
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()
