"""What one network owns: a shared structure, one flat weight vector, and its choice of functions."""

import zlib
from collections.abc import Collection, Iterable, Mapping
from copy import deepcopy
from typing import Any

import numpy as np

from nntool.networks.functions import Functions
from nntool.networks.spec import Key, Layout, Spec
from nntool.objective import Array
from nntool.params import Struct


class State:
    """The data behind a `Network`.

    Attributes
    ----------
    weights : array
        Every weight and bias, laid out by ``spec.layout``.
    initial : array or None
        The weights of the last initialisation, for `revert`. Copies share it, so it is never written to.
    blank : frozenset of Key
        The blocks that are new or resized, or were drawn before configuration. `train` initialises them.
    touched : dict
        For each block that a user has reached since it was drawn or trained: None if it was assigned, or
        else its checksum when it was handed out, which shows an edit in place.
    userdata : dict
        Users' own values, by the part of the network that holds them.
    """

    __slots__ = (
        "_views",
        "blank",
        "functions",
        "initial",
        "record",
        "spec",
        "touched",
        "userdata",
        "weights",
    )

    def __init__(self, spec: Spec, functions: Functions) -> None:
        self.spec = spec
        self.functions = functions
        self.weights: Array = np.zeros(spec.layout.size)
        self.initial: Array | None = None
        self.blank = frozenset(spec.weights)
        self.touched: dict[Key, int | None] = {}
        self.userdata: dict[Any, Any] = {}
        self.record: Any = None
        self._views: dict[Key, Array] = {}

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        return None, {name: getattr(self, name) for name in self.__slots__} | {"_views": {}}

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        self.touched = {}  # older pickles lack it
        for name, value in state[1].items():
            setattr(self, name, value)
        # Dask and joblib may give an array back read-only, or off the word boundaries that kernels count in.
        self.weights = np.array(self.weights)

    def copy(self) -> "State":
        twin = object.__new__(State)
        twin.spec = self.spec
        twin.functions = self.functions.copy()
        twin.weights = self.weights.copy()
        twin.initial = self.initial
        twin.blank = self.blank
        twin.touched = self.touched.copy()
        twin.userdata = {}
        for part, value in self.userdata.items():
            if type(value) is not Struct or value:  # merely reading userdata makes an empty struct
                twin.userdata[part] = deepcopy(value)
        twin.record = self.record
        twin._views = {}
        return twin

    def view(self, key: Key) -> Array:
        """Return a block for a user, whose edits to it reach the network."""
        view = self._views.get(key)
        if view is None:
            view = self._views[key] = self.spec.layout.blocks[key].view(self.weights)
            if key not in self.touched:
                self.touched[key] = self._checksum(key)
        return view

    def mark_assigned(self, keys: Iterable[Key]) -> None:
        """Note that a user chose these blocks' values."""
        self.touched.update(dict.fromkeys(keys))

    def is_assigned(self, key: Key) -> bool:
        """Tell whether a user has assigned or edited a block since it was last drawn or trained."""
        return key in self.touched and (self.touched[key] is None or self.touched[key] != self._checksum(key))

    def forget_edits(self, keys: Collection[Key]) -> None:
        """Note that these blocks' values are no longer a user's."""
        self.touched = {key: checksum for key, checksum in self.touched.items() if key not in keys}

    def assign(self, key: Key, value: Array) -> None:
        """Replace a block. A matrix read from it earlier keeps its old values, as in MATLAB."""
        held = self._views.get(key)
        if held is not value and not self.is_assigned(key):
            self.touched.pop(key, None)
        if held is not value:
            if held is not None:
                del self._views[key]
                self._move_to(self.weights.copy())
            self.spec.layout.blocks[key].view(self.weights)[...] = value
        if key in self.blank:
            self.blank -= {key}

    def restructure(self, spec: Spec, renamed: Mapping[Key, Key] | None = None) -> None:
        """Adopt a new structure. Blocks that keep their shape keep their values; the others become blank.

        `renamed` gives each new key's former name, when keys have moved.
        """
        old, new = self.spec.layout, spec.layout
        if renamed is not None or old != new:
            former = {key: key for key in new.blocks} if renamed is None else renamed
            kept = {
                key: was
                for key, was in former.items()
                if was in old.blocks and old.blocks[was].shape == new.blocks[key].shape
            }
            weights = _carry(self.weights, old, new, kept)
            if self.initial is not None:
                self.initial = _carry(self.initial, old, new, kept)
            self.blank = frozenset(key for key in new.blocks if key not in kept or kept[key] in self.blank)
            self.touched = {key: self.touched[was] for key, was in kept.items() if was in self.touched}
            self._move_to(weights)
        self.spec = spec

    def _checksum(self, key: Key) -> int:
        return zlib.crc32(self.weights[self.spec.layout.blocks[key].span].data)

    def _move_to(self, weights: Array) -> None:
        # Edits to the old views would no longer reach the network, so they are made to fail.
        for view in self._views.values():
            view.flags.writeable = False
        self._views = {}
        self.weights = weights


def _carry(weights: Array, old: Layout, new: Layout, kept: Mapping[Key, Key]) -> Array:
    carried = np.zeros(new.size)
    for key, was in kept.items():
        carried[new.blocks[key].span] = weights[old.blocks[was].span]
    return carried
