"""The networks that a study compares, from the forms in which a user may name them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nntool.families.static import feedforwardnet
from nntool.networks.functions import as_fields, default_params
from nntool.networks.model import Network, state_of

Name = str | int | float


def named_networks(candidates: Any, base: Network | None, trainParam: Any) -> dict[Name, Network]:
    """Return a copy of each candidate as a network, with the common `trainParam` under its own."""
    common = dict(as_fields(trainParam, "trainParam").items())
    entries = _entries(candidates)
    if base is not None and all(isinstance(entry, Network) for _, entry in entries):
        raise TypeError("net is the network for candidates that are trainers, but all of these are networks.")
    nets: dict[Name, Network] = {}
    for key, entry in entries:
        name = _name(key)
        if name in nets:
            raise ValueError(
                f"Two candidates are named {name!r}. Pass a dict, as in {{'a': net1, 'b': net2}}."
            )
        nets[name] = _network(entry, feedforwardnet() if base is None else base, common)
    return nets


def _entries(candidates: Any) -> list[tuple[Any, Any]]:
    if isinstance(candidates, Mapping):
        entries = list(candidates.items())
    else:
        alone = isinstance(candidates, Network | str) or not np.iterable(candidates)
        entries = [(_own_name(entry), entry) for entry in ([candidates] if alone else candidates)]
    if not entries:
        raise ValueError("Expected at least one network or trainer to compare, got none.")
    return entries


def _own_name(entry: Any) -> str:
    if isinstance(entry, Network):
        return entry.name
    return getattr(entry, "__name__", None) or str(entry)


def _name(key: Any) -> Name:
    key = key.item() if isinstance(key, np.generic) else key
    return key if type(key) in (int, float) else str(key)


def _network(entry: Any, base: Network, common: dict[str, Any]) -> Network:
    net = entry if isinstance(entry, Network) else base
    state_of(net)
    net, own = net.copy(), {}
    net.tr = None
    if isinstance(entry, Mapping):
        own = dict(entry)
        _switch_trainer(net, own.pop("trainFcn", net.trainFcn))
    elif not isinstance(entry, Network):
        _switch_trainer(net, entry)
    net.trainParam.update(common | own)
    return net


def _switch_trainer(net: Network, trainer: Any) -> None:
    """Choose a trainer, keeping the parameters that the user has changed and that it has too."""
    defaults = default_params("train", net.trainFcn)
    changed = {key: value for key, value in net.trainParam.items() if vars(defaults).get(key) != value}
    net.trainFcn = trainer
    net.trainParam.update({key: value for key, value in changed.items() if key in net.trainParam})
