"""MATLAB-like structs, and parameter sets whose writes are checked."""

import contextlib
import math
import os
import reprlib
import sys
import warnings
from collections.abc import Callable, ItemsView, Iterable, Iterator, KeysView, Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple, Self

import numpy as np

# Spellings that the toolbox's manuals use for fields that its objects name otherwise.
_ALIASES = {"scal_tol": "scale_tol", "maxstep": "max_step", "minstep": "min_step", "lambda_": "lambda"}
_SHOWN_VALUES = 12
_PACKAGE = os.path.dirname(__file__)


def suggest(name: object, choices: Iterable[str]) -> str:
    """Return a sentence for an error message: the choice nearest to `name`, or else all of them."""
    by_key = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(str(name)[:100].lower(), by_key, n=1):
        return f"Did you mean {by_key[close[0]]!r}?"
    return f"Choose from {', '.join(by_key.values())}." if by_key else "There is none to choose from."


def spelling(name: object, choices: Iterable[str]) -> str | None:
    """Return the choice that `name` stands for when letter case is ignored, if any."""
    if not isinstance(name, str):
        return None
    key = name.lower()
    keys = (key, _ALIASES.get(key))
    return next((choice for choice in choices if choice.lower() in keys), None)


def warn(message: str) -> None:
    """Issue a UserWarning that points at the first caller outside this package."""
    level, frame = 2, sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith((_PACKAGE, contextlib.__file__)):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)


def brief(value: object) -> str:
    """Return a value on one short line, much as MATLAB shows a struct's field."""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating):
        return f"{value:.5g}".replace("inf", "Inf").replace("nan", "NaN")
    if isinstance(value, int | np.integer):
        return str(value)
    if isinstance(value, str):
        return repr(value)
    if isinstance(value, Struct):
        return ", ".join(f".{name}" for name in value) or "(none)"
    if isinstance(value, np.ndarray):
        if value.ndim > 2 or value.size > _SHOWN_VALUES:
            return f"[{'x'.join(map(str, value.shape))} {value.dtype}]"
        rows = np.atleast_2d(value + 0 if value.dtype == bool else value).tolist() if value.size else []
        return "[" + "; ".join(" ".join(map(brief, row)) for row in rows) + "]"
    if isinstance(value, list | tuple):
        fits = len(value) <= _SHOWN_VALUES and not any(isinstance(item, Struct) for item in value)
        return "{" + (", ".join(map(brief, value)) if fits else f"1x{len(value)} cell") + "}"
    return "[]" if value is None else getattr(value, "__name__", None) or reprlib.repr(value)


def same(a: Any, b: Any) -> bool:
    """Compare two field values, which may be arrays or lists of them. NaN equals NaN."""
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        return np.shape(a) == np.shape(b) and bool(np.all((a == b) | ((a != a) & (b != b))))
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(same, a, b))
    return bool(a == b or (a != a and b != b))


