"""The functions that make networks, one family a file."""

from nntool.families.competitive import competlayer, lvqnet, newc, newlvq, newsom, selforgmap
from nntool.families.dynamic import distdelaynet, elmannet, layrecnet, narnet, narxnet, timedelaynet
from nntool.families.hopfield import newhop
from nntool.families.legacy import (
    newcf,
    newdtdnn,
    newelm,
    newff,
    newfftd,
    newfit,
    newlrn,
    newnarx,
    newnarxsp,
    newpr,
)
from nntool.families.linear import linearlayer, maxlinlr, newlin, newlind, newp, perceptron
from nntool.families.radial import newgrnn, newpnn, newrb, newrbe
from nntool.families.static import cascadeforwardnet, feedforwardnet, fitnet, network, patternnet

__all__ = [
    "cascadeforwardnet",
    "competlayer",
    "distdelaynet",
    "elmannet",
    "feedforwardnet",
    "fitnet",
    "layrecnet",
    "linearlayer",
    "lvqnet",
    "maxlinlr",
    "narnet",
    "narxnet",
    "network",
    "newc",
    "newcf",
    "newdtdnn",
    "newelm",
    "newff",
    "newfftd",
    "newfit",
    "newgrnn",
    "newhop",
    "newlin",
    "newlind",
    "newlrn",
    "newlvq",
    "newnarx",
    "newnarxsp",
    "newp",
    "newpnn",
    "newpr",
    "newrb",
    "newrbe",
    "newsom",
    "patternnet",
    "perceptron",
    "selforgmap",
    "timedelaynet",
]
