"""The trainers, by their toolbox names, each with its parameters in display order."""

import math
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NamedTuple

from nntool.objective import Array, Objective
from nntool.optim import conjugate, descent, marquardt, scaled, secant, spectral
from nntool.optim.custom import UserMethod
from nntool.optim.method import Method
from nntool.optim.presenting import BatchLearning, Incremental, Order, Unsupervised
from nntool.optim.searches import SEARCHES
from nntool.params import (
    ABOVE_ONE,
    FLAG,
    FRACTION,
    LIMIT,
    NON_NEGATIVE,
    POSITIVE,
    Param,
    Rule,
    Struct,
    number,
    one_of,
)


class Trainer(NamedTuple):
    """A method and what `train` needs to know about it."""

    name: str
    title: str
    method: type[Method]
    params: tuple[Param, ...]
    squared: bool = False  # it needs a sum of squared errors
    self_regularizing: bool = False  # so it takes no penalty, and needs no validation set
    function: Callable[..., Any] | None = None  # a user's own step
    order: Order | None = None  # how the data is presented, if the network's learning rules do the work
    check_size: Callable[[int], None] | None = None  # refuses more weights than the method has room for

    @property
    def supervised(self) -> bool:
        return self.method is not Unsupervised

    @property
    def by_name(self) -> dict[str, Param]:
        return {param.name: param for param in self.params}

    @property
    def in_batches(self) -> bool:
        return self.order in (None, Order.BATCH)

    def start(self, objective: Objective, w: Array, params: Struct) -> Method:
        """Return the method at its first point. Parameters that belong to other trainers do not reach it."""
        values = vars(params)
        own = SimpleNamespace(trainFcn=self.function, warm_up=values.get("warm_up", 0))
        fields = vars(own)
        if "searchFcn" in values:
            fields.update(_SEARCH_DEFAULTS)
        for param in self.params:
            fields[_ATTRIBUTES.get(param.name, param.name)] = values[param.name]
        return self.method(objective, w, own)


_ATTRIBUTES = {"lambda": "lambda_"}
_PROPER = number("a number above 0 and below 1", lambda x: 0 < x < 1)
_GROWTH = number("a finite number above 1", lambda x: 1 < x < math.inf)
_RATE = number("a finite number that is 0 or more", lambda x: 0 <= x < math.inf)
_BOUND = number("a number above 0", lambda x: x > 0)
_MARGIN = number("a number above 0 and at most 0.5", lambda x: 0 < x <= 0.5)
_ABOVE_QUARTER = number("a finite number above 0.25", lambda x: 0.25 < x < math.inf)
_SIZE = number("a whole number from 1 to 10,000", lambda x: 1 <= x <= 10_000, whole=True)
_SHOW = number("a whole number that is 0 or more, inf or NaN", lambda x: not x < 0, whole=True)
_NAMED_SEARCH = one_of(*SEARCHES)
_SEARCH = Rule(
    f"{_NAMED_SEARCH.description} or a function",
    lambda value: value if callable(value) else _NAMED_SEARCH.convert(value),
)


def common_params(min_grad: float, max_fail: int = 6) -> tuple[Param, ...]:
    """Return the parameters that the training loop reads."""
    return (
        Param("showWindow", True, FLAG, "Show progress during a long run"),
        Param("showCommandLine", False, FLAG, "Print progress lines"),
        Param("show", 25, _SHOW, "Epochs between progress lines"),
        Param("epochs", 1000, LIMIT, "Maximum epochs"),
        Param("time", math.inf, NON_NEGATIVE, "Maximum training time, in seconds"),
        Param("goal", 0.0, NON_NEGATIVE, "Performance goal"),
        Param("min_grad", min_grad, NON_NEGATIVE, "Minimum gradient", power=1),
        Param("max_fail", max_fail, LIMIT, "Maximum validation checks; 0 for no limit"),
    )


