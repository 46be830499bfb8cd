"""Users' data: sequences, conversions, statistics and the random stream."""

from nntool.data.arithmetic import gadd, gdivide, gmultiply, gnegate, gsqrt, gsubtract
from nntool.data.classes import confusion, ind2vec, roc, vec2ind
from nntool.data.conversion import cell2mat, con2seq, fromnndata, seq2con, tonndata
from nntool.data.idioms import colon, reshape
from nntool.data.parts import (
    catelements,
    catsamples,
    catsignals,
    cattimesteps,
    getelements,
    getsamples,
    getsignals,
    gettimesteps,
    numelements,
    numsamples,
    numsignals,
    numtimesteps,
)
from nntool.data.random import rand, randn, randperm, rands, randsmall, rng, setdemorandstream
from nntool.data.sequences import Cell, cell
from nntool.data.statistics import minmax, nncorr, regression, sumsqr

__all__ = [
    "Cell",
    "catelements",
    "catsamples",
    "catsignals",
    "cattimesteps",
    "cell",
    "cell2mat",
    "colon",
    "con2seq",
    "confusion",
    "fromnndata",
    "gadd",
    "gdivide",
    "getelements",
    "getsamples",
    "getsignals",
    "gettimesteps",
    "gmultiply",
    "gnegate",
    "gsqrt",
    "gsubtract",
    "ind2vec",
    "minmax",
    "nncorr",
    "numelements",
    "numsamples",
    "numsignals",
    "numtimesteps",
    "rand",
    "randn",
    "randperm",
    "rands",
    "randsmall",
    "regression",
    "reshape",
    "rng",
    "roc",
    "seq2con",
    "setdemorandstream",
    "sumsqr",
    "tonndata",
    "vec2ind",
]
