"""Our file format: a zip of one JSON document and the ``.npy`` arrays that it refers to.

Nothing is compressed, so no file can declare more data than its own length, and that is checked first.
"""

import json
import math
import os
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.lib import format as npy

from nntool.files.atomic import PathLike, replacing
from nntool.files.encoding import ARRAY_KINDS, Decoder, Encoder

FORMAT = 1
WORKSPACE, CHECKPOINT = "workspace", "checkpoint"
_INDEX = "nntool.json"
_CHUNK = 1 << 22


def write_container(path: PathLike, kind: str, values: dict[str, Any]) -> None:
    """Write named values atomically. `kind` says what they are, as "workspace" does for `save`."""
    encoder = Encoder()
    contents = {name: encoder.encode(value, name) for name, value in values.items()}
    index = json.dumps({"format": FORMAT, "kind": kind, "contents": contents}, allow_nan=False)
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_INDEX), index)
        for name, array in encoder.arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                npy.write_array(member, array, version=(1, 0), allow_pickle=False)


class Container(NamedTuple):
    """An open file. `read` returns the value that has a name, once."""

    kind: str
    names: list[str]
    read: Callable[[str], Any]

    def values(self, kind: str, names: Iterable[str] | None = None) -> dict[str, Any]:
        """Return the named values, or all, if the file is of that kind."""
        if self.kind != kind:
            raise ValueError(f"expected a {kind}, but it holds a {self.kind}.")
        return {name: self.read(name) for name in (self.names if names is None else names)}


def read_container(path: PathLike, kind: str, names: Iterable[str] | None = None) -> dict[str, Any]:
    """Return the named values, or all, in a file of that kind. Any other file gives a ValueError."""
    with open_container(path) as container:
        return container.values(kind, names)


@contextmanager
def open_container(path: PathLike) -> Iterator[Container]:
    """Open one of our files. Whatever fails in the block becomes a ValueError that names the file."""
    with open(path, "rb") as file, explained(path), _open_archive(file) as archive:
        index = json.loads(archive.read(_INDEX))
        if index["format"] != FORMAT:
            raise ValueError(
                f"it has format {index['format']!r}, and this nntool reads format {FORMAT}. "
                "Upgrade nntool to open it."
            )
        decoder, contents = Decoder(lambda name: _read_array(archive, f"{name}.npy")), index["contents"]
        yield Container(index["kind"], list(contents), lambda name: decoder.decode(contents[name]))


@contextmanager
def explained(path: PathLike) -> Iterator[None]:
    """Turn whatever a damaged file causes into a ValueError that names the file."""
    try:
        yield
    except (MemoryError, ModuleNotFoundError):
        raise
    except Exception as error:  # zipfile, json and NumPy report damage with a dozen types of exception
        reason = error if type(error) is ValueError else f"it is cut short or damaged ({error!r})."
        raise ValueError(f"Cannot load {path}: {reason}") from error


def _open_archive(file: BinaryIO) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(file)
    if _INDEX not in archive.namelist():
        raise ValueError("nntool did not write it, or it is damaged. Plain .npz files open with numpy.load.")
    members, length = archive.infolist(), os.fstat(file.fileno()).st_size
    declared = sum(max(member.file_size, member.compress_size) for member in members)
    if declared > length or any(member.compress_type != zipfile.ZIP_STORED for member in members):
        raise ValueError(
            f"it is damaged or was repacked: expected at most its own {length} bytes of uncompressed data, "
            f"and it declares {declared}."
        )
    return archive


def _read_array(archive: zipfile.ZipFile, name: str) -> Any:
    with archive.open(name) as member:
        npy.read_magic(member)
        shape, column_major, dtype = npy.read_array_header_1_0(member)
        held = archive.getinfo(name).file_size - member.tell()
        if dtype.kind not in ARRAY_KINDS or math.prod(shape) * dtype.itemsize != held:
            raise ValueError(f"it is damaged: {name} declares {shape} {dtype}, and holds {held} bytes.")
        data = np.empty(held, np.uint8)
        for start in range(0, held, _CHUNK):  # reading to the end makes zipfile test the checksum
            data[start : start + _CHUNK] = np.frombuffer(member.read(_CHUNK), np.uint8)
    array = np.ndarray(shape, dtype, data, order="F" if column_major else "C")
    return array.astype(dtype.newbyteorder("="), copy=False)
