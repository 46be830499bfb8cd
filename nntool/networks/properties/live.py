"""Lists, arrays and parameter sets that pass in-place edits on to the property that they came from."""

from collections.abc import Callable, Mapping
from functools import partialmethod
from typing import Any, NoReturn, Self

import numpy as np

from nntool.params import ParamSet, Struct

Read = Callable[[], Any]
Write = Callable[[Any], None]


class LiveList(list[Any]):
    """A list whose every change is a checked write."""

    def __init__(self, read: Read, write: Write) -> None:
        super().__init__(read())
        self._read, self._write = read, write

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)

    def _edit(self, method: str, *args: Any, **keywords: Any) -> Any:
        items = list(self._read())
        result = getattr(items, method)(*args, **keywords)
        self._write(items)
        list.__init__(self, self._read())
        return self if result is items else result


_LIST_EDITS = "append extend insert remove pop clear sort reverse __setitem__ __delitem__ __iadd__ __imul__"
for _method in _LIST_EDITS.split():
    setattr(LiveList, _method, partialmethod(LiveList._edit, _method))


class LiveArray(np.ndarray):
    """An array whose item assignments are checked writes. Other in-place changes fail: it is read-only."""

    _link: tuple[Read, Write] | None = None

    @classmethod
    def of(cls, read: Read, write: Write) -> Self:
        array = np.array(read()).view(cls)
        array.flags.writeable = False
        array._link = read, write
        return array

    def __getitem__(self, index: Any) -> Any:
        part = np.asarray(self)[index]
        if self._link is None or not np.may_share_memory(part, self):
            return part
        read = self._link[0]
        return self.of(lambda: read()[index], lambda value: self.__setitem__(index, value))

    def __setitem__(self, index: Any, value: Any) -> None:
        if self._link is None:
            return super().__setitem__(index, value)
        read, write = self._link
        edited = np.array(read(), dtype=float)  # so that the check sees a 2 or a 0.5 as it was written
        target = edited
        if edited.ndim == 2 and isinstance(index, int | np.integer) and np.ndim(value) == 0:
            if min(edited.shape) > 1:
                raise IndexError(
                    "One index means an entry in MATLAB and a row in NumPy: write [i, j] or [i, :]."
                )
            target = edited.reshape(-1)
        try:
            target[index] = value
        except IndexError as error:
            raise IndexError(f"{error}. Positions count from 0: take 1 off MATLAB's indices.") from None
        write(edited)
        assert isinstance(self.base, np.ndarray)
        self.base[...] = read()

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return np.array(self).__reduce_ex__(protocol)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


class LiveParams(ParamSet):
    """A parameter set that reports what was assigned."""

    __slots__ = ("_write",)
    _write: Write

    @classmethod
    def of(cls, params: ParamSet, write: Write) -> Self:
        live = object.__new__(cls)
        object.__setattr__(live, "_schema", params._schema)
        object.__setattr__(live, "_assigned", params._assigned)
        object.__setattr__(live, "_write", write)
        live.__dict__.update(params.items())
        return live

    def copy(self) -> Any:
        return ParamSet(self._schema[0], self._schema[1].values(), self._schema[2]).update(self, quiet=True)

    def update(self, values: Mapping[str, Any] | Struct, quiet: bool = False) -> Self:
        checked = self.copy().update(values, quiet)
        changes = {name: checked[name] for name in (self._find(given).name for given in values)}
        self._write(changes)
        self.__dict__.update(changes)
        return self


class ReadOnlyStruct(Struct):
    """Fields that the network derives, and that an assignment could not change."""

    def __init__(self, /, **fields: Any) -> None:
        super().__init__(**{name: read_only(value) for name, value in fields.items()})

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise AttributeError(
            f"{name} cannot be set here: these fields are read-only. "
            "Processing settings follow from processParams and configure."
        )

    def copy(self) -> Any:
        return Struct(**self.__dict__)


def read_only(value: Any) -> Any:
    """Return an array as a view that refuses writes, and anything else as it is."""
    if isinstance(value, np.ndarray):
        value = value.view()
        value.flags.writeable = False
    return value
