"""The constructors of competitive layers, self-organizing maps and LVQ networks."""

from typing import Any

import numpy as np

from nntool.data.arrays import as_array, as_number
from nntool.families.conventions import name_arguments
from nntool.families.static import assemble
from nntool.networks.checks import function_name, is_empty
from nntool.networks.configuration import configure
from nntool.networks.functions import default_params
from nntool.networks.model import Network
from nntool.networks.properties.parts import DISTANCE, TOPOLOGY
from nntool.networks.spec import Key, Layer, Port, Spec, Values, Weight
from nntool.networks.topology import map_dimensions, placed
from nntool.params import number

_PROTOTYPES, _CLASSES = Key("IW", 0, 0), Key("LW", 1, 0)
_NEURONS = number("a whole number above 0", lambda x: 1 <= x < np.inf, whole=True)
_LVQ_RULE = function_name("an LVQ rule", ("learnlv1", "learnlv2"))
_MAP_PLOTS = ("plotsomtop", "plotsomnc", "plotsomnd", "plotsomplanes", "plotsomhits", "plotsompos")
_MAP_EPOCHS = 200
# newsom's later arguments, with the parameter that each one sets.
_ONLINE = {"OLR": "order_lr", "OSTEPS": "order_steps", "TLR": "tune_lr", "TND": "tune_nd"}
_BATCH = {"STEPS": "steps", "IN": "init_neighborhood"}
_SHARE_ERROR = 0.01  # lets [0.33, 0.33, 0.33] pass


def selforgmap(
    dimensions: Any = (8, 8),
    coverSteps: Any = 100,
    initNeighbor: Any = 3,
    topologyFcn: Any = "hextop",
    distanceFcn: Any = "linkdist",
) -> Network:
    """Make a self-organizing map, which ``train(net, x)`` fits to the data in batches.

    Parameters
    ----------
    dimensions : list of int
        The neurons along each axis of the map, at most 10,000 in all.
    coverSteps : int
        The epochs over which the neighbourhood's radius falls to 1. After them each neuron moves alone.
    initNeighbor : float
        The first radius.
    topologyFcn, distanceFcn : str
        How the neurons are laid out, and how the distance between them is measured.

    Examples
    --------
    >>> from nntool import iris_dataset, selforgmap, train
    >>> x, _ = iris_dataset()
    >>> train(selforgmap([4, 3]), x)(x).shape
    (12, 150)
    """
    params = {"steps": coverSteps, "init_neighborhood": initNeighbor}
    return _map(dimensions, topologyFcn, distanceFcn, "learnsomb", params)


def newsom(
    P: Any, D: Any = (5, 8), TFCN: Any = "hextop", DFCN: Any = "linkdist", *args: Any, **keywords: Any
) -> Network:
    """Make a self-organizing map, configured and initialised, in either of the toolbox's conventions.

    Ranges first, ``newsom(PR, D, TFCN, DFCN, OLR, OSTEPS, TLR, TND)``: it learns sample by sample (learnsom).

    Data first, ``newsom(P, D, TFCN, DFCN, STEPS, IN)``: it learns in batches, as `selforgmap` does.

    Parameters
    ----------
    P : matrix
        The inputs, or their ranges as rows of (min, max).
    D : list of int
        The neurons along each axis of the map.
    TFCN, DFCN : str
        The topology and the distance function.
    *args, **keywords
        OLR, OSTEPS: the ordering phase's rate and steps (0.9, 1000). TLR, TND: the tuning phase's rate and
        radius (0.02, 1). Or STEPS, IN: the epochs of ordering and the first radius (100, 3).

    Examples
    --------
    >>> from nntool import newsom
    >>> newsom([[0, 2], [0, 1]], [2, 3]).IW[0, 0][0]
    array([1. , 0.5])
    """
    online = _is_online(P, args, keywords)
    names, first = (_ONLINE, "PR") if online else (_BATCH, "P")
    given = name_arguments("newsom", (first, "D", "TFCN", "DFCN"), tuple(names), args, keywords)
    params = {names[name]: value for name, value in given.items()}
    net = _map((5, 8) if is_empty(D) else D, TFCN, DFCN, "learnsom" if online else "learnsomb", params)
    return configure(net, P)


def competlayer(numClasses: Any = 5, kohonenLR: Any = 0.01, conscienceLR: Any = None) -> Network:
    """Make a competitive layer, which ``train(net, x)`` teaches to sort samples into equally common classes.

    Parameters
    ----------
    numClasses : int
        The neurons.
    kohonenLR : float
        How far the winner moves towards a sample.
    conscienceLR : float, optional
        How fast the biases come to favour neurons that seldom win. The default is 0.001, which `train` lowers
        if the data is so small that the biases would drown it.

    Examples
    --------
    >>> from nntool import competlayer, train, vec2ind
    >>> x = [0, 0.1, 5, 5.1]
    >>> a, b, c, d = vec2ind(train(competlayer(2), x)(x))
    >>> bool(a == b != c == d)
    True
    """
    layer = Layer("Competitive", (_NEURONS.check("numClasses", numClasses),), "compet")
    conscience = Weight(
        init_fcn="initcon", learn_fcn="learncon", learn_params=_params("learncon", lr=conscienceLR)
    )
    weights = {_PROTOTYPES: _prototypes("midpoint", "learnk", lr=kohonenLR), Key("b", 0): conscience}
    return _network("Competitive Neural Layer", "trainru", (layer,), weights)


