"""Arrays, text, cells and structs as the bytes of a version 7 file.

SciPy's writer stores text as UTF-8, which Octave cuts short past ASCII. This one uses UTF-16, as MATLAB does.
"""

import struct
import time
import zlib
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from nntool.files.mat.version5 import ARRAY, CELL, COMPLEX, COMPRESSED, OBJECT, STRUCT, TEXT

MOST_BYTES = 2**31
_INT8, _INT32, _UINT32, _UTF8, _UTF16 = 1, 5, 6, 16, 17
_LOGICAL = 1 << 9
# For each of NumPy's types, MATLAB's class and the type of its element.
_NUMBERS = {"f8": (6, 9), "f4": (7, 7), "i1": (8, 1), "u1": (9, 2), "i2": (10, 3), "u2": (11, 4)}
_NUMBERS |= {"i4": (12, 5), "u4": (13, 6), "i8": (14, 12), "u8": (15, 13), "b1": (9 | _LOGICAL, 2)}


class Instance(NamedTuple):
    """An object of a class that is defined by a folder, as `network` is."""

    classname: str
    fields: dict[str, Any]


def write_variables(file: BinaryIO, variables: dict[str, Any]) -> None:
    """Write texts, arrays of two or more axes, instances and dicts. An array of objects is a cell array."""
    title = f"MATLAB 5.0 MAT-file, Created by nntool on: {time.asctime()}".encode()
    file.write(title.ljust(116) + struct.pack("=QHH", 0, 0x0100, int.from_bytes(b"MI")))
    for name, value in variables.items():
        if sum(map(len, parts := _array(value, name))) >= MOST_BYTES:
            raise ValueError(f"Cannot save {name} for MATLAB: it takes 2 GiB or more. Save to .npz.")
        stream = zlib.compressobj()
        packed = [*map(stream.compress, parts), stream.flush()]
        file.writelines([struct.pack("=II", COMPRESSED, sum(map(len, packed))), *packed])


def _array(value: Any, name: str = "") -> list[bytes]:
    shape: tuple[int, ...] = (1, 1)
    if isinstance(value, str):
        kind, codec, width = (_UTF8, "ascii", 1) if value.isascii() else (_UTF16, "utf-16", 2)
        data = value.encode(codec)[2 * (width - 1) :]  # without the mark of the byte order
        flags, shape, body = TEXT, (min(len(data), 1), len(data) // width), _element(kind, data)
    elif isinstance(value, Instance):
        flags, body = OBJECT, _element(_INT8, value.classname.encode()) + _fields(value.fields)
    elif isinstance(value, dict):
        flags, body = STRUCT, _fields(value)
    elif value.dtype == object:
        flags, shape, body = CELL, value.shape, [part for item in value.ravel("F") for part in _array(item)]
    else:
        (flags, kind), shape = _NUMBERS[value.real.dtype.str[1:]], value.shape
        body = _element(kind, value.real.tobytes("F"))
        if value.dtype.kind == "c":
            flags, body = flags | COMPLEX, body + _element(kind, value.imag.tobytes("F"))
    parts = _element(_UINT32, struct.pack("=II", flags, 0)) + _element(
        _INT32, np.array(shape, "i4").tobytes()
    )
    parts += _element(_INT8, name.encode()) + body
    return [struct.pack("=II", ARRAY, min(sum(map(len, parts)), MOST_BYTES)), *parts]


def _fields(fields: dict[str, Any]) -> list[bytes]:
    width = max(map(len, fields), default=0) + 1
    names = b"".join(name.encode().ljust(width, b"\0") for name in fields)
    values = [part for value in fields.values() for part in _array(value)]
    return _element(_INT32, struct.pack("=i", width)) + _element(_INT8, names) + values


def _element(kind: int, data: bytes) -> list[bytes]:
    if 0 < len(data) <= 4:  # a short element shares its tag's eight bytes
        return [struct.pack("=I4s", len(data) << 16 | kind, data)]
    return [struct.pack("=II", kind, len(data)), data, bytes(-len(data) % 8)]