class Struct:
    """Named fields, reached as ``s.name`` or ``s["name"]`` in any letter case.

    Examples
    --------
    >>> s = Struct(ymin=0, ymax=1)
    >>> s.YMAX = 2
    >>> s
        ymin: 0
        ymax: 2
    """

    def __init__(self, /, **fields: Any) -> None:
        self.__dict__.update(fields)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if field := spelling(name, self.__dict__):
            return self.__dict__[field]
        raise AttributeError(self._unknown(name))

    def __setattr__(self, name: str, value: Any) -> None:
        self.__dict__[spelling(name, self.__dict__) or name] = value

    def __getitem__(self, name: str) -> Any:
        if field := name if name in self.__dict__ else spelling(name, self.__dict__):
            return self.__dict__[field]
        raise KeyError(self._unknown(name))

    def __setitem__(self, name: str, value: Any) -> None:
        self.__setattr__(name, value)

    def __contains__(self, name: object) -> bool:
        return name in self.__dict__ or spelling(name, self.__dict__) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self.__dict__)

    def __len__(self) -> int:
        return len(self.__dict__)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Struct):
            return NotImplemented
        return self.keys() == other.keys() and all(same(value, other[name]) for name, value in self.items())

    def __dir__(self) -> list[str]:
        return ["lambda_" if name == "lambda" else name for name in self]

    def __repr__(self) -> str:
        width = max(map(len, self), default=0) + 4
        return "\n".join(f"{name:>{width}}: {brief(value)}" for name, value in self.items()) or "(no fields)"

    def keys(self) -> KeysView[str]:
        """Return the fields' names, in order."""
        return self.__dict__.keys()

    def items(self) -> ItemsView[str, Any]:
        """Return the fields' names and values, in order."""
        return self.__dict__.items()

    def copy(self) -> Self:
        """Return a struct with the same values, whose fields can be assigned separately."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin

    def _unknown(self, name: object) -> str:
        return f"There is no field {name!r}. {suggest(name, self)}"


class Rule(NamedTuple):
    """What a value must be. `convert` returns the value to store, or raises TypeError or ValueError."""

    description: str
    convert: Callable[[Any], Any]

    def check(self, what: str, value: Any) -> Any:
        """Return the converted value, or raise an error that names `what`."""
        try:
            return self.convert(value)
        except (TypeError, ValueError, OverflowError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            hint = f" {error}" if str(error).endswith("?") else ""
            raise kind(f"{what} must be {self.description}, but got {reprlib.repr(value)}.{hint}") from None


def number(description: str, accept: Callable[[float], bool], whole: bool = False) -> Rule:
    """Return a rule for one real number. With `whole`, finite values must be whole and become ints."""

    def convert(value: Any) -> float:
        if type(value) not in (int, float):
            array = np.asarray(value)
            if array.size != 1 or array.dtype.kind not in "biuf":
                raise TypeError
            value = array.item()
        value = float(value)
        counted = whole and math.isfinite(value)
        if not accept(value) or (counted and not value.is_integer()):
            raise ValueError
        return int(value) if counted else value

    return Rule(description, convert)


def one_of(*choices: str) -> Rule:
    """Return a rule for one of some names, in any letter case."""

    def convert(value: Any) -> str:
        if not isinstance(value, str):
            raise TypeError
        if (choice := value if value in choices else spelling(value, choices)) is None:
            raise ValueError(suggest(value, choices))
        return choice

    return Rule("one of " + ", ".join(map(repr, choices)), convert)


FINITE = number("a finite number", math.isfinite)
POSITIVE = number("a finite number above 0", lambda x: 0 < x < math.inf)
NON_NEGATIVE = number("a number that is 0 or more", lambda x: x >= 0)  # infinity included
FRACTION = number("a number from 0 to 1", lambda x: 0 <= x <= 1)
ABOVE_ONE = number("a finite number that is 1 or more", lambda x: 1 <= x < math.inf)
COUNT = number("a whole number that is 0 or more", lambda x: 0 <= x < math.inf, whole=True)
LIMIT = number("a whole number that is 0 or more, or inf", lambda x: x >= 0, whole=True)
_BIT = number("0 or 1", lambda x: x in (0, 1))
FLAG = Rule("True or False (1 or 0)", lambda value: bool(_BIT.convert(value)))
_ANSWER = one_of("yes", "no")
YES_OR_NO = Rule(
    f"{_ANSWER.description}, or True or False",
    lambda value: _ANSWER.convert(value) == "yes" if isinstance(value, str) else FLAG.convert(value),
)


class Param(NamedTuple):
    """One parameter of a function. Its `power` is that of the performance's unit in its own."""

    name: str
    default: Any
    rule: Rule
    doc: str = ""
    power: int = 0


class _Help:
    """A docstring that lists the parameters when it is read from a set, so that `help` shows them."""

    def __init__(self, class_doc: str | None) -> None:
        self._class_doc = class_doc

    def __get__(self, params: "ParamSet | None", owner: type) -> str | None:
        if params is None:
            return self._class_doc
        function, own, _ = params._schema
        entries = (
            f"{p.name} : {brief(params[p.name])}\n    {p.doc}. It must be {p.rule.description}, "
            f"and is {brief(p.default)} by default."
            for p in own.values()
        )
        return "\n".join([f"The parameters of {function}." if own else f"{function} has none.", "", *entries])


