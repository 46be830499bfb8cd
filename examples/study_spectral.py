"""Descent spectral conjugate gradients on recurrent networks, after Livieris, Sotiropoulos and Pintelas."""

import argparse
from pathlib import Path

import numpy as np

from nntool import *

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--full", action="store_true", help="100 starts, and Australian credit too")
parser.add_argument("--out", type=Path, default=Path("study-spectral"), help="the folder for the results")
options = parser.parse_args()
options.out.mkdir(parents=True, exist_ok=True)

PAPER = ["sp", "dsp", "dsp1", "dsp2"]
METHODS = {variant: {"trainFcn": "traindsp", "variant": variant} for variant in PAPER} | {
    "dsp as printed": {"trainFcn": "traindsp", "variant": "dsp", "correction": "printed"},
    "Fletcher-Reeves": "traincgf",
    "Polak-Ribiere": "traincgp",
    "SCG": "trainscg",
}
ARCHITECTURES = {
    "time delay": lambda hidden: timedelaynet([0, 1], hidden),
    "NARX": lambda hidden: narxnet([0, 1], 1, hidden, "closed"),  # an open loop would be fed past targets
    "Elman": lambda hidden: elmannet(1, hidden),
}
PROBLEMS = {  # data, hidden layers, goal, epochs, folds
    "SPECT": (spect_dataset, [6], 0.1, 1000, None),
    "Australian": (australian_dataset, [16, 8], 0.1, 1000, 10),
    "E. coli": (ecoli_dataset, [16], 0.02, 2000, 4),
}
SPECT_TRAINING = 80
if not options.full:
    del PROBLEMS["Australian"]
    print("Small version: 3 starts, on the two bundled problems. --full runs the whole study.\n")


def run(problem, architecture):
    dataset, hidden, goal, epochs, folds = PROBLEMS[problem]
    x, t = dataset()
    net = ARCHITECTURES[architecture](hidden)
    net.layers[len(hidden)].transferFcn = "logsig"
    net.output.processFcns = []
    rng(0)
    order = randperm(x.shape[1])
    net.divideFcn = "dividetrain" if folds else "divideind"
    if not folds:
        order = np.concatenate([order[order < SPECT_TRAINING], order[order >= SPECT_TRAINING]])
        net.divideParam = {"trainInd": range(SPECT_TRAINING), "testInd": range(SPECT_TRAINING, len(order))}
    # The patterns form one sequence, after a step of zeros that fills the delays.
    X, T = (con2seq(np.pad(data[:, order], ((0, 0), (1, 0)))) for data in (x, t))
    return compare(
        METHODS,
        X,
        T,
        net=net,
        seeds=100 if options.full else 3,
        folds=folds,
        trainParam={"goal": goal, "epochs": epochs, "min_grad": 0},
        remedies=False,
        keep=False,
        CheckpointFile=options.out / f"{problem} {architecture}.jsonl" if options.full else None,
    )


def report(title, study):
    print(f"{title}: {len(study) // len(METHODS)} runs of each method")
    print(f"{'':16}solved  evaluations  against sp  cheaper  dearer  restarts  accuracy")
    costs = {}
    for name in METHODS:
        runs = study.where(name=name)
        solved = runs["stop"] == "Performance goal met."
        cost = costs[name] = np.where(solved, runs["fevals"] + runs["gevals"], np.inf)
        both = solved & np.isfinite(costs["sp"])
        ratio = np.exp(np.log(cost[both] / costs["sp"][both]).mean())
        print(
            f"{name:16}{solved.mean():6.1%}{np.median(cost):13.0f}{ratio:12.2f}"
            f"{np.mean(cost < costs['sp']):9.0%}{np.mean(cost > costs['sp']):8.0%}"
            f"{runs['restarts'].mean():10.2f}{runs['accuracy'].mean():10.1%}"
        )
    print(flush=True)


studies = {}
for problem in PROBLEMS:
    for architecture in ARCHITECTURES:
        title = f"{problem}, {architecture}"
        studies[title] = run(problem, architecture)
        report(title, studies[title])

plotprofile({title: study.where(name=PAPER) for title, study in studies.items()}).savefig(
    options.out / "profiles.png"
)
plotprofile(studies).savefig(options.out / "profiles-all.png")
print(f"The figures are in {options.out}.")
