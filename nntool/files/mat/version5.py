"""A walk through a version 5 file that holds every declared size and type to the bytes behind it.

It visits the elements in the order of mat-io's compiled reader, which trusts them, and allocates nothing.
"""

import struct
import zlib
from collections.abc import Iterator
from math import prod
from typing import BinaryIO

from nntool.files.mat.raw import check_hollow

_HEADER = 128
_ARRAY, _COMPRESSED = 14, 15
_WIDTHS = {1: 1, 2: 1, 3: 2, 4: 2, 5: 4, 6: 4, 7: 4, 9: 8, 12: 8, 13: 8, 16: 1, 17: 2, 18: 4}  # by data type
_CELL, _STRUCT, _OBJECT, _TEXT, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 4, 5, 16, 17
_NUMBERS = range(6, 16)
_COMPLEX = 1 << 11
_CHUNK = 1 << 14  # inflates to 16 MB at most
_BUFFER, _FLUSH = 8192, b"\0\0\xff\xff"
_DEEPEST = 200  # arrays within arrays; the reader would run out of stack
_MOST_AXES = 32


def check_version5(file: BinaryIO, order: str, length: int) -> None:
    """Raise a ValueError if a variable is cut short, fails its checksum or declares what it does not hold."""
    file.seek(_HEADER - 12)
    (objects_at,), start = struct.unpack(f"{order}Q", file.read(8)), _HEADER
    starts = [0, int.from_bytes(b" " * 8)]  # the two ways to say that there are no objects
    while start < length:
        file.seek(start)
        kind, size = struct.unpack(f"{order}II", file.read(8))
        end = start + 8 + size
        if end > length:
            raise ValueError(f"it is cut short or damaged: it declares {end} bytes, and has {length}.")
        file.seek(start + 8 * (kind == _COMPRESSED))
        chunks = iter(lambda end=end: file.read(min(_CHUNK, end - file.tell())), b"")  # type: ignore[misc]
        walk = _Walk(_inflated(chunks) if kind == _COMPRESSED else chunks, order)
        try:
            walk.array(holds_objects=start == objects_at)
            walk.finish()
        except ValueError as error:
            raise ValueError(f"it is damaged before byte {end}: {error}") from None
        starts.append(start)
        start = end
    if objects_at not in starts:
        raise ValueError(f"it is cut short or damaged: no variable starts at byte {objects_at}.")


def _inflated(chunks: Iterator[bytes]) -> Iterator[bytes]:
    stream = zlib.decompressobj()
    length, tail = 0, b""
    for chunk in chunks:
        yield (data := stream.decompress(chunk))
        length, tail = length + len(data), (tail + chunk)[-4:]
    # MATLAB has left out the end marker where a variable exactly fills its buffers.
    flushed = length % _BUFFER == 0 or tail == _FLUSH
    if stream.unused_data or not (stream.eof or flushed):
        raise ValueError("the compressed data does not end with its variable.")


class _Walk:
    def __init__(self, chunks: Iterator[bytes], order: str) -> None:
        self._chunks, self._order = chunks, order
        self._chunk, self._start, self._place = b"", 0, 0  # the last two count from the variable's start

    def array(self, depth: int = 0, holds_objects: bool = False) -> None:
        kind, size = self._words(2)
        if kind != _ARRAY:
            raise ValueError(f"expected an array, got an element of type {kind}.")
        if depth > _DEEPEST:
            raise ValueError(f"arrays lie over {_DEEPEST} deep within each other.")
        if not size:
            return
        end = self._place + size
        flags = self._words(4)[2]
        kind, parts = flags & 0xFF, 2 if flags & _COMPLEX else 1
        shape = () if kind == _OPAQUE else self._integers()
        for _ in range({_OBJECT: 2, _OPAQUE: 3}.get(kind, 1)):  # the names of the array and of its class
            self._values()
        children = 0
        if holds_objects:  # its bytes are a short header and one more array
            self._place += 16
            children = 1
        elif kind in _NUMBERS:
            for _ in range(parts):
                if (held := self._values()) != prod(shape):
                    raise ValueError(f"an array declares the size {shape}, and holds {held} values.")
        elif kind == _SPARSE:
            for _ in range(2 + parts):
                self._values()
        elif kind in (_TEXT, _FUNCTION):
            children = kind == _FUNCTION and self._place < end
            if not (children or (kind == _TEXT and self._values())):
                check_hollow(shape)
        elif kind in (_CELL, _STRUCT, _OBJECT, _OPAQUE):
            children = prod(shape) * (self._fields() if kind in (_STRUCT, _OBJECT) else 1)
            if not children:
                check_hollow(shape)
            elif 8 * children > size:
                raise ValueError(f"an array declares the size {shape}, and has {size} bytes.")
        else:
            raise ValueError(f"an array has the unknown class {kind}.")
        for _ in range(children):
            self.array(depth + 1)

    def finish(self) -> None:
        """Read to the end, where the checksum is."""
        if self._start + len(self._chunk) + sum(map(len, self._chunks)) < self._place - 7:  # padding aside
            raise ValueError("a variable declares more data than it holds.")

    def _fields(self) -> int:
        (width,), letters = self._integers(), self._values()
        if not width and letters:
            raise ValueError("a struct's field names have no length.")
        return letters // (width or 1)

    def _integers(self) -> tuple[int, ...]:
        _, size, room = self._tag()
        if size > 4 * _MOST_AXES:
            raise ValueError(f"an array declares {size // 4} axes.")
        return self._words(room // 4)[: size // 4]

    def _values(self) -> int:
        """Pass over an element, and return how many values it holds."""
        width, size, room = self._tag()
        self._place += room
        return size // width

    def _tag(self) -> tuple[int, int, int]:
        """Return the bytes in each of an element's values, in all of them, and with their padding."""
        (word,) = self._words(1)
        if size := word >> 16:  # a short element shares its tag's eight bytes
            room = 4
        else:
            (size,) = self._words(1)
            room = size + -size % 8
        if word & 0xFFFF not in _WIDTHS or size > room:
            raise ValueError(f"an element has the unknown type {word}.")
        return _WIDTHS[word & 0xFFFF], size, room

    def _words(self, count: int) -> tuple[int, ...]:
        while self._start + len(self._chunk) < self._place + 4 * count:
            if (more := next(self._chunks, None)) is None:
                raise ValueError("a variable declares more data than it holds.")
            passed = min(self._place - self._start, len(self._chunk))
            self._chunk, self._start = self._chunk[passed:] + more, self._start + passed
        words = struct.unpack_from(f"{self._order}{count}I", self._chunk, self._place - self._start)
        self._place += 4 * count
        return words