def _damping(mu: float, power: int) -> tuple[Param, ...]:
    return (
        Param("mu", mu, POSITIVE, "Initial damping", power),
        Param("mu_dec", 0.1, FRACTION, "Factor on mu after a good step"),
        Param("mu_inc", 10.0, _GROWTH, "Factor on mu after a failed step"),
        Param("mu_max", 1e10, _BOUND, "Maximum mu", power),
    )


def _search(name: str) -> Param:
    return Param("searchFcn", name, _SEARCH, "Line search")


def _wolfe(sigma2: float) -> tuple[Param, ...]:
    return (
        Param("sigma1", 1e-4, _PROPER, "srchwolfe's sufficient decrease"),
        Param("sigma2", sigma2, _PROPER, "srchwolfe's flattening of the slope"),
    )


LEARNING_RATE = Param("lr", 0.01, _RATE, "Learning rate", power=-1)
MOMENTUM = Param("mc", 0.9, FRACTION, "Momentum constant")
_ADAPTIVE = (
    LEARNING_RATE,
    Param("lr_inc", 1.05, ABOVE_ONE, "Factor on lr after a good step"),
    Param("lr_dec", 0.7, FRACTION, "Factor on lr after a discarded step"),
    Param("max_perf_inc", 1.04, ABOVE_ONE, "Largest rise in performance that is kept"),
)
_RESILIENT = (
    Param("delta0", 0.07, POSITIVE, "Initial change of each weight"),
    Param("delt_inc", 1.2, ABOVE_ONE, "Factor on the change while the sign holds"),
    Param("delt_dec", 0.5, FRACTION, "Factor on the change when the sign flips"),
    Param("deltamax", 50.0, POSITIVE, "Maximum change"),
)
_SCALED = (
    Param("sigma", 5e-5, POSITIVE, "Distance over which curvature is estimated"),
    Param("lambda", 5e-7, _RATE, "Initial damping", power=1),
)
_SEARCHING = (
    Param("scale_tol", 20.0, POSITIVE, "The step over the search's tolerance"),
    Param("alpha", 0.001, _PROPER, "Sufficient decrease"),
    Param("beta", 0.1, _PROPER, "Sufficient flattening of the slope"),
    Param("delta", 0.01, POSITIVE, "First trial step, except in srchcha"),
    Param("gama", 0.1, _MARGIN, "Least share of an interval to cut off"),
    Param("low_lim", 0.1, _PROPER, "Least factor on the step when backtracking"),
    Param("up_lim", 0.5, _PROPER, "Greatest factor on the step when backtracking"),
    Param("max_step", 100.0, _BOUND, "Longest step that srchbac extends to"),
    Param("min_step", 1e-6, _RATE, "Shortest step that srchbac backtracks to"),
    Param("bmax", 26.0, POSITIVE, "Longest step of the toolbox's other searches"),
)
_SPECTRAL = (
    Param("variant", "dsp2", one_of(*spectral.VARIANTS), "Formula for beta"),
    Param("correction", "spectral", one_of("spectral", "printed"), "norm(y - delta s), or norm(y - s)"),
    Param("C", 0.5, _ABOVE_QUARTER, "Weight of the descent correction"),
    Param("xi", 0.01, POSITIVE, "Truncation constant of dsp2"),
)
_MEMORY = Param("memory", 10, _SIZE, "Steps remembered")

# Any search can serve any method that searches, with these values for what the trainer does not list.
_SEARCH_DEFAULTS = {param.name: param.default for param in (*_SEARCHING, *_wolfe(0.5))}

_DESCENT = common_params(1e-5)
_CONJUGATE = (*common_params(1e-10), _search("srchcha"), *_SEARCHING)
_INCREMENTAL = tuple(param for param in _DESCENT if param.name != "min_grad")
_UNSUPERVISED = tuple(param for param in _INCREMENTAL if param.name not in ("goal", "max_fail"))

