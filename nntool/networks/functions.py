"""The functions that a network names for training, dividing, measuring and learning, and their options."""

import math
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

from nntool.functions.division import DIVISIONS
from nntool.functions.measures import MEASURES
from nntool.networks.checks import is_empty
from nntool.networks.learning import LEARNING_RULES
from nntool.optim.table import TRAINERS, trainer_for
from nntool.params import COUNT, Param, ParamSet, Struct, number

_PASSES = Param(
    "passes",
    1,
    number("a whole number that is 1 or more", lambda x: 1 <= x < math.inf, whole=True),
    "Passes through the data",
)
ADAPTERS: dict[str, tuple[Param, ...]] = {"adaptwb": (_PASSES,), "trains": (_PASSES,)}
_RETIRED = {"train": (Param("mem_reduc", 1, COUNT),)}  # older releases had it, and their scripts set it
TABLES: dict[str, Mapping[str, Any]] = {
    "adapt": ADAPTERS,
    "divide": DIVISIONS,
    "learn": LEARNING_RULES,
    "perform": MEASURES,
    "train": TRAINERS,
}


def default_params(kind: str, function: Any) -> ParamSet:
    """Return new parameters for a kind in `TABLES`. `function` is a name, "" or a user's trainer."""
    return _template(kind, function if isinstance(function, str) else None).copy()


def assigned_params(kind: str, function: Any, values: Any) -> ParamSet:
    """Return a function's default parameters, overridden by a struct or a dict."""
    params = default_params(kind, function)
    warned_already = isinstance(values, ParamSet) and values.keys() >= params.keys()
    return params.update(as_fields(values, f"{kind}Param"), quiet=warned_already)


def as_fields(values: Any, what: str) -> Mapping[str, Any] | Struct:
    if is_empty(values):
        return {}
    if not isinstance(values, Mapping | Struct):
        raise TypeError(f"Expected a dict or a struct of parameters for {what}, got {type(values).__name__}.")
    return values


@cache
def _template(kind: str, name: str | None) -> ParamSet:
    table = {key: getattr(entry, "params", entry) for key, entry in TABLES[kind].items()}
    related = tuple(param for params in table.values() for param in params) + _RETIRED.get(kind, ())
    if name is None:
        return ParamSet(
            "a callable trainFcn", trainer_for(callable).params, related
        )  # the same for any callable
    return ParamSet(name or f"an empty {kind}Fcn", table[name] if name else (), related)


class Functions:
    """A network's name and choice of functions (`names`), and the parameters of each kind.

    `chosen` holds those of `names` that the user has assigned.
    """

    __slots__ = ("_params", "chosen", "names")

    def __init__(self, **names: Any) -> None:
        self.names: dict[str, Any] = {
            "name": "Custom Neural Network",
            "sampleTime": 1.0,
            "adaptFcn": "",
            "derivFcn": "defaultderiv",
            "divideFcn": "",
            "divideMode": "sample",
            "initFcn": "initlay",
            "performFcn": "mse",
            "plotFcns": (),
            "trainFcn": "",
        } | names
        self.chosen: frozenset[str] = frozenset()
        self._params: dict[str, ParamSet] = {}  # made on first use

    def __getstate__(self) -> tuple[dict[str, Any], dict[str, ParamSet], list[str]]:
        return self.names, self._params, self.assigned()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.names, values, *assigned = state
        self._params = {}
        for kind, fields in values.items():
            self.params(kind).update(fields, quiet=True)
        self.mark(*assigned)

    def copy(self) -> "Functions":
        twin = object.__new__(Functions)
        twin.names, twin.chosen = self.names.copy(), self.chosen
        twin._params = {kind: params.copy() for kind, params in self._params.items()}
        return twin

    def params(self, kind: str) -> ParamSet:
        if kind not in self._params:
            self._params[kind] = default_params(kind, self.names[f"{kind}Fcn"])
        return self._params[kind]

    def set_params(self, kind: str, values: Any) -> None:
        self._params[kind] = assigned_params(kind, self.names[f"{kind}Fcn"], values)

    def choose(self, name: str, value: Any) -> None:
        """Set one of `names`. A new function starts from its default parameters, as in MATLAB."""
        self.names[name] = value
        self._params.pop(name.removesuffix("Fcn"), None)
        self.chosen |= {name}

    def assigned(self) -> list[str]:
        """Return all that the user has set, as in "divideFcn" and "trainParam.lr"."""
        params = (
            f"{kind}Param.{name}" for kind, values in self._params.items() for name in values.assigned()
        )
        return sorted([*self.chosen, *params])

    def mark(self, assigned: Collection[str] = ()) -> None:
        """Take over the result of `assigned`, after the values themselves."""
        self.chosen = frozenset(name for name in self.names if name in assigned)
        for kind, params in self._params.items():
            params.update({name: params[name] for name in params if f"{kind}Param.{name}" in assigned})
