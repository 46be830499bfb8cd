"""Tests of what a MAT file declares against what it holds, so that its reader meets no such damage."""

import mmap
import os
import struct
from typing import Any, BinaryIO

from nntool.files.mat.raw import check_hollow

_ORDERS = {b"IM": "<", b"MI": ">"}
_WIDTHS_4 = (8, 4, 4, 2, 2, 1)  # by the tens of a version 4 variable's type
_MOST_DEFLATION = 1032  # no stream inflates by more
_HEAP = b"GCOL\1"
_ELSEWHERE = "{} refers to data elsewhere, which MATLAB's files never do."


def version_of(file: BinaryIO) -> tuple[float, str]:
    """Return 4, 5 or 7.3, and the byte order. Versions 6 and 7 are laid out as 5 is."""
    header = file.read(128)
    if 0 in header[:4]:
        return 4, "<" if header[2:4] == bytes(2) else ">"
    if (order := _ORDERS.get(header[126:])) is None:
        raise ValueError("it is not a MAT file, or its header is damaged.")
    return 5 if struct.unpack(f"{order}H", header[124:126])[0] >> 8 == 1 else 7.3, order


def check_version4(file: BinaryIO, order: str) -> None:
    """Raise a ValueError if a file is cut short."""
    end, length = 0, os.fstat(file.fileno()).st_size
    while end < length:
        file.seek(end)
        kind, rows, columns, imaginary, name = struct.unpack(f"{order}5I", file.read(20))
        parts = 2 if imaginary == 1 and kind % 10 != 2 else 1  # a sparse matrix has a column for it
        end += 20 + name + rows * columns * parts * _WIDTHS_4[kind // 10 % 10]
    if end > length:
        raise ValueError(f"it is cut short or damaged: it declares {end} bytes, and has {length}.")


def _check_heaps(file: BinaryIO) -> None:
    """Walk the heaps that hold field names. The HDF5 library loops for ever on an entry of no length."""
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        start = 0
        while (start := data.find(_HEAP, start + 1)) > 0:
            place, end = start + 16, start + int.from_bytes(data[start + 8 : start + 16], "little")
            while place + 16 <= end <= len(data):
                number, size = struct.unpack_from("<H6xQ", data, place)
                step = 16 + size + -size % 8 if number else size  # number 0 is the free space
                if not 0 < step <= end - place:
                    raise ValueError(f"it is damaged: a heap's entry at byte {place} declares {size} bytes.")
                place += step


def check_hdf5(source: BinaryIO) -> None:
    """Raise a ValueError if a version 7.3 file declares sizes that it cannot hold, or refers to others."""
    import h5py  # it comes with mat-io

    _check_heaps(source)
    length = os.fstat(source.fileno()).st_size
    with h5py.File(source.name, "r") as file:
        links: dict[str, Any] = {}
        file.visititems_links(links.__setitem__)  # an error in this callback would come out garbled
        for name, link in links.items():
            if not isinstance(link, h5py.HardLink):
                raise ValueError(_ELSEWHERE.format(name))
            if isinstance(item := file[name], h5py.Dataset):
                _check_dataset(item, name, length)


def _check_dataset(dataset: Any, name: str, length: int) -> None:
    if dataset.external or dataset.is_virtual:
        raise ValueError(_ELSEWHERE.format(name))
    stored = min(dataset.id.get_storage_size(), length)
    if dataset.nbytes > stored * (_MOST_DEFLATION if dataset.compression else 1):
        raise ValueError(f"it is damaged: {name} declares {dataset.nbytes} bytes, and holds {stored}.")
    if dataset.attrs.get("MATLAB_empty"):  # then its values are its shape
        shape = tuple(dataset[()].ravel().tolist())
        if dataset.attrs.get("MATLAB_class") in (b"cell", b"char", b"struct", b"function_handle"):
            check_hollow(shape)
        elif 0 not in shape:
            raise ValueError(f"it is damaged: {name} is empty, and declares the size {shape}.")
