"""A walk through a version 5 file that holds every declared size and type to the bytes behind it.

It visits the elements in the order of SciPy's and mat-io's compiled readers, which trust them,
and allocates nothing.
"""

import os
import struct
import zlib
from collections.abc import Iterator
from math import prod
from typing import BinaryIO, NamedTuple

from nntool.files.mat.raw import check_hollow

HEADER = 128
ARRAY, COMPRESSED = 14, 15
_WIDTHS = {1: 1, 2: 1, 3: 2, 4: 2, 5: 4, 6: 4, 7: 4, 9: 8, 12: 8, 13: 8, 16: 1, 17: 2, 18: 4}  # by data type
CELL, STRUCT, OBJECT, TEXT, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 4, 5, 16, 17
_NUMBERS = range(6, 16)
COMPLEX = 1 << 11
_CHUNK = 1 << 14  # inflates to 16 MB at most
_BUFFER, _FLUSH = 8192, b"\0\0\xff\xff"
_DEEPEST = 200  # arrays within arrays; the reader would run out of stack
_MOST_AXES, _LONGEST_NAME = 32, 2048


class Variable(NamedTuple):
    name: str
    start: int
    size: int  # in bytes
    has_objects: bool  # of classdef classes, whose contents lie at the end of the file
    has_complex: bool


def list_variables(file: BinaryIO, order: str) -> list[Variable]:
    """Raise a ValueError if a variable is cut short, fails its checksum or declares what it does not hold."""
    length, variables = os.fstat(file.fileno()).st_size, []
    file.seek(HEADER - 12)
    (objects_at,), start = struct.unpack(f"{order}Q", file.read(8)), HEADER
    starts = [0, int.from_bytes(b" " * 8)]  # the two ways to say that there are no objects
    while start < length:
        file.seek(start)
        kind, size = struct.unpack(f"{order}II", file.read(8))
        end = start + 8 + size
        if end > length:
            raise ValueError(f"it is cut short or damaged: it declares {end} bytes, and has {length}.")
        file.seek(start + 8 * (kind == COMPRESSED))
        chunks = iter(lambda end=end: file.read(min(_CHUNK, end - file.tell())), b"")  # type: ignore[misc]
        walk = _Walk(_inflated(chunks) if kind == COMPRESSED else chunks, order)
        try:
            walk.array(holds_objects=start == objects_at)
            walk.finish()
        except ValueError as error:
            raise ValueError(f"it is damaged before byte {end}: {error}") from None
        if walk.name:  # the objects' contents have none
            variables.append(Variable(walk.name, start, end - start, walk.has_objects, walk.has_complex))
        starts.append(start)
        start = end
    if objects_at not in starts:
        raise ValueError(f"it is cut short or damaged: no variable starts at byte {objects_at}.")
    return variables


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
        self.name, self.has_objects, self.has_complex = "", False, False

    def array(self, depth: int = 0, holds_objects: bool = False) -> None:
        kind, size = self._words(2)
        if kind != ARRAY:
            raise ValueError(f"expected an array, got an element of type {kind}.")
        if depth > _DEEPEST:
            raise ValueError(f"arrays lie over {_DEEPEST} deep within each other.")
        if not size:
            return
        end = self._place + size
        flags = self._words(4)[2]
        kind, parts = flags & 0xFF, 2 if flags & COMPLEX else 1
        shape = () if kind == _OPAQUE else self._integers()
        if depth:
            self._values()
        else:
            self.name = self._name()
        for _ in range({OBJECT: 1, _OPAQUE: 2}.get(kind, 0)):  # the names of its class
            self._values()
        self.has_objects |= kind == _OPAQUE
        self.has_complex |= parts == 2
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
        elif kind in (TEXT, _FUNCTION):
            children = kind == _FUNCTION and self._place < end
            if not (children or (kind == TEXT and self._values())):
                check_hollow(shape)
        elif kind in (CELL, STRUCT, OBJECT, _OPAQUE):
            children = prod(shape) * (self._fields() if kind in (STRUCT, OBJECT) else 1)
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

    def _name(self) -> str:
        _, size, room = self._tag()
        if size > _LONGEST_NAME:
            raise ValueError(f"a variable's name declares {size} letters.")
        return struct.pack(f"{self._order}{room // 4}I", *self._words(room // 4))[:size].decode("latin1")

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
