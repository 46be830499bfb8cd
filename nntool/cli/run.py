"""One training run on a table, and the script that repeats it. The two must make the same calls."""

from dataclasses import asdict, dataclass
from pathlib import Path
from pprint import pformat

from nntool.cli.recipe import Recipe
from nntool.data.random import rng
from nntool.families.static import fitnet, patternnet
from nntool.networks.model import Network
from nntool.objective import Array
from nntool.tables.cells import ReadOptions
from nntool.training.train import train

_SCRIPT = '''\
"""Repeats a run of `nntool fit`: the same split, the same first weights and the same result."""

import numpy as np

from nntool import {constructor}, readsamples, rng, train

# For each column, its labels, or None where it holds numbers.
inputs = {inputs}
target = {target}

x, t = readsamples({file!r}, inputs, target{options})
usable = ~np.isnan({needed}).any(axis=0)
x, t = x[:, usable], t[:, usable]

rng({seed})
net = {constructor}({hidden}, {trainer!r}){scaling}{filling}
net, tr = train(net, x, t)
print(f"Test {{net.performFcn}}: {{tr.best_tperf:.6g}}")  # the first run gave {result:.6g}
'''
_SCALING = '\nnet.performParam.normalization = "standard"  # errors count as if the target ran from -1 to 1'
_FILLING = '\nnet.inputs[0].processFcns = ["fixunknowns", *net.inputs[0].processFcns]'


@dataclass(frozen=True)
class FitSettings:
    """Everything that decides the trained network."""

    file: Path
    options: ReadOptions
    recipe: Recipe
    hidden: list[int]
    trainer: str
    seed: int
    fill_missing: bool

    def train(self, x: Array, t: Array) -> Network:
        rng(self.seed)
        net = (patternnet if self.recipe.classes else fitnet)(self.hidden, self.trainer)
        if not self.recipe.classes:
            # The trainers' limits on the gradient and on mu would end a run on very large or small targets.
            net.performParam.normalization = "standard"
        if self.fill_missing:
            net.inputs[0].processFcns = ["fixunknowns", *net.inputs[0].processFcns]
        return train(net, x, t)

    def script(self, result: float) -> str:
        """Return the run as Python. The user's text enters it only as quoted literals."""
        given = {name: value for name, value in asdict(self.options).items() if value is not None}
        return _SCRIPT.format(
            constructor="patternnet" if self.recipe.classes else "fitnet",
            inputs=_literal(self.recipe.inputs),
            target=_literal(self.recipe.targets),
            file=str(self.file.absolute()),
            options="".join(f", {name}={value!r}" for name, value in given.items()),
            needed="t" if self.fill_missing else "np.vstack([x, t])",
            seed=self.seed,
            hidden=self.hidden,
            trainer=self.trainer,
            scaling=_SCALING * (not self.recipe.classes),
            filling=_FILLING * self.fill_missing,
            result=result,
        )


def _literal(columns: dict[str, list[str] | None]) -> str:
    return pformat(columns, width=100, compact=True, sort_dicts=False).replace(
        "\n", "\n" + " " * len("inputs = ")
    )