TRAINERS = {
    trainer.name: trainer
    for trainer in (
        Trainer("traingd", "Gradient Descent", descent.GradientDescent, (*_DESCENT, LEARNING_RATE)),
        Trainer(
            "traingdm",
            "Gradient Descent with Momentum",
            descent.Momentum,
            (*_DESCENT, LEARNING_RATE, MOMENTUM),
        ),
        Trainer(
            "traingda", "Gradient Descent with Adaptive LR", descent.AdaptiveRate, (*_DESCENT, *_ADAPTIVE)
        ),
        Trainer(
            "traingdx",
            "Gradient Descent with Momentum & Adaptive LR",
            descent.AdaptiveMomentum,
            (*_DESCENT, *_ADAPTIVE, MOMENTUM),
        ),
        Trainer("trainrp", "Resilient Backpropagation", descent.Resilient, (*_DESCENT, *_RESILIENT)),
        Trainer("traincgf", "Fletcher-Reeves Conjugate Gradient", conjugate.FletcherReeves, _CONJUGATE),
        Trainer("traincgp", "Polak-Ribiere Conjugate Gradient", conjugate.PolakRibiere, _CONJUGATE),
        Trainer("traincgb", "Powell-Beale Conjugate Gradient", conjugate.PowellBeale, _CONJUGATE),
        Trainer(
            "trainscg",
            "Scaled Conjugate Gradient",
            scaled.ScaledConjugateGradient,
            (*common_params(1e-6), *_SCALED),
        ),
        Trainer(
            "traindsp",
            "Descent Spectral Conjugate Gradient",
            spectral.DescentSpectral,
            (*common_params(1e-10), *_SPECTRAL, _search("srchwolfe"), *_wolfe(0.5)),
        ),
        Trainer(
            "trainoss",
            "One Step Secant",
            secant.OneStepSecant,
            (*common_params(1e-10), _search("srchbac"), *_SEARCHING),
        ),
        Trainer(
            "trainbfg",
            "BFGS Quasi-Newton",
            secant.BFGS,
            (*common_params(1e-6), _search("srchbac"), *_SEARCHING),
            check_size=secant.check_bfgs_size,
        ),
        Trainer(
            "trainlbfgs",
            "Limited-Memory BFGS",
            secant.LimitedMemoryBFGS,
            (*common_params(1e-6), _MEMORY, _search("srchwolfe"), *_wolfe(0.9)),
        ),
        Trainer(
            "trainlm",
            "Levenberg-Marquardt",
            marquardt.LevenbergMarquardt,
            (*common_params(1e-7), *_damping(0.001, power=1)),
            squared=True,
        ),
        Trainer(
            "trainbr",
            "Bayesian Regularization",
            marquardt.BayesianRegularization,
            (*common_params(1e-7, max_fail=0), *_damping(0.005, power=0)),
            squared=True,
            self_regularizing=True,
        ),
        Trainer("trainb", "Batch Weight/Bias Rules", BatchLearning, common_params(1e-6), order=Order.BATCH),
        Trainer("trainc", "Cyclical Weight/Bias Rules", Incremental, _INCREMENTAL, order=Order.CYCLIC),
        Trainer("trainr", "Random Weight/Bias Rules", Incremental, _INCREMENTAL, order=Order.RANDOM),
        Trainer("trains", "Sequential Weight/Bias Rules", Incremental, _INCREMENTAL, order=Order.STEPS),
        Trainer("trainbu", "Unsupervised Batch Rules", Unsupervised, _UNSUPERVISED, order=Order.BATCH),
        Trainer("trainru", "Unsupervised Random Rules", Unsupervised, _UNSUPERVISED, order=Order.RANDOM),
    )
}
# Those that minimise any objective, with no learning rules.
OPTIMISERS = {name: trainer for name, trainer in TRAINERS.items() if trainer.order is None}


def trainer_for(function: str | Callable[..., Any]) -> Trainer:
    """Return the trainer with this name, or one that calls ``function(objective, point)`` for each step."""
    if isinstance(function, str):
        return TRAINERS[function]
    name = getattr(function, "__name__", type(function).__name__)
    return Trainer(name, name, UserMethod, _DESCENT, function=function)
