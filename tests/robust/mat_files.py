"""Sound MAT files of each version, and files that declare far more than they hold."""

import struct
import zlib

import h5py
import numpy as np
import scipy.io
import scipy.sparse

from nntool.files.mat.variables import import_matio

matio = import_matio()

HEADER = b"MATLAB 5.0 MAT-file".ljust(116) + bytes(8) + b"\0\1IM"
CELL, STRUCT, TEXT, DOUBLE = 1, 2, 4, 6
HUGE = (40_000, 40_000)


def write_sound(path, version):
    variables = {"x": np.arange(6.0).reshape(2, 3), "name": "lab", "z": np.array([[1j, 2]])}
    variables["thin"] = scipy.sparse.csc_array(np.eye(4, 3))
    if version == "4":
        return scipy.io.savemat(path, variables, format="4")
    cells = np.empty((1, 3), object)
    cells[0] = [np.ones((2, 2)), np.empty((0, 0)), {"lr": 0.5, "on": True, "note": ""}]
    matio.save_to_mat(path, variables | {"cells": cells}, version=version, do_compression=False)


def element(kind, data):
    return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)


def array(kind, shape, *content):
    flags, axes = struct.pack("<II", kind, 0), struct.pack("<2i", *shape)
    return element(14, b"".join([element(6, flags), element(5, axes), element(1, b"x"), *content]))


def compressed(variable):
    data = zlib.compress(variable)
    return struct.pack("<II", 15, len(data)) + data


def nested(depth):
    variable = ONE
    for _ in range(depth):
        variable = array(CELL, (1, 1), variable)
    return variable


def field_names(letters):
    return element(5, struct.pack("<i", 8)) + element(1, letters)


ONE = array(DOUBLE, (1, 1), element(9, bytes(8)))
VERSION_5 = {
    "numbers": array(DOUBLE, HUGE, element(9, bytes(8))),
    "bytes": array(DOUBLE, (20_000, 25_000), struct.pack("<II", 9, 4_000_000_000)),
    "cells": array(CELL, HUGE, ONE),
    "structs": array(STRUCT, HUGE, field_names(b"a".ljust(8, b"\0")), ONE),
    "structs without fields": array(STRUCT, HUGE, field_names(b"")),
    "cells without columns": array(CELL, (2_000_000_000, 0)),
    "text": array(TEXT, HUGE, element(4, b"")),
    "inner cells": array(CELL, (1, 2), ONE, array(CELL, HUGE, ONE)),
    "an unknown type": array(DOUBLE, (1, 1), element(999, bytes(8))),
    "nesting": nested(3000),
}
VERSION_73 = {
    "numbers": ("double", {"shape": HUGE, "dtype": float}),
    "compressed numbers": ("double", {"shape": HUGE, "dtype": float, "compression": "gzip"}),
    "cells": ("cell", {"shape": HUGE, "dtype": h5py.ref_dtype}),
    "empty numbers": ("double", {"data": np.array(HUGE, np.uint64)}),
    "empty cells": ("cell", {"data": np.array(HUGE, np.uint64)}),
}


def write_overstated(folder):
    """Return the paths of small files, each of which would take gigabytes or crash if it were believed."""
    (folder / "4.mat").write_bytes(struct.pack("<5i", 0, *HUGE, 0, 2) + b"x\0" + bytes(8))
    for name, variable in VERSION_5.items():
        (folder / f"5 {name}.mat").write_bytes(HEADER + variable)
        (folder / f"5 compressed {name}.mat").write_bytes(HEADER + compressed(variable))
    for name, (kind, options) in VERSION_73.items():
        matio.save_to_mat(path := folder / f"7.3 {name}.mat", {"a": 1.0}, version="v7.3")
        with h5py.File(path, "r+") as file:
            dataset = file.create_dataset("x", **options)
            dataset.attrs.update(MATLAB_class=np.bytes_(kind), MATLAB_empty=int("data" in options))
    return sorted(folder.glob("*.mat"))
