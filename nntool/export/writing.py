"""`genFunction` and `exportONNX`."""

import importlib.util
import re
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from nntool.export import to_c, to_matlab, to_onnx, to_python
from nntool.export.lowering import lower
from nntool.export.program import Listing
from nntool.files.atomic import PathLike, write_whole
from nntool.networks.model import Network
from nntool.params import YES_OR_NO, one_of

_PRINTERS = {".py": to_python, ".c": to_c, ".m": to_matlab}
_PRECISION = one_of("float64", "float32")
_LONGEST_NAME = 63  # MATLAB's limit, and the least that C99 promises within a file


def genFunction(
    net: Network, path: PathLike = "neural_function", *, MatrixOnly: Any = "no", ShowLinks: Any = "yes"
) -> Path:
    """Write a function that computes what `sim` does without nntool, and return its file's path.

    The weights, the processing of inputs and outputs, and the handling of delay states are all in the file.

    Parameters
    ----------
    net : Network
        A configured network.
    path : str or path
        Ends in .py (NumPy), .c (C99) or .m (MATLAB and Octave); .py is added if there is no extension.
        The function takes the file's name. An existing file is replaced.
    MatrixOnly : "yes" or "no"
        Whether each input, output and delay state is a matrix of its own, with no cells. C is unaffected.
    ShowLinks : "yes" or "no"
        Whether to print where the function is.

    Examples
    --------
    >>> import runpy, tempfile
    >>> from nntool import genFunction, newff
    >>> net = newff([[0, 1, 2], [5, 3, 4]], [1, 4, 9], 3)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = genFunction(net, f"{folder}/model", ShowLinks="no")
    ...     model = runpy.run_path(path)["model"]
    >>> bool(abs(model([1, 4]) - net([1, 4])) < 1e-12)
    True
    """
    matrix_only, show = YES_OR_NO.check("MatrixOnly", MatrixOnly), YES_OR_NO.check("ShowLinks", ShowLinks)
    path = _with_extension(path, *_PRINTERS)
    printer = _PRINTERS[path.suffix]
    program = lower(net, printer.FIRST)
    _check_name(path, printer, program)
    write_whole(path, printer.render(program, path.stem, matrix_only).encode("ascii"))
    if printer is to_python:
        # Python takes a module for unchanged if it has the same size and was written in the same second.
        Path(importlib.util.cache_from_source(str(path))).unlink(missing_ok=True)
        importlib.invalidate_caches()
    if show:
        print(f"Wrote the function {path.stem} to {path}")
    return path


def exportONNX(net: Network, path: PathLike, *, dtype: Any = "float64") -> Path:
    """Write a network without delays as an ONNX model, processing included, and return its file's path.

    The model takes ``x`` and gives ``y``, both with samples in rows. It needs the extra "onnx".

    Parameters
    ----------
    net : Network
        A configured network.
    path : str or path
        Ends in .onnx, which is added if there is no extension. An existing file is replaced.
    dtype : "float64" or "float32"
        The type of the model's numbers. Many runtimes take float32 only.

    Examples
    --------
    >>> import tempfile
    >>> from nntool import exportONNX, newff
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     exportONNX(newff([0, 1, 2], [1, 4, 9], 3), f"{folder}/model").name
    'model.onnx'
    """
    precision = np.dtype(_PRECISION.check("dtype", dtype if isinstance(dtype, str) else np.dtype(dtype).name))
    path, program = _with_extension(path, ".onnx"), lower(net)
    if program.dynamic or not program.inputs:
        fault = "delays" if program.dynamic else "no input"
        raise ValueError(
            f"exportONNX needs a network with inputs and without delays, but {program.title} has {fault}. "
            "Use genFunction, which writes it as Python, C or MATLAB."
        )
    write_whole(path, to_onnx.render(program, precision))
    return path


def _with_extension(path: PathLike, *extensions: str) -> Path:
    """Return a path that has one of the extensions. The first is the default."""
    given = Path(path)
    if not given.name or str(path).endswith(("/", "\\")):
        raise ValueError(f"Expected a file's name, got the folder {str(path)!r}. Add one, such as 'model'.")
    if given.suffix not in ("", *extensions):
        raise ValueError(
            f"Expected a file name that ends in {' or '.join(extensions)}, got {given.name!r}. "
            "genFunction writes .py, .c and .m files, and exportONNX writes .onnx files."
        )
    return given if given.suffix else given.with_suffix(extensions[0])


def _check_name(path: Path, printer: ModuleType, program: Listing) -> None:
    name = path.stem
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) or len(name) > _LONGEST_NAME:
        fault = f"must be a letter followed by up to {_LONGEST_NAME - 1} letters, digits or underscores"
    elif name in printer.RESERVED or name in {constant.name for constant in program.constants}:
        fault = "already has a meaning in the language or in the generated code"
    else:
        return
    safe = re.sub(r"\W+", "_", f"net_{name}", flags=re.ASCII)[:_LONGEST_NAME]
    raise ValueError(
        f"The function takes its file's name, and {name!r} {fault}. Use a name such as {safe}{path.suffix}."
    )
