"""The older constructors, newff and its relatives, which return a configured network."""

from typing import Any

from nntool.families import dynamic
from nntool.families.conventions import Arguments, build, read_arguments, transfer_names
from nntool.families.static import PLOTS, cascade
from nntool.networks.checks import is_empty
from nntool.networks.model import Network
from nntool.networks.spec import Spec

_TIMED: dict[str, Any] = {"plotFcns": dynamic.TIME_PLOTS}


def newff(P: Any, *args: Any, **keywords: Any) -> Network:
    """Make a feed-forward network, configured and initialised, in either of the toolbox's conventions.

    Data first, ``newff(P, T, S, TF, BTF, BLF, PF, IPF, OPF, DDF)``: S gives the hidden layers, the output
    layer is linear, and the data is scaled and divided at random.

    Ranges first, ``newff(PR, S, TF, BTF, BLF, PF)``: S includes the output layer, every layer is tansig, and
    nothing is scaled or divided.

    Parameters
    ----------
    P : matrix or sequence
        The inputs, or their ranges as rows of (min, max).
    *args, **keywords
        T: the targets. S: the layer sizes. TF: a transfer function for each layer.
        BTF, BLF, PF: the trainer, learning and performance functions ("trainlm", "learngdm", "mse").
        IPF, OPF, DDF: the input processing, output processing and divide functions.
        An empty TF, BTF, BLF or PF means the default. An empty IPF, OPF or DDF means none.

    Examples
    --------
    >>> from nntool import minmax, newff
    >>> x, t = [[0, 1, 2], [5, 3, 4]], [1, 4, 9]
    >>> [layer.transferFcn for layer in newff(x, t, 5).layers]
    ['tansig', 'purelin']
    >>> newff(minmax(x), [5, 1], ["logsig", "purelin"], "traingdx").IW[0, 0].shape
    (5, 2)
    """
    return build(P, read_arguments("newff", ("S",), P, args, keywords))


def newcf(P: Any, *args: Any, **keywords: Any) -> Network:
    """Make a cascade-forward network, in which every layer sees the input and all earlier layers.

    Parameters
    ----------
    P : matrix or sequence
        The inputs, or their ranges as rows of (min, max).
    *args, **keywords
        As for `newff`, in either convention.

    Examples
    --------
    >>> from nntool import newcf
    >>> newcf([[0, 1, 2], [5, 3, 4]], [1, 4, 9], 5).IW[1, 0].shape
    (1, 2)
    """
    return build(P, read_arguments("newcf", ("S",), P, args, keywords), cascade)


def newfit(P: Any, *args: Any, **keywords: Any) -> Network:
    """Make a feed-forward network for fitting a function.

    Parameters
    ----------
    P : matrix or sequence
        The inputs, or their ranges as rows of (min, max).
    *args, **keywords
        As for `newff`.

    Examples
    --------
    >>> from nntool import newfit
    >>> newfit([0, 1, 2], [1, 4, 9], 5).plotFcns[-1]
    'plotfit'
    """
    return build(P, read_arguments("newfit", ("S",), P, args, keywords), plotFcns=(*PLOTS, "plotfit"))


def newpr(P: Any, *args: Any, **keywords: Any) -> Network:
    """Make a classifier with a tansig output layer, trained by trainscg on the mean squared error.

    Parameters
    ----------
    P : matrix or sequence
        The inputs, or their ranges as rows of (min, max).
    *args, **keywords
        As for `newff`.

    Examples
    --------
    >>> from nntool import newpr
    >>> newpr([0, 1, 2], [[1, 0, 0], [0, 1, 1]], 5).trainFcn
    'trainscg'
    """
    arguments = read_arguments("newpr", ("S",), P, args, keywords)
    plots = (*PLOTS[:3], "plotconfusion", "plotroc")
    net = build(P, arguments, trainer="trainscg", plotFcns=plots)
    last = net.numLayers - 1
    if all(map(is_empty, transfer_names(arguments)[last:])):
        net.layers[last].transferFcn = "tansig"  # only now, as the toolbox draws its weights as purelin's
    return net


def newelm(P: Any, *args: Any, **keywords: Any) -> Network:
    """Make an Elman network, trained by traingdx: each hidden layer sees its own last value.

    Parameters
    ----------
    P : matrix or sequence
        The inputs, or their ranges as rows of (min, max).
    *args, **keywords
        As for `newff`. The gradient is exact unless ``net.derivFcn`` is set to "staticderiv".

    Examples
    --------
    >>> from nntool import newelm
    >>> newelm([0, 1], [5, 1], ["tansig", "logsig"]).LW[0, 0].shape
    (5, 5)
    """
    return build(
        P, read_arguments("newelm", ("S",), P, args, keywords), _recurrent, trainer="traingdx", **_TIMED
    )


