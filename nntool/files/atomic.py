"""Replacing a file in one step, so that a failed write leaves the old one whole."""

import glob
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` if the block ends without an error.

    A symbolic link is followed and stays a link. An existing file keeps its permissions.
    """
    target = _writable(path)
    draft = _draft(target, os.urandom(6).hex())
    try:
        with open(draft, "xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        with _naming_the_lock(path):
            os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: PathLike, contents: bytes) -> None:
    """Write a file in one step, by `replacing`."""
    with replacing(path) as file:
        file.write(contents)


def prepare_to_replace(path: PathLike) -> None:
    """Refuse a path that `replacing` could not write, and delete the drafts that killed writers left."""
    target = _writable(path)
    for stale in target.parent.glob(glob.escape(_draft(target, "").stem) + "*.part"):
        with suppress(OSError):
            stale.unlink()
    if target.exists():
        with _naming_the_lock(path):
            open(target, "r+b").close()
    # The trial's name is no shorter than the target's, as Windows refuses a name only when it is created.
    tag = os.urandom(6).hex()
    trial = _draft(target, tag + target.name[len(_draft(target, tag).name) :])
    try:
        trial.touch(exist_ok=False)
    except OSError as error:
        raise type(error)(f"Cannot write {path}: {error.strerror}. Choose another name or folder.") from error
    trial.unlink(missing_ok=True)


@contextmanager
def _naming_the_lock(path: PathLike) -> Iterator[None]:
    """Explain a refusal to change a file that is not read-only, which is how Windows reports an open one."""
    try:
        yield
    except PermissionError as error:
        raise PermissionError(
            f"Cannot write {path}: it is open in another program, such as Excel, or is not yours to replace. "
            "Close it, or give another name."
        ) from error


def _writable(path: PathLike) -> Path:
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: there is no folder {target.parent}. Create it first.")
    exists = target.exists()
    if exists and not target.is_file():
        raise FileExistsError(f"Cannot write {path}: it is a folder or a device. Give a file's name.")
    if exists and not os.access(target, os.W_OK):
        raise PermissionError(f"Cannot write {path}: it is read-only. Give another name.")
    return target


def _draft(target: Path, tag: str) -> Path:
    """Name a hidden file beside the target. The checksum tells apart long names that start alike."""
    return target.with_name(f".{target.name[:40]}.{zlib.crc32(os.fsencode(target.name)):08x}{tag}.part")
