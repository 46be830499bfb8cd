"""Feed-forward networks as scikit-learn estimators. This module needs the extra "sklearn"."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nntool.data.random import own_stream
from nntool.extras import require
from nntool.families.static import fitnet, patternnet
from nntool.networks.configuration import configure
from nntool.networks.model import Network
from nntool.objective import Array
from nntool.optim.table import trainer_for
from nntool.params import number
from nntool.training.subsets import fix_split
from nntool.training.train import train

require("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin  # noqa: E402
from sklearn.utils.multiclass import check_classification_targets  # noqa: E402
from sklearn.utils.validation import (  # noqa: E402
    check_array,
    check_is_fitted,
    check_random_state,
    validate_data,
)

__all__ = ["NetClassifier", "NetRegressor"]

_VALIDATION_SHARE = number("a number from 0 to 0.5", lambda x: 0 <= x <= 0.5)

_PARAMETERS = """
    Parameters
    ----------
    hiddenSizes : int or sequence of int
        The neurons in each hidden layer.
    trainFcn : str or callable
        The trainer.
    transferFcn : str
        The hidden layers' transfer function.
    epochs : int
        The most epochs to train for.
    valRatio : float
        The share of the samples that is held out to stop training early, from 0 to 0.5.
    regularization : float
        The weights' share of the performance, from 0 to 1.
    trainParam : dict, optional
        Any of the trainer's parameters, such as ``{"max_fail": 20}``.
    random_state : int or RandomState, optional
        Decides the starting weights and the held-out samples. The stream of `rng` is left as it was.

    Attributes
    ----------
    net_ : Network
        The trained network, with its record at ``net_.tr``.
    n_iter_ : int
        The epochs that ran.
    """


class _NetEstimator(BaseEstimator):
    def __init__(
        self,
        hiddenSizes: Any = 10,
        trainFcn: Any = "trainlm",
        *,
        transferFcn: str = "tansig",
        epochs: int = 1000,
        valRatio: float = 0.15,
        regularization: float = 0.0,
        trainParam: dict[str, Any] | None = None,
        random_state: Any = None,
    ) -> None:
        self.hiddenSizes = hiddenSizes
        self.trainFcn = trainFcn
        self.transferFcn = transferFcn
        self.epochs = epochs
        self.valRatio = valRatio
        self.regularization = regularization
        self.trainParam = trainParam
        self.random_state = random_state

    def _train(self, net: Network, X: Array, targets: Array, sample_weight: Any, stratify: bool) -> Self:
        """Train on inputs and targets that have their samples in rows."""
        for index in range(net.numLayers - 1):
            net.layers[index].transferFcn = self.transferFcn
        net.trainParam.update({"showWindow": False, "epochs": self.epochs} | dict(self.trainParam or {}))
        net.performParam.regularization = self.regularization
        ratio = _VALIDATION_SHARE.check("valRatio", self.valRatio)
        seed = None if self.random_state is None else check_random_state(self.random_state).randint(2**31 - 1)

        samples, weights = _distinct(np.hstack([X, targets]), _checked_weights(sample_weight, len(X)))
        groups = samples[:, X.shape[1] :].argmax(axis=1) if stratify else np.zeros(len(samples))
        held = _held_out(weights, groups, ratio, np.random.default_rng(seed))
        sides = np.array([weights - held, held])
        side, chosen = sides.nonzero()
        fix_split(net, (np.flatnonzero(side == 0), np.flatnonzero(side == 1), np.empty(0, np.intp)))

        x, t = np.split(samples[chosen].T, [X.shape[1]])
        ew = sides[side, chosen]
        self.net_ = train(_configured(net, x, t, seed), x, t, ew=ew / ew[side == 0].mean())
        self.n_iter_ = int(self.net_.tr.num_epochs)
        return self

    def _outputs(self, X: Any) -> Array:
        check_is_fitted(self, "net_")
        return self.net_(validate_data(self, X, dtype=np.float64, reset=False).T).T


class NetRegressor(RegressorMixin, MultiOutputMixin, _NetEstimator):
    __doc__ = f"""A `fitnet` for one target or several, which count alike whatever their units.
    {_PARAMETERS}
    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> from nntool.sklearn import NetRegressor
    >>> X, y = make_friedman1(400, 5, random_state=0)
    >>> NetRegressor(random_state=0).fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.99
    True
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train a new network. `X` and `y` have samples in rows; a sample of weight 2 counts as two."""
        X, y = validate_data(self, X, y, dtype=np.float64, multi_output=True, ensure_min_samples=2)
        y = check_array(y, dtype=np.float64, ensure_2d=False, input_name="y")
        net = fitnet(self.hiddenSizes, self.trainFcn)
        net.performParam.normalization = "standard"
        self._target_shape = y.shape[1:]
        return self._train(net, X, y.reshape(len(y), -1), sample_weight, stratify=False)

    def predict(self, X: Any) -> Array:
        """Return the network's outputs, shaped like the targets of `fit`."""
        return self._outputs(X).reshape(-1, *self._target_shape)