def newc(PR: Any, S: Any, KLR: Any = 0.01, CLR: Any = None) -> Network:
    """Make a competitive layer, configured, with every neuron at the middle of the inputs' ranges.

    Parameters
    ----------
    PR : matrix
        The inputs, or their ranges as rows of (min, max).
    S : int
        The neurons.
    KLR, CLR : float
        The Kohonen and the conscience learning rates, as in `competlayer`.

    Examples
    --------
    >>> from nntool import newc
    >>> newc([[0, 1], [0, 4]], 2).IW[0, 0]
    array([[0.5, 2. ],
           [0.5, 2. ]])
    """
    return configure(competlayer(S, KLR, CLR), PR)


def lvqnet(hiddenSize: Any = 10, lvqLR: Any = 0.01, lvqLF: Any = "learnlv1") -> Network:
    """Make a learning vector quantization network, which gives the class of the nearest prototype.

    `configure` or the first `train` deals the prototypes out to the classes, by their shares of the targets.
    They start at the inputs' midpoint, and `train` first moves each to a random sample of its class.

    Parameters
    ----------
    hiddenSize : int
        The prototypes.
    lvqLR : float
        The learning rate.
    lvqLF : "learnlv1" or "learnlv2"
        The rule. The second moves only the borders, so it is best used after the first.

    Examples
    --------
    >>> from nntool import ind2vec, lvqnet, train, vec2ind
    >>> x = [0, 1, 5, 6]
    >>> vec2ind(train(lvqnet(2), x, ind2vec([1, 1, 2, 2]))(x))
    array([1, 1, 2, 2])
    """
    return _lvq(hiddenSize, lvqLR, lvqLF, np.empty((0, 1)))


def newlvq(PR: Any, S1: Any, PC: Any, LR: Any = 0.01, LF: Any = "learnlv1") -> Network:
    """Make a learning vector quantization network, configured and initialised.

    Parameters
    ----------
    PR : matrix
        The inputs, or their ranges as rows of (min, max).
    S1 : int
        The prototypes.
    PC : list of float
        Each class's share of the prototypes. They sum to 1.
    LR : float
        The learning rate.
    LF : "learnlv1" or "learnlv2"
        The rule.

    Examples
    --------
    >>> from nntool import newlvq
    >>> newlvq([[-3, 3], [-2, 2]], 4, [0.6, 0.4]).LW[1, 0]
    array([[1., 1., 0., 0.],
           [0., 0., 1., 1.]])
    """
    shares = as_array(PC, "PC").reshape(-1, 1).copy()
    if not ((shares >= 0).all() and abs(shares.sum() - 1) <= _SHARE_ERROR + 1e-9):
        raise ValueError(
            f"Expected PC as shares of 0 or more that sum to 1, got {len(shares)} values that sum to "
            f"{shares.sum():g}. Divide the classes' counts by their sum."
        )
    return configure(_lvq(S1, LR, LF, shares), PR)


def _is_online(P: Any, args: tuple[Any, ...], keywords: dict[str, Any]) -> bool:
    """Tell newsom's conventions apart by its later arguments, or else by whether P looks like ranges."""
    if keywords.keys() & _BATCH:
        return False
    if keywords.keys() & _ONLINE or len(args) > len(_BATCH):
        return True
    if args and not is_empty(args[0]):
        return as_number(args[0], "OLR or STEPS") <= 1
    p = np.atleast_2d(as_array(P, "P"))
    return p.shape[1:] == (2,) and bool((p[:, 0] <= p[:, 1]).all())


def _lvq(size: Any, rate: Any, rule: Any, shares: Any) -> Network:
    rule = "learnlv1" if is_empty(rule) else _LVQ_RULE.check("The learning function", rule)
    layers = (
        Layer("Competitive", (_NEURONS.check("The number of prototypes", size),), "compet"),
        Layer("Output", (len(shares),)),
    )
    weights = {
        _PROTOTYPES: _prototypes("midpoint", rule, lr=rate),
        _CLASSES: Weight(init_fcn="initlvq", init_settings=(("classShares", shares),) if len(shares) else ()),
    }
    plots = ("plotperform", "plottrainstate", "plotconfusion", "plotroc")
    return _network("Learning Vector Quantization Neural Network", "trainr", layers, weights, plots)


def _map(dimensions: Any, topology: Any, distance: Any, rule: str, params: dict[str, Any]) -> Network:
    layer = Layer(
        dimensions=map_dimensions(dimensions),
        transfer_fcn="compet",
        topology_fcn=TOPOLOGY.check("topologyFcn", topology) or "hextop",
        distance_fcn=DISTANCE.check("distanceFcn", distance) or "linkdist",
    )
    start, trainer = ("initsompc", "trainbu") if rule == "learnsomb" else ("midpoint", "trainru")
    weights = {_PROTOTYPES: _prototypes(start, rule, **params)}
    net = _network("Self-Organizing Map", trainer, (placed(layer),), weights, _MAP_PLOTS)
    if rule == "learnsomb":
        net.trainParam.epochs = _MAP_EPOCHS
    return net


def _params(rule: str, **given: Any) -> Values:
    """Return a rule's checked parameters. An empty one keeps its default."""
    chosen = {name: value for name, value in given.items() if not is_empty(value)}
    params = default_params("learn", rule).update(chosen)
    return tuple((name, params[name]) for name in chosen)


def _prototypes(start: str, rule: str, **params: Any) -> Weight:
    return Weight(weight_fcn="negdist", init_fcn=start, learn_fcn=rule, learn_params=_params(rule, **params))


def _network(
    name: str,
    trainer: str,
    layers: tuple[Layer, ...],
    weights: dict[Key, Weight],
    plots: tuple[str, ...] = (),
) -> Network:
    outputs = {len(layers) - 1: Port("Output", size=layers[-1].size)}
    return assemble(
        Spec((Port("Input"),), layers, outputs, weights), name, trainer, divideFcn="", plotFcns=plots
    )