def newlrn(P: Any, *args: Any, **keywords: Any) -> Network:
    """Make a layer-recurrent network: each hidden layer sees its own last value.

    Parameters
    ----------
    P : matrix or sequence
        The inputs, or their ranges as rows of (min, max).
    *args, **keywords
        As for `newff`.

    Examples
    --------
    >>> from nntool import newlrn
    >>> newlrn([0, 1, 2], [1, 4, 9], 5).numLayerDelays
    1
    """
    return build(P, read_arguments("newlrn", ("S",), P, args, keywords), _recurrent, **_TIMED)


def newfftd(P: Any, *args: Any, **keywords: Any) -> Network:
    """Make a feed-forward network that sees past values of its input.

    Parameters
    ----------
    P : matrix or sequence
        The inputs, or their ranges as rows of (min, max).
    *args, **keywords
        ``T, ID, S, TF, ...`` after data, or ``ID, S, TF, ...`` after ranges. ID is the input's delays, by
        default [0, 1]. The rest are as for `newff`.

    Examples
    --------
    >>> from nntool import newfftd
    >>> newfftd([0, 1], [0, 1, 2], [5, 1], ["tansig", "purelin"]).IW[0, 0].shape
    (5, 3)
    """
    arguments = read_arguments("newfftd", ("ID", "S"), P, args, keywords)
    return build(
        P, arguments, lambda spec: dynamic.with_input_taps(spec, arguments.get("ID", (0, 1))), **_TIMED
    )


def newdtdnn(P: Any, *args: Any, **keywords: Any) -> Network:
    """Make a feed-forward network with delays in front of every layer.

    Parameters
    ----------
    P : matrix or sequence
        The inputs, or their ranges as rows of (min, max).
    *args, **keywords
        ``T, S, D, TF, ...`` after data, or ``S, D, TF, ...`` after ranges. D is one list of delays for each
        layer, by default [0]. The rest are as for `newff`.

    Examples
    --------
    >>> from nntool import newdtdnn
    >>> newdtdnn([0, 1, 2], [1, 4, 9], 5, [[0, 1], [0, 1, 2]]).LW[1, 0].shape
    (1, 15)
    """
    arguments = read_arguments("newdtdnn", ("S", "D"), P, args, keywords)

    def connect(spec: Spec) -> Spec:
        return dynamic.with_layer_taps(spec, arguments["D"]) if "D" in arguments else spec

    return build(P, arguments, connect, **_TIMED)


def newnarx(P: Any, *args: Any, **keywords: Any) -> Network:
    """Make a NARX network in closed loop, which feeds its own output back.

    Parameters
    ----------
    P : matrix or sequence
        The inputs, or their ranges as rows of (min, max).
    *args, **keywords
        ``T, ID, OD, S, TF, ...`` after data, or ``ID, OD, S, TF, ...`` after ranges. ID and OD are the delays
        of the input and of the output, by default [0, 1] and [1, 2]. The rest are as for `newff`.

    Examples
    --------
    >>> from nntool import newnarx
    >>> newnarx([0, 1, 2], [1, 4, 9], [1, 2], [1, 2], 5).LW[0, 1].shape
    (5, 2)
    """
    return dynamic.in_mode(
        _narx(P, read_arguments("newnarx", ("ID", "OD", "S"), P, args, keywords)), "closed"
    )


def newnarxsp(P: Any, *args: Any, **keywords: Any) -> Network:
    """Make a series-parallel NARX network, whose second input is the past targets.

    Parameters
    ----------
    P : matrix or sequence
        The inputs, or their ranges as rows of (min, max).
    *args, **keywords
        ``T, ID, OD, S, TF, ...`` after data, or ``ID, OD, S, TF, ...`` after ranges. ID and OD are the delays
        of the input and of the output, by default [0, 1] and [1, 2]. The rest are as for `newff`.
        The ranges may be ``cell([input ranges], [output ranges])``.

    Examples
    --------
    >>> from nntool import newnarxsp
    >>> newnarxsp([0, 1, 2], [1, 4, 9], [1, 2], [1, 2], 5).numInputs
    2
    """
    return _narx(P, read_arguments("newnarxsp", ("ID", "OD", "S"), P, args, keywords))


def _recurrent(spec: Spec) -> Spec:
    return dynamic.with_recurrence(spec, 1)


def _narx(p: Any, arguments: Arguments) -> Network:
    def connect(spec: Spec) -> Spec:
        tapped = dynamic.with_input_taps(spec, arguments.get("ID", (0, 1)))
        return dynamic.with_feedback(tapped, arguments.get("OD", (1, 2)))

    return build(p, arguments, connect, **_TIMED)