class NetClassifier(ClassifierMixin, _NetEstimator):
    __doc__ = f"""A `patternnet` with one softmax output for each of the labels in ``classes_``.
    {_PARAMETERS}
    Examples
    --------
    >>> from nntool.sklearn import NetClassifier
    >>> model = NetClassifier(3, random_state=0).fit([[1], [2], [8], [9]], ["low", "low", "high", "high"])
    >>> model.predict([[0], [10]]).tolist()
    ['low', 'high']
    """

    def __init__(
        self,
        hiddenSizes: Any = 10,
        trainFcn: Any = "trainscg",
        *,
        transferFcn: str = "tansig",
        epochs: int = 1000,
        valRatio: float = 0.15,
        regularization: float = 0.0,
        trainParam: dict[str, Any] | None = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            hiddenSizes,
            trainFcn,
            transferFcn=transferFcn,
            epochs=epochs,
            valRatio=valRatio,
            regularization=regularization,
            trainParam=trainParam,
            random_state=random_state,
        )

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train a new network on labels of any type. A sample of weight 2 counts as two."""
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError(f"Expected at least 2 classes in y, got one class: {classes.tolist()[0]!r}.")
        net = patternnet(self.hiddenSizes, self.trainFcn)
        if trainer_for(net.trainFcn).squared:
            net.performFcn = "mse"
        self._train(net, X, codes[:, None] == np.arange(len(classes)), sample_weight, stratify=True)
        self.classes_ = classes
        return self

    def predict_proba(self, X: Any) -> Array:
        """Return samples x classes, in the order of ``classes_``."""
        return self._outputs(X)

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each sample's most probable label."""
        best = self._outputs(X).argmax(axis=1)
        return self.classes_[best]


def _checked_weights(sample_weight: Any, count: int) -> Array:
    if sample_weight is None:
        return np.ones(count)
    weights = check_array(sample_weight, dtype=np.float64, ensure_2d=False, input_name="sample_weight")
    if weights.shape != (count,):
        raise ValueError(f"Expected sample_weight of shape ({count},), got {weights.shape}.")
    if weights.min() < 0 or not weights.any():
        raise ValueError(
            "Expected sample weights of 0 or more, and not all zero, "
            f"got values from {weights.min():g} to {weights.max():g}."
        )
    return weights


def _distinct(samples: Array, weights: Array) -> tuple[Array, Array]:
    """Return the different rows that have weight, in a fixed order, each with its total weight.

    A fit is then the same, bit for bit, whether a sample is weighted or repeated, and in any order of rows.
    """
    samples, weights = np.ascontiguousarray(samples[weights > 0]), weights[weights > 0]
    whole_rows = samples.view(f"V{samples[0].nbytes}").ravel()  # sorts many times faster than axis=0
    _, first, places = np.unique(whole_rows, return_index=True, return_inverse=True)
    return samples[first], np.bincount(places, weights).astype(float)


def _held_out(weights: Array, groups: NDArray[Any], ratio: float, random: np.random.Generator) -> Array:
    """Return the part of each row's weight that validates, taking the same share of every group.

    Whole weights are counts, whose copies are dealt out one by one: holding out all the copies of a row would
    keep a common pattern from ever being learnt.
    """
    copies = weights if (weights % 1 == 0).all() else np.ones(len(weights))
    order, held = random.permutation(len(weights)), np.empty(len(weights))
    for group in np.unique(groups):
        rows = order[groups[order] == group]
        held[rows] = np.diff(np.floor(ratio * copies[rows].cumsum()), prepend=0)
    return held * (weights / copies)


def _configured(net: Network, x: Array, t: Array, seed: int | None) -> Network:
    with own_stream("shuffle" if seed is None else seed):
        return configure(net, x, t)
