"""Train one network on real data with every trainer, print a table and save the plots."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nntool.data.random import rng
from nntool.datasets.bundled import bodyfat_dataset
from nntool.families.static import feedforwardnet
from nntool.optim.table import OPTIMISERS
from nntool.plots.performance import plotcompare, plotperform
from nntool.plots.trainstate import plottrainstate
from nntool.record import Record
from nntool.training.train import train

HIDDEN = 10
EPOCHS = 100
FIXED_RATE = 2e-4
CONJUGATE = "traincgf", "traincgp", "traincgb", "trainscg", "traindsp"

_ROW = "{:<11}{:>6}{:>7}{:>7}{:>11}{:>12}{:>10}{:>10}{:>10}"
_HEADINGS = "trainer", "epochs", "evals", "ms", "last mse", "best epoch", "train", "val", "test"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default="nntool-demo",
        metavar="DIR",
        help="the folder for the plots, which replace any of the same names (default: %(default)s)",
    )


def run(arguments: Namespace) -> None:
    folder = arguments.out
    folder.mkdir(parents=True, exist_ok=True)
    print(f"Body fat of 252 men, from 13 measurements, with feedforwardnet({HIDDEN}).")
    print("The first run after installing compiles the kernels.\n", flush=True)
    default = _default_run()
    records = _comparison()
    figures = {
        "mse": plotperform(default),
        "gradient": plottrainstate(default),
        "trainers": plotcompare(records, xscale="log"),
        "conjugate": plotcompare({name: records[name] for name in CONJUGATE}, xscale="log"),
    }
    for name, figure in figures.items():
        path = folder / f"{name}.png"
        figure.savefig(path, dpi=120)
        print(f"Wrote {path}")


def _default_run() -> Record:
    tr = _record("trainlm")
    print('At the defaults, after rng("default"), the best validation mse is')
    print(f"  here       {tr.best_vperf:.4f} at epoch {tr.best_epoch} of {tr.num_epochs}")
    print("  in MATLAB  26.6393 at epoch 9 of 15, as its manual prints\n")
    return tr


def _comparison() -> dict[str, Record]:
    print(f"Every trainer for up to {EPOCHS} epochs, from those same weights and that split.")
    print(f"traingd and traingdm get lr = {FIXED_RATE}, since MATLAB's default diverges here.")
    print("The last three columns are the mse at the epoch of best validation.\n")
    print(_ROW.format(*_HEADINGS))
    records = {}
    for name in OPTIMISERS:
        rate = {"lr": FIXED_RATE} if name in ("traingd", "traingdm") else {}
        _record(name, epochs=3)  # loads its kernels, which are not to be timed
        tr = records[name] = _record(name, epochs=EPOCHS, max_fail=EPOCHS, **rate)
        effort = tr.num_epochs, tr.fevals[-1], f"{1000 * tr.time[-1]:.1f}"
        best = (f"{error:.2f}" for error in (tr.best_perf, tr.best_vperf, tr.best_tperf))
        print(_ROW.format(name, *effort, f"{tr.perf[-1]:.2f}", tr.best_epoch, *best), flush=True)
    print()
    return records


def _record(trainer: str, **params: float) -> Record:
    net = feedforwardnet(HIDDEN, trainer)
    net.trainParam.update(params)
    rng("default")
    return train(net, *bodyfat_dataset()).tr