class ParamSet(Struct):
    """A function's parameters, at their defaults until assigned. Every write is checked.

    Pickling keeps the values alone, as a `Struct`, so that a saved file holds no rules.

    Parameters
    ----------
    owner : str
        The function's name, for messages.
    params : iterable of Param
        Its parameters, in display order.
    related : iterable of Param, optional
        The parameters of other functions of its kind. One of these is kept when assigned, with a warning.
        It is iterated anew at each such write.

    Examples
    --------
    >>> params = ParamSet("traingd", [Param("lr", 0.01, POSITIVE, "Learning rate")])
    >>> params.lr = -1
    Traceback (most recent call last):
    ValueError: traingd's lr must be a finite number above 0, but got -1.
    """

    __doc__ = _Help(__doc__)  # type: ignore[assignment]
    __slots__ = ("_assigned", "_schema")
    _assigned: frozenset[str]
    _schema: tuple[str, dict[str, Param], Iterable[Param]]

    def __init_subclass__(cls) -> None:
        cls.__doc__ = _Help(cls.__doc__)  # type: ignore[assignment]

    def __init__(self, owner: str, params: Iterable[Param], related: Iterable[Param] = ()) -> None:
        own = {param.name: param for param in params}
        object.__setattr__(self, "_schema", (owner, own, related))
        object.__setattr__(self, "_assigned", frozenset())
        self.__dict__.update({name: param.default for name, param in own.items()})

    def __setattr__(self, name: str, value: Any) -> None:
        self.update({name: value})

    def __reduce__(self) -> tuple[Any, ...]:
        return Struct, (), dict(self.__dict__)

    def __deepcopy__(self, memo: object = None) -> Self:
        return self.copy()

    __copy__ = __deepcopy__

    def __repr__(self) -> str:
        owner, own, _ = self._schema
        lines = super().__repr__().splitlines()
        notes = [own[name].doc if name in own else f"No effect on {owner}" for name in self]
        width = min(max(map(len, lines)), 40)
        noted = (f"{line:<{width}}   {note}".rstrip() for line, note in zip(lines, notes, strict=False))
        return "\n".join(noted) or lines[0]

    def copy(self) -> Self:
        twin = super().copy()
        object.__setattr__(twin, "_schema", self._schema)
        object.__setattr__(twin, "_assigned", self._assigned)
        return twin

    def assigned(self) -> set[str]:
        """Return the parameters that the user has set, even if to their defaults."""
        own = self._schema[1].values()
        return {p.name for p in own if p.name in self._assigned or not same(self[p.name], p.default)}

    def update(self, values: "Mapping[str, Any] | Struct", quiet: bool = False) -> Self:
        """Assign several parameters, or none if one is wrong.

        `quiet` is for values that were only stored: it gives no warning, and marks none as the user's own.
        """
        owner, own, _ = self._schema
        checked = {}
        for name, value in values.items():
            param = own.get(name) or self._find(name)
            checked[param.name] = param.rule.check(f"{owner}'s {param.name}", value)
        for name in checked:
            if name not in self.__dict__ and not quiet:
                warn(f"{name} has no effect on {owner}. It is kept, as in MATLAB.")
        self.__dict__.update(checked)
        marked = values._assigned if isinstance(values, ParamSet) else () if quiet else checked
        object.__setattr__(self, "_assigned", self._assigned.union(marked))
        return self

    def _find(self, name: str) -> Param:
        _, own, related = self._schema
        known = {param.name: param for param in related} | own
        if field := spelling(name, known):
            return known[field]
        raise AttributeError(self._unknown(name))

    def _unknown(self, name: object) -> str:
        return f"{self._schema[0]} has no parameter {name!r}. {suggest(name, self)}"
