"""The Mersenne Twister (Matsumoto and Nishimura, 1998), for work that reads few of the numbers it uses up.

A state is NumPy's 624 words, followed by the place of the next one.
"""

import numpy as np
from numpy.typing import NDArray

from nntool.runtime.compiler import inlined, part

WORDS, _AHEAD = 624, 397
Twister = NDArray[np.uint32]


@inlined
def _mix(state: Twister, word: int, following: int, ahead: int) -> None:
    joined = (state[word] & 0x80000000) | (state[following] & 0x7FFFFFFF)
    state[word] = state[ahead] ^ (joined >> 1) ^ (joined & 1) * 0x9908B0DF


@part
def skip(state: Twister, words: int) -> None:
    """Use up some words. A uniform number takes two."""
    place = state[WORDS] + words
    while place > WORDS:
        for word in range(WORDS - _AHEAD):  # two loops with no wrapping index, so that they vectorise
            _mix(state, word, word + 1, word + _AHEAD)
        for word in range(_AHEAD - 1):
            _mix(state, word + WORDS - _AHEAD, word + WORDS - _AHEAD + 1, word)
        _mix(state, WORDS - 1, 0, _AHEAD - 1)
        place -= WORDS
    state[WORDS] = place


@part
def _next_word(state: Twister) -> int:
    skip(state, 1)
    word = np.int64(state[state[WORDS] - 1])
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    return int(word ^ (word >> 18))


@part
def pick(state: Twister, index: int, count: int) -> float:
    """Draw `count` uniform numbers, and return the one at `index`."""
    skip(state, 2 * index)
    high, low = _next_word(state) >> 5, _next_word(state) >> 6
    skip(state, 2 * (count - index - 1))
    return (high * 2**26 + low) / 2**53
