"""The disk cache of compiled kernels."""

import functools
import hashlib
import os
import pickle
import sys
import uuid
from pathlib import Path
from typing import Any

import numba

from nntool.runtime import internals

# Numba watches only the file of an entry point, and would miss a change in a callee.
_PACKAGE = Path(__file__).parents[1]
_FILES = sorted([*_PACKAGE.glob("kernels/*.py"), *_PACKAGE.glob("runtime/*.py")])
_SOURCES = b"".join(map(Path.read_bytes, _FILES))
_EDITION = hashlib.sha256(_SOURCES + numba.__version__.encode()).digest()


def cache(dispatcher: Any) -> None:
    """Have a kernel load from the disk, and save there."""
    module = dispatcher.__module__.rpartition(".")[2]
    name = f"{module}.{dispatcher.__name__}.{sys.implementation.cache_tag}"
    internals.cache_in(dispatcher, lambda folder: _Files(folder / name), _announce)


class _Files:
    """One file for each signature and CPU, named after them and checked by its own first bytes.

    Numba lists numbered files in an index. Two processes can give one number to different signatures, and
    the index is written first, so a third can read the code that an older source left under that number.
    """

    def __init__(self, stem: Path) -> None:
        self._stem = stem

    def load(self, key: str) -> Any:
        try:
            content = self._path(key).read_bytes()
        except OSError:
            return None
        payload = content[len(_EDITION) :]
        return pickle.loads(payload) if content.startswith(_seal(payload)) else None

    def save(self, key: str, pickled: bytes) -> None:
        path = self._path(key)
        draft = path.with_suffix(f".{uuid.uuid4().hex[:16]}.part")
        try:
            draft.write_bytes(_seal(pickled) + pickled)
            os.replace(draft, path)
        finally:
            draft.unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        checked = bool(numba.config.BOUNDSCHECK)  # type: ignore[attr-defined]  # Numba's key lacks it
        name = hashlib.sha256(f"{key}{checked}".encode()).hexdigest()[:16]
        return Path(f"{self._stem}.{name}.nbc")


def _seal(payload: bytes) -> bytes:
    """Return a digest that matches only while the sources are the same and the file is whole."""
    return hashlib.sha256(_EDITION + payload).digest()


@functools.cache
def _announce(kept: bool) -> None:
    advice = "This takes a few seconds, once."
    if not kept:
        advice = "To do so only once, set NUMBA_CACHE_DIR to a folder that can be written."
    print(f"nntool: compiling kernels for this CPU. {advice}", file=sys.stderr)
