"""MATLAB's default random stream: one Mersenne Twister for weights, divisions and users' draws."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nntool.data.arrays import Indices, as_matrix, as_number, as_whole, as_wholes
from nntool.data.results import result_count
from nntool.kernels.twister import WORDS, Twister
from nntool.objective import Array
from nntool.runtime.forking import fork_safe, in_child

_DEFAULT_SEED = 5489  # what MATLAB gives the generator for seed 0
_SMALL = 0.001

_twister = np.random.MT19937()
_stream = np.random.RandomState(_twister)
fork_safe(_twister.lock)
_seeded = False
_lent = threading.RLock()  # a process has one stream, which its borrowers take in turn


@dataclass(frozen=True, eq=False)
class StreamState:
    """A place in the random stream, from ``rng()``."""

    seeded: bool
    twister: Any = field(repr=False)


def rng(seed: Any = None, generator: str = "twister") -> StreamState | None:
    """Seed the random stream as MATLAB does, or save or restore its state.

    Parameters
    ----------
    seed : int, "default", "shuffle" or a saved state, optional
        A whole number below 2**32; "default" is seed 0. Without it the state is returned.
    generator : "twister"
        The only generator built.

    Examples
    --------
    >>> from nntool import rand, rng
    >>> rng("default")
    >>> rand(1, 3).round(4)
    array([[0.8147, 0.9058, 0.127 ]])
    """
    global _seeded
    if generator != "twister":
        raise ValueError(f"Only the 'twister' generator is built, got {generator!r}.")
    if seed is None:
        return StreamState(_seeded, _stream.get_state())
    if isinstance(seed, StreamState):
        _stream.set_state(seed.twister)
        _seeded = seed.seeded
    else:
        number = _twister_seed(seed)
        _stream.seed(number)
        _seeded = number is not None
    return None


@contextmanager
def own_stream(seed: int | str) -> Iterator[None]:
    """Draw from a seed, and then put the user's random stream back."""
    with _lent:
        saved = rng()
        try:
            rng(seed)
            yield
        finally:
            rng(saved)


@contextmanager
def lent_twister() -> Iterator[Twister]:
    """Give a kernel the stream's state to draw from, and then go on from where it got to."""
    state = _twister.state["state"]
    words = np.empty(WORDS + 1, np.uint32)
    words[:WORDS], words[WORDS] = state["key"], state["pos"]
    yield words
    key = words.tolist()  # NumPy copies a list much faster than an array
    _twister.state = {"bit_generator": "MT19937", "state": {"key": key[:WORDS], "pos": key[WORDS]}}  # type: ignore[typeddict-item]


def setdemorandstream(seed: Any) -> None:
    """Seed the random stream, as the toolbox's examples do.

    Parameters
    ----------
    seed : float
        The seed. A fraction is dropped, since scripts pass pi.

    Examples
    --------
    >>> from nntool import setdemorandstream
    >>> setdemorandstream(491218382)
    """
    rng(np.floor(as_number(seed, "the seed")))


def rand(*size: Any) -> Any:
    """Draw uniform numbers in 0..1, column by column: MATLAB's numbers from the same seed.

    Parameters
    ----------
    *size : int or list of int
        Nothing for a float, n for n x n, or the length of each axis.

    Examples
    --------
    >>> from nntool import rand, rng
    >>> rng(0)
    >>> rand(2).round(4)
    array([[0.8147, 0.127 ],
           [0.9058, 0.9134]])
    """
    return _stream.random_sample(_shape(size)[::-1]).T if size else _stream.random_sample()


def randn(*size: Any) -> Any:
    """Draw standard normal numbers from the stream. They are not MATLAB's numbers.

    Parameters
    ----------
    *size : int or list of int
        Nothing for a float, n for n x n, or the length of each axis.

    Examples
    --------
    >>> from nntool import randn
    >>> randn(2, 5).shape
    (2, 5)
    """
    return _stream.standard_normal(_shape(size)[::-1]).T if size else _stream.standard_normal()


def rands(rows: Any, columns: Any = 1, *, nargout: int = 1) -> Any:
    """Draw uniform weights in -1..1.

    Parameters
    ----------
    rows : int
        The number of neurons.
    columns : int or matrix
        The number of inputs, or their R x 2 ranges.
    nargout : int
        2 adds a column of biases.

    Examples
    --------
    >>> from nntool import rands, rng
    >>> rng(0)
    >>> rands(1, 3).round(4)
    array([[ 0.6294,  0.8116, -0.746 ]])
    """
    if type(columns) is not int and np.size(columns) > 1:
        columns = len(as_matrix(columns, "input ranges"))
    with_biases = result_count(nargout, 2) == 2
    weights = rand(rows, columns)
    weights *= 2
    weights -= 1
    return (weights, rands(rows)) if with_biases else weights


def randsmall(rows: Any, columns: Any = 1) -> Array:
    """Draw uniform weights in -0.001..0.001.

    Parameters
    ----------
    rows : int
        The number of neurons.
    columns : int or matrix
        The number of inputs, or their R x 2 ranges.

    Examples
    --------
    >>> from nntool import randsmall
    >>> bool(abs(randsmall(3, 2)).max() <= 0.001)
    True
    """
    return _SMALL * rands(rows, columns)


def randperm(n: Any, k: Any = None) -> Indices:
    """Shuffle the positions 0..n-1: MATLAB's order from the same seed, with 1 taken off.

    Parameters
    ----------
    n : int
        The number of positions.
    k : int, optional
        Keep the first k of them. MATLAB picks other ones for this form.

    Examples
    --------
    >>> from nntool import randperm, rng
    >>> rng("default")
    >>> randperm(6)
    array([5, 2, 4, 0, 1, 3])
    """
    n = as_whole(n, "n")
    k = n if k is None else as_whole(k, "k")
    if k > n:
        raise ValueError(f"Cannot pick {k} different positions out of {n}: k must be at most n.")
    return _stream.random_sample(n).argsort()[:k]


def _shape(size: tuple[Any, ...]) -> list[int]:
    if size and isinstance(size[0], str):
        raise TypeError(
            f"Expected a size, got {size[0]!r}. The older generators are not built: use rng(seed)."
        )
    lengths = as_wholes(size[0], "the size").tolist() if len(size) == 1 else size
    shape = [as_whole(length, "the size") for length in lengths]
    return shape * 2 if len(shape) == 1 else shape


def _twister_seed(seed: Any) -> int | None:
    if isinstance(seed, str):
        if seed not in ("default", "shuffle"):
            raise ValueError(f"Expected a whole number, 'default' or 'shuffle' as the seed, got {seed!r}.")
        return _DEFAULT_SEED if seed == "default" else None
    number = as_whole(seed, "the seed")
    if number >= 2**32:
        raise ValueError(f"Expected a seed below 2**32, got {number}.")
    return number or _DEFAULT_SEED


def _part_from_parent() -> None:
    global _lent
    _lent = threading.RLock()
    if not _seeded:
        _stream.seed()


in_child(_part_from_parent)
