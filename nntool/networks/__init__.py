"""The network object, and the functions that configure and simulate it."""

from nntool.networks.absent import gensim, msesparse, nntwarn, plotchar, trainAutoencoder
from nntool.networks.configuration import configure, init, isconfigured, revert, unconfigure
from nntool.networks.evaluation import perform, sim
from nntool.networks.feedback import adddelay, closeloop, openloop, removedelay, sp2narx
from nntool.networks.initializers import initlay, initnw, initwb, midpoint
from nntool.networks.model import Network
from nntool.networks.series import preparets
from nntool.networks.topology import boxdist, gridtop, hextop, linkdist, mandist, randtop, tritop
from nntool.networks.weights import formwb, getwb, getx, separatewb, setwb, setx

__all__ = [
    "Network",
    "adddelay",
    "boxdist",
    "closeloop",
    "configure",
    "formwb",
    "gensim",
    "getwb",
    "getx",
    "gridtop",
    "hextop",
    "init",
    "initlay",
    "initnw",
    "initwb",
    "isconfigured",
    "linkdist",
    "mandist",
    "midpoint",
    "msesparse",
    "nntwarn",
    "openloop",
    "perform",
    "plotchar",
    "preparets",
    "randtop",
    "removedelay",
    "revert",
    "separatewb",
    "setwb",
    "setx",
    "sim",
    "sp2narx",
    "trainAutoencoder",
    "tritop",
    "unconfigure",
]
