"""Ordinary MAT files need no mat-io, the others ask for it, and other programs read what we write."""

import shutil
import struct
import subprocess
import sys

import numpy as np
import pytest
from scipy.io import loadmat, savemat

import nntool as nn
from nntool import load, save
from nntool.files.mat import variables
from tests.files.kinds import X, build
from tests.robust.common import apart

pytestmark = pytest.mark.filterwarnings("error")
HEADER = b"MATLAB 5.0 MAT-file".ljust(116) + bytes(8) + b"\0\1IM"
TEXT = "größe 日本"
ARRAYS = {
    f"a{k}": (np.arange(24).reshape(2, 3, 4) - 1).astype(kind) for k, kind in enumerate("?bBhHiIqQfdFD")
}
ARRAYS["z"] = np.array([[1 + 2j, 3]], np.complex64)


@pytest.fixture
def absent(monkeypatch):
    monkeypatch.setitem(sys.modules, "matio", None)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "lab.mat"


def element(kind, data):
    return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)


def array(flags, shape, name, *content):
    axes = element(5, struct.pack("<2i", *shape)) if shape else b""
    return element(14, element(6, struct.pack("<II", flags, 0)) + axes + element(1, name) + b"".join(content))


def test_a_network_and_its_record_go_out_and_come_back(absent, path):
    net, _ = build("fitnet")
    save(path, net=net, tr=net.tr, note=TEXT)
    save(path, **(found := load(path)))
    assert (found["tr"], found["note"]) == (net.tr, TEXT)
    np.testing.assert_array_equal(load(path)["net"](X), net(X))


@pytest.mark.parametrize("write", [lambda path, held: save(path, **held), savemat], ids=["ours", "SciPy's"])
def test_every_type_of_number_comes_back_also_within_structs(write, absent, path):
    write(path, ARRAYS | {"s": {"inner": ARRAYS}, "text": TEXT})
    found = load(path)
    assert found["text"] == TEXT
    for name, given in ARRAYS.items():
        np.testing.assert_array_equal(found[name], given, strict=True)
        np.testing.assert_array_equal(found["s"].inner[name], given, strict=True)
        np.testing.assert_array_equal(loadmat(path)[name], given)


def test_matlabs_compact_forms(absent, path):
    small = array(6, (1, 2), b"small", element(2, b"\1\2"))  # doubles, stored as bytes
    text = array(4, (1, len(TEXT)), b"text", element(4, TEXT.encode("utf-16-le")))
    unassigned = array(1, (1, 2), b"cells", element(14, b""), element(14, b""))
    path.write_bytes(HEADER + small + text + unassigned)
    found = load(path)
    np.testing.assert_array_equal(found["small"], [[1.0, 2.0]], strict=True)
    assert (found["text"], found["cells"]) == (TEXT, nn.cell(1, 2))


def test_each_classdef_object_asks_for_matio_and_protects_its_file(absent, path):
    def instance(name, classname):
        reference = array(13, (6, 1), b"", element(6, bytes(24)))
        return array(17, (), name, element(1, b"MCOS"), element(1, classname), reference)

    x = array(6, (1, 1), b"x", element(2, b"\7"))
    path.write_bytes(HEADER + instance(b"net", b"network") + x + instance(b"label", b"string"))
    with pytest.warns(
        UserWarning, match=r"(?s)net could .* network needs mat-io.*label could .* string needs"
    ):
        assert load(path)["x"] == 7
    with pytest.raises(FileExistsError, match="needs mat-io"):
        save(path, x=1)


def test_version_73_asks_for_matio_and_is_not_overwritten(absent, path):
    path.write_bytes(HEADER[:124] + b"\0\2IM" + bytes(512))
    with pytest.raises(ModuleNotFoundError, match=r"version 7\.3, which needs mat-io.*-v7"):
        load(path)
    with pytest.raises(FileExistsError, match="needs mat-io"):
        save(path, x=1)


def test_what_scipy_cannot_decode_goes_to_matio_and_does_not_stop_the_rest(path, monkeypatch):
    save(path, before=1, face="a\N{GRINNING FACE}", after=2)
    if variables.has_matio():
        assert load(path)["face"] == "a\N{GRINNING FACE}"
    monkeypatch.setitem(sys.modules, "matio", None)
    with pytest.warns(UserWarning, match="face could not be read: SciPy reports .* needs mat-io"):
        found = load(path)
    assert (found["before"], found["after"]) == (1, 2)


def text_option_around_a_load(path):
    import warnings

    import pandas as pd

    with warnings.catch_warnings(action="ignore"):
        pd.set_option("future.infer_string", False)  # as before pandas 3
    with warnings.catch_warnings(action="error"):
        assert load(path) == {"x": 1}
    with warnings.catch_warnings(action="ignore"):
        return "matio" in sys.modules, pd.get_option("future.infer_string")


def test_matio_leaves_pandas_alone_and_nothing_warns(matio, path):
    matio.save_to_mat(path, {"x": 1.0}, version="v7.3")
    assert apart(text_option_around_a_load, str(path)).result == [True, False]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("octave"), reason="needs Octave")
def test_octave_reads_what_we_write(path):
    save(path, s={"text": TEXT, "cells": ["a", X], "on": True, "none": {}}, **ARRAYS)
    script = f"saved = load('{path}'); save('-v7', '{path}', '-struct', 'saved')"
    given = load(path)
    subprocess.run(["octave", "--quiet", "--no-history", "--eval", script], check=True)
    found = load(path)
    assert found["s"] == given["s"]
    for name in ARRAYS:
        np.testing.assert_array_equal(found[name], ARRAYS[name])
